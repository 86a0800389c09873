package assetc;

import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Reads and writes the game's own values. Their types are numbered as those of properties are. */
final class Values {
    private static final int MAX_TEXT = 1 << 24;

    private final Store store;
    private final PendingChanges pending;

    Values(Store store, PendingChanges pending) {
        this.store = store;
        this.pending = pending;
    }

    /** A null value removes the key. */
    void put(String key, Object value) {
        store.requireWriter();
        Object stored = Rules.property(key, value);
        Rules.require(key.getBytes(StandardCharsets.UTF_8).length <= Keys.MAX_NAME,
                "this key is longer than 1,024 bytes; give a shorter one");
        Rules.require(!(stored instanceof String text) || text.getBytes(StandardCharsets.UTF_8).length <= MAX_TEXT,
                "`" + key + "` is longer than 16 MiB; split it among several keys");
        pending.writing(() -> pending.values.put(key, stored));
    }

    Optional<Object> get(String key) {
        return pending.reading(() -> {
            for (Map<String, Object> inMemory : List.of(pending.values, pending.valuesInFlight)) {
                if (inMemory.containsKey(key)) {
                    return Optional.ofNullable(inMemory.get(key));
                }
            }
            return store.read(tree -> Optional.ofNullable(tree.get(Keys.value(key))).map(Values::read));
        });
    }

    Map<String, Object> all() {
        return pending.reading(() -> store.read(tree -> {
            Map<String, Object> values = new TreeMap<>(Text.ORDER);
            tree.scan(Keys.VALUES, (key, in) -> values.put(key.readRestAsText(), read(in)));
            values.putAll(pending.valuesInFlight);
            values.putAll(pending.values);
            values.values().removeIf(Objects::isNull);
            return Collections.unmodifiableMap(values);
        }));
    }

    private static Object read(ByteReader in) {
        return switch (in.readVarint(4)) {
            case 0 -> Boolean.FALSE;
            case 1 -> Boolean.TRUE;
            case 2 -> Long.valueOf(in.readLong());
            case 3 -> Double.valueOf(in.readDouble());
            default -> in.readText();
        };
    }

    /** A null value deletes its key. */
    static void write(Transaction transaction, String key, Object value) {
        ByteWriter out = new ByteWriter();
        if (value instanceof Boolean bool) {
            transaction.put(Keys.value(key), out.writeVarint(bool ? 1 : 0));
        } else if (value instanceof Long integer) {
            transaction.put(Keys.value(key), out.writeVarint(2).writeLong(integer));
        } else if (value instanceof Double number) {
            transaction.put(Keys.value(key), out.writeVarint(3).writeDouble(number));
        } else if (value instanceof String text) {
            transaction.put(Keys.value(key), out.writeVarint(4).writeText(text));
        } else {
            transaction.delete(Keys.value(key));
        }
    }
}
