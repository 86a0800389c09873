package assetc;

/** The sort key of an entry in the buckets: its cell on a Z-order curve, then its id. */
record Key(long cell, long id) implements Comparable<Key> {
    static Key of(byte[] entry) {
        Box box = Entry.box(entry, 0, new Box());
        long x = (long) Math.floor((box.minX + box.maxX) / 2 / 4);
        long y = (long) Math.floor((box.minY + box.maxY) / 2 / 4);
        long cell = 0;
        for (int bit = 0; bit < 31; bit++) {
            cell |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1;
        }
        return new Key(cell, Entry.longAt(entry, Entry.ID));
    }

    /**
     * Returns the key after this one and at most {@code last} that has the most trailing zero bits. Splitting a bucket
     * there cuts a square in half.
     */
    Key splitKey(Key last) {
        return cell == last.cell ? new Key(cell, last.id & -Long.highestOneBit(id ^ last.id))
                : new Key(last.cell & -Long.highestOneBit(cell ^ last.cell), 0);
    }

    @Override
    public int compareTo(Key other) {
        return cell != other.cell ? Long.compare(cell, other.cell) : Long.compare(id, other.id);
    }
}
