package assetc;

/** A mutable affine map, which takes (x, y) to (ax + cy + e, bx + dy + f). */
final class Affine {
    private double a;
    private double b;
    private double c;
    private double d;
    private double e;
    private double f;

    static Affine read(JsonValue json) {
        double[] parts = json.numbers(0, 0, 0, 0, 0, 0);
        return new Affine().set(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
    }

    Affine set(double rightX, double rightY, double downX, double downY, double x, double y) {
        a = rightX;
        b = rightY;
        c = downX;
        d = downY;
        e = x;
        f = y;
        return this;
    }

    /** Becomes the map from the unit square to a box. A negative size mirrors it. */
    Affine setToBox(double left, double top, double width, double height) {
        return set(width, 0, 0, height, left, top);
    }

    /** Becomes the map that applies this one and then another. */
    Affine then(Affine outer) {
        return set(outer.a * a + outer.c * b, outer.b * a + outer.d * b, outer.a * c + outer.c * d,
                outer.b * c + outer.d * d, outer.x(e, f), outer.y(e, f));
    }

    /** Returns the bounding box of the unit square's image. */
    Rect bounds() {
        return new Rect(e + Math.min(a, 0) + Math.min(c, 0), f + Math.min(b, 0) + Math.min(d, 0),
                e + Math.max(a, 0) + Math.max(c, 0), f + Math.max(b, 0) + Math.max(d, 0));
    }

    double x(double x, double y) {
        return a * x + c * y + e;
    }

    double y(double x, double y) {
        return b * x + d * y + f;
    }
}
