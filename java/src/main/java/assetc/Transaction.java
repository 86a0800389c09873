package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Writes records. Each node that changes is written under a new number, with all those above it. Reads do not see an
 * edit until it has been flushed.
 */
final class Transaction extends Tree {
    /** A node with more bytes than this is split, unless it has one or two items. */
    private static final int NODE_SIZE = 18_000;

    long nextId;

    private final long revision;
    private final TreeMap<byte[], byte[]> edits = new TreeMap<>(Keys::compare);
    private long nextNode;

    private Transaction(Database database, Root root) {
        super(database, root.top(), new NodeCache());
        revision = root.revision();
        nextId = root.nextId();
        nextNode = root.nextNode();
    }

    /**
     * Runs {@code work} in a transaction, which is rolled back if it throws, and returns the new root. {@code known} is
     * the root as this writer last saw it, or null if the file has no tree yet.
     */
    static Root run(Database database, Root known, Consumer<Transaction> work) {
        Transaction transaction = new Transaction(database, known == null ? Root.NEW : known);
        database.transaction(() -> {
            // The lock should prevent this, but its file may have been deleted.
            if (known != null && !known.equals(Root.read(database))) {
                throw database.errors.changedElsewhere();
            }
            work.accept(transaction);
            transaction.flush();
            transaction.root().write(database);
        });
        return transaction.root();
    }

    private Root root() {
        return new Root(revision + 1, nextId, nextNode, top);
    }

    void put(byte[] key, byte[] record) {
        edits.put(key, record);
    }

    void put(byte[] key, ByteWriter record) {
        edits.put(key, record.toBytes());
    }

    void delete(byte[] key) {
        edits.put(key, null);
    }

    void flush() {
        if (edits.isEmpty()) {
            return;
        }
        List<Node.Item> children = new ArrayList<>();
        if (top == null) {
            writeNodes(0, merge(List.of(), edits), children);
            setTop(0, children);
        } else {
            Node node = node(top);
            apply(top, node, edits, children);
            setTop(node.level, children);
        }
        edits.clear();
    }

    /** Deletes every record whose key has this prefix. */
    void deleteAll(byte[] prefix) {
        flush();
        List<Node.Item> children = new ArrayList<>();
        Node node = node(top);
        remove(top, node, prefix, children);
        setTop(node.level, children);
    }

    private void setTop(int level, List<Node.Item> children) {
        if (children.size() > 1) {
            List<Node.Item> parents = new ArrayList<>();
            writeNodes(level + 1, children, parents);
            setTop(level + 1, parents);
        } else {
            top = children.isEmpty() ? null : link(children.get(0));
        }
    }

    /** Replaces a node with any number of others, whose links are added to {@code out}. */
    private void apply(Link link, Node node, NavigableMap<byte[], byte[]> changes, List<Node.Item> out) {
        deleteNode(link);
        if (node.level == 0) {
            writeNodes(0, merge(node.items, changes), out);
            return;
        }
        List<Node.Item> children = new ArrayList<>();
        Iterator<Map.Entry<byte[], byte[]>> rest = changes.entrySet().iterator();
        Map.Entry<byte[], byte[]> next = rest.next();
        for (int index = 0; index < node.items.size(); index++) {
            Node.Item item = node.items.get(index);
            byte[] end = index + 1 < node.items.size() ? node.items.get(index + 1).key() : null;
            TreeMap<byte[], byte[]> own = new TreeMap<>(Keys::compare);
            while (next != null && (end == null || Keys.compare(next.getKey(), end) < 0)) {
                own.put(next.getKey(), next.getValue());
                next = rest.hasNext() ? rest.next() : null;
            }
            if (own.isEmpty()) {
                children.add(item);
            } else {
                apply(link(item), child(node, item), own, children);
            }
        }
        writeNodes(node.level, children, out);
    }

    private void remove(Link link, Node node, byte[] prefix, List<Node.Item> out) {
        deleteNode(link);
        int first = node.firstFrom(prefix);
        List<Node.Item> affected = node.withPrefix(prefix);
        List<Node.Item> kept = new ArrayList<>(node.items.subList(0, first));
        if (node.level > 0) {
            affected.forEach(item -> remove(link(item), child(node, item), prefix, kept));
        }
        kept.addAll(node.items.subList(first + affected.size(), node.items.size()));
        writeNodes(node.level, kept, out);
    }

    private void deleteNode(Link link) {
        if (database.update("DELETE FROM nodes WHERE number = ?", link.number()) != 1) {
            throw errors.damaged("some of its records are missing");
        }
    }

    private static List<Node.Item> merge(List<Node.Item> old, Map<byte[], byte[]> changes) {
        List<Node.Item> items = new ArrayList<>();
        int next = 0;
        for (Map.Entry<byte[], byte[]> change : changes.entrySet()) {
            while (next < old.size() && Keys.compare(old.get(next).key(), change.getKey()) < 0) {
                items.add(old.get(next++));
            }
            if (next < old.size() && Arrays.equals(old.get(next).key(), change.getKey())) {
                next++;
            }
            if (change.getValue() != null) {
                items.add(new Node.Item(change.getKey(), change.getValue()));
            }
        }
        items.addAll(old.subList(next, old.size()));
        return items;
    }

    private void writeNodes(int level, List<Node.Item> items, List<Node.Item> out) {
        long size = items.stream().mapToLong(item -> item.key().length + item.value().length).sum();
        if (size > NODE_SIZE && items.size() > (level == 0 ? 1 : 2)) {
            int middle = splitPoint(items);
            writeNodes(level, items.subList(0, middle), out);
            writeNodes(level, items.subList(middle, items.size()), out);
        } else if (!items.isEmpty()) {
            byte[] bytes = Node.encode(level, items);
            Link link = new Link(nextNode++, Hashes.of(bytes));
            database.update("INSERT INTO nodes VALUES (?, ?)", link.number(), bytes);
            ByteWriter value = link.write(new ByteWriter());
            Box box = new Box();
            items.stream().filter(item -> Node.bounds(level, item, box) != null)
                    .map(item -> Node.bounds(level, item, box).toRect()).reduce(Rect::union)
                    .ifPresent(all -> value.writeDouble(all.minX()).writeDouble(all.minY()).writeDouble(all.maxX())
                            .writeDouble(all.maxY()));
            out.add(new Node.Item(items.get(0).key(), value.toBytes()));
        }
    }

    /**
     * Splits at the highest bit in which the keys differ, leaving out an eighth at each end. That halves a square of
     * the Z curve, which keeps the bounds of nodes compact.
     */
    private static int splitPoint(List<Node.Item> items) {
        int margin = items.size() / 8;
        int end = items.size() - margin - 1;
        byte[] first = items.get(margin).key();
        byte[] last = items.get(end).key();
        int at = Keys.shared(first, last);
        // Keys are out of order only in a file whose checksums were forged.
        if (Keys.compare(first, last) >= 0) {
            return items.size() / 2;
        }
        byte[] lowestAbove = Arrays.copyOf(last, at + 1);
        if (at < first.length) {
            lowestAbove[at] &= (byte) -Integer.highestOneBit((first[at] ^ last[at]) & 0xFF);
        }
        int middle = margin + 1;
        while (middle < end && Keys.compare(items.get(middle).key(), lowestAbove) < 0) {
            middle++;
        }
        return middle;
    }
}
