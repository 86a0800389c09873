package assetc;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/**
 * The bytes of a world file, in overlapping buffers called windows. Each block's checksum is verified the first time
 * the block is read.
 */
final class Blocks {
    static final int BLOCK_SIZE = 4096;

    private static final int WINDOW_BITS = 30;
    /** No record is longer than this, so each record fits in the window in which it starts. */
    private static final int OVERLAP = 1 << 24;

    /** Supplies a range of a file's bytes. */
    interface Source<E extends Exception> {
        ByteBuffer slice(long start, int length) throws E;
    }

    final FileErrors errors;
    final Header header;
    private final ByteBuffer[] windows;
    /**
     * One bit for each verified block. Threads set these without a lock, because a lost bit only causes another check.
     */
    private final int[] checked;

    <E extends Exception> Blocks(long size, Source<E> source, FileErrors errors) throws E {
        this.errors = errors;
        windows = new ByteBuffer[(int) (size >>> WINDOW_BITS) + 1];
        for (int number = 0; number < windows.length; number++) {
            long start = (long) number << WINDOW_BITS;
            int length = (int) Math.min(size - start, (1 << WINDOW_BITS) + OVERLAP);
            windows[number] = source.slice(start, length).order(ByteOrder.LITTLE_ENDIAN);
        }
        header = new Header(windows[0], size, errors);
        checked = new int[(int) (header.checksums.start() / BLOCK_SIZE / 32) + 1];
        check(0);
    }

    /** Returns a part of a buffer. Android has ByteBuffer's own methods for this only from API 34. */
    static ByteBuffer slice(ByteBuffer whole, int start, int length) {
        ByteBuffer part = whole.duplicate();
        ((Buffer) part).limit(start + length).position(start);
        return part.slice();
    }

    /** Converts a file offset to an offset within its window. */
    static int offsetInWindow(long offset) {
        return (int) offset & (1 << WINDOW_BITS) - 1;
    }

    /** Verifies a range of bytes within a section, and returns the window in which the range starts. */
    ByteBuffer window(long offset, int length) {
        for (long block = offset / BLOCK_SIZE; block * BLOCK_SIZE < offset + length; block++) {
            if ((checked[(int) (block >>> 5)] & 1 << (int) block) == 0) {
                check(block);
            }
        }
        return unchecked(offset);
    }

    int intAt(long offset) {
        return window(offset, 4).getInt(offsetInWindow(offset));
    }

    /** Reads a length-prefixed record at an offset within a section. */
    ByteBuffer lengthPrefixed(Header.Section section, long offset) {
        boolean isInside = offset >= 0 && offset <= section.length() - 4;
        long start = section.start() + offset;
        int length = isInside ? intAt(start) : -1;
        if (length < 0 || length > OVERLAP || length > section.length() - offset - 4) {
            throw errors.damaged("a record lies outside its section");
        }
        return slice(window(start + 4, length), offsetInWindow(start + 4), length);
    }

    /** Verifies a range within a section, and returns its offset in the file. */
    long offsetOf(Header.Section section, long offset, long length) {
        if (offset < 0 || length < 0 || length > OVERLAP || offset > section.length() - length) {
            throw errors.damaged("a record lies outside its section");
        }
        window(section.start() + offset, (int) length);
        return section.start() + offset;
    }

    long longAt(long offset) {
        return window(offset, 8).getLong(offsetInWindow(offset));
    }

    /** Returns the bytes of a whole section. */
    ByteBuffer copyOf(Header.Section section) {
        if (section.length() > 1 << WINDOW_BITS) {
            throw errors.damaged("a section is too large");
        }
        byte[] bytes = new byte[(int) section.length()];
        for (int at = 0; at < bytes.length; at += OVERLAP) {
            int length = Math.min(OVERLAP, bytes.length - at);
            slice(window(section.start() + at, length), offsetInWindow(section.start() + at), length)
                    .get(bytes, at, length);
        }
        return ByteBuffer.wrap(bytes);
    }

    void checkAll() {
        for (long block = 0; block < header.checksums.start() / BLOCK_SIZE; block++) {
            check(block);
        }
    }

    private ByteBuffer unchecked(long offset) {
        return windows[(int) (offset >>> WINDOW_BITS)];
    }

    private void check(long block) {
        long start = block * BLOCK_SIZE;
        long stored = header.checksums.start() + 4 * block;
        CRC32 checksum = new CRC32();
        checksum.update(slice(unchecked(start), offsetInWindow(start), BLOCK_SIZE));
        if ((int) checksum.getValue() != unchecked(stored).getInt(offsetInWindow(stored))) {
            throw errors.damaged("the block at byte " + start + " does not match its checksum");
        }
        checked[(int) (block >>> 5)] |= 1 << (int) block;
    }
}
