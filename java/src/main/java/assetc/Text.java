package assetc;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.Objects;

/** Helpers for UTF-8 text, which cannot hold every Java string and sorts differently from UTF-16. */
final class Text {
    /** Orders strings by their UTF-8 bytes, which is the same as by code points. */
    static final Comparator<String> ORDER = (a, b) -> {
        for (int at = 0; at < Math.min(a.length(), b.length()); at++) {
            if (a.charAt(at) != b.charAt(at)) {
                return Integer.compare(a.codePointAt(at), b.codePointAt(at));
            }
        }
        return Integer.compare(a.length(), b.length());
    };

    private Text() {
    }

    static boolean isValidUnicode(String text) {
        return text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE);
    }

    static String checked(String text, String what) {
        if (!isValidUnicode(Objects.requireNonNull(text, what))) {
            throw new IllegalArgumentException(what + " has an unpaired surrogate; cut text between code points");
        }
        return text;
    }

    static String decode(ByteBuffer bytes, FileErrors errors) {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw errors.damaged("some text is not UTF-8");
        }
    }
}
