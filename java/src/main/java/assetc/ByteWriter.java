package assetc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Writes little-endian values in the form that {@link ByteReader} reads. */
final class ByteWriter {
    private ByteBuffer buffer = ByteBuffer.allocate(128).order(ByteOrder.LITTLE_ENDIAN);

    ByteWriter writeByte(int value) {
        reserve(1).put((byte) value);
        return this;
    }

    ByteWriter writeInt(int value) {
        reserve(4).putInt(value);
        return this;
    }

    ByteWriter writeLong(long value) {
        reserve(8).putLong(value);
        return this;
    }

    ByteWriter writeDouble(double number) {
        return writeLong(Double.doubleToRawLongBits(number));
    }

    ByteWriter writeBytes(byte[] bytes) {
        reserve(bytes.length).put(bytes);
        return this;
    }

    /** Writes a string as a world stores it. The methods below write what only a save stores. */
    ByteWriter writeString(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return writeInt(bytes.length).writeBytes(bytes);
    }

    ByteWriter writeVarint(long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            writeByte((int) rest | 0x80);
        }
        return writeByte((int) rest);
    }

    ByteWriter writeSigned(long value) {
        return writeVarint(zigzag(value));
    }

    /** Whole numbers, which most coordinates are, take a few bytes. */
    ByteWriter writeNumber(double number) {
        long whole = (long) number;
        boolean isWhole = Math.abs(number) <= Rules.MAX_COORDINATE && Double.compare(whole, number) == 0;
        return isWhole ? writeVarint(zigzag(whole) << 1) : writeVarint(1).writeDouble(number);
    }

    ByteWriter writePair(Point pair) {
        return writeNumber(pair.x()).writeNumber(pair.y());
    }

    ByteWriter writeRect(Rect rect) {
        return writeNumber(rect.minX()).writeNumber(rect.minY()).writeNumber(rect.maxX()).writeNumber(rect.maxY());
    }

    ByteWriter writeBlob(byte[] bytes) {
        return writeVarint(bytes.length).writeBytes(bytes);
    }

    ByteWriter writeText(String text) {
        return writeBlob(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Writes a varint whose bits, from the lowest, are these flags. */
    ByteWriter writeFlags(boolean... flags) {
        long bits = 0;
        for (int bit = 0; bit < flags.length; bit++) {
            bits |= flags[bit] ? 1L << bit : 0;
        }
        return writeVarint(bits);
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private static long zigzag(long value) {
        return value << 1 ^ value >> 63;
    }

    private ByteBuffer reserve(int length) {
        if (buffer.remaining() < length) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity() + length).order(buffer.order())
                    .put(buffer.array(), 0, buffer.position());
        }
        return buffer;
    }
}
