package assetc;

/** Creates a save's table, and checks its format. See docs/save-format.md. */
final class Schema {
    static final int VERSION = 2;
    static final int EMPTY = 0;

    /** These are the ASCII bytes of "asav". */
    private static final int APPLICATION_ID = 0x6173_6176;

    private Schema() {
    }

    /** Returns the format of a save, or {@link #EMPTY}. */
    static int version(Database database) {
        long application = database.queryLong("PRAGMA application_id");
        long version = database.queryLong("PRAGMA user_version");
        if (application == 0 && version == 0 && database.queryLong("SELECT count(*) FROM sqlite_master") == 0) {
            return EMPTY;
        } else if (application != APPLICATION_ID || version < 1) {
            throw database.errors.wrongFile();
        } else if (version > VERSION) {
            throw database.errors.newer(version, VERSION);
        }
        return (int) version;
    }

    static void createTable(Database database) {
        database.execute("CREATE TABLE nodes (number INTEGER PRIMARY KEY, data BLOB NOT NULL)",
                "PRAGMA application_id = " + APPLICATION_ID, "PRAGMA user_version = " + VERSION);
    }

    /** A write that trusted a damaged list of free pages could overwrite sound ones. */
    static void checkPages(Database database) {
        if (!database.row("PRAGMA quick_check(1)").orElseThrow().text(0).equals("ok")) {
            throw database.errors.damaged("its pages are inconsistent");
        }
    }
}
