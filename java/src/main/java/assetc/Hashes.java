package assetc;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;

/** The CRC-32 checksums that a save uses, also as hashes of text. */
final class Hashes {
    private Hashes() {
    }

    static int of(byte[] bytes) {
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    /** The hash of an empty string is 0. */
    static int of(String text) {
        return of(text.getBytes(StandardCharsets.UTF_8));
    }
}
