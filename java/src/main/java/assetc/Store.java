package assetc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The open files of a save. */
final class Store implements AutoCloseable {
    final FileErrors errors;
    final NameCache names;
    /** This is null if the game gave none. */
    final Index index;
    /** The world that the save was opened with. */
    final OpenWorld first;

    private final boolean isReadOnly;
    /** These run in reverse order on closing, because the lock and any temporary copy must outlive the connections. */
    private final List<Runnable> closers = new ArrayList<>();
    private Path file;
    private ReaderPool readers;
    /** A read-only save has this only while it works on a copy. */
    private Database writer;
    /** The root as the writer last saw it. */
    private Root root = Root.NEW;
    private boolean isVerified;

    Store(Path path, World world, Index index, boolean isReadOnly) {
        first = new OpenWorld(world, index);
        errors = FileErrors.save(path);
        names = new NameCache(errors);
        this.index = index;
        this.isReadOnly = isReadOnly;
        boolean isOpen = false;
        try {
            if (isReadOnly) {
                openToRead(locate(path.toRealPath()));
            } else {
                openToWrite(locate(path), first);
            }
            prepare(first, List.of());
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

    private void openToWrite(Path path, OpenWorld open) {
        closers.add(new SaveLock(path, errors)::close);
        Database database = new Database(path, true, errors);
        closers.add(database::close);
        database.execute("PRAGMA page_size = 8192", "PRAGMA synchronous = FULL", "PRAGMA fullfsync = ON");
        root = switch (Schema.version(database)) {
            case Schema.VERSION -> Root.read(database);
            case Schema.EMPTY -> Transaction.run(database, null, transaction -> {
                Schema.createTable(database);
                Catalog catalog = new Catalog(open.world.project());
                catalog.build = index == null ? Map.of() : index.worldVersions;
                transaction.put(Keys.CATALOG, catalog.toBytes());
            });
            // One transaction migrates and rebases, so that a kill or an error leaves the old file.
            default -> Transaction.run(database, null, transaction -> {
                new Migration(transaction).run();
                Upgrade.apply(transaction, open, index);
            });
        };
        // A write-ahead log lets searches continue during a commit.
        database.execute("PRAGMA journal_mode = WAL", "PRAGMA journal_size_limit = 16777216",
                "PRAGMA cache_size = -8192");
        writer = database;
        startReading(path);
    }

    private void openToRead(Path path) {
        int version;
        try (Database database = new Database(path, false, errors)) {
            version = Schema.version(database);
        }
        startReading(path);
        if (version == Schema.EMPTY) {
            throw errors.wrongFile();
        } else if (version != Schema.VERSION) {
            workOnCopy(first);
        }
    }

    private void startReading(Path path) {
        file = path;
        readers = new ReaderPool(path, errors);
        closers.add(readers::close);
    }

    private void workOnCopy(OpenWorld open) {
        try (Database database = new Database(file, false, errors)) {
            Path folder = Files.createTempDirectory("assetc").toRealPath();
            Path copy = folder.resolve("copy");
            closers.add(() -> List.of(copy, folder).forEach(path -> path.toFile().delete()));
            database.update("VACUUM INTO ?", copy.toString());
            openToWrite(copy, open);
        } catch (IOException e) {
            throw errors.io(e);
        }
    }

    /** Brings the file up to date for a world, and gives that its section. */
    void prepare(OpenWorld open, List<OpenWorld> others) {
        Upgrade.Need need = read(tree -> Upgrade.need(tree, open, index));
        if (need == Upgrade.Need.REBASE || need == Upgrade.Need.NOTES && !isReadOnly) {
            if (writer == null) {
                workOnCopy(open);
            }
            // A patch rewrites much of the file, which must not happen to one that is damaged anywhere.
            if (!isVerified) {
                verify();
                isVerified = true;
            }
            write(transaction -> Upgrade.apply(transaction, open, index));
        }
        open.missingSprites = read(tree -> {
            Catalog catalog = Catalog.read(tree);
            Catalog.Section section = catalog.find(open.world.name());
            open.section = section != null ? section.id : 1 + IntStream.concat(
                    catalog.sections.stream().mapToInt(other -> other.id),
                    others.stream().mapToInt(other -> other.section)).max().orElse(-1);
            return Upgrade.missingSprites(tree, open);
        });
    }

    <T> T read(Function<Tree, T> work) {
        return readers.read(work);
    }

    /** Runs {@code work} with the committed records, and the section of them that is a world's. */
    <T> T read(OpenWorld open, BiFunction<Tree, Integer, T> work) {
        return readers.read(tree -> {
            if (writer != null) {
                return work.apply(tree, open.section);
            }
            // Another program may have added the section since, or applied it to another build.
            Catalog.Section section = Catalog.read(tree).find(open.world.name());
            if (section != null && !section.isOf(open.world)) {
                throw errors.changedElsewhere();
            }
            return work.apply(tree, section == null ? -1 : section.id);
        });
    }

    synchronized void write(Consumer<Transaction> work) {
        readers.requireSound();
        root = Transaction.run(writer, root, work);
    }

    synchronized long nextId() {
        return root.nextId();
    }

    void verify() {
        readers.verify();
    }

    void requireWriter() {
        if (isReadOnly) {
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
