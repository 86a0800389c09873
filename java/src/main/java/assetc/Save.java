package assetc;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One save slot: a game's changes to all the worlds of a project, and values of its own. They are stored in an SQLite
 * file, and the world files are never modified. Searches and edits apply to the current world.
 *
 * <p>Searches see each edit immediately. Edits stay in memory until a commit, and closing discards any that no commit
 * has started to write. Every method is thread-safe: searches run concurrently, and an edit waits for them.
 */
public final class Save extends Editable implements AutoCloseable {
    private final Values values;
    private final Committer committer;

    private Save(Store store) {
        super(store);
        values = new Values(store, pending);
        committer = new Committer(store, pending);
    }

    /**
     * Opens a save, creating it if the file does not exist. Only one writer, in Java or Rust, can have it open.
     *
     * <p>If the world has been rebuilt, every change is applied to the new build, in time proportional to the
     * number of changes. Otherwise opening reads very little.
     *
     * @param index supplies the sprites that edits may use, and lets the save notice renamed sprites and worlds
     */
    public static Save open(Path path, World world, Index index) {
        return new Save(new Store(path, world, Objects.requireNonNull(index, "index"), false));
    }

    /** Opens a save without an index, so {@link #insert} may use only the sprites that the world already uses. */
    public static Save open(Path path, World world) {
        return new Save(new Store(path, world, null, false));
    }

    /**
     * Opens a save read-only, even while a game has it open. Each search for objects sees the latest commit, and cells
     * are read once. If the world has been rebuilt, this searches a temporary copy, and does not see later commits.
     */
    public static Save openReadOnly(Path path, World world, Index index) {
        return new Save(new Store(path, world, Objects.requireNonNull(index, "index"), true));
    }

    /** Opens a save read-only, without an index. */
    public static Save openReadOnly(Path path, World world) {
        return new Save(new Store(path, world, null, true));
    }

    /** Returns the current world, without the save's changes. */
    public World world() {
        return pending.current.world;
    }

    /**
     * Makes another of the project's worlds the current one, for every thread. The changes to the other worlds stay in
     * memory, and one commit writes them all.
     */
    public void switchWorld(World world) {
        pending.writing(() -> pending.current = editor.open(world));
    }

    /** Returns the Boolean, Long, Double or String that the game has stored under a key. */
    public Optional<Object> value(String key) {
        return values.get(key);
    }

    /** Returns all the values that the game has stored, sorted by key. */
    public Map<String, Object> values() {
        return values.all();
    }

    /** Stores a value of the game's own, of a type that {@link #set} accepts. It is committed with the worlds. */
    public void setValue(String key, Object value) {
        values.put(key, Objects.requireNonNull(value, "value"));
    }

    /** Removes the value that is stored under a key, if there is one. */
    public void removeValue(String key) {
        values.put(key, null);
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

    /** Returns the number of objects, values and chunks of cells that the next commit will write. */
    public int uncommitted() {
        return committer.uncommitted();
    }

    /**
     * Returns the sorted ids that changed or removed objects had, where a patch has left the current world with no
     * object that is clearly the same. Their changes are kept, and apply again if a later build restores the objects.
     */
    public List<Long> orphans() {
        return read((tree, section) -> Lists.of(Orphan.readAll(tree, section).stream().map(Orphan::id).sorted()));
    }

    /** Returns the names of the layers whose cells the save has changed, and that a patch has removed. */
    public List<String> orphanedLayers() {
        return read((tree, section) -> Lists.of(StoredLayer.readAll(tree, section, false)
                .tailMap(StoredLayer.FIRST_ORPHAN).values().stream().map(layer -> layer.print().name())));
    }

    /** Returns the names that worlds had whose changes the save keeps, and that a patch has removed or replaced. */
    public List<String> orphanedWorlds() {
        return read((tree, section) -> Catalog.read(tree).orphanedWorlds(store.index, world().name()));
    }

    /** Returns the sprites that the game gave to objects or cells, and that the build no longer has. */
    public List<String> missingSprites() {
        return pending.current.missingSprites;
    }

    /** Reads the whole file, and throws if any of it is damaged. Otherwise damage is found when that part is needed. */
    public void verify() {
        pending.reading(() -> {
            store.verify();
            return null;
        });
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
}
