package assetc;

import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The changes that searches read from memory, and the lock that separates edits from searches. */
final class PendingChanges {
    /** The changes made since the last commit began. */
    ChangeSet recent = new ChangeSet();
    /**
     * The changes that the last commit is writing. They are never modified, so searches give the same results before
     * and after the commit finishes.
     */
    ChangeSet inFlight = new ChangeSet();
    long nextId;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final FileErrors errors;
    private boolean isClosed;

    PendingChanges(long nextId, FileErrors errors) {
        this.nextId = nextId;
        this.errors = errors;
    }

    ChangedObject get(long id) {
        ChangedObject changed = recent.get(id);
        return changed != null ? changed : inFlight.get(id);
    }

    /** Visits the changed objects that intersect an area. Returns false if the visitor stopped. */
    boolean search(Rect area, Predicate<ChangedObject> visitor) {
        return recent.search(area, visitor)
                && inFlight.search(area, changed -> recent.get(changed.id) != null || visitor.test(changed));
    }

    /** Drops the changes in flight if they reached the disk, and otherwise adds them to the next commit. */
    void finishCommit(boolean isOnDisk) {
        if (!isOnDisk) {
            for (ChangedObject changed : inFlight.byId()) {
                if (recent.get(changed.id) == null) {
                    recent.put(changed.copy());
                }
            }
        }
        inFlight = new ChangeSet();
    }

    <T> T reading(Supplier<T> work) {
        lock.readLock().lock();
        try {
            requireOpen();
            return work.get();
        } finally {
            lock.readLock().unlock();
        }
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
        recent = new ChangeSet();
        inFlight = new ChangeSet();
        endWriting();
    }

    private void requireOpen() {
        if (isClosed) {
            throw new IllegalStateException(errors.fileName() + ": the save is closed; open it again");
        }
    }
}
