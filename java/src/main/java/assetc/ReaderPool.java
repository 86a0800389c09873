package assetc;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/** A pool of read connections to a save, with one for each concurrent search. */
final class ReaderPool implements AutoCloseable {
    private final Path path;
    private final FileErrors errors;
    private final byte[] expectedBase;
    private final Queue<Database> idle = new ConcurrentLinkedQueue<>();

    /**
     * A read-only save holds no lock, so another program may rebase it onto another build. It passes the world hash
     * that it expects as {@code expectedBase}. A writer passes null.
     */
    ReaderPool(Path path, FileErrors errors, byte[] expectedBase) {
        this.path = path;
        this.errors = errors;
        this.expectedBase = expectedBase;
    }

    /** Runs {@code work} in a read transaction, so that it sees a single commit. */
    <T> T read(Function<Database, T> work) {
        Database database = Objects.requireNonNullElseGet(idle.poll(), () -> new Database(path, false, errors));
        try {
            database.update("BEGIN");
            if (expectedBase != null && database.row("SELECT 1 FROM save WHERE base = ?", expectedBase).isEmpty()) {
                throw errors.changedElsewhere();
            }
            return work.apply(database);
        } finally {
            if (database.tryToRollBack()) {
                idle.add(database);
            } else {
                database.close();
            }
        }
    }

    @Override
    public void close() {
        while (!idle.isEmpty()) {
            idle.remove().close();
        }
    }
}
