package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The rules by which an old object is paired with a new one, from the strongest to the weakest. */
final class MatchRules {
    /** A moved object is taken for the nearest candidate only if the next is this many times as far. */
    private static final double DISTANCE_MARGIN = 4;
    private static final long CELL_SIZE = Fingerprint.MAX_NUDGE * Place.STEPS_PER_UNIT;

    /** An old object that is still free, with its index and its level's home. */
    private record Old(int index, Fingerprint print, Home home) {
        Place place() {
            return home.placeOf(print);
        }
    }

    private final Pairing pairing;
    private final List<Fingerprint> news;
    private final Map<Integer, Home> homes;
    private final KnownLevels known;
    /** The properties that both builds use. Any other is a column that was added or removed. */
    private final Set<Integer> commonTraits = new HashSet<>();
    private final boolean isComplete;
    /** For each object that is still free, how many identical ones have lower ids. */
    private int[] oldRanks;
    private int[] newRanks;

    MatchRules(Pairing pairing, Map<Integer, Home> homes, KnownLevels known, Set<Integer> newTraits,
            boolean isComplete) {
        this.pairing = pairing;
        this.homes = homes;
        this.known = known;
        this.isComplete = isComplete;
        news = pairing.news;
        pairing.olds.forEach(old -> old.traits().forEach(trait -> commonTraits.add(Fingerprint.keyOf(trait))));
        commonTraits.retainAll(newTraits);
    }

    void apply() {
        byEditorId((old, next) -> old.print().kind().equals(next.kind())
                && (old.place().equals(next.place()) || !old.home().isDoubtful() && agree(old.print(), next)));
        rank();
        // An unchanged object that has the id of another old one is no copy, so its id says nothing.
        Set<List<Integer>> ids = pairing.freeOlds.stream().map(pairing.olds::get)
                .map(old -> List.of(old.level(), old.editorId())).collect(Collectors.toSet());
        inPlace((old, next) -> next.editorId() != 0 && ids.contains(List.of(old.print().level(), next.editorId())));
        byEditorId((old, next) -> {
            int oldClass = old.print().kind().className();
            int newClass = next.kind().className();
            boolean hasOtherClass = oldClass != 0 && newClass != 0 && oldClass != newClass;
            return known.withUniqueIds.contains(old.print().level()) || !old.home().isDoubtful()
                    && (old.print().resembles(next) || old.home().isCertain() && !hasOtherClass);
        });
        rank();
        inPlace((old, next) -> true);
        inAnotherFile();
        byName();
        editedOrMoved();
    }

    private List<Long> common(Fingerprint print) {
        return print.traits().stream().filter(trait -> commonTraits.contains(Fingerprint.keyOf(trait)))
                .collect(Collectors.toList());
    }

    /** Returns whether the two have the same properties, but for whole columns. */
    private boolean agree(Fingerprint old, Fingerprint next) {
        return common(old).equals(common(next));
    }

    private List<Old> freeOlds() {
        return pairing.freeOlds.stream()
                .map(index -> new Old(index, pairing.olds.get(index), homes.get(pairing.olds.get(index).level())))
                .filter(old -> old.home() != null).collect(Collectors.toList());
    }

    /** Identical objects cannot be told apart, so the first old one can be only the first new one. */
    private void rank() {
        oldRanks = Pairing.ranks(pairing.olds, pairing.freeOlds);
        newRanks = Pairing.ranks(news, pairing.freeNews);
    }

    private boolean mayBe(Old old, int next) {
        return old.home().mayHaveChanged(old.print(), news.get(next)) && oldRanks[old.index()] == newRanks[next];
    }

    private void byEditorId(BiPredicate<Old, Fingerprint> accepts) {
        Pairing.Groups groups = pairing.group(next -> List.of(next.level(), next.editorId()));
        List<Pairing.Pair> pairs = new ArrayList<>();
        for (Old old : freeOlds()) {
            if (old.print().editorId() != 0 && old.home().hasSameIds()) {
                groups.members(old.home().level(), old.print().editorId()).stream()
                        .filter(next -> accepts.test(old, news.get(next)))
                        .forEach(next -> pairs.add(new Pairing.Pair(old.index(), next, 0)));
            }
        }
        pairing.settle(pairs, 1);
    }

    private void inPlace(BiPredicate<Old, Fingerprint> accepts) {
        List<Pairing.Pair> pairs = new ArrayList<>();
        visitInPlace((old, next) -> {
            Fingerprint print = old.print();
            Fingerprint other = news.get(next);
            if (oldRanks[old.index()] == newRanks[next] && agree(print, other) && accepts.test(old, other)) {
                int differences =
                        (print.pose() == other.pose() ? 0 : 1) + (print.traits().equals(other.traits()) ? 0 : 1);
                pairs.add(new Pairing.Pair(old.index(), next, differences));
            }
        });
        pairing.settle(pairs, 1);
    }

    /** Visits each free old object with the index of each new one of its kind in its place. */
    private void visitInPlace(BiConsumer<Old, Integer> visitor) {
        Pairing.Groups groups = pairing.group(next -> List.of(next.level(), next.kind(), next.place()));
        for (Old old : freeOlds()) {
            for (int next : groups.members(old.home().level(), old.print().kind(), old.place())) {
                visitor.accept(old, next);
            }
        }
    }

