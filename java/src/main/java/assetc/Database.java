package assetc;

import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;

/**
 * An SQLite connection, for one thread at a time. It caches prepared statements, and converts SQL errors to
 * {@link AssetException}.
 */
final class Database implements AutoCloseable {
    private static final int READ_WRITE = 2;
    private static final int CREATE = 4;
    private static final int URI_NAME = 64;

    private static final int SQL_ERROR = 1;
    private static final int BUSY = 5;
    private static final int CORRUPT = 11;
    private static final int TOO_BIG = 18;
    private static final int CONSTRAINT = 19;
    private static final int MISMATCH = 20;
    private static final int NOT_A_DATABASE = 26;

    final FileErrors errors;
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    Database(Path path, boolean mayCreate, FileErrors errors) {
        this.errors = errors;
        // The driver treats a `?` in a plain path as the start of its options. A URI escapes it.
        URI uri = path.toUri();
        String share = uri.getRawAuthority() == null ? "" : "//" + uri.getRawAuthority();
        String url = "jdbc:sqlite:file://" + share + uri.getRawPath();
        Properties options = new Properties();
        options.setProperty("open_mode", Integer.toString(READ_WRITE | URI_NAME | (mayCreate ? CREATE : 0)));
        options.setProperty("busy_timeout", "5000");
        try {
            connection = driverFor(url).connect(url, options);
        } catch (SQLException e) {
            // SQLite's errors have codes, but a failure to load the native library has none.
            throw e.getErrorCode() == 0 ? noNativeLibrary(e) : translate(e);
        } catch (LinkageError e) {
            throw noNativeLibrary(e);
        }
    }

    /** Runs statements without caching them, and ignores their results. */
    void execute(String... script) {
        for (String sql : script) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            } catch (SQLException e) {
                throw translate(e);
            }
        }
    }

    /** Returns how many rows were changed. */
    int update(String sql, Object... arguments) {
        try {
            return prepare(sql, arguments).executeUpdate();
        } catch (SQLException e) {
            throw evict(sql, e);
        }
    }

    void forEach(String sql, Consumer<Row> visitor, Object... arguments) {
        try (ResultSet results = prepare(sql, arguments).executeQuery()) {
            while (results.next()) {
                Object[] values = new Object[results.getMetaData().getColumnCount()];
                for (int column = 0; column < values.length; column++) {
                    values[column] = results.getObject(column + 1);
                }
                visitor.accept(new Row(values, errors));
            }
        } catch (SQLException e) {
            throw evict(sql, e);
        }
    }

    List<Row> rows(String sql, Object... arguments) {
        List<Row> rows = new ArrayList<>();
        forEach(sql, rows::add, arguments);
        return rows;
    }

    Optional<Row> row(String sql, Object... arguments) {
        List<Row> rows = rows(sql, arguments);
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0));
    }

    /** Returns the result of a query that always gives one integer. */
    long queryLong(String sql) {
        return row(sql).orElseThrow().integer(0);
    }

    /** Runs {@code work} in a write transaction, and rolls back if it throws. */
    void transaction(Runnable work) {
        update("BEGIN IMMEDIATE");
        boolean isCommitted = false;
        try {
            work.run();
            update("COMMIT");
            isCommitted = true;
        } finally {
            if (!isCommitted) {
                tryToRollBack();
            }
        }
    }

    /** Rolls back, and returns whether that succeeded. After some errors SQLite has already ended the transaction. */
    boolean tryToRollBack() {
        try {
            update("ROLLBACK");
            return true;
        } catch (AssetException e) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    private Driver driverFor(String url) {
        try {
            return DriverManager.getDriver(url);
        } catch (SQLException e) {
            throw errors.error(AssetException.Reason.NO_DRIVER,
                    "saves need the SQLite JDBC driver; put org.xerial:sqlite-jdbc on the class path", e);
        }
    }

    private AssetException noNativeLibrary(Throwable cause) {
        return errors.error(AssetException.Reason.NO_DRIVER, "the SQLite JDBC driver cannot load its native library; "
                + "put the folder of libsqlitejdbc on java.library.path", cause);
    }

    private PreparedStatement prepare(String sql, Object[] arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int number = 0; number < arguments.length; number++) {
            statement.setObject(number + 1, arguments[number]);
        }
        return statement;
    }

    /** Drops a failed statement from the cache, because the driver has finalised it, and converts the error. */
    private AssetException evict(String sql, SQLException error) {
        PreparedStatement statement = statements.remove(sql);
        try {
            if (statement != null) {
                statement.close();
            }
        } catch (SQLException e) {
            error.addSuppressed(e);
        }
        return translate(error);
    }

    private AssetException translate(SQLException error) {
        return switch (error.getErrorCode() & 0xFF) {
            case NOT_A_DATABASE -> errors.wrongFile();
            case BUSY -> errors.busy();
            case SQL_ERROR, CORRUPT, TOO_BIG, CONSTRAINT, MISMATCH -> errors.damaged(error.getMessage());
            default -> errors.io(error);
        };
    }
}
