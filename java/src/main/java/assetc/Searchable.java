package assetc;

import java.util.Optional;
import java.util.function.Predicate;

/** The searches that {@link World} and {@link Save} share. A search reads nothing until its results are requested. */
public abstract class Searchable {
    Searchable() {
    }

    /** Finds the objects whose bounding boxes overlap or touch an area. */
    public final Search query(Rect area) {
        return new Search(this, area, hit -> true);
    }

    /** Finds the objects whose bounding boxes contain a point, edges included. */
    public final Search at(double x, double y) {
        return query(Rect.point(x, y));
    }

    /** Finds the objects whose bounding boxes are within a radius of a point. */
    public final Search within(double x, double y, double radius) {
        return new Search(this, Rect.aroundCircle(x, y, radius), hit -> hit.box().distanceTo(x, y) <= radius);
    }

    /** Finds objects by the distance from a point to their bounding boxes, nearest first and then by id. */
    public final Nearest nearest(double x, double y) {
        return new Nearest(this, new Point(x, y), Double.POSITIVE_INFINITY, hit -> true);
    }

    /** Returns the object with this id, if there is one. */
    public abstract Optional<WorldObject> get(long id);

    /** Returns the world file, without any changes. */
    abstract World builtWorld();

    /** Visits the objects that intersect a valid area, until the visitor returns false. */
    abstract void search(Rect area, Predicate<Cursor> visitor);

    /** Visits the objects within a distance of a point, nearest first, until the visitor returns false. */
    abstract void searchNearest(Point from, double limit, Nearest.Visitor visitor);
}