    /** Rows may become a level's objects or the reverse. Between levels, only the same id in a new one will do. */
    private void inAnotherFile() {
        Set<Integer> claimed = homes.values().stream().map(Home::level).collect(Collectors.toSet());
        Pairing.Groups groups = pairing.group(next -> List.of(next.kind(), next.place()));
        List<Pairing.Pair> pairs = new ArrayList<>();
        for (int index : pairing.freeOlds) {
            Fingerprint old = pairing.olds.get(index);
            for (int next : groups.members(old.kind(), old.place())) {
                Fingerprint other = news.get(next);
                boolean isRow = old.level() != other.level() && (old.level() == 0 || other.level() == 0);
                boolean isLost = !homes.containsKey(old.level()) || homes.get(old.level()).isDoubtful();
                boolean isFree = Objects.equals(known.firstChoice(old.level()), other.level())
                        || isLost && known.isVacant(other.level()) && !claimed.contains(other.level());
                boolean isSameId = old.id() == other.id() && old.editorId() == 0 && (isRow || isFree);
                if (isSameId || isRow && oldRanks[index] == newRanks[next] && agree(old, other)) {
                    pairs.add(new Pairing.Pair(index, next, isSameId ? 0 : 1));
                }
            }
        }
        pairing.settle(pairs, 1);
    }

    private void byName() {
        Function<Fingerprint, List<?>> key = print -> List.of(print.level(), print.kind(), print.name());
        Set<List<?>> unique = Pairing.unique(pairing.olds.stream().filter(old -> old.name() != 0).map(key));
        Pairing.Groups groups = pairing.group(key);
        List<Pairing.Pair> pairs = new ArrayList<>();
        for (Old old : freeOlds()) {
            for (int next : groups.members(old.home().level(), old.print().kind(), old.print().name())) {
                if (unique.contains(key.apply(old.print())) && mayBe(old, next)) {
                    double gap = old.place().distanceTo(news.get(next).place());
                    pairs.add(new Pairing.Pair(old.index(), next, gap, gap, isComplete || gap <= old.print().reach()));
                }
            }
        }
        pairing.settle(pairs, DISTANCE_MARGIN);
    }

    /** An object has either stayed in its place, or kept its properties. */
    private void editedOrMoved() {
        List<Pairing.Pair> pairs = edited();
        Map<Integer, Fingerprint> newInPlace = new HashMap<>();
        Map<Integer, Fingerprint> oldInPlace = new HashMap<>();
        for (Pairing.Pair pair : pairs) {
            newInPlace.put(pair.old(), news.get(pair.next()));
            oldInPlace.put(pair.next(), pairing.olds.get(pair.old()));
        }
        // Editing a whole column makes objects look like their neighbours. Only a swap is as likely.
        for (Pairing.Pair pair : moved()) {
            Fingerprint old = oldInPlace.get(pair.next());
            Fingerprint next = newInPlace.get(pair.old());
            if (old == null || next == null || agree(old, next)) {
                pairs.add(pair);
            }
        }
        pairing.settle(pairs, DISTANCE_MARGIN);
    }

    private List<Pairing.Pair> edited() {
        List<Pairing.Pair> pairs = new ArrayList<>();
        visitInPlace((old, next) -> {
            Fingerprint print = old.print();
            Fingerprint other = news.get(next);
            // The name of a bare shape is all that says what it is.
            boolean isBare = print.kind().sprite() == 0 && print.kind().className() == 0;
            boolean isAnother = isBare && print.name() != 0 && other.name() != 0 && print.name() != other.name();
            if (mayBe(old, next) && !agree(print, other) && !isAnother) {
                pairs.add(new Pairing.Pair(old.index(), next, 0, Double.POSITIVE_INFINITY, true));
            }
        });
        return pairs;
    }

    /** An object that is like no other may have moved any distance. */
    private List<Pairing.Pair> moved() {
        Pairing.Groups byCell = pairing.group(next -> List.of(next.level(), next.kind(), cellOf(next.place())));
        Pairing.Groups byKind = pairing.group(next -> List.of(next.level(), next.kind()));
        Function<Fingerprint, List<?>> look = print -> List.of(print.level(), print.kind(), common(print));
        Set<List<?>> unique = isComplete ? Pairing.unique(pairing.olds.stream().map(look)) : Set.of();
        List<Pairing.Pair> pairs = new ArrayList<>();
        for (Old old : freeOlds()) {
            List<Integer> all = byKind.get(old.home().level(), old.print().kind());
            boolean isUnique = all != null && unique.contains(look.apply(old.print()));
            for (int next : isUnique ? all : near(old, byCell)) {
                double gap = old.place().distanceTo(news.get(next).place());
                if ((isUnique || gap <= Fingerprint.MAX_NUDGE) && mayBe(old, next)
                        && agree(old.print(), news.get(next))) {
                    pairs.add(new Pairing.Pair(old.index(), next, gap, gap, isUnique || gap <= old.print().reach()));
                }
            }
        }
        return pairs;
    }

    /** Returns the candidates in the nine cells around an object, or none if one of those has too many. */
    private static List<Integer> near(Old old, Pairing.Groups byCell) {
        List<Integer> near = new ArrayList<>();
        for (int number = 0; number < 9; number++) {
            Place cell = cellOf(old.place()).plus(new Place(number % 3 - 1, number / 3 - 1));
            List<Integer> members = byCell.get(old.home().level(), old.print().kind(), cell);
            if (members == null) {
                return List.of();
            }
            near.addAll(members);
        }
        return near;
    }

    private static Place cellOf(Place place) {
        return new Place(Math.floorDiv(place.x(), CELL_SIZE), Math.floorDiv(place.y(), CELL_SIZE));
    }
}
