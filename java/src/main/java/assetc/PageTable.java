package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What an index says of its pages by number: which of them tile, and which each world shows. */
final class PageTable {
    /** The scales of the atlases that have their own. */
    final Map<String, Double> scales = new HashMap<>();
    final List<Boolean> repeats = new ArrayList<>();
    final Map<String, List<Integer>> ofWorlds;

    private final Map<String, Integer> firstPages = new HashMap<>();

    PageTable(JsonValue index) {
        index.get("atlases").map(atlas -> atlas).forEach((name, atlas) -> {
            firstPages.put(name, repeats.size());
            repeats.addAll(atlas.get("pages").list(page -> page.get("wrap").label().equals("repeat")));
            atlas.get("scale").optional(JsonValue::number).ifPresent(scale -> scales.put(name, scale));
        });
        ofWorlds = index.get("worlds").map(world -> world.get("pages").optional(this::numbers).orElse(List.of()));
    }

    private List<Integer> numbers(JsonValue byAtlas) {
        List<Integer> numbers = new ArrayList<>();
        byAtlas.map(pages -> pages.list(JsonValue::count)).forEach((atlas, pages) -> {
            byAtlas.require(firstPages.containsKey(atlas), "pages of the index's atlases");
            pages.forEach(page -> numbers.add(firstPages.get(atlas) + page));
        });
        return List.copyOf(numbers);
    }
}
