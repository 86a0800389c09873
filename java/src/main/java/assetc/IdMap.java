package assetc;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A hash map with unboxed ids as keys, because a search looks up an id for each hit. Values must not be null. */
final class IdMap<V> {
    private long[] ids = new long[16];
    private Object[] values = new Object[16];
    private int size;

    int size() {
        return size;
    }

    V get(long id) {
        return valueAt(indexOf(id));
    }

    /** Returns the id's previous value, or null. */
    V put(long id, V value) {
        if (2 * size >= ids.length) {
            grow();
        }
        int index = indexOf(id);
        V old = valueAt(index);
        ids[index] = id;
        values[index] = value;
        if (old == null) {
            size++;
        }
        return old;
    }

    /** Removes every entry. The arrays are kept unless they are far larger than was last needed. */
    void clear() {
        if (ids.length > 16 * (size + 4L)) {
            ids = new long[16];
            values = new Object[16];
        }
        Arrays.fill(values, null);
        size = 0;
    }

    LongStream ids() {
        return IntStream.range(0, ids.length).filter(index -> values[index] != null).mapToLong(index -> ids[index]);
    }

    private int indexOf(long id) {
        int mask = ids.length - 1;
        int index = (int) (id * 0x9E37_79B9_7F4A_7C15L >>> Long.numberOfLeadingZeros(mask));
        while (values[index] != null && ids[index] != id) {
            index = index + 1 & mask;
        }
        return index;
    }

    @SuppressWarnings("unchecked")
    private V valueAt(int index) {
        return (V) values[index];
    }

    private void grow() {
        long[] oldIds = ids;
        Object[] oldValues = values;
        ids = new long[2 * oldIds.length];
        values = new Object[ids.length];
        for (int old = 0; old < oldIds.length; old++) {
            if (oldValues[old] != null) {
                int index = indexOf(oldIds[old]);
                ids[index] = oldIds[old];
                values[index] = oldValues[old];
            }
        }
    }
}
