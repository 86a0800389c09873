package assetc;

/** An object's layer and its place in that. It is reused from one object to the next. */
final class PlacedObject {
    /** Each of these three may be null. */
    Layer layer;
    LevelTable.Style style;
    /** What an animated tile shows instead of its sprite. */
    TileFrames frames;
    double sortY;
    long position;

    private final World world;
    private final BuiltCursor built;

    PlacedObject(World world) {
        this.world = world;
        built = new BuiltCursor(world);
    }

    void set(Cursor hit) {
        Blocks blocks = world.blocks;
        LevelTable table = world.levelTable();
        double sign = world.yAxis().sign();
        sortY = hit.y() * sign;
        position = 0xFFFF_FFFFL;
        style = null;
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
        layer = style == null ? table.objectLayers.get(hit.layer().orElse(null)) : style.layer();
        if (style != null && !original.layer().equals(hit.layer())) {
            layer = table.layerBeside(layer, hit.layer().orElse(""));
        }
        frames = style != null && original.sprite().equals(hit.sprite()) ? style.frames() : null;
    }

    /** Returns the object as it was built, or null if a game inserted it. */
    private BuiltCursor original(Cursor hit) {
        if (hit instanceof BuiltCursor cursor) {
            return cursor;
        }
        return built.find(hit.id()) ? built : null;
    }
}
