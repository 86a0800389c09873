package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A model of what a save should hold, using plain maps and ordinary trigonometry. */
final class Model {
    final Map<Long, Spec> inserted = new TreeMap<>();
    final Set<Long> removed = new TreeSet<>();
    private final Map<Long, Spec> changes = new TreeMap<>();
    /** An inserted object's scale is fixed when it is inserted, even if its sprite changes later. */
    private final Map<Long, Point> madeScales = new HashMap<>();
    private final Project project;

    Model(Project project) {
        this.project = project;
    }

    void insert(long id, Spec spec) {
        inserted.put(id, spec);
        madeScales.put(id, scale(spec));
    }

    Spec change(long id) {
        return changes.computeIfAbsent(id, key -> new Spec(Map.of()));
    }

    List<Long> ids() {
        return Stream.concat(project.objects.keySet().stream(), inserted.keySet().stream())
                .filter(id -> !removed.contains(id)).toList();
    }

    List<Long> orphans() {
        return Stream.concat(changes.keySet().stream(), removed.stream()).distinct().sorted()
                .filter(id -> !inserted.containsKey(id) && !project.objects.containsKey(id)).toList();
    }

    void check(List<WorldObject> all) {
        assertEquals(ids(), all.stream().map(WorldObject::id).toList());
        all.forEach(this::check);
    }

    private void check(WorldObject found) {
        Spec first = inserted.getOrDefault(found.id(), project.objects.get(found.id()));
        Spec now = new Spec(first.keys);
        now.points = first.points;
        now.properties.putAll(first.properties);
        Spec change = changes.getOrDefault(found.id(), first);
        now.keys.putAll(change.keys);
        now.properties.putAll(change.properties);
        now.properties.values().removeIf(Objects::isNull);
        Point scale = madeScales.getOrDefault(found.id(), scale(now));
        assertEquals(new WorldObject(found.id(), now.text("sprite"), now.number("x", 0), now.number("y", 0),
                found.bounds(), now.number("rotation", 0), scale.x(), scale.y(), now.keys.containsKey("flip_x"),
                now.keys.containsKey("flip_y"), now.shape(), now.text("layer"),
                Optional.of("assets.toml").filter(file -> !inserted.containsKey(found.id())),
                new Details(now.text("name").orElse(""), now.points, now.properties)), found);
        Rect box = box(now, scale);
        assertTrue(box.grown(1).contains(found.bounds()) && found.bounds().grown(0.01).contains(box), found::toString);
    }

    private Rect frame(Spec spec) {
        return spec.text("sprite").flatMap(project.index::frame).orElse(new Rect(0, 0, 1, 1));
    }

    private Point scale(Spec spec) {
        double width = frame(spec).maxX() - frame(spec).minX();
        double height = frame(spec).maxY() - frame(spec).minY();
        Point scale = new Point(spec.number("scale_x", 1), spec.number("scale_y", 1));
        return !spec.keys.containsKey("width") ? scale : new Point((spec.number("width", 0) * scale.x() + 0) / width,
                (spec.number("height", 0) * scale.y() + 0) / height);
    }

    private Rect box(Spec spec, Point scale) {
        Rect frame = frame(spec);
        double sign = project.yAxis == YAxis.UP ? -1 : 1;
        double mirror = spec.text("sprite").isPresent() ? sign : 1;
        Stream<Point> outline = spec.points.stream();
        if (spec.shape() == Shape.POINT) {
            outline = Stream.of(new Point(0, 0));
        } else if (spec.shape() == Shape.ELLIPSE) {
            outline = IntStream.range(0, 360).mapToDouble(Math::toRadians)
                    .mapToObj(turn -> new Point((1 + Math.cos(turn)) / 2, (1 + Math.sin(turn)) / 2));
        } else if (spec.shape() == Shape.RECTANGLE) {
            outline = Stream.of(frame.minX(), frame.maxX()).flatMap(
                    x -> Stream.of(new Point(x, mirror * frame.minY()), new Point(x, mirror * frame.maxY())));
        }
        double sin = Math.sin(Math.toRadians(sign * spec.number("rotation", 0)));
        double cos = Math.cos(Math.toRadians(sign * spec.number("rotation", 0)));
        return outline.map(point -> new Point(point.x() * scale.x(), point.y() * scale.y()))
                .map(point -> Rect.point(spec.number("x", 0) + point.x() * cos - point.y() * sin,
                        spec.number("y", 0) + point.x() * sin + point.y() * cos)).reduce(Rect::union).orElseThrow();
    }
}
