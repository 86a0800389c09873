package assetc;

import java.util.List;
import java.util.Optional;

/**
 * The layout of the fields in a 32-bit material texel.
 *
 * <p>A texel is {@code 0xRRGGBBAA}. Use {@code Integer.rotateLeft(argb, 8)} to convert a {@code BufferedImage} pixel.
 */
public final class Material {
    /** One byte of a texel. */
    public enum Channel {
        /** Red. */
        R,
        /** Green. */
        G,
        /** Blue. */
        B,
        /** Alpha. */
        A
    }

    /** A bit field within one channel. It is {@code bits} wide, and its lowest bit is at {@code shift}. */
    public record Field(String name, Channel channel, int shift, int bits) {
        /** Returns the largest code, which represents 1. */
        public int maxCode() {
            return (1 << bits) - 1;
        }

        /** Returns the field's raw bits from a texel. */
        public int code(int rgba) {
            return rgba >>> 24 - 8 * channel.ordinal() + shift & maxCode();
        }

        /** Returns the field's value from a texel, in the range 0 to 1. */
        public float value(int rgba) {
            return (float) code(rgba) / maxCode();
        }
    }

    /** A unit normal, with +X right, +Y up and +Z toward the viewer. */
    public record Normal(float x, float y, float z) {
    }

    private final List<Field> fields;
    private final Field normalX;
    private final Field normalY;

    Material(JsonValue json) {
        fields = json.list(Material::readField);
        normalX = field("normal.x").orElse(null);
        normalY = field("normal.y").orElse(null);
    }

    /** Returns every field, from red's high bits to alpha's low bits. */
    public List<Field> fields() {
        return fields;
    }

    /** Returns the field with this name. */
    public Optional<Field> field(String name) {
        return fields.stream().filter(field -> field.name().equals(name)).findFirst();
    }

    /** Decodes the normal from a texel. Returns a flat normal if the layout has no normal fields. */
    public Normal normal(int rgba) {
        float x = normalX == null ? 0 : normalX.value(rgba) * 2 - 1;
        float y = normalY == null ? 0 : normalY.value(rgba) * 2 - 1;
        return new Normal(x, y, (float) Math.sqrt(Math.max(1 - x * x - y * y, 0)));
    }

    private static Field readField(JsonValue json) {
        int channel = List.of("r", "g", "b", "a").indexOf(json.get("channel").text());
        json.get("channel").require(channel >= 0, "r, g, b or a");
        int shift = (int) json.get("shift").integer(0, 7);
        int bits = (int) json.get("bits").integer(1, 8 - shift);
        return new Field(json.get("name").text(), Channel.values()[channel], shift, bits);
    }
}
