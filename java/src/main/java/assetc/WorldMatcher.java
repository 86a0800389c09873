package assetc;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides which world of a new build each section of a save belongs to. With a world for each map, renaming a map
 * renames its world, and another may take the name.
 */
final class WorldMatcher {
    /** The strengths of claims that beat any share of objects in place. */
    private static final double RECOGNISED = 2;
    private static final double LISTED = 3;

    private record Claim(double strength, Catalog.Section section, String name) {
        boolean isToOwnName() {
            return !section.isDisplaced && section.world.equals(name);
        }
    }

    private final Map<String, World> changed;
    private final Set<String> oldNames;
    private final boolean hasOtherNames;
    /** The new name of each world that was recognised by its signature, and all those names. */
    private final Map<String, String> known = new HashMap<>();
    private final Set<String> taken = new HashSet<>();
    private final List<Claim> claims = new ArrayList<>();

    private WorldMatcher(Catalog catalog, Index index, Map<String, World> changed,
            Map<Catalog.Section, Sample> samples) {
        this.changed = changed;
        oldNames = catalog.build.keySet();
        hasOtherNames = !oldNames.equals(index.worldVersions.keySet());
        List<Signature.Named<String>> olds = signatures(catalog.build);
        List<Signature.Named<String>> news = signatures(index.worldVersions);
        Signature.recognise(olds, news, name -> {
            Sample sample = samples.get(catalog.find(name));
            return sample == null || !changed.containsKey(name) ? Optional.empty()
                    : sample.shareKept(changed.get(name), null);
        }).forEach((old, next) -> known.put(olds.get(old).name(), news.get(next).name()));
        taken.addAll(known.values());
    }

    private static List<Signature.Named<String>> signatures(Map<String, Catalog.Version> worlds) {
        List<Signature.Named<String>> named = new ArrayList<>();
        worlds.forEach((name, world) -> named.add(new Signature.Named<>(name, world.signature())));
        return named;
    }

    /** Gives each section whose world has changed or gone the name that its world now has. */
    static void assign(Tree tree, Catalog catalog, OpenWorld open, Index index) {
        Predicate<String> hasChanged = name -> !index.worldVersions.containsKey(name)
                || !index.worldVersions.get(name).equals(catalog.build.get(name));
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
        Map<Catalog.Section, Sample> samples = new HashMap<>();
        for (Catalog.Section section : sections) {
            SpriteChanges sprites = new SpriteChanges(tree, section.id, open.sprites);
            samples.put(section,
                    new Sample(Fingerprint.readAll(tree, section.id, sprites, Neighbourhood.MAX_COMPLETE)));
        }
        WorldMatcher matcher = new WorldMatcher(catalog, index, changed, samples);
        sections.forEach(section -> matcher.addClaims(section, samples.get(section)));
        matcher.dropClaimsToTwins();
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

    private boolean isFree(String name) {
        return changed.containsKey(name) && !taken.contains(name);
    }

    /** A deleted world does not become its twin, so it takes an old name only if that was given up. */
    private void dropClaimsToTwins() {
        Set<String> givenUp = claims.stream().filter(claim -> !claim.isToOwnName() && !claim.section().isDisplaced)
                .map(claim -> claim.section().world).collect(Collectors.toSet());
        givenUp.addAll(known.keySet());
        claims.removeIf(claim -> claim.strength() < RECOGNISED && !claim.isToOwnName()
                && (claim.section().isDisplaced || !isFree(claim.section().world))
                && oldNames.contains(claim.name()) && !givenUp.contains(claim.name()));
    }

    private void addClaims(Catalog.Section section, Sample sample) {
        World own = null;
        int inPlace = 0;
        if (!section.isDisplaced) {
            changed.forEach((name, world) -> {
                if (world.levelTable().previousWorldNames.contains(section.world)) {
                    claims.add(new Claim(LISTED, section, name));
                }
            });
            if (known.containsKey(section.world)) {
                claims.add(new Claim(RECOGNISED, section, known.get(section.world)));
                return;
            }
            if (!taken.contains(section.world)) {
                own = changed.get(section.world);
                inPlace = own == null ? 0 : sample.countInPlace(own, null);
                claims.add(new Claim(sample.share(inPlace), section, section.world));
            }
        }
        if (2 * inPlace <= sample.size() || sample.clashesWith(own)) {
            Map<String, Integer> counts = new HashMap<>();
            for (String name : changed.keySet()) {
                if (isFree(name)) {
                    counts.put(name, sample.countInPlace(changed.get(name), null));
                }
            }
            String best = Pairing.soleBest(counts);
            int count = best == null ? 0 : counts.get(best);
            if (count > inPlace && 2 * count > sample.size() && (count >= 3 || hasOtherNames)) {
                claims.add(new Claim(sample.share(count), section, best));
            }
        }
    }
}
