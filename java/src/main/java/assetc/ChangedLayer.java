package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cells that a game has changed in one tile layer, ready to be read with one build of its world. */
final class ChangedLayer {
    private static final AtomicLong LAST_VERSION = new AtomicLong();

    final StoredLayer stored;
    /** For each item of the palette, the cell values of an IntGrid value and of a picture. 0 is none. */
    final List<int[]> stacks = new ArrayList<>();
    /** The layer's own tiles, and then those of the palette. Cell value n stands for item n - 1. */
    final List<Tile> tiles;
    /** The layer's range and reach, grown to hold the changes. */
    final CellRange range = new CellRange();
    final Box reach = new Box();
    /** The keys of the chunks that have changed since the last commit began. */
    final Set<Long> uncommitted = new HashSet<>();
    /** A number that no other state of any layer has had. */
    long version = LAST_VERSION.incrementAndGet();

    private final World world;
    private final Layer.Tiles layer;
    private final Sprites sprites;
    private final Map<StoredLayer.Content, Character> numbers = new HashMap<>();

    ChangedLayer(StoredLayer stored, Layer.Tiles layer, World world, Sprites sprites) {
        this.stored = stored;
        this.layer = layer;
        this.world = world;
        this.sprites = sprites;
        tiles = new ArrayList<>(layer.tiles());
        reach.set(layer.reach());
        CellRange used = layer.grid().used;
        range.set(used.minColumn, used.minRow, used.maxColumn, used.maxRow);
        for (long key : stored.chunks().keySet()) {
            int column = StoredLayer.columnOf(key) << Chunks.SHIFT;
            int row = StoredLayer.rowOf(key) << Chunks.SHIFT;
            range.include(column, row).include(column + Chunks.SIDE - 1, row + Chunks.SIDE - 1);
        }
        // A cell whose sprite a patch has removed shows nothing.
        stored.palette().forEach(content -> addStack(content, picture(content.sprite(), layer, world, sprites)));
    }

    void set(int column, int row, StoredLayer.Content content) {
        if (!numbers.containsKey(content)) {
            Rules.require(stacks.size() < Character.MAX_VALUE,
                    "a save can put only 65,535 different tiles in one layer; use fewer sprites or values");
            Tile picture = picture(content.sprite(), layer, world, sprites);
            if (picture == null && !content.sprite().isEmpty()) {
                throw sprites.unknown(content.sprite());
            }
            addStack(content, picture);
            stored.palette().add(content);
        }
        uncommitted.add(stored.set(column, row, numbers.get(content)));
        range.include(column, row);
        version = LAST_VERSION.incrementAndGet();
    }

    private void addStack(StoredLayer.Content content, Tile picture) {
        Tile value = content.value() == 0 ? null : layer.tiles().stream()
                .filter(tile -> tile.sprite().isEmpty() && tile.value() == content.value()).findFirst()
                .orElseGet(() -> Tile.ofValue(content.value()));
        stacks.add(new int[] {addTile(value), addTile(picture)});
        numbers.put(content, (char) stacks.size());
    }

    /** Returns the tile's cell value, or 0 for null. */
    private int addTile(Tile tile) {
        if (tile == null) {
            return 0;
        }
        reach.set(reach.toRect().union(tile.reach()));
        tiles.add(tile);
        return tiles.size();
    }

    /** Applies the changes of one chunk to its planes, of which there are at least two from {@code start}. */
    void apply(long key, int[] cells, int start, int planes) {
        // Pictures go where the layer has its own, so that neighbours overlap in the same order.
        boolean isAboveValues = Arrays.stream(cells, start, start + Chunks.CELLS)
                .anyMatch(value -> value > 0 && tiles.get(value - 1).sprite().isEmpty());
        char[] changed = stored.chunks().get(key);
        for (int index = 0; index < Chunks.CELLS; index++) {
            if (changed[index] > 0) {
                int[] stack = stacks.get(changed[index] - 1);
                for (int plane = 0; plane < planes; plane++) {
                    cells[start + plane * Chunks.CELLS + index] = 0;
                }
                cells[start + index] = stack[0];
                cells[start + (stack[0] != 0 || isAboveValues ? Chunks.CELLS : 0) + index] = stack[1];
            }
        }
    }

    /** Returns a copy of what the next commit must write, which then no longer counts as uncommitted. */
    StoredLayer takeUncommitted() {
        StoredLayer copy = new StoredLayer(stored.print(), new ArrayList<>(stored.palette()), new TreeMap<>());
        uncommitted.forEach(key -> copy.chunks().put(key, stored.chunks().get(key).clone()));
        uncommitted.clear();
        return copy;
    }

    /**
     * Returns the tile that shows a sprite, with the class, shapes and animation that the editor gives it in any layer
     * with this grid. Any other sprite stands on the cell's bottom left corner. Returns null for an unknown one.
     */
    static Tile picture(String sprite, Layer.Tiles layer, World world, Sprites sprites) {
        Stream<Layer.Tiles> alike = world.layers().stream().map(other -> other.tiles)
                .filter(other -> other != null && other.grid().cellSize().equals(layer.grid().cellSize()));
        List<Tile> known = Stream.concat(Stream.of(layer), alike).flatMap(other -> other.tiles().stream())
                .filter(tile -> tile.sprite().equals(Optional.of(sprite))).collect(Collectors.toList());
        for (Tile tile : known) {
            if (!tile.flipX() && !tile.flipY() && !tile.flipDiagonal() && tile.rotation() == 0) {
                return tile.opaque();
            }
        }
        return sprites.frame(sprite).filter(frame -> !sprites.isAnimation(sprite)).map(frame -> {
            double height = frame.maxY() - frame.minY();
            Affine transform =
                    new Affine().setToBox(0, layer.grid().cellSize().y() - height, frame.maxX() - frame.minX(), height);
            return Tile.ofSprite(sprite, transform, known.isEmpty() ? null : known.get(0));
        }).orElse(null);
    }
}
