package assetc;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/** A pool of read connections to a save, with one for each concurrent search, and the nodes that they have read. */
final class ReaderPool implements AutoCloseable {
    private final Path path;
    private final FileErrors errors;
    private final Queue<Database> idle = new ConcurrentLinkedQueue<>();
    private final NodeCache cache = new NodeCache();
    private volatile boolean hasSeenDamage;

    ReaderPool(Path path, FileErrors errors) {
        this.path = path;
        this.errors = errors;
    }

    /** Runs {@code work} in a read transaction, so that it sees a single commit. */
    <T> T read(Function<Tree, T> work) {
        Database database = Objects.requireNonNullElseGet(idle.poll(), () -> new Database(path, false, errors));
        try {
            database.update("BEGIN");
            return work.apply(new Tree(database, Root.read(database).top(), cache));
        } catch (AssetException e) {
            hasSeenDamage |= errors.isDamage(e);
            throw e;
        } finally {
            if (database.tryToRollBack()) {
                idle.add(database);
            } else {
                database.close();
            }
        }
    }

    /** Reads every record and page from the file itself. */
    void verify() {
        read(cached -> {
            new Tree(cached.database, cached.top, new NodeCache()).scanWhile(new byte[0], (key, record) -> true);
            Schema.checkPages(cached.database);
            return null;
        });
    }

    /** Throws once any read has met damage. A write could then spoil what is left. */
    void requireSound() {
        if (hasSeenDamage) {
            throw errors.damaged("an earlier read failed, so nothing more is written to it");
        }
    }

    @Override
    public void close() {
        while (!idle.isEmpty()) {
            idle.remove().close();
        }
    }
}
