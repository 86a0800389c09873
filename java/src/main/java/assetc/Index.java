package assetc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;

/** What a build made: its {@code index.json}. It names every other file, relative to itself, and never changes. */
public final class Index {
    private static final int FORMAT = 1;

    /** A group of sprites that share pages. */
    public record Atlas(List<Page> pages) {
    }

    /**
     * The files of a colour texture, and of any others of the same size and layout.
     *
     * @param width in texels
     * @param height in texels
     * @param color the colour file
     * @param material the packed material
     * @param normal an ordinary normal map, with green up
     * @param normalYDown the same with green down
     * @param fields under a codec, the file of each field of the material
     * @param mipmaps the smaller levels, where they have files of their own
     */
    public record Page(int width, int height, String color, Optional<String> material, Optional<String> normal,
            Optional<String> normalYDown, Map<String, String> fields, List<Page> mipmaps) {
    }

    /**
     * Where a sprite is stored, and how to draw it.
     *
     * @param atlas the name of its atlas
     * @param page its page in that atlas, from 0
     * @param x the trimmed picture's left edge on the page
     * @param y the trimmed picture's top edge on the page
     * @param width the trimmed picture's width, upright
     * @param height the trimmed picture's height, upright
     * @param rotated whether it is stored turned a quarter clockwise
     * @param trimX the trimmed picture's left edge within the frame
     * @param trimY the trimmed picture's top edge within the frame
     * @param frameWidth the width before trimming
     * @param frameHeight the height before trimming
     * @param pivot the point that is drawn at an object's position, as fractions of the frame from its top left
     * @param borders those of a nine-slice
     * @param boxes named rectangles, such as hitboxes
     * @param mesh a polygon to draw in place of its rectangle
     */
    public record Sprite(String atlas, int page, int x, int y, int width, int height, boolean rotated,
            int trimX, int trimY, int frameWidth, int frameHeight, Point pivot, Optional<Borders> borders,
            Map<String, FrameBox> boxes, Optional<Mesh> mesh) {
    }

    /** A rectangle in texels, from the top left of a sprite's untrimmed frame. */
    public record FrameBox(double x, double y, double width, double height) {
    }

    /** The widths, in texels, of the edges that a nine-slice sprite does not stretch. */
    public record Borders(int left, int top, int right, int bottom) {
    }

    /**
     * The ids of sprites that are shown one after another, and how many a second. If they are not all shown equally
     * long, {@code durations} has the milliseconds of each; otherwise it is empty. An animation that does not loop
     * for ever plays {@code repeat} times, and stops on its last frame.
     */
    public record Animation(List<String> frames, double fps, List<Integer> durations, Optional<Long> repeat) {
    }

    /** A built world's file, and how many objects it holds. */
    public record WorldFile(String file, long objects) {
    }

    private final Origin origin;
    private final double scale;
    private final boolean premultiplied;
    private final Optional<String> codec;
    private final int mipmaps;
    private final Material material;
    private final Map<String, Atlas> atlases;
    private final Map<String, Sprite> sprites;
    private final Map<String, Animation> animations;
    private final Map<String, WorldFile> worlds;
    private final Map<String, String> shaders;
    private final Map<String, List<String>> exports;
    private final Map<String, Rect> frames;

