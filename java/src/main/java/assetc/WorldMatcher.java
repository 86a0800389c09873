package assetc;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides which world of a new build each section of a save belongs to. With a world for each map, renaming a map
 * renames its world, and another may take the name.
 */
final class WorldMatcher {
    /** How many of a world's objects are looked for in the others. */
    private static final int SAMPLE_SIZE = 64;
    /** A layer with the very same cells counts as this many objects. */
    private static final int LAYER_WEIGHT = 4;

    /** What is known of an old world. */
    private record Evidence(List<Fingerprint> objects, List<LayerFingerprint> layers) {
        int total() {
            return objects.size() + LAYER_WEIGHT * layers.size();
        }

        double share(int count) {
            return (double) count / Math.max(1, total());
        }

        int countInPlace(World world) {
            Describer describer = new Describer(world);
            long found = objects.stream().filter(old -> Neighbourhood.standingAt(describer, old.place()).stream()
                    .anyMatch(next -> next.kind().equals(old.kind()))).count();
            long identical = layers.stream().filter(layer -> !layer.identicalLayers(world).isEmpty()).count();
            return (int) (found + LAYER_WEIGHT * identical);
        }

        /** Returns whether a world has an editor's id for an object that is unlike the old one. */
        boolean clashesWith(World world) {
            Describer describer = new Describer(world);
            return objects.stream().anyMatch(old -> {
                Fingerprint next = old.editorId() == 0 ? null : describer.find(old.id());
                return next != null && !old.resembles(next);
            });
        }
    }

    private record Claim(double strength, Catalog.Section section, String name) {
        boolean isToOwnName() {
            return !section.isDisplaced && section.world.equals(name);
        }
    }

    private final Map<String, World> changed;
    private final boolean hasOtherNames;
    private final List<Claim> claims = new ArrayList<>();

    private WorldMatcher(Map<String, World> changed, boolean hasOtherNames) {
        this.changed = changed;
        this.hasOtherNames = hasOtherNames;
    }

    /** Gives each section whose world has changed or gone the name that its world now has. */
    static void assign(Tree tree, Catalog catalog, OpenWorld open, Index index) {
        Predicate<String> hasChanged = name -> !index.worldHashes.containsKey(name)
                || !index.worldHashes.get(name).equals(catalog.build.get(name));
        List<Catalog.Section> sections = new ArrayList<>(catalog.sections);
        sections.removeIf(section -> !section.isDisplaced && !hasChanged.test(section.world));
        if (sections.isEmpty()) {
            return;
        }
        Map<String, World> changed = new TreeMap<>(Text.ORDER);
        index.worlds().keySet().stream().filter(hasChanged).forEach(name -> tryToOpen(index, name, changed));
        if (hasChanged.test(open.world.name())) {
            changed.put(open.world.name(), open.world);
        }
        WorldMatcher matcher = new WorldMatcher(changed, !catalog.build.keySet().equals(index.worldHashes.keySet()));
        sections.forEach(section -> matcher.addClaims(section, evidence(tree, section.id, open.sprites)));
        matcher.claims.sort(Comparator.comparingDouble(Claim::strength).thenComparing(Claim::isToOwnName).reversed());

        sections.forEach(section -> section.isDisplaced = true);
        Set<String> taken = new HashSet<>();
        for (Claim claim : matcher.claims) {
            if (claim.section().isDisplaced && taken.add(claim.name())) {
                claim.section().world = claim.name();
                claim.section().isDisplaced = false;
            }
        }
    }

    private static void tryToOpen(Index index, String name, Map<String, World> worlds) {
        try {
            worlds.put(name, index.openWorld(name));
        } catch (AssetException e) {
            // A game that reads its files from an archive has no paths to give.
            if (e.reason() != AssetException.Reason.IO) {
                throw e;
            }
        }
    }

    private static Evidence evidence(Tree tree, int section, Sprites sprites) {
        List<Fingerprint> all =
                Fingerprint.readAll(tree, section, new SpriteChanges(tree, section, sprites),
                        Neighbourhood.MAX_COMPLETE);
        List<Fingerprint> sample = new ArrayList<>();
        for (int index = 0; index < all.size(); index += (all.size() + SAMPLE_SIZE - 1) / SAMPLE_SIZE) {
            sample.add(all.get(index));
        }
        return new Evidence(sample, StoredLayer.readAll(tree, section, false).values().stream().map(StoredLayer::print)
                .filter(print -> print.hash() != 0).collect(Collectors.toList()));
    }

    private void addClaims(Catalog.Section section, Evidence evidence) {
        World own = null;
        int inPlace = 0;
        if (!section.isDisplaced) {
            for (Map.Entry<String, World> other : changed.entrySet()) {
                if (other.getValue().levelTable().previousWorldNames.contains(section.world)) {
                    claims.add(new Claim(2, section, other.getKey()));
                    claims.add(new Claim(0, section, section.world));
                    return;
                }
            }
            own = changed.get(section.world);
            inPlace = own == null ? 0 : evidence.countInPlace(own);
            claims.add(new Claim(evidence.share(inPlace), section, section.world));
        }
        if (2 * inPlace <= evidence.total() || evidence.clashesWith(own)) {
            Map<String, Integer> counts = new HashMap<>();
            changed.forEach((name, world) -> counts.put(name, evidence.countInPlace(world)));
            String best = Pairing.soleBest(counts);
            int count = best == null ? 0 : counts.get(best);
            if (count > inPlace && 2 * count > evidence.total() && (count >= 3 || hasOtherNames)) {
                claims.add(new Claim(evidence.share(count), section, best));
            }
        }
    }
}
