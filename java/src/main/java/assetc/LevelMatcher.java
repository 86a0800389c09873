package assetc;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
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
    private final Set<Integer> levels;
    private final boolean isComplete;

    /** {@code levels} are those of the new world. */
    LevelMatcher(Pairing pairing, Collection<Integer> levels, boolean isComplete) {
        news = pairing.news;
        byPlace = pairing.group(next -> List.of(next.kind(), next.place()));
        byKind = pairing.group(next -> List.of(next.kind()));
        byLevelAndKind = pairing.group(next -> List.of(next.level(), next.kind()));
        byEditorId = pairing.group(next -> List.of(next.level(), next.editorId()));
        this.levels = new HashSet<>(levels);
        this.isComplete = isComplete;
    }

    /** Returns null if the level is gone. Level 0 has the rows of all placement files. */
    Home home(int level, List<Fingerprint> olds) {
        boolean exists = level == 0 || levels.contains(level);
        Home home = new Home(level, Place.ZERO);
        int inPlace = countInPlace(home, olds);
        if (2 * inPlace <= olds.size() || compareIds(level, olds).against() > 0) {
            Home other = bestLevel(olds);
            int count = other == null ? 0 : countInPlace(other, olds);
            if (count > inPlace && 2 * count > olds.size()) {
                home = other;
                inPlace = count;
            }
        }
        if (isComplete && 10 * inPlace < 9 * olds.size()) {
            Home shifted = bestOffset(home.level(), exists, olds);
            if (shifted != null && countInPlace(shifted, olds) > inPlace) {
                home = shifted;
                inPlace = countInPlace(shifted, olds);
            }
        }
        if (!exists && home.level() == level) {
            return null;
        }
        Votes ids = compareIds(home.level(), olds);
        Votes places = countIdsInPlace(home, olds);
        boolean hasSameIds = places.against() <= places.inFavour() && (places.against() < 2 || ids.against() == 0);
        boolean isDoubtful = level != 0 && 2 * inPlace <= olds.size() && (ids.inFavour() + ids.against() == 0
                ? olds.size() >= 4 && 2 * countNear(home, olds) < olds.size() : ids.against() > ids.inFavour());
        return new Home(home.level(), home.offset(), hasSameIds, ids.inFavour() > ids.against(), isDoubtful);
    }

    /** Returns the new objects of an old one's kind that stand where it would. */
    private Stream<Fingerprint> standingIn(Home home, Fingerprint old) {
        return byPlace.members(old.kind(), home.placeOf(old)).stream().map(news::get)
                .filter(next -> next.level() == home.level());
    }

    private int countInPlace(Home home, List<Fingerprint> olds) {
        return (int) olds.stream().filter(old -> standingIn(home, old).findAny().isPresent()).count();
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

    /** Returns the one level that has the most objects in place, or null. */
    private Home bestLevel(List<Fingerprint> olds) {
        Map<Home, Integer> counts = new HashMap<>();
        for (Fingerprint old : olds) {
            byPlace.members(old.kind(), old.place()).stream().map(next -> news.get(next).level()).distinct()
                    .forEach(level -> counts.merge(new Home(level, Place.ZERO), 1, Integer::sum));
        }
        return Pairing.soleBest(counts);
    }

    /**
     * Returns the one offset that puts the most objects in place, or null. A level whose file is gone is looked for in
     * all the others.
     */
    private Home bestOffset(int level, boolean exists, List<Fingerprint> olds) {
        Function<Fingerprint, List<Integer>> candidates =
                old -> exists ? byLevelAndKind.members(level, old.kind()) : byKind.members(old.kind());
        Map<Home, Integer> counts = new HashMap<>();
        olds.stream().filter(old -> !candidates.apply(old).isEmpty())
                .sorted(Comparator.comparingInt(old -> candidates.apply(old).size())).limit(PROPOSERS)
                .forEach(old -> candidates.apply(old).stream().map(news::get).forEach(next -> counts.computeIfAbsent(
                        new Home(next.level(), next.place().minus(old.place())), home -> countInPlace(home, olds))));
        Home best = Pairing.soleBest(counts);
        if (best == null) {
            return null;
        }
        int count = counts.get(best);
        boolean isNudge =
                !exists && count == olds.size() && best.offset().distanceTo(Place.ZERO) <= Fingerprint.MAX_NUDGE;
        return isNudge || count >= 3 && 2 * count > olds.size() ? best : null;
    }
}
