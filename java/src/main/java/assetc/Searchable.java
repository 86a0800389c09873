package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The searches that {@link World} and {@link Save} share. A search reads nothing until its results are requested. */
public abstract class Searchable {
    Searchable() {
    }

    /** Finds the objects whose bounding boxes overlap or touch an area. */
    public final Search query(Rect area) {
        return new Search(this, area, hit -> true);
    }

    /** Finds the objects whose bounding boxes contain a point, edges included. */
    public final Search at(double x, double y) {
        return query(Rect.point(x, y));
    }

    /** Finds the objects whose bounding boxes are within a radius of a point. */
    public final Search within(double x, double y, double radius) {
        return new Search(this, Rect.aroundCircle(x, y, radius), hit -> hit.box().distanceTo(x, y) <= radius);
    }

    /** Finds objects by the distance from a point to their bounding boxes, nearest first and then by id. */
    public final Nearest nearest(double x, double y) {
        return new Nearest(this, new Point(x, y), Double.POSITIVE_INFINITY, hit -> true);
    }

    /** Returns the object with this id, if there is one. */
    public abstract Optional<WorldObject> get(long id);

    /**
     * Returns what is in the cells of a layer whose bounding boxes overlap or touch an area, row by row. In one cell,
     * an IntGrid value comes first, and then the tiles from the bottom up.
     */
    public final List<Cell> cells(Layer layer, Rect area) {
        return readCells(layer, (found, changes) -> {
            TileGrid grid = layer.tiles.grid();
            Box down = new Box().set(area).orient(builtWorld().yAxis());
            CellRange range = grid.cellsReaching(down, grid.cellBox(), changes == null ? grid.used : changes.range,
                    new CellRange());
            Chunks.readCells(builtWorld(), layer.tiles, changes, range, cell -> {
                if (grid.cellBounds(cell.column(), cell.row()).meets(area)) {
                    found.add(cell);
                }
            });
        });
    }

    /** Returns the top tile in a cell, or else its IntGrid value. To read many cells, {@link #cells} is much faster. */
    public final Optional<Tile> tileAt(Layer layer, int column, int row) {
        return stackAt(layer, column, row).stream().reduce((below, above) -> above);
    }

    /** Returns the IntGrid value in a cell, or 0 if it has none. */
    public final long valueAt(Layer layer, int column, int row) {
        return stackAt(layer, column, row).stream().findFirst().map(Tile::value).orElse(0L);
    }

    /**
     * Returns the colliders of a tile layer that overlap or touch an area. On an orthogonal grid, the solid cells in
     * the area are merged into rectangles. On any other, each is a polygon.
     */
    public final List<Collider> colliders(Layer layer, Rect area) {
        return readCells(layer,
                (found, changes) -> found.addAll(Colliders.find(builtWorld(), layer.tiles, changes, area)));
    }

    private List<Tile> stackAt(Layer layer, int column, int row) {
        CellRange range = new CellRange().set(column, row, column, row);
        return readCells(layer, (found, changes) ->
                Chunks.readCells(builtWorld(), layer.tiles, changes, range, cell -> found.add(cell.tile())));
    }

    /** Has {@code work} fill a list, if the layer has cells. */
    private <T> List<T> readCells(Layer layer, BiConsumer<List<T>, ChangedLayer> work) {
        List<T> found = new ArrayList<>();
        beginReading();
        try {
            if (layer.tiles != null) {
                work.accept(found, changesTo(layer));
            }
        } finally {
            endReading();
        }
        return found;
    }

    /** Returns the changed cells of a layer, or null if there are none. Call {@link #beginReading} first. */
    ChangedLayer changesTo(Layer layer) {
        return null;
    }

    /** Keeps edits out until {@link #endReading}. */
    void beginReading() {
    }

    void endReading() {
    }

    /** Returns the world file, without any changes. */
    abstract World builtWorld();

    /** Visits the objects that intersect a valid area, until the visitor returns false. */
    abstract void search(Rect area, Predicate<Cursor> visitor);

    /** Visits the objects within a distance of a point, nearest first, until the visitor returns false. */
    abstract void searchNearest(Point from, double limit, Nearest.Visitor visitor);
}
