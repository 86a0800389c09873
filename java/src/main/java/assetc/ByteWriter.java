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

    ByteWriter writeCount(int count) {
        reserve(4).putInt(count);
        return this;
    }

    ByteWriter writeLong(long value) {
        reserve(8).putLong(value);
        return this;
    }

    ByteWriter writeDouble(double number) {
        return writeLong(Double.doubleToRawLongBits(number));
    }

    ByteWriter writeString(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return writeCount(bytes.length).writeBytes(bytes);
    }

    ByteWriter writeBytes(byte[] bytes) {
        reserve(bytes.length).put(bytes);
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private ByteBuffer reserve(int length) {
        if (buffer.remaining() < length) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity() + length).order(buffer.order()).put(buffer.flip());
        }
        return buffer;
    }
}
