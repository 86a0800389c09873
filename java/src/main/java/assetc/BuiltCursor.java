package assetc;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A cursor over the objects in a world file. */
final class BuiltCursor extends Cursor {
    private static final int SPRITE = 32;
    private static final int LAYER = 36;
    private static final int SOURCE = 40;
    private static final int SHAPE = 44;
    private static final int FLIP_X = 45;
    private static final int FLIP_Y = 46;

    private final World world;
    private final Blocks blocks;
    private final Header header;
    private final Box box = new Box();
    private ByteBuffer window;
    private int leafStart;
    private int leaf = -1;
    private int lane;

    BuiltCursor(World world) {
        this.world = world;
        blocks = world.blocks;
        header = blocks.header;
    }

    BuiltCursor toLeaf(int index) {
        if (index != leaf) {
            long offset = header.leafOffset(index);
            window = blocks.window(offset, header.leafSize);
            leafStart = Blocks.offsetInWindow(offset);
            leaf = index;
        }
        return this;
    }

    BuiltCursor toLane(int number) {
        lane = number;
        return this;
    }

    BuiltCursor toSlot(long slot) {
        return toLeaf((int) (slot / Header.FAN_OUT)).toLane((int) (slot % Header.FAN_OUT));
    }

    /** Moves to the object with this id, and returns whether it exists. */
    boolean find(long id) {
        long low = 0;
        long high = header.objects;
        while (low < high) {
            long middle = (low + high) / 2;
            long slot = Integer.toUnsignedLong(blocks.intAt(header.ids.start() + 4 * middle));
            if (slot >= header.objects) {
                throw blocks.errors.damaged("an id refers to no object");
            }
            long found = toSlot(slot).id();
            if (found == id) {
                return true;
            } else if (found < id) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return false;
    }

    long slot() {
        return (long) leaf * Header.FAN_OUT + lane;
    }

    /** Returns an edge's quantized coordinate within the leaf. Edges 0 to 3 are min x, min y, max x and max y. */
    int cell(int edge) {
        return window.get(leafStart + Header.FAN_OUT * edge + lane) & 0xFF;
    }

    Box frame() {
        long kind = kindOffset();
        return box.read(blocks.window(kind, Header.KIND_SIZE), Blocks.offsetInWindow(kind), 8);
    }

    @Override
    Box box() {
        return frame().transform(shape(), header.yAxis.angle(rotation()), scaleX(), scaleY()).moveBy(x(), y());
    }

    @Override
    public long id() {
        return window.getLong(leafStart + Header.IDS_COLUMN + 8 * lane);
    }

    @Override
    public Optional<String> sprite() {
        return world.nameAt(blocks.intAt(kindOffset() + SPRITE));
    }

    @Override
    public double x() {
        return window.getDouble(leafStart + Header.POSITIONS_COLUMN + 16 * lane);
    }

    @Override
    public double y() {
        return window.getDouble(leafStart + Header.POSITIONS_COLUMN + 16 * lane + 8);
    }

    @Override
    public double rotation() {
        int column = header.rotationsColumn;
        return column == Header.ABSENT ? 0 : window.getDouble(leafStart + column + 8 * lane);
    }

    @Override
    public double scaleX() {
        return scale(0);
    }

    @Override
    public double scaleY() {
        return scale(1);
    }

    @Override
    public boolean flipX() {
        return kindByte(FLIP_X) != 0;
    }

    @Override
    public boolean flipY() {
        return kindByte(FLIP_Y) != 0;
    }

    @Override
    public Shape shape() {
        return Shape.fromNumber(kindByte(SHAPE), blocks.errors);
    }

    @Override
    public Optional<String> layer() {
        return world.nameAt(blocks.intAt(kindOffset() + LAYER));
    }

    @Override
    public Optional<String> source() {
        return world.nameAt(blocks.intAt(kindOffset() + SOURCE));
    }

    @Override
    public Details details() {
        int column = header.detailsColumn;
        long offset = column == Header.ABSENT ? -1 : window.getLong(leafStart + column + 8 * lane);
        if (offset == -1) {
            return Details.NONE;
        }
        return DetailsFormat.read(blocks.lengthPrefixed(header.details, offset), blocks.errors);
    }

    /** Returns the frame of each sprite that the world uses, with y down. */
    static Map<String, Rect> framesOf(World world) {
        Blocks blocks = world.blocks;
        Header.Section kinds = blocks.header.kinds;
        Map<String, Rect> frames = new HashMap<>();
        for (long kind = kinds.start(); kind < kinds.start() + kinds.length(); kind += Header.KIND_SIZE) {
            Rect frame = new Box().read(blocks.window(kind, Header.KIND_SIZE), Blocks.offsetInWindow(kind), 8).toRect();
            world.nameAt(blocks.intAt(kind + SPRITE))
                    .ifPresent(sprite -> frames.putIfAbsent(sprite, world.yAxis().orient(frame)));
        }
        return frames;
    }

    private double scale(int axis) {
        int column = header.scalesColumn;
        return column == Header.ABSENT ? 1 : window.getDouble(leafStart + column + 16 * lane + 8 * axis);
    }

    private long kindOffset() {
        long kind = Integer.toUnsignedLong(window.getInt(leafStart + Header.KINDS_COLUMN + 4 * lane));
        if (kind * Header.KIND_SIZE >= header.kinds.length()) {
            throw blocks.errors.damaged("an object has no kind");
        }
        return header.kinds.start() + kind * Header.KIND_SIZE;
    }

    private int kindByte(int field) {
        long offset = kindOffset() + field;
        return blocks.window(offset, 1).get(Blocks.offsetInWindow(offset));
    }
}