    private Index(byte[] bytes, Origin origin) {
        JsonValue json = Json.parse(Text.decode(ByteBuffer.wrap(bytes), origin), origin);
        if (!(json.value() instanceof Map) || json.get("format").value() == null) {
            throw origin.wrongFile();
        }
        long format = json.get("format").whole(0, Long.MAX_VALUE);
        if (format > FORMAT) {
            throw origin.newer(format, FORMAT);
        }
        this.origin = origin;
        scale = json.get("scale").number();
        premultiplied = json.get("premultiplied").truth();
        codec = json.get("codec").optional(JsonValue::text);
        mipmaps = json.get("mipmaps").optional(JsonValue::count).orElse(0);
        material = new Material(json.get("material"));
        atlases = json.get("atlases").map(atlas -> new Atlas(atlas.get("pages").list(IndexEntries::page)));
        sprites = json.get("sprites").map(IndexEntries::sprite);
        animations = json.get("animations").map(IndexEntries::animation);
        worlds = json.get("worlds").map(
                world -> new WorldFile(world.get("file").text(), world.get("objects").whole(0, Long.MAX_VALUE)));
        shaders = IndexEntries.files(json.get("shaders"));
        exports = json.get("exports").optional(all -> all.map(files -> files.list(JsonValue::text))).orElse(Map.of());
        frames = json.get("sprites").map(IndexEntries::frame);
    }

    /** Reads the index of the output in a folder. */
    public static Index open(Path folder) {
        Path path = folder.resolve("index.json");
        Origin origin = Origin.built(path, "an assetc index");
        try {
            if (origin.sizeOf(path) > 1 << 30) {
                throw origin.wrongFile();
            }
            return new Index(Files.readAllBytes(path), origin);
        } catch (IOException e) {
            throw origin.io(e);
        }
    }

    /** Reads the bytes of an index, such as from an archive. */
    public static Index of(byte[] json) {
        return new Index(json, Origin.built("the index in memory", "an assetc index"));
    }

    /** Texels for each world unit. */
    public double scale() {
        return scale;
    }

    /** Whether the colour pages are multiplied by their alpha. */
    public boolean premultiplied() {
        return premultiplied;
    }

    /** The lossy block compression of the pages, if they have any: bc7, etc2 or astc. */
    public Optional<String> codec() {
        return codec;
    }

    /** How many smaller levels each texture has. */
    public int mipmaps() {
        return mipmaps;
    }

    /** The fields of a material texel. */
    public Material material() {
        return material;
    }

    /** Atlases by name. */
    public Map<String, Atlas> atlases() {
        return atlases;
    }

    /** Sprites by id. */
    public Map<String, Sprite> sprites() {
        return sprites;
    }

    /** Animations by name. */
    public Map<String, Animation> animations() {
        return animations;
    }

    /** Worlds by name. */
    public Map<String, WorldFile> worlds() {
        return worlds;
    }

    /**
     * The world of this name.
     *
     * @throws NoSuchElementException if the build has none
     */
    public WorldFile world(String name) {
        return Optional.ofNullable(worlds.get(name)).orElseThrow(() -> new NoSuchElementException(
                origin.name() + ": there is no world `" + name + "`; choose from " + worlds.keySet()));
    }

    /** Files of functions that decode the material, by language: glsl, wgsl, hlsl and godot. */
    public Map<String, String> shaders() {
        return shaders;
    }

    /** The files of each export, by its name. The first is the one to load. */
    public Map<String, List<String>> exports() {
        return exports;
    }

    /** The frame of a sprite, or the box around an animation's, in world units: relative to the pivot, y down. */
    public Optional<Rect> frame(String name) {
        List<String> ids = sprites.containsKey(name) || !animations.containsKey(name)
                ? List.of(name) : animations.get(name).frames();
        return ids.stream().map(frames::get).filter(Objects::nonNull).reduce(Rect::union);
    }

    /** Every file that the index names. */
    public List<String> files() {
        List<String> files = new ArrayList<>();
        atlases.values().forEach(atlas -> atlas.pages().forEach(page -> addFiles(page, files)));
        worlds.values().forEach(world -> files.add(world.file()));
        files.addAll(shaders.values());
        exports.values().forEach(files::addAll);
        return List.copyOf(files);
    }

    private static void addFiles(Page page, List<String> files) {
        files.add(page.color());
        List.of(page.material(), page.normal(), page.normalYDown()).forEach(file -> file.ifPresent(files::add));
        files.addAll(page.fields().values());
        page.mipmaps().forEach(level -> addFiles(level, files));
    }
}
