package assetc;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Java and Rust take turns to edit one save, while its world is rebuilt repeatedly. */
class SharedSaveTest {
    private static final List<String> SPRITES = List.of("crate", "tree", "fan", "gem");

    @TempDir
    Path folder;
    private final Map<Long, Spec> dropped = new TreeMap<>();
    private Random random;
    private Project project;
    private Model model;
    private long nextId = Rules.FIRST_INSERTED_ID;

    @Test
    void javaRustAndAModelAgreeWithYDown() throws IOException {
        takeTurns(YAxis.DOWN, 0);
    }

    @Test
    void javaRustAndAModelAgreeWithYUp() throws IOException {
        takeTurns(YAxis.UP, 1);
    }

    private void takeTurns(YAxis yAxis, int seed) throws IOException {
        random = new Random(seed);
        project = new Project(folder).withRandom(random, 500);
        project.yAxis = yAxis;
        model = new Model(project.build());
        int orphans = 0;
        for (int round = 0; round < 10; round++) {
            // The step is odd, so that each language is at some point the first to see each kind of patch.
            if (round % 3 != 0) {
                patch(round % 3 == 1);
                if (round % 4 == 1) {
                    checkReadOnly();
                }
            }
            if ((round + seed) % 2 == 0) {
                editInJava();
            } else {
                editInRust();
            }
            List<List<Object>> root = project.sql("SELECT hex(data) FROM nodes WHERE number = 0");
            try (Save save = project.open()) {
                check(save);
                assertEquals(model.orphans(), save.orphans());
                orphans += save.orphans().size();
                Answers.matchRust(save, project, random);
            }
            assertEquals(root, project.sql("SELECT hex(data) FROM nodes WHERE number = 0"),
                    "Java took a current save for stale");
        }
        assertTrue(orphans > 0);
        assertTrue((int) project.sql("SELECT count(*) FROM nodes").get(0).get(0) > 10);
    }

    /** No built object uses the gem, so resizing only the gem does not change the world's hash. */
    private void patch(boolean changesWorld) throws IOException {
        byte[] hash = project.world.hash();
        project.art.put("gem", project.art.get("gem") + 9);
        if (changesWorld) {
            project.art.put(Spec.pick(random, List.of("crate", "fan_2")), random.nextInt(1, 80));
            project.objects.putAll(dropped);
            dropped.clear();
            for (int count = 0; count < 40; count++) {
                long id = Spec.pick(random, List.copyOf(project.objects.keySet()));
                project.objects.get(id).keys.put("x", Spec.coordinate(random));
                project.objects.get(id).properties.put("hp", Spec.value(random));
                if (random.nextBoolean()) {
                    dropped.put(id, project.objects.remove(id));
                }
            }
        }
        assertEquals(changesWorld, !Arrays.equals(hash, project.build().world.hash()));
    }

    private void check(Save save) {
        List<WorldObject> all = Answers.all(save);
        model.check(all);
        Answers.matchScan(save, all, random);
        model.removed.forEach(id -> assertEquals(Optional.empty(), save.get(id)));
    }

    private void checkReadOnly() throws IOException {
        byte[] before = Files.readAllBytes(project.save);
        try (Save save = Save.openReadOnly(project.save, project.world, project.index)) {
            check(save);
        }
        assertArrayEquals(before, Files.readAllBytes(project.save));
    }

    private void editInJava() {
        try (Save save = project.open()) {
            for (int batch = 0; batch < 3; batch++) {
                for (int count = 0; count < 120; count++) {
                    edit(save);
                }
                if (batch < 2) {
                    save.commitAsync();
                }
            }
            // This reads all four sources: the world file, earlier commits, the commit in flight and later edits.
            check(save);
            save.commit();
            save.remove(model.ids().get(0));
        }
    }

    private void editInRust() {
        long first = nextId;
        String lines = Stream.generate(() -> Spec.write(edit(null), ":") + "\n").limit(360)
                .collect(Collectors.joining());
        String result = project.edit(lines).succeeded().lines().filter(line -> line.startsWith("{")).findFirst().get();
        assertEquals(LongStream.range(first, nextId).mapToObj(Long::toString).toList(),
                Programs.json(result).get("inserted").list(JsonValue::text));
    }

    /** Applies a random edit to the model, and to the save unless it is null. Returns the edit as assetc's input. */
    private Map<String, Object> edit(Save searchable) {
        Optional<Save> save = Optional.ofNullable(searchable);
        long id = Spec.pick(random, model.ids());
        int kind = random.nextInt(10);
        if (kind < 3) {
            Spec spec = Spec.random(random, SPRITES);
            save.ifPresent(it -> assertEquals(nextId, it.insert(spec.toPlacement())));
            model.insert(nextId++, spec);
            return spec.with("op", "insert");
        } else if (kind < 4) {
            save.ifPresent(it -> it.remove(id));
            model.removed.add(id);
            return Map.of("op", "remove", "id", id);
        } else if (kind < 6) {
            String name = Spec.pick(random, Spec.NAMES);
            Object value = random.nextInt(3) == 0 ? null : Spec.value(random);
            save.filter(it -> value == null).ifPresent(it -> it.unset(id, name));
            save.filter(it -> value != null).ifPresent(it -> it.set(id, name, value));
            model.change(id).properties.put(name, value);
            return Map.of("op", "set", "id", id, "properties", Collections.singletonMap(name, value));
        }
        double x = random.nextInt(50) == 0 ? -1e12 : Spec.coordinate(random);
        double y = Spec.coordinate(random);
        Map<String, Object> move = new HashMap<>(Map.of("x", x, "y", y));
        save.ifPresent(it -> it.moveTo(id, x, y));
        if (kind == 6) {
            move.put("rotation", Spec.angle(random));
            save.ifPresent(it -> it.rotateTo(id, (double) move.get("rotation")));
        }
        model.change(id).keys.putAll(move);
        move.putAll(Map.of("op", "move", "id", id));
        return move;
    }
}
