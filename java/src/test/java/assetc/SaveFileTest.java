package assetc;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests of opening a save: file names, locking, and the files that are rejected. */
class SaveFileTest {
    private static final String EDIT = "{\"op\":\"move\",\"id\":1,\"x\":5,\"y\":6}\n";

    @TempDir
    Path folder;
    private Project project;

    @BeforeEach
    void build() throws IOException {
        project = new Project(folder).withRandom(new Random(3), 30).build();
    }

    @Test
    void javaAndRustWriteTheSameBytes() throws IOException {
        Supplier<Object> contents = () -> Stream.of("SELECT type, name, sql FROM sqlite_master ORDER BY name",
                "SELECT * FROM pragma_application_id, pragma_user_version, pragma_journal_mode",
                "SELECT number, hex(data) FROM nodes").map(project::sql).toList();
        project.withRandom(new Random(4), 600).build().edit(EDIT + """
                {"op":"insert","sprite":"fan","x":1.5,"y":-2,"properties":{"hp":3}}
                {"op":"set","id":2,"layer":"top","flip_x":true,"flip_y":false,"scale":2}
                {"op":"value","key":"gold","value":12}
                """).succeeded();
        Object rust = contents.get();
        Files.delete(project.save);
        try (Save save = project.open()) {
            save.moveTo(1, 5, 6);
            save.insert(Placement.sprite("fan", 1.5, -2).property("hp", 3));
            save.setAll(2, Map.of());
            save.setLayer(2, "top");
            save.setFlip(2, true, false);
            save.scaleTo(2, 2, 2);
            save.setValue("gold", 12);
            save.commit();
        }
        assertEquals(rust, contents.get());
    }

    @Test
    void savesOfEveryFormatOpenAsInRust() throws IOException {
        Path data = Programs.REPOSITORY.resolve("tests/data");
        Index index = Index.open(data.resolve("format-1/output"));
        Path world = data.resolve("format-1/output/yard.world");
        for (String format : List.of("format-1", "format-2")) {
            Path path = Files.copy(data.resolve(format).resolve("yard.save"), folder.resolve(format));
            Supplier<List<WorldObject>> inRust = () -> Programs.run(Programs.assetc("world", "nearest", world, "--at",
                    "0,0", "--json", "--save", path), "").succeeded().lines().map(Programs::neighbour)
                    .map(Neighbour::object).sorted(Comparator.comparingLong(WorldObject::id)).toList();
            List<WorldObject> expected = inRust.get();
            try (Save reader = Save.openReadOnly(path, World.open(world), index)) {
                Answers.same(expected, Answers.all(reader));
            }
            assertEquals(-1, Files.mismatch(path, data.resolve(format).resolve("yard.save")));
            try (Save save = Save.open(path, World.open(world), index)) {
                Answers.same(expected, Answers.all(save));
                assertEquals(List.of(300.0, 6), List.of(save.get(1).orElseThrow().x(), expected.size()));
            }
            Answers.same(expected, inRust.get());
        }
    }

