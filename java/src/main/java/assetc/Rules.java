package assetc;

/** Validates edits, with the same rules that a build applies to placements. */
final class Rules {
    /** The range of ids reserved for inserted objects. The end is exclusive. */
    static final long FIRST_INSERTED_ID = 1L << 61;
    static final long END_OF_INSERTED_IDS = 1L << 62;

    static final double MAX_COORDINATE = 1e15;

    private Rules() {
    }

    static boolean isGiven(long id) {
        return id >= 0 && id < FIRST_INSERTED_ID;
    }

    static boolean isInserted(long id) {
        return id >= FIRST_INSERTED_ID && id < END_OF_INSERTED_IDS;
    }

    static double number(String key, double number) {
        if (Math.abs(number) <= MAX_COORDINATE) {
            // Adding zero turns -0 into 0, as SQLite would.
            return number + 0.0;
        }
        throw new IllegalArgumentException(
                "`" + key + "` is " + number + ", which is out of range; give a number from -1e15 to 1e15");
    }

    /** Validates a property's value, and converts it to the type that is stored. Null stays null. */
    static Object property(String name, Object value) {
        Text.checked(name, "a property's name");
        if (value == null || value instanceof Boolean) {
            return value;
        } else if (value instanceof String text) {
            return Text.checked(text, "`" + name + "`");
        } else if (value instanceof Long || value instanceof Integer || value instanceof Short
                || value instanceof Byte) {
            return ((Number) value).longValue();
        } else if (!(value instanceof Double || value instanceof Float)) {
            throw new IllegalArgumentException("`" + name + "` is a " + value.getClass().getName()
                    + "; give a boolean, a long, a double or a String");
        } else if (!Double.isFinite(((Number) value).doubleValue())) {
            throw new IllegalArgumentException("`" + name + "` is not finite; give a number");
        }
        return ((Number) value).doubleValue();
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
