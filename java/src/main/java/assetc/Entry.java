package assetc;

/** The binary record of a changed object, with everything that a search needs. See docs/save-format.md. */
final class Entry {
    static final int ID = 4;
    static final int BOUNDS = 12;
    static final int POSITION = 44;
    static final int SHAPE = 60;
    static final int FLAGS = 61;
    static final int HEAD = 62;
    static final int FLIP_X = 1;
    static final int FLIP_Y = 2;
    /** This flag is set when a rotation and a scale follow the head. */
    static final int TRANSFORMED = 4;

    private Entry() {
    }

    /** Encodes an object without its position and its bounds. */
    static byte[] of(WorldObject object) {
        boolean isPlain = object.rotation() == 0 && object.scaleX() == 1 && object.scaleY() == 1;
        int flags = (object.flipX() ? FLIP_X : 0) | (object.flipY() ? FLIP_Y : 0) | (isPlain ? 0 : TRANSFORMED);
        ByteWriter out = new ByteWriter().writeInt(0).writeLong(object.id()).writeBytes(new byte[SHAPE - BOUNDS]);
        out.writeByte(object.shape().ordinal()).writeByte(flags);
        if (!isPlain) {
            out.writeDouble(object.rotation()).writeDouble(object.scaleX()).writeDouble(object.scaleY());
        }
        out.writeString(object.sprite().orElse(""));
        out.writeString(object.layer().orElse(""));
        out.writeString(object.source().orElse(""));
        byte[] entry = out.writeBytes(DetailsFormat.write(object.details())).toBytes();
        putBytes(entry, 0, entry.length, 4);
        return entry;
    }

    static void setPosition(byte[] entry, Rect localBounds, double x, double y) {
        putNumber(entry, BOUNDS, x + localBounds.minX());
        putNumber(entry, BOUNDS + 8, y + localBounds.minY());
        putNumber(entry, BOUNDS + 16, x + localBounds.maxX());
        putNumber(entry, BOUNDS + 24, y + localBounds.maxY());
        putNumber(entry, POSITION, x);
        putNumber(entry, POSITION + 8, y);
    }

    static Box box(byte[] entry, Box into) {
        return boxAt(entry, BOUNDS, into);
    }

    static Box boxAt(byte[] bytes, int at, Box into) {
        return into.set(numberAt(bytes, at), numberAt(bytes, at + 8), numberAt(bytes, at + 16),
                numberAt(bytes, at + 24));
    }

    /** Returns the offset of an entry's three strings: the sprite, the layer and the source. */
    static int names(byte[] entry) {
        return (entry[FLAGS] & TRANSFORMED) == 0 ? HEAD : HEAD + 24;
    }

    /** Returns whether the bytes are one entry, with its strings. */
    static boolean isWhole(byte[] entry) {
        if (entry.length < HEAD || intAt(entry, 0) != entry.length) {
            return false;
        }
        long at = names(entry);
        for (int text = 0; text < 3; text++) {
            if (at + 4 > entry.length) {
                return false;
            }
            at += 4 + Integer.toUnsignedLong(intAt(entry, (int) at));
        }
        return at <= entry.length;
    }

    /** These put the bytes together by hand, because a buffer would allocate and Android lacks VarHandle. */
    static int intAt(byte[] bytes, int at) {
        return bytes[at] & 0xFF | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16 | bytes[at + 3] << 24;
    }

    static long longAt(byte[] bytes, int at) {
        return Integer.toUnsignedLong(intAt(bytes, at)) | (long) intAt(bytes, at + 4) << 32;
    }

    static double numberAt(byte[] bytes, int at) {
        return Double.longBitsToDouble(longAt(bytes, at));
    }

    private static void putNumber(byte[] bytes, int at, double number) {
        putBytes(bytes, at, Double.doubleToRawLongBits(number), 8);
    }

    private static void putBytes(byte[] bytes, int at, long value, int count) {
        for (int index = 0; index < count; index++) {
            bytes[at + index] = (byte) (value >>> 8 * index);
        }
    }
}
