package assetc;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The searches and edits of a {@link Save}'s current world.
 *
 * <p>An edit that fails changes nothing. It throws {@link java.util.NoSuchElementException} for an unknown id,
 * {@link IllegalArgumentException} for an invalid value, and {@link IllegalStateException} if the save is closed or
 * read-only, or if the edit is made from a search's visitor.
 */
public abstract class Editable extends Searchable {
    final Store store;
    final PendingChanges pending;
    final Editor editor;

    Editable(Store store) {
        this.store = store;
        pending = new PendingChanges(store.first, store.nextId(), store.errors);
        editor = new Editor(store, pending);
    }

    @Override
    public Optional<WorldObject> get(long id) {
        return editor.get(id);
    }

    /** Inserts an object, and returns its id. The id differs from every built id and every id committed before. */
    public long insert(Placement placement) {
        return editor.insert(placement);
    }

    /** Sets an object's position. */
    public void moveTo(long id, double x, double y) {
        editor.move(id, Rules.number("x", x), Rules.number("y", y));
    }

    /** Sets an object's rotation, in degrees clockwise on the screen. */
    public void rotateTo(long id, double degrees) {
        editor.edit(id, (object, change) -> change.rotation = Rules.number("rotation", degrees));
    }

    /** Sets an object's scale along x and y. For a rectangle or an ellipse without a sprite, that is its size. */
    public void scaleTo(long id, double x, double y) {
        Point scale = new Point(Rules.number("scale_x", x), Rules.number("scale_y", y));
        editor.edit(id, (object, change) -> change.scale = scale);
    }

    /** Sets whether an object's sprite is flipped horizontally and vertically within its frame. */
    public void setFlip(long id, boolean inX, boolean inY) {
        editor.edit(id, (object, change) -> change.flip = new boolean[] {inX, inY});
    }

    /** Sets an object's layer. An empty name means none. */
    public void setLayer(long id, String layer) {
        editor.edit(id, (object, change) -> change.layer = Text.checked(layer, "the layer"));
    }

    /** Replaces an object's sprite or animation. The new one has its pivot at the same position. */
    public void setSprite(long id, String sprite) {
        editor.setSprite(id, sprite);
    }

    /**
     * Sets one property of an object, and leaves the others unchanged.
     *
     * @param value a boolean, a String, an integer (stored as a long), or a finite float or double (stored as a double)
     */
    public void set(long id, String name, Object value) {
        setAll(id, Map.of(name, value));
    }

    /** Removes a property from an object. */
    public void unset(long id, String name) {
        setAll(id, Collections.singletonMap(name, null));
    }

    /** Sets several properties, and removes those whose value is null. */
    public void setAll(long id, Map<String, ?> properties) {
        editor.setProperties(id, properties);
    }

    /** Removes an object. */
    public void remove(long id) {
        editor.remove(id);
    }

    /**
     * Moves an object to a position in another world, and returns its id there. An inserted object keeps its id. A
     * built one is removed, and a copy is inserted. The current world stays the same.
     */
    public long transfer(long id, World to, double x, double y) {
        return editor.transfer(id, to, new Point(Rules.number("x", x), Rules.number("y", y)));
    }

    /**
     * Replaces all that is in a cell. A null sprite empties it. A sprite that the world uses as a tile brings its
     * class, properties, shapes and animation.
     */
    public void setTile(Layer layer, int column, int row, String sprite) {
        setCell(layer, column, row, sprite, 0);
    }

    /** Works like {@link #setTile}, and also gives the cell an IntGrid value, unless that is 0. */
    public void setCell(Layer layer, int column, int row, String sprite, long value) {
        String name = sprite == null ? "" : Text.checked(sprite, "the sprite");
        editor.setCell(layer, column, row, new StoredLayer.Content(name, value));
    }

    @Override
    World builtWorld() {
        return pending.current.world;
    }

    @Override
    void search(Rect area, Predicate<Cursor> visitor) {
        read((tree, section) -> new SaveSearch(pending.current, tree, section, store.names).inArea(area, visitor));
    }

    @Override
    void searchNearest(Point from, double limit, Nearest.Visitor visitor) {
        read((tree, section) ->
                new SaveSearch(pending.current, tree, section, store.names).nearest(from, limit, visitor));
    }

    @Override
    ChangedLayer changesTo(Layer layer) {
        return pending.current.layers(store).get(layer.number());
    }

    @Override
    void beginReading() {
        pending.beginReading();
    }

    @Override
    void endReading() {
        pending.endReading();
    }

    <T> T read(BiFunction<Tree, Integer, T> work) {
        return pending.reading(() -> store.read(pending.current, work));
    }
}
