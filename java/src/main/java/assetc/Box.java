package assetc;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * A mutable bounding box, so that a search allocates nothing per object.
 *
 * <p>Files do not store exact boxes, so this arithmetic must match docs/world-format.md bit for bit.
 */
final class Box {
    double minX;
    double minY;
    double maxX;
    double maxY;
    double sin;
    double cos;

    Box set(double left, double top, double right, double bottom) {
        minX = left;
        minY = top;
        maxX = right;
        maxY = bottom;
        return this;
    }

    Box set(Rect rect) {
        return set(rect.minX(), rect.minY(), rect.maxX(), rect.maxY());
    }

    Box set(Box box) {
        return set(box.minX, box.minY, box.maxX, box.maxY);
    }

    Box read(ByteBuffer bytes, int at, int stride) {
        return set(bytes.getDouble(at), bytes.getDouble(at + stride),
                bytes.getDouble(at + 2 * stride), bytes.getDouble(at + 3 * stride));
    }

    Rect toRect() {
        return new Rect(minX, minY, maxX, maxY);
    }

    boolean meets(Rect area) {
        return minX <= area.maxX() && minY <= area.maxY() && maxX >= area.minX() && maxY >= area.minY();
    }

    boolean meets(Box area) {
        return minX <= area.maxX && minY <= area.maxY && maxX >= area.minX && maxY >= area.minY;
    }

    boolean isInside(Box area) {
        return minX >= area.minX && minY >= area.minY && maxX <= area.maxX && maxY <= area.maxY;
    }

    double width() {
        return maxX - minX;
    }

    double height() {
        return maxY - minY;
    }

    /** Converts between y-down and this axis. */
    Box orient(YAxis yAxis) {
        // Negation would give -0.
        return yAxis == YAxis.UP ? set(minX, 0 - maxY, maxX, 0 - minY) : this;
    }

    double distanceTo(double x, double y) {
        double dx = Math.max(Math.max(minX - x, x - maxX), 0);
        double dy = Math.max(Math.max(minY - y, y - maxY), 0);
        return length(dx, dy);
    }

    Box moveBy(double x, double y) {
        return set(x + minX, y + minY, x + maxX, y + maxY);
    }

    /**
     * Replaces a frame with the bounds of its scaled and rotated shape. The frame of a polygon or polyline is already
     * transformed.
     */
    Box transform(Shape shape, double angle, double scaleX, double scaleY) {
        if (shape == Shape.ELLIPSE) {
            setAngle(angle);
            double a = scaleX / 2;
            double b = scaleY / 2;
            double extentX = length(a * cos, b * sin);
            double extentY = length(a * sin, b * cos);
            set(-extentX, -extentY, extentX, extentY).moveBy(a * cos - b * sin, a * sin + b * cos);
        } else if (shape == Shape.RECTANGLE && (angle != 0 || scaleX != 1 || scaleY != 1)) {
            double left = minX * scaleX;
            double top = minY * scaleY;
            double right = maxX * scaleX;
            double bottom = maxY * scaleY;
            setAngle(angle);
            clear().addRotated(left, top).addRotated(right, top).addRotated(left, bottom).addRotated(right, bottom);
        }
        return this;
    }

    Box around(List<Point> points, double angle, double scaleX, double scaleY) {
        setAngle(angle);
        clear();
        points.forEach(point -> addRotated(point.x() * scaleX, point.y() * scaleY));
        return this;
    }

    private Box clear() {
        double far = Double.POSITIVE_INFINITY;
        return set(far, far, -far, -far);
    }

    private Box addRotated(double u, double v) {
        double x = u * cos - v * sin;
        double y = u * sin + v * cos;
        return set(x < minX ? x : minX, y < minY ? y : minY, x > maxX ? x : maxX, y > maxY ? y : maxY);
    }

    /** Uses a Taylor series after an exact range reduction, because sines differ between maths libraries. */
    void setAngle(double angle) {
        double degrees = Math.abs(angle) < 360 ? angle : angle % 360;
        double quarters = Math.floor(degrees / 90 + 0.5);
        double radians = (degrees - quarters * 90) * (Math.PI / 180);
        double square = radians * radians;
        double s = 1;
        double c = 1;
        for (int k = 16; k > 0; k -= 2) {
            s = 1 - s * (square / (k * (k + 1)));
            c = 1 - c * (square / (k * (k - 1)));
        }
        s *= radians;
        boolean isOdd = ((int) quarters & 1) != 0;
        double sign = ((int) quarters & 2) == 0 ? 1 : -1;
        sin = sign * (isOdd ? c : s);
        cos = sign * (isOdd ? -s : c);
    }

    private static double length(double x, double y) {
        return Math.sqrt(x * x + y * y);
    }
}
