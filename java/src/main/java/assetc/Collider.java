package assetc;

import java.util.List;
import java.util.Optional;

/**
 * A shape for a physics engine, in world coordinates.
 *
 * @param shape the kind of outline
 * @param bounds the bounding box, which a rectangle or an ellipse fills
 * @param points the vertices of a polygon or a polyline
 * @param tile the tile or the IntGrid value; merged cells have the same value, class and properties
 * @param tileShape the tile's collision shape that this comes from, for its name and properties
 */
public record Collider(Shape shape, Rect bounds, List<Point> points, Tile tile, Optional<TileShape> tileShape) {
}
