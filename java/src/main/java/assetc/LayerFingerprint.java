package assetc;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a save remembers of a tile layer, so as to find it in a later build.
 *
 * @param file the hash of its level's file
 * @param level its level's name
 * @param ordinal how many earlier tile layers of its level have its name
 * @param hash a hash of its cells, or 0 if it has none or another layer had the same
 */
record LayerFingerprint(String name, int file, String level, long ordinal, long count, CellRange range, int hash) {
    /** How many chunks from a layer's top left, each way, its hash covers. */
    private static final int HASHED_CHUNKS = 8;

    /** A layer of the new build, and the columns and rows by which its cells have shifted. */
    record Found(Layer layer, int columns, int rows) {
    }

    static LayerFingerprint of(World world, Layer layer) {
        long ordinal = tileLayers(world).filter(other -> other.number() < layer.number()
                && other.level().orElse(null) == layer.level().orElse(null) && other.name().equals(layer.name()))
                        .count();
        IntFunction<LayerFingerprint> withHash = hash -> new LayerFingerprint(layer.name(),
                Hashes.of(layer.level().map(Level::source).orElse("")), layer.level().map(Level::name).orElse(""),
                ordinal, layer.tiles.count(), layer.tiles.grid().used, hash);
        LayerFingerprint print = withHash.apply(hashCells(world, layer.tiles));
        return print.identicalLayers(world).size() > 1 ? withHash.apply(0) : print;
    }

    /** Returns the layers that have the very same cells. */
    List<Layer> identicalLayers(World world) {
        return tileLayers(world).filter(layer -> hash != 0 && hasSameSize(layer.tiles)
                && layer.tiles.grid().used.minColumn == range.minColumn
                        && layer.tiles.grid().used.minRow == range.minRow
                && hashCells(world, layer.tiles) == hash).collect(Collectors.toList());
    }

    /** Returns null if it is gone. {@code homes} is null for an orphan, which only the very same cells can claim. */
    Found findAgain(World world, Map<Integer, Home> homes) {
        Home home = homes == null ? null : homes.get(file);
        List<Layer> identical = identicalLayers(world);
        Layer named = findByName(world, home == null ? file : home.level());
        boolean isSameLevel = home != null ? !home.isDoubtful() : homes != null && identical.size() != 1;
        if (named != null && (isSameLevel || identical.contains(named))) {
            // Resizing a map moves all its cells alike.
            CellRange used = named.tiles.grid().used;
            return hasSameSize(named.tiles) && count > 1
                    ? new Found(named, used.minColumn - range.minColumn, used.minRow - range.minRow)
                    : new Found(named, 0, 0);
        }
        return identical.size() == 1 ? new Found(identical.get(0), 0, 0) : null;
    }

    private boolean hasSameSize(Layer.Tiles tiles) {
        CellRange used = tiles.grid().used;
        return tiles.count() == count && used.columns() == range.columns() && used.rows() == range.rows();
    }

    private Layer findByName(World world, int newFile) {
        List<Level> inFile =
                world.levels().stream().filter(other -> Hashes.of(other.source()) == newFile)
                        .collect(Collectors.toList());
        // A Tiled map is named after its file, so it has another name only if that was renamed.
        boolean isRenamed = newFile != file && inFile.size() == 1;
        return inFile.stream().filter(other -> isRenamed || other.name().equals(level)).findFirst()
                .flatMap(found -> tileLayers(world)
                        .filter(layer -> layer.level().orElse(null) == found && layer.name().equals(name))
                        .skip(ordinal).findFirst())
                .orElse(null);
    }

    private static Stream<Layer> tileLayers(World world) {
        return world.layers().stream().filter(layer -> layer.tiles != null);
    }

    /** Combines the CRC-32 of each chunk with its position, in an order that does not matter. */
    private static int hashCells(World world, Layer.Tiles tiles) {
        int left = tiles.grid().used.minColumn >> Chunks.SHIFT;
        int top = tiles.grid().used.minRow >> Chunks.SHIFT;
        CellRange chunks = new CellRange().set(left, top, left + HASHED_CHUNKS - 1, top + HASHED_CHUNKS - 1);
        int[] sum = {0};
        ChunkIndex.visit(world.blocks, tiles.start(), chunks, (column, row, offset, length) -> {
            byte[] bytes = world.blocks.copyOf(new Header.Section(offset, length)).array();
            sum[0] ^= Hashes.of(new ByteWriter().writeInt(column).writeInt(row).writeBytes(bytes).toBytes());
        });
        return sum[0];
    }

    ByteWriter write(ByteWriter out) {
        out.writeText(name).writeInt(file).writeText(level).writeVarint(ordinal).writeVarint(count);
        out.writeSigned(range.minColumn).writeSigned(range.minRow).writeSigned(range.maxColumn)
                .writeSigned(range.maxRow);
        return out.writeInt(hash);
    }

    static LayerFingerprint read(ByteReader in) {
        IntSupplier edge = () -> (int) in.readSigned(CellRange.LIMIT);
        return new LayerFingerprint(in.readText(), in.readInt(), in.readText(), in.readVarint(Integer.MAX_VALUE),
                in.readVarint(),
                        new CellRange().set(edge.getAsInt(), edge.getAsInt(), edge.getAsInt(), edge.getAsInt()),
                in.readInt());
    }
}
