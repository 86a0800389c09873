package assetc;

import java.util.Optional;

/**
 * An object found by a search. The search reuses one hit for every object, so it is valid only until the visitor
 * returns. Call {@link #toObject()} to keep a copy.
 *
 * <p>Games should not implement this interface, because later versions may add methods.
 */
public interface Hit {
    /** Returns the object's id, which is unique in the world and never negative. */
    long id();

    /** Returns the name of the sprite or animation, or empty for a plain shape. */
    Optional<String> sprite();

    /** Returns the x of the pivot, or of the minimum corner for a rectangle or ellipse with no sprite. */
    double x();

    /** Returns the y of the same point as {@link #x()}. */
    double y();

    /** Returns the axis-aligned bounding box. */
    Rect bounds();

    /** Returns the rotation about the object's position, in degrees clockwise on the screen. */
    double rotation();

    /** Returns the scale along x, or the width of a rectangle or ellipse with no sprite. */
    double scaleX();

    /** Returns the scale along y, or the height of a rectangle or ellipse with no sprite. */
    double scaleY();

    /** Returns whether the sprite is flipped horizontally within its frame. */
    boolean flipX();

    /** Returns whether the sprite is flipped vertically within its frame. */
    boolean flipY();

    /** Returns the shape, which is a rectangle for a sprite. */
    Shape shape();

    /** Returns the name of the object's layer, if it has one. */
    Optional<String> layer();

    /** Returns the file that placed the object, relative to the manifest, or empty if the game inserted it. */
    Optional<String> source();

    /** Returns the name, points and properties. They are decoded only when this is called. */
    Details details();

    /** Returns a copy of the object that stays valid after the search. */
    default WorldObject toObject() {
        return new WorldObject(id(), sprite(), x(), y(), bounds(), rotation(), scaleX(), scaleY(), flipX(), flipY(),
                shape(), layer(), source(), details());
    }
}
