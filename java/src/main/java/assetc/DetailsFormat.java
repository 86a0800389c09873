package assetc;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Encodes and decodes details, without their length prefix. In a save's changes, a null value removes a property. */
final class DetailsFormat {
    static final int MAX_SIZE = (1 << 24) - 4;

    private static final int FALSE = 0;
    private static final int TRUE = 1;
    private static final int INTEGER = 2;
    private static final int NUMBER = 3;
    private static final int TEXT = 4;
    private static final int REMOVED = 5;

    private DetailsFormat() {
    }

    static Details read(ByteBuffer bytes, FileErrors errors) {
        if (!bytes.hasRemaining()) {
            return Details.NONE;
        }
        ByteReader in = new ByteReader(bytes, errors);
        String name = in.readString();
        List<Point> points = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            points.add(new Point(in.readDouble(), in.readDouble()));
        }
        Map<String, Object> properties = new LinkedHashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            properties.put(in.readString(), readValue(in, errors));
        }
        return new Details(name, List.copyOf(points), Collections.unmodifiableMap(properties));
    }

    private static Object readValue(ByteReader in, FileErrors errors) {
        return switch (in.readByte()) {
            case FALSE -> Boolean.FALSE;
            case TRUE -> Boolean.TRUE;
            case INTEGER -> Long.valueOf(in.readLong());
            case NUMBER -> Double.valueOf(in.readDouble());
            case TEXT -> in.readString();
            case REMOVED -> null;
            default -> throw errors.damaged("a property has an unknown type");
        };
    }

    static byte[] write(Details details) {
        ByteWriter out = new ByteWriter();
        if (!details.equals(Details.NONE)) {
            out.writeString(details.name()).writeInt(details.points().size());
            details.points().forEach(point -> out.writeDouble(point.x()).writeDouble(point.y()));
            out.writeInt(details.properties().size());
            details.properties().forEach((name, value) -> writeValue(out.writeString(name), value));
        }
        return out.toBytes();
    }

    private static void writeValue(ByteWriter out, Object value) {
        if (value instanceof Boolean bool) {
            out.writeByte(bool ? TRUE : FALSE);
        } else if (value instanceof Long integer) {
            out.writeByte(INTEGER).writeLong(integer);
        } else if (value instanceof Double number) {
            out.writeByte(NUMBER).writeDouble(number);
        } else if (value instanceof String text) {
            out.writeByte(TEXT).writeString(text);
        } else {
            out.writeByte(REMOVED);
        }
    }

    /** Merges properties into details. A null value removes the property. */
    static Details overlay(Details details, Map<String, Object> over) {
        Map<String, Object> properties = new TreeMap<>(Text.ORDER);
        properties.putAll(details.properties());
        properties.putAll(over);
        properties.values().removeIf(Objects::isNull);
        return new Details(details.name(), details.points(), properties);
    }
}
