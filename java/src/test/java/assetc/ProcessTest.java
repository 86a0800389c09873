package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that need a separate process. */
class ProcessTest {
    @TempDir
    Path folder;

    @Test
    void aKilledWriterLosesNoCommitAndLeavesNoPartialCommit() throws IOException, InterruptedException {
        Random random = new Random(5);
        Project project = new Project(folder);
        LongStream.range(0, 200).forEach(
                id -> project.objects.put(id, new Spec(Map.of("sprite", "crate", "x", 0.0, "y", 0.0))));
        project.build();
        long known = 0;
        for (int round = 0; round < 24; round++) {
            Process writer = Programs.java(Programs.classPath(), CrashWriter.class.getName(), project.file,
                    project.save).start();
            BufferedReader lines = writer.inputReader();
            // A third are killed while they open the save, or soon after.
            boolean isEarly = round % 3 == 0;
            try {
                for (int line = 0; line < (isEarly ? 1 : 2); line++) {
                    known = Math.max(known, Long.parseLong(lines.readLine()));
                }
                TimeUnit.MICROSECONDS.sleep(random.nextInt(isEarly ? 200_000 : 60_000));
            } finally {
                // Unlike Process.destroyForcibly(), this leaves the output readable.
                writer.toHandle().destroyForcibly();
                writer.waitFor();
            }
            long acknowledged = lines.lines().mapToLong(Long::parseLong).reduce(known, Math::max);
            if (round % 2 == 1) {
                project.edit("").succeeded();
            }
            try (Save save = project.open()) {
                List<WorldObject> all = Answers.all(save);
                known = all.size() - 200;
                assertTrue(known == acknowledged || known == acknowledged + 1, known + " after " + acknowledged);
                for (WorldObject object : all.subList(0, 200)) {
                    assertEquals(known, object.x());
                    assertEquals(Optional.of(object), save.get(object.id()));
                }
            }
        }
        assertTrue(known >= 16);
    }

    @Test
    void theExampleFindsThingsWhereItLeftThem() {
        Path build = folder.resolve("build");
        Path path = folder.resolve("wander.save");
        Programs.run(Programs.assetc("build", "--manifest", Programs.REPOSITORY.resolve("assets.toml"), "--no-cache",
                "--out", build), "").succeeded();
        String text = Programs.run(Programs.java(Programs.classPath(), "examples/Wander.java", build, path), "")
                .succeeded();
        Path file = build.resolve(Index.open(build).world("overworld").file());
        long pushed = Programs.run(Programs.assetc("world", "query", file, "--save", path, "--json",
                "--box=-9999,-9999,9999,9999"), "").succeeded().lines().filter(line -> line.contains("pushes")).count();
        assertTrue(pushed > 5 && text.contains("all " + pushed + " are where they were left"), text);
    }

    @Test
    void withoutTheDriverAWorldIsReadAndASaveSaysWhatIsMissing() throws IOException {
        Project project = new Project(folder).build();
        String path = Stream.of(Programs.classPath().split(File.pathSeparator)).filter(jar -> !jar.contains("sqlite"))
                .collect(Collectors.joining(File.pathSeparator));
        String text = Programs.run(Programs.java(path, CrashWriter.class.getName(), project.file, project.save), "")
                .text();
        assertTrue(text.startsWith("0") && text.contains("put org.xerial:sqlite-jdbc on the class path"), text);
        assertFalse(Files.exists(project.save));
    }
}
