package assetc;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Everything that a camera sees, as textured quads in the order to draw them. Keep one for each camera, and update it
 * every frame. It is not thread-safe.
 *
 * <p>Once its buffers have grown to fit a view of a {@link World}, an update allocates nothing. Flips reverse the
 * winding of a quad's corners, so draw without back-face culling.
 */
public final class DrawList {
    /** The {@link #object} of a tile or an image layer. */
    public static final long NO_OBJECT = -1;
    /** How many floats each quad has in {@link #vertices()}. */
    public static final int FLOATS_PER_QUAD = Quads.FLOATS;

    Predicate<? super Hit> filter = hit -> true;

    private final Quads quads = new Quads();
    private final Canvas canvas;
    private final Fitter fitter;
    private final ObjectDrawer objects;
    private final BitSet overridden = new BitSet();
    private final BitSet shown = new BitSet();
    private final Deque<TileCache> spareCaches = new ArrayDeque<>();
    private final CellRange cells = new CellRange();
    private final Box camera = new Box();
    /** The camera's view with y down. */
    private final Box view = new Box();
    /** For each layer, its cache if it is in view. */
    private TileCache[] tileCaches = new TileCache[0];
    private boolean hasParallax = true;

    /** Creates an empty list that draws with the sprites of an index. */
    public DrawList(Index index) {
        canvas = new Canvas(new SpriteTable(index));
        fitter = new Fitter(canvas);
        objects = new ObjectDrawer(this, canvas, fitter);
    }

    /** Replaces the quads with those in a view of a world or a save, some seconds into every animation. */
    public void update(Searchable source, Rect area, double seconds) {
        update(source, area.minX(), area.minY(), area.maxX(), area.maxY(), seconds);
    }

    /** Does the same without a {@link Rect}. After an exception the list is empty. */
    public void update(Searchable source, double minX, double minY, double maxX, double maxY, double seconds) {
        quads.size = 0;
        camera.set(minX, minY, maxX, maxY);
        canvas.seconds = seconds;
        source.beginReading();
        try {
            draw(source);
        } finally {
            source.endReading();
        }
    }

    private void draw(Searchable source) {
        World world = source.builtWorld();
        List<Layer> layers = world.layers();
        if (canvas.world != world) {
            releaseCaches();
            canvas.world = world;
            tileCaches = new TileCache[layers.size()];
        }
        canvas.isAnimated = false;
        view.set(camera).orient(world.yAxis());
        try {
            if (camera.minX < camera.maxX && camera.minY < camera.maxY) {
                findObjects(source, layers);
                drawLayers(source, layers);
            }
        } catch (AssetException e) {
            quads.size = 0;
            releaseCaches();
            throw e;
        }
    }

    /** Returns the number of quads. */
    public int size() {
        return quads.size;
    }

    /**
     * Returns x, y, u and v for the top left, top right, bottom right and bottom left of each quad's picture. Positions
     * are in world units from the top left of the view, with y down in every world. The next update may overwrite or
     * replace the array, which is longer than the list.
     */
    public float[] vertices() {
        return quads.vertices;
    }

    /** Returns the colour to multiply a quad's texels by, as 0xRRGGBBAA. It is premultiplied if the pages are. */
    public int color(int quad) {
        return field(quad, Quads.COLOR);
    }

    /** Returns the index of a quad's page in {@link Index#pages()}. */
    public int page(int quad) {
        return field(quad, Quads.PAGE);
    }

    /** Returns the number of a quad's sprite in {@link #sprites()}. */
    public int sprite(int quad) {
        return field(quad, Quads.SPRITE);
    }

    /** Returns the number of a quad's layer, or one past the last for an object that is in none. */
    public int layer(int quad) {
        return field(quad, Quads.LAYER);
    }

    /** Returns the id of a quad's object, or {@link #NO_OBJECT}. */
    public long object(int quad) {
        return quads.objects[Objects.checkIndex(quad, quads.size)];
    }

