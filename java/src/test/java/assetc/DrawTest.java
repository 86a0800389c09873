package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Draw lists, cells and colliders, against those of the assetc program. */
class DrawTest {
    @TempDir
    Path folder;
    private final Random random = new Random(3);

    private Index build(String profile) {
        Path manifest = Programs.REPOSITORY.resolve("tests/data/levels/drawn/assets.toml");
        Programs.run(Programs.assetc("build", "--manifest", manifest, "--no-cache", "--profile", profile,
                "--out", folder.resolve("out")), "").succeeded();
        return Index.open(folder.resolve("out"));
    }

    private List<JsonValue> ask(String verb, String world, Rect area, Object... more) {
        String box = area.minX() + "," + area.minY() + "," + area.maxX() + "," + area.maxY();
        Stream<Object> start = Stream.of("world", verb, world, "--out", folder.resolve("out"), "--box", box);
        return Programs.run(Programs.assetc(Stream.concat(start, Stream.of(more)).toArray()), "").succeeded().lines()
                .map(Programs::json).toList();
    }

    private Rect randomArea() {
        return Rect.point(random.nextDouble(-60, 120), random.nextDouble(-60, 90)).grown(random.nextDouble(40, 200));
    }

    private static void assertSameQuads(List<JsonValue> expected, DrawList list) {
        assertEquals(expected.size(), list.size());
        for (int quad = 0; quad < list.size(); quad++) {
            JsonValue json = expected.get(quad);
            int color = json.get("color").list(JsonValue::count).stream().reduce(0, (all, code) -> all << 8 | code);
            long object = json.get("object").optional(id -> Long.parseLong(id.text())).orElse(DrawList.NO_OBJECT);
            assertEquals(List.of(json.get("sprite").text(), json.get("page").count(), json.get("layer").count(), color,
                    object), List.of(list.sprites().id(list.sprite(quad)), list.page(quad), list.layer(quad),
                    list.color(quad), list.object(quad)));
            for (int part = 0; part < DrawList.FLOATS_PER_QUAD; part++) {
                JsonValue pair = json.get(part % 4 < 2 ? "corners" : "uv").list(item -> item).get(part / 4);
                assertEquals(pair.numbers(0, 0)[part % 2], list.vertices()[16 * quad + part], 1e-4, json.toString());
            }
        }
    }

    @Test
    void drawListsMatchRust() {
        int quads = 0;
        for (String profile : List.of("default", "small", "paged")) {
            Index index = build(profile);
            DrawList list = new DrawList(index);
            for (String name : index.worlds().keySet()) {
                World world = index.openWorld(name);
                for (int round = 0; round < 4; round++) {
                    Rect area = randomArea();
                    double seconds = random.nextDouble(3);
                    list.update(world, area, seconds);
                    assertSameQuads(ask("quads", name, area, "--seconds", seconds), list);
                    quads += list.size();
                }
            }
        }
        assertTrue(quads > 5000, quads + " quads");
    }

    @Test
    void pagesMatchRust() {
        Index index = build("paged");
        List<String> files = index.pages().stream().map(Index.Page::color).toList();
        int partial = 0;
        for (String name : index.worlds().keySet()) {
            World world = index.openWorld(name);
            List<Integer> all = new PageView(index).update(world, Rect.point(0, 0).grown(5000), 0).fetch();
            assertEquals(index.worldPages(name), all, name);
            for (int round = 0; round < 6; round++) {
                Rect area = Rect.point(random.nextDouble(-60, 200), random.nextDouble(-90, 150)).grown(9);
                double margin = random.nextDouble(20);
                PageView view = new PageView(index);
                List<Integer> fetched = view.update(world, area, margin).fetch().stream().sorted().toList();
                assertEquals(ask("pages", name, area, "--json", "--margin", margin).stream()
                        .map(row -> files.indexOf(row.get("file").text())).toList(), fetched, name + " " + area);
                assertEquals(new PageView.Change(List.of(), List.of()), view.update(world, area, margin));
                partial += fetched.isEmpty() || fetched.equals(all) ? 0 : 1;
            }
        }
        assertTrue(partial > 10, partial + " views needed some of their world's pages");
    }

