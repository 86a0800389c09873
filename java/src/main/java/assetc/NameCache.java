package assetc;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** Caches the strings of a save's entries, so that a hit does not decode the same sprite name again. */
final class NameCache {
    private record Name(byte[] bytes, Optional<String> text) {
        boolean matches(byte[] other, int start, int end) {
            boolean isSame = bytes.length == end - start;
            for (int at = 0; isSame && at < bytes.length; at++) {
                isSame = bytes[at] == other[start + at];
            }
            return isSame;
        }
    }

    final FileErrors errors;
    /** Threads share this without a lock, which is safe because a record's fields are final. */
    private final Name[] names = new Name[4096];

    NameCache(FileErrors errors) {
        this.errors = errors;
    }

    Optional<String> decode(byte[] bytes, int start, int end) {
        if (start == end) {
            return Optional.empty();
        }
        int hash = 0;
        for (int at = start; at < end; at++) {
            hash = 31 * hash + bytes[at];
        }
        int index = hash & names.length - 1;
        Name name = names[index];
        if (name == null || !name.matches(bytes, start, end)) {
            byte[] copy = Arrays.copyOfRange(bytes, start, end);
            name = new Name(copy, Optional.of(Text.decode(ByteBuffer.wrap(copy), errors)));
            names[index] = name;
        }
        return name.text();
    }
}
