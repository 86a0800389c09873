package assetc;

/** A quad whose corners still have full precision. */
final class Template {
    final double[] corners = new double[8];
    final float[] uv = new float[8];
    final Box bounds = new Box();
    /** This is null if there is nothing to draw. */
    SpriteTable.Entry sprite;
    int color;

    /** Shows a part of a sprite's frame, in fractions of the frame, which {@code transform} places. */
    Template set(SpriteTable.Entry entry, Affine transform, Box part, int tint) {
        double left = Math.max(part.minX, entry.stored().minX);
        double top = Math.max(part.minY, entry.stored().minY);
        double right = Math.min(part.maxX, entry.stored().maxX);
        double bottom = Math.min(part.maxY, entry.stored().maxY);
        sprite = left < right && top < bottom ? entry : null;
        color = tint;
        double far = Double.POSITIVE_INFINITY;
        bounds.set(far, far, -far, -far);
        for (int corner = 0; corner < 4; corner++) {
            double across = corner == 1 || corner == 2 ? right : left;
            double down = corner < 2 ? top : bottom;
            double x = transform.x(across, down);
            double y = transform.y(across, down);
            corners[2 * corner] = x;
            corners[2 * corner + 1] = y;
            uv[2 * corner] = (float) entry.toUv().x(across, down);
            uv[2 * corner + 1] = (float) entry.toUv().y(across, down);
            bounds.set(Math.min(bounds.minX, x), Math.min(bounds.minY, y),
                    Math.max(bounds.maxX, x), Math.max(bounds.maxY, y));
        }
        return this;
    }
}
