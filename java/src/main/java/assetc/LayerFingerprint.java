package assetc;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a save remembers of a tile layer, so as to find it in a later build.
 *
 * @param file the hash of its level's file
 * @param level its level's name
 * @param start its level's top left, with y down
 * @param end its level's bottom right
 * @param ordinal how many earlier tile layers of its level have its name
 * @param hash a hash of its cells, or 0 if it has none or another layer had the same
 */
record LayerFingerprint(String name, int file, String level, Place start, Place end, long ordinal, long count,
        CellRange range, int hash, CellSample sample) {
    /** How many chunks from a layer's top left, each way, its hash covers. */
    private static final int HASHED_CHUNKS = 8;

    /** A layer of the new build, and the columns and rows by which its cells have shifted. */
    record Found(Layer layer, int columns, int rows) {
    }

    static LayerFingerprint of(World world, Layer layer) {
        long ordinal = tileLayers(world).filter(other -> other.number() < layer.number()
                && other.level().orElse(null) == layer.level().orElse(null) && other.name().equals(layer.name()))
                        .count();
        CellSample sample = new CellSample(world, layer, layer.tiles.grid().used, 0, 0);
        IntFunction<LayerFingerprint> withHash = hash -> new LayerFingerprint(layer.name(),
                Hashes.of(layer.level().map(Level::source).orElse("")), layer.level().map(Level::name).orElse(""),
                corner(world, layer, false), corner(world, layer, true), ordinal, layer.tiles.count(),
                layer.tiles.grid().used, hash, sample);
        LayerFingerprint print = withHash.apply(hashCells(world, layer.tiles));
        return print.identicalLayers(world).size() > 1 ? withHash.apply(0) : print;
    }

    /** Returns the layers that have the very same cells. */
    private List<Layer> identicalLayers(World world) {
        return tileLayers(world).filter(layer -> hash != 0 && hasSameSize(layer.tiles)
                && layer.tiles.grid().used.minColumn == range.minColumn
                        && layer.tiles.grid().used.minRow == range.minRow
                && hashCells(world, layer.tiles) == hash).collect(Collectors.toList());
    }

    /** Returns null if it is gone. {@code matcher} is null for an orphan, which only the very same cells can claim. */
    Found findAgain(World world, ObjectMatcher matcher) {
        List<Layer> identical = identicalLayers(world);
        Level newLevel = findLevel(world, file);
        boolean isSameLevel = false;
        Home home = matcher == null ? null : matcher.homes.get(file);
        if (matcher != null) {
            KnownLevels known = matcher.known;
            Level recognised = known.levels.get(new KnownLevels.Name(file, Hashes.of(level)));
            Predicate<Level> isAllowed = other -> other != null && (recognised != null ? other == recognised
                    : !known.takenLevels.contains(KnownLevels.Name.of(other)));
            identical.removeIf(layer -> !isAllowed.test(layer.level().orElse(null)));
            newLevel = recognised != null ? recognised : findLevel(world, home == null ? file : home.level());
            newLevel = isAllowed.test(newLevel) ? newLevel : null;
            if (known.withUniqueIds.contains(file)) {
                isSameLevel = recognised != null;
            } else {
                isSameLevel = home != null ? !home.isDoubtful() : recognised != null || identical.size() != 1;
            }
        }
        Layer named = newLevel == null ? null : findByName(world, newLevel);
        if (named != null && (isSameLevel || identical.contains(named))) {
            return shift(world, named, home == null ? Place.ZERO : home.offset());
        }
        return identical.size() == 1 ? new Found(identical.get(0), 0, 0) : null;
    }

    /**
     * Resizing a map moves all its cells alike. If they were painted too, they may have moved by the offset of its
     * objects, not at all, or by all that it has grown.
     */
    private Found shift(World world, Layer layer, Place offset) {
        TileGrid grid = layer.tiles.grid();
        if (hasSameSize(layer.tiles) && count > 1) {
            return new Found(layer, grid.used.minColumn - range.minColumn, grid.used.minRow - range.minRow);
        }
        Place startMoved = corner(world, layer, false).minus(start);
        Place grown = corner(world, layer, true).minus(end).minus(startMoved);
        if (grid.orientation() != TileGrid.Orientation.ORTHOGONAL || grown.equals(Place.ZERO)) {
            return new Found(layer, 0, 0);
        }
        Place moved = new Place(offset.x(), world.yAxis() == YAxis.UP ? -offset.y() : offset.y()).minus(startMoved);
        Found best = null;
        int highest = -1;
        for (long y : new long[] {moved.y(), 0, grown.y()}) {
            for (long x : new long[] {moved.x(), 0, grown.x()}) {
                int columns = cells(x, grown.x(), grid.cellSize().x());
                int rows = cells(y, grown.y(), grid.cellSize().y());
                int same = sample.countSame(new CellSample(world, layer, range, columns, rows));
                if (same > highest) {
                    best = new Found(layer, columns, rows);
                    highest = same;
                }
            }
        }
        return best;
    }

    private static int cells(long moved, long grown, double cellSize) {
        long cell = Math.max(1, Place.steps(cellSize));
        boolean isResize = Math.min(0, grown) <= moved && moved <= Math.max(0, grown) && moved % cell == 0
                && Math.abs(moved / cell) <= CellRange.LIMIT;
        return isResize ? (int) (moved / cell) : 0;
    }

    private static Place corner(World world, Layer layer, boolean isEnd) {
        Rect box = layer.level().map(Level::bounds).orElse(new Rect(0, 0, 0, 0));
        double y = world.yAxis() == YAxis.UP ? -(isEnd ? box.minY() : box.maxY()) : isEnd ? box.maxY() : box.minY();
        return new Place(Place.steps(isEnd ? box.maxX() : box.minX()), Place.steps(y));
    }

    private boolean hasSameSize(Layer.Tiles tiles) {
        CellRange used = tiles.grid().used;
        return tiles.count() == count && used.columns() == range.columns() && used.rows() == range.rows();
    }

    private Level findLevel(World world, int newFile) {
        List<Level> inFile =
                world.levels().stream().filter(other -> Hashes.of(other.source()) == newFile)
                        .collect(Collectors.toList());
        // A Tiled map is named after its file, so it has another name only if that was renamed.
        boolean isRenamed = newFile != file && inFile.size() == 1;
        return inFile.stream().filter(other -> isRenamed || other.name().equals(level)).findFirst().orElse(null);
    }

    private Layer findByName(World world, Level in) {
        return tileLayers(world).filter(layer -> layer.level().orElse(null) == in && layer.name().equals(name))
                .skip(ordinal).findFirst().orElse(null);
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
        out.writeText(name).writeInt(file).writeText(level);
        out.writeSigned(start.x()).writeSigned(start.y()).writeSigned(end.x()).writeSigned(end.y());
        out.writeVarint(ordinal).writeVarint(count);
        out.writeSigned(range.minColumn).writeSigned(range.minRow).writeSigned(range.maxColumn)
                .writeSigned(range.maxRow);
        return sample.write(out.writeInt(hash));
    }

    static LayerFingerprint read(ByteReader in) {
        IntSupplier edge = () -> (int) in.readSigned(CellRange.LIMIT);
        Supplier<Place> place = () -> new Place(in.readSigned(Place.LIMIT), in.readSigned(Place.LIMIT));
        return new LayerFingerprint(in.readText(), in.readInt(), in.readText(), place.get(), place.get(),
                in.readVarint(Integer.MAX_VALUE), in.readVarint(),
                new CellRange().set(edge.getAsInt(), edge.getAsInt(), edge.getAsInt(), edge.getAsInt()),
                in.readInt(), new CellSample(in));
    }
}
