package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * What a save knows a level or a world by, whatever its name is. 0 means none.
 *
 * @param id a hash of the id that its editor gave it
 * @param content a hash of its objects and cells
 * @param cells a hash of its cells alone
 */
record Signature(int id, int content, int cells) {
    static final Signature NONE = new Signature(0, 0, 0);

    /** A level or a world, with a name of any type. */
    record Named<N>(N name, Signature signature) {
    }

    static Signature of(JsonValue json) {
        return new Signature(hash(json.get("id")), hash(json.get("content")), hash(json.get("cells")));
    }

    private static int hash(JsonValue json) {
        return (int) json.integer(0, 0xFFFF_FFFFL);
    }

    static Signature read(ByteReader in) {
        return new Signature(in.readInt(), in.readInt(), in.readInt());
    }

    void write(ByteWriter out) {
        out.writeInt(id).writeInt(content).writeInt(cells);
    }

    /**
     * Returns the index of the new one for the index of each old one, where that is plain. {@code shareKept} gives the
     * share of an old one's objects that are in place under its name, or nothing if it knows of none.
     */
    static <N> Map<Integer, Integer> recognise(List<Named<N>> olds, List<Named<N>> news,
            Function<N, Optional<Double>> shareKept) {
        Set<N> oldNames = new HashSet<>();
        olds.forEach(old -> oldNames.add(old.name()));
        Steps<N> steps = new Steps<>(olds, news, new HashMap<>());
        steps.pair((name, it) -> alone(it.id), (old, next) -> true);
        steps.pair((name, it) -> it.content == 0 ? null : List.of(name, it.content), (old, next) -> true);
        // A copy gets a new name, so under an old name the same content has been renamed.
        steps.pair((name, it) -> alone(it.content), (old, next) -> oldNames.contains(next.name()));
        steps.pair((name, it) -> it.content == 0 ? null : List.of(name, it.cells),
                (old, next) -> shareKept.apply(old).map(share -> share >= 0.5).orElse(next.signature().cells != 0));
        steps.pair((name, it) -> alone(it.content), (old, next) -> true);
        // A new map may borrow the cells of one that is touched up in the same patch.
        steps.pair((name, it) -> alone(it.cells),
                (old, next) -> old.equals(next.name()) || shareKept.apply(old).orElse(0.0) < 0.9);
        return steps.found();
    }

    private static Object alone(int hash) {
        return hash == 0 ? null : hash;
    }

    private record Steps<N>(List<Named<N>> olds, List<Named<N>> news, Map<Integer, Integer> found) {
        /** Pairs those that are the only free ones with their key, which is null if they have none. */
        void pair(BiFunction<N, Signature, Object> key, BiPredicate<N, Named<N>> accepts) {
            Map<Object, List<Integer>> candidates = group(news, new HashSet<>(found.values()), key);
            group(olds, found.keySet(), key).forEach((shared, rivals) -> {
                List<Integer> matches = candidates.getOrDefault(shared, List.of());
                if (rivals.size() == 1 && matches.size() == 1
                        && accepts.test(olds.get(rivals.get(0)).name(), news.get(matches.get(0)))) {
                    found.put(rivals.get(0), matches.get(0));
                }
            });
        }

        private Map<Object, List<Integer>> group(List<Named<N>> all, Set<Integer> paired,
                BiFunction<N, Signature, Object> key) {
            Map<Object, List<Integer>> groups = new HashMap<>();
            for (int index = 0; index < all.size(); index++) {
                Object shared = key.apply(all.get(index).name(), all.get(index).signature());
                if (shared != null && !paired.contains(index)) {
                    groups.computeIfAbsent(shared, any -> new ArrayList<>()).add(index);
                }
            }
            return groups;
        }
    }
}
