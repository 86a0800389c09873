package assetc;

/** A reusable hit that reads an object in place, and moves from one object to the next. */
abstract class Cursor implements Hit {
    /** Returns the object's bounds, in a box that the next call overwrites. */
    abstract Box box();

    @Override
    public Rect bounds() {
        return box().toRect();
    }
}
