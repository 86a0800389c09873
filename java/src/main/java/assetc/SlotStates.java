package assetc;

import java.util.HashMap;
import java.util.Map;

/** What a save has done to each of the world file's objects, in two bits for each slot. */
final class SlotStates {
    static final int AS_BUILT = 0;
    /** Only its position has changed, so it can be moved again without reading its change. */
    static final int MOVED = 1;
    static final int CHANGED = 2;
    /** The number of slots in a record. Nearby slots are nearby in the world, so a search reads few records. */
    static final int RUN_LENGTH = 4096;

    private SlotStates() {
    }

    static byte[] readRun(Tree tree, int section, long run) {
        ByteReader in = tree.get(Keys.of(section, Keys.SLOT_STATES, run));
        return in == null ? new byte[RUN_LENGTH / 4] : in.readBytes(RUN_LENGTH / 4);
    }

    static int get(byte[] run, long slot) {
        return Math.min(CHANGED, run[(int) (slot % RUN_LENGTH / 4)] >> slot % 4 * 2 & 3);
    }

    static void write(Transaction transaction, int section, Map<Long, Integer> states) {
        Map<Long, byte[]> runs = new HashMap<>();
        states.forEach((slot, state) -> {
            byte[] run = runs.computeIfAbsent(slot / RUN_LENGTH, number -> readRun(transaction, section, number));
            if (get(run, slot) != state) {
                int at = (int) (slot % RUN_LENGTH / 4);
                run[at] = (byte) (run[at] & ~(3 << slot % 4 * 2) | state << slot % 4 * 2);
                transaction.put(Keys.of(section, Keys.SLOT_STATES, slot / RUN_LENGTH), run);
            }
        });
    }
}
