package assetc;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Migrates a save of format 1, which had one world, and a row of SQL for each change. It knew objects only by id. So
 * its changes become orphans without fingerprints, and the rebase that follows finds them by id.
 */
final class Migration {
    private static final int SECTION = 0;
    /** How many changes are written at a time. */
    private static final int BATCH_SIZE = 1 << 15;
    /** The cell of a change whose object was not in the world. */
    private static final long ORPHAN = -1;

    private final Transaction transaction;
    private final Database old;
    private final Map<String, Rect> frames = new HashMap<>();
    /** The rows had no checksums, but the entries that were made from them did. They must agree. */
    private final Map<Long, byte[]> entries = new HashMap<>();
    private final EntryCursor cursor;
    /** Each built object that had a change had one bit set. */
    private long hiddenSlots;
    private long count;

    Migration(Transaction transaction) {
        this.transaction = transaction;
        old = transaction.database;
        cursor = new EntryCursor(new NameCache(old.errors));
    }

    void run() {
        Schema.checkPages(old);
        Schema.createTable(old);
        Row save = old.row("SELECT project, world, next_id FROM save")
                .orElseThrow(() -> old.errors.damaged("its metadata row is missing"));
        transaction.nextId = save.integer(2);
        require(Rules.isInserted(transaction.nextId) || Rules.isInserted(transaction.nextId - 1));
        Catalog catalog = new Catalog(save.text(0));
        catalog.sections.add(new Catalog.Section(SECTION, save.text(1), new byte[32]));
        transaction.put(Keys.CATALOG, catalog.toBytes());

        old.forEach("SELECT sprite, min_x, min_y, max_x, max_y FROM frames",
                row -> frames.put(row.text(0), row.rect(1)));
        frames.forEach((name, frame) ->
                new SpriteRecord(true, frame, null, List.of()).write(transaction, SECTION, name));
        old.forEach("SELECT entries FROM buckets", row -> readBucket(new ByteReader(row.bytes(0), old.errors)));
        old.forEach("SELECT slots FROM hidden", row -> hiddenSlots += BitSet.valueOf(row.bytes(0)).cardinality());
        old.forEach("""
                SELECT id, cell, removed, x, y, rotation, details, sprite, layer, shape, flip_x, flip_y,
                       scale_x, scale_y
                FROM changes
                """, this::copyChange);
        require(entries.isEmpty() && hiddenSlots == 0);
        transaction.flush();
        Stream.of("save", "changes", "frames", "buckets", "boxes", "hidden")
                .forEach(table -> old.execute("DROP TABLE " + table));
    }

    private void readBucket(ByteReader bucket) {
        int checksum = bucket.readInt();
        byte[] bytes = bucket.readRest();
        require(checksum == Hashes.of(bytes));
        ByteReader in = new ByteReader(bytes, old.errors);
        int at = 0;
        while (at + 4 <= bytes.length) {
            byte[] entry = in.readBytes(Entry.intAt(bytes, at));
            require(Entry.isWhole(entry));
            entries.put(Entry.longAt(entry, Entry.ID), entry);
            at += entry.length;
        }
    }

    private void copyChange(Row row) {
        long id = row.integer(0);
        Change change = readChange(row, Rules.isInserted(id));
        if (row.isNull(1) || row.integer(1) != ORPHAN) {
            byte[] entry = entries.remove(id);
            require(change.isRemoved ? entry == null : entry != null && agrees(change, cursor.to(entry).toObject()));
            hiddenSlots -= Rules.isInserted(id) ? 0 : 1;
        }
        if (Rules.isInserted(id)) {
            transaction.put(Keys.of(SECTION, Keys.CHANGES, id),
                    change.write(new Change.Head(change.position, 0), new ByteWriter()));
        } else {
            new Orphan(id, null, change).write(transaction, SECTION, count);
        }
        if (++count % BATCH_SIZE == 0) {
            transaction.flush();
        }
    }

    private Change readChange(Row row, boolean isInserted) {
        Change change = new Change();
        change.isRemoved = row.integer(2) != 0;
        change.position = row.isNull(3) || row.isNull(4) ? null : new Point(row.number(3), row.number(4));
        change.rotation = row.isNull(5) ? null : Double.valueOf(row.number(5));
        change.details = row.isNull(6) ? null : ChangedDetails.read(row.bytes(6), old.errors);
        if (isInserted) {
            if (!row.isNull(7)) {
                require(frames.containsKey(row.text(7)));
                change.sprite = new Change.Sprite(row.text(7), frames.get(row.text(7)));
            }
            change.layer = row.isNull(8) ? null : row.text(8);
            change.shape = Shape.fromNumber(row.integer(9), old.errors);
            change.flip = new boolean[] {row.integer(10) != 0, row.integer(11) != 0};
            change.scale = new Point(row.number(12), row.number(13));
        }
        return change;
    }

    /** Returns whether applying a change to its own entry would leave that as it is. */
    private static boolean agrees(Change change, WorldObject entry) {
        boolean isInserted = change.shape != null;
        return (change.position == null || change.position.x() == entry.x() && change.position.y() == entry.y())
                && (change.rotation == null || change.rotation == entry.rotation())
                && (change.details == null
                        || change.details.apply(isInserted ? null : entry.details()).equals(entry.details()))
                && (!isInserted || change.shape == entry.shape()
                        && change.scale.x() == entry.scaleX() && change.scale.y() == entry.scaleY()
                        && change.flip[0] == entry.flipX() && change.flip[1] == entry.flipY()
                        && Optional.ofNullable(change.sprite).map(Change.Sprite::name).equals(entry.sprite())
                        && Optional.ofNullable(change.layer).equals(entry.layer()));
    }

    private void require(boolean condition) {
        if (!condition) {
            throw old.errors.damaged("its changes do not agree with their index");
        }
    }
}
