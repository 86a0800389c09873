package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes to a save, either to commit or to rebase it onto a new build. Each is one transaction. */
final class SaveWriter {
    private static final int BATCH_SLOTS = 1 << 15;
    private static final int BATCH_BYTES = 1 << 20;

    private final Database database;
    /** The save's write counter, as this writer last saw it. */
    private long revision;

    SaveWriter(Database database, long revision) {
        this.database = database;
        this.revision = revision;
    }

    void commit(ChangeSet changes, long nextId) {
        write(() -> {
            TreeMap<Key, byte[]> edits = new TreeMap<>();
            Map<String, Rect> frames = new TreeMap<>();
            List<Long> slots = new ArrayList<>();
            for (ChangedObject changed : changes.byId()) {
                Change change = changed.change();
                Key key = changed.entry == null ? null : Key.of(changed.entry);
                Long old = ChangeTable.put(database, changed.id, change, key == null ? null : key.cell());
                if (old != null) {
                    edits.put(new Key(old, changed.id), null);
                }
                if (key != null) {
                    edits.put(key, changed.entry);
                }
                if (changed.slot != ChangedObject.NO_SLOT) {
                    slots.add(changed.slot);
                }
                if (change.inserted() != null && change.inserted().frame() != null) {
                    frames.put(change.inserted().sprite(), change.inserted().frame());
                }
            }
            Buckets.apply(database, edits);
            HiddenSlots.hide(database, slots);
            ChangeTable.putFrames(database, frames);
            database.update("UPDATE save SET next_id = ?", nextId);
        });
    }

    /** Applies every change to a new build of the world. {@code frames} holds the sprite frames that have changed. */
    void rebase(World world, Map<String, Rect> frames) {
        write(() -> {
            database.update("UPDATE save SET base = ?", world.hash());
            ChangeTable.putFrames(database, frames);
            database.execute("DELETE FROM buckets", "DELETE FROM boxes", "DELETE FROM hidden",
                    "CREATE TEMP TABLE resolved (cell INTEGER, id INTEGER, entry BLOB, old_cell INTEGER)");
            resolveAll(world);
            database.forEach("SELECT cell, id FROM resolved WHERE cell IS NOT old_cell",
                    row -> database.update("UPDATE changes SET cell = ? WHERE id = ?", row.values()));
            fillBuckets();
            database.execute("DROP TABLE resolved");
        });
    }

    private void resolveAll(World world) {
        List<Long> slots = new ArrayList<>();
        ChangeTable.forEach(database, stored -> {
            if (stored.id() < 0) {
                throw database.errors.damaged("an id is out of range");
            }
            long slot = ChangedObject.slotOf(stored.id(), world);
            byte[] entry = ChangedObject.of(stored.id(), slot, stored.change(), world, database.errors).entry;
            Long cell = null;
            if (entry != null) {
                cell = Key.of(entry).cell();
            } else if (slot == ChangedObject.NO_SLOT && stored.change().inserted() == null) {
                cell = ChangeTable.ORPHAN;
            }
            database.update("INSERT INTO resolved VALUES (?, ?, ?, ?)", cell, stored.id(), entry, stored.cell());
            if (slot != ChangedObject.NO_SLOT) {
                slots.add(slot);
            }
            if (slots.size() == BATCH_SLOTS) {
                HiddenSlots.hide(database, slots);
                slots.clear();
            }
        });
        HiddenSlots.hide(database, slots);
    }

    /** SQLite sorts on disk, so each bucket is written about once and little is in memory. */
    private void fillBuckets() {
        TreeMap<Key, byte[]> batch = new TreeMap<>();
        int[] batchBytes = {0};
        database.forEach("SELECT entry FROM resolved WHERE entry NOT NULL ORDER BY cell, id", row -> {
            batch.put(Key.of(row.bytes(0)), row.bytes(0));
            batchBytes[0] += row.bytes(0).length;
            if (batchBytes[0] >= BATCH_BYTES) {
                Buckets.apply(database, batch);
                batchBytes[0] = 0;
            }
        });
        Buckets.apply(database, batch);
    }

    private void write(Runnable work) {
        database.transaction(() -> {
            // The lock should prevent this, but its file may have been deleted.
            if (database.update("UPDATE save SET revision = revision + 1 WHERE revision = ?", revision) != 1) {
                throw database.errors.changedElsewhere();
            }
            work.run();
        });
        revision++;
    }
}
