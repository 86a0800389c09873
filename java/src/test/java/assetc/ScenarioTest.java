package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the scenarios that every runtime must pass, which tests/scenarios/README.md describes. */
class ScenarioTest {
    private static final Path SCENARIOS = Programs.REPOSITORY.resolve("tests/scenarios");
    private static final Rect VIEW = new Rect(-1000, -1000, 1000, 1000);

    @TempDir
    Path root;
    private Path folder;
    private Index index;
    private Save save;
    private DrawList list;

    /** Each runs twice. The second time, Rust applies every patch to what Java has written. */
    @TestFactory
    List<DynamicTest> scenarios() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (Path file : files(SCENARIOS).stream().filter(path -> path.toString().endsWith(".json")).toList()) {
            for (JsonValue scenario : Programs.json(Files.readString(file)).list(item -> item)) {
                String name = scenario.get("name").text();
                tests.add(DynamicTest.dynamicTest(name, () -> run(scenario, false)));
                tests.add(DynamicTest.dynamicTest(name + ", with Rust", () -> run(scenario, true)));
            }
        }
        assertTrue(tests.size() > 80);
        return tests;
    }

    private static List<Path> files(Path top) throws IOException {
        try (Stream<Path> all = Files.walk(top)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private void run(JsonValue scenario, boolean opensInRustFirst) throws IOException {
        folder = Files.createTempDirectory(root, "project");
        for (Path file : files(SCENARIOS.resolve("project"))) {
            Path copy = folder.resolve(SCENARIOS.resolve("project").relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
        for (JsonValue step : scenario.get("steps").list(item -> item)) {
            String error = "";
            try {
                switch (step.get("do").text()) {
                    case "build" -> build(step);
                    case "open" -> open(step.get("world").text(), opensInRustFirst);
                    case "expect" -> expect(step);
                    default -> edit(step);
                }
            } catch (AssetException e) {
                error = e.reason() == AssetException.Reason.OTHER_WORLD ? "other_project" : e.toString();
            } catch (NoSuchElementException e) {
                error = "no_such_object";
            } catch (IllegalArgumentException e) {
                error = e.getMessage().startsWith("there is no sprite") ? "no_such_sprite" : "invalid_edit";
            }
            assertEquals(step.get("error").label(), error, step.value().toString());
        }
        close();
    }

    private void close() {
        if (save != null) {
            save.close();
        }
        save = null;
    }

    private static Map<String, JsonValue> members(JsonValue json) {
        return json.optional(object -> object.map(member -> member)).orElse(Map.of());
    }

    private void build(JsonValue step) throws IOException {
        close();
        for (Map.Entry<String, JsonValue> file : members(step.get("rename")).entrySet()) {
            Files.move(folder.resolve(file.getKey()), folder.resolve(file.getValue().text()));
        }
        for (String file : step.get("delete").items(JsonValue::text)) {
            Files.delete(folder.resolve(file));
        }
        for (Map.Entry<String, JsonValue> file : members(step.get("write")).entrySet()) {
            JsonValue content = file.getValue();
            Files.write(folder.resolve(file.getKey()), content.value() instanceof List ? content.list(JsonValue::text)
                    : IntStream.rangeClosed(0, content.get("count").count()).mapToObj(n -> n == 0
                            ? content.get("header").text() : content.get("row").text().replace("{n}", "" + n))
                                    .toList());
        }
        Programs.run(Programs.assetc("build", "--manifest", folder.resolve("assets.toml")), "").succeeded();
        index = Index.open(folder.resolve("build"));
    }

    private void open(String world, boolean inRustFirst) {
        close();
        Path path = folder.resolve("s");
        if (inRustFirst) {
            Programs.run(Programs.assetc("world", "edit", world, "--save", path, "--manifest",
                    folder.resolve("assets.toml")), "");
        }
        save = Save.open(path, index.openWorld(world), index);
        list = new DrawList(index);
    }

    private long target(JsonValue step) {
        if (step.get("id").value() != null) {
            return Long.parseLong(step.get("id").text());
        }
        double[] at = step.get("at").numbers(0, 0);
        return Answers.all(save).stream().filter(object -> object.x() == at[0] && object.y() == at[1])
                .mapToLong(WorldObject::id).min().orElseThrow(AssertionError::new);
    }

    private Layer layer(String name) {
        return save.world().layer(name).orElseThrow(AssertionError::new);
    }

    private void edit(JsonValue step) {
        double x = step.get("x").number(0);
        double y = step.get("y").number(0);
        switch (step.get("do").text()) {
            case "switch" -> save.switchWorld(index.openWorld(step.get("world").text()));
            case "commit" -> save.commit();
            case "insert" -> save.insert(Placement.sprite(step.get("sprite").text(), x, y));
            case "move" -> save.moveTo(target(step), x, y);
            case "set" -> set(target(step), step);
            case "remove" -> save.remove(target(step));
            case "transfer" -> save.transfer(target(step), index.openWorld(step.get("world").text()), x, y);
            case "tile" -> save.setCell(layer(step.get("layer").text()), (int) step.get("column").number(),
                    (int) step.get("row").number(), (String) step.get("sprite").value(),
                            (long) step.get("value").number(0));
            case "value" -> step.get("value").optional(JsonValue::value).ifPresentOrElse(
                    value -> save.setValue(step.get("key").text(), value),
                            () -> save.removeValue(step.get("key").text()));
            default -> throw new AssertionError(step.value());
        }
    }

    private void set(long id, JsonValue step) {
        members(step).forEach((key, value) -> {
            switch (key) {
                case "sprite" -> save.setSprite(id, value.text());
                case "layer" -> save.setLayer(id, value.text());
                case "scale_x" -> save.scaleTo(id, value.number(), step.get("scale_y").number());
                case "flip_x" -> save.setFlip(id, value.bool(), step.get("flip_y").bool(false));
                case "properties" -> save.setAll(id, value.properties());
                default -> assertTrue(Set.of("do", "id", "at", "error", "scale_y", "flip_y").contains(key), key);
            }
        });
    }

    private void expect(JsonValue step) {
        members(step).forEach((key, expected) -> {
            if (!key.equals("do") && !key.equals("box")) {
                assertEquals(withDoubles(expected.value()), withDoubles(observe(key, step)), key);
            }
        });
    }

    private Object observe(String key, JsonValue step) {
        Map<String, Object> byLayer = new HashMap<>();
        return switch (key) {
            case "objects" -> objects(step);
            case "cells", "colliders" -> {
                members(step.get(key)).keySet().forEach(name -> byLayer.put(name, key.equals("cells") ? cells(name)
                        : save.colliders(layer(name), Rect.EVERYWHERE).stream().map(it -> edges(it.bounds()))
                                .toList()));
                yield byLayer;
            }
            case "quads" -> {
                list.update(save, VIEW, 0);
                yield IntStream.range(0, list.size())
                        .mapToObj(quad -> List.<Object>of(list.sprites().id(list.sprite(quad)),
                        list.vertices()[quad * DrawList.FLOATS_PER_QUAD] + VIEW.minX(),
                        list.vertices()[quad * DrawList.FLOATS_PER_QUAD + 1] + VIEW.minY())).toList();
            }
            case "values" -> save.values();
            case "orphans" -> save.orphans().size();
            case "uncommitted" -> save.uncommitted();
            case "orphaned_worlds" -> save.orphanedWorlds();
            case "orphaned_layers" -> save.orphanedLayers();
            case "missing_sprites" -> save.missingSprites();
            default -> throw new AssertionError(key);
        };
    }

    private List<List<Object>> cells(String name) {
        return save.cells(layer(name), Rect.EVERYWHERE).stream().map(cell -> List.of(cell.column(), cell.row(),
                cell.tile().sprite().map(Object.class::cast).orElse(cell.tile().value()))).toList();
    }

    private List<List<Object>> objects(JsonValue step) {
        double[] box = step.get("box").numbers(-1e300, -1e300, 1e300, 1e300);
        List<WorldObject> found = new ArrayList<>(save.query(new Rect(box[0], box[1], box[2], box[3])).toList());
        found.sort(Comparator.comparingDouble(WorldObject::x).thenComparingDouble(WorldObject::y));
        List<List<JsonValue>> expected = step.get("objects").list(object -> object.list(part -> part));
        List<List<Object>> described = new ArrayList<>();
        for (WorldObject it : found) {
            List<Object> parts = new ArrayList<>(Arrays.asList(it.sprite().orElse(null), it.x(), it.y()));
            if (described.size() < expected.size() && expected.get(described.size()).size() > 3) {
                Map<String, Object> fields = new HashMap<>(Map.of("id", "" + it.id(), "bounds", edges(it.bounds()),
                        "rotation", it.rotation(), "flip_x", it.flipX(), "layer", it.layer().orElse(""),
                        "properties", it.details().properties()));
                fields.keySet().retainAll(members(expected.get(described.size()).get(3)).keySet());
                parts.add(fields);
            }
            described.add(parts);
        }
        return described;
    }

    private static List<Double> edges(Rect rect) {
        return List.of(rect.minX(), rect.minY(), rect.maxX(), rect.maxY());
    }

    /** Makes 2 and 2.0 equal. */
    private static Object withDoubles(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(ScenarioTest::withDoubles).toList();
        } else if (value instanceof Map<?, ?> map) {
            return map.keySet().stream().collect(Collectors.toMap(key -> key, key -> withDoubles(map.get(key))));
        }
        return value instanceof Number number ? Double.valueOf(number.doubleValue() + 0.0) : value;
    }
}
