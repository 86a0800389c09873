package assetc;

/** Row 0 of a save, which every write replaces. {@code top} is null only before the first. */
record Root(long revision, long nextId, long nextNode, Link top) {
    static final Root NEW = new Root(0, Rules.FIRST_INSERTED_ID, 1, null);

    static Root read(Database database) {
        ByteReader in = new ByteReader(Node.readBlob(database, 0), database.errors);
        int checksum = in.readInt();
        byte[] fields = in.readRest();
        if (checksum != Hashes.of(fields)) {
            throw database.errors.damaged("its root does not match its checksum");
        }
        in = new ByteReader(fields, database.errors);
        return new Root(in.readLong(), in.readLong(), in.readLong(), Link.read(in));
    }

    void write(Database database) {
        byte[] fields = top.write(new ByteWriter().writeLong(revision).writeLong(nextId).writeLong(nextNode)).toBytes();
        byte[] row = new ByteWriter().writeInt(Hashes.of(fields)).writeBytes(fields).toBytes();
        database.update("INSERT INTO nodes VALUES (0, ?1) ON CONFLICT DO UPDATE SET data = ?1", (Object) row);
    }
}
