package assetc;

import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * What a save remembers of a sprite that it names.
 *
 * @param isShown whether the game has given it to an object or a cell; if not, only fingerprints name it
 * @param frame its frame, with y down
 * @param hash the hash of its picture, or null
 * @param duplicates the other sprites that had the same picture
 */
record SpriteRecord(boolean isShown, Rect frame, Integer hash, List<String> duplicates) {
    static SpriteRecord read(ByteReader in) {
        boolean[] flags = in.readFlags(2);
        Rect frame = in.readRect();
        return flags[1] ? new SpriteRecord(flags[0], frame, in.readInt(), in.readList(in::readText))
                : new SpriteRecord(flags[0], frame, null, List.of());
    }

    void write(Transaction transaction, int section, String name) {
        if (name.getBytes(StandardCharsets.UTF_8).length > Keys.MAX_NAME) {
            return;
        }
        ByteWriter out = new ByteWriter().writeFlags(isShown, hash != null).writeRect(frame);
        if (hash != null) {
            out.writeInt(hash).writeVarint(duplicates.size());
            duplicates.forEach(out::writeText);
        }
        transaction.put(Keys.sprite(section, name), out);
    }
}
