package assetc;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The properties that a game has set on one object, kept so that setting one more is cheap. */
final class ChangedDetails {
    /** The size of encoded details, before their name, points and properties. */
    private static final int EMPTY_SIZE = 12;

    /** Only an inserted object has points and a name here. */
    final List<Point> points;

    private final String name;
    /** A null value hides the built object's property. */
    private final TreeMap<String, Object> properties = new TreeMap<>(Text.ORDER);
    /** How many bytes the details take when they are encoded. */
    private long size;

    ChangedDetails(String name, List<Point> points) {
        this.name = name;
        this.points = points;
        size = EMPTY_SIZE + utf8Length(name) + 16L * points.size();
    }

    static ChangedDetails read(byte[] bytes, FileErrors errors) {
        Details stored = DetailsFormat.read(ByteBuffer.wrap(bytes), errors);
        ChangedDetails details = new ChangedDetails(stored.name(), stored.points());
        details.properties.putAll(stored.properties());
        details.size = Math.max(EMPTY_SIZE, bytes.length);
        return details;
    }

    /** Sets properties, and removes those whose value is null. If it throws, nothing has changed. */
    void set(Map<String, Object> values, boolean isBuilt) {
        long newSize = size;
        for (Map.Entry<String, Object> value : values.entrySet()) {
            String key = value.getKey();
            newSize -= properties.containsKey(key) ? encodedSize(key, properties.get(key)) : 0;
            newSize += isBuilt || value.getValue() != null ? encodedSize(key, value.getValue()) : 0;
        }
        Rules.require(newSize <= DetailsFormat.MAX_SIZE, "this object's name, points and properties take more "
                + "than 16 MiB; keep large data in a file of its own");
        size = newSize;
        values.forEach((key, value) -> {
            if (isBuilt || value != null) {
                properties.put(key, value);
            } else {
                properties.remove(key);
            }
        });
    }

    /** Returns a built object's details with these changes, or an inserted object's own if {@code built} is null. */
    Details apply(Details built) {
        return DetailsFormat.overlay(built == null ? new Details(name, points, Map.of()) : built, properties);
    }

    byte[] toBytes() {
        return DetailsFormat.write(new Details(name, points, properties));
    }

    ChangedDetails copy() {
        ChangedDetails copy = new ChangedDetails(name, points);
        copy.properties.putAll(properties);
        copy.size = size;
        return copy;
    }

    private static long encodedSize(String key, Object value) {
        long valueSize = value instanceof String text ? 4 + utf8Length(text) : value instanceof Number ? 8 : 0;
        return 4 + utf8Length(key) + 1 + valueSize;
    }

    private static long utf8Length(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