    @Test
    void aSaveIsDrawnWithItsChanges() {
        Index index = build("default");
        Path path = folder.resolve("slot.save");
        Rect area = Rect.point(0, 0).grown(150);
        DrawList list = new DrawList(index);
        try (Save save = Save.open(path, index.openWorld("up"), index)) {
            save.query(area).toList().forEach(object -> save.moveTo(object.id(), object.x(), -object.y()));
            save.insert(Placement.sprite("spin", 3, 4).layer("things"));
            save.commit();
            list.update(save, area, 0.1);
        }
        assertSameQuads(ask("quads", "up", area, "--seconds", 0.1, "--save", path), list);
    }

    @Test
    void cellsAndCollidersMatchRust() {
        Index index = build("default");
        for (String name : index.worlds().keySet()) {
            World world = index.openWorld(name);
            Rect area = Rect.point(random.nextDouble(40), random.nextDouble(20)).grown(130);
            List<Object> cells = new ArrayList<>();
            List<Object> colliders = new ArrayList<>();
            for (Layer layer : world.layers()) {
                for (Cell cell : world.cells(layer, area)) {
                    Rect bounds = layer.grid().orElseThrow().cellBounds(cell.column(), cell.row());
                    cell.tile().sprite().ifPresent(sprite -> cells.add(List.of(layer.name(), sprite, bounds)));
                    int[] found = layer.grid().orElseThrow().cellAt(bounds.minX() + 8, bounds.minY() + 7);
                    assertEquals(List.of(cell.column(), cell.row()), List.of(found[0], found[1]));
                }
                world.colliders(layer, area).forEach(collider -> colliders.add(List.of(collider.bounds(),
                        collider.shape().name().toLowerCase(Locale.ROOT), collider.points().size())));
            }
            assertTrue(cells.size() > 5 && !colliders.isEmpty(), name);
            assertEquals(ask("tiles", name, area, "--json").stream().filter(row -> row.get("sprite").value() != null)
                    .map(row -> List.of(row.get("layer").text(), row.get("sprite").text(), row.rect())).toList(),
                    cells);
            assertEquals(ask("colliders", name, area, "--json").stream().map(row -> List.of(row.rect(),
                    row.get("shape").text(), row.get("points").list(point -> point).size())).toList(), colliders);
        }
        World cave = index.openWorld("cave");
        Layer walls = cave.layer("Walls").orElseThrow();
        assertEquals(List.of(2L, "lava", 3L), List.of(cave.valueAt(walls, 3, 5),
                cave.tileAt(walls, 3, 5).orElseThrow().className(), cave.levels().get(0).properties().get("depth")));
    }

    @Test
    void aListAllocatesNothingInASteadyState() {
        Index index = build("default");
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        DrawList list = new DrawList(index);
        for (String name : index.worlds().keySet()) {
            World world = index.openWorld(name);
            long allocated = 0;
            for (int pass = 0; pass < 4; pass++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int step = -300; step < 300; step++) {
                    list.update(world, step - 150, step - 100, step + 150, step + 100, step / 60.0);
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertTrue(allocated < 600, name + " took " + allocated + " bytes in 600 frames");
        }
        list.setLimit(5);
        assertEquals(AssetException.Reason.VIEW_TOO_LARGE, assertThrows(AssetException.class,
                () -> list.update(index.openWorld("square"), randomArea(), 0)).reason());
        assertEquals(0, list.size());
    }

    @Test
    void inconsistentLevelsAndCellsThrowOnlyAssetException() throws IOException {
        Index index = build("default");
        byte[] intact = Files.readAllBytes(folder.resolve("out").resolve(index.world("up").file()));
        DrawList list = new DrawList(index);
        list.setLimit(10_000);
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            ByteBuffer bytes = ByteBuffer.wrap(intact.clone()).order(ByteOrder.LITTLE_ENDIAN);
            DamageTest.mutate(bytes, random);
            try {
                World world = World.of(bytes);
                list.update(world, Rect.point(0, 0).grown(300), 0);
                world.layers().forEach(layer -> world.colliders(layer, Rect.EVERYWHERE));
            } catch (AssetException e) {
                refused++;
            }
        }
        assertTrue(refused > 200, refused + " were refused");
    }
}
