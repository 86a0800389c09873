package assetc;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An object described by manifest keys, which `world edit` also accepts. */
final class Spec {
    /** The last two sort one way in UTF-8 and the other in UTF-16. */
    static final List<String> NAMES = List.of("hp", "open", "caf\u00e9", "\uff21", "\ud83d\ude00");

    final Map<String, Object> keys = new TreeMap<>();
    final Map<String, Object> properties = new TreeMap<>();
    List<Point> points = List.of();

    Spec(Map<String, ?> keys) {
        this.keys.putAll(keys);
    }

    /** Half are whole multiples of 50, so that edges touch and distances tie. */
    static double coordinate(Random random) {
        return random.nextBoolean() ? 50 * random.nextInt(-20, 20) : random.nextDouble(-1000, 1000);
    }

    static double angle(Random random) {
        return random.nextBoolean() ? 45 * random.nextInt(-20, 20) : random.nextDouble(-800, 800);
    }

    static Object value(Random random) {
        return List.of(random.nextBoolean(), random.nextLong(), random.nextDouble(), "", "it's \u00e9\ud83d\ude00")
                .get(random.nextInt(5));
    }

    static <T> T pick(Random random, List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    static Spec random(Random random, List<String> sprites) {
        Spec spec = new Spec(Map.of("x", coordinate(random), "y", coordinate(random)));
        Shape shape = random.nextBoolean() ? null : pick(random, List.of(Shape.values()));
        if (shape == null) {
            spec.keys.put("sprite", pick(random, sprites));
        } else {
            spec.keys.put("shape", shape.name().toLowerCase(Locale.ROOT));
        }
        if (shape == null ? random.nextInt(4) == 0 : shape.hasSize()) {
            double longest = random.nextInt(20) == 0 ? 5000 : 90;
            spec.keys.putAll(Map.of("width", random.nextDouble(longest), "height", 50.0 * random.nextInt(3)));
        } else if (shape != null && shape.hasPoints()) {
            spec.points = Stream.generate(() -> new Point(random.nextDouble(-60, 60), random.nextInt(60)))
                    .limit(random.nextInt(3, 7)).toList();
        }
        List<Map<String, ?>> extras = List.of(Map.of("rotation", angle(random)), Map.of("name", "n\u00e9"),
                Map.of("scale_x", random.nextDouble(-2, 2), "scale_y", random.nextDouble(-2, 2)),
                Map.of("flip_x", true), Map.of("flip_y", true), Map.of("layer", pick(random, List.of("roofs", "low"))));
        extras.stream().filter(extra -> random.nextInt(3) == 0).forEach(spec.keys::putAll);
        NAMES.stream().filter(name -> random.nextInt(5) == 0).forEach(name -> spec.properties.put(name, value(random)));
        return spec;
    }

    double number(String key, double otherwise) {
        return (double) keys.getOrDefault(key, otherwise);
    }

    Optional<String> text(String key) {
        return Optional.ofNullable((String) keys.get(key));
    }

    Shape shape() {
        return Shape.valueOf(text("shape").orElse("rectangle").toUpperCase(Locale.ROOT));
    }

    Placement toPlacement() {
        Placement placement = text("sprite").map(sprite -> Placement.sprite(sprite, number("x", 0), number("y", 0)))
                .orElseGet(() -> Placement.shape(shape(), number("x", 0), number("y", 0)));
        if (keys.containsKey("width")) {
            placement.size(number("width", 0), number("height", 0));
        }
        properties.forEach(placement::property);
        return placement.points(points).rotation(number("rotation", 0))
                .scale(number("scale_x", 1), number("scale_y", 1))
                .flip(keys.containsKey("flip_x"), keys.containsKey("flip_y"))
                .layer(text("layer").orElse("")).name(text("name").orElse(""));
    }

    Map<String, Object> with(String key, Object value) {
        Map<String, Object> all = new TreeMap<>(keys);
        all.putAll(Map.of(key, value, "properties", properties));
        if (!points.isEmpty()) {
            all.put("points", points.stream().map(point -> List.of(point.x(), point.y())).toList());
        }
        return all;
    }

    /** Writes JSON if the separator is a colon, and inline TOML if it is an equals sign. */
    static String write(Object value, String sign) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().map(pair -> write(pair.getKey(), sign) + sign + write(pair.getValue(), sign))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        return value instanceof String ? "\"" + value + "\"" : String.valueOf(value);
    }
}
