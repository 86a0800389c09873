package assetc;

import java.nio.ByteBuffer;
import java.util.Optional;

/** A cursor over the entries in a save. */
final class EntryCursor extends Cursor {
    private final NameCache names;
    private final Box box = new Box();
    private byte[] bytes;

    EntryCursor(NameCache names) {
        this.names = names;
    }

    EntryCursor to(byte[] entry) {
        bytes = entry;
        return this;
    }

    @Override
    Box box() {
        return Entry.box(bytes, box);
    }

    @Override
    public long id() {
        return Entry.longAt(bytes, Entry.ID);
    }

    @Override
    public Optional<String> sprite() {
        return name(0);
    }

    @Override
    public double x() {
        return Entry.numberAt(bytes, Entry.POSITION);
    }

    @Override
    public double y() {
        return Entry.numberAt(bytes, Entry.POSITION + 8);
    }

    @Override
    public double rotation() {
        return has(Entry.TRANSFORMED) ? Entry.numberAt(bytes, Entry.HEAD) : 0;
    }

    @Override
    public double scaleX() {
        return has(Entry.TRANSFORMED) ? Entry.numberAt(bytes, Entry.HEAD + 8) : 1;
    }

    @Override
    public double scaleY() {
        return has(Entry.TRANSFORMED) ? Entry.numberAt(bytes, Entry.HEAD + 16) : 1;
    }

    @Override
    public boolean flipX() {
        return has(Entry.FLIP_X);
    }

    @Override
    public boolean flipY() {
        return has(Entry.FLIP_Y);
    }

    @Override
    public Shape shape() {
        return Shape.fromNumber(bytes[Entry.SHAPE], names.errors);
    }

    @Override
    public Optional<String> layer() {
        return name(1);
    }

    @Override
    public Optional<String> source() {
        return name(2);
    }

    @Override
    public Details details() {
        int at = offsetAfterNames(3);
        return DetailsFormat.read(ByteBuffer.wrap(bytes, at, bytes.length - at), names.errors);
    }

    private boolean has(int flag) {
        return (bytes[Entry.FLAGS] & flag) != 0;
    }

    private Optional<String> name(int number) {
        int at = offsetAfterNames(number);
        return names.decode(bytes, at + 4, at + 4 + Entry.intAt(bytes, at));
    }

    private int offsetAfterNames(int count) {
        int at = Entry.names(bytes);
        for (int name = 0; name < count; name++) {
            at += 4 + Entry.intAt(bytes, at);
        }
        return at;
    }
}
