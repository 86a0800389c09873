package assetc;

import java.util.Arrays;

/** Sorts the quads of objects, which a search finds in no useful order. */
final class DrawOrder {
    private final Quads quads;
    private double[] sortY = new double[0];
    private long[] order = new long[0];
    private int[] sorted = new int[0];

    DrawOrder(Quads quads) {
        this.quads = quads;
    }

    /** Gives these keys to the quads from {@code first} on. */
    void setKeys(int first, double y, long position) {
        if (sorted.length < quads.size) {
            sortY = Arrays.copyOf(sortY, quads.objects.length);
            order = Arrays.copyOf(order, quads.objects.length);
            sorted = new int[quads.objects.length];
        }
        Arrays.fill(sortY, first, quads.size, y);
        Arrays.fill(order, first, quads.size, position);
    }

    /** Returns the quads' indices in order. This is a heap sort, since the library's sorts allocate. */
    int[] sort() {
        for (int index = 0; index < quads.size; index++) {
            sorted[index] = index;
        }
        for (int root = quads.size / 2 - 1; root >= 0; root--) {
            siftDown(root, quads.size);
        }
        for (int end = quads.size - 1; end > 0; end--) {
            swap(0, end);
            siftDown(0, end);
        }
        return sorted;
    }

    int layerOf(int quad) {
        return quads.ints[quad * Quads.INTS + Quads.LAYER];
    }

    private void siftDown(int root, int end) {
        int parent = root;
        while (2 * parent + 1 < end) {
            int child = 2 * parent + 1;
            if (child + 1 < end && isBefore(sorted[child], sorted[child + 1])) {
                child++;
            }
            if (!isBefore(sorted[parent], sorted[child])) {
                return;
            }
            swap(parent, child);
            parent = child;
        }
    }

    private boolean isBefore(int a, int b) {
        if (layerOf(a) != layerOf(b)) {
            return layerOf(a) < layerOf(b);
        } else if (sortY[a] != sortY[b]) {
            return sortY[a] < sortY[b];
        } else if (order[a] != order[b]) {
            return order[a] < order[b];
        }
        return quads.objects[a] != quads.objects[b] ? quads.objects[a] < quads.objects[b] : a < b;
    }

    private void swap(int a, int b) {
        int kept = sorted[a];
        sorted[a] = sorted[b];
        sorted[b] = kept;
    }
}
