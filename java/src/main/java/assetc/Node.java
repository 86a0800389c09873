package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A leaf of a save's tree, whose items are records, or an inner node, with a first key and a link for each child. */
final class Node {
    private static final int MAX_KEY = 2048;
    private static final int BOX_SIZE = 32;

    /** A key and its value. In a list of edits, a null value deletes the key. */
    record Item(byte[] key, byte[] value) {
    }

    /** This is 0 for a leaf. */
    final int level;
    final List<Item> items = new ArrayList<>();
    /** This is about how much memory the node takes. */
    final int size;

    Node(Database database, Link link) {
        byte[] bytes = readBlob(database, link.number());
        if (Hashes.of(bytes) != link.checksum()) {
            throw database.errors.damaged("some of its records do not match their checksum");
        }
        ByteReader in = new ByteReader(bytes, database.errors);
        level = in.readVarint(255);
        byte[] previous = new byte[0];
        for (int left = in.readVarint(bytes.length); left > 0; left--) {
            byte[] key = Keys.join(Arrays.copyOf(previous, in.readVarint(previous.length)), in.readBlob());
            byte[] value = in.readBlob();
            in.require(key.length <= MAX_KEY && Keys.compare(previous, key) < 0);
            in.require(level == 0 ? !Keys.isEntry(key) || Entry.isWhole(value)
                    : value.length == Link.SIZE || value.length == Link.SIZE + BOX_SIZE);
            items.add(new Item(key, value));
            previous = key;
        }
        in.require(!items.isEmpty());
        size = bytes.length + (80 + previous.length) * items.size();
    }

    static byte[] readBlob(Database database, long number) {
        return database.row("SELECT data FROM nodes WHERE number = ?", number)
                .orElseThrow(() -> database.errors.damaged("some of its records are missing")).bytes(0);
    }

    /** Each key is stored without the start that it shares with the one before. */
    static byte[] encode(int level, List<Item> items) {
        ByteWriter out = new ByteWriter().writeVarint(level).writeVarint(items.size());
        byte[] previous = new byte[0];
        for (Item item : items) {
            int shared = Keys.shared(previous, item.key());
            out.writeVarint(shared).writeBlob(Arrays.copyOfRange(item.key(), shared, item.key().length));
            out.writeBlob(item.value());
            previous = item.key();
        }
        return out.toBytes();
    }

    /** Reads the bounds of an entry, or of all those under a child. Returns null if there are none. */
    static Box bounds(int level, Item item, Box into) {
        if (level == 0) {
            return Keys.isEntry(item.key()) ? Entry.box(item.value(), into) : null;
        }
        return item.value().length == Link.SIZE ? null : Entry.boxAt(item.value(), Link.SIZE, into);
    }

    /** Returns the index of the first item that can hold this key or a later one. */
    int firstFrom(byte[] key) {
        if (level == 0) {
            return count(other -> Keys.compare(other, key) < 0);
        }
        return Math.max(0, count(other -> Keys.compare(other, key) <= 0) - 1);
    }

    /** Returns the items that can hold keys with this prefix. */
    List<Item> withPrefix(byte[] prefix) {
        int first = firstFrom(prefix);
        int end = count(key -> Keys.compare(key, prefix) < 0 || Keys.startsWith(key, prefix));
        return items.subList(first, Math.max(first, end));
    }

    /** Counts the keys that pass a test, which must all come before those that fail it. */
    private int count(Predicate<byte[]> test) {
        int low = 0;
        int high = items.size();
        while (low < high) {
            int middle = (low + high) / 2;
            if (test.test(items.get(middle).key())) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
