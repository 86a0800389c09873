package assetc;

import java.util.Optional;

/** An immutable copy of an object, which later edits do not affect. {@link Hit} describes each field. */
public record WorldObject(long id, Optional<String> sprite, double x, double y, Rect bounds, double rotation,
        double scaleX, double scaleY, boolean flipX, boolean flipY, Shape shape, Optional<String> layer,
        Optional<String> source, Details details) implements Hit {
}
