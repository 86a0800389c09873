package assetc;

/** An axis-aligned box that includes its edges. A search finds nothing if a minimum exceeds its maximum or is NaN. */
public record Rect(double minX, double minY, double maxX, double maxY) {
    /** A box that intersects every other box. */
    public static final Rect EVERYWHERE =
            new Rect(-Double.MAX_VALUE, -Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE);

    /** Returns a box of zero size. */
    public static Rect point(double x, double y) {
        return new Rect(x, y, x, y);
    }

    /** Returns a box that intersects everything within a radius, allowing for rounding in {@link #distanceTo}. */
    static Rect aroundCircle(double x, double y, double radius) {
        return radius == Double.POSITIVE_INFINITY ? EVERYWHERE : point(x, y).grown(radius * (1 + 1e-12) + 1e-150);
    }

    /** Returns whether the boxes overlap or touch. */
    public boolean meets(Rect other) {
        return minX <= other.maxX && minY <= other.maxY && maxX >= other.minX && maxY >= other.minY;
    }

    /** Returns whether the other box is entirely inside this one. */
    public boolean contains(Rect other) {
        return minX <= other.minX && minY <= other.minY && maxX >= other.maxX && maxY >= other.maxY;
    }

    /** Returns the smallest box that contains both boxes. */
    public Rect union(Rect other) {
        return new Rect(Math.min(minX, other.minX), Math.min(minY, other.minY),
                Math.max(maxX, other.maxX), Math.max(maxY, other.maxY));
    }

    /** Returns this box with each edge moved outward by a margin. */
    public Rect grown(double margin) {
        return new Rect(minX - margin, minY - margin, maxX + margin, maxY + margin);
    }

    /** Returns the distance from a point to the box, which is 0 for a point inside it. */
    public double distanceTo(double x, double y) {
        return new Box().set(this).distanceTo(x, y);
    }
}
