package assetc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A tile as a layer shows it. The same picture, flipped another way, is another {@code Tile}. It is immutable. */
public final class Tile {
    /** This places the sprite's frame, relative to the top left of the cell. */
    final Affine transform;
    /** This is null unless the tile is animated. */
    final TileFrames frames;

    private final Optional<String> sprite;
    private final boolean flipX;
    private final boolean flipY;
    private final boolean flipDiagonal;
    private final int rotation;
    private final double opacity;
    private final long value;
    private final String className;
    private final Map<String, Object> properties;
    private final boolean solid;
    private final List<TileShape> shapes;

    Tile(JsonValue json) {
        transform = Affine.read(json.get("transform"));
        frames = TileFrames.read(json.get("frames"));
        sprite = json.get("sprite").optional(JsonValue::text);
        flipX = json.get("flip").flag(0);
        flipY = json.get("flip").flag(1);
        flipDiagonal = json.get("flip_diagonal").bool(false);
        rotation = (int) json.get("rotation").number(0);
        opacity = json.get("opacity").number(1);
        value = json.get("value").optional(number -> number.integer(Long.MIN_VALUE, Long.MAX_VALUE)).orElse(0L);
        className = json.get("class").label();
        properties = json.get("properties").properties();
        solid = json.get("solid").bool(false);
        shapes = json.get("shapes").items(Tile::readShape);
    }

    private static TileShape readShape(JsonValue json) {
        String name = json.get("shape").text().toUpperCase(Locale.ROOT);
        json.get("shape").require(Stream.of(Shape.values()).anyMatch(shape -> shape.name().equals(name)), "a shape");
        List<Point> points = json.get("points").list(pair -> new Point(pair.numbers(0, 0)[0], pair.numbers(0, 0)[1]));
        json.get("points").require(!points.isEmpty(), "some points");
        return new TileShape(Shape.valueOf(name), points, json.get("name").label(),
                json.get("properties").properties());
    }

    /** Returns the id of the tile's sprite, or empty for an IntGrid value. */
    public Optional<String> sprite() {
        return sprite;
    }

    /** Returns whether the picture is mirrored horizontally. */
    public boolean flipX() {
        return flipX;
    }

    /** Returns whether the picture is mirrored vertically. */
    public boolean flipY() {
        return flipY;
    }

    /** Returns whether the picture's x and y are swapped before it is mirrored, as Tiled does to turn it. */
    public boolean flipDiagonal() {
        return flipDiagonal;
    }

    /** Returns the degrees by which the picture is turned clockwise on a hexagonal map. */
    public int rotation() {
        return rotation;
    }

    /** Returns the tile's own opacity, from 0 to 1. */
    public double opacity() {
        return opacity;
    }

    /** Returns the IntGrid value, or 0. */
    public long value() {
        return value;
    }

    /** Returns Tiled's class, or the identifier of an IntGrid value. It may be empty. */
    public String className() {
        return className;
    }

    /** Returns the tile's custom properties: Boolean, Long, Double or String values. */
    public Map<String, Object> properties() {
        return properties;
    }

    /** Returns whether it is an IntGrid value, or its only collision shape is its whole cell. */
    public boolean solid() {
        return solid;
    }

    /** Returns the tile's collision shapes, with its flips applied. */
    public List<TileShape> shapes() {
        return shapes;
    }
}
