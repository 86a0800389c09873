package assetc;

import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * The records of a save at one moment: a sorted map, kept as a B+ tree of blobs in SQLite. Each node holds the
 * checksums of its children, so the root vouches for whatever a lookup finds or does not find.
 */
class Tree {
    final Database database;
    final FileErrors errors;
    /** This is null if there are no records. */
    Link top;

    private final NodeCache cache;

    Tree(Database database, Link top, NodeCache cache) {
        this.database = database;
        this.top = top;
        this.cache = cache;
        errors = database.errors;
    }

    final Node node(Link link) {
        Node node = cache.get(link);
        if (node == null) {
            node = new Node(database, link);
            cache.put(link, node);
        }
        return node;
    }

    final Link link(Node.Item item) {
        return Link.read(new ByteReader(item.value(), errors));
    }

    final Node child(Node parent, Node.Item item) {
        Node child = node(link(item));
        // This rules out cycles, even in a file whose checksums were forged.
        if (child.level != parent.level - 1 || !Arrays.equals(child.items.get(0).key(), item.key())) {
            throw errors.damaged("a record cannot be decoded");
        }
        return child;
    }

    /** Returns a reader of the record with this key, or null if there is none. */
    final ByteReader get(byte[] key) {
        if (top == null) {
            return null;
        }
        Node node = node(top);
        while (node.level > 0) {
            node = child(node, node.items.get(node.firstFrom(key)));
        }
        int index = node.firstFrom(key);
        boolean isFound = index < node.items.size() && Arrays.equals(node.items.get(index).key(), key);
        return isFound ? new ByteReader(node.items.get(index).value(), errors) : null;
    }

    /** Visits the records whose keys have a prefix, in order. It gives the rest of each key, and the record. */
    final void scan(byte[] prefix, BiConsumer<ByteReader, ByteReader> visitor) {
        scanWhile(prefix, (key, record) -> {
            visitor.accept(key, record);
            return true;
        });
    }

    final void scanWhile(byte[] prefix, BiPredicate<ByteReader, ByteReader> visitor) {
        if (top != null) {
            scan(node(top), prefix, visitor);
        }
    }

    private boolean scan(Node node, byte[] prefix, BiPredicate<ByteReader, ByteReader> visitor) {
        for (Node.Item item : node.withPrefix(prefix)) {
            boolean continues = node.level > 0 ? scan(child(node, item), prefix, visitor)
                    : visitor.test(new ByteReader(item.key(), errors).skip(prefix.length),
                            new ByteReader(item.value(), errors));
            if (!continues) {
                return false;
            }
        }
        return true;
    }
}
