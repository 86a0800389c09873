package assetc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** A build's {@code index.json}, which lists every other output file by its relative path. It is immutable. */
public final class Index {
    private static final int FORMAT = 1;

    /** A group of sprites that share pages. */
    public record Atlas(List<Page> pages) {
    }

    /**
     * One page of an atlas: the files of a colour texture, and of any others with the same size and layout.
     * {@code normal} has green up. {@code fields} has a file for each material field when a codec is used, and
     * {@code mipmaps} the smaller levels if they are in separate files.
     */
    public record Page(int width, int height, String color, Optional<String> material, Optional<String> normal,
            Optional<String> normalYDown, Map<String, String> fields, List<Page> mipmaps) {
    }

    /**
     * Where a sprite is stored, and how to draw it. {@code page} counts from 0 in its atlas. {@code x} and {@code y}
     * are the trimmed image's top left on the page, and {@code trimX} and {@code trimY} within the frame. Its size is
     * the upright one, even if it is {@code rotated} 90 degrees clockwise. The pivot is in fractions of the frame from
     * its top left. {@code boxes} are named rectangles, such as hitboxes.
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
     * An animation's sprite ids, in order, and its frame rate. If the frames differ in length, {@code durations} gives
     * each in milliseconds; otherwise it is empty. An animation with a {@code repeat} count plays that many times and
     * stops on its last frame. One without loops forever.
     */
    public record Animation(List<String> frames, double fps, List<Integer> durations, Optional<Long> repeat) {
        /** Returns the index in {@code frames} of the frame that is shown some seconds after the start. */
        public int frameAt(double seconds) {
            return Animations.frameAt(this, seconds);
        }
    }

    /** A built world's file, and how many objects and cells it holds. */
    public record WorldFile(String file, long objects, long cells) {
    }

    /** The hashes by which saves notice that a sprite was renamed, or that a world has changed. */
    final Map<String, Optional<Integer>> spriteHashes;
    final Map<String, Catalog.Version> worldVersions = new TreeMap<>(Text.ORDER);

    private final FileErrors errors;
    private final Path folder;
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
    private final Map<String, String> copiedFiles;
    private final PageTable pageTable;

    private Index(byte[] bytes, Path folder, FileErrors errors) {
        JsonValue json = Json.parse(Text.decode(ByteBuffer.wrap(bytes), errors), errors);
        if (!(json.value() instanceof Map) || json.get("format").value() == null) {
            throw errors.wrongFile();
        }
        long format = json.get("format").integer(0, Long.MAX_VALUE);
        if (format > FORMAT) {
            throw errors.newer(format, FORMAT);
        }
        this.errors = errors;
        this.folder = folder;
        scale = json.get("scale").number();
        premultiplied = json.get("premultiplied").bool();
        codec = json.get("codec").optional(JsonValue::text);
        mipmaps = json.get("mipmaps").optional(JsonValue::count).orElse(0);
        material = new Material(json.get("material"));
        atlases = json.get("atlases").map(atlas -> new Atlas(atlas.get("pages").list(IndexEntries::page)));
        sprites = json.get("sprites").map(IndexEntries::sprite);
        animations = json.get("animations").map(IndexEntries::animation);
        worlds = json.get("worlds").map(IndexEntries::world);
        shaders = IndexEntries.files(json.get("shaders"));
        exports = json.get("exports").optional(all -> all.map(files -> files.list(JsonValue::text))).orElse(Map.of());
        frames = json.get("sprites").map(IndexEntries::frame);
        copiedFiles = IndexEntries.files(json.get("files"));
        pageTable = new PageTable(json);
        spriteHashes = json.get("sprites").map(IndexEntries::hash);
        worldVersions.putAll(json.get("worlds").map(world -> new Catalog.Version(world.get("hash").label(),
                world.get("signature").optional(Signature::of).orElse(Signature.NONE))));
    }

    /** Reads the index in an output folder. */
    public static Index open(Path folder) {
        Path path = folder.resolve("index.json");
        FileErrors errors = FileErrors.built(path, "an assetc index");
        try {
            if (errors.regularFileSize(path) > 1 << 30) {
                throw errors.wrongFile();
            }
            return new Index(Files.readAllBytes(path), folder, errors);
        } catch (IOException e) {
            throw errors.io(e);
        }
    }

    /** Reads an index from memory, for example from an archive. */
    public static Index of(byte[] json) {
        return new Index(json, Paths.get(""), FileErrors.built("the index in memory", "an assetc index"));
    }

    /** Returns the number of texels per world unit. */
    public double scale() {
        return scale;
    }

    /** Returns the number of texels per world unit in an atlas, which may have its own. */
    public double scaleOf(String atlas) {
        return pageTable.scales.getOrDefault(atlas, scale);
    }

    /** Returns whether the colour pages have premultiplied alpha. */
    public boolean premultiplied() {
        return premultiplied;
    }

    /** Returns the pages' block compression, if any: bc7, etc2, astc or basis. */
    public Optional<String> codec() {
        return codec;
    }

    /** Returns the number of mip levels below the full size. */
    public int mipmaps() {
        return mipmaps;
    }

    /** Returns the layout of a material texel. */
    public Material material() {
        return material;
    }

    /** Returns the atlases by name. */
    public Map<String, Atlas> atlases() {
        return atlases;
    }

    /** Returns the sprites by id. */
    public Map<String, Sprite> sprites() {
        return sprites;
    }

    /** Returns the animations by name. */
    public Map<String, Animation> animations() {
        return animations;
    }

    /** Returns the worlds by name. */
    public Map<String, WorldFile> worlds() {
        return worlds;
    }

    /**
     * Returns the world with this name.
     *
     * @throws NoSuchElementException if the build has no such world
     */
    public WorldFile world(String name) {
        return Optional.ofNullable(worlds.get(name)).orElseThrow(() -> new NoSuchElementException(
                errors.fileName() + ": there is no world `" + name + "`; choose from " + worlds.keySet()));
    }

    /** Opens one of the build's worlds by its name, from the folder that the index was opened from. */
    public World openWorld(String name) {
        return World.open(folder.resolve(world(name).file()));
    }

    /** Returns the pages of all the atlases. A page's position in this list is its number in a draw list. */
    public List<Page> pages() {
        return Lists.of(atlases.values().stream().flatMap(atlas -> atlas.pages().stream()));
    }

    /** Returns the numbers of the pages that a world shows as it was built. */
    public List<Integer> worldPages(String name) {
        world(name);
        return pageTable.ofWorlds.get(name);
    }

    /** Returns whether the page with this number is a texture that tiles. */
    public boolean repeats(int page) {
        return pageTable.repeats.get(page);
    }

    /** Returns the files that were copied as they are, by id. */
    public Map<String, String> copiedFiles() {
        return copiedFiles;
    }

    /** Returns the shader files that decode the material, by language: glsl, wgsl, hlsl and godot. */
    public Map<String, String> shaders() {
        return shaders;
    }

    /** Returns the files of each export, by the export's name. The first file is the one to load. */
    public Map<String, List<String>> exports() {
        return exports;
    }

    /**
     * Returns a sprite's frame, or the union of an animation's frames. It is in world units, relative to the pivot,
     * with y down.
     */
    public Optional<Rect> frame(String name) {
        List<String> ids = sprites.containsKey(name) || !animations.containsKey(name)
                ? List.of(name) : animations.get(name).frames();
        return ids.stream().map(frames::get).filter(Objects::nonNull).reduce(Rect::union);
    }

    /** Returns every file that the index lists. */
    public List<String> files() {
        return IndexEntries.allFiles(this);
    }
}
