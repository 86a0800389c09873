package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** How the sprites that a section names differ in the current build. */
final class SpriteChanges {
    /** The new name for each old one. */
    final Map<String, String> renamed = new HashMap<>();
    /** The name and the frame to give to the objects that show each renamed or resized sprite. */
    final Map<String, Change.Sprite> updates = new HashMap<>();
    /** The shown sprites that the build does not have. */
    final List<String> missing = new ArrayList<>();
    boolean areRecordsStale;

    /** The records as they should now be. */
    private final Map<String, SpriteRecord> records = new HashMap<>();
    private final Map<Integer, Integer> renamedHashes = new HashMap<>();

    SpriteChanges(Tree tree, int section, Sprites sprites) {
        tree.scan(Keys.table(section, Keys.SPRITES),
                (key, in) -> add(key.readRestAsText(), SpriteRecord.read(in), sprites));
    }

    private void add(String oldName, SpriteRecord old, Sprites sprites) {
        String newName = sprites.frame(oldName).isPresent() ? null : sprites.newName(oldName, old);
        String name = newName == null ? oldName : newName;
        if (newName != null) {
            renamed.put(oldName, name);
            renamedHashes.put(Hashes.of(oldName), Hashes.of(name));
        }
        SpriteRecord record = sprites.record(name, old.isShown());
        if (record == null) {
            record = old;
            if (old.isShown()) {
                missing.add(name);
            }
        } else if (sprites.hash(name) == null) {
            // A build that gives no hashes must not wipe those that the save has.
            record = new SpriteRecord(old.isShown(), record.frame(), old.hash(), old.duplicates());
        }
        // Rect.equals() would treat 0 and -0 as different.
        boolean isResized = !record.frame().contains(old.frame()) || !old.frame().contains(record.frame());
        if (old.isShown() && (newName != null || isResized)) {
            updates.put(oldName, new Change.Sprite(name, record.frame()));
        }
        areRecordsStale |= isResized || !Objects.equals(record.hash(), old.hash())
                || !record.duplicates().equals(old.duplicates());
        records.merge(name, record, (earlier, later) -> earlier.isShown() ? earlier : later);
    }

    boolean needsRebase() {
        return !renamed.isEmpty() || !updates.isEmpty();
    }

    /** Returns a fingerprint as it would be had its sprite always had its new name. */
    Fingerprint rename(Fingerprint print) {
        Integer hash = renamedHashes.get(print.kind().sprite());
        return hash == null ? print : print.withSprite(hash);
    }

    void writeRecords(Transaction transaction, int section) {
        records.forEach((name, record) -> record.write(transaction, section, name));
    }
}
