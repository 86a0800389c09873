package assetc;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;

/**
 * A game's changes to one object. It holds only what differs, so that a patch can change the rest.
 *
 * @param removed whether the object was removed
 * @param x the new x, or {@link #AS_BUILT}
 * @param y the new y, or {@link #AS_BUILT}
 * @param rotation the new rotation, or {@link #AS_BUILT}
 * @param details the properties that were set or removed, and an inserted object's name and points
 * @param inserted the other fields of an inserted object, or null for a built object
 */
record Change(boolean removed, double x, double y, double rotation, byte[] details, Inserted inserted) {
    static final double AS_BUILT = Double.NaN;
    static final Change NONE = new Change(false, AS_BUILT, AS_BUILT, AS_BUILT, new byte[0], null);
    static final Change REMOVAL = new Change(true, AS_BUILT, AS_BUILT, AS_BUILT, new byte[0], null);

    /**
     * The fields that a built object gets from the world file. An empty string means none, and the frame is null if
     * there is no sprite.
     */
    record Inserted(String sprite, String layer, Shape shape, boolean flipX, boolean flipY, double scaleX,
            double scaleY, Rect frame) {
    }

    Change withPosition(double newX, double newY) {
        return new Change(removed, newX, newY, rotation, details, inserted);
    }

    Change withRotation(double degrees) {
        return new Change(removed, x, y, degrees, details, inserted);
    }

    Change with(Map<String, Object> properties, FileErrors errors) {
        Details merged = DetailsFormat.overlay(readDetails(errors), properties, inserted == null);
        return new Change(removed, x, y, rotation, Rules.details(merged), inserted);
    }

    /**
     * Returns the object with this change applied, and with its bounds relative to its position. Returns null if the
     * object was removed, or was a built object that the world no longer has.
     */
    WorldObject resolve(long id, BuiltCursor base, YAxis yAxis, FileErrors errors) {
        if (removed || inserted == null && base == null) {
            return null;
        }
        WorldObject original = inserted == null ? base.toObject() : insertedObject(id);
        Details changes = readDetails(errors);
        Details details = inserted == null ? original.details() : changes;
        Details merged = DetailsFormat.overlay(details, changes.properties(), false);
        double degrees = Double.isNaN(rotation) ? original.rotation() : rotation;
        Box localBounds = new Box();
        if (original.shape().hasPoints()) {
            localBounds.around(merged.points(), yAxis.angle(degrees), original.scaleX(), original.scaleY());
        } else {
            localBounds.set(inserted == null ? base.frame().toRect() : insertedFrame(yAxis));
            localBounds.transform(original.shape(), yAxis.angle(degrees), original.scaleX(), original.scaleY());
        }
        boolean keepsPosition = Double.isNaN(x) || Double.isNaN(y);
        double newX = keepsPosition ? original.x() : x;
        double newY = keepsPosition ? original.y() : y;
        return new WorldObject(id, original.sprite(), newX, newY, localBounds.toRect(), degrees, original.scaleX(),
                original.scaleY(), original.flipX(), original.flipY(), original.shape(), original.layer(),
                original.source(), merged);
    }

    private Details readDetails(FileErrors errors) {
        return DetailsFormat.read(ByteBuffer.wrap(details), errors);
    }

    private WorldObject insertedObject(long id) {
        return new WorldObject(id, nonEmpty(inserted.sprite()), 0, 0, Rect.point(0, 0), 0, inserted.scaleX(),
                inserted.scaleY(), inserted.flipX(), inserted.flipY(), inserted.shape(), nonEmpty(inserted.layer()),
                Optional.empty(), Details.NONE);
    }

    private Rect insertedFrame(YAxis yAxis) {
        double side = inserted.shape().hasSize() ? 1 : 0;
        return inserted.frame() == null ? new Rect(0, 0, side, side) : yAxis.orient(inserted.frame());
    }

    private static Optional<String> nonEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }
}
