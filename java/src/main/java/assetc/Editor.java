package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Applies edits to a save's objects and cells. An edit that fails changes nothing. */
final class Editor {
    private final Store store;
    private final PendingChanges pending;

    Editor(Store store, PendingChanges pending) {
        this.store = store;
        this.pending = pending;
    }

    long insert(Placement placement) {
        store.requireWriter();
        return pending.writing(() -> insert(pending.current, placement.toChange(pending.current.sprites)));
    }

    private long insert(OpenWorld open, Change change) {
        if (!Rules.isInserted(pending.nextId)) {
            throw store.errors.damaged("its next id is out of range");
        }
        open.recent.put(new ChangedObject(pending.nextId, ChangedObject.NO_SLOT, change, open.world));
        return pending.nextId++;
    }

    /** Moves an object. If it is already in memory, this allocates nothing. */
    void move(long id, double x, double y) {
        pending.beginWriting();
        try {
            ChangeSet recent = pending.current.recent;
            ChangedObject changed = load(id, true);
            if (recent.get(id) == null) {
                recent.put(changed);
            }
            recent.move(changed, x, y);
        } finally {
            pending.endWriting();
        }
    }

    /** {@code edit} must leave the change as it is if it throws. */
    void edit(long id, BiConsumer<ChangedObject, Change> edit) {
        pending.writing(() -> {
            ChangedObject changed = load(id, false);
            Change change = changed.change();
            edit.accept(changed, change);
            pending.current.recent.put(new ChangedObject(id, changed.slot, change, pending.current.world));
            return null;
        });
    }

    void setProperties(long id, Map<String, ?> properties) {
        Map<String, Object> checked = new HashMap<>();
        properties.forEach((name, value) -> checked.put(name, Rules.property(name, value)));
        edit(id, (object, change) -> {
            ChangedDetails details = change.details != null ? change.details : new ChangedDetails("", List.of());
            details.set(checked, object.slot != ChangedObject.NO_SLOT);
            change.details = details;
        });
    }

    void setSprite(long id, String name) {
        edit(id, (object, change) -> {
            Change.Sprite sprite = pending.current.sprites.require(Text.checked(name, "the sprite"));
            BuiltCursor base = object.base();
            Rules.require(base != null ? base.sprite().isPresent() : change.sprite != null,
                    "object " + id + " is a shape, which cannot have a sprite; insert one with the sprite instead");
            change.sprite = sprite;
        });
    }

    void remove(long id) {
        pending.writing(() -> {
            OpenWorld open = pending.current;
            open.recent.put(new ChangedObject(id, load(id, true).slot, Change.removal(), open.world));
            return null;
        });
    }

    long transfer(long id, World world, Point position) {
        return pending.writing(() -> {
            WorldObject object = toObject(load(id, false));
            OpenWorld to = open(world);
            if (to == pending.current) {
                move(id, position.x(), position.y());
                return id;
            }
            boolean mirrorsPoints = world.yAxis() != pending.current.world.yAxis();
            Change change = Placement.copyOf(object, position, mirrorsPoints).toChange(to.sprites);
            long newId = id;
            if (Rules.isInserted(id)) {
                to.recent.put(new ChangedObject(id, ChangedObject.NO_SLOT, change, to.world));
            } else {
                newId = insert(to, change);
            }
            remove(id);
            return newId;
        });
    }

    /** Returns a world among those that the save has open, and opens it first if need be. */
    OpenWorld open(World world) {
        for (OpenWorld open : pending.worlds) {
            if (open.world.name().equals(world.name()) && open.world.project().equals(world.project())) {
                Rules.require(Arrays.equals(open.world.hash(), world.hash()),
                        "the save has another build of the world `"
                        + world.name() + "` open; commit, close the save and open it again");
                return open;
            }
        }
        OpenWorld open = new OpenWorld(world, store.index);
        store.prepare(open, pending.worlds);
        pending.worlds.add(open);
        return open;
    }

    void setCell(Layer layer, int column, int row, StoredLayer.Content content) {
        store.requireWriter();
        Rules.require(CellRange.isWithinLimit(column, row), "the cell " + column + "," + row
                + " is out of range; keep the column and the row within 536,870,912 of 0");
        pending.writing(() -> {
            OpenWorld open = pending.current;
            Layer.Tiles tiles = open.tilesOf(layer.number());
            Rules.require(tiles != null && open.world.layers().get(layer.number()).name().equals(layer.name()),
                    "`" + layer.name() + "` is not a tile layer of the current world; give one that is");
            Rules.require(!open.sprites.isAnimation(content.sprite()), "`" + content.sprite() + "` is an animation, "
                    + "which a cell cannot hold; give one of its frames, or the sprite of an animated tile");
            open.layers(store).computeIfAbsent(layer.number(), number -> {
                LayerFingerprint print = LayerFingerprint.of(open.world, open.world.layers().get(number));
                StoredLayer stored = new StoredLayer(print, new ArrayList<>(), new TreeMap<>());
                return new ChangedLayer(stored, tiles, open.world, open.sprites);
            }).set(column, row, content);
            return null;
        });
    }

    Optional<WorldObject> get(long id) {
        return pending.reading(() -> {
            OpenWorld open = pending.current;
            ChangedObject changed = open.get(id);
            if (changed == null) {
                long slot = slotOf(id);
                Change change = slot == ChangedObject.NO_SLOT && !Rules.isInserted(id) ? null : committed(id, slot);
                if (change == null) {
                    return open.world.get(id);
                }
                changed = new ChangedObject(id, slot, change, open.world);
            }
            return changed.isRemoved() ? Optional.empty() : Optional.of(toObject(changed));
        });
    }

    private WorldObject toObject(ChangedObject changed) {
        return new EntryCursor(store.names).to(changed.entry()).toObject();
    }

    /**
     * Returns an object that may be modified. If the edit replaces its position, one that has only been moved is not
     * read from the save.
     */
    private ChangedObject load(long id, boolean replacesPosition) {
        store.requireWriter();
        OpenWorld open = pending.current;
        ChangedObject changed = open.get(id);
        if (changed == null) {
            long slot = slotOf(id);
            Change change = null;
            if (slot != ChangedObject.NO_SLOT) {
                byte[] run = open.runs.computeIfAbsent(slot / SlotStates.RUN_LENGTH,
                        number -> store.read(tree -> SlotStates.readRun(tree, open.section, number)));
                int state = SlotStates.get(run, slot);
                boolean isKnown = state == SlotStates.AS_BUILT || state == SlotStates.MOVED && replacesPosition;
                change = isKnown ? new Change() : committed(id, slot);
            } else if (Rules.isInserted(id)) {
                change = committed(id, slot);
            }
            changed = change == null ? null : new ChangedObject(id, slot, change, open.world);
        } else if (open.recent.get(id) == null) {
            changed = changed.copy();
        }
        if (changed == null || changed.isRemoved()) {
            throw new NoSuchElementException(store.errors.fileName() + ": there is no object " + id);
        }
        return changed;
    }

    private long slotOf(long id) {
        BuiltCursor cursor = new BuiltCursor(pending.current.world);
        return !Rules.isInserted(id) && cursor.find(id) ? cursor.slot() : ChangedObject.NO_SLOT;
    }

    /** Returns null if the save has no change to the object. */
    private Change committed(long id, long slot) {
        return store.read(pending.current, (tree, section) -> {
            ByteReader in = tree.get(Keys.of(section, Keys.CHANGES, slot == ChangedObject.NO_SLOT ? id : slot));
            return in == null ? null : Change.read(in);
        });
    }
}
