package assetc;

import java.util.Map;
import java.util.Optional;

/**
 * A Tiled map or an LDtk level.
 *
 * @param name a map's file name without its extension, or an LDtk level's identifier
 * @param source the path of its file, relative to the manifest
 * @param bounds where it is in the world; its tiles and objects may reach outside this
 * @param background the colour behind it, as 0xRRGGBBAA, which draw lists leave to the game
 * @param properties Boolean, Long, Double or String values
 */
public record Level(String name, String source, Rect bounds, Optional<Integer> background,
        Map<String, Object> properties) {
}
