package assetc;

/** The direction in which y increases on the screen. */
public enum YAxis {
    /** Y increases downward, as in images. */
    DOWN,
    /** Y increases upward, as in graphs. */
    UP;

    /** Converts a clockwise rotation on the screen to an angle from +x toward +y. */
    double angle(double clockwise) {
        return this == UP ? -clockwise : clockwise;
    }

    /** Returns the factor that converts a y between this axis and one that points down. */
    double sign() {
        return this == UP ? -1 : 1;
    }

    /** Converts a frame between y-down and this axis. The conversion is its own inverse. */
    Rect orient(Rect frame) {
        return this == UP ? new Rect(frame.minX(), -frame.maxY(), frame.maxX(), -frame.minY()) : frame;
    }
}
