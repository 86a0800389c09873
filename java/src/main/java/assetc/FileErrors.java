package assetc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Creates the errors for one file, so that each message names the file and suggests a fix. */
record FileErrors(String fileName, String kind, String fixForDamage) {
    static FileErrors built(Object fileName, String kind) {
        return new FileErrors(fileName.toString(), kind, "build or install it again");
    }

    static FileErrors save(Path path) {
        return new FileErrors(path.toString(), "a save", "restore it from a backup");
    }

    AssetException error(AssetException.Reason reason, String message, Throwable cause) {
        return new AssetException(reason, fileName + ": " + message, cause);
    }

    AssetException error(AssetException.Reason reason, String message) {
        return error(reason, message, null);
    }

    AssetException damaged(String why) {
        return error(AssetException.Reason.DAMAGED, "it is damaged: " + why + "; " + fixForDamage);
    }

    /** Returns whether an error says that this file, and not another, is damaged. */
    boolean isDamage(AssetException error) {
        return error.reason() == AssetException.Reason.DAMAGED && error.getMessage().startsWith(fileName + ": ");
    }

    AssetException wrongFile() {
        return error(AssetException.Reason.WRONG_FILE, "it is not " + kind + "; check the path");
    }

    AssetException newer(long format, int known) {
        return error(AssetException.Reason.NEWER,
                "it has format " + format + ", and this library reads only " + known + "; update the library");
    }

    AssetException unknownSection(String tag) {
        return error(AssetException.Reason.NEWER,
                "it has a section `" + tag + "`, which this library does not know; update the library");
    }

    AssetException busy() {
        return error(AssetException.Reason.BUSY, "it is already open for writing; close it there first");
    }

    AssetException changedElsewhere() {
        return error(AssetException.Reason.CHANGED_ELSEWHERE,
                "another program has changed it since it was opened; open it again");
    }

    AssetException io(Exception cause) {
        String message = cause instanceof NoSuchFileException
                ? cause.getMessage() + " does not exist; check the path"
                : "it cannot be read or written (" + cause + "); check its permissions and the free space";
        return error(AssetException.Reason.IO, message, cause);
    }

    /** Returns the size of a regular file, and rejects anything else. Opening a named pipe would block forever. */
    long regularFileSize(Path path) throws IOException {
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
        if (!file.isRegularFile()) {
            throw wrongFile();
        }
        return file.size();
    }
}
