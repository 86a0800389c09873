package assetc;

import java.util.Map;
import java.util.Optional;

/** The sprites that an inserted object may use, and their frames with y down. */
final class SpriteFrames {
    private final World world;
    private final Index index;
    private Map<String, Rect> usedByWorld;

    /** If the index is null, only the sprites that the world uses are available. */
    SpriteFrames(World world, Index index) {
        this.world = world;
        this.index = index;
    }

    Optional<Rect> get(String sprite) {
        if (index != null) {
            return index.frame(sprite);
        } else if (usedByWorld == null) {
            usedByWorld = BuiltCursor.framesOf(world);
        }
        return Optional.ofNullable(usedByWorld.get(sprite));
    }

    String hint() {
        return index == null ? "open the save with an index to use sprites that the world does not use"
                : "choose one that the index has";
    }
}
