package assetc;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class EditTest {
    @TempDir
    Path folder;
    private final Random random = new Random(4);
    private Project project;

    @BeforeEach
    void build() throws IOException {
        project = new Project(folder).withRandom(random, 300).build();
    }

    @Test
    void aBadEditChangesNothing() {
        List<Point> two = List.of(new Point(0, 0), new Point(1, 1));
        try (Save save = project.open()) {
            Stream.<Supplier<Placement>>of(() -> Placement.sprite("ghost", 0, 0), () -> Placement.sprite("", 0, 0),
                    () -> Placement.sprite("gem", 2e15, 0), () -> Placement.sprite("gem", 0, 0).size(-1, 1),
                    () -> Placement.sprite("gem", 0, 0).points(two), () -> Placement.shape(Shape.ELLIPSE, 0, 0),
                    () -> Placement.sprite("gem", 0, 0).name("\ud800"),
                    () -> Placement.shape(Shape.POINT, 0, 0).size(1, 1),
                    () -> Placement.shape(Shape.POLYGON, 0, 0).points(two))
                    .forEach(bad -> assertThrows(IllegalArgumentException.class, () -> save.insert(bad.get())));
            for (Object bad : List.of(Double.NaN, Float.POSITIVE_INFINITY, "\udc00", 'c', "x".repeat(1 << 24))) {
                assertThrows(IllegalArgumentException.class, () -> save.setAll(1, Map.of("a", 1, "b", bad)));
            }
            assertThrows(IllegalArgumentException.class, () -> save.unset(1, "\ud800"));
            assertThrows(IllegalArgumentException.class, () -> save.moveTo(1, 0, Double.NaN));
            assertThrows(IllegalArgumentException.class, () -> save.rotateTo(1, 1e16));
            assertThrows(NoSuchElementException.class, () -> save.remove(300));
            assertThrows(IllegalStateException.class, () -> save.query(Rect.EVERYWHERE).forEach(hit -> save.remove(1)));
            assertThrows(IllegalStateException.class, () -> save.query(Rect.EVERYWHERE).forEach(hit -> save.commit()));
            assertEquals(0, save.uncommitted());
            Answers.same(Answers.all(project.world), Answers.all(save));
            assertEquals(Rules.FIRST_INSERTED_ID, save.insert(Placement.sprite("gem", 0, 0)));
            save.remove(1);
            assertThrows(NoSuchElementException.class, () -> save.moveTo(1, 0, 0));
        }
    }

    @Test
    void aClosedSaveSaysSo() {
        Save save = project.open();
        save.close();
        save.close();
        List.<Executable>of(() -> save.get(1), () -> save.at(0, 0).count(), () -> save.moveTo(1, 0, 0), save::commit)
                .forEach(call -> assertThrows(IllegalStateException.class, call));
    }

    @Test
    void propertiesAreStoredInTheOrderOfTheirBytes() {
        try (Save save = project.open()) {
            long id = save.insert(Placement.sprite("gem", -0.0, 0).property("\ud83d\ude00", 1.5f));
            save.setAll(id, Map.of("\uff21", 2, "a", "\0"));
            save.commit();
            WorldObject found = save.get(id).orElseThrow();
            assertEquals(List.of("\0", 2L, 1.5), List.copyOf(found.details().properties().values()));
            assertEquals(project.ask("get", id).get(0).object(), found);
        }
    }

    @Test
    void searchesAndEditsContinueDuringACommit() {
        try (Save save = project.open(); Database other = new Database(project.save, false, FileErrors.save(folder))) {
            other.execute("BEGIN IMMEDIATE");
            save.moveTo(1, 5, 5);
            save.moveTo(2, 6, 6);
            CompletableFuture<Void> commit = save.commitAsync();
            save.moveTo(1, 7, 7);
            save.remove(3);
            List<WorldObject> during = Answers.all(save);
            assertTrue(save.isCommitting());
            other.execute("ROLLBACK");
            commit.join();
            assertEquals(List.of(7.0, 6.0, 299), List.of(during.get(1).x(), during.get(2).x(), during.size()));
            Answers.matchScan(save, during, random);
            assertEquals(2, save.uncommitted());
            assertEquals(5, project.ask("get", 1).get(0).object().x());
        }
    }

    @Test
    void aFailedCommitLosesNothing() throws IOException {
        List<WorldObject> edited;
        try (Save save = project.open()) {
            save.remove(9);
            save.commit();
            project.sql("CREATE TRIGGER fault BEFORE UPDATE ON nodes BEGIN SELECT json('{'); END");
            save.moveTo(1, 5, 5);
            save.insert(Placement.sprite("gem", 0, 0));
            assertThrows(AssetException.class, save::commit);
            save.moveTo(2, 6, 6);
            CompletableFuture<Void> commit = save.commitAsync();
            save.moveTo(1, 7, 7);
            assertTrue(assertThrows(CompletionException.class, commit::join).getCause() instanceof AssetException);
            assertEquals(3, save.uncommitted());
            assertEquals(project.world.get(1).orElseThrow(), project.ask("get", 1).get(0).object());
            edited = Answers.all(save);
            assertEquals(List.of(7.0, 6.0, 300), List.of(edited.get(1).x(), edited.get(2).x(), edited.size()));
            project.sql("DROP TRIGGER fault");
            save.commit();
        }
        Save save = project.open();
        Answers.same(edited, Answers.all(save));
        Files.delete(folder.resolve("slot.save-lock"));
        project.edit("{\"op\":\"remove\",\"id\":2}").succeeded();
        save.remove(1);
        save.commitAsync();
        Answers.refused(AssetException.Reason.CHANGED_ELSEWHERE, project.save, save::close);
    }

    @Test
    void otherThreadsSeeEachObjectOnceWhileAllMoveAndCommit() {
        try (Save save = project.open()) {
            CompletableFuture<Void> game = CompletableFuture.runAsync(() -> {
                for (int frame = 0; frame < 60; frame++) {
                    LongStream.range(0, 300).filter(id -> random.nextBoolean())
                            .forEach(id -> save.moveTo(id, Spec.coordinate(random), Spec.coordinate(random)));
                    if (frame % 3 == 0) {
                        save.commitAsync();
                    }
                }
            });
            do {
                assertArrayEquals(LongStream.range(0, 300).toArray(),
                        Answers.all(save).stream().mapToLong(WorldObject::id).toArray());
            } while (!game.isDone());
            game.join();
            Answers.matchScan(save, Answers.all(save), random);
        }
    }
}
