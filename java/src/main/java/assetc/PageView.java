package assetc;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * The set of pages that a game currently has loaded for a camera. Pages are numbered as in {@link Index#pages()}. It is
 * not thread-safe.
 */
public final class PageView {
    /**
     * The pages that entered and left the view in one update.
     *
     * @param fetch the pages to load, with those that are in view already first
     * @param drop the pages that may be freed
     */
    public record Change(List<Integer> fetch, List<Integer> drop) {
    }

    private final SpriteTable sprites;
    private final int pageCount;
    private final BitSet loaded = new BitSet();
    private boolean hasParallax = true;

    /** Creates a view with no pages loaded. */
    public PageView(Index index) {
        sprites = new SpriteTable(index);
        pageCount = index.pages().size();
    }

    /**
     * Returns the pages to load and to free, now that the camera sees this area of a world or a save.
     *
     * <p>A page is fetched when moving the camera by {@code margin} along each axis could show it, and dropped once
     * twice that could not. Hidden layers and all the frames of animations count.
     */
    public Change update(Searchable source, Rect area, double margin) {
        int[] distances = new PageFinder(sprites, pageCount, source, area, Math.max(margin, 0), hasParallax).run();
        List<Integer> fetch = new ArrayList<>();
        List<Integer> drop = new ArrayList<>();
        for (int page = 0; page < pageCount; page++) {
            if (!loaded.get(page) && distances[page] <= 1) {
                fetch.add(page);
                loaded.set(page);
            } else if (loaded.get(page) && distances[page] == PageFinder.FAR) {
                drop.add(page);
                loaded.clear(page);
            }
        }
        fetch.sort(Comparator.comparingInt(page -> distances[page]));
        return new Change(List.copyOf(fetch), List.copyOf(drop));
    }

    /** Returns true if the page has been fetched, and not dropped since. */
    public boolean contains(int page) {
        return loaded.get(page);
    }

    /** Sets whether parallax follows the centre of the view, as it does by default, or is ignored. */
    public void setParallax(boolean isApplied) {
        hasParallax = isApplied;
    }
}
