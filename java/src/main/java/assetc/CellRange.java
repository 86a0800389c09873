package assetc;

/** A mutable rectangle of cells or chunks, with both corners included. */
final class CellRange {
    static final int LIMIT = 1 << 29;

    int minColumn;
    int minRow;
    int maxColumn = -1;
    int maxRow = -1;

    CellRange set(int left, int top, int right, int bottom) {
        minColumn = left;
        minRow = top;
        maxColumn = right;
        maxRow = bottom;
        return this;
    }

    /** Becomes the range of the chunks that hold some cells. */
    CellRange setToChunksOf(CellRange cells) {
        int shift = Chunks.SHIFT;
        return set(cells.minColumn >> shift, cells.minRow >> shift, cells.maxColumn >> shift, cells.maxRow >> shift);
    }

    /** Grows to hold a cell. */
    CellRange include(int column, int row) {
        return isEmpty() ? set(column, row, column, row) : set(Math.min(minColumn, column), Math.min(minRow, row),
                Math.max(maxColumn, column), Math.max(maxRow, row));
    }

    static boolean isWithinLimit(int column, int row) {
        return -LIMIT <= column && column <= LIMIT && -LIMIT <= row && row <= LIMIT;
    }

    boolean isEmpty() {
        return minColumn > maxColumn || minRow > maxRow;
    }

    int columns() {
        return maxColumn - minColumn + 1;
    }

    int rows() {
        return maxRow - minRow + 1;
    }

    boolean contains(int column, int row) {
        return minColumn <= column && column <= maxColumn && minRow <= row && row <= maxRow;
    }
}
