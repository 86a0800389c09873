package assetc;

import java.util.function.Predicate;

/** Makes the quads of the objects in view. */
final class ObjectDrawer implements Predicate<Cursor> {
    final Quads quads = new Quads();
    final DrawOrder order = new DrawOrder(quads);

    private final DrawList list;
    private final Canvas canvas;
    private final Fitter fitter;
    private final Box area = new Box();
    private final Box angle = new Box();
    private final Affine pose = new Affine();
    private final Affine transform = new Affine();
    private final Affine inner = new Affine();
    private final Affine own = new Affine();
    private World world;
    private TreeSearch search;
    private PlacedObject placed;
    /** The layer with parallax that is being searched, or null for all those that scroll with the world. */
    private Layer searched;

    ObjectDrawer(DrawList list, Canvas canvas, Fitter fitter) {
        this.list = list;
        this.canvas = canvas;
        this.fitter = fitter;
    }

    /** Adds the objects in the canvas's view. */
    void search(Searchable source, Layer layer) {
        if (world != canvas.world) {
            world = canvas.world;
            search = new TreeSearch(world, area, this);
            placed = new PlacedObject(world);
        }
        searched = layer;
        area.set(canvas.area).orient(world.yAxis());
        if (source == world) {
            search.run();
        } else {
            source.search(area.toRect(), this);
        }
    }

    @Override
    public boolean test(Cursor hit) {
        String name = hit.sprite().orElse(null);
        if (name == null) {
            return true;
        }
        placed.set(hit);
        LevelTable.Style style = placed.style;
        Layer layer = placed.layer;
        boolean isHidden = style != null && style.hidden() || layer != null && !list.shows(layer);
        // A save may name a sprite that a later build has lost, and reports that itself.
        boolean isLost = !(hit instanceof BuiltCursor) && !canvas.sprites.names.containsKey(name);
        if (isHidden || isLost || list.scrollingApart(layer) != searched || !list.filter.test(hit)) {
            return true;
        }
        int first = quads.size;
        canvas.layer = layer == null ? world.layers().size() : layer.number();
        canvas.color = canvas.colorOf(layer, style == null ? 1 : style.opacity());
        canvas.object = hit.id();
        draw(hit, canvas.named(name), style, placed.frames);
        order.setKeys(first, layer == null || layer.sortsByY ? placed.sortY : 0, placed.position);
        return true;
    }

    private void draw(Cursor hit, SpriteTable.Named named, LevelTable.Style style, TileFrames frames) {
        Box whole = named.frame();
        angle.setAngle(hit.rotation());
        pose.set(angle.cos * hit.scaleX(), angle.sin * hit.scaleX(), -angle.sin * hit.scaleY(),
                angle.cos * hit.scaleY(), hit.x() - canvas.area.minX,
                hit.y() * world.yAxis().sign() - canvas.area.minY);
        transform.setToBox(hit.flipX() ? whole.maxX : whole.minX, hit.flipY() ? whole.maxY : whole.minY,
                hit.flipX() ? -whole.width() : whole.width(), hit.flipY() ? -whole.height() : whole.height())
                .then(pose);
        double width = whole.width() * Math.abs(hit.scaleX());
        double height = whole.height() * Math.abs(hit.scaleY());

        SpriteTable.Entry sprite = named.at(canvas.seconds);
        LevelTable.Fit fit = style == null ? null : style.fit();
        if (frames != null) {
            sprite = canvas.named(frames.sprites().get(frames.frameAt(canvas.seconds))).at(0);
            canvas.isAnimated = true;
        }
        if (named.animation() != null) {
            canvas.isAnimated = true;
            // The frames of an animation may differ in size. Each has its own part of their box.
            Box frame = sprite.frame();
            own.setToBox((frame.minX - whole.minX) / whole.width(), (frame.minY - whole.minY) / whole.height(),
                    frame.width() / whole.width(), frame.height() / whole.height());
            Affine outer = fit == null ? transform : contained(width / whole.width(), height / whole.height(), fit);
            canvas.add(sprite, own.then(outer), Canvas.WHOLE);
        } else if (fit != null) {
            fitter.addFitted(sprite, fit, width, height, transform);
        } else {
            canvas.add(sprite, transform, Canvas.WHOLE);
        }
    }

    /** Returns the transform of a picture that just fits the object's box, which is larger by these ratios. */
    private Affine contained(double ratioX, double ratioY, LevelTable.Fit fit) {
        double width = Math.min(ratioX, ratioY) / ratioX;
        double height = Math.min(ratioX, ratioY) / ratioY;
        return inner.setToBox(fit.align()[0] * (1 - width), fit.align()[1] * (1 - height), width, height)
                .then(transform);
    }
}
