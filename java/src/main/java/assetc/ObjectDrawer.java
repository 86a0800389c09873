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
    private BuiltCursor built;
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
            built = new BuiltCursor(world);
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
        Blocks blocks = world.blocks;
        LevelTable table = world.levelTable();
        double sign = world.yAxis().sign();
        double sortY = hit.y() * sign;
        long position = 0xFFFF_FFFFL;
        LevelTable.Style style = null;
        BuiltCursor original = blocks.header.draw.length() == 0 ? null : original(hit);
        long record = original == null ? -1 : blocks.header.draw.start() + Header.DRAW_SIZE * original.slot();
        if (record >= 0 && blocks.intAt(record) != -1) {
            if (Integer.toUnsignedLong(blocks.intAt(record)) >= table.styles.size()) {
                throw blocks.errors.damaged("an object's style is missing");
            }
            style = table.styles.get(blocks.intAt(record));
            position = Integer.toUnsignedLong(blocks.intAt(record + 4));
            sortY = Double.longBitsToDouble(blocks.longAt(record + 8)) + (hit.y() - original.y()) * sign;
        }
        Layer layer = style == null ? table.objectLayers.get(hit.layer().orElse(null)) : style.layer();
        if (style != null && !original.layer().equals(hit.layer())) {
            layer = table.layerBeside(layer, hit.layer().orElse(""));
        }
        boolean isHidden = style != null && style.hidden() || layer != null && !list.shows(layer);
        // A save may name a sprite that a later build has lost, and reports that itself.
        boolean isLost = !(hit instanceof BuiltCursor) && !canvas.sprites.names.containsKey(name);
        if (isHidden || isLost || list.scrollingApart(layer) != searched || !list.filter.test(hit)) {
            return true;
        }
        int first = quads.size;
        canvas.layer = layer == null ? table.layers.size() : layer.number();
        canvas.color = canvas.colorOf(layer, style == null ? 1 : style.opacity());
        canvas.object = hit.id();
        draw(hit, canvas.named(name), style, style != null && original.sprite().equals(hit.sprite()));
        order.setKeys(first, layer == null || layer.sortsByY ? sortY : 0, position);
        return true;
    }

    /** Returns the object as it was built, or null if a game inserted it. */
    private BuiltCursor original(Cursor hit) {
        if (hit instanceof BuiltCursor cursor) {
            return cursor;
        }
        return built.find(hit.id()) ? built : null;
    }

    private void draw(Cursor hit, SpriteTable.Named named, LevelTable.Style style, boolean hasOwnSprite) {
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
        if (hasOwnSprite && style.frames() != null) {
            sprite = canvas.named(style.frames().sprites().get(style.frames().frameAt(canvas.seconds))).at(0);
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
