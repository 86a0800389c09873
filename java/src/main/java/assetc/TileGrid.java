package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Where the cells of a tile layer are. Rows are numbered as in the editor, whichever way y grows. */
public final class TileGrid {
    /** How the cells of a grid are arranged. */
    public enum Orientation {
        /** Rectangles in rows and columns. */
        ORTHOGONAL,
        /** Diamonds. Columns run down to the right, and rows down to the left. */
        ISOMETRIC,
        /** Diamonds or hexagons, with every other row moved right by half a cell. */
        STAGGERED_ROWS,
        /** Diamonds or hexagons, with every other column moved down by half a cell. */
        STAGGERED_COLUMNS
    }

    private static final double ROUNDING = 1e-6;

    final double originX;
    final double originY;
    final boolean reversesColumns;
    final boolean reversesRows;
    /** The smallest range that has every cell that was built. */
    final CellRange used = new CellRange();

    private final Orientation orientation;
    private final double width;
    private final double height;
    private final double step;
    private final boolean staggersEven;
    private final YAxis yAxis;

    TileGrid(JsonValue json, JsonValue range, YAxis yAxis) {
        this.yAxis = yAxis;
        String name = json.get("orientation").optional(JsonValue::text).orElse("orthogonal").toUpperCase(Locale.ROOT);
        json.require(Stream.of(Orientation.values()).anyMatch(known -> known.name().equals(name)), "a known grid");
        orientation = Orientation.valueOf(name);
        width = json.get("cell_size").numbers(0, 0)[0];
        height = json.get("cell_size").numbers(0, 0)[1];
        originX = json.get("origin").numbers(0, 0)[0];
        originY = json.get("origin").numbers(0, 0)[1];
        step = json.get("step").number(1);
        json.require(width >= 1 && height >= 1 && step >= 1, "a grid with a size");
        staggersEven = json.get("stagger_even").bool(false);
        reversesColumns = json.get("reversed").flag(0);
        reversesRows = json.get("reversed").flag(1);
        double[] min = range.get("min").numbers(0, 0);
        double[] max = range.get("max").numbers(0, 0);
        range.require(Math.min(min[0], min[1]) >= -CellRange.LIMIT && Math.max(max[0], max[1]) <= CellRange.LIMIT,
                "a range of cells");
        used.set((int) min[0], (int) min[1], (int) max[0], (int) max[1]);
    }

    /** Returns how the cells are arranged. */
    public Orientation orientation() {
        return orientation;
    }

    /** Returns the width and the height of a cell's bounding box. */
    public Point cellSize() {
        return new Point(width, height);
    }

    /** Returns the bounding box of a cell, in world coordinates. */
    public Rect cellBounds(int column, int row) {
        return cellBox().moveBy(originX + offsetX(column, row), originY + offsetY(column, row)).orient(yAxis).toRect();
    }

    /** Returns the column and the row of the cell at a point in the world. */
    public int[] cellAt(double x, double y) {
        double down = y * yAxis.sign();
        CellRange all = new CellRange().set(-CellRange.LIMIT, -CellRange.LIMIT, CellRange.LIMIT, CellRange.LIMIT);
        CellRange near = cellsReaching(new Box().set(x, down, x, down), cellBox(), all, new CellRange());
        int[] best = {near.minColumn, near.minRow};
        double bestDistance = Double.POSITIVE_INFINITY;
        for (int row = near.minRow; row <= near.maxRow; row++) {
            for (int column = near.minColumn; column <= near.maxColumn; column++) {
                double distance = distanceFromCentre(x - (originX + offsetX(column, row)),
                        down - (originY + offsetY(column, row)));
                // A point on an edge belongs to the later cell.
                if (distance <= bestDistance) {
                    bestDistance = distance;
                    best = new int[] {column, row};
                }
            }
        }
        return best;
    }

