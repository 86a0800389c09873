package assetc;

import java.util.Arrays;

/** A growing list of quads, in flat arrays. */
final class Quads {
    static final int FLOATS = 16;
    static final int COLOR = 0;
    static final int PAGE = 1;
    static final int SPRITE = 2;
    static final int LAYER = 3;
    static final int INTS = 4;

    /** For each corner of each quad: x, y, u and v. */
    float[] vertices = new float[0];
    int[] ints = new int[0];
    long[] objects = new long[0];
    int size;
    int limit = 1 << 22;

    static AssetException tooLarge() {
        return new AssetException(AssetException.Reason.VIEW_TOO_LARGE,
                "the view is too large to draw; zoom in, or raise the draw list's limit", null);
    }

    /** Packs four parts from 0 to 1 as 0xRRGGBBAA. */
    static int color(double red, double green, double blue, double alpha) {
        return code(red) << 24 | code(green) << 16 | code(blue) << 8 | code(alpha);
    }

    private static int code(double part) {
        return Math.max(0, Math.min(255, (int) (part * 255 + 0.5)));
    }

    /** Adds a quad whose vertices are still to be set, and returns where those start. */
    int add(int color, int page, int sprite, int layer, long object) {
        if (size >= limit) {
            throw tooLarge();
        } else if (size == objects.length) {
            int capacity = Math.min(limit, 2 * size + 256);
            vertices = Arrays.copyOf(vertices, capacity * FLOATS);
            ints = Arrays.copyOf(ints, capacity * INTS);
            objects = Arrays.copyOf(objects, capacity);
        }
        ints[size * INTS + COLOR] = color;
        ints[size * INTS + PAGE] = page;
        ints[size * INTS + SPRITE] = sprite;
        ints[size * INTS + LAYER] = layer;
        objects[size] = object;
        return FLOATS * size++;
    }

    void addFrom(Quads other, int index) {
        int at = index * INTS;
        int start = add(other.ints[at + COLOR], other.ints[at + PAGE], other.ints[at + SPRITE], other.ints[at + LAYER],
                other.objects[index]);
        System.arraycopy(other.vertices, index * FLOATS, vertices, start, FLOATS);
    }
}
