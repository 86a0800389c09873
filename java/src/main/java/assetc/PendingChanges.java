package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** The changes that searches read from memory, and the lock that separates edits from searches. */
final class PendingChanges {
    final List<OpenWorld> worlds = new ArrayList<>();
    /** The world that searches and edits apply to. */
    volatile OpenWorld current;
    /** The values that were set since the last commit began, and those that it is writing. Null means removed. */
    Map<String, Object> values = new HashMap<>();
    Map<String, Object> valuesInFlight = Map.of();
    long nextId;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final FileErrors errors;
    private boolean isClosed;

    PendingChanges(OpenWorld first, long nextId, FileErrors errors) {
        worlds.add(first);
        current = first;
        this.nextId = nextId;
        this.errors = errors;
    }

    /** Counts what the next commit will write. */
    int uncommitted(boolean lastCommitFailed) {
        Set<String> keys = new HashSet<>(values.keySet());
        if (lastCommitFailed) {
            keys.addAll(valuesInFlight.keySet());
        }
        return keys.size() + worlds.stream().mapToInt(open -> open.uncommitted(lastCommitFailed)).sum();
    }

    /** Puts the recent changes in flight, and returns the worlds that have any. */
    List<OpenWorld> beginCommit() {
        valuesInFlight = values;
        values = new HashMap<>();
        List<OpenWorld> changed = new ArrayList<>(worlds);
        changed.removeIf(open -> open.uncommitted(false) == 0);
        changed.forEach(OpenWorld::beginCommit);
        return changed;
    }

    /** Drops the changes in flight if they reached the disk, and otherwise adds them to the next commit. */
    void finishCommit(boolean isOnDisk) {
        if (!isOnDisk) {
            valuesInFlight.putAll(values);
            values = valuesInFlight;
        }
        valuesInFlight = Map.of();
        worlds.forEach(open -> open.finishCommit(isOnDisk));
    }

    <T> T reading(Supplier<T> work) {
        beginReading();
        try {
            return work.get();
        } finally {
            endReading();
        }
    }

    void beginReading() {
        lock.readLock().lock();
        if (isClosed) {
            endReading();
            requireOpen();
        }
    }

    void endReading() {
        lock.readLock().unlock();
    }

    <T> T writing(Supplier<T> work) {
        beginWriting();
        try {
            return work.get();
        } finally {
            endWriting();
        }
    }

    void beginWriting() {
        requireNotSearching();
        lock.writeLock().lock();
        if (isClosed) {
            endWriting();
            requireOpen();
        }
    }

    void endWriting() {
        lock.writeLock().unlock();
    }

    /** Rejects an edit from inside a search, which would deadlock on the search's read lock. */
    void requireNotSearching() {
        if (lock.getReadHoldCount() > 0) {
            throw new IllegalStateException(
                    errors.fileName() + ": a search's visitor cannot change the save; loop over toList() instead");
        }
    }

    /** Waits for running searches and edits, and rejects later ones. */
    void close() {
        lock.writeLock().lock();
        isClosed = true;
        worlds.clear();
        endWriting();
    }

    private void requireOpen() {
        if (isClosed) {
            throw new IllegalStateException(errors.fileName() + ": the save is closed; open it again");
        }
    }
}
