package assetc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Makes the keys of a save's records. Numbers in them are big-endian, so that they sort. */
final class Keys {
    static final byte[] CATALOG = {'C'};
    static final byte[] VALUES = {'V'};

    /** The longest text in a key, in bytes. */
    static final int MAX_NAME = 1024;

    static final char SLOT_STATES = 'B';
    static final char CHANGES = 'C';
    static final char ENTRIES = 'E';
    static final char FINGERPRINTS = 'F';
    static final char LAYERS = 'L';
    static final char LEVELS = 'M';
    static final char ORPHANS = 'O';
    static final char SPRITES = 'S';
    static final char CHUNKS = 'T';

    private static final int TABLE_PREFIX = 6;

    private Keys() {
    }

    static byte[] section(int section) {
        return ByteBuffer.allocate(TABLE_PREFIX - 1).put((byte) 'W').putInt(section).array();
    }

    static byte[] table(int section, char table) {
        return join(section(section), new byte[] {(byte) table});
    }

    static byte[] of(int section, char table, long number) {
        return ByteBuffer.allocate(TABLE_PREFIX + 8).put(table(section, table)).putLong(number).array();
    }

    static byte[] sprite(int section, String name) {
        return join(table(section, SPRITES), name.getBytes(StandardCharsets.UTF_8));
    }

    static byte[] value(String name) {
        return join(VALUES, name.getBytes(StandardCharsets.UTF_8));
    }

    /** Entries are sorted along a Z curve, so that neighbours share nodes. */
    static byte[] entry(int section, Point position, long handle) {
        long x = (long) Math.floor(position.x() / 4);
        long y = (long) Math.floor(position.y() / 4);
        long code = 0;
        for (int bit = 0; bit < 32; bit++) {
            code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1;
        }
        return new ByteWriter().writeBytes(of(section, ENTRIES, code)).writeVarint(handle).toBytes();
    }

    static boolean isEntry(byte[] key) {
        return key.length >= TABLE_PREFIX && key[0] == 'W' && key[TABLE_PREFIX - 1] == ENTRIES;
    }

    static byte[] join(byte[] start, byte[] end) {
        return ByteBuffer.allocate(start.length + end.length).put(start).put(end).array();
    }

    /** Returns how many bytes two keys have in common at their start. */
    static int shared(byte[] a, byte[] b) {
        int count = 0;
        while (count < a.length && count < b.length && a[count] == b[count]) {
            count++;
        }
        return count;
    }

    static int compare(byte[] a, byte[] b) {
        int at = shared(a, b);
        return at < a.length && at < b.length ? (a[at] & 0xFF) - (b[at] & 0xFF) : a.length - b.length;
    }

    static boolean startsWith(byte[] key, byte[] prefix) {
        return shared(key, prefix) == prefix.length;
    }
}
