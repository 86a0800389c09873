package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The sprites and animations of a build, as a save needs to know them. */
final class Sprites {
    /** A picture that more sprites than this share says nothing about which of them was renamed. */
    private static final int MAX_DUPLICATES = 16;

    private final World world;
    private final Index index;
    private Map<String, Rect> usedByWorld;
    private Map<Integer, List<String>> byHash;

    /** If the index is null, only the sprites that the world's objects use are known. */
    Sprites(World world, Index index) {
        this.world = world;
        this.index = index;
    }

    /** Returns a sprite's frame, with y down. */
    synchronized Optional<Rect> frame(String name) {
        if (index != null) {
            return index.frame(name);
        } else if (usedByWorld == null) {
            usedByWorld = BuiltCursor.framesOf(world);
        }
        return Optional.ofNullable(usedByWorld.get(name));
    }

    Change.Sprite require(String name) {
        return new Change.Sprite(name, frame(name).orElseThrow(() -> unknown(name)));
    }

    IllegalArgumentException unknown(String name) {
        return new IllegalArgumentException("there is no sprite or animation `" + name + "`; " + (index == null
                ? "open the save with an index to use sprites that the world does not use"
                : "choose one that the index has"));
    }

    boolean isAnimation(String name) {
        return index != null && !index.sprites().containsKey(name) && index.animations().containsKey(name);
    }

    /** Returns the hash of a sprite's picture, or null if the build gives none. */
    Integer hash(String name) {
        if (!isAnimation(name)) {
            return index == null ? null : index.spriteHashes.get(name).orElse(null);
        }
        ByteWriter out = new ByteWriter();
        for (String frame : index.animations().get(name).frames()) {
            Optional<Integer> hash = index.spriteHashes.getOrDefault(frame, Optional.empty());
            if (hash.isEmpty()) {
                return null;
            }
            out.writeInt(hash.get());
        }
        return Hashes.of(out.toBytes());
    }

    /** Returns what a save should remember of a sprite, or null if the build does not have it. */
    SpriteRecord record(String name, boolean isShown) {
        Rect frame = frame(name).orElse(null);
        if (frame == null) {
            return null;
        }
        Integer hash = hash(name);
        if (hash == null || withHash(hash).size() > MAX_DUPLICATES) {
            return new SpriteRecord(isShown, frame, null, List.of());
        }
        List<String> duplicates = new ArrayList<>(withHash(hash));
        duplicates.remove(name);
        return new SpriteRecord(isShown, frame, hash, duplicates);
    }

    /**
     * Returns the name that the build has for a sprite that it no longer has under the old one: the one that the
     * manifest gives, or else that of the only new sprite with the same picture, or else null.
     */
    String newName(String name, SpriteRecord record) {
        String given = world.levelTable().renamedSprites.get(name);
        if (given != null || record.hash() == null) {
            return given;
        }
        List<String> candidates = new ArrayList<>(withHash(record.hash()));
        candidates.removeAll(record.duplicates());
        return candidates.size() == 1 ? candidates.get(0) : null;
    }

    private synchronized List<String> withHash(int hash) {
        if (byHash == null) {
            byHash = new HashMap<>();
            Set<String> names = new TreeSet<>(Text.ORDER);
            if (index != null) {
                names.addAll(index.sprites().keySet());
                names.addAll(index.animations().keySet());
            }
            names.forEach(name -> byHash.computeIfAbsent(hash(name), key -> new ArrayList<>()).add(name));
        }
        return byHash.getOrDefault(hash, List.of());
    }
}
