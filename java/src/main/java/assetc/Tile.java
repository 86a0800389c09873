package assetc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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

    /** Makes an opaque tile that is not turned. It is labelled like another, if that is not null. */
    private Tile(String sprite, Affine transform, TileFrames frames, long value, Tile like, List<TileShape> shapes) {
        this.sprite = Optional.ofNullable(sprite);
        this.transform = transform;
        this.frames = frames;
        this.value = value;
        this.shapes = shapes;
        flipX = false;
        flipY = false;
        flipDiagonal = false;
        rotation = 0;
        opacity = 1;
        className = like == null ? "" : like.className;
        properties = like == null ? Map.of() : like.properties;
        solid = like == null ? value != 0 : like.solid;
    }

    static Tile ofValue(long value) {
        return new Tile(null, new Affine(), null, value, null, List.of());
    }

    static Tile ofSprite(String sprite, Affine transform, Tile like) {
        return new Tile(sprite, transform, null, 0, like, List.of());
    }

    /** Returns an opaque copy of a tile that is not turned. */
    Tile opaque() {
        return new Tile(sprite.orElse(null), transform, frames, value, this, shapes);
    }

    /** Returns the box around all that the tile draws or collides with, relative to its cell. */
    Rect reach() {
        Stream<Rect> points =
                shapes.stream().flatMap(shape -> shape.points().stream()).map(at -> Rect.point(at.x(), at.y()));
        return points.reduce(drawnBounds(), Rect::union);
    }

    Rect drawnBounds() {
        Stream<Affine> others =
                frames == null ? Stream.empty() : Stream.of(frames.transforms()).filter(Objects::nonNull);
        return others.map(Affine::bounds).reduce(transform.bounds(), Rect::union);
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
