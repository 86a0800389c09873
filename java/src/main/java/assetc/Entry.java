package assetc;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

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

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Entry() {
    }

    /** Encodes an object whose bounds are relative to its position. */
    static byte[] of(WorldObject object) {
        boolean isPlain = object.rotation() == 0 && object.scaleX() == 1 && object.scaleY() == 1;
        int flags = (object.flipX() ? FLIP_X : 0) | (object.flipY() ? FLIP_Y : 0) | (isPlain ? 0 : TRANSFORMED);
        ByteWriter out = new ByteWriter().writeCount(0).writeLong(object.id()).writeBytes(new byte[SHAPE - BOUNDS]);
        out.writeByte(object.shape().ordinal()).writeByte(flags);
        if (!isPlain) {
            out.writeDouble(object.rotation()).writeDouble(object.scaleX()).writeDouble(object.scaleY());
        }
        out.writeString(object.sprite().orElse(""));
        out.writeString(object.layer().orElse(""));
        out.writeString(object.source().orElse(""));
        byte[] entry = out.writeBytes(DetailsFormat.write(object.details())).toBytes();
        putInt(entry, 0, entry.length);
        setPosition(entry, object.bounds(), object.x(), object.y());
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

    static Box box(byte[] bytes, int start, Box into) {
        int at = start + BOUNDS;
        return into.set(numberAt(bytes, at), numberAt(bytes, at + 8), numberAt(bytes, at + 16),
                numberAt(bytes, at + 24));
    }

    /** Returns the offset of an entry's three strings: the sprite, the layer and the source. */
    static int names(byte[] bytes, int start) {
        return start + ((bytes[start + FLAGS] & TRANSFORMED) == 0 ? HEAD : HEAD + 24);
    }

    /** Returns the offset of the next entry. */
    static int end(byte[] bytes, int start) {
        return start + intAt(bytes, start);
    }

    /** Returns whether an entry and its strings fit within the array. */
    static boolean isComplete(byte[] bytes, int start) {
        if (bytes.length - start < HEAD || Integer.toUnsignedLong(intAt(bytes, start)) > bytes.length - start) {
            return false;
        }
        long at = names(bytes, start);
        for (int text = 0; text < 3; text++) {
            if (at + 4 > end(bytes, start)) {
                return false;
            }
            at += 4 + Integer.toUnsignedLong(intAt(bytes, (int) at));
        }
        return at <= end(bytes, start);
    }

    static int intAt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    static long longAt(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    static double numberAt(byte[] bytes, int at) {
        return Double.longBitsToDouble(longAt(bytes, at));
    }

    static void putInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    private static void putNumber(byte[] bytes, int at, double number) {
        LONG.set(bytes, at, Double.doubleToRawLongBits(number));
    }
}
