package assetc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The exclusive write lock on a save. It uses SQLite's lock on an empty file beside the save, because that is the only
 * kind of lock that Rust and Java share on every system.
 */
final class SaveLock implements AutoCloseable {
    /** How long to wait for another program to close the save. */
    private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Path path;
    private final Database held;

    SaveLock(Path save, FileErrors errors) {
        path = save.resolveSibling(save.getFileName() + "-lock");
        long began = System.nanoTime();
        Database taken = null;
        while (taken == null) {
            // Reopen the file on each attempt, because the holder deletes it on closing.
            Database attempt = new Database(path, true, errors);
            try {
                attempt.execute("PRAGMA busy_timeout = 0", "PRAGMA journal_mode = MEMORY", "BEGIN EXCLUSIVE");
                if (!Files.exists(path)) {
                    throw errors.busy();
                }
                taken = attempt;
            } catch (AssetException e) {
                attempt.close();
                if (e.reason() == AssetException.Reason.WRONG_FILE) {
                    throw errors.error(e.reason(), path + " is not a lock file; move it out of the way");
                } else if (System.nanoTime() - began > TIMEOUT_NANOS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
        held = taken;
    }

    @Override
    public void close() {
        // Windows cannot delete an open file. On other systems, a closed file may already have a new holder.
        boolean isGone = deleteIfEmpty();
        held.close();
        if (!isGone) {
            deleteIfEmpty();
        }
    }

    private boolean deleteIfEmpty() {
        try {
            return Files.size(path) == 0 && Files.deleteIfExists(path);
        } catch (IOException e) {
            // A leftover lock file is harmless.
            return e instanceof NoSuchFileException;
        }
    }
}
