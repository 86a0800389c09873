package assetc;

import java.util.Arrays;
import java.util.List;

/** Draws a tile layer. The chunks in view stay decoded from one frame to the next. */
final class TileCache {
    /** How many cells a view may span for each quad of the list's limit. Most cells of some layers are empty. */
    private static final long CELLS_PER_QUAD = 4;

    private final Canvas canvas;
    private final Chunks chunks = new Chunks();
    private final CellRange wanted = new CellRange();
    /** For each cell value from 1, its quad relative to the cell's top left. */
    private Template[] templates = new Template[0];
    /** This is null until a layer's templates have been made. */
    private TileGrid grid;
    /** The version of the changed cells that it holds. */
    private long version;

    TileCache(Canvas canvas) {
        this.canvas = canvas;
    }

    /** Forgets the layer, and keeps the memory for another. */
    void clear() {
        grid = null;
        chunks.range.set(0, 0, -1, -1);
    }

    /** {@code changes} is null if the layer has none. */
    void draw(Layer layer, ChangedLayer changes, CellRange cells) {
        int limit = canvas.quads.limit;
        if ((long) cells.columns() * cells.rows() > CELLS_PER_QUAD * limit) {
            throw Quads.tooLarge();
        }
        if (version != (changes == null ? 0 : changes.version)) {
            version = changes == null ? 0 : changes.version;
            clear();
        }
        updateTemplates(layer, changes == null ? layer.tiles.tiles() : changes.tiles);
        wanted.setToChunksOf(cells);
        if (!chunks.range.contains(wanted.minColumn, wanted.minRow)
                || !chunks.range.contains(wanted.maxColumn, wanted.maxRow)) {
            chunks.load(canvas.world.blocks, layer.tiles, changes, wanted, limit / 64 + 4 * Chunks.MAX_PLANES);
        }
        for (int plane = 0; plane < chunks.depth; plane++) {
            if (grid.orientation() == TileGrid.Orientation.ISOMETRIC) {
                drawDiagonals(plane, cells);
            } else {
                for (int number = 0; number < cells.rows(); number++) {
                    drawRow(plane, cells, grid.reversesRows ? cells.maxRow - number : cells.minRow + number);
                }
            }
        }
    }

    private void updateTemplates(Layer layer, List<Tile> tiles) {
        int count = tiles.size();
        if (templates.length < count) {
            templates = Arrays.copyOf(templates, count);
            Arrays.setAll(templates, index -> new Template());
        }
        for (int index = 0; index < count; index++) {
            Tile tile = tiles.get(index);
            if (grid != null && tile.frames == null) {
                continue;
            }
            String sprite = tile.sprite().orElse(null);
            Affine transform = tile.transform;
            if (tile.frames != null) {
                int frame = tile.frames.frameAt(canvas.seconds);
                sprite = tile.frames.sprites().get(frame);
                transform = tile.frames.transforms()[frame] == null ? transform : tile.frames.transforms()[frame];
                canvas.isAnimated = true;
            }
            if (sprite == null) {
                templates[index].sprite = null;
            } else {
                int color = canvas.colorOf(layer, tile.opacity());
                templates[index].set(canvas.named(sprite).at(0), transform, Canvas.WHOLE, color);
            }
        }
        grid = layer.tiles.grid();
    }

    private void drawDiagonals(int plane, CellRange cells) {
        for (int sum = cells.minColumn + cells.minRow; sum <= cells.maxColumn + cells.maxRow; sum++) {
            int last = Math.min(cells.maxColumn, sum - cells.minRow);
            for (int column = Math.max(cells.minColumn, sum - cells.maxRow); column <= last; column++) {
                drawCell(plane, column, sum - column);
            }
        }
    }

    /** Draws cells in the editor's order, which matters where tiles overlap. */
    private void drawRow(int plane, CellRange cells, int row) {
        if (grid.orientation() != TileGrid.Orientation.STAGGERED_COLUMNS) {
            for (int number = 0; number < cells.columns(); number++) {
                drawCell(plane, grid.reversesColumns ? cells.maxColumn - number : cells.minColumn + number, row);
            }
            return;
        }
        for (int pass = 0; pass < 2; pass++) {
            int first = cells.minColumn + (grid.isStaggered(cells.minColumn) == (pass == 1) ? 0 : 1);
            for (int column = first; column <= cells.maxColumn; column += 2) {
                drawCell(plane, column, row);
            }
        }
    }

    private void drawCell(int plane, int column, int row) {
        int value = chunks.valueAt(column, row, plane);
        if (value > 0) {
            canvas.add(templates[value - 1], grid.offsetX(column, row), grid.offsetY(column, row),
                    grid.originX - canvas.area.minX, grid.originY - canvas.area.minY);
        }
    }
}
