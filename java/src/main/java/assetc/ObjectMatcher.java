package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Finds a world's old objects in a new build: first those that plainly have not changed, and then the rest, by ever
 * weaker evidence. See docs/save-matching.md.
 */
final class ObjectMatcher {
    /** For each old object, the slot of the new one that it is, or {@link Pairing#NONE}. */
    final long[] slots;
    /** For each old level that is not gone, where it is now. */
    final Map<Integer, Home> homes = new HashMap<>();
    final KnownLevels known;

    private final List<Fingerprint> olds;
    private final Describer describer;
    private final Set<Integer> newTraits = new HashSet<>();
    private final List<Integer> unsettled = new ArrayList<>();

    /** What the new world has under the ids of one level's objects. */
    private static final class LevelCheck {
        /** The index of each old object, and its new slot if it is unchanged. */
        final Map<Integer, Long> olds = new LinkedHashMap<>();
        final boolean hasSameFile;
        int unchanged;
        boolean hasClash;

        LevelCheck(boolean hasSameFile) {
            this.hasSameFile = hasSameFile;
        }

        void add(int index, Fingerprint old, Fingerprint next) {
            boolean isUnchanged = next != null && old.standsAs(next) && old.traits().equals(next.traits());
            hasClash |= next != null && !old.resembles(next);
            unchanged += isUnchanged ? 1 : 0;
            olds.put(index, isUnchanged ? next.slot() : Pairing.NONE);
        }

        boolean isIntact() {
            return hasSameFile && !hasClash && 10L * unchanged >= 9L * olds.size();
        }
    }

    /** {@code hasAll} says whether {@code olds} are all the objects of the old world. */
    ObjectMatcher(List<Fingerprint> olds, boolean hasAll, KnownLevels known, World world) {
        this.olds = olds;
        this.known = known;
        describer = new Describer(world);
        slots = new long[olds.size()];
        Arrays.fill(slots, Pairing.NONE);
        Map<Integer, LevelCheck> byLevel = checkIds();
        byLevel.forEach(this::settleIfIntact);
        byLevel.values().removeIf(LevelCheck::isIntact);
        if (unsettled.isEmpty()) {
            return;
        }
        boolean isComplete = hasAll && world.size() <= 4 * Neighbourhood.MAX_COMPLETE;
        List<Fingerprint> news = candidates(isComplete);
        news.forEach(this::addTraits);
        Pairing pairing = new Pairing(olds, unsettled, slots, news);
        LevelMatcher levels = new LevelMatcher(pairing, known, isComplete);
        byLevel.forEach((level, check) -> homes.computeIfAbsent(level,
                any -> levels.home(level, check.olds.keySet().stream().map(olds::get).collect(Collectors.toList()))));
        levels.keepBestClaims(homes);
        new MatchRules(pairing, homes, known, newTraits, isComplete).apply();
    }

    private Map<Integer, LevelCheck> checkIds() {
        Map<Integer, LevelCheck> byLevel = new HashMap<>();
        for (int index = 0; index < olds.size(); index++) {
            Fingerprint old = olds.get(index);
            Fingerprint next = describer.find(old.id());
            if (next != null) {
                addTraits(next);
            }
            // An editor's id that is the same in another file was pinned, or is unique in an LDtk project.
            boolean hasChangedFile =
                    next != null && old.editorId() != 0 && next.level() != old.level() && old.resembles(next);
            if (Rules.isGiven(old.id()) || hasChangedFile) {
                slots[index] = next == null ? Pairing.NONE : next.slot();
            } else {
                byLevel.computeIfAbsent(old.level(), level -> new LevelCheck(level.equals(known.firstChoice(level))))
                        .add(index, old, next);
            }
        }
        return byLevel;
    }

    private void addTraits(Fingerprint next) {
        next.traits().forEach(trait -> newTraits.add(Fingerprint.keyOf(trait)));
    }

    private void settleIfIntact(int level, LevelCheck check) {
        if (check.isIntact()) {
            homes.put(level, new Home(level, Place.ZERO));
        }
        check.olds.forEach((index, slot) -> {
            if (check.isIntact() && slot != Pairing.NONE) {
                slots[index] = slot;
            } else {
                unsettled.add(index);
            }
        });
    }

    /** Describes the new objects that an unsettled old one could be, in the order of their slots. */
    private List<Fingerprint> candidates(boolean isComplete) {
        Collections.sort(unsettled);
        Set<Long> found = new TreeSet<>();
        World world = describer.world;
        if (isComplete) {
            LongStream.range(0, world.size()).forEach(found::add);
        } else {
            BuiltCursor sameId = new BuiltCursor(world);
            unsettled.removeIf(index -> {
                Fingerprint old = olds.get(index);
                boolean hasSameId = sameId.find(old.id());
                if (hasSameId) {
                    found.add(sameId.slot());
                }
                // In a pile the rivals cannot all be seen, so the object can be found only by its id.
                List<Neighbourhood.Nearby> near =
                        Neighbourhood.search(world, old.place(), Fingerprint.MAX_NUDGE, other -> true);
                if (near != null) {
                    near.forEach(other -> found.add(other.slot()));
                }
                return near == null && !hasSameId;
            });
        }
        Arrays.stream(slots).forEach(found::remove);
        return found.stream().map(describer::describe).collect(Collectors.toList());
    }

    /**
     * Returns the slot of an orphan's object, if that has come back with its id, its kind and its place. Its sprite is
     * a part of its id, so if that was renamed just now, the rest is enough.
     */
    long findOrphan(long id, Fingerprint old, boolean wasRenamed) {
        Fingerprint sameId = describer.find(id);
        if (old == null || Rules.isGiven(id)) {
            return sameId == null ? Pairing.NONE : sameId.slot();
        }
        List<Fingerprint> candidates = new ArrayList<>(wasRenamed ? Neighbourhood.standingAt(describer, old.place())
                : sameId == null ? List.of() : List.of(sameId));
        candidates.removeIf(next -> !old.standsAs(next));
        return candidates.size() == 1 ? candidates.get(0).slot() : Pairing.NONE;
    }
}
