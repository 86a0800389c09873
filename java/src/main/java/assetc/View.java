package assetc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Tracks which objects are active, such as those near the camera. It tracks ids rather than chunks, so an object of any
 * size enters once and leaves once, whether it moves or the camera does. It is not thread-safe.
 */
public final class View {
    /**
     * The difference that one update made to a view.
     *
     * @param entered the objects that entered, sorted by id
     * @param left the sorted ids of the objects that left or were removed
     */
    public record Change(List<WorldObject> entered, List<Long> left) {
    }

    private IdMap<Boolean> seen = new IdMap<>();
    /** The previous set, which is kept to reuse its memory. */
    private IdMap<Boolean> spare = new IdMap<>();

    /** Creates an empty view. */
    public View() {
    }

    /** Replaces the view's contents with the results of a search. If the search throws, the view is unchanged. */
    public Change update(Search search) {
        return follow(search, hit -> true);
    }

    /**
     * Works like {@link #update(Search)}, but an object enters only when it intersects {@code inner}. Search a larger
     * area than that, and a shaking camera will not make the same objects enter and leave repeatedly.
     */
    public Change update(Search search, Rect inner) {
        return follow(search, hit -> hit.bounds().meets(inner));
    }

    /** Returns whether an object is in the view. */
    public boolean contains(long id) {
        return seen.get(id) != null;
    }

    /** Returns the sorted ids of the objects in the view, in a new array. */
    public long[] ids() {
        return seen.ids().sorted().toArray();
    }

    private Change follow(Search search, Predicate<Hit> mayEnter) {
        IdMap<Boolean> now = spare;
        now.clear();
        List<WorldObject> entered = new ArrayList<>();
        search.forEach(hit -> {
            if (contains(hit.id())) {
                now.put(hit.id(), true);
            } else if (mayEnter.test(hit) && now.put(hit.id(), true) == null) {
                entered.add(hit.toObject());
            }
        });
        entered.sort(Comparator.comparingLong(WorldObject::id));
        List<Long> left = now.size() - entered.size() == seen.size()
                ? List.of() : Lists.of(seen.ids().filter(id -> now.get(id) == null).sorted().boxed());
        spare = seen;
        seen = now;
        return new Change(Collections.unmodifiableList(entered), left);
    }
}
