package assetc;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The decoded cells of a rectangle of chunks. It keeps its memory from one rectangle to the next. */
final class Chunks implements ChunkIndex.Visitor {
    static final int SHIFT = 5;
    static final int SIDE = 1 << SHIFT;
    static final int CELLS = SIDE * SIDE;
    static final int MAX_PLANES = 1024;

    final CellRange range = new CellRange();
    /** The most planes that one of the chunks has. */
    int depth;

    private final int[] palette = new int[CELLS];
    private int[] cells = new int[0];
    private int planes;
    /** For each chunk, row by row, its first plane and its number of planes. */
    private int[] chunkPlanes = new int[0];
    private Blocks blocks;
    private int maxValue;
    private int maxPlanes;
    private ByteBuffer bytes;
    private int position;
    private int end;

    /** Visits what is in a range of cells, row by row. {@code changes} is null if the layer has none. */
    static void readCells(World world, Layer.Tiles layer, ChangedLayer changes, CellRange cells,
            Consumer<Cell> visitor) {
        if (cells.isEmpty()) {
            return;
        }
        SortedSet<Long> stored = new TreeSet<>();
        CellRange chunks = new CellRange().setToChunksOf(cells);
        ChunkIndex.visit(world.blocks, layer.start(), chunks,
                (column, row, offset, length) -> stored.add(StoredLayer.key(column, row)));
        if (changes != null) {
            stored.addAll(changes.stored.chunksIn(chunks));
        }
        Chunks chunk = new Chunks();
        while (!stored.isEmpty()) {
            int chunkRow = StoredLayer.rowOf(stored.first());
            SortedSet<Long> strip = stored.headSet(chunkRow + 1L << 32);
            List<Cell> found = new ArrayList<>();
            for (long key : strip) {
                int chunkColumn = StoredLayer.columnOf(key);
                chunks.set(chunkColumn, chunkRow, chunkColumn, chunkRow);
                chunk.load(world.blocks, layer, changes, chunks, 2 * MAX_PLANES);
                chunk.addCells(changes == null ? layer.tiles() : changes.tiles, cells, found);
            }
            strip.clear();
            // The sort is stable, so each row stays in the order of its columns and stacks.
            found.sort(Comparator.comparingInt(Cell::row));
            found.forEach(visitor);
        }
    }

    private void addCells(List<Tile> tiles, CellRange wanted, List<Cell> found) {
        for (int index = 0; index < CELLS; index++) {
            int column = (range.minColumn << SHIFT) + index % SIDE;
            int row = (range.minRow << SHIFT) + index / SIDE;
            for (int plane = 0; plane < depth && wanted.contains(column, row); plane++) {
                int value = valueAt(column, row, plane);
                if (value > 0) {
                    found.add(new Cell(column, row, tiles.get(value - 1)));
                }
            }
        }
    }

    /** Decodes a range of a layer's chunks, which may have this many planes in all. */
    void load(Blocks file, Layer.Tiles layer, ChangedLayer changes, CellRange chunks, int planeLimit) {
        blocks = file;
        maxValue = layer.tiles().size();
        maxPlanes = planeLimit;
        range.set(chunks.minColumn, chunks.minRow, chunks.maxColumn, chunks.maxRow);
        // A view of the same size may span one more chunk each way, and must not allocate then.
        int room = (range.columns() + 1) * (range.rows() + 1);
        if (chunkPlanes.length < 2 * range.columns() * range.rows()) {
            chunkPlanes = new int[2 * room];
            cells = new int[Math.max(cells.length, Math.min(room, CELLS) * CELLS)];
        }
        Arrays.fill(chunkPlanes, 0);
        planes = 0;
        depth = 0;
        ChunkIndex.visit(file, layer.start(), range, this);
        if (changes != null) {
            changes.stored.chunksIn(range).forEach(key -> applyChanges(changes, key));
        }
    }

    /** Replaces a chunk's planes with a changed copy, which has at least two. */
    private void applyChanges(ChangedLayer changes, long key) {
        int chunk = indexOf(StoredLayer.columnOf(key), StoredLayer.rowOf(key));
        int built = chunkPlanes[chunk + 1];
        int from = chunkPlanes[chunk] * CELLS;
        int count = Math.max(2, built);
        addPlanes(chunk, count);
        int start = planes * CELLS;
        System.arraycopy(cells, from, cells, start, built * CELLS);
        Arrays.fill(cells, start + built * CELLS, start + count * CELLS, 0);
        planes += count;
        changes.apply(key, cells, start, count);
    }

    /** Makes room for a chunk's planes after the others. */
    private void addPlanes(int chunk, int count) {
        if (planes + count > maxPlanes) {
            throw Quads.tooLarge();
        } else if (cells.length < (planes + count) * CELLS) {
            cells = Arrays.copyOf(cells, Math.min(maxPlanes, 2 * (planes + count)) * CELLS);
        }
        chunkPlanes[chunk] = planes;
        chunkPlanes[chunk + 1] = count;
        depth = Math.max(depth, count);
    }

    static int indexInChunk(int column, int row) {
        return (row & SIDE - 1) * SIDE + (column & SIDE - 1);
    }

    /** Returns a cell's value in one of its chunk's planes, or 0 if it is empty. */
    int valueAt(int column, int row, int plane) {
        int chunk = indexOf(column >> SHIFT, row >> SHIFT);
        if (plane >= chunkPlanes[chunk + 1]) {
            return 0;
        }
        return cells[(chunkPlanes[chunk] + plane) * CELLS + indexInChunk(column, row)];
    }

    private int indexOf(int chunkColumn, int chunkRow) {
        return 2 * ((chunkRow - range.minRow) * range.columns() + chunkColumn - range.minColumn);
    }

    @Override
    public void visit(int column, int row, long offset, int length) {
        bytes = blocks.window(offset, length);
        position = Blocks.offsetInWindow(offset);
        end = position + length;
        int count = readVarint();
        require(count <= MAX_PLANES);
        addPlanes(indexOf(column, row), count);
        for (int plane = 0; plane < count; plane++) {
            decodePlane(planes++ * CELLS);
        }
        require(position == end);
    }

    private void decodePlane(int start) {
        int size = readVarint();
        require(size > 0 && size <= CELLS);
        for (int index = 0; index < size; index++) {
            palette[index] = readVarint();
            require(palette[index] <= maxValue);
        }
        int encoding = readVarint();
        require(encoding <= 1);
        int at = start;
        int width = 32 - Integer.numberOfLeadingZeros(size - 1);
        int bits = 0;
        int bitCount = 0;
        while (at < start + CELLS) {
            int index;
            int run = 1;
            if (encoding == 1) {
                index = readVarint();
                run = readVarint();
            } else {
                for (; bitCount < width; bitCount += 8) {
                    bits |= readByte() << bitCount;
                }
                index = bits & (1 << width) - 1;
                bits >>>= width;
                bitCount -= width;
            }
            require(index < size && run <= start + CELLS - at);
            Arrays.fill(cells, at, at + run, palette[index]);
            at += run;
        }
    }

    private int readVarint() {
        int value = 0;
        for (int shift = 0;; shift += 7) {
            require(shift < 28);
            int next = readByte();
            value |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
    }

    private int readByte() {
        require(position < end);
        return bytes.get(position++) & 0xFF;
    }

    private void require(boolean condition) {
        if (!condition) {
            throw blocks.errors.damaged("a chunk of cells cannot be decoded");
        }
    }
}
