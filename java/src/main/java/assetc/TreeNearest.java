package assetc;

import java.util.PriorityQueue;

/** One search of a world file by distance. */
final class TreeNearest {
    private static final int OBJECT = -1;

    /** A node, a leaf or an object. Nodes and leaves have id -1, so they come before an object at the same distance. */
    private record Candidate(double distance, long id, int level, long index) implements Comparable<Candidate> {
        @Override
        public int compareTo(Candidate other) {
            int order = Double.compare(distance, other.distance);
            return order != 0 ? order : Long.compare(id, other.id);
        }
    }

    final BuiltCursor cursor;
    private final Blocks blocks;
    private final Point from;
    private final double limit;
    private final Box child = new Box();
    private final PriorityQueue<Candidate> queue = new PriorityQueue<>(64);
    private double distance;

    TreeNearest(World world, Point from, double limit) {
        blocks = world.blocks;
        cursor = new BuiltCursor(world);
        this.from = from;
        this.limit = limit;
        if (world.size() > 0) {
            queue.add(new Candidate(0, -1, blocks.header.top, 0));
        }
    }

    /** Moves the cursor to the next object, and returns whether there is one. */
    boolean advance() {
        for (Candidate next = queue.poll(); next != null; next = queue.poll()) {
            if (next.level() == OBJECT) {
                cursor.toSlot(next.index());
                distance = next.distance();
                return true;
            }
            open(next.level(), (int) next.index());
        }
        return false;
    }

    double distance() {
        return distance;
    }

    private void open(int level, int index) {
        int count = blocks.header.children(level, index);
        for (int lane = 0; lane < count; lane++) {
            Box bounds = level == 0 ? cursor.toLeaf(index).toLane(lane).box() : childOf(level, index, lane);
            double childDistance = bounds.distanceTo(from.x(), from.y());
            if (childDistance <= limit) {
                queue.add(new Candidate(childDistance, level == 0 ? cursor.id() : -1, level - 1,
                        (long) index * Header.FAN_OUT + lane));
            }
        }
    }

    private Box childOf(int level, int index, int lane) {
        long node = blocks.header.nodeOffset(level, index);
        int start = Blocks.offsetInWindow(node) + 8 * lane;
        return child.read(blocks.window(node, Header.NODE_SIZE), start, 8 * Header.FAN_OUT);
    }
}
