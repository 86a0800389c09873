package assetc;

/** Finds a layer's chunks, which are grouped in regions of 16 by 16. See docs/world-format.md. */
final class ChunkIndex {
    private static final int REGION_SHIFT = 4;
    private static final int REGION_SIZE = 16;
    private static final int ENTRY_SIZE = 8;

    /** Takes a chunk's position, and where its verified bytes are in the file. */
    interface Visitor {
        void visit(int column, int row, long offset, int length);
    }

    private ChunkIndex() {
    }

    /** Visits the stored chunks in a range of chunks. */
    static void visit(Blocks blocks, long start, CellRange chunks, Visitor visitor) {
        Header.Section section = blocks.header.cells;
        int left = chunks.minColumn >> REGION_SHIFT;
        int right = chunks.maxColumn >> REGION_SHIFT;
        long count = Integer.toUnsignedLong(blocks.intAt(blocks.offsetOf(section, start, 4)));
        long low = 0;
        long high = count;
        while (low < high) {
            long middle = (low + high) / 2;
            long entry = blocks.offsetOf(section, start + 4 + middle * REGION_SIZE, REGION_SIZE);
            if (key(blocks.intAt(entry + 4), blocks.intAt(entry)) < key(left, chunks.minRow >> REGION_SHIFT)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for (long number = low; number < count; number++) {
            long entry = blocks.offsetOf(section, start + 4 + number * REGION_SIZE, REGION_SIZE);
            int row = blocks.intAt(entry);
            int column = blocks.intAt(entry + 4);
            if (key(column, row) > key(right, chunks.maxRow >> REGION_SHIFT)) {
                return;
            } else if (left <= column && column <= right) {
                visitRegion(blocks, start + blocks.longAt(entry + 8), column, row, chunks, visitor);
            }
        }
    }

    /** Regions are sorted by row, and then by column. */
    private static long key(int column, int row) {
        return ((long) row << 32) + column;
    }

    private static void visitRegion(Blocks blocks, long start, int regionColumn, int regionRow, CellRange chunks,
            Visitor visitor) {
        Header.Section section = blocks.header.cells;
        long tableSize = Integer.toUnsignedLong(blocks.intAt(blocks.offsetOf(section, start, 4))) * ENTRY_SIZE;
        long table = blocks.offsetOf(section, start + 4, tableSize);
        long chunkStart = 0;
        for (long entry = table; entry < table + tableSize; entry += ENTRY_SIZE) {
            int place = blocks.intAt(entry) & 0xFF;
            int column = (regionColumn << REGION_SHIFT) + (place & 15);
            int row = (regionRow << REGION_SHIFT) + (place >> REGION_SHIFT);
            long end = Integer.toUnsignedLong(blocks.intAt(entry + 4));
            if (chunks.contains(column, row)) {
                long offset = blocks.offsetOf(section, start + 4 + tableSize + chunkStart, end - chunkStart);
                visitor.visit(column, row, offset, (int) (end - chunkStart));
            }
            chunkStart = end;
        }
    }
}
