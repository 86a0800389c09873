package assetc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The open files of a save, rebased if necessary onto the current build of its world. */
final class Store implements AutoCloseable {
    final FileErrors errors;
    final World world;
    final SpriteFrames frames;
    final NameCache names;
    ReaderPool readers;
    /** This is null for a read-only save. */
    SaveWriter writer;
    long nextId;
    List<String> missingSprites;

    /** These run in reverse order on closing, because the lock and any temporary copy must outlive the connections. */
    private final List<Runnable> closers = new ArrayList<>();

    Store(Path path, World world, Index index, boolean mayWrite) {
        errors = FileErrors.save(path);
        this.world = Objects.requireNonNull(world, "world");
        frames = new SpriteFrames(world, index);
        names = new NameCache(errors);
        boolean isOpen = false;
        try {
            if (mayWrite) {
                openToWrite(locate(path));
            } else {
                openToRead(locate(path.toRealPath()));
            }
            isOpen = true;
        } catch (IOException e) {
            throw errors.io(e);
        } finally {
            if (!isOpen) {
                close();
            }
        }
    }

    /** Resolves symbolic links, so that every path to a save uses the same lock file. */
    private Path locate(Path path) throws IOException {
        if (!Files.exists(path)) {
            Path absolute = path.toAbsolutePath();
            if (!Files.isSymbolicLink(path)) {
                return absolute.getParent().toRealPath().resolve(absolute.getFileName());
            }
        } else if (errors.regularFileSize(path) == 1) {
            // SQLite would treat a one-byte file as an empty database.
            throw errors.wrongFile();
        }
        return path.toRealPath();
    }

    private void openToWrite(Path path) {
        closers.add(new SaveLock(path, errors)::close);
        Database database = new Database(path, true, errors);
        closers.add(database::close);
        Schema.Metadata metadata = Schema.prepare(database, world);
        nextId = metadata.nextId();
        writer = new SaveWriter(database, metadata.revision());
        Map<String, Rect> resized = compareFrames(database);
        if (!Arrays.equals(metadata.base(), world.hash()) || !resized.isEmpty()) {
            writer.rebase(world, resized);
        }
        readers = new ReaderPool(path, errors, null);
        closers.add(readers::close);
    }

    private void openToRead(Path path) throws IOException {
        Path copy;
        try (Database database = new Database(path, false, errors)) {
            if (Arrays.equals(Schema.metadata(database, world).base(), world.hash())
                    && compareFrames(database).isEmpty()) {
                readers = new ReaderPool(path, errors, world.hash());
                closers.add(readers::close);
                return;
            }
            Path folder = Files.createTempDirectory("assetc").toRealPath();
            copy = folder.resolve("copy");
            closers.add(() -> List.of(copy, folder).forEach(file -> file.toFile().delete()));
            database.update("VACUUM INTO ?", copy.toString());
        }
        openToWrite(copy);
        writer = null;
    }

    /** Records which sprites of inserted objects are missing from the build, and returns those whose frames changed. */
    private Map<String, Rect> compareFrames(Database database) {
        Map<String, Rect> resized = new TreeMap<>();
        List<String> missing = new ArrayList<>();
        ChangeTable.frames(database).forEach((sprite, old) -> {
            Optional<Rect> current = frames.get(sprite);
            if (current.isPresent()) {
                // Rect.equals() would treat 0 and -0 as different.
                if (!current.get().contains(old) || !old.contains(current.get())) {
                    resized.put(sprite, current.get());
                }
            } else if (ChangeTable.hasSprite(database, sprite)) {
                missing.add(sprite);
            }
        });
        missingSprites = List.copyOf(missing);
        return resized;
    }

    void requireWriter() {
        if (writer == null) {
            throw new IllegalStateException(errors.fileName() + ": the save is read-only; use Save.open");
        }
    }

    @Override
    public void close() {
        if (!closers.isEmpty()) {
            try {
                closers.remove(closers.size() - 1).run();
            } finally {
                close();
            }
        }
    }
}
