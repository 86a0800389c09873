package assetc;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides what has become of each level: its file may have been renamed, its contents shifted or renumbered, or its
 * name given to another level.
 */
final class LevelMatcher {
    /** How many objects of a level each propose the offsets to the others of their kind. */
    private static final int PROPOSERS = 4;

    /** How many of the editor's ids are evidence that they still mean the same objects, and how many are against. */
    private record Votes(int inFavour, int against) {
    }

    private final List<Fingerprint> news;
    private final Pairing.Groups byPlace;
    private final Pairing.Groups byKind;
    private final Pairing.Groups byLevelAndKind;
    private final Pairing.Groups byEditorId;
    private final KnownLevels known;
    private final boolean isComplete;

    LevelMatcher(Pairing pairing, KnownLevels known, boolean isComplete) {
        news = pairing.news;
        byPlace = pairing.group(next -> List.of(next.kind(), next.place()));
        byKind = pairing.group(next -> List.of(next.kind()));
        byLevelAndKind = pairing.group(next -> List.of(next.level(), next.kind()));
        byEditorId = pairing.group(next -> List.of(next.level(), next.editorId()));
        this.known = known;
        this.isComplete = isComplete;
    }

    /** Returns null if the level is gone. Level 0 has the rows of all placement files. */
    Home home(int level, List<Fingerprint> olds) {
        Integer file = known.firstChoice(level);
        Home home = file == null ? null : new Home(file, Place.ZERO);
        int inPlace = countInPlace(home, olds);
        if (2 * inPlace <= olds.size() || compareIds(file, olds).against() > 0) {
            Home other = bestLevel(level, olds);
            int count = countInPlace(other, olds);
            if (count > inPlace && 2 * count > olds.size()) {
                home = other;
                inPlace = count;
            }
        }
        if (isComplete && 10 * inPlace < 9 * olds.size()) {
            Home shifted = bestOffset(level, home, olds);
            if (countInPlace(shifted, olds) > inPlace) {
                home = shifted;
            }
        }
        return home == null ? null : judge(level, home, olds);
    }

    private Home judge(int level, Home home, List<Fingerprint> olds) {
        Votes ids = compareIds(home.level(), olds);
        Votes places = countIdsInPlace(home, olds);
        boolean hasSameIds = places.against() <= places.inFavour() && (places.against() < 2 || ids.against() == 0);
        Map<Place, Integer> moves = countMoves(home, olds);
        Place offset = Pairing.soleBest(moves);
        // Objects that were dragged along a grid land in each other's places. Without its edges, which a large world
        // does not remember, that looks just like renumbering.
        if (offset != null && ids.against() == 0 && moves.get(offset) + (isComplete ? 0 : 1) > places.against()) {
            hasSameIds = true;
            if (moves.get(offset) >= 3 && 2 * moves.get(offset) > olds.size()) {
                home = new Home(home.level(), offset);
            }
        }
        int inPlace = countInPlace(home, olds);
        boolean isDoubtful = level != 0 && 2 * inPlace <= olds.size() && (ids.inFavour() + ids.against() == 0
                ? olds.size() >= 4 && 2 * countNear(home, olds) < olds.size() : ids.against() > ids.inFavour());
        return new Home(home.level(), home.offset(), hasSameIds, ids.inFavour() > ids.against(), isDoubtful,
                (double) inPlace / olds.size());
    }

    /** Of several old levels that have one home, keeps the one that fits it best, or else had its name. */
    void keepBestClaims(Map<Integer, Home> homes) {
        // A deleted level does not become its twin, so it takes an old name only if that was given up.
        Set<Integer> givenUp = new HashSet<>(homes.keySet());
        givenUp.removeIf(level -> homes.get(level).level() == level);
        homes.entrySet().removeIf(claim -> known.firstChoice(claim.getKey()) == null
                && !known.isVacant(claim.getValue().level()) && !givenUp.contains(claim.getValue().level()));
        Map<Integer, Home> claims = new HashMap<>(homes);
        claims.entrySet().removeIf(claim -> claim.getKey() == 0 || claim.getValue().level() == 0);
        Comparator<Integer> strength = Comparator.<Integer>comparingDouble(level -> claims.get(level).share())
                .thenComparing(level -> level == claims.get(level).level());
        for (List<Integer> rivals : claims.keySet().stream()
                .collect(Collectors.groupingBy(level -> claims.get(level).level())).values()) {
            rivals.stream().filter(level -> !known.files.containsKey(level)
                    && rivals.stream().anyMatch(other -> !other.equals(level) && strength.compare(other, level) >= 0))
                    .forEach(homes::remove);
        }
    }

