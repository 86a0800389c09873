package assetc;

/** Creates a save's tables, and reads its metadata. See docs/save-format.md. */
final class Schema {
    /** These are the ASCII bytes of "asav". */
    private static final int APPLICATION_ID = 0x6173_6176;
    private static final int VERSION = 1;
    /**
     * This is not a resource file, so that plain javac can build the library. A test compares it with Rust's schema.
     */
    private static final String TABLES = """
            CREATE TABLE save (
                project TEXT NOT NULL,
                world TEXT NOT NULL,
                base BLOB NOT NULL,
                next_id INTEGER NOT NULL,
                revision INTEGER NOT NULL
            );
            CREATE TABLE changes (
                id INTEGER PRIMARY KEY,
                removed INTEGER NOT NULL,
                x REAL,
                y REAL,
                rotation REAL,
                details BLOB,
                sprite TEXT,
                layer TEXT,
                shape INTEGER,
                flip_x INTEGER,
                flip_y INTEGER,
                scale_x REAL,
                scale_y REAL,
                cell INTEGER
            );
            CREATE INDEX orphans ON changes (id) WHERE cell = -1;
            CREATE TABLE frames (
                sprite TEXT PRIMARY KEY,
                min_x REAL NOT NULL,
                min_y REAL NOT NULL,
                max_x REAL NOT NULL,
                max_y REAL NOT NULL
            ) WITHOUT ROWID;
            CREATE TABLE buckets (
                number INTEGER PRIMARY KEY,
                cell INTEGER NOT NULL,
                id INTEGER NOT NULL,
                entries BLOB NOT NULL
            );
            CREATE UNIQUE INDEX bucket_starts ON buckets (cell, id);
            CREATE VIRTUAL TABLE boxes USING rtree (number, min_x, max_x, min_y, max_y);
            CREATE TABLE hidden (
                run INTEGER PRIMARY KEY,
                slots BLOB NOT NULL
            );
            """;

    /** The row of the save table. */
    record Metadata(byte[] base, long nextId, long revision) {
    }

    private Schema() {
    }

    /** Creates the tables if the file is empty, and configures the connection for writing. */
    static Metadata prepare(Database database, World world) {
        database.execute("PRAGMA synchronous = FULL", "PRAGMA fullfsync = ON");
        if (database.queryLong("SELECT count(*) FROM sqlite_master") == 0
                && database.queryLong("PRAGMA application_id") == 0) {
            database.transaction(() -> {
                database.execute(TABLES.split(";\n"));
                database.execute("PRAGMA application_id = " + APPLICATION_ID, "PRAGMA user_version = " + VERSION);
                database.update("INSERT INTO save VALUES (?, ?, ?, ?, 0)",
                        world.project(), world.name(), world.hash(), Rules.FIRST_INSERTED_ID);
            });
        }
        Metadata metadata = metadata(database, world);
        // A write-ahead log lets searches continue during a commit.
        database.execute("PRAGMA journal_mode = WAL", "PRAGMA journal_size_limit = 16777216",
                "PRAGMA cache_size = -8192", "PRAGMA temp_store = FILE");
        return metadata;
    }

    /** Reads the metadata, and rejects a file that is not a save of this world. */
    static Metadata metadata(Database database, World world) {
        FileErrors errors = database.errors;
        long version = database.queryLong("PRAGMA user_version");
        if (database.queryLong("PRAGMA application_id") != APPLICATION_ID || version < VERSION) {
            throw errors.wrongFile();
        } else if (version > VERSION) {
            throw errors.newer(version, VERSION);
        }
        Row row = database.row("SELECT project, world, base, next_id, revision FROM save")
                .orElseThrow(() -> errors.damaged("its metadata row is missing"));
        if (!row.text(0).equals(world.project()) || !row.text(1).equals(world.name())) {
            throw errors.error(AssetException.Reason.OTHER_WORLD, "it is a save of the world `" + row.text(1)
                    + "` in the project `" + row.text(0) + "`; open it with that world");
        }
        return new Metadata(row.bytes(2), row.integer(3), row.integer(4));
    }
}
