package assetc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads little-endian values from a buffer, and reports damage if the buffer is too short. */
final class ByteReader {
    private final ByteBuffer bytes;
    private final FileErrors errors;

    ByteReader(ByteBuffer bytes, FileErrors errors) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
        this.errors = errors;
    }

    int readByte() {
        return require(1).get();
    }

    /** Reads the number of items that follow, which cannot exceed the number of bytes left. */
    int readCount() {
        int count = require(4).getInt();
        require(Integer.toUnsignedLong(count));
        return count;
    }

    long readLong() {
        return require(8).getLong();
    }

    double readDouble() {
        return require(8).getDouble();
    }

    String readString() {
        int length = readCount();
        int start = bytes.position();
        bytes.position(start + length);
        return length == 0 ? "" : Text.decode(bytes.slice(start, length), errors);
    }

    private ByteBuffer require(long length) {
        if (bytes.remaining() < length) {
            throw errors.damaged("an entry is truncated");
        }
        return bytes;
    }
}
