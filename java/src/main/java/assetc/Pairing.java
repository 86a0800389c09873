package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Pairs old objects with new ones where one pairing is clearly the best. */
final class Pairing {
    static final long NONE = -1;

    /** More candidates than this for one object are taken to be equally good. */
    private static final int MAX_CANDIDATES = 256;
    /** Settling some pairs can leave others without rivals. This many passes look for those. */
    private static final int PASSES = 4;

    /**
     * A possible pair, with the indices of its objects. Its cost lies between {@code low} and {@code high}. One that is
     * not allowed is still a rival to others.
     */
    record Pair(int old, int next, double low, double high, boolean isAllowed) {
        Pair(int old, int next, double cost) {
            this(old, next, cost, cost, true);
        }
    }

    /** The indices of the new objects that are still free, by a key of several parts. */
    record Groups(Map<List<?>, List<Integer>> byKey) {
        /** Returns null if there are too many. */
        List<Integer> get(Object... key) {
            List<Integer> all = byKey.getOrDefault(Arrays.asList(key), List.of());
            return all.size() <= MAX_CANDIDATES ? all : null;
        }

        List<Integer> members(Object... key) {
            return Objects.requireNonNullElse(get(key), List.of());
        }
    }

    final List<Fingerprint> olds;
    final List<Fingerprint> news;
    /** For each old object, the slot of the new one that it is, or {@link #NONE}. */
    final long[] slots;
    /** The indices of the old and of the new objects that have no partner yet. */
    final List<Integer> freeOlds;
    final List<Integer> freeNews;

    private final BitSet taken = new BitSet();

    Pairing(List<Fingerprint> olds, List<Integer> freeOlds, long[] slots, List<Fingerprint> news) {
        this.olds = olds;
        this.freeOlds = freeOlds;
        this.slots = slots;
        this.news = news;
        freeNews = IntStream.range(0, news.size()).boxed().collect(Collectors.toCollection(ArrayList::new));
    }

    Groups group(Function<Fingerprint, List<?>> key) {
        Map<List<?>, List<Integer>> groups = new HashMap<>();
        if (!freeOlds.isEmpty()) {
            freeNews.forEach(next ->
                    groups.computeIfAbsent(key.apply(news.get(next)), any -> new ArrayList<>()).add(next));
        }
        return new Groups(groups);
    }

    /** Accepts each pair for which every rival, at either end, costs over {@code margin} times as much. */
    void settle(List<Pair> pairs, double margin) {
        boolean hasSettled = true;
        for (int pass = 0; pass < PASSES && hasSettled; pass++) {
            Map<Integer, double[]> atOlds = lowestCosts(pairs, Pair::old);
            Map<Integer, double[]> atNews = lowestCosts(pairs, Pair::next);
            for (Pair pair : pairs) {
                if (pair.isAllowed() && wins(pair, atOlds.get(pair.old()), margin)
                        && wins(pair, atNews.get(pair.next()), margin)) {
                    slots[pair.old()] = news.get(pair.next()).slot();
                    taken.set(pair.next());
                }
            }
            hasSettled = pairs.removeIf(pair -> slots[pair.old()] != NONE || taken.get(pair.next()));
        }
        freeOlds.removeIf(old -> slots[old] != NONE);
        freeNews.removeIf(taken::get);
    }

    /** Returns the one or two lowest costs at each object. */
    private static Map<Integer, double[]> lowestCosts(List<Pair> pairs, ToIntFunction<Pair> end) {
        Map<Integer, double[]> lowest = new HashMap<>();
        for (Pair pair : pairs) {
            lowest.merge(end.applyAsInt(pair), new double[] {pair.low()}, (known, one) -> new double[] {
                Math.min(known[0], one[0]),
                Math.min(Math.max(known[0], one[0]), known.length > 1 ? known[1] : Double.MAX_VALUE)});
        }
        return lowest;
    }

    private static boolean wins(Pair pair, double[] lowest, double margin) {
        return lowest[0] == pair.low() && (lowest.length == 1 || lowest[1] > margin * pair.high());
    }

    /** Returns the key with the highest count, or null if another has as high a one. */
    static <K> K soleBest(Map<K, Integer> counts) {
        K best = null;
        int highest = 0;
        for (Map.Entry<K, Integer> count : counts.entrySet()) {
            if (count.getValue() >= highest) {
                best = count.getValue() > highest ? count.getKey() : null;
                highest = count.getValue();
            }
        }
        return best;
    }

    /** Returns the keys that come only once. */
    static Set<List<?>> unique(Stream<List<?>> keys) {
        Map<List<?>, Integer> counts = new HashMap<>();
        keys.forEach(key -> counts.merge(key, 1, Integer::sum));
        counts.values().removeIf(count -> count > 1);
        return counts.keySet();
    }

    /** Numbers the identical objects among some, in the order of their ids. */
    static int[] ranks(List<Fingerprint> prints, List<Integer> indices) {
        int[] ranks = new int[prints.size()];
        Map<List<?>, Integer> seen = new HashMap<>();
        indices.stream().sorted(Comparator.comparingLong(index -> prints.get(index).id())).forEach(index -> {
            Fingerprint it = prints.get(index);
            ranks[index] =
                    seen.merge(List.of(it.level(), it.kind(), it.place(), it.pose(), it.traits()), 1, Integer::sum);
        });
        return ranks;
    }
}
