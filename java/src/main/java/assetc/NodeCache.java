package assetc;

import java.util.Iterator;
import java.util.LinkedHashMap;

/** The nodes that were read most recently. A node never changes, so none goes stale. It is thread-safe. */
final class NodeCache {
    private static final long MAX_SIZE = 8 << 20;

    private final LinkedHashMap<Link, Node> nodes = new LinkedHashMap<>(64, 0.75f, true);
    private long size;

    synchronized Node get(Link link) {
        return nodes.get(link);
    }

    synchronized void put(Link link, Node node) {
        if (nodes.put(link, node) == null) {
            size += node.size;
        }
        for (Iterator<Node> oldest = nodes.values().iterator(); size > MAX_SIZE; oldest.remove()) {
            size -= oldest.next().size;
        }
    }
}
