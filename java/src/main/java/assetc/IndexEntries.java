package assetc;

import assetc.Index.Animation;
import assetc.Index.Borders;
import assetc.Index.FrameBox;
import assetc.Index.Page;
import assetc.Index.Sprite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the entries of an index from their JSON. */
final class IndexEntries {
    private IndexEntries() {
    }

    static Map<String, String> files(JsonValue json) {
        return json.optional(files -> files.map(JsonValue::text)).orElse(Map.of());
    }

    static Rect frame(JsonValue json) {
        JsonValue exact = json.get("world_frame");
        if (exact.value() != null) {
            List<Double> edges = exact.list(JsonValue::number);
            exact.require(edges.size() == 4, "four numbers");
            return new Rect(edges.get(0), edges.get(1), edges.get(2), edges.get(3));
        }
        Sprite sprite = sprite(json);
        double left = sprite.pivot().x() * sprite.frameWidth();
        double top = sprite.pivot().y() * sprite.frameHeight();
        // Subtracting from zero gives 0 where negating would give -0.
        return new Rect(0 - left, 0 - top, sprite.frameWidth() - left, sprite.frameHeight() - top);
    }

    static Optional<Integer> hash(JsonValue sprite) {
        return sprite.get("hash").optional(hash -> (int) hash.integer(0, 0xFFFF_FFFFL));
    }

    static Page page(JsonValue json) {
        return new Page(json.get("width").count(), json.get("height").count(), json.get("color").text(),
                json.get("material").optional(JsonValue::text), json.get("normal").optional(JsonValue::text),
                json.get("normal_y_down").optional(JsonValue::text), files(json.get("fields")),
                json.get("mipmaps").optional(levels -> levels.list(IndexEntries::page)).orElse(List.of()));
    }

    static Sprite sprite(JsonValue json) {
        List<Double> pivot = json.get("pivot").list(JsonValue::number);
        json.get("pivot").require(pivot.size() == 2, "two numbers");
        return new Sprite(json.get("atlas").text(), json.get("page").count(), json.get("x").count(),
                json.get("y").count(), json.get("width").count(), json.get("height").count(),
                json.get("rotated").bool(), json.get("trim_x").count(), json.get("trim_y").count(),
                json.get("frame_width").count(), json.get("frame_height").count(),
                new Point(pivot.get(0), pivot.get(1)), json.get("borders").optional(IndexEntries::borders),
                json.get("boxes").optional(all -> all.map(IndexEntries::box)).orElse(Map.of()),
                json.get("mesh").optional(Mesh::read));
    }

    static Animation animation(JsonValue json) {
        return new Animation(json.get("frames").list(JsonValue::text), json.get("fps").number(),
                json.get("durations").optional(all -> all.list(JsonValue::count)).orElse(List.of()),
                json.get("repeat").optional(count -> count.integer(1, Long.MAX_VALUE)));
    }

    static Index.WorldFile world(JsonValue json) {
        return new Index.WorldFile(json.get("file").text(), json.get("objects").integer(0, Long.MAX_VALUE),
                json.get("cells").optional(cells -> cells.integer(0, Long.MAX_VALUE)).orElse(0L));
    }

    static List<String> allFiles(Index index) {
        List<String> files = new ArrayList<>();
        index.pages().forEach(page -> addFiles(page, files));
        index.worlds().values().forEach(world -> files.add(world.file()));
        files.addAll(index.shaders().values());
        index.exports().values().forEach(files::addAll);
        files.addAll(index.copiedFiles().values());
        return List.copyOf(files);
    }

    private static void addFiles(Page page, List<String> files) {
        files.add(page.color());
        List.of(page.material(), page.normal(), page.normalYDown()).forEach(file -> file.ifPresent(files::add));
        files.addAll(page.fields().values());
        page.mipmaps().forEach(level -> addFiles(level, files));
    }

    private static FrameBox box(JsonValue json) {
        return new FrameBox(json.get("x").number(), json.get("y").number(), json.get("width").number(),
                json.get("height").number());
    }

    private static Borders borders(JsonValue json) {
        return new Borders(json.get("left").count(), json.get("top").count(), json.get("right").count(),
                json.get("bottom").count());
    }
}
