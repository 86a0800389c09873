package assetc;

import java.util.List;
import java.util.function.Predicate;

/** The changes of one commit, indexed by id and by position. */
final class ChangeSet {
    private final IdMap<ChangedObject> objects = new IdMap<>();
    private final Grid grid = new Grid();
    private final Box scratch = new Box();

    int size() {
        return objects.size();
    }

    ChangedObject get(long id) {
        return objects.get(id);
    }

    List<ChangedObject> byId() {
        return objects.ids().sorted().mapToObj(objects::get).toList();
    }

    void put(ChangedObject changed) {
        ChangedObject old = objects.put(changed.id, changed);
        if (old != null) {
            grid.remove(old);
        }
        if (changed.entry != null) {
            grid.put(changed, Entry.box(changed.entry, 0, scratch));
        }
    }

    void move(ChangedObject changed, double x, double y) {
        changed.moveTo(x, y);
        grid.put(changed, Entry.box(changed.entry, 0, scratch));
    }

    /** Visits the changed objects that intersect an area. Returns false if the visitor stopped. */
    boolean search(Rect area, Predicate<ChangedObject> visitor) {
        Box box = new Box();
        return size() == 0 || grid.visitNear(area, member -> {
            ChangedObject changed = (ChangedObject) member;
            return !Entry.box(changed.entry, 0, box).meets(area) || visitor.test(changed);
        });
    }
}