    @Test
    void javaLocksOutRustAndJava() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), project.save);
        try (Save save = project.open()) {
            Answers.refused(AssetException.Reason.BUSY, link, () -> Save.open(link, project.world));
            assertTrue(project.edit(EDIT).text().contains("open for writing"));
            assertEquals(project.world.get(1), save.get(1));
        }
        assertFalse(Files.exists(folder.resolve("slot.save-lock")));
        project.edit(EDIT).succeeded();
    }

    @Test
    void rustLocksOutJava() throws IOException {
        Process rust = project.command("edit", "--save", project.save).start();
        try {
            // This is more than a pipe holds, so when the write returns, Rust is applying edits and has the lock.
            rust.getOutputStream().write(EDIT.repeat(8000).getBytes(StandardCharsets.UTF_8));
            rust.getOutputStream().flush();
            Answers.refused(AssetException.Reason.BUSY, project.save, project::open);
        } finally {
            Programs.finish(rust, "").succeeded();
        }
        try (Save save = project.open()) {
            assertEquals(5, save.get(1).orElseThrow().x());
        }
    }

    @Test
    void aWriterWhoseLockWasDeletedDoesNotOverwriteAnother() throws IOException {
        try (Save save = project.open()) {
            Files.delete(folder.resolve("slot.save-lock"));
            project.edit(EDIT).succeeded();
            save.remove(1);
            Answers.refused(AssetException.Reason.CHANGED_ELSEWHERE, project.save, save::commit);
        }
        assertEquals(5, project.ask("get", 1).get(0).object().x());
    }

    @Test
    void aReaderSeesEachCommitUntilTheSaveIsRebasedOntoAnotherBuild() throws IOException {
        Answers.refused(AssetException.Reason.IO, project.save, () -> Save.openReadOnly(project.save, project.world));
        project.open().close();
        try (Save reader = Save.openReadOnly(project.save, project.world)) {
            project.edit(EDIT).succeeded();
            assertEquals(5, reader.get(1).orElseThrow().x());
            assertThrows(IllegalStateException.class, () -> reader.moveTo(1, 0, 0));
            assertThrows(IllegalStateException.class, reader::commit);
            project.objects.remove(2L);
            project.build().open().close();
            Answers.refused(AssetException.Reason.CHANGED_ELSEWHERE, project.save, () -> reader.get(1));
        }
    }

    @Test
    void oddNamesAreTakenAsTheyAre() throws IOException {
        for (String name : List.of("a?mode=ro&b", "a#b", "100%41", " a b ", "it's \"x\"", "caf\u00e9", ":memory:")) {
            Path path = Files.createDirectory(folder.resolve(name)).resolve(name);
            try (Save save = Save.open(path, project.world)) {
                save.moveTo(1, 5, 6);
                save.commit();
            }
            try (Stream<Path> files = Files.list(path.getParent())) {
                assertEquals(List.of(path), files.toList());
            }
            String found = Programs.run(project.command("get", 1, "--save", path), "").succeeded();
            assertEquals(5, Programs.neighbour(found).object().x());
        }
    }

    @Test
    void otherFilesAreRefusedAndLeftAlone() throws IOException {
        for (String text : List.of("x", "notes", "notes ".repeat(2000))) {
            Files.writeString(project.save, text);
            refusedAndUnchanged(AssetException.Reason.WRONG_FILE);
        }
        for (String sql : List.of("CREATE TABLE other (a)", "PRAGMA application_id = 7")) {
            Files.delete(project.save);
            project.sql(sql);
            refusedAndUnchanged(AssetException.Reason.WRONG_FILE);
        }
        Files.delete(project.save);
        project.edit(EDIT).succeeded();
        project.name = "sequel";
        project.build();
        refusedAndUnchanged(AssetException.Reason.OTHER_WORLD);
        project.sql("PRAGMA user_version = 3");
        refusedAndUnchanged(AssetException.Reason.NEWER);
        Answers.refused(AssetException.Reason.WRONG_FILE, folder, () -> Save.open(folder, project.world));
        Path lost = folder.resolve("no/such.save");
        Answers.refused(AssetException.Reason.IO, lost, () -> Save.open(lost, project.world));
    }

    @Test
    void aSpriteThatTheBuildHasLostKeepsItsFrame() throws IOException {
        WorldObject gem;
        try (Save save = project.open()) {
            gem = save.get(save.insert(Placement.sprite("gem", 1, 2))).orElseThrow();
            save.commit();
        }
        project.art.remove("gem");
        project.objects.remove(2L);
        Files.delete(folder.resolve("art/gem.png"));
        try (Save save = project.build().open()) {
            assertEquals(List.of("gem"), save.missingSprites());
            assertEquals(List.of(gem), save.at(1, 2).withSprite("gem").toList());
            save.remove(gem.id());
            save.commit();
        }
        try (Save save = Save.open(project.save, project.world)) {
            assertEquals(List.of(), save.missingSprites());
            long id = save.insert(Placement.sprite("tree", 0, 0));
            assertEquals(gem.id() + 1, id);
            assertEquals(project.index.frame("tree"), save.get(id).map(WorldObject::bounds));
        }
    }

    private void refusedAndUnchanged(AssetException.Reason reason) throws IOException {
        byte[] before = Files.readAllBytes(project.save);
        Answers.refused(reason, project.save, project::open);
        Answers.refused(reason, project.save, () -> Save.openReadOnly(project.save, project.world));
        assertArrayEquals(before, Files.readAllBytes(project.save));
        assertFalse(Files.exists(folder.resolve("slot.save-lock")));
    }
}
