package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorldTest {
    @TempDir
    Path folder;
    private final Random random = new Random(1);

    @Test
    void resultsMatchRust() throws IOException {
        for (int count : new int[] {0, 1, 17, 256, 1500, 1501}) {
            Project project = new Project(folder).withRandom(random, count);
            project.yAxis = YAxis.values()[count % 2];
            if (count > 1000) {
                project.objects.get(7L).keys.put("x", 1e12);
                LongStream.range(20, 60).forEach(id -> project.objects.put(id, project.objects.get(19L)));
            }
            World world = project.build().world;
            assertEquals(List.of("test", "main", (long) count, project.yAxis),
                    List.of(world.project(), world.name(), world.size(), world.yAxis()));
            List<WorldObject> all = Answers.all(world);
            new Model(project).check(all);
            assertEquals(all.stream().map(WorldObject::bounds).reduce(Rect::union), world.bounds());
            assertEquals(Optional.empty(), world.get(count));
            assertEquals(Optional.empty(), world.get(-1));
            Answers.matchScan(world, all, random);
            Answers.matchRust(world, project, random);
        }
    }

    @Test
    void eachSetOfColumnsIsRead() throws IOException {
        for (int columns = 0; columns < 8; columns++) {
            Project project = new Project(folder);
            Spec spec = new Spec(Map.of("sprite", "tree", "x", 3.0, "y", 4.0));
            spec.keys.putAll((columns & 1) == 0 ? Map.of() : Map.of("rotation", 10.0));
            spec.keys.putAll((columns & 2) == 0 ? Map.of() : Map.of("scale_y", 3.0));
            spec.keys.putAll((columns & 4) == 0 ? Map.of() : Map.of("name", "oak"));
            LongStream.range(0, 20).forEach(id -> project.objects.put(id, spec));
            new Model(project.build()).check(Answers.all(project.world));
        }
    }

    @Test
    void oddSearchesFindNothingOrEverything() throws IOException {
        Project project = new Project(folder).withRandom(random, 40).build();
        double far = Double.POSITIVE_INFINITY;
        try (Save save = project.open()) {
            save.moveTo(1, 5, 5);
            save.commit();
            save.moveTo(2, 6, 6);
            for (Searchable searchable : List.of(project.world, save)) {
                assertEquals(0, searchable.query(new Rect(900, 900, -900, -900)).count());
                assertEquals(0, searchable.at(Double.NaN, 0).count() + searchable.within(0, 0, -1).count());
                assertEquals(40, searchable.query(new Rect(-far, -far, far, far)).count());
                assertEquals(40, searchable.within(0, 0, far).count());
                assertEquals(40, searchable.nearest(far, 0).first(99).size());
                assertEquals(Optional.empty(), searchable.nearest(0, Double.NaN).first());
                assertEquals(Optional.empty(), searchable.nearest(0, 0).upTo(Double.NaN).first());
                assertEquals(List.of(), searchable.nearest(0, 0).first(0));
                assertEquals(9, searchable.query(Rect.EVERYWHERE).filter(hit -> hit.id() == 9).findAny().get().id());
            }
        }
    }

    @Test
    void aBufferIsSearchedByManyThreads() throws IOException {
        Project project = new Project(folder).withRandom(random, 400).build();
        byte[] bytes = Files.readAllBytes(project.file);
        ByteBuffer buffer = ByteBuffer.allocate(bytes.length + 3).position(3).put(bytes).position(3);
        World world = World.of(buffer);
        List<WorldObject> all = Answers.all(project.world);
        IntStream.range(0, 4).mapToObj(seed -> CompletableFuture.runAsync(
                () -> Answers.matchScan(world, all, new Random(seed)), work -> new Thread(work).start()))
                .toList().forEach(CompletableFuture::join);
        assertEquals(3, buffer.position());
    }

    @Test
    void aVisitorCostsNoAllocationForEachHit() throws IOException {
        Project project = new Project(folder).withRandom(random, 2000).build();
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        double[] sum = {0};
        Consumer<Hit> visitor = hit -> sum[0] += hit.x() + hit.rotation() + hit.sprite().orElse("").length();
        try (Save save = project.open()) {
            LongStream.range(0, 1000).forEach(id -> save.moveTo(id, id, 0));
            for (Searchable searchable : List.of(project.world, save)) {
                Search search = searchable.within(0, 0, 1e6);
                search.forEach(visitor);
                long before = threads.getCurrentThreadAllocatedBytes();
                search.forEach(visitor);
                long allocated = threads.getCurrentThreadAllocatedBytes() - before;
                assertTrue(allocated < 4 * search.count(), allocated + " bytes");
            }
        }
    }

    @Test
    void sectionsAreReadPast2GibAndAcrossTheEdgesOfWindows() throws IOException {
        Project project = new Project(folder).withRandom(random, 1500).build();
        ByteBuffer small = ByteBuffer.wrap(Files.readAllBytes(project.file)).order(ByteOrder.LITTLE_ENDIAN);
        // Every section except the names starts one block before a window's edge, so that records straddle it.
        long body = (5L << 30) + (1 << 20);
        ByteBuffer checksums = ByteBuffer.allocate((int) (body / 1024)).order(ByteOrder.LITTLE_ENDIAN);
        int ofZeros = DamageTest.checksum(new byte[4096], 0);
        while (checksums.hasRemaining()) {
            checksums.putInt(ofZeros);
        }
        Path path = folder.resolve("large.world");
        try (RandomAccessFile large = new RandomAccessFile(path.toFile(), "rw")) {
            small.putLong(104 + 24 * 9, body).putLong(112 + 24 * 9, checksums.capacity());
            // These are the numbers of the header's block, and of the sections that a world of objects has.
            int[] sections = {0, 2, 3, 4, 6, 7};
            for (int window = 5; window >= 0; window--) {
                int entry = 104 + 24 * sections[window];
                int from = window == 0 ? 0 : (int) small.getLong(entry);
                long length = window == 0 ? 1 : small.getLong(entry + 8);
                long to = window == 0 ? 0 : ((long) window << 30) - 4096;
                for (int at = 0; at < length; at += 4096) {
                    large.seek(to + at);
                    large.write(small.array(), from + at, 4096);
                    checksums.putInt((int) ((to + at) / 1024), DamageTest.checksum(small.array(), from + at));
                }
                if (window > 0) {
                    small.putLong(entry, to);
                }
            }
            large.seek(body);
            large.write(checksums.array());
        }
        World world = World.open(path);
        Answers.same(Answers.all(project.world), Answers.all(world));
        Answers.matchScan(world, Answers.all(project.world), random);
        String found = Programs.run(Programs.assetc("world", "get", path, 99, "--json"), "").succeeded();
        assertEquals(Optional.of(Programs.neighbour(found).object()), world.get(99));
    }

    @Test
    void objectsEnterAViewOnceAndLeaveItOnce() throws IOException {
        try (Save save = new Project(folder).withRandom(random, 600).build().open()) {
            View view = new View();
            Set<Long> inPlay = new TreeSet<>();
            for (int frame = 0; frame < 120; frame++) {
                save.moveTo(random.nextInt(600), Spec.coordinate(random), 0);
                Rect inner = frame == 60 ? Rect.EVERYWHERE : Rect.point(20 * frame - 1200, 0).grown(200);
                Rect outer = inner.grown(frame % 2 * 90);
                List<WorldObject> found = Answers.byId(save.query(outer).stream());
                Set<Long> ids = found.stream().map(WorldObject::id).collect(Collectors.toSet());
                assertThrows(ArithmeticException.class,
                        () -> view.update(save.query(Rect.EVERYWHERE).filter(hit -> 1 / (hit.id() - 300) < 2)));
                View.Change change =
                        frame % 2 == 0 ? view.update(save.query(outer)) : view.update(save.query(outer), inner);
                assertEquals(found.stream().filter(one -> !inPlay.contains(one.id()) && one.bounds().meets(inner))
                        .toList(), change.entered());
                assertEquals(inPlay.stream().filter(id -> !ids.contains(id)).toList(), change.left());
                change.entered().forEach(object -> inPlay.add(object.id()));
                change.left().forEach(inPlay::remove);
                assertEquals(List.copyOf(inPlay), LongStream.of(view.ids()).boxed().toList());
            }
        }
    }
}
