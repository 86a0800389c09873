package assetc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** Stores committed objects in buckets of nearby objects, so that searching an area takes few reads. */
final class Buckets {
    /** The offset of a bucket's first entry, after its checksum. */
    static final int FIRST_ENTRY = 4;

    /** A bucket with more bytes than this is split. */
    private static final int MAX_SIZE = 8000;

    /** A bucket's number, and the bounding box of its entries. */
    record Bucket(long number, Rect bounds) {
    }

    private Buckets() {
    }

    static List<Bucket> intersecting(Database database, Rect area) {
        Rect wide = storable(area);
        List<Bucket> found = new ArrayList<>();
        database.forEach("""
                SELECT number, min_x, min_y, max_x, max_y FROM boxes
                WHERE max_x >= ? AND max_y >= ? AND min_x <= ? AND min_y <= ?
                """, row -> found.add(new Bucket(row.integer(0), row.rect(1))),
                wide.minX(), wide.minY(), wide.maxX(), wide.maxY());
        return found;
    }

    /** Reads a bucket, and verifies its checksum and the lengths of its entries. */
    static byte[] read(Database database, long number) {
        byte[] bucket = database.row("SELECT entries FROM buckets WHERE number = ?", number)
                .map(row -> row.bytes(0)).orElseGet(() -> new byte[0]);
        boolean isValid = bucket.length >= FIRST_ENTRY && Entry.intAt(bucket, 0) == checksum(bucket);
        int at = FIRST_ENTRY;
        while (isValid && at < bucket.length && Entry.isComplete(bucket, at)) {
            at = Entry.end(bucket, at);
        }
        if (!isValid || at != bucket.length) {
            throw database.errors.damaged("a bucket of objects is truncated or fails its checksum");
        }
        return bucket;
    }

    /** Stores each entry under its key, and deletes the keys that map to null. This empties {@code edits}. */
    static void apply(Database database, TreeMap<Key, byte[]> edits) {
        while (!edits.isEmpty()) {
            Key first = edits.firstKey();
            Optional<Row> containing = database.row("""
                    SELECT number, cell, id FROM buckets WHERE (cell, id) <= (?, ?) ORDER BY cell DESC, id DESC LIMIT 1
                    """, first.cell(), first.id());
            Optional<Key> next = database.row("""
                    SELECT cell, id FROM buckets WHERE (cell, id) > (?, ?) ORDER BY cell, id LIMIT 1
                    """, first.cell(), first.id()).map(row -> new Key(row.integer(0), row.integer(1)));
            if (next.isPresent() && next.get().compareTo(first) <= 0) {
                throw database.errors.damaged("its buckets are out of order");
            }
            TreeMap<Key, byte[]> entries =
                    containing.map(row -> entriesOf(database, row.integer(0))).orElseGet(TreeMap::new);
            Bucket old = containing.map(row -> new Bucket(row.integer(0), around(entries))).orElse(null);
            SortedMap<Key, byte[]> bucketEdits = next.map(edits::headMap).orElse(edits);
            entries.putAll(bucketEdits);
            entries.values().removeIf(Objects::isNull);
            bucketEdits.clear();
            Key start = containing.map(row -> new Key(row.integer(1), row.integer(2))).orElse(new Key(0, 0));
            write(database, old, start, entries);
        }
    }

    private static TreeMap<Key, byte[]> entriesOf(Database database, long number) {
        TreeMap<Key, byte[]> entries = new TreeMap<>();
        byte[] bucket = read(database, number);
        for (int at = FIRST_ENTRY; at < bucket.length; at = Entry.end(bucket, at)) {
            byte[] entry = Arrays.copyOfRange(bucket, at, Entry.end(bucket, at));
            Key key = Key.of(entry);
            if (key.id() < 0) {
                throw database.errors.damaged("an id is out of range");
            }
            entries.put(key, entry);
        }
        return entries;
    }

    /** Writes entries as one or more buckets, replacing {@code old} unless it is null. */
    private static void write(Database database, Bucket old, Key start, SortedMap<Key, byte[]> entries) {
        if (entries.isEmpty()) {
            if (old != null) {
                database.update("DELETE FROM buckets WHERE number = ?", old.number());
                database.update("DELETE FROM boxes WHERE number = ?", old.number());
            }
        } else if (entries.size() > 1 && entries.values().stream().mapToLong(entry -> entry.length).sum() > MAX_SIZE) {
            Key middle = entries.firstKey().splitKey(entries.lastKey());
            write(database, old, start, entries.headMap(middle));
            write(database, null, middle, entries.tailMap(middle));
        } else {
            writeOne(database, old, start, entries);
        }
    }

    private static void writeOne(Database database, Bucket old, Key start, SortedMap<Key, byte[]> entries) {
        ByteWriter out = new ByteWriter().writeCount(0);
        entries.values().forEach(out::writeBytes);
        byte[] bucket = out.toBytes();
        Entry.putInt(bucket, 0, checksum(bucket));
        if (old == null) {
            database.update("INSERT INTO buckets VALUES (NULL, ?, ?, ?)", start.cell(), start.id(), bucket);
        } else {
            database.update("UPDATE buckets SET entries = ? WHERE number = ?", bucket, old.number());
        }
        Bucket updated = new Bucket(old == null ? database.queryLong("SELECT last_insert_rowid()") : old.number(),
                around(entries));
        if (!updated.equals(old)) {
            Rect wide = storable(updated.bounds());
            database.update("INSERT OR REPLACE INTO boxes VALUES (?, ?, ?, ?, ?)",
                    updated.number(), wide.minX(), wide.maxX(), wide.minY(), wide.maxY());
        }
    }

    private static Rect around(Map<Key, byte[]> entries) {
        Box box = new Box();
        return entries.values().stream().map(entry -> Entry.box(entry, 0, box).toRect()).reduce(Rect::union)
                .orElse(null);
    }

    private static int checksum(byte[] bucket) {
        CRC32 checksum = new CRC32();
        checksum.update(bucket, FIRST_ENTRY, bucket.length - FIRST_ENTRY);
        return (int) checksum.getValue();
    }

    /** Widens and clamps a box. The R*Tree rounds outward to floats, but not for very small or very large values. */
    private static Rect storable(Rect rect) {
        Rect wide = rect.grown(1e-30);
        return new Rect(clamp(wide.minX()), clamp(wide.minY()), clamp(wide.maxX()), clamp(wide.maxY()));
    }

    private static double clamp(double edge) {
        return Math.max(-1e38, Math.min(1e38, edge));
    }
}
