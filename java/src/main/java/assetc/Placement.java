package assetc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Builds an object for {@link Save#insert}. Each method sets the placement column of the same name, and returns this
 * builder. Numbers must be from -1e15 to 1e15. An invalid value throws {@link IllegalArgumentException}.
 */
public final class Placement {
    private final String sprite;
    private final Shape shape;
    private final double x;
    private final double y;
    private final Map<String, Object> properties = new TreeMap<>(Text.ORDER);
    private Point size;
    private Point scale = new Point(1, 1);
    private List<Point> points = List.of();
    private double rotation;
    private boolean flipX;
    private boolean flipY;
    private String layer = "";
    private String name = "";

    private Placement(String sprite, Shape shape, double x, double y) {
        this.sprite = Text.checked(sprite, "the sprite");
        this.shape = Objects.requireNonNull(shape, "shape");
        this.x = Rules.number("x", x);
        this.y = Rules.number("y", y);
    }

    /** Starts an object with a sprite or an animation, and its pivot at this position. */
    public static Placement sprite(String sprite, double x, double y) {
        return new Placement(sprite, Shape.RECTANGLE, x, y);
    }

    /** Starts a shape with no sprite. Every shape except a point also needs {@link #size} or {@link #points}. */
    public static Placement shape(Shape shape, double x, double y) {
        return new Placement("", shape, x, y);
    }

    /** Sets the size of a rectangle or an ellipse, or the size to stretch a sprite's frame to. */
    public Placement size(double width, double height) {
        Point checked = new Point(Rules.number("width", width), Rules.number("height", height));
        Rules.require(width >= 0 && height >= 0, "the size is negative; give a size of 0 or more");
        size = checked;
        return this;
    }

    /** Sets the vertices of a polygon or a polyline, relative to its position. */
    public Placement points(List<Point> corners) {
        List<Point> copy = List.copyOf(corners);
        for (Point corner : copy) {
            Rules.number("points", corner.x());
            Rules.number("points", corner.y());
        }
        points = copy;
        return this;
    }

    /** Sets the rotation, in degrees clockwise on the screen. */
    public Placement rotation(double degrees) {
        rotation = Rules.number("rotation", degrees);
        return this;
    }

    /** Sets the scale along x and y. */
    public Placement scale(double alongX, double alongY) {
        scale = new Point(Rules.number("scale_x", alongX), Rules.number("scale_y", alongY));
        return this;
    }

    /** Sets whether the sprite is flipped horizontally and vertically within its frame. */
    public Placement flip(boolean inX, boolean inY) {
        flipX = inX;
        flipY = inY;
        return this;
    }

    /** Sets the object's layer. */
    public Placement layer(String text) {
        layer = Text.checked(text, "the layer");
        return this;
    }

    /** Sets the object's name. */
    public Placement name(String text) {
        name = Text.checked(text, "the name");
        return this;
    }

    /** Adds or replaces a property. It accepts the same values as {@link Save#set}. */
    public Placement property(String key, Object value) {
        properties.put(key, Rules.property(key, Objects.requireNonNull(value, "value")));
        return this;
    }

    /** Describes an object at another position. Its points are mirrored if it goes to a world with the other y axis. */
    static Placement copyOf(WorldObject object, Point position, boolean mirrorsPoints) {
        Placement copy = new Placement(object.sprite().orElse(""), object.shape(), position.x(), position.y());
        copy.rotation(object.rotation()).scale(object.scaleX(), object.scaleY()).flip(object.flipX(), object.flipY());
        copy.layer(object.layer().orElse("")).name(object.details().name());
        copy.points(Lists.of(object.details().points().stream()
                .map(at -> mirrorsPoints ? new Point(at.x(), 0 - at.y()) : at)));
        copy.properties.putAll(object.details().properties());
        return object.sprite().isEmpty() && object.shape().hasSize() ? copy.size(1, 1) : copy;
    }

    Change toChange(Sprites sprites) {
        checkShape();
        Change change = new Change();
        change.sprite = sprite.isEmpty() ? null : sprites.require(sprite);
        Rect frame = sprite.isEmpty() ? null : change.sprite.frame();
        double scaleX = size == null ? scale.x() : size.x() * scale.x() + 0.0;
        double scaleY = size == null ? scale.y() : size.y() * scale.y() + 0.0;
        if (size != null && frame != null) {
            scaleX /= frame.maxX() - frame.minX();
            scaleY /= frame.maxY() - frame.minY();
        }
        change.position = new Point(x, y);
        change.rotation = rotation == 0 ? null : Double.valueOf(rotation);
        change.scale = scaleX == 1 && scaleY == 1 ? null : new Point(scaleX, scaleY);
        change.flip = new boolean[] {flipX, flipY};
        change.layer = layer.isEmpty() ? null : layer;
        change.shape = shape;
        change.details = new ChangedDetails(name, points);
        change.details.set(properties, false);
        return change;
    }

    private void checkShape() {
        String word = shape.name().toLowerCase(Locale.ROOT);
        int minPoints = shape == Shape.POLYGON ? 3 : shape == Shape.POLYLINE ? 2 : 0;
        Rules.require(size != null || !sprite.isEmpty() || !shape.hasSize(),
                "this object has neither a sprite nor a size; give it one of them");
        Rules.require(size == null || shape.hasSize(), "a " + word + " takes no size; remove it");
        Rules.require(points.size() >= minPoints, "a " + word + " needs " + minPoints
                + " points or more, and this has " + points.size() + "; list them relative to x and y");
        Rules.require(points.isEmpty() || shape.hasPoints(),
                "a " + word + " takes no points; make it a polygon or a polyline");
    }
}
