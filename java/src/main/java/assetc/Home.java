package assetc;

/**
 * Where the objects of an old level are now.
 *
 * @param hasSameIds whether an editor's id still means the same object
 * @param isCertain whether enough is as it was to say that an object of another kind with the same id was edited
 * @param isDoubtful whether it looks like another level, so that only unchanged objects are taken to be the same
 * @param share the share of its objects that are in place there
 */
record Home(int level, Place offset, boolean hasSameIds, boolean isCertain, boolean isDoubtful, double share) {
    Home(int level, Place offset) {
        this(level, offset, true, true, false, 1);
    }

    Place placeOf(Fingerprint old) {
        return old.place().plus(offset);
    }

    /** Objects with different ids in their editor are different, unless the level was renumbered. */
    boolean mayHaveChanged(Fingerprint old, Fingerprint into) {
        return !isDoubtful && !(hasSameIds && old.editorId() != 0 && into.editorId() != 0);
    }
}