    /** Returns the sprites, by the numbers that quads give. */
    public SpriteTable sprites() {
        return canvas.sprites;
    }

    /** Returns false if the last update would have given the same quads at any other time. */
    public boolean isAnimated() {
        return canvas.isAnimated;
    }

    /** Shows or hides the layer with this number, whatever the editor says. */
    public void setVisible(int layer, boolean isVisible) {
        overridden.set(layer);
        shown.set(layer, isVisible);
    }

    /** Undoes every {@link #setVisible}. Call this before drawing another world. */
    public void resetVisibility() {
        overridden.clear();
    }

    /** Sets whether parallax follows the centre of the view, as it does by default, or is ignored. */
    public void setParallax(boolean isApplied) {
        hasParallax = isApplied;
    }

    /** Draws only the objects that pass a test. */
    public void setFilter(Predicate<? super Hit> test) {
        filter = Objects.requireNonNull(test, "test");
    }

    /** Sets the most quads that a view may take before an update fails. The default is 4,194,304. */
    public void setLimit(int limit) {
        quads.limit = Math.min(limit, Integer.MAX_VALUE / Quads.FLOATS / 2);
        objects.quads.limit = quads.limit;
    }

    /** Returns the layer if parallax moves it, and otherwise null. */
    Layer scrollingApart(Layer layer) {
        return hasParallax && layer != null && layer.hasParallax() ? layer : null;
    }

    boolean shows(Layer layer) {
        Rect level = canvas.world.levelTable().confiningLevel(layer, hasParallax);
        if (level != null && !camera.meets(level)) {
            return false;
        }
        return overridden.get(layer.number()) ? shown.get(layer.number()) : layer.visible();
    }

    private int field(int quad, int field) {
        return quads.ints[Objects.checkIndex(quad, quads.size) * Quads.INTS + field];
    }

    /** One search serves all the layers that scroll with the world. Each other needs its own. */
    private void findObjects(Searchable source, List<Layer> layers) {
        objects.quads.size = 0;
        canvas.quads = objects.quads;
        canvas.look(view, null);
        objects.search(source, null);
        for (int number = 0; number < layers.size(); number++) {
            Layer layer = layers.get(number);
            if (layer.kind() == Layer.Kind.OBJECTS && scrollingApart(layer) != null && shows(layer)) {
                canvas.look(view, layer);
                objects.search(source, layer);
            }
        }
    }

    private void drawLayers(Searchable source, List<Layer> layers) {
        int[] sorted = objects.order.sort();
        int next = 0;
        canvas.quads = quads;
        canvas.object = NO_OBJECT;
        for (int number = 0; number <= layers.size(); number++) {
            if (number < layers.size()) {
                drawLayer(layers.get(number), source.changesTo(layers.get(number)));
            }
            while (next < objects.quads.size && objects.order.layerOf(sorted[next]) == number) {
                quads.addFrom(objects.quads, sorted[next++]);
            }
        }
    }

    private void drawLayer(Layer layer, ChangedLayer changes) {
        int number = layer.number();
        canvas.layer = number;
        canvas.look(view, scrollingApart(layer));
        if (layer.image != null && shows(layer)) {
            canvas.color = canvas.colorOf(layer, 1);
            fitter.addImage(layer.image);
        } else if (layer.tiles != null && shows(layer)
                && !layer.tiles.cellsReaching(canvas.area, changes, cells).isEmpty()) {
            if (tileCaches[number] == null) {
                tileCaches[number] = spareCaches.isEmpty() ? new TileCache(canvas) : spareCaches.pop();
            }
            tileCaches[number].draw(layer, changes, cells);
        } else {
            release(number);
        }
    }

    private void releaseCaches() {
        for (int number = 0; number < tileCaches.length; number++) {
            release(number);
        }
    }

    private void release(int number) {
        if (tileCaches[number] != null) {
            tileCaches[number].clear();
            spareCaches.push(tileCaches[number]);
            tileCaches[number] = null;
        }
    }
}
