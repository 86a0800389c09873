package assetc;

/** An object, and the distance from the search point to its bounding box. */
public record Neighbour(WorldObject object, double distance) {
}
