package assetc;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An object's name, points and properties.
 *
 * @param name the name, or an empty string
 * @param points the vertices of a polygon or polyline, relative to its position, before scale and rotation
 * @param properties Boolean, Long, Double or String values, sorted by the code points of their names
 */
public record Details(String name, List<Point> points, Map<String, Object> properties) {
    static final Details NONE = new Details("", List.of(), Map.of());

    /** Returns a property if it exists and has this type, as in {@code property("fuel", Long.class)}. */
    public <T> Optional<T> property(String key, Class<T> type) {
        return Optional.ofNullable(properties.get(key)).filter(type::isInstance).map(type::cast);
    }
}
