package assetc;

/** A changed object in memory. */
final class ChangedObject extends Grid.Member {
    static final long NO_SLOT = -1;

    final long id;
    /** The built object's slot in the world file, or {@link #NO_SLOT}. */
    final long slot;
    /** The encoded object, or null if it was removed or is an orphan. */
    final byte[] entry;
    private final Change change;
    /** The bounding box, relative to the object's position. */
    private final Rect localBounds;
    /** Whether the entry's position is newer than the change's. A move updates only the entry, to avoid allocating. */
    private boolean hasMoved;

    private ChangedObject(long id, long slot, Change change, byte[] entry, Rect localBounds) {
        this.id = id;
        this.slot = slot;
        this.change = change;
        this.entry = entry;
        this.localBounds = localBounds;
    }

    static ChangedObject of(long id, long slot, Change change, World world, FileErrors errors) {
        BuiltCursor base = slot == NO_SLOT ? null : new BuiltCursor(world).toSlot(slot);
        WorldObject object = change.resolve(id, base, world.yAxis(), errors);
        if (object == null) {
            return new ChangedObject(id, slot, change, null, null);
        }
        return new ChangedObject(id, slot, change, Entry.of(object), object.bounds());
    }

    static long slotOf(long id, World world) {
        BuiltCursor cursor = new BuiltCursor(world);
        return !Rules.isInserted(id) && cursor.find(id) ? cursor.slot() : NO_SLOT;
    }

    ChangedObject copy() {
        return new ChangedObject(id, slot, change(), entry == null ? null : entry.clone(), localBounds);
    }

    Change change() {
        if (!hasMoved) {
            return change;
        }
        return change.withPosition(Entry.numberAt(entry, Entry.POSITION), Entry.numberAt(entry, Entry.POSITION + 8));
    }

    void moveTo(double x, double y) {
        Entry.setPosition(entry, localBounds, x, y);
        hasMoved = true;
    }
}
