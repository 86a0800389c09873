package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** Compares searches with a linear scan, and with the assetc program. Records must be equal bit for bit. */
final class Answers {
    private Answers() {
    }

    static List<WorldObject> byId(Stream<WorldObject> objects) {
        return objects.sorted(Comparator.comparingLong(WorldObject::id)).toList();
    }

    static List<WorldObject> all(Searchable searchable) {
        return byId(searchable.query(Rect.EVERYWHERE).stream());
    }

    static <T> void same(List<T> expected, List<T> found) {
        for (int at = 0; at < Math.min(expected.size(), found.size()); at++) {
            assertEquals(expected.get(at), found.get(at));
        }
        assertEquals(expected.size(), found.size());
    }

    static void refused(AssetException.Reason reason, Object file, Executable work) {
        AssetException error = assertThrows(AssetException.class, work);
        assertEquals(reason, error.reason(), error.getMessage());
        assertTrue(error.getMessage().startsWith(file + ": "), error.getMessage());
    }

    static void matchScan(Searchable searchable, List<WorldObject> all, Random random) {
        for (int round = 0; round < 12; round++) {
            double x = Spec.coordinate(random);
            double y = Spec.coordinate(random);
            double radius = 50 * random.nextInt(8);
            Rect area = Rect.point(x, y).grown(radius);
            same(byId(all.stream().filter(one -> one.bounds().meets(area))), byId(searchable.query(area).stream()));
            List<Neighbour> near = all.stream().map(one -> new Neighbour(one, one.bounds().distanceTo(x, y)))
                    .sorted(Comparator.comparingDouble(Neighbour::distance)).toList();
            List<Neighbour> close = near.stream().filter(one -> one.distance() <= radius).toList();
            same(near, searchable.nearest(x, y).first(Integer.MAX_VALUE));
            same(close, searchable.nearest(x, y).upTo(radius).first(Integer.MAX_VALUE));
            same(byId(close.stream().map(Neighbour::object)), byId(searchable.within(x, y, radius).stream()));
        }
        all.forEach(object -> assertEquals(Optional.of(object), searchable.get(object.id())));
    }

    static void matchRust(Searchable searchable, Project project, Random random) {
        List<WorldObject> all = all(searchable);
        same(objects(project.ask("query", "--box=-1e300,-1e300,1e300,1e300")), all);
        double x = Spec.coordinate(random);
        double y = Spec.coordinate(random);
        String at = "--at=" + x + "," + y;
        same(objects(project.ask("query", at)), byId(searchable.at(x, y).stream()));
        same(objects(project.ask("query", at, "--radius=400", "--sprite=fan")),
                byId(searchable.within(x, y, 400).withSprite("fan").stream()));
        same(objects(project.ask("query", "--box=" + x + "," + y + ",1000,1000", "--layer=roofs")),
                byId(searchable.query(new Rect(x, y, 1000, 1000)).onLayer("roofs").stream()));
        same(project.ask("nearest", at, "--limit=300"), searchable.nearest(x, y).first(300));
        same(project.ask("nearest", at, "--radius=600", "--sprite=tree", "--layer=low"),
                searchable.nearest(x, y).withSprite("tree").onLayer("low").upTo(600).first(10));
        if (!all.isEmpty()) {
            long id = Spec.pick(random, all).id();
            same(objects(project.ask("get", id)), searchable.get(id).stream().toList());
        }
    }

    private static List<WorldObject> objects(List<Neighbour> found) {
        return byId(found.stream().map(Neighbour::object));
    }
}
