package assetc;

import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Applies edits to objects. An edit that fails changes nothing. */
final class Editor {
    private final Store store;
    private final PendingChanges pending;

    Editor(Store store, PendingChanges pending) {
        this.store = store;
        this.pending = pending;
    }

    long insert(Placement placement) {
        store.requireWriter();
        return pending.writing(() -> {
            if (!Rules.isInserted(pending.nextId)) {
                throw store.errors.damaged("its next id is out of range");
            }
            put(pending.nextId, ChangedObject.NO_SLOT, placement.toChange(store.frames));
            return pending.nextId++;
        });
    }

    /** Moves an object. If it is already in memory, only its position and bounds are rewritten. */
    void move(long id, double x, double y) {
        pending.beginWriting();
        try {
            ChangedObject changed = pending.get(id);
            if (changed == null || changed.entry == null) {
                edit(id, change -> change.withPosition(x, y));
                return;
            } else if (pending.recent.get(id) == null) {
                changed = changed.copy();
                pending.recent.put(changed);
            }
            pending.recent.move(changed, x, y);
        } finally {
            pending.endWriting();
        }
    }

    void edit(long id, UnaryOperator<Change> edit) {
        store.requireWriter();
        pending.writing(() -> {
            ChangedObject changed = pending.get(id);
            long slot = changed == null ? ChangedObject.slotOf(id, store.world) : changed.slot;
            Change change = changed == null ? committed(id).orElse(Change.NONE) : changed.change();
            if (change.removed() || change.inserted() == null && slot == ChangedObject.NO_SLOT) {
                throw new NoSuchElementException(store.errors.fileName() + ": there is no object " + id);
            }
            return put(id, slot, edit.apply(change));
        });
    }

    Optional<WorldObject> get(long id) {
        return pending.reading(() -> {
            ChangedObject changed = pending.get(id);
            if (changed == null) {
                Optional<Change> change = committed(id);
                if (change.isEmpty()) {
                    return store.world.get(id);
                }
                changed = resolve(id, ChangedObject.slotOf(id, store.world), change.get());
            }
            if (changed.entry == null) {
                return Optional.empty();
            }
            return Optional.of(new EntryCursor(store.names).to(changed.entry, 0).toObject());
        });
    }

    private Optional<Change> committed(long id) {
        return store.readers.read(database -> ChangeTable.get(database, id));
    }

    private ChangedObject resolve(long id, long slot, Change change) {
        return ChangedObject.of(id, slot, change, store.world, store.errors);
    }

    private ChangedObject put(long id, long slot, Change change) {
        ChangedObject changed = resolve(id, slot, change);
        pending.recent.put(changed);
        return changed;
    }
}
