package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests with damaged files. Any exception other than AssetException fails them. */
class DamageTest {
    @TempDir
    Path folder;
    /** This multiplies the number of mutations to try. */
    private static final int EFFORT = Integer.getInteger("assetc.mutations", 1);
    private final Random random = new Random(2);
    private Project project;

    @BeforeEach
    void build() throws IOException {
        project = new Project(folder).withRandom(random, 120).build();
    }

    static int checksum(byte[] bytes, int start) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes, start, 4096);
        return (int) checksum.getValue();
    }

    /** Overwrites a word of a world's header or of one of its sections, and puts the checksum right. */
    static void mutate(ByteBuffer bytes, Random random) {
        int body = (int) bytes.getLong(104 + 24 * 9);
        int section = random.nextInt(10);
        long length = bytes.getLong(112 + 24 * section);
        int at = section == 9 || length == 0 ? random.nextInt(336)
                : (int) (bytes.getLong(104 + 24 * section) + random.nextLong(length));
        bytes.putInt(at & -4, Spec.pick(random, List.of(-1, 0, 5, 1 << 31, -1 >>> 1, random.nextInt())));
        bytes.putInt(body + at / 4096 * 4, checksum(bytes.array(), at & -4096));
    }

    private static List<Object> answers(Searchable searchable) {
        return List.of(Answers.all(searchable), searchable.nearest(0, 0).first(20),
                searchable.within(9, 9, 300).count(),
                LongStream.range(0, 120).mapToObj(searchable::get).toList());
    }

    @Test
    void aDamagedWorldGivesAnErrorOrTheRightAnswer() throws IOException {
        List<Object> right = answers(project.world);
        byte[] intact = Files.readAllBytes(project.file);
        for (int round = 0; round < 600; round++) {
            byte[] bytes = intact.clone();
            bytes[random.nextInt(round % 3 == 0 ? 336 : bytes.length)] ^= (byte) random.nextInt(1, 256);
            assertThrows(AssetException.class, () -> World.of(ByteBuffer.wrap(bytes)).verify());
            try {
                assertEquals(right, answers(World.of(ByteBuffer.wrap(bytes))));
            } catch (AssetException e) {
                assertTrue(e.getMessage().startsWith("the world in memory: "));
            }
            int length = random.nextInt(round % 2 == 0 ? 300 : intact.length);
            assertThrows(AssetException.class, () -> World.of(ByteBuffer.wrap(intact, 0, length)));
        }
    }

    @Test
    void anInconsistentWorldWithValidChecksumsThrowsOnlyAssetException() throws IOException {
        byte[] intact = Files.readAllBytes(project.file);
        int refused = 0;
        for (int round = 0; round < 3000 * EFFORT; round++) {
            ByteBuffer bytes = ByteBuffer.wrap(intact.clone()).order(ByteOrder.LITTLE_ENDIAN);
            mutate(bytes, random);
            try {
                answers(World.of(bytes));
            } catch (AssetException e) {
                refused++;
            }
        }
        assertTrue(refused > 500, refused + " were refused");
    }

    @Test
    void whatIsNotAWorldIsRefused() throws IOException {
        byte[] newer = Files.readAllBytes(project.file);
        newer[8] = 3;
        Path path = folder.resolve("other");
        Answers.refused(AssetException.Reason.IO, path, () -> World.open(path));
        Answers.refused(AssetException.Reason.WRONG_FILE, folder, () -> World.open(folder));
        Answers.refused(AssetException.Reason.WRONG_FILE, path, () -> World.open(Files.createFile(path)));
        Answers.refused(AssetException.Reason.NEWER, path, () -> World.open(Files.write(path, newer)));
    }

    @Test
    void aDamagedSaveThrowsOnlyAssetException() throws IOException {
        byte[] intact = intactSave();
        int refused = 0;
        for (int round = 0; round < 250 * EFFORT; round++) {
            byte[] bytes = intact.clone();
            for (int count = 0; count < 6; count++) {
                int at = random.nextInt(bytes.length);
                bytes[random.nextBoolean() ? at : at & -4096 | random.nextInt(16)] = (byte) random.nextInt();
            }
            Files.write(project.save, bytes);
            try (Save save = project.open()) {
                answers(save);
                save.insert(Placement.sprite("gem", 0, 0));
                save.commit();
            } catch (AssetException e) {
                refused++;
            }
        }
        assertTrue(refused > 50, refused + " were refused");
    }

    @Test
    void rowsThatContradictTheFormatAreDamage() throws IOException {
        byte[] intact = intactSave();
        for (String sql : List.of("DELETE FROM save", "DELETE FROM buckets", "DELETE FROM frames", "DROP TABLE hidden",
                "UPDATE buckets SET entries = CAST(entries || x'00' AS BLOB)", "UPDATE buckets SET entries = x''",
                "UPDATE hidden SET slots = x'00'", "UPDATE changes SET x = 'far'", "UPDATE changes SET y = 1e300",
                "UPDATE changes SET details = x'ffffffff'", "UPDATE changes SET shape = 9",
                "UPDATE save SET next_id = 4")) {
            Files.write(project.save, intact);
            project.sql(sql);
            Answers.refused(AssetException.Reason.DAMAGED, project.save, () -> {
                try (Save save = project.open()) {
                    Answers.all(save).forEach(object -> save.get(object.id()));
                    save.insert(Placement.sprite("gem", 0, 0));
                }
            });
        }
    }

    private byte[] intactSave() throws IOException {
        try (Save save = project.open()) {
            for (int id = 0; id < 60; id++) {
                save.set(id, "hp", id);
                save.insert(Spec.random(random, Project.SPRITES).toPlacement());
            }
            save.commit();
        }
        return Files.readAllBytes(project.save);
    }
}
