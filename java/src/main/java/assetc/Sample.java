package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A few of the objects of an old level or world, to look for in a new one. */
final class Sample {
    private static final int SIZE = 64;

    private final List<Fingerprint> objects = new ArrayList<>();

    Sample(List<Fingerprint> all) {
        for (int index = 0; index < all.size(); index += (all.size() + SIZE - 1) / SIZE) {
            objects.add(all.get(index));
        }
    }

    int size() {
        return objects.size();
    }

    double share(int count) {
        return (double) count / Math.max(1, size());
    }

    /** Unless {@code file} is null, only the objects of the level with that hash count. */
    int countInPlace(World world, Integer file) {
        Describer describer = new Describer(world);
        return (int) objects.stream().filter(old -> Neighbourhood.standingAt(describer, old.place()).stream()
                .anyMatch(next -> next.kind().equals(old.kind()) && (file == null || file == next.level()))).count();
    }

    /** Returns whether a world has an editor's id for an object that is unlike the old one. */
    boolean clashesWith(World world) {
        Describer describer = new Describer(world);
        return objects.stream().anyMatch(old -> {
            Fingerprint next = old.editorId() == 0 ? null : describer.find(old.id());
            return next != null && !old.resembles(next);
        });
    }

    /** Returns the share that is in place, which is 0 after a clash, or nothing if the sample is empty. */
    Optional<Double> shareKept(World world, Integer file) {
        return objects.isEmpty() ? Optional.empty()
                : Optional.of(share(clashesWith(world) ? 0 : countInPlace(world, file)));
    }
}
