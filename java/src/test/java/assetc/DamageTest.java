package assetc;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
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
import java.util.function.Supplier;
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
    void aFlippedBitGivesAnErrorOrTheRightAnswerBeforeAndAfterAPatch() throws IOException {
        byte[] intact = intactSave();
        int refused = flipBits(intact);
        project.objects.remove(3L);
        project.build();
        refused += flipBits(intact);
        assertTrue(refused > 200, refused + " were refused");
    }

    private int flipBits(byte[] intact) throws IOException {
        Supplier<Object> read = () -> {
            try (Save save = project.open()) {
                return List.of(answers(save), save.orphans());
            }
        };
        Files.write(project.save, intact);
        Object right = read.get();
        int refused = 0;
        for (int round = 0; round < 250 * EFFORT; round++) {
            byte[] bytes = intact.clone();
            int at = random.nextInt(bytes.length);
            bytes[round % 4 > 0 ? at : at & -4096 | random.nextInt(16)] ^= (byte) (1 << random.nextInt(8));
            Files.write(project.save, bytes);
            try {
                assertEquals(right, read.get());
            } catch (AssetException e) {
                assertArrayEquals(bytes, Files.readAllBytes(project.save));
                refused++;
            }
        }
        return refused;
    }

    @Test
    void aLostRowIsDamageAndNothingMoreIsWritten() throws IOException {
        byte[] intact = intactSave();
        for (List<Object> row : project.sql("SELECT number FROM nodes")) {
            Files.write(project.save, intact);
            project.sql("DELETE FROM nodes WHERE number = " + row.get(0));
            Answers.refused(AssetException.Reason.DAMAGED, project.save, () -> {
                try (Save save = project.open()) {
                    assertThrows(AssetException.class, save::verify);
                    save.setValue("gold", 1);
                    save.commit();
                }
            });
        }
    }

    @Test
    void inconsistentRecordsWithValidChecksumsThrowOnlyAssetException() throws IOException {
        byte[] intact = intactSave();
        project.objects.remove(3L);
        project.build();
        int refused = 0;
        for (int round = 0; round < 150 * EFFORT; round++) {
            Files.write(project.save, intact);
            try (Database database = new Database(project.save, false, FileErrors.save(project.save))) {
                Transaction.run(database, Root.read(database), this::changeRecords);
            }
            try (Save save = project.open()) {
                answers(save);
            } catch (AssetException e) {
                refused++;
            }
        }
        assertTrue(refused > 20, refused + " were refused");
    }

    private void changeRecords(Transaction transaction) {
        transaction.scan(new byte[0], (key, record) -> {
            byte[] bytes = record.readRest();
            if (random.nextInt(100) == 0) {
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                transaction.put(key.readRest(), bytes);
            }
        });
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
