package assetc;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One search of a world and its changes. For each id, changes in memory override committed changes, which override the
 * world file.
 */
final class SaveSearch {
    private static final double FIRST_RING_RADIUS = 64;

    /** An entry, or an unread bucket with null bytes. At equal distances, a bucket comes before an entry. */
    private record Candidate(double distance, long id, long bucket, byte[] bytes, int start) {
    }

    private static final Comparator<Candidate> NEAREST_FIRST =
            Comparator.comparingDouble(Candidate::distance).thenComparingLong(Candidate::id);

    private final World world;
    private final PendingChanges pending;
    private final Database database;
    private final HiddenSlots hidden;
    private final EntryCursor cursor;

    SaveSearch(Store store, PendingChanges pending, Database database) {
        world = store.world;
        this.pending = pending;
        this.database = database;
        hidden = new HiddenSlots(database);
        cursor = new EntryCursor(store.names);
    }

    /** Visits the objects that intersect an area. Returns false if the visitor stopped. */
    boolean inArea(Rect area, Predicate<Cursor> visitor) {
        for (Buckets.Bucket found : Buckets.intersecting(database, area)) {
            byte[] bucket = Buckets.read(database, found.number());
            for (int at = Buckets.FIRST_ENTRY; at < bucket.length; at = Entry.end(bucket, at)) {
                if (cursor.to(bucket, at).box().meets(area) && pending.get(cursor.id()) == null
                        && !visitor.test(cursor)) {
                    return false;
                }
            }
        }
        return new TreeSearch(world, area, built -> isChanged(built) || visitor.test(built)).run()
                && pending.search(area, changed -> visitor.test(cursor.to(changed.entry, 0)));
    }

    /** Visits built and changed objects together, nearest first. Returns false if the visitor stopped. */
    boolean nearest(Point from, double limit, Nearest.Visitor visitor) {
        TreeNearest built = new TreeNearest(world, from, limit);
        Candidate nextBuilt = nextUnchanged(built);
        PriorityQueue<Candidate> changed = new PriorityQueue<>(NEAREST_FIRST);
        // SQLite cannot search by distance, so changes are queued in widening rings. This is the radius queued so far.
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
            } else if (changed.remove().bytes() == null) {
                queueBucket(from, next.bucket(), changed);
            } else if (!visitor.visit(cursor.to(next.bytes(), next.start()), next.distance())) {
                return false;
            }
        }
    }

    private boolean isChanged(BuiltCursor built) {
        return hidden.has(built.slot()) || pending.get(built.id()) != null;
    }

    private Candidate nextUnchanged(TreeNearest built) {
        while (built.advance()) {
            if (!isChanged(built.cursor)) {
                return new Candidate(built.distance(), built.cursor.id(), 0, null, 0);
            }
        }
        return null;
    }

    /** Queues the changes in the next ring beyond {@code inner}, and returns that ring's outer radius. */
    private double queueRing(Point from, double inner, Queue<Candidate> queue) {
        double outer = inner > 1e16 ? Double.POSITIVE_INFINITY : Math.max(FIRST_RING_RADIUS, 4 * inner);
        Rect area = Rect.aroundCircle(from.x(), from.y(), outer);
        Consumer<Candidate> offer = candidate -> {
            if (inner < candidate.distance() && candidate.distance() <= outer) {
                queue.add(candidate);
            }
        };
        for (Buckets.Bucket found : Buckets.intersecting(database, area)) {
            offer.accept(new Candidate(found.bounds().distanceTo(from.x(), from.y()), -1, found.number(), null, 0));
        }
        pending.search(area, changed -> {
            offer.accept(entry(from, changed.entry, 0));
            return true;
        });
        return outer;
    }

    private void queueBucket(Point from, long number, Queue<Candidate> queue) {
        byte[] bucket = Buckets.read(database, number);
        for (int at = Buckets.FIRST_ENTRY; at < bucket.length; at = Entry.end(bucket, at)) {
            Candidate candidate = entry(from, bucket, at);
            if (pending.get(candidate.id()) == null) {
                queue.add(candidate);
            }
        }
    }

    private Candidate entry(Point from, byte[] bytes, int start) {
        double distance = cursor.to(bytes, start).box().distanceTo(from.x(), from.y());
        return new Candidate(distance, cursor.id(), 0, bytes, start);
    }
}
