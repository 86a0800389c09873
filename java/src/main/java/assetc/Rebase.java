package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Applies a world's changes to a new build of it. Every record of its section is written again. */
final class Rebase {
    /** How many objects are written at a time. */
    private static final int BATCH_SIZE = 1 << 15;

    private final Transaction transaction;
    private final Catalog.Section section;
    private final OpenWorld open;
    private final SpriteChanges sprites;
    /** The changes that have found their objects, by the slots of those or the ids of inserted ones. */
    private final TreeMap<Long, Change> placed = new TreeMap<>();
    private final List<Orphan> orphans = new ArrayList<>();

    Rebase(Transaction transaction, Catalog.Section section, OpenWorld open, SpriteChanges sprites) {
        this.transaction = transaction;
        this.section = section;
        this.open = open;
        this.sprites = sprites;
    }

    void run() {
        Map<Long, StoredLayer> layers = findLayers(findObjects());
        transaction.deleteAll(Keys.section(section.id));
        for (int number = 0; number < orphans.size(); number++) {
            orphans.get(number).write(transaction, section.id, number);
        }
        sprites.writeRecords(transaction, section.id);
        transaction.flush();
        section.base = open.world.hash();
        section.isComplete = false;
        SectionWriter.write(transaction, section, open, List.of(), layers);
        BuiltCursor built = new BuiltCursor(open.world);
        while (!placed.isEmpty()) {
            List<ChangedObject> batch = new ArrayList<>();
            while (!placed.isEmpty() && batch.size() < BATCH_SIZE) {
                long handle = placed.firstKey();
                long slot = Rules.isInserted(handle) ? ChangedObject.NO_SLOT : handle;
                long id = Rules.isInserted(handle) ? handle : built.toSlot(slot).id();
                batch.add(new ChangedObject(id, slot, placed.remove(handle), open.world));
            }
            SectionWriter.write(transaction, section, open, batch, Map.of());
        }
    }

    private ObjectMatcher findObjects() {
        List<Fingerprint> olds = Fingerprint.readAll(transaction, section.id, sprites, Integer.MAX_VALUE);
        long[] oldSlots = olds.stream().mapToLong(Fingerprint::slot).toArray();
        Map<Integer, Change> changes = new TreeMap<>();
        transaction.scan(Keys.table(section.id, Keys.CHANGES), (key, in) -> {
            long handle = key.readKeyNumber();
            Change.Head head = Change.Head.read(in);
            Change change = Change.read(in, head);
            change.updateSprite(sprites.updates);
            if (Rules.isInserted(handle)) {
                placed.put(handle, change);
            } else {
                int index = Arrays.binarySearch(oldSlots, handle);
                in.require(index >= 0);
                olds.set(index, olds.get(index).withReach(head.reach()));
                changes.put(index, change);
            }
        });
        KnownLevels levels = new KnownLevels(transaction, section.id, olds, open.world);
        ObjectMatcher matcher = new ObjectMatcher(olds, section.isComplete, levels, open.world);
        List<Orphan> newOrphans = new ArrayList<>();
        changes.forEach((index, change) -> {
            if (matcher.slots[index] == Pairing.NONE) {
                newOrphans.add(new Orphan(olds.get(index).id(), olds.get(index), change));
            } else {
                placed.put(matcher.slots[index], change);
            }
        });
        for (Orphan old : Orphan.readAll(transaction, section.id)) {
            Fingerprint print = old.print() == null ? null : sprites.rename(old.print());
            old.change().updateSprite(sprites.updates);
            long slot = matcher.findOrphan(old.id(), print, print != old.print());
            if (slot == Pairing.NONE || placed.putIfAbsent(slot, old.change()) != null) {
                orphans.add(new Orphan(old.id(), print, old.change()));
            }
        }
        orphans.addAll(newOrphans);
        return matcher;
    }

    /** Returns the changed layers under their new numbers. */
    private Map<Long, StoredLayer> findLayers(ObjectMatcher matcher) {
        Map<Long, StoredLayer> layers = new TreeMap<>();
        StoredLayer.readAll(transaction, section.id, true).forEach((number, layer) -> {
            layer.palette().replaceAll(content -> new StoredLayer.Content(
                    sprites.renamed.getOrDefault(content.sprite(), content.sprite()), content.value()));
            LayerFingerprint.Found found =
                    layer.print().findAgain(open.world, number < StoredLayer.FIRST_ORPHAN ? matcher : null);
            if (found == null || layers.containsKey((long) found.layer().number())) {
                layers.put(StoredLayer.FIRST_ORPHAN + layers.size(), layer);
            } else {
                layers.put((long) found.layer().number(), layer.movedTo(open.world, found));
            }
        });
        return layers;
    }
}
