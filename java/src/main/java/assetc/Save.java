package assetc;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * A world with a game's changes applied. The changes are stored in an SQLite file, and the world file is never
 * modified.
 *
 * <p>Searches see each edit immediately. Edits stay in memory until a commit, and closing discards any that no commit
 * has started to write. Every method is thread-safe: searches run concurrently, and an edit waits for them.
 *
 * <p>An edit that fails changes nothing. It throws {@link java.util.NoSuchElementException} for an unknown id,
 * {@link IllegalArgumentException} for an invalid value, and {@link IllegalStateException} if the save is closed or
 * read-only, or if the edit is made from a search's visitor.
 */
public final class Save extends Searchable implements AutoCloseable {
    private final Store store;
    private final PendingChanges pending;
    private final Editor editor;
    private final Committer committer;

    private Save(Store store) {
        this.store = store;
        pending = new PendingChanges(store.nextId, store.errors);
        editor = new Editor(store, pending);
        committer = new Committer(store, pending);
    }

    /**
     * Opens a save, creating it if the file does not exist. Only one writer, in Java or Rust, can have it open.
     *
     * <p>If the world has been rebuilt, every change is applied to the new build by id, in time proportional to the
     * number of changes. Otherwise opening reads very little.
     *
     * @param index supplies the frames of the sprites that {@link #insert} may use
     */
    public static Save open(Path path, World world, Index index) {
        return new Save(new Store(path, world, Objects.requireNonNull(index, "index"), true));
    }

    /** Opens a save without an index, so {@link #insert} may use only the sprites that the world already uses. */
    public static Save open(Path path, World world) {
        return new Save(new Store(path, world, null, true));
    }

    /**
     * Opens a save read-only, even while a game has it open. Each search sees the latest commit. If the world has been
     * rebuilt, this searches a temporary copy, and does not see later commits.
     */
    public static Save openReadOnly(Path path, World world, Index index) {
        return new Save(new Store(path, world, Objects.requireNonNull(index, "index"), false));
    }

    /** Opens a save read-only, without an index. */
    public static Save openReadOnly(Path path, World world) {
        return new Save(new Store(path, world, null, false));
    }

    /** Returns the world without the save's changes. */
    public World world() {
        return store.world;
    }

    @Override
    World builtWorld() {
        return store.world;
    }

    @Override
    public Optional<WorldObject> get(long id) {
        return editor.get(id);
    }

    /** Inserts an object, and returns its id. The id differs from every built id and every id committed before. */
    public long insert(Placement placement) {
        return editor.insert(placement);
    }

    /** Sets an object's position. */
    public void moveTo(long id, double x, double y) {
        editor.move(id, Rules.number("x", x), Rules.number("y", y));
    }

    /** Sets an object's rotation, in degrees clockwise on the screen. */
    public void rotateTo(long id, double degrees) {
        editor.edit(id, change -> change.withRotation(Rules.number("rotation", degrees)));
    }

    /**
     * Sets one property of an object, and leaves the others unchanged.
     *
     * @param value a boolean, a String, an integer (stored as a long), or a finite float or double (stored as a double)
     */
    public void set(long id, String name, Object value) {
        setAll(id, Map.of(name, value));
    }

    /** Removes a property from an object. */
    public void unset(long id, String name) {
        setAll(id, Collections.singletonMap(name, null));
    }

    /** Sets several properties, and removes those whose value is null. */
    public void setAll(long id, Map<String, ?> properties) {
        Map<String, Object> checked = new HashMap<>();
        properties.forEach((name, value) -> checked.put(name, Rules.property(name, value)));
        editor.edit(id, change -> change.with(checked, store.errors));
    }

    /** Removes an object. */
    public void remove(long id) {
        editor.edit(id, change -> Change.REMOVAL);
    }

    /**
     * Writes every change since the last commit. When this returns they are on disk, and an earlier crash leaves either
     * all of them or none. If it throws, they stay in memory for the next commit.
     */
    public void commit() {
        pending.requireNotSearching();
        committer.commit();
    }

    /**
     * Starts a commit on another thread. Searches and edits continue, and new edits go into the next commit. This waits
     * for the previous commit first, so check {@link #isCommitting()} if the frame must not block.
     *
     * @return a future that completes when the changes are on disk. If it fails, they stay in memory for the next
     *     commit. Cancelling the future does not stop the commit.
     */
    public CompletableFuture<Void> commitAsync() {
        pending.requireNotSearching();
        return committer.start(work -> {
            Thread thread = new Thread(work, "assetc commit");
            thread.setDaemon(false);
            thread.start();
        });
    }

    /** Returns whether a commit is still being written. */
    public boolean isCommitting() {
        return committer.isCommitting();
    }

    /** Returns the number of objects that the next commit will write. */
    public int uncommitted() {
        return committer.uncommitted();
    }

    /**
     * Returns the sorted ids of changed or removed objects that the world no longer has. Their changes are kept, and
     * apply again if a later build restores the ids.
     */
    public List<Long> orphans() {
        return pending.reading(() -> store.readers.read(ChangeTable::orphans));
    }

    /** Returns the sprites that inserted objects use but the build no longer has. They keep their last known frames. */
    public List<String> missingSprites() {
        return store.missingSprites;
    }

    /**
     * Waits for any commit in progress, and closes the file. It does not commit.
     *
     * @throws AssetException after closing, if the last commit was started by {@link #commitAsync()} and failed
     */
    @Override
    public void close() {
        pending.requireNotSearching();
        committer.close();
    }

    @Override
    void search(Rect area, Predicate<Cursor> visitor) {
        run(search -> search.inArea(area, visitor));
    }

    @Override
    void searchNearest(Point from, double limit, Nearest.Visitor visitor) {
        run(search -> search.nearest(from, limit, visitor));
    }

    private void run(Predicate<SaveSearch> work) {
        pending.reading(() -> store.readers.read(database -> work.test(new SaveSearch(store, pending, database))));
    }
}
