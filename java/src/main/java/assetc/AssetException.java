package assetc;

/**
 * An error in reading or writing an index, a world or a save. It is unchecked, because any search may be the first to
 * read a damaged block.
 */
public final class AssetException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of error. Later versions may add reasons. */
    public enum Reason {
        /** The file could not be read or written. */
        IO,
        /** The file is of another type than the one expected. */
        WRONG_FILE,
        /** A later version of assetc wrote the file. */
        NEWER,
        /** The file fails a checksum, or is inconsistent. */
        DAMAGED,
        /** The save belongs to another project. */
        OTHER_WORLD,
        /** The save is already open for writing. */
        BUSY,
        /** Another program has written to the save since it was opened. */
        CHANGED_ELSEWHERE,
        /** The SQLite JDBC driver is missing, or cannot load its native library. */
        NO_DRIVER,
        /** A view would take more quads than a draw list's limit. */
        VIEW_TOO_LARGE
    }

    private final Reason reason;

    AssetException(Reason reason, String message, Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns the kind of error, for code to act on. The message is meant for people. */
    public Reason reason() {
        return reason;
    }
}
