package assetc;

import java.util.ArrayList;
import java.util.List;

/** A change whose object a patch has removed. {@code print} is null if it comes from a save of format 1. */
record Orphan(long id, Fingerprint print, Change change) {
    static List<Orphan> readAll(Tree tree, int section) {
        List<Orphan> orphans = new ArrayList<>();
        tree.scan(Keys.table(section, Keys.ORPHANS), (key, in) ->
                orphans.add(new Orphan(in.readLong(), in.readFlags(1)[0] ? Fingerprint.read(in, 0) : null,
                        Change.read(in))));
        return orphans;
    }

    void write(Transaction transaction, int section, long number) {
        ByteWriter out = new ByteWriter().writeLong(id).writeFlags(print != null);
        if (print != null) {
            print.write(out);
        }
        transaction.put(Keys.of(section, Keys.ORPHANS, number), change.write(new Change.Head(change.position, 0), out));
    }
}
