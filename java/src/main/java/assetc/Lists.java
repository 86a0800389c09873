package assetc;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stands in for Stream.toList(), which Android has only from API 34. */
final class Lists {
    private Lists() {
    }

    static <T> List<T> of(Stream<T> items) {
        return Collections.unmodifiableList(items.collect(Collectors.toList()));
    }
}
