package assetc;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A layer or a group. Its visibility, colour, offset and parallax include those of its groups. It is immutable. */
public final class Layer {
    /** What a layer holds. */
    public enum Kind {
        /** Other layers, which follow it. */
        GROUP,
        /** Objects. */
        OBJECTS,
        /** Cells. */
        TILES,
        /** One picture, which may repeat. */
        IMAGE
    }

    /**
     * The cells of a layer. {@code solid} is null if each tile decides, {@code reach} is the box around all that a cell
     * may hold, and cell value n stands for item n - 1 of {@code tiles}.
     */
    record Tiles(TileGrid grid, Boolean solid, Box reach, List<Tile> tiles, long count, long start) {
        /** Sets {@code out} to the cells that may reach into an area, which has y down. {@code changes} may be null. */
        CellRange cellsReaching(Box area, ChangedLayer changes, CellRange out) {
            return changes == null ? grid.cellsReaching(area, reach, grid.used, out)
                    : grid.cellsReaching(area, changes.reach, changes.range, out);
        }
    }

    /** The picture of a layer. Its boxes have y down. */
    record Image(String sprite, Box bounds, boolean repeatX, boolean repeatY, Box clip) {
    }

    /** This is null unless it is a tile layer. */
    final Tiles tiles;
    /** This is null unless it is an image layer. */
    final Image image;
    final boolean sortsByY;
    final double[] tint;
    final double[] parallaxOrigin;
    final double parallaxScale;

    private final int number;
    private final String name;
    private final Kind kind;
    private final Optional<Level> level;
    private final Optional<Layer> group;
    private final boolean visible;
    private final double opacity;
    private final Point offset;
    private final Point parallax;
    private final Map<String, Object> properties;

    Layer(JsonValue json, List<Level> levels, List<Layer> earlier, List<Tile> allTiles, YAxis yAxis) {
        number = earlier.size();
        name = json.get("name").label();
        level = json.get("level").optional(index -> LevelTable.pick(levels, index));
        group = json.get("group").optional(index -> LevelTable.pick(earlier, index));
        visible = json.get("visible").bool(true);
        opacity = json.get("opacity").number(1);
        tint = json.get("tint").numbers(1, 1, 1);
        offset = point(json.get("offset"), 0);
        parallax = point(json.get("parallax"), 1);
        parallaxOrigin = json.get("parallax_origin").numbers(0, 0);
        parallaxScale = json.get("parallax_scale").number(1);
        properties = json.get("properties").properties();

        JsonValue content = json.get("content");
        if ("group".equals(content.value())) {
            content = new JsonValue(Map.of(), content.path(), content.errors());
        }
        tiles = content.get("tiles").optional(found -> readTiles(found, allTiles, yAxis)).orElse(null);
        image = content.get("image").optional(found -> readImage(found, yAxis)).orElse(null);
        String sort = content.get("objects").label();
        sortsByY = sort.equals("y");
        if (tiles != null) {
            kind = Kind.TILES;
        } else if (image != null) {
            kind = Kind.IMAGE;
        } else {
            kind = sort.isEmpty() ? Kind.GROUP : Kind.OBJECTS;
        }
    }

    private static Point point(JsonValue json, double absent) {
        double[] pair = json.numbers(absent, absent);
        return new Point(pair[0], pair[1]);
    }

    private static Tiles readTiles(JsonValue json, List<Tile> allTiles, YAxis yAxis) {
        double[] reach = json.get("reach").numbers(0, 0, 0, 0);
        return new Tiles(new TileGrid(json.get("grid"), json.get("range"), yAxis),
                json.get("solid").optional(JsonValue::bool).orElse(null),
                new Box().set(reach[0], reach[1], reach[2], reach[3]),
                json.get("tiles").list(index -> LevelTable.pick(allTiles, index)),
                json.get("count").integer(0, Long.MAX_VALUE), json.get("start").integer(0, 1L << 60));
    }

    private static Image readImage(JsonValue json, YAxis yAxis) {
        Rect clip = json.get("clip").optional(JsonValue::rect).orElse(Rect.EVERYWHERE);
        return new Image(json.get("sprite").text(), new Box().set(json.get("bounds").rect()).orient(yAxis),
                json.get("repeat").flag(0), json.get("repeat").flag(1), new Box().set(clip).orient(yAxis));
    }

    boolean hasParallax() {
        return parallax.x() != 1 || parallax.y() != 1 || parallaxScale != 1;
    }

    /** Returns where the cells are, if it is a tile layer. */
    public Optional<TileGrid> grid() {
        return Optional.ofNullable(tiles).map(Tiles::grid);
    }

    /** Returns the colour that the layer is multiplied by, as 0xRRGGBB. */
    public int tint() {
        return Quads.color(tint[0], tint[1], tint[2], 0) >>> 8;
    }

    /** Returns the layer's index in {@link World#layers()}. */
    public int number() {
        return number;
    }

    /** Returns the layer's name, which need not be unique. */
    public String name() {
        return name;
    }

    /** Returns what the layer holds. */
    public Kind kind() {
        return kind;
    }

    /** Returns the layer's level, or empty if only the manifest describes it. */
    public Optional<Level> level() {
        return level;
    }

    /** Returns the group that the layer is in. */
    public Optional<Layer> group() {
        return group;
    }

    /** Returns whether the editor shows the layer. */
    public boolean visible() {
        return visible;
    }

    /** Returns the opacity, from 0 to 1. */
    public double opacity() {
        return opacity;
    }

    /** Returns the offset in the editor, with y down. The positions of what the layer holds include it. */
    public Point offset() {
        return offset;
    }

    /** Returns how fast the layer scrolls along x and y: 1 with the world, and 0 not at all. */
    public Point parallax() {
        return parallax;
    }

    /** Returns the layer's custom properties: Boolean, Long, Double or String values. */
    public Map<String, Object> properties() {
        return properties;
    }
}
