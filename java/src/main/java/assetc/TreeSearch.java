package assetc;

import java.nio.ByteBuffer;
import java.util.function.Predicate;

/** Searches a world file by area. It may be used again, by one thread. */
final class TreeSearch {
    private final Blocks blocks;
    private final Header header;
    private final Box area;
    private final Predicate<? super BuiltCursor> visitor;
    private final BuiltCursor cursor;
    private final Box child = new Box();

    TreeSearch(World world, Rect area, Predicate<? super BuiltCursor> visitor) {
        this(world, new Box().set(area), visitor);
    }

    /** Each run searches the area as it is then. */
    TreeSearch(World world, Box area, Predicate<? super BuiltCursor> visitor) {
        blocks = world.blocks;
        header = blocks.header;
        cursor = new BuiltCursor(world);
        this.area = area;
        this.visitor = visitor;
    }

    /** Runs the search. Returns false if the visitor stopped. */
    boolean run() {
        return header.objects == 0 || visitNode(header.top, 0);
    }

    private boolean visitNode(int level, int index) {
        long offset = header.nodeOffset(level, index);
        ByteBuffer window = blocks.window(offset, Header.NODE_SIZE);
        int count = header.children(level, index);
        for (int lane = 0; lane < count; lane++) {
            if (child.read(window, Blocks.offsetInWindow(offset) + 8 * lane, 8 * Header.FAN_OUT).meets(area)) {
                int below = index * Header.FAN_OUT + lane;
                if (!(level == 1 ? visitLeaf(below, child) : visitNode(level - 1, below))) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean visitLeaf(int index, Box bounds) {
        cursor.toLeaf(index);
        int count = header.children(0, index);
        int hits = bounds.isInside(area) ? (1 << count) - 1 : hitsOnGrid(count, bounds);
        for (; hits != 0; hits &= hits - 1) {
            if (!visitor.test(cursor.toLane(Integer.numberOfTrailingZeros(hits)))) {
                return false;
            }
        }
        return true;
    }

    /**
     * Returns a bit for each object in the leaf that intersects the area. Exact bounds are needed only when the
     * quantized edges are equal.
     */
    private int hitsOnGrid(int count, Box bounds) {
        double stepsX = 255 / (bounds.maxX - bounds.minX);
        double stepsY = 255 / (bounds.maxY - bounds.minY);
        int minX = cell((area.minX - bounds.minX) * stepsX);
        int minY = cell((area.minY - bounds.minY) * stepsY);
        int maxX = cell((area.maxX - bounds.minX) * stepsX);
        int maxY = cell((area.maxY - bounds.minY) * stepsY);
        int hits = 0;
        for (int lane = 0; lane < count; lane++) {
            cursor.toLane(lane);
            int overlap = Math.min(Math.min(maxX - cursor.cell(0), maxY - cursor.cell(1)),
                    Math.min(cursor.cell(2) - minX, cursor.cell(3) - minY));
            if (overlap > 0 || overlap == 0 && cursor.box().meets(area)) {
                hits |= 1 << lane;
            }
        }
        return hits;
    }

    /** A leaf of zero width gives NaN, which the cast turns into 0. */
    private static int cell(double steps) {
        return Math.max(0, Math.min(255, (int) steps));
    }
}
