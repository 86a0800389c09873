package assetc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads little-endian values from a buffer, and reports damage if the buffer is too short. */
final class ByteReader {
    final FileErrors errors;
    private final ByteBuffer bytes;

    ByteReader(ByteBuffer bytes, FileErrors errors) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
        this.errors = errors;
    }

    ByteReader(byte[] bytes, FileErrors errors) {
        this(ByteBuffer.wrap(bytes), errors);
    }

    int readByte() {
        return need(1).get();
    }

    int readInt() {
        return need(4).getInt();
    }

    /** Reads the number of items that follow, which cannot exceed the number of bytes left. */
    int readCount() {
        int count = readInt();
        need(count);
        return count;
    }

    long readLong() {
        return need(8).getLong();
    }

    double readDouble() {
        return need(8).getDouble();
    }

    byte[] readBytes(int length) {
        need(length);
        byte[] read = new byte[length];
        bytes.get(read);
        return read;
    }

    byte[] readRest() {
        return readBytes(bytes.remaining());
    }

    ByteReader skip(int length) {
        readBytes(length);
        return this;
    }

    /** Reads a string as a world stores it. The methods below read what only a save stores. */
    String readString() {
        return decode(readBytes(readCount()));
    }

    long readVarint() {
        long value = 0;
        for (int shift = 0;; shift += 7) {
            require(shift < 64);
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    int readVarint(int max) {
        long value = readVarint();
        require(value >= 0 && value <= max);
        return (int) value;
    }

    /** Reads a varint that counts what follows. */
    int readLength() {
        return readVarint(bytes.remaining());
    }

    long readSigned() {
        return fromZigzag(readVarint());
    }

    long readSigned(long limit) {
        long value = readSigned();
        require(-limit <= value && value <= limit);
        return value;
    }

    /** Reads a number below 1e100. No edit produces one near that limit, and below it no bounding box overflows. */
    double readNumber() {
        long bits = readVarint();
        double number = bits == 1 ? readDouble() : fromZigzag(bits >>> 1);
        require(Math.abs(number) < 1e100);
        return number;
    }

    Point readPair() {
        return new Point(readNumber(), readNumber());
    }

    Rect readRect() {
        return new Rect(readNumber(), readNumber(), readNumber(), readNumber());
    }

    byte[] readBlob() {
        return readBytes(readLength());
    }

    String readText() {
        return decode(readBlob());
    }

    String readRestAsText() {
        return decode(readRest());
    }

    /** Numbers in keys are big-endian. */
    long readKeyNumber() {
        return Long.reverseBytes(readLong());
    }

    boolean[] readFlags(int count) {
        long bits = readVarint();
        boolean[] flags = new boolean[count];
        for (int bit = 0; bit < count; bit++) {
            flags[bit] = (bits >> bit & 1) == 1;
        }
        return flags;
    }

    <T> List<T> readList(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = readLength(); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }

    void require(boolean condition) {
        if (!condition) {
            throw errors.damaged("a record cannot be decoded");
        }
    }

    private static long fromZigzag(long bits) {
        return bits >>> 1 ^ -(bits & 1);
    }

    private String decode(byte[] text) {
        return text.length == 0 ? "" : Text.decode(ByteBuffer.wrap(text), errors);
    }

    private ByteBuffer need(int length) {
        if (length < 0 || bytes.remaining() < length) {
            throw errors.damaged("an entry is truncated");
        }
        return bytes;
    }
}
