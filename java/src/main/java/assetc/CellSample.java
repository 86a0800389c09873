package assetc;

/** A few cells of a tile layer, which show how far a resize has moved the others. */
final class CellSample {
    /** How many columns and rows are sampled, evenly from the first to the last. */
    private static final int SIDE = 8;

    /** A hash of each sampled cell, row by row. */
    private final int[] hashes = new int[SIDE * SIDE];

    /** Samples a range of a layer, after moving the range by some columns and rows. */
    CellSample(World world, Layer layer, CellRange range, int columns, int rows) {
        for (int index = 0; index < hashes.length; index++) {
            int column = between(range.minColumn, range.maxColumn, index % SIDE) + columns;
            int row = between(range.minRow, range.maxRow, index / SIDE) + rows;
            hashes[index] = world.tileAt(layer, column, row)
                    .map(tile -> Hashes.of(tile.sprite().orElse("")) ^ (int) tile.value()).orElse(0);
        }
    }

    CellSample(ByteReader in) {
        for (int index = 0; index < hashes.length; index++) {
            hashes[index] = in.readInt();
        }
    }

    private static int between(long min, long max, int step) {
        return (int) (min + (max - min) * step / (SIDE - 1));
    }

    int countSame(CellSample other) {
        int count = 0;
        for (int index = 0; index < hashes.length; index++) {
            count += hashes[index] == other.hashes[index] ? 1 : 0;
        }
        return count;
    }

    ByteWriter write(ByteWriter out) {
        for (int hash : hashes) {
            out.writeInt(hash);
        }
        return out;
    }
}
