package assetc;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One of the worlds that a save has open, with its changes that are in memory. */
final class OpenWorld {
    final World world;
    final Sprites sprites;
    /** The committed states of the slots near edited objects, by the number of their run. */
    final Map<Long, byte[]> runs = new HashMap<>();
    /** The file has no such section until something in this world is committed. */
    int section;
    List<String> missingSprites;
    /** The objects that have changed since the last commit began. */
    ChangeSet recent = new ChangeSet();
    /**
     * The objects and layers that the last commit is writing. They are never modified, so searches give the same
     * results before and after the commit finishes.
     */
    ChangeSet inFlight = new ChangeSet();
    Map<Long, StoredLayer> layersInFlight = Map.of();

    /** The changed tile layers, by number, committed or not. This is null until they are first needed. */
    private Map<Integer, ChangedLayer> layers;

    OpenWorld(World world, Index index) {
        this.world = Objects.requireNonNull(world, "world");
        sprites = new Sprites(world, index);
    }

    ChangedObject get(long id) {
        ChangedObject changed = recent.get(id);
        return changed != null ? changed : inFlight.get(id);
    }

    /** Visits the changed objects that intersect an area. Returns false if the visitor stopped. */
    boolean search(Rect area, Predicate<ChangedObject> visitor) {
        return recent.search(area, visitor)
                && inFlight.search(area, changed -> recent.get(changed.id) != null || visitor.test(changed));
    }

    /** The changed cells are all read at first use, so that drawing them never waits for the file. */
    synchronized Map<Integer, ChangedLayer> layers(Store store) {
        if (layers == null) {
            Map<Integer, ChangedLayer> found = new HashMap<>();
            store.read(this, (tree, id) -> StoredLayer.readAll(tree, id, true)).headMap(StoredLayer.FIRST_ORPHAN)
                    .forEach((number, stored) -> {
                        Layer.Tiles tiles = tilesOf(number);
                        if (tiles == null) {
                            throw store.errors.damaged("a record cannot be decoded");
                        }
                        found.put(number.intValue(), new ChangedLayer(stored, tiles, world, sprites));
                    });
            layers = found;
        }
        return layers;
    }

    /** Returns null unless the world has a tile layer with this number. */
    Layer.Tiles tilesOf(long number) {
        return number >= 0 && number < world.layers().size() ? world.layers().get((int) number).tiles : null;
    }

    /** Counts the objects and chunks that the next commit will write. */
    synchronized int uncommitted(boolean lastCommitFailed) {
        long count = recent.size();
        if (lastCommitFailed) {
            count += inFlight.byHandle().stream().filter(changed -> recent.get(changed.id) == null).count();
        }
        for (Map.Entry<Integer, ChangedLayer> layer : loadedLayers().entrySet()) {
            Set<Long> chunks = new HashSet<>(layer.getValue().uncommitted);
            StoredLayer failed = lastCommitFailed ? layersInFlight.get(layer.getKey().longValue()) : null;
            if (failed != null) {
                chunks.addAll(failed.chunks().keySet());
            }
            count += chunks.size();
        }
        return (int) count;
    }

    void beginCommit() {
        inFlight = recent;
        recent = new ChangeSet();
        layersInFlight = new TreeMap<>();
        loadedLayers().forEach((number, layer) -> {
            if (!layer.uncommitted.isEmpty()) {
                layersInFlight.put(number.longValue(), layer.takeUncommitted());
            }
        });
    }

    /** Drops the changes in flight if they reached the disk, and otherwise adds them to the next commit. */
    void finishCommit(boolean isOnDisk) {
        if (!isOnDisk) {
            for (ChangedObject changed : inFlight.byHandle()) {
                if (recent.get(changed.id) == null) {
                    recent.put(changed.copy());
                }
            }
            layersInFlight.forEach((number, stored) ->
                    loadedLayers().get(number.intValue()).uncommitted.addAll(stored.chunks().keySet()));
        }
        inFlight = new ChangeSet();
        layersInFlight = Map.of();
        runs.clear();
    }

    private synchronized Map<Integer, ChangedLayer> loadedLayers() {
        return layers == null ? Map.of() : layers;
    }
}
