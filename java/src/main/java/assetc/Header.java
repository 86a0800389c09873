package assetc;

import java.nio.ByteBuffer;

/** The header of a world file, and the offsets of its records. See docs/world-format.md. */
final class Header {
    static final int FAN_OUT = 16;
    static final int NODE_SIZE = 512;
    static final int KIND_SIZE = 48;
    static final int IDS_COLUMN = 64;
    static final int KINDS_COLUMN = 192;
    static final int POSITIONS_COLUMN = 256;
    static final int ABSENT = -1;

    private static final long MAGIC = 0x0A0D_444C_524F_5789L;
    private static final int VERSION = 1;
    private static final int SIZE = 208;
    private static final int MAX_LEVELS = 8;

    /** A range of bytes in the file. */
    record Section(long start, long length) {
    }

    final YAxis yAxis;
    final long objects;
    final Rect bounds;
    final byte[] hash = new byte[32];
    final Section names;
    final Section kinds;
    final Section nodes;
    final Section leaves;
    final Section ids;
    final Section details;
    final Section checksums;
    final int rotationsColumn;
    final int scalesColumn;
    final int detailsColumn;
    final int leafSize;
    /** The level of the root. Leaves are on level 0. */
    final int top;

    private final int[] counts = new int[MAX_LEVELS + 1];
    private final long[] nodesBefore = new long[MAX_LEVELS + 2];

    Header(ByteBuffer file, long size, FileErrors errors) {
        if (size < 8 || file.getLong(0) != MAGIC) {
            throw errors.wrongFile();
        } else if (size < SIZE) {
            throw errors.damaged("its header is truncated");
        } else if (Integer.toUnsignedLong(file.getInt(8)) > VERSION) {
            throw errors.newer(Integer.toUnsignedLong(file.getInt(8)), VERSION);
        }
        int flags = file.getInt(12);
        yAxis = (flags & 1) == 0 ? YAxis.DOWN : YAxis.UP;
        int afterRotations = 512 + ((flags & 2) == 0 ? 0 : 8 * FAN_OUT);
        int afterScales = afterRotations + ((flags & 4) == 0 ? 0 : 16 * FAN_OUT);
        leafSize = afterScales + ((flags & 8) == 0 ? 0 : 8 * FAN_OUT);
        rotationsColumn = (flags & 2) == 0 ? ABSENT : 512;
        scalesColumn = (flags & 4) == 0 ? ABSENT : afterRotations;
        detailsColumn = (flags & 8) == 0 ? ABSENT : afterScales;
        objects = file.getLong(16);
        bounds = new Box().read(file, 32, 8).toRect();
        file.get(64, hash);

        Section[] sections = readSections(file, size, errors);
        names = sections[0];
        kinds = sections[1];
        nodes = sections[2];
        leaves = sections[3];
        ids = sections[4];
        details = sections[5];
        checksums = sections[6];
        if (objects >>> 32 != 0) {
            throw errors.damaged("its header has too many objects");
        }
        top = countLevels();
        if (kinds.length() % KIND_SIZE != 0 || nodes.length() != nodesBefore[top + 1] * NODE_SIZE
                || leaves.length() != (long) counts[0] * leafSize || ids.length() != 4 * objects
                || checksums.length() != checksums.start() / Blocks.BLOCK_SIZE * 4) {
            throw errors.damaged("its section sizes do not match its object count");
        }
    }

    private static Section[] readSections(ByteBuffer file, long size, FileErrors errors) {
        Section[] sections = new Section[7];
        long end = SIZE;
        for (int number = 0; number < sections.length; number++) {
            long start = file.getLong(96 + 16 * number);
            long length = file.getLong(104 + 16 * number);
            if (start < end || start % Blocks.BLOCK_SIZE != 0 || length < 0 || start + length < 0) {
                throw errors.damaged("its sections overlap or are misaligned");
            }
            sections[number] = new Section(start, length);
            end = start + length;
        }
        if (end != size) {
            throw errors.damaged("its length does not match its header");
        }
        return sections;
    }

    private int countLevels() {
        counts[0] = (int) ((objects + FAN_OUT - 1) / FAN_OUT);
        int level = 0;
        // Even a single leaf has a parent, because a leaf's bounding box is stored in its parent.
        while (objects > 0 && (level == 0 || counts[level] > 1)) {
            level++;
            counts[level] = (counts[level - 1] + FAN_OUT - 1) / FAN_OUT;
            nodesBefore[level + 1] = nodesBefore[level] + counts[level];
        }
        return level;
    }

    /** Returns the number of children in a node, or of objects in a leaf. */
    int children(int level, int index) {
        return (int) Math.min(FAN_OUT, (level == 0 ? objects : counts[level - 1]) - (long) index * FAN_OUT);
    }

    long nodeOffset(int level, int index) {
        return nodes.start() + (nodesBefore[level] + index) * NODE_SIZE;
    }

    long leafOffset(int index) {
        return leaves.start() + (long) index * leafSize;
    }
}
