package assetc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The sprites of an index, numbered from 0 in the order of their ids. It is immutable.
 *
 * <p>The numbers hold for one build. Store ids, and not numbers, in anything that outlives it.
 */
public final class SpriteTable {
    /** {@code frame} is in world units from the pivot, and the last two work in fractions of the frame. */
    record Entry(int number, String id, Index.Sprite sprite, int page, Box frame, Box stored, Affine toUv) {
    }

    /** What the name of a sprite or an animation stands for. The animation is null for a sprite. */
    record Named(Box frame, Entry[] frames, Index.Animation animation) {
        Entry at(double seconds) {
            return frames[animation == null ? 0 : Math.min(animation.frameAt(seconds), frames.length - 1)];
        }
    }

    final Map<String, Named> names = new HashMap<>();
    final boolean premultiplied;
    private final List<Entry> entries = new ArrayList<>();

    /** Numbers the sprites of an index. */
    public SpriteTable(Index index) {
        premultiplied = index.premultiplied();
        Map<String, Integer> firstPages = new HashMap<>();
        int pageCount = 0;
        for (Map.Entry<String, Index.Atlas> atlas : index.atlases().entrySet()) {
            firstPages.put(atlas.getKey(), pageCount);
            pageCount += atlas.getValue().pages().size();
        }
        index.sprites().forEach((id, sprite) -> {
            Index.Atlas atlas = index.atlases().get(sprite.atlas());
            if (atlas != null && sprite.page() < atlas.pages().size()) {
                Entry entry = entry(index, id, firstPages.get(sprite.atlas()) + sprite.page());
                entries.add(entry);
                names.put(id, new Named(entry.frame(), new Entry[] {entry}, null));
            }
        });
        index.animations().forEach((name, animation) -> {
            Entry[] frames = animation.frames().stream().filter(id -> number(id).isPresent())
                    .map(id -> names.get(id).at(0)).toArray(Entry[]::new);
            if (frames.length > 0) {
                names.putIfAbsent(name, new Named(new Box().set(index.frame(name).orElseThrow()), frames, animation));
            }
        });
    }

    private Entry entry(Index index, String id, int pageNumber) {
        Index.Sprite sprite = index.sprites().get(id);
        Index.Page page = index.atlases().get(sprite.atlas()).pages().get(sprite.page());
        Box frame = new Box().set(index.frame(id).orElseThrow());
        double width = sprite.frameWidth();
        double height = sprite.frameHeight();
        // A scaled frame is padded to whole texels, except that a nine-slice is stretched to them.
        double scale = index.scaleOf(sprite.atlas());
        if (scale != 1 && sprite.borders().isEmpty()) {
            width = Math.min(width, frame.width() * scale);
            height = Math.min(height, frame.height() * scale);
        }
        Box stored = new Box().set(sprite.trimX() / width, sprite.trimY() / height,
                (sprite.trimX() + sprite.width()) / width, (sprite.trimY() + sprite.height()) / height);
        Affine toPage = sprite.rotated() ? new Affine().set(0, 1, -1, 0, sprite.x() + sprite.height(), sprite.y())
                : new Affine().setToBox(sprite.x(), sprite.y(), 1, 1);
        Affine toUv = new Affine().setToBox(-sprite.trimX(), -sprite.trimY(), width, height).then(toPage)
                .then(new Affine().setToBox(0, 0, 1.0 / page.width(), 1.0 / page.height()));
        return new Entry(entries.size(), id, sprite, pageNumber, frame, stored, toUv);
    }

    /** Returns the number of sprites. */
    public int size() {
        return entries.size();
    }

    /** Returns the number of the sprite with this id. */
    public OptionalInt number(String id) {
        Named named = names.get(id);
        return named == null || named.animation() != null ? OptionalInt.empty() : numberAt(id, 0);
    }

    /** Returns the number of a sprite, or of the frame that an animation shows after some seconds. */
    public OptionalInt numberAt(String name, double seconds) {
        Named named = names.get(name);
        return named == null ? OptionalInt.empty() : OptionalInt.of(named.at(seconds).number());
    }

    /** Returns the id of the sprite with this number. */
    public String id(int number) {
        return entries.get(number).id();
    }

    /** Returns the index's entry for the sprite with this number. */
    public Index.Sprite get(int number) {
        return entries.get(number).sprite();
    }
}
