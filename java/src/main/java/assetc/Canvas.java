package assetc;

/** Adds the quads of one layer to a list. */
final class Canvas {
    static final Box WHOLE = new Box().set(0, 0, 1, 1);

    final SpriteTable sprites;
    /** The part of the layer that is in view, with y down. Parallax makes it differ between layers. */
    final Box area = new Box();
    World world;
    Quads quads;
    double seconds;
    boolean isAnimated;
    /** What the next quads get. */
    int layer;
    int color;
    long object;

    private final Template scratch = new Template();
    private double scale;

    Canvas(SpriteTable sprites) {
        this.sprites = sprites;
    }

    /** Looks at a layer, or at what scrolls with the world if that is null. */
    void look(Box view, Layer scrolling) {
        area.set(view);
        scale = 1;
        if (scrolling != null) {
            scale = scrolling.parallaxScale;
            double x = scrolling.parallaxOrigin[0];
            double y = scrolling.parallaxOrigin[1];
            double shiftX = (1 - scrolling.parallax().x()) * ((view.minX + view.maxX) / 2 - x);
            double shiftY = (1 - scrolling.parallax().y()) * ((view.minY + view.maxY) / 2 - y);
            area.set(x + (view.minX - shiftX - x) / scale, y + (view.minY - shiftY - y) / scale,
                    x + (view.maxX - shiftX - x) / scale, y + (view.maxY - shiftY - y) / scale);
        }
    }

    /** Returns the colour to multiply texels by, for something with its own opacity in a layer that may be null. */
    int colorOf(Layer owner, double ownOpacity) {
        double opacity = owner == null ? ownOpacity : owner.opacity() * ownOpacity;
        double weight = sprites.premultiplied ? opacity : 1;
        if (owner == null) {
            return Quads.color(weight, weight, weight, opacity);
        }
        return Quads.color(owner.tint[0] * weight, owner.tint[1] * weight, owner.tint[2] * weight, opacity);
    }

    SpriteTable.Named named(String name) {
        SpriteTable.Named named = sprites.names.get(name);
        if (named == null) {
            throw world.blocks.errors.damaged("the index has no sprite `" + name + "`, so it is from another build");
        }
        return named;
    }

    /** Adds a part of a sprite's frame. {@code transform} leads to the view, relative to its top left. */
    void add(SpriteTable.Entry sprite, Affine transform, Box part) {
        add(scratch.set(sprite, transform, part, color), 0, 0, 0, 0);
    }

    /** Adds a template if it is in view. The first sum is exact, so neighbouring tiles get the very same edge. */
    void add(Template template, double x, double y, double shiftX, double shiftY) {
        Box bounds = template.bounds;
        double left = x + shiftX;
        double top = y + shiftY;
        if (template.sprite == null || !(left + bounds.minX < area.width() && top + bounds.minY < area.height()
                && left + bounds.maxX > 0 && top + bounds.maxY > 0)) {
            return;
        }
        int at = quads.add(template.color, template.sprite.page(), template.sprite.number(), layer, object);
        float[] vertices = quads.vertices;
        for (int part = 0; part < 8; part += 2) {
            vertices[at++] = (float) ((x + template.corners[part] + shiftX) * scale);
            vertices[at++] = (float) ((y + template.corners[part + 1] + shiftY) * scale);
            vertices[at++] = template.uv[part];
            vertices[at++] = template.uv[part + 1];
        }
    }
}
