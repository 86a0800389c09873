package assetc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The header of a world file, and the offsets of its records. See docs/world-format.md. */
final class Header {
    static final int FAN_OUT = 16;
    static final int NODE_SIZE = 512;
    static final int KIND_SIZE = 48;
    static final int DRAW_SIZE = 16;
    static final int IDS_COLUMN = 64;
    static final int KINDS_COLUMN = 192;
    static final int POSITIONS_COLUMN = 256;
    static final int ABSENT = -1;

    private static final long MAGIC = 0x0A0D_444C_524F_5789L;
    private static final int VERSION = 2;
    private static final int DIRECTORY = 96;
    private static final int ENTRY_SIZE = 24;
    private static final List<String> TAGS =
            List.of("NAME", "LEVL", "KIND", "NODE", "LEAF", "DRAW", "IDS ", "DETL", "CELL", "CRCS");
    /** Format 1 has these sections, in this order and without tags. */
    private static final List<String> FORMAT_1_TAGS = List.of("NAME", "KIND", "NODE", "LEAF", "IDS ", "DETL", "CRCS");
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
    final Section levels;
    final Section draw;
    final Section cells;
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
        } else if (size < Blocks.BLOCK_SIZE) {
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
        Blocks.slice(file, 64, hash.length).get(hash);

        Map<String, Section> sections = readSections(file, size, errors);
        names = sections.get("NAME");
        levels = sections.get("LEVL");
        kinds = sections.get("KIND");
        nodes = sections.get("NODE");
        leaves = sections.get("LEAF");
        draw = sections.get("DRAW");
        ids = sections.get("IDS ");
        details = sections.get("DETL");
        cells = sections.get("CELL");
        checksums = sections.get("CRCS");
        if (objects >>> 32 != 0) {
            throw errors.damaged("its header has too many objects");
        }
        top = countLevels();
        if (kinds.length() % KIND_SIZE != 0 || nodes.length() != nodesBefore[top + 1] * NODE_SIZE
                || leaves.length() != (long) counts[0] * leafSize || ids.length() != 4 * objects
                || draw.length() != 0 && draw.length() != DRAW_SIZE * objects
                || checksums.length() != checksums.start() / Blocks.BLOCK_SIZE * 4) {
            throw errors.damaged("its section sizes do not match its object count");
        }
    }

    /** Returns a section for every known tag. One that the file lacks is empty. */
    private static Map<String, Section> readSections(ByteBuffer file, long size, FileErrors errors) {
        Map<String, Section> sections = new HashMap<>();
        TAGS.forEach(tag -> sections.put(tag, new Section(0, 0)));
        if (file.getInt(8) == VERSION) {
            readDirectory(file, sections, errors);
        } else {
            for (int number = 0; number < FORMAT_1_TAGS.size(); number++) {
                sections.put(FORMAT_1_TAGS.get(number), sectionAt(file, DIRECTORY + 16 * number));
            }
        }
        Section checksums = sections.get("CRCS");
        long body = checksums.start();
        if (body < Blocks.BLOCK_SIZE || body % Blocks.BLOCK_SIZE != 0 || checksums.length() != size - body) {
            throw errors.damaged("its length does not match its header");
        }
        for (Section section : sections.values()) {
            long end = section == checksums ? size : body;
            if (section.start() < 0 || section.length() < 0 || section.length() > end - section.start()) {
                throw errors.damaged("a section lies outside the file");
            }
        }
        return sections;
    }

    private static void readDirectory(ByteBuffer file, Map<String, Section> sections, FileErrors errors) {
        long count = file.getLong(24);
        if (count < 0 || count > (Blocks.BLOCK_SIZE - DIRECTORY) / ENTRY_SIZE) {
            throw errors.damaged("it has too many sections");
        }
        for (int at = DIRECTORY; at < DIRECTORY + count * ENTRY_SIZE; at += ENTRY_SIZE) {
            String tag = StandardCharsets.US_ASCII.decode(Blocks.slice(file, at, 4)).toString();
            boolean isRequired = (file.getInt(at + 4) & 1) != 0;
            if (TAGS.contains(tag)) {
                sections.put(tag, sectionAt(file, at + 8));
            } else if (isRequired) {
                throw errors.unknownSection(tag);
            }
        }
    }

    private static Section sectionAt(ByteBuffer file, int at) {
        return new Section(file.getLong(at), file.getLong(at + 8));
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
