package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A search by distance, ordered nearest first and then by id. It is immutable, and runs again each time its results are
 * requested.
 */
public final class Nearest {
    /** Receives the results one at a time. */
    @FunctionalInterface
    public interface Visitor {
        /** Receives an object and the distance to its bounding box. Returns true to continue. */
        boolean visit(Hit hit, double distance);
    }

    private final Searchable searchable;
    private final Point from;
    private final double limit;
    private final Predicate<Hit> filter;

    Nearest(Searchable searchable, Point from, double limit, Predicate<Hit> filter) {
        this.searchable = searchable;
        this.from = from;
        this.limit = limit;
        this.filter = filter;
    }

    /** Limits the search to this distance. With no limit, a search that matches nothing reads the whole world. */
    public Nearest upTo(double distance) {
        return new Nearest(searchable, from, distance, filter);
    }

    /** Keeps only the objects that pass a test. */
    public Nearest filter(Predicate<? super Hit> test) {
        return new Nearest(searchable, from, limit, filter.and(test));
    }

    /** Keeps only the objects with this sprite or animation. */
    public Nearest withSprite(String sprite) {
        return filter(hit -> sprite.equals(hit.sprite().orElse(null)));
    }

    /** Keeps only the objects on this layer. */
    public Nearest onLayer(String layer) {
        return filter(hit -> layer.equals(hit.layer().orElse(null)));
    }

    /** Visits objects until the visitor returns false. The visitor may search, but must not edit the same save. */
    public void visit(Visitor visitor) {
        if (limit >= 0 && !Double.isNaN(from.x()) && !Double.isNaN(from.y())) {
            searchable.searchNearest(from, limit, (hit, distance) -> !filter.test(hit) || visitor.visit(hit, distance));
        }
    }

    /** Returns the nearest object, if there is one. */
    public Optional<Neighbour> first() {
        return first(1).stream().findFirst();
    }

    /** Returns up to {@code count} of the nearest objects, in a new list. */
    public List<Neighbour> first(int count) {
        List<Neighbour> found = new ArrayList<>();
        if (count > 0) {
            visit((hit, distance) -> {
                found.add(new Neighbour(hit.toObject(), distance));
                return found.size() < count;
            });
        }
        return found;
    }
}
