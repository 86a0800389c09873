package assetc;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A search of an area, with results in no particular order. It is immutable, and runs again each time its results are
 * requested.
 */
public final class Search {
    private final Searchable searchable;
    private final Rect area;
    private final Predicate<Cursor> filter;

    Search(Searchable searchable, Rect area, Predicate<Cursor> filter) {
        this.searchable = searchable;
        this.area = Objects.requireNonNull(area, "area");
        this.filter = filter;
    }

    /** Keeps only the objects that pass a test. */
    public Search filter(Predicate<? super Hit> test) {
        return new Search(searchable, area, filter.and(test));
    }

    /** Keeps only the objects with this sprite or animation. */
    public Search withSprite(String sprite) {
        return filter(hit -> sprite.equals(hit.sprite().orElse(null)));
    }

    /** Keeps only the objects on this layer. */
    public Search onLayer(String layer) {
        return filter(hit -> layer.equals(hit.layer().orElse(null)));
    }

    /** Visits each object, with no allocation per object. The visitor may search, but must not edit the same save. */
    public void forEach(Consumer<? super Hit> visitor) {
        run(hit -> {
            if (filter.test(hit)) {
                visitor.accept(hit);
            }
            return true;
        });
    }

    /** Returns all the objects, in a new list. */
    public List<WorldObject> toList() {
        List<WorldObject> objects = new ArrayList<>();
        forEach(hit -> objects.add(hit.toObject()));
        return objects;
    }

    /**
     * Returns a stream over {@link #toList()}. The search finishes first, so the stream's consumer may edit the save.
     */
    public Stream<WorldObject> stream() {
        return toList().stream();
    }

    /** Returns any one of the objects, and stops searching. */
    public Optional<WorldObject> findAny() {
        List<WorldObject> found = new ArrayList<>(1);
        run(hit -> {
            if (filter.test(hit)) {
                found.add(hit.toObject());
            }
            return found.isEmpty();
        });
        return found.stream().findAny();
    }

    /** Returns the number of objects. */
    public long count() {
        long[] count = {0};
        forEach(hit -> count[0]++);
        return count[0];
    }

    private void run(Predicate<Cursor> visitor) {
        if (area.meets(area)) {
            searchable.search(area, visitor);
        }
    }
}
