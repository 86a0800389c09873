package assetc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A parsed JSON value with its path, so that a type error can name the field. */
record JsonValue(Object value, String path, FileErrors errors) {
    JsonValue get(String name) {
        return new JsonValue(as(Map.class, "an object").get(name), path + "/" + name, errors);
    }

    <T> Optional<T> optional(Function<JsonValue, T> read) {
        return value == null ? Optional.empty() : Optional.of(read.apply(this));
    }

    <T> Map<String, T> map(Function<JsonValue, T> read) {
        Map<String, T> members = new LinkedHashMap<>();
        for (Object name : as(Map.class, "an object").keySet()) {
            members.put((String) name, read.apply(get((String) name)));
        }
        return Collections.unmodifiableMap(members);
    }

    <T> List<T> list(Function<JsonValue, T> read) {
        List<T> items = new ArrayList<>();
        for (Object item : as(List.class, "an array")) {
            items.add(read.apply(new JsonValue(item, path + "/" + items.size(), errors)));
        }
        return List.copyOf(items);
    }

    String text() {
        return as(String.class, "a string");
    }

    boolean bool() {
        return as(Boolean.class, "true or false");
    }

    double number() {
        double number = as(Number.class, "a number").doubleValue();
        require(Double.isFinite(number), "a finite number");
        return number;
    }

    boolean bool(boolean absent) {
        return value == null ? absent : bool();
    }

    double number(double absent) {
        return value == null ? absent : number();
    }

    /** Reads an array of as many numbers as there are defaults. */
    double[] numbers(double... absent) {
        if (value == null) {
            return absent;
        }
        double[] numbers = list(JsonValue::number).stream().mapToDouble(Double::doubleValue).toArray();
        require(numbers.length == absent.length, absent.length + " numbers");
        return numbers;
    }

    /** Reads one of a pair of booleans, which are false if the pair is absent. */
    boolean flag(int axis) {
        List<Boolean> pair = value == null ? List.of(false, false) : list(JsonValue::bool);
        require(pair.size() == 2, "two booleans");
        return pair.get(axis);
    }

    /** Reads an array that may be absent. */
    <T> List<T> items(Function<JsonValue, T> read) {
        return value == null ? List.of() : list(read);
    }

    /** Reads a string that is empty if it is absent. */
    String label() {
        return value == null ? "" : text();
    }

    Rect rect() {
        return new Rect(get("min_x").number(), get("min_y").number(), get("max_x").number(), get("max_y").number());
    }

    Map<String, Object> properties() {
        return value == null ? Map.of() : map(JsonValue::value);
    }

    long integer(long min, long max) {
        long integer = as(Long.class, "an integer");
        require(min <= integer && integer <= max, "from " + min + " to " + max);
        return integer;
    }

    int count() {
        return (int) integer(0, Integer.MAX_VALUE);
    }

    void require(boolean condition, String what) {
        if (!condition) {
            throw errors.damaged("`" + (path.isEmpty() ? "/" : path) + "` should be " + what);
        }
    }

    private <T> T as(Class<T> type, String what) {
        require(type.isInstance(value), what);
        return type.cast(value);
    }
}
