package assetc;

import java.util.List;

/**
 * A polygon that covers the visible texels of a sprite's trimmed image. It is empty for a fully transparent sprite.
 *
 * @param vertices the vertices, clockwise on screen, in texels from the top left of the unrotated trimmed image
 * @param indices three vertex indices for each triangle, clockwise on screen
 */
public record Mesh(List<Point> vertices, List<Integer> indices) {
    static Mesh read(JsonValue json) {
        List<Point> vertices = json.get("vertices").list(vertex -> {
            List<Integer> pair = vertex.list(JsonValue::count);
            vertex.require(pair.size() == 2, "two numbers");
            return new Point(pair.get(0), pair.get(1));
        });
        List<List<Integer>> triangles = json.get("triangles").list(triangle -> {
            List<Integer> corners = triangle.list(corner -> (int) corner.integer(0, vertices.size() - 1));
            triangle.require(corners.size() == 3, "three numbers");
            return corners;
        });
        return new Mesh(vertices, Lists.of(triangles.stream().flatMap(List::stream)));
    }
}
