package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a save remembers of a built object, so as to know it in a later build. Text is hashed, and 0 means none. See
 * docs/save-matching.md.
 *
 * @param slot its slot in the build that it describes
 * @param level the file of its level; rows may move between files, so they have none
 * @param pose its rotation, scale, flips and points
 * @param traits each property, and its name and layer, as the hash of a key above that of a value; they are sorted
 * @param reach how far it may have moved; beyond that, the save does not know what else was there
 */
record Fingerprint(long id, long slot, Kind kind, int level, int editorId, int name, int pose, Place place,
        List<Long> traits, int reach) {
    /** How far an object with nothing else to be known by may move, in world units. */
    static final int MAX_NUDGE = 100;

    /** What sort of thing an object is. */
    record Kind(int shape, int sprite, int className) {
    }

    /** Returns whether the two are of one kind, or at least share a sprite, a class or a name. */
    boolean resembles(Fingerprint other) {
        return kind.equals(other.kind) || isShared(kind.sprite(), other.kind.sprite())
                || isShared(kind.className(), other.kind.className()) || isShared(name, other.name);
    }

    private static boolean isShared(int a, int b) {
        return a != 0 && a == b;
    }

    /** Returns whether the two are of one kind, and in one place of one level. */
    boolean standsAs(Fingerprint other) {
        return kind.equals(other.kind) && level == other.level && place.equals(other.place);
    }

    Fingerprint withSprite(int sprite) {
        return new Fingerprint(id, slot, new Kind(kind.shape(), sprite, kind.className()), level, editorId, name, pose,
                place, traits, reach);
    }

    Fingerprint withReach(int distance) {
        return new Fingerprint(id, slot, kind, level, editorId, name, pose, place, traits, distance);
    }

    static long trait(int key, int value) {
        return (long) key << 32 | Integer.toUnsignedLong(value);
    }

    static int keyOf(long trait) {
        return (int) (trait >>> 32);
    }

    ByteWriter write(ByteWriter out) {
        int[] hashes = {kind.sprite(), kind.className(), level, editorId, name, pose};
        boolean[] isPresent = new boolean[hashes.length];
        for (int index = 0; index < hashes.length; index++) {
            isPresent[index] = hashes[index] != 0;
        }
        out.writeLong(id).writeSigned(place.x()).writeSigned(place.y()).writeFlags(isPresent);
        Arrays.stream(hashes).filter(hash -> hash != 0).forEach(out::writeInt);
        out.writeVarint(kind.shape()).writeVarint(traits.size());
        traits.forEach(trait -> out.writeInt(keyOf(trait)).writeInt(trait.intValue()));
        return out;
    }

    static Fingerprint read(ByteReader in, long slot) {
        long id = in.readLong();
        Place place = new Place(in.readSigned(Place.LIMIT), in.readSigned(Place.LIMIT));
        boolean[] isPresent = in.readFlags(6);
        int[] hashes = new int[isPresent.length];
        for (int index = 0; index < hashes.length; index++) {
            hashes[index] = isPresent[index] ? in.readInt() : 0;
        }
        return new Fingerprint(id, slot, new Kind(in.readVarint(255), hashes[0], hashes[1]), hashes[2], hashes[3],
                hashes[4], hashes[5], place, in.readList(() -> trait(in.readInt(), in.readInt())), MAX_NUDGE);
    }

    /** Reads up to {@code limit} of a section's fingerprints, sorted by slot. */
    static List<Fingerprint> readAll(Tree tree, int section, SpriteChanges sprites, int limit) {
        List<Fingerprint> prints = new ArrayList<>();
        tree.scanWhile(Keys.table(section, Keys.FINGERPRINTS), (key, in) -> {
            prints.add(sprites.rename(read(in, key.readKeyNumber())));
            return prints.size() < limit;
        });
        return prints;
    }
}
