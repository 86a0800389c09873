package assetc;

/** Where a node of a save is, and the checksum that it must have. */
record Link(long number, int checksum) {
    static final int SIZE = 12;

    static Link read(ByteReader in) {
        return new Link(in.readLong(), in.readInt());
    }

    ByteWriter write(ByteWriter out) {
        return out.writeLong(number).writeInt(checksum);
    }
}
