package assetc;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Chooses which objects a save remembers besides a changed one. If that one is deleted, they keep its change from
 * going to a neighbour that was there all along.
 */
final class Neighbourhood {
    /** A save remembers every object of a world that has no more than this. */
    static final int MAX_COMPLETE = 10_000;

    /** In a larger world, it remembers this many of the nearest that have the same sprite and shape. */
    private static final int MAX_NEIGHBOURS = 16;
    private static final double RADIUS = 2 * Fingerprint.MAX_NUDGE;
    /** A search gives up after this many objects, so that a pile cannot take quadratic time. */
    private static final int MAX_VISITED = 2048;

    /** An object, and its distance from the place that was searched. */
    record Nearby(double distance, long slot) {
    }

    private Neighbourhood() {
    }

    /** Adds the slots of the objects to remember, and returns how far this one may then move. */
    static int remember(World world, BuiltCursor built, Set<Long> slots) {
        // Any objects of a level help to tell whether it is still the same level.
        if (!world.levels().isEmpty()) {
            long first = built.slot() / Header.FAN_OUT * Header.FAN_OUT;
            LongStream.range(first, Math.min(world.size(), first + Header.FAN_OUT)).forEach(slots::add);
        }
        List<Nearby> near = search(world, Place.of(built), RADIUS, other -> other.slot() != built.slot()
                && other.shape() == built.shape() && other.sprite().equals(built.sprite()));
        if (near == null) {
            return 0;
        }
        near.sort(Comparator.comparingDouble(Nearby::distance).thenComparingLong(Nearby::slot));
        near.stream().limit(MAX_NEIGHBOURS).forEach(other -> slots.add(other.slot()));
        return (int) ((near.size() > MAX_NEIGHBOURS ? near.get(MAX_NEIGHBOURS).distance() : RADIUS) / 2);
    }

    /** Returns the objects that pass a test within a radius of a place, or null if there are too many to look at. */
    static List<Nearby> search(World world, Place place, double radius, Predicate<BuiltCursor> test) {
        List<Nearby> found = new ArrayList<>();
        int[] visited = {0};
        boolean hasEnded = new TreeSearch(world, place.around(radius), other -> {
            double distance = test.test(other) ? place.distanceTo(Place.of(other)) : Double.NaN;
            if (distance <= radius) {
                found.add(new Nearby(distance, other.slot()));
            }
            return ++visited[0] <= MAX_VISITED;
        }).run();
        return hasEnded ? found : null;
    }

    /** Describes the objects that stand at a place. */
    static List<Fingerprint> standingAt(Describer describer, Place place) {
        List<Nearby> found = search(describer.world, place, 0, other -> true);
        return found == null ? List.of()
                : found.stream().map(other -> describer.describe(other.slot())).collect(Collectors.toList());
    }
}
