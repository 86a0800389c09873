package assetc;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** Finds how many margins a camera would have to move by to see each page. */
final class PageFinder {
    /** The distance of a page that is more than two margins away. */
    static final int FAR = 3;

    private final SpriteTable sprites;
    private final Searchable source;
    private final World world;
    private final Rect camera;
    private final double margin;
    private final boolean hasParallax;
    private final int[] distances;
    /** For each distance, the part of the current layer that is within it, with y down. Null if there is none. */
    private final Box[] areas = new Box[FAR];
    private final Box bounds = new Box();

    PageFinder(SpriteTable sprites, int pageCount, Searchable source, Rect camera, double margin, boolean hasParallax) {
        this.sprites = sprites;
        this.source = source;
        this.camera = camera;
        this.margin = margin;
        this.hasParallax = hasParallax;
        world = source.builtWorld();
        distances = new int[pageCount];
        Arrays.fill(distances, FAR);
    }

    int[] run() {
        source.beginReading();
        try {
            look(null);
            findObjects(null);
            for (Layer layer : world.layers()) {
                if (!look(layer)) {
                    continue;
                }
                if (layer.tiles != null) {
                    findTiles(layer);
                } else if (layer.image != null) {
                    findImage(layer.image);
                } else if (layer.kind() == Layer.Kind.OBJECTS && layer.hasParallax()) {
                    findObjects(layer);
                }
            }
        } finally {
            source.endReading();
        }
        return distances;
    }

    /** Turns to a layer, or to what scrolls with the world if that is null. Returns false if none of it is near. */
    private boolean look(Layer layer) {
        boolean scrollsApart = hasParallax && layer != null && layer.hasParallax();
        Canvas canvas = new Canvas(sprites);
        canvas.look(new Box().set(camera).orient(world.yAxis()), scrollsApart ? layer : null);
        Box seen = canvas.area;
        Rect level = layer == null ? null : world.levelTable().confiningLevel(layer, hasParallax);
        for (int distance = 0; distance < FAR; distance++) {
            double moved = distance * margin;
            double x = scrollsApart ? moved * Math.abs(layer.parallax().x()) / layer.parallaxScale : moved;
            double y = scrollsApart ? moved * Math.abs(layer.parallax().y()) / layer.parallaxScale : moved;
            boolean isShown = level == null || level.meets(camera.grown(moved));
            areas[distance] =
                    isShown ? new Box().set(seen.minX - x, seen.minY - y, seen.maxX + x, seen.maxY + y) : null;
        }
        return areas[FAR - 1] != null;
    }

    /** Searches one layer that has parallax, or all the others if that is null. */
    private void findObjects(Layer searched) {
        PlacedObject placed = new PlacedObject(world);
        source.search(new Box().set(areas[FAR - 1]).orient(world.yAxis()).toRect(), hit -> {
            if (hit.sprite().isPresent()) {
                placed.set(hit);
                if ((placed.layer != null && placed.layer.hasParallax() ? placed.layer : null) == searched) {
                    bounds.set(hit.bounds()).orient(world.yAxis());
                    mark(hit.sprite().get(), placed.frames);
                }
            }
            return true;
        });
    }

    private void findTiles(Layer layer) {
        ChangedLayer changes = source.changesTo(layer);
        TileGrid grid = layer.tiles.grid();
        CellRange cells = layer.tiles.cellsReaching(areas[FAR - 1], changes, new CellRange());
        Map<Tile, Rect> drawn = new IdentityHashMap<>();
        Chunks.readCells(world, layer.tiles, changes, cells, cell -> {
            Tile tile = cell.tile();
            if (tile.sprite().isPresent()) {
                bounds.set(drawn.computeIfAbsent(tile, Tile::drawnBounds)).moveBy(
                        grid.originX + grid.offsetX(cell.column(), cell.row()),
                        grid.originY + grid.offsetY(cell.column(), cell.row()));
                mark(tile.sprite().get(), tile.frames);
            }
        });
    }

    private void findImage(Layer.Image image) {
        Box own = image.bounds();
        Box clip = image.clip();
        bounds.set(image.repeatX() ? clip.minX : Math.max(own.minX, clip.minX),
                image.repeatY() ? clip.minY : Math.max(own.minY, clip.minY),
                image.repeatX() ? clip.maxX : Math.min(own.maxX, clip.maxX),
                image.repeatY() ? clip.maxY : Math.min(own.maxY, clip.maxY));
        mark(image.sprite(), null);
    }

    /** Notes the pages of a picture that is at {@code bounds}. {@code frames} may be null. */
    private void mark(String name, TileFrames frames) {
        int distance = 0;
        while (distance < FAR && (areas[distance] == null || !bounds.meets(areas[distance]))) {
            distance++;
        }
        markAt(name, distance);
        if (frames != null) {
            for (String frame : frames.sprites()) {
                markAt(frame, distance);
            }
        }
    }

    private void markAt(String name, int distance) {
        SpriteTable.Named named = sprites.names.get(name);
        if (named != null) {
            for (SpriteTable.Entry frame : named.frames()) {
                distances[frame.page()] = Math.min(distances[frame.page()], distance);
            }
        }
    }
}
