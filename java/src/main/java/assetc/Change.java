package assetc;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A game's changes to one object. It holds only what differs, so that a patch can change the rest: a field that is null
 * is as built.
 */
final class Change {
    /** The start of a change's record: where the object is, if anywhere, and how far a patch may move it. */
    record Head(Point position, int reach) {
        static Head read(ByteReader in) {
            return new Head(in.readFlags(1)[0] ? in.readPair() : null, in.readVarint(255));
        }
    }

    /** A sprite's name, and its frame with y down. */
    record Sprite(String name, Rect frame) {
    }

    boolean isRemoved;
    Point position;
    Double rotation;
    Point scale;
    boolean[] flip;
    Sprite sprite;
    String layer;
    /** Only an inserted object has this. */
    Shape shape;
    ChangedDetails details;

    static Change removal() {
        Change change = new Change();
        change.isRemoved = true;
        return change;
    }

    /** Reads what follows the head of a record. */
    static Change read(ByteReader in, Head head) {
        Change change = new Change();
        boolean[] kinds = in.readFlags(3);
        change.isRemoved = kinds[0];
        change.position = kinds[1] ? head.position() : null;
        if (kinds[2]) {
            boolean[] has = in.readFlags(8);
            change.rotation = has[0] ? Double.valueOf(in.readNumber()) : null;
            change.scale = has[1] ? in.readPair() : null;
            change.sprite = has[2] ? new Sprite(in.readText(), in.readRect()) : null;
            change.layer = has[3] ? in.readText() : null;
            change.shape = has[4] ? Shape.fromNumber(in.readVarint(), in.errors) : null;
            change.flip = has[5] ? new boolean[] {has[6], has[7]} : null;
            change.details = ChangedDetails.read(in.readRest(), in.errors);
        }
        return change;
    }

    static Change read(ByteReader in) {
        return read(in, Head.read(in));
    }

    ByteWriter write(Head head, ByteWriter out) {
        out.writeFlags(head.position() != null);
        if (head.position() != null) {
            out.writePair(head.position());
        }
        out.writeVarint(head.reach()).writeFlags(isRemoved, position != null, hasFields());
        if (!hasFields()) {
            return out;
        }
        out.writeFlags(rotation != null, scale != null, sprite != null, layer != null, shape != null, flip != null,
                flip != null && flip[0], flip != null && flip[1]);
        if (rotation != null) {
            out.writeNumber(rotation);
        }
        if (scale != null) {
            out.writePair(scale);
        }
        if (sprite != null) {
            out.writeText(sprite.name()).writeRect(sprite.frame());
        }
        if (layer != null) {
            out.writeText(layer);
        }
        if (shape != null) {
            out.writeVarint(shape.ordinal());
        }
        return details == null ? out : out.writeBytes(details.toBytes());
    }

    /** Returns whether it is more than a move or a removal. */
    boolean hasFields() {
        return rotation != null || scale != null || sprite != null || layer != null || shape != null || flip != null
                || details != null;
    }

    Change copy() {
        Change copy = new Change();
        copy.isRemoved = isRemoved;
        copy.position = position;
        copy.rotation = rotation;
        copy.scale = scale;
        copy.flip = flip;
        copy.sprite = sprite;
        copy.layer = layer;
        copy.shape = shape;
        copy.details = details == null ? null : details.copy();
        return copy;
    }

    /** Gives its sprite the name and the frame that a new build has for it. */
    void updateSprite(Map<String, Sprite> updates) {
        if (sprite != null) {
            sprite = updates.getOrDefault(sprite.name(), sprite);
        }
    }

    /** Returns the object's bounds relative to its position. {@code base} is null for an inserted object. */
    Rect localBounds(BuiltCursor base, YAxis yAxis) {
        Shape outline = shape(base);
        double angle = yAxis.angle(rotation(base));
        Point factors = scale(base);
        Box box = new Box();
        if (outline.hasPoints()) {
            List<Point> points = base != null ? base.details().points() : details == null ? List.of() : details.points;
            return box.around(points, angle, factors.x(), factors.y()).toRect();
        } else if (showsOwnSprite(base)) {
            box.set(sprite.frame()).orient(yAxis);
        } else if (base != null) {
            box.set(base.frame());
        } else if (outline.hasSize()) {
            box.set(0, 0, 1, 1);
        }
        return box.transform(outline, angle, factors.x(), factors.y()).toRect();
    }

    /** Returns the object with this change applied. Its position and bounds are left to the caller. */
    WorldObject apply(long id, BuiltCursor base) {
        Details built = base == null ? null : base.details();
        Details merged = details != null ? details.apply(built) : built != null ? built : Details.NONE;
        Optional<String> none = Optional.empty();
        Optional<String> shown =
                showsOwnSprite(base) ? Optional.of(sprite.name()) : base != null ? base.sprite() : none;
        Optional<String> inLayer = layer != null ? Optional.of(layer) : base != null ? base.layer() : none;
        boolean[] flips =
                flip != null ? flip : new boolean[] {base != null && base.flipX(), base != null && base.flipY()};
        return new WorldObject(id, shown, 0, 0, null, rotation(base), scale(base).x(), scale(base).y(), flips[0],
                flips[1], shape(base), inLayer, base != null ? base.source() : none, merged);
    }

    /** A patch may have turned a built object into a shape, whose scale is its size. */
    private boolean showsOwnSprite(BuiltCursor base) {
        return sprite != null && (base == null || base.sprite().isPresent());
    }

    private Shape shape(BuiltCursor base) {
        return shape != null ? shape : base != null ? base.shape() : Shape.POINT;
    }

    private double rotation(BuiltCursor base) {
        return rotation != null ? rotation : base != null ? base.rotation() : 0;
    }

    private Point scale(BuiltCursor base) {
        return scale != null ? scale : base != null ? new Point(base.scaleX(), base.scaleY()) : new Point(1, 1);
    }
}
