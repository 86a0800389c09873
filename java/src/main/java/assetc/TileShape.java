package assetc;

import java.util.List;
import java.util.Map;

/**
 * One of a tile's collision shapes.
 *
 * @param shape the kind of outline
 * @param points the vertices, or two opposite corners of a rectangle or an ellipse, from the cell's top left
 * @param name the shape's name, or an empty string
 * @param properties Boolean, Long, Double or String values
 */
public record TileShape(Shape shape, List<Point> points, String name, Map<String, Object> properties) {
}