    /** Returns the outline of a cell, in world coordinates. */
    public List<Point> cellOutline(int column, int row) {
        double[] xs = {insetX(), width - insetX(), width, width, width - insetX(), insetX(), 0, 0};
        double[] ys = {0, 0, insetY(), height - insetY(), height, height, height - insetY(), insetY()};
        List<Point> points = new ArrayList<>();
        for (int corner = 0; corner < xs.length; corner++) {
            points.add(toWorld(column, row, new Point(xs[corner], ys[corner])));
        }
        return Lists.of(points.stream().distinct());
    }

    /** Converts a point that is relative to a cell's top left, with y down. */
    Point toWorld(int column, int row, Point point) {
        return new Point(originX + offsetX(column, row) + point.x(),
                (originY + offsetY(column, row) + point.y()) * yAxis.sign() + 0.0);
    }

    Box cellBox() {
        return new Box().set(0, 0, width, height);
    }

    boolean isStaggered(int line) {
        return (line & 1) == 1 != staggersEven;
    }

    double offsetX(int column, int row) {
        return switch (orientation) {
            case ORTHOGONAL -> column * width;
            case ISOMETRIC -> ((double) column - row) * width / 2;
            case STAGGERED_ROWS -> (column + (isStaggered(row) ? 0.5 : 0)) * width;
            case STAGGERED_COLUMNS -> column * step;
        };
    }

    double offsetY(int column, int row) {
        return switch (orientation) {
            case ORTHOGONAL -> row * height;
            case ISOMETRIC -> ((double) column + row) * height / 2;
            case STAGGERED_ROWS -> row * step;
            case STAGGERED_COLUMNS -> (row + (isStaggered(column) ? 0.5 : 0)) * height;
        };
    }

    /** Sets {@code out} to the cells within a range whose reach touches an area. Both boxes have y down. */
    CellRange cellsReaching(Box area, Box reach, CellRange within, CellRange out) {
        double left = finite(area.minX - originX - reach.maxX) / width;
        double right = finite(area.maxX - originX - reach.minX) / width;
        double top = finite(area.minY - originY - reach.maxY) / height;
        double bottom = finite(area.maxY - originY - reach.minY) / height;
        if (!(left <= right && top <= bottom)) {
            return out.set(0, 0, -1, -1);
        }
        double rows = height / step;
        double columns = width / step;
        return switch (orientation) {
            case ORTHOGONAL -> round(left, top, right, bottom, within, out);
            case ISOMETRIC -> round(top + left, top - right, bottom + right, bottom - left, within, out);
            case STAGGERED_ROWS -> round(left - 0.5, top * rows, right, bottom * rows, within, out);
            case STAGGERED_COLUMNS -> round(left * columns, top - 0.5, right * columns, bottom, within, out);
        };
    }

    private static CellRange round(double left, double top, double right, double bottom, CellRange within,
            CellRange out) {
        return out.set(Math.max(within.minColumn, (int) Math.ceil(left - ROUNDING)),
                Math.max(within.minRow, (int) Math.ceil(top - ROUNDING)),
                Math.min(within.maxColumn, (int) Math.floor(right + ROUNDING)),
                Math.min(within.maxRow, (int) Math.floor(bottom + ROUNDING)));
    }

    private static double finite(double edge) {
        return Math.max(-1e30, Math.min(1e30, edge));
    }

    /** Returns how much of the top of its bounding box a cell's outline cuts off at a corner. */
    private double insetX() {
        if (orientation == Orientation.ORTHOGONAL) {
            return 0;
        }
        return orientation == Orientation.STAGGERED_COLUMNS ? width - step : width / 2;
    }

    private double insetY() {
        if (orientation == Orientation.ORTHOGONAL) {
            return 0;
        }
        return orientation == Orientation.STAGGERED_ROWS ? height - step : height / 2;
    }

    /** Returns 0 at a cell's centre and 1 on its outline, for a point relative to its top left. */
    private double distanceFromCentre(double fromLeft, double fromTop) {
        double x = Math.abs(fromLeft - width / 2);
        double y = Math.abs(fromTop - height / 2);
        double toBox = Math.max(x / (width / 2), y / (height / 2));
        double corner = (width / 2 - insetX()) * insetY() + height / 2 * insetX();
        return corner > 0 ? Math.max(toBox, (x * insetY() + y * insetX()) / corner) : toBox;
    }
}
