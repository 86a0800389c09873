package assetc;

/** A position in quarters of a unit, so that positions compare exactly. */
record Place(long x, long y) {
    static final int STEPS_PER_UNIT = 4;
    static final long LIMIT = (long) Rules.MAX_COORDINATE * STEPS_PER_UNIT;
    static final Place ZERO = new Place(0, 0);

    /** Returns the point of an object's box that is nearest to its position, so that a search finds it there. */
    static Place of(BuiltCursor built) {
        Box box = built.box();
        return new Place(steps(built.x(), box.minX, box.maxX), steps(built.y(), box.minY, box.maxY));
    }

    private static long steps(double at, double min, double max) {
        return steps(Math.min(Math.max(at, min), max));
    }

    static long steps(double at) {
        double inRange = Math.max(-Rules.MAX_COORDINATE, Math.min(Rules.MAX_COORDINATE, at));
        return (long) Math.floor(inRange * STEPS_PER_UNIT + 0.5);
    }

    Place plus(Place offset) {
        return new Place(x + offset.x, y + offset.y);
    }

    Place minus(Place other) {
        return new Place(x - other.x, y - other.y);
    }

    /** Returns the distance in world units. */
    double distanceTo(Place other) {
        double dx = x - other.x;
        double dy = y - other.y;
        return Math.sqrt(dx * dx + dy * dy) / STEPS_PER_UNIT;
    }

    /** Returns an area that meets every object whose place is within a radius of this one. */
    Rect around(double radius) {
        return Rect.point((double) x / STEPS_PER_UNIT, (double) y / STEPS_PER_UNIT).grown(radius + 1);
    }

    /** The default would give one hash to many places of a grid. */
    @Override
    public int hashCode() {
        return Long.hashCode(x * 0x9E37_79B9_7F4A_7C15L + y * 0xC2B2_AE3D_27D4_EB4FL);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Place place && x == place.x && y == place.y;
    }
}
