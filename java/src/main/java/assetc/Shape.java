package assetc;

/** The shape of an object. */
public enum Shape {
    /** A sprite's frame, or a width and a height. */
    RECTANGLE,
    /** A position with no size. */
    POINT,
    /** The ellipse that fills a width and a height. */
    ELLIPSE,
    /** A closed path through points. */
    POLYGON,
    /** An open path through points. */
    POLYLINE;

    private static final Shape[] BY_NUMBER = values();

    static Shape fromNumber(long number, FileErrors errors) {
        if (number < 0 || number >= BY_NUMBER.length) {
            throw errors.damaged("an object has an unknown shape");
        }
        return BY_NUMBER[(int) number];
    }

    boolean hasPoints() {
        return this == POLYGON || this == POLYLINE;
    }

    boolean hasSize() {
        return this == RECTANGLE || this == ELLIPSE;
    }
}
