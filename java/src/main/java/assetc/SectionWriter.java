package assetc;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;

/** Writes one world's changes, with the records that find them in space and after a patch. */
final class SectionWriter {
    private final Transaction transaction;
    private final Catalog.Section section;
    private final OpenWorld open;
    /** The slots whose objects get fingerprints. */
    private final Set<Long> remembered = new HashSet<>();
    private final Map<Long, Integer> states = new HashMap<>();
    /** The sprites that the records name, and whether each is shown. */
    private final Map<String, Boolean> named = new HashMap<>();

    private SectionWriter(Transaction transaction, Catalog.Section section, OpenWorld open) {
        this.transaction = transaction;
        this.section = section;
        this.open = open;
    }

    static void write(Transaction transaction, Catalog.Section section, OpenWorld open, List<ChangedObject> objects,
            Map<Long, StoredLayer> layers) {
        SectionWriter writer = new SectionWriter(transaction, section, open);
        KnownLevels.remember(transaction, section.id, open.world);
        if (!section.isComplete && open.world.size() <= Neighbourhood.MAX_COMPLETE) {
            section.isComplete = true;
            LongStream.range(0, open.world.size()).forEach(writer.remembered::add);
        }
        objects.forEach(writer::writeObject);
        SlotStates.write(transaction, section.id, writer.states);
        layers.forEach((number, layer) -> {
            layer.write(transaction, section.id, number);
            layer.palette().forEach(content -> writer.named.put(content.sprite(), true));
        });
        writer.writeFingerprints();
        writer.named.remove("");
        writer.named.forEach(writer::rememberSprite);
        transaction.flush();
    }

    private void writeObject(ChangedObject object) {
        boolean isBuilt = object.slot != ChangedObject.NO_SLOT;
        byte[] key = Keys.of(section.id, Keys.CHANGES, object.handle());
        ByteReader stored = transaction.get(key);
        int reach = Fingerprint.MAX_NUDGE;
        if (stored != null) {
            Change.Head old = Change.Head.read(stored);
            reach = old.reach();
            if (old.position() != null) {
                transaction.delete(Keys.entry(section.id, old.position(), object.handle()));
            }
        } else if (isBuilt && !section.isComplete) {
            remembered.add(object.slot);
            reach = Rules.isGiven(object.id) ? reach : Neighbourhood.remember(open.world, object.base(), remembered);
        }
        Point position = object.isRemoved() ? null : object.position();
        if (position != null) {
            transaction.put(Keys.entry(section.id, position, object.handle()), object.entry());
        } else if (!isBuilt) {
            transaction.delete(key);
            return;
        }
        Change change = object.change();
        transaction.put(key, change.write(new Change.Head(position, reach), new ByteWriter()));
        if (isBuilt) {
            states.put(object.slot, change.isRemoved || change.hasFields() ? SlotStates.CHANGED : SlotStates.MOVED);
        }
        if (change.sprite != null) {
            named.put(change.sprite.name(), true);
        }
    }

    private void writeFingerprints() {
        Describer describer = new Describer(open.world);
        BuiltCursor built = new BuiltCursor(open.world);
        for (long slot : remembered) {
            transaction.put(Keys.of(section.id, Keys.FINGERPRINTS, slot),
                    describer.describe(slot).write(new ByteWriter()));
            named.putIfAbsent(built.toSlot(slot).sprite().orElse(""), false);
        }
    }

    private void rememberSprite(String name, boolean isShown) {
        ByteReader old = transaction.get(Keys.sprite(section.id, name));
        if (old == null || isShown && !SpriteRecord.read(old).isShown()) {
            Objects.requireNonNullElse(open.sprites.record(name, isShown),
                    new SpriteRecord(isShown, Rect.point(0, 0), null, List.of())).write(transaction, section.id, name);
        }
    }
}
