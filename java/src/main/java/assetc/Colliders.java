package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gathers a tile layer's colliders. Solid cells join into runs, and each run to one of the same width above it. */
final class Colliders {
    /** Solid cells side by side in one row, and the index of their rectangle. */
    private record Run(Cell first, int lastColumn, int rectangle) {
    }

    private final Layer.Tiles layer;
    private final TileGrid grid;
    private final Rect area;
    private final List<Collider> rectangles = new ArrayList<>();
    private final List<Collider> others = new ArrayList<>();
    /** The latest run that starts in each column. */
    private final Map<Integer, Run> runs = new HashMap<>();
    private Cell first;
    private Cell last;

    private Colliders(Layer.Tiles layer, Rect area) {
        this.layer = layer;
        this.area = area;
        grid = layer.grid();
    }

    /** {@code changes} is null if the layer has none. */
    static List<Collider> find(World world, Layer.Tiles layer, ChangedLayer changes, Rect area) {
        if (Boolean.FALSE.equals(layer.solid())) {
            return List.of();
        }
        Colliders colliders = new Colliders(layer, area);
        CellRange range = layer.cellsReaching(new Box().set(area).orient(world.yAxis()), changes, new CellRange());
        Chunks.readCells(world, layer, changes, range, colliders::add);
        colliders.endRun();
        colliders.rectangles.addAll(colliders.others);
        return colliders.rectangles;
    }

    private void add(Cell cell) {
        Tile tile = cell.tile();
        if (!tile.solid() && layer.solid() == null) {
            tile.shapes().stream().map(shape -> place(shape, cell)).filter(collider -> collider.bounds().meets(area))
                    .forEach(others::add);
            return;
        }
        // Of the tiles that are stacked in a cell, only the first counts.
        Rect bounds = grid.cellBounds(cell.column(), cell.row());
        boolean isInRow = last != null && last.row() == cell.row();
        if (isInRow && last.column() == cell.column() || !bounds.meets(area)) {
            return;
        }
        if (grid.orientation() != TileGrid.Orientation.ORTHOGONAL) {
            List<Point> outline = grid.cellOutline(cell.column(), cell.row());
            others.add(new Collider(Shape.POLYGON, bounds, outline, tile, wholeShape(tile)));
        } else if (!isInRow || last.column() + 1 != cell.column() || !collideAlike(first.tile(), tile)) {
            endRun();
            first = cell;
        }
        last = cell;
    }

    private void endRun() {
        if (first == null) {
            return;
        }
        Rect bounds = grid.cellBounds(first.column(), first.row()).union(grid.cellBounds(last.column(), last.row()));
        Run above = runs.get(first.column());
        int index = rectangles.size();
        if (above != null && above.first().row() + 1 == first.row() && above.lastColumn() == last.column()
                && collideAlike(above.first().tile(), first.tile())) {
            index = above.rectangle();
            Collider merged = rectangles.get(index);
            rectangles.set(index, rectangle(merged.bounds().union(bounds), merged.tile()));
        } else {
            rectangles.add(rectangle(bounds, first.tile()));
        }
        runs.put(first.column(), new Run(first, last.column(), index));
    }

    private static Collider rectangle(Rect bounds, Tile tile) {
        return new Collider(Shape.RECTANGLE, bounds, List.of(), tile, wholeShape(tile));
    }

    private Collider place(TileShape shape, Cell cell) {
        List<Point> points = Lists.of(shape.points().stream().map(at -> grid.toWorld(cell.column(), cell.row(), at)));
        Rect bounds = points.stream().map(at -> Rect.point(at.x(), at.y())).reduce(Rect::union).orElseThrow();
        return new Collider(shape.shape(), bounds, shape.shape().hasPoints() ? points : List.of(), cell.tile(),
                Optional.of(shape));
    }

    private static Optional<TileShape> wholeShape(Tile tile) {
        return tile.solid() ? tile.shapes().stream().findFirst() : Optional.empty();
    }

    /** Returns whether a game could tell the colliders of two solid tiles apart only by their sprites. */
    private static boolean collideAlike(Tile a, Tile b) {
        return a == b || labels(a).equals(labels(b));
    }

    private static List<Object> labels(Tile tile) {
        Optional<TileShape> shape = wholeShape(tile);
        return List.of(tile.value(), tile.className(), tile.properties(), shape.map(TileShape::name).orElse(""),
                shape.map(TileShape::properties).orElse(Map.of()));
    }
}
