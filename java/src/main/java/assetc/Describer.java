package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the fingerprints of one world's objects. */
final class Describer {
    private static final int LAYER_KEY = 1;
    private static final int NAME_KEY = 2;

    final World world;
    /** The hash of each level's file, by its path. */
    private final Map<String, Integer> levels = new HashMap<>();

    private final BuiltCursor cursor;

    Describer(World world) {
        this.world = world;
        cursor = new BuiltCursor(world);
        world.levels().forEach(level -> levels.put(level.source(), Hashes.of(level.source())));
    }

    /** Describes the object with this id. Returns null if there is none. */
    Fingerprint find(long id) {
        return cursor.find(id) ? describe(cursor.slot()) : null;
    }

    Fingerprint describe(long slot) {
        BuiltCursor built = cursor.toSlot(slot);
        Details details = built.details();
        int name = Hashes.of(details.name());
        List<Long> traits = new ArrayList<>();
        built.layer().ifPresent(layer -> traits.add(Fingerprint.trait(LAYER_KEY, Hashes.of(layer))));
        if (name != 0) {
            traits.add(Fingerprint.trait(NAME_KEY, name));
        }
        int editorId = 0;
        int className = 0;
        for (Map.Entry<String, Object> property : details.properties().entrySet()) {
            int value = hashValue(property.getValue());
            switch (property.getKey()) {
                case "editor.id" -> editorId = value;
                case "editor.class" -> className = value;
                default -> traits.add(Fingerprint.trait(Hashes.of(property.getKey()), value));
            }
        }
        traits.sort(Long::compareUnsigned);
        Fingerprint.Kind kind =
                new Fingerprint.Kind(built.shape().ordinal(), Hashes.of(built.sprite().orElse("")), className);
        return new Fingerprint(built.id(), slot, kind, levels.getOrDefault(built.source().orElse(""), 0), editorId,
                name, hashPose(built, details), Place.of(built), traits, Fingerprint.MAX_NUDGE);
    }

    /** A whole number has one hash whatever its type, since a spreadsheet may save 2 as 2.0. */
    private static int hashValue(Object value) {
        if (value instanceof Double number && (number % 1 != 0 || Math.abs(number) > Rules.MAX_COORDINATE)) {
            return Hashes.of(new ByteWriter().writeDouble(number).toBytes());
        } else if (value instanceof Number whole) {
            return Hashes.of(new ByteWriter().writeLong(whole.longValue()).toBytes());
        }
        return Hashes.of(String.valueOf(value));
    }

    private static int hashPose(BuiltCursor built, Details details) {
        if (built.rotation() == 0 && built.scaleX() == 1 && built.scaleY() == 1 && !built.flipX() && !built.flipY()
                && details.points().isEmpty()) {
            return 0;
        }
        ByteWriter out = new ByteWriter().writeByte(built.flipX() ? 1 : 0).writeByte(built.flipY() ? 1 : 0);
        out.writeDouble(built.rotation()).writeDouble(built.scaleX()).writeDouble(built.scaleY());
        details.points().forEach(point -> out.writeDouble(point.x()).writeDouble(point.y()));
        return Hashes.of(out.toBytes());
    }
}
