package assetc;

/**
 * A row from a save, with columns counted from 0. SQLite lets a column hold any type, so a wrong type is reported as
 * damage.
 */
record Row(Object[] values, FileErrors errors) {
    boolean isNull(int column) {
        return values[column] == null;
    }

    long integer(int column) {
        return values[column] instanceof Integer small ? small.longValue() : as(Long.class, column);
    }

    /** Reads a number below 1e100. No edit produces one near that limit, and below it no bounding box overflows. */
    double number(int column) {
        double number = as(Number.class, column).doubleValue();
        if (Math.abs(number) < 1e100) {
            return number;
        }
        throw errors.damaged("a number is out of range");
    }

    Rect rect(int first) {
        return new Rect(number(first), number(first + 1), number(first + 2), number(first + 3));
    }

    String text(int column) {
        return as(String.class, column);
    }

    byte[] bytes(int column) {
        return as(byte[].class, column);
    }

    private <T> T as(Class<T> type, int column) {
        if (!type.isInstance(values[column])) {
            throw errors.damaged("a column has the wrong type");
        }
        return type.cast(values[column]);
    }
}
