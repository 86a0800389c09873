package assetc;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/**
 * A layer's changes in the form that is stored, whatever the build.
 *
 * @param chunks by {@link #key}; each cell is 0 if it is as built, or else 1 more than an index into the palette
 */
record StoredLayer(LayerFingerprint print, List<Content> palette, TreeMap<Long, char[]> chunks) {
    /** The layers that a patch has removed are stored under numbers from here. */
    static final long FIRST_ORPHAN = 1L << 31;

    /** What a game has put in a cell. With an empty sprite and the value 0, the cell is empty. */
    record Content(String sprite, long value) {
    }

    /** Returns a number that sorts chunks by row, and then by column. */
    static long key(int column, int row) {
        return ((long) row << 32) + column + (1L << 31);
    }

    static int columnOf(long key) {
        return (int) (key - (1L << 31));
    }

    static int rowOf(long key) {
        return (int) (key >> 32);
    }

    /** Reads a section's layers, by number. */
    static TreeMap<Long, StoredLayer> readAll(Tree tree, int section, boolean withChunks) {
        TreeMap<Long, StoredLayer> layers = new TreeMap<>();
        tree.scan(Keys.table(section, Keys.LAYERS), (key, in) -> layers.put(key.readKeyNumber(), new StoredLayer(
                LayerFingerprint.read(in), in.readList(() -> new Content(in.readText(), in.readSigned())),
                        new TreeMap<>())));
        if (withChunks) {
            layers.forEach((number, layer) -> tree.scan(Keys.of(section, Keys.CHUNKS, number), layer::readChunk));
        }
        return layers;
    }

    private void readChunk(ByteReader key, ByteReader in) {
        long bits = key.readKeyNumber();
        int row = (int) (bits >> 32);
        int column = (int) bits;
        in.require(Math.max(Math.abs((long) row), Math.abs((long) column)) <= CellRange.LIMIT >> Chunks.SHIFT);
        char[] cells = new char[Chunks.CELLS];
        int at = 0;
        while (at < cells.length) {
            char number = (char) in.readVarint(palette.size());
            int end = at + in.readVarint(cells.length - at);
            Arrays.fill(cells, at, end, number);
            at = end;
        }
        chunks.put(key(column, row), cells);
    }

    void write(Transaction transaction, int section, long number) {
        ByteWriter out = print.write(new ByteWriter()).writeVarint(palette.size());
        palette.forEach(content -> out.writeText(content.sprite()).writeSigned(content.value()));
        transaction.put(Keys.of(section, Keys.LAYERS, number), out);
        chunks.forEach((key, cells) -> {
            ByteWriter runs = new ByteWriter();
            int start = 0;
            for (int at = 1; at <= cells.length; at++) {
                if (at == cells.length || cells[at] != cells[start]) {
                    runs.writeVarint(cells[start]).writeVarint(at - start);
                    start = at;
                }
            }
            byte[] position = ByteBuffer.allocate(8).putInt(rowOf(key)).putInt(columnOf(key)).array();
            transaction.put(Keys.join(Keys.of(section, Keys.CHUNKS, number), position), runs);
        });
    }

    /** Returns the keys of the changed chunks in a range of chunks. */
    List<Long> chunksIn(CellRange range) {
        List<Long> keys = new ArrayList<>();
        Long key = chunks.ceilingKey(key(range.minColumn, range.minRow));
        while (key != null && rowOf(key) <= range.maxRow) {
            if (range.contains(columnOf(key), rowOf(key))) {
                keys.add(key);
                key = chunks.higherKey(key);
            } else {
                key = chunks.ceilingKey(key(range.minColumn, rowOf(key) + (columnOf(key) < range.minColumn ? 0 : 1)));
            }
        }
        return keys;
    }

    /** Sets a cell, and returns the key of its chunk. */
    long set(int column, int row, char number) {
        long key = key(column >> Chunks.SHIFT, row >> Chunks.SHIFT);
        chunks.computeIfAbsent(key, any -> new char[Chunks.CELLS])[Chunks.indexInChunk(column, row)] = number;
        return key;
    }

    /** Returns the same changes for the layer of a new build. Cells that would pass the limit stay where they are. */
    StoredLayer movedTo(World world, LayerFingerprint.Found found) {
        StoredLayer moved = new StoredLayer(LayerFingerprint.of(world, found.layer()), palette, new TreeMap<>());
        chunks.forEach((key, cells) -> {
            for (int index = 0; index < cells.length; index++) {
                int column = (columnOf(key) << Chunks.SHIFT) + index % Chunks.SIDE;
                int row = (rowOf(key) << Chunks.SHIFT) + index / Chunks.SIDE;
                boolean isInRange = CellRange.isWithinLimit(column + found.columns(), row + found.rows());
                if (cells[index] != 0) {
                    moved.set(isInRange ? column + found.columns() : column, isInRange ? row + found.rows() : row,
                            cells[index]);
                }
            }
        });
        return moved;
    }
}
