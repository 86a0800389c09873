package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A world's levels section. See docs/world-format.md. */
final class LevelTable {
    /** How a picture fills a box of another size. {@code size} is null if the sprite's frame counts. */
    record Fit(String mode, double[] borders, double[] size, double[] align) {
    }

    /** What objects from a level editor have in common when they are drawn. The last two may be null. */
    record Style(Layer layer, boolean hidden, double opacity, Fit fit, TileFrames frames) {
    }

    final List<Level> levels;
    /** One for each level. */
    final List<Signature> signatures;
    final List<Layer> layers;
    final List<Style> styles;
    /** The last object layer of each name, which gets the objects that no editor placed. */
    final Map<String, Layer> objectLayers = new HashMap<>();
    /** The names that a save may still use for the project and the world, and the new name of each renamed sprite. */
    final List<String> previousProjectNames;
    final List<String> previousWorldNames;
    final Map<String, String> renamedSprites;

    LevelTable(Blocks blocks) {
        String text = Text.decode(blocks.copyOf(blocks.header.levels), blocks.errors);
        JsonValue json = Json.parse(text.isEmpty() ? "{}" : text, blocks.errors);
        levels = json.get("levels").items(LevelTable::level);
        signatures = json.get("signatures").items(Signature::of);
        json.get("signatures").require(signatures.size() == levels.size(), "one for each level");
        List<Tile> tiles = json.get("tiles").items(Tile::new);
        List<Layer> found = new ArrayList<>();
        for (JsonValue entry : json.get("layers").items(entry -> entry)) {
            Layer layer = new Layer(entry, levels, found, tiles, blocks.header.yAxis);
            found.add(layer);
            if (layer.kind() == Layer.Kind.OBJECTS) {
                objectLayers.put(layer.name(), layer);
            }
        }
        layers = List.copyOf(found);
        styles = json.get("styles").items(style -> new Style(pick(found, style.get("layer")),
                style.get("hidden").bool(false), style.get("opacity").number(1),
                style.get("fit").optional(LevelTable::fit).orElse(null), TileFrames.read(style.get("frames"))));
        JsonValue names =
                json.get("previous_names").optional(given -> given).orElse(new JsonValue(Map.of(), "", blocks.errors));
        previousProjectNames = names.get("project").items(JsonValue::text);
        previousWorldNames = names.get("world").items(JsonValue::text);
        renamedSprites = names.get("sprites").optional(all -> all.map(JsonValue::text)).orElse(Map.of());
    }

    /** Returns the object layer of a name, in the same level as another if that level has one, or null. */
    Layer layerBeside(Layer other, String name) {
        return layers.stream().filter(layer -> layer.level().orElse(null) == other.level().orElse(null)
                && layer.name().equals(name) && layer.kind() == Layer.Kind.OBJECTS).reduce((first, last) -> last)
                .orElse(objectLayers.get(name));
    }

    /**
     * Returns the bounds of a layer's level if the layer is drawn only while those are in view, and otherwise null.
     * Parallax or repetition would bring a distant level's sky into view.
     */
    Rect confiningLevel(Layer layer, boolean hasParallax) {
        boolean repeats = layer.image != null && (layer.image.repeatX() || layer.image.repeatY());
        boolean travels = repeats || hasParallax && layer.hasParallax();
        return travels && levels.size() > 1 && layer.level().isPresent() ? layer.level().get().bounds() : null;
    }

    static <T> T pick(List<T> items, JsonValue index) {
        return items.get((int) index.integer(0, items.size() - 1));
    }

    private static Level level(JsonValue json) {
        return new Level(json.get("name").text(), json.get("source").text(), json.get("bounds").rect(),
                json.get("background").optional(LevelTable::color), json.get("properties").properties());
    }

    private static int color(JsonValue json) {
        double[] codes = json.numbers(0, 0, 0, 0);
        return Quads.color(codes[0] / 255, codes[1] / 255, codes[2] / 255, codes[3] / 255);
    }

    private static Fit fit(JsonValue json) {
        JsonValue mode = json.get("mode");
        boolean isNamed = mode.value() instanceof String;
        return new Fit(isNamed ? mode.text() : "repeat", isNamed ? null : mode.get("repeat").numbers(0, 0, 0, 0),
                json.get("size").optional(size -> size.numbers(0, 0)).orElse(null), json.get("align").numbers(0, 0));
    }
}
