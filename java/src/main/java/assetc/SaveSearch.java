package assetc;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;

/**
 * One search of a world and its changes. For each id, changes in memory override committed changes, which override the
 * world file.
 */
final class SaveSearch {
    private static final double FIRST_RING_RADIUS = 64;

    /** An entry, or an unread child of a node. At equal distances, a child comes before an entry. */
    private record Candidate(double distance, long id, byte[] entry, Node parent, Node.Item child) {
    }

    private static final Comparator<Candidate> NEAREST_FIRST =
            Comparator.comparingDouble(Candidate::distance).thenComparingLong(Candidate::id);

    private final OpenWorld open;
    private final Tree tree;
    private final int section;
    private final byte[] prefix;
    private final EntryCursor cursor;
    private final Box box = new Box();
    private long lastRunNumber = -1;
    private byte[] lastRun;

    SaveSearch(OpenWorld open, Tree tree, int section, NameCache names) {
        this.open = open;
        this.tree = tree;
        this.section = section;
        prefix = Keys.table(section, Keys.ENTRIES);
        cursor = new EntryCursor(names);
    }

    /** Visits the objects that intersect an area. Returns false if the visitor stopped. */
    boolean inArea(Rect area, Predicate<Cursor> visitor) {
        return visitEntries(tree.node(tree.top), area, visitor)
                && new TreeSearch(open.world, area, built -> isChanged(built) || visitor.test(built)).run()
                && open.search(area, changed -> visitor.test(cursor.to(changed.entry())));
    }

    private boolean visitEntries(Node node, Rect area, Predicate<Cursor> visitor) {
        for (Node.Item item : node.withPrefix(prefix)) {
            if (Node.bounds(node.level, item, box) != null && box.meets(area)) {
                boolean continues = node.level > 0 ? visitEntries(tree.child(node, item), area, visitor)
                        : open.get(cursor.to(item.value()).id()) != null || visitor.test(cursor);
                if (!continues) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Visits built and changed objects together, nearest first. Returns false if the visitor stopped. */
    boolean nearest(Point from, double limit, Nearest.Visitor visitor) {
        TreeNearest built = new TreeNearest(open.world, from, limit);
        Candidate nextBuilt = nextUnchanged(built);
        PriorityQueue<Candidate> changed = new PriorityQueue<>(NEAREST_FIRST);
        queueItems(from, tree.node(tree.top), changed);
        // The changes in memory are queued in widening rings. This is the radius queued so far.
        double reached = -1;
        while (true) {
            Candidate next = changed.peek();
            if (next == null || nextBuilt != null && NEAREST_FIRST.compare(nextBuilt, next) < 0) {
                next = nextBuilt;
            }
            if (reached < (next == null ? limit : Math.min(next.distance(), limit))) {
                reached = queueRing(from, reached, changed);
            } else if (next == null || next.distance() > limit) {
                return true;
            } else if (next == nextBuilt) {
                if (!visitor.visit(built.cursor, next.distance())) {
                    return false;
                }
                nextBuilt = nextUnchanged(built);
            } else if (changed.remove().entry() == null) {
                queueItems(from, tree.child(next.parent(), next.child()), changed);
            } else if (!visitor.visit(cursor.to(next.entry()), next.distance())) {
                return false;
            }
        }
    }

    private boolean isChanged(BuiltCursor built) {
        if (built.slot() / SlotStates.RUN_LENGTH != lastRunNumber) {
            lastRun = SlotStates.readRun(tree, section, built.slot() / SlotStates.RUN_LENGTH);
            lastRunNumber = built.slot() / SlotStates.RUN_LENGTH;
        }
        return SlotStates.get(lastRun, built.slot()) != SlotStates.AS_BUILT || open.get(built.id()) != null;
    }

    private Candidate nextUnchanged(TreeNearest built) {
        while (built.advance()) {
            if (!isChanged(built.cursor)) {
                return new Candidate(built.distance(), built.cursor.id(), null, null, null);
            }
        }
        return null;
    }

    /** Queues the changes in the next ring beyond {@code inner}, and returns that ring's outer radius. */
    private double queueRing(Point from, double inner, Queue<Candidate> queue) {
        double outer = inner > 1e16 ? Double.POSITIVE_INFINITY : Math.max(FIRST_RING_RADIUS, 4 * inner);
        open.search(Rect.aroundCircle(from.x(), from.y(), outer), changed -> {
            double distance = changed.box(box).distanceTo(from.x(), from.y());
            if (inner < distance && distance <= outer) {
                queue.add(new Candidate(distance, changed.id, changed.entry(), null, null));
            }
            return true;
        });
        return outer;
    }

    private void queueItems(Point from, Node node, Queue<Candidate> queue) {
        for (Node.Item item : node.withPrefix(prefix)) {
            if (Node.bounds(node.level, item, box) == null) {
                continue;
            }
            double distance = box.distanceTo(from.x(), from.y());
            if (node.level > 0) {
                queue.add(new Candidate(distance, -1, null, node, item));
            } else if (open.get(cursor.to(item.value()).id()) == null) {
                queue.add(new Candidate(distance, cursor.id(), item.value(), null, null));
            }
        }
    }
}
