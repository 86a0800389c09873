package assetc;

import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A bitmap of the world file's slots whose objects the save has changed or removed. */
final class HiddenSlots {
    /** The number of slots per row. Nearby slots are nearby in the world, so a search reads few rows. */
    private static final int SLOTS_PER_ROW = 4096;
    private static final byte[] NONE = new byte[SLOTS_PER_ROW / 8];

    private final Database database;
    private long lastRun = -1;
    private byte[] lastBits;

    HiddenSlots(Database database) {
        this.database = database;
    }

    boolean has(long slot) {
        if (slot / SLOTS_PER_ROW != lastRun) {
            lastBits = read(database, slot / SLOTS_PER_ROW);
            lastRun = slot / SLOTS_PER_ROW;
        }
        return (lastBits[(int) (slot % SLOTS_PER_ROW / 8)] >> slot % 8 & 1) != 0;
    }

    static void hide(Database database, List<Long> slots) {
        slots.stream().collect(Collectors.groupingBy(slot -> slot / SLOTS_PER_ROW, TreeMap::new, Collectors.toList()))
                .forEach((run, rowSlots) -> {
                    byte[] old = read(database, run);
                    byte[] bits = old.clone();
                    rowSlots.forEach(slot -> bits[(int) (slot % SLOTS_PER_ROW / 8)] |= (byte) (1 << slot % 8));
                    if (!Arrays.equals(old, bits)) {
                        database.update("INSERT OR REPLACE INTO hidden VALUES (?, ?)", run, bits);
                    }
                });
    }

    private static byte[] read(Database database, long run) {
        byte[] bits = database.row("SELECT slots FROM hidden WHERE run = ?", run).map(row -> row.bytes(0)).orElse(NONE);
        if (bits.length != NONE.length) {
            throw database.errors.damaged("a row of hidden slots has the wrong length");
        }
        return bits;
    }
}
