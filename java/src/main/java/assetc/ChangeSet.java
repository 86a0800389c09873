package assetc;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The changed objects of one commit in one world, indexed by id and by position. */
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

    List<ChangedObject> byHandle() {
        return objects.ids().mapToObj(objects::get).sorted(Comparator.comparingLong(ChangedObject::handle))
                .collect(Collectors.toList());
    }

    void put(ChangedObject changed) {
        ChangedObject old = objects.put(changed.id, changed);
        if (old != null) {
            grid.remove(old);
        }
        if (!changed.isRemoved()) {
            grid.put(changed, changed.box(scratch));
        }
    }

    void move(ChangedObject changed, double x, double y) {
        changed.moveTo(x, y);
        grid.put(changed, changed.box(scratch));
    }

    /** Visits the changed objects that intersect an area. Returns false if the visitor stopped. */
    boolean search(Rect area, Predicate<ChangedObject> visitor) {
        Box box = new Box();
        return size() == 0 || grid.visitNear(area, member -> {
            ChangedObject changed = (ChangedObject) member;
            return !changed.box(box).meets(area) || visitor.test(changed);
        });
    }
}
