package assetc;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads and writes the changes and frames tables, which hold a save's data. The search tables are derived from them.
 */
final class ChangeTable {
    /** This is stored as the cell when the world has no object with the row's id. */
    static final long ORPHAN = -1;

    private static final String SELECT = """
            SELECT id, cell, removed, x, y, rotation, details, sprite, layer, shape, flip_x, flip_y, scale_x, scale_y,
                   min_x, min_y, max_x, max_y
            FROM changes LEFT JOIN frames USING (sprite)
            """;

    /** A row of the changes table. The cell is null for a removed object. */
    record StoredChange(long id, Long cell, Change change) {
    }

    private ChangeTable() {
    }

    static Optional<Change> get(Database database, long id) {
        // The driver fetches each column's name on every query, so select only the columns that a built object uses.
        String sql = Rules.isInserted(id) ? SELECT + "WHERE id = ?"
                : "SELECT id, cell, removed, x, y, rotation, details FROM changes WHERE id = ?";
        return database.row(sql, id).map(ChangeTable::change);
    }

    static void forEach(Database database, Consumer<StoredChange> visitor) {
        database.forEach(SELECT + "ORDER BY id", row -> {
            Long cell = row.isNull(1) ? null : row.integer(1);
            visitor.accept(new StoredChange(row.integer(0), cell, change(row)));
        });
    }

    /** Stores a change, and returns the object's previous cell, or null. */
    static Long put(Database database, long id, Change change, Long cell) {
        Long old = database.row("SELECT cell FROM changes WHERE id = ? AND cell NOT NULL", id)
                .map(row -> row.integer(0)).orElse(null);
        if (change.removed() && Rules.isInserted(id)) {
            database.update("DELETE FROM changes WHERE id = ?", id);
            return old;
        }
        Optional<Change.Inserted> inserted = Optional.ofNullable(change.inserted());
        database.update("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                id, change.removed(), nullIfAsBuilt(change.x()), nullIfAsBuilt(change.y()),
                nullIfAsBuilt(change.rotation()), change.details().length == 0 ? null : change.details(),
                inserted.map(Change.Inserted::sprite).filter(text -> !text.isEmpty()).orElse(null),
                inserted.map(Change.Inserted::layer).filter(text -> !text.isEmpty()).orElse(null),
                inserted.map(fields -> fields.shape().ordinal()).orElse(null),
                inserted.map(Change.Inserted::flipX).orElse(null), inserted.map(Change.Inserted::flipY).orElse(null),
                inserted.map(Change.Inserted::scaleX).orElse(null), inserted.map(Change.Inserted::scaleY).orElse(null),
                cell);
        return old;
    }

    static List<Long> orphans(Database database) {
        return database.rows("SELECT id FROM changes WHERE cell = -1 ORDER BY id").stream()
                .map(row -> row.integer(0)).toList();
    }

    /** Returns the last known frame of each sprite that an inserted object has used. */
    static Map<String, Rect> frames(Database database) {
        Map<String, Rect> frames = new LinkedHashMap<>();
        database.forEach("SELECT sprite, min_x, min_y, max_x, max_y FROM frames ORDER BY sprite",
                row -> frames.put(row.text(0), row.rect(1)));
        return frames;
    }

    static void putFrames(Database database, Map<String, Rect> frames) {
        frames.forEach((sprite, frame) -> database.update("INSERT OR REPLACE INTO frames VALUES (?, ?, ?, ?, ?)",
                sprite, frame.minX(), frame.minY(), frame.maxX(), frame.maxY()));
    }

    /** Returns whether any inserted object still uses a sprite. */
    static boolean hasSprite(Database database, String sprite) {
        return database.row("SELECT 1 FROM changes WHERE id >= ? AND id < ? AND sprite = ? LIMIT 1",
                Rules.FIRST_INSERTED_ID, Rules.END_OF_INSERTED_IDS, sprite).isPresent();
    }

    private static Change change(Row row) {
        boolean removed = row.integer(2) != 0;
        byte[] details = row.isNull(6) ? new byte[0] : row.bytes(6);
        Change.Inserted inserted = Rules.isInserted(row.integer(0)) ? inserted(row) : null;
        return new Change(removed, numberOrAsBuilt(row, 3), numberOrAsBuilt(row, 4), numberOrAsBuilt(row, 5), details,
                inserted);
    }

    private static Change.Inserted inserted(Row row) {
        return new Change.Inserted(row.isNull(7) ? "" : row.text(7), row.isNull(8) ? "" : row.text(8),
                Shape.fromNumber(row.integer(9), row.errors()), row.integer(10) != 0, row.integer(11) != 0,
                row.number(12), row.number(13), row.isNull(7) ? null : row.rect(14));
    }

    private static double numberOrAsBuilt(Row row, int column) {
        return row.isNull(column) ? Change.AS_BUILT : row.number(column);
    }

    private static Double nullIfAsBuilt(double number) {
        return Double.isNaN(number) ? null : number;
    }
}
