package assetc;

/** A changed object in memory. */
final class ChangedObject extends Grid.Member {
    static final long NO_SLOT = -1;

    final long id;
    /** The built object's slot in the world file, or {@link #NO_SLOT}. */
    final long slot;

    private final World world;
    private final Change change;
    /** The bounding box, relative to the object's position. */
    private final Rect localBounds;
    private double x;
    private double y;
    /** Whether x and y are newer than the change's position. A move updates only them, to avoid allocating. */
    private boolean hasMoved;
    /** The encoded object, which is made when a search first finds it. */
    private volatile byte[] entry;

    ChangedObject(long id, long slot, Change change, World world) {
        this.id = id;
        this.slot = slot;
        this.change = change;
        this.world = world;
        BuiltCursor base = base();
        localBounds = change.localBounds(base, world.yAxis());
        if (change.position != null) {
            x = change.position.x();
            y = change.position.y();
        } else if (base != null) {
            x = base.x();
            y = base.y();
        }
    }

    /** Returns the number that a save stores the object under: its slot, or else its id. */
    long handle() {
        return slot == NO_SLOT ? id : slot;
    }

    /** Returns the object as it was built, or null if it was inserted. */
    BuiltCursor base() {
        return slot == NO_SLOT ? null : new BuiltCursor(world).toSlot(slot);
    }

    boolean isRemoved() {
        return change.isRemoved;
    }

    Point position() {
        return new Point(x, y);
    }

    Box box(Box into) {
        return into.set(localBounds).moveBy(x, y);
    }

    byte[] entry() {
        byte[] bytes = entry;
        if (bytes == null) {
            bytes = Entry.of(change.apply(id, base()));
            Entry.setPosition(bytes, localBounds, x, y);
            entry = bytes;
        }
        return bytes;
    }

    /** Returns the change itself. Only an object that no commit is writing may have it modified. */
    Change change() {
        if (hasMoved) {
            change.position = position();
        }
        return change;
    }

    ChangedObject copy() {
        return new ChangedObject(id, slot, change().copy(), world);
    }

    void moveTo(double newX, double newY) {
        x = newX;
        y = newY;
        hasMoved = true;
        if (entry != null) {
            Entry.setPosition(entry, localBounds, x, y);
        }
    }
}
