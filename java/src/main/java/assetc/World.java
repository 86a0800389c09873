package assetc;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A built world, which is searched in place without being loaded. It is thread-safe.
 *
 * <p>Each block is verified when a search first reads it, so any search may throw an {@link AssetException}. There is
 * nothing to close: the garbage collector unmaps the file.
 */
public final class World extends Searchable {
    final Blocks blocks;
    /** The names are read on first use. They are stored as Optionals, so that a hit does not allocate one. */
    private volatile List<Optional<String>> names;
    private volatile LevelTable levelTable;

    private World(Blocks blocks) {
        this.blocks = blocks;
    }

    /** Memory-maps a world file. This reads only one block, whatever the file's size. */
    public static World open(Path path) {
        FileErrors errors = FileErrors.built(path, "a world file");
        try {
            errors.regularFileSize(path);
            try (FileChannel file = FileChannel.open(path)) {
                return new World(new Blocks(file.size(),
                        (start, length) -> file.map(FileChannel.MapMode.READ_ONLY, start, length), errors));
            }
        } catch (IOException e) {
            throw errors.io(e);
        }
    }

    /**
     * Opens a world from a buffer's remaining bytes, for example from an archive. The bytes are not copied, and must
     * not change.
     */
    public static World of(ByteBuffer bytes) {
        return new World(new Blocks(bytes.remaining(),
                (start, length) -> Blocks.slice(bytes, bytes.position() + (int) start, length),
                FileErrors.built("the world in memory", "a world file")));
    }

    /** Returns the number of objects. */
    public long size() {
        return blocks.header.objects;
    }

    /** Returns the bounding box of all the objects, or empty if there are none. */
    public Optional<Rect> bounds() {
        return size() == 0 ? Optional.empty() : Optional.of(blocks.header.bounds);
    }

    /** Returns the direction in which y increases on the screen. */
    public YAxis yAxis() {
        return blocks.header.yAxis;
    }

    /** Returns the name of the world's project. */
    public String project() {
        return nameAt(0).orElseThrow();
    }

    /** Returns the world's name. */
    public String name() {
        return nameAt(1).orElseThrow();
    }

    /** Returns a 32-byte hash that changes whenever the world does. */
    public byte[] hash() {
        return blocks.header.hash.clone();
    }

    /** Verifies every block's checksum now, for example after a download. */
    public void verify() {
        blocks.checkAll();
    }

    /** Returns the world's Tiled maps and LDtk levels. */
    public List<Level> levels() {
        return levelTable().levels;
    }

    /** Returns the layers of every level, and those that the manifest describes, from back to front. */
    public List<Layer> layers() {
        return levelTable().layers;
    }

    /** Returns the first layer with this name, if there is one. */
    public Optional<Layer> layer(String name) {
        return layers().stream().filter(layer -> layer.name().equals(name)).findFirst();
    }

    LevelTable levelTable() {
        LevelTable table = levelTable;
        if (table == null) {
            table = new LevelTable(blocks);
            levelTable = table;
        }
        return table;
    }

    @Override
    World builtWorld() {
        return this;
    }

    @Override
    public Optional<WorldObject> get(long id) {
        BuiltCursor cursor = new BuiltCursor(this);
        return cursor.find(id) ? Optional.of(cursor.toObject()) : Optional.empty();
    }

    @Override
    void search(Rect area, Predicate<Cursor> visitor) {
        new TreeSearch(this, area, visitor).run();
    }

    @Override
    void searchNearest(Point from, double limit, Nearest.Visitor visitor) {
        TreeNearest search = new TreeNearest(this, from, limit);
        boolean continues = true;
        while (continues) {
            continues = search.advance() && visitor.visit(search.cursor, search.distance());
        }
    }

    Optional<String> nameAt(int number) {
        if (number == -1) {
            return Optional.empty();
        }
        List<Optional<String>> all = names == null ? readNames() : names;
        if (number < 0 || number >= all.size()) {
            throw blocks.errors.damaged("a name is missing");
        }
        return all.get(number);
    }

    private List<Optional<String>> readNames() {
        List<Optional<String>> all = new ArrayList<>();
        long offset = 0;
        while (offset < blocks.header.names.length()) {
            ByteBuffer name = blocks.lengthPrefixed(blocks.header.names, offset);
            offset += 4 + name.remaining();
            all.add(Optional.of(Text.decode(name, blocks.errors)));
        }
        names = all;
        return all;
    }
}