    /** Returns the new objects of an old one's kind that stand where it would. */
    private Stream<Fingerprint> standingIn(Home home, Fingerprint old) {
        return byPlace.members(old.kind(), home.placeOf(old)).stream().map(news::get)
                .filter(next -> next.level() == home.level());
    }

    private int countInPlace(Home home, List<Fingerprint> olds) {
        return home == null ? 0
                : (int) olds.stream().filter(old -> standingIn(home, old).findAny().isPresent()).count();
    }

    private long countNear(Home home, List<Fingerprint> olds) {
        return olds.stream().filter(old -> {
            List<Integer> alike = byLevelAndKind.get(home.level(), old.kind());
            return alike == null || alike.stream()
                    .anyMatch(next -> old.place().distanceTo(news.get(next).place()) <= Fingerprint.MAX_NUDGE);
        }).count();
    }

    /** Counts the editor's ids that a level has for a similar object, and for a different one. */
    private Votes compareIds(int level, List<Fingerprint> olds) {
        int agreements = 0;
        int clashes = 0;
        for (Fingerprint old : olds) {
            List<Integer> sameId = old.editorId() == 0 ? List.of() : byEditorId.members(level, old.editorId());
            if (!sameId.isEmpty() && old.resembles(news.get(sameId.get(0)))) {
                agreements++;
            } else if (!sameId.isEmpty()) {
                clashes++;
            }
        }
        return new Votes(agreements, clashes);
    }

    /** Counts the objects that are in place with their own editor's id, and with only another. */
    private Votes countIdsInPlace(Home home, List<Fingerprint> olds) {
        int same = 0;
        int other = 0;
        for (Fingerprint old : olds) {
            if (old.editorId() != 0 && standingIn(home, old).anyMatch(next -> next.editorId() == old.editorId())) {
                same++;
            } else if (old.editorId() != 0 && standingIn(home, old).findAny().isPresent()) {
                other++;
            }
        }
        return new Votes(same, other);
    }

    /** Counts the objects that are out of place by how far each has moved, if their editor's ids hold. */
    private Map<Place, Integer> countMoves(Home home, List<Fingerprint> olds) {
        Map<Place, Integer> counts = new HashMap<>();
        for (Fingerprint old : olds) {
            List<Integer> sameId = old.editorId() == 0 ? List.of() : byEditorId.members(home.level(), old.editorId());
            Fingerprint next = sameId.isEmpty() ? null : news.get(sameId.get(0));
            if (next != null && next.kind().equals(old.kind()) && !next.place().equals(home.placeOf(old))) {
                counts.merge(next.place().minus(old.place()), 1, Integer::sum);
            }
        }
        return counts;
    }

    /** Returns the one level that has the most objects in place, or null. */
    private Home bestLevel(int level, List<Fingerprint> olds) {
        Map<Home, Integer> counts = new HashMap<>();
        for (Fingerprint old : olds) {
            byPlace.members(old.kind(), old.place()).stream().map(next -> news.get(next).level()).distinct()
                    .filter(other -> known.mayBecome(level, other))
                    .forEach(other -> counts.merge(new Home(other, Place.ZERO), 1, Integer::sum));
        }
        return Pairing.soleBest(counts);
    }

    /**
     * Returns the one offset that puts the most objects in place, or null. A level that has no home yet is looked for
     * in the new ones.
     */
    private Home bestOffset(int level, Home home, List<Fingerprint> olds) {
        Function<Fingerprint, List<Integer>> candidates =
                old -> home != null ? byLevelAndKind.members(home.level(), old.kind()) : byKind.members(old.kind());
        Map<Home, Integer> counts = new HashMap<>();
        olds.stream().filter(old -> !candidates.apply(old).isEmpty())
                .sorted(Comparator.comparingInt(old -> candidates.apply(old).size())).limit(PROPOSERS)
                .forEach(old -> candidates.apply(old).stream().map(news::get)
                        .filter(next -> known.mayBecome(level, next.level()))
                        .map(next -> new Home(next.level(), next.place().minus(old.place())))
                        .forEach(moved -> counts.computeIfAbsent(moved, any -> countInPlace(moved, olds))));
        Home best = Pairing.soleBest(counts);
        if (best == null) {
            return null;
        }
        int count = counts.get(best);
        boolean isNudge =
                home == null && count == olds.size() && best.offset().distanceTo(Place.ZERO) <= Fingerprint.MAX_NUDGE;
        return isNudge || count >= 3 && 2 * count > olds.size() ? best : null;
    }
}
