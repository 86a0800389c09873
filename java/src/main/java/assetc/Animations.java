package assetc;

import java.util.List;

/** Which frame of an animation is shown at a time. */
final class Animations {
    private Animations() {
    }

    static int frameAt(Index.Animation animation, double seconds) {
        int count = animation.frames().size();
        double plays = animation.repeat().isPresent() ? animation.repeat().get() : Double.POSITIVE_INFINITY;
        List<Integer> durations = animation.durations();
        if (durations.isEmpty()) {
            double step = Math.floor(seconds * animation.fps());
            return step >= plays * count ? Math.max(0, count - 1) : (int) wrap(step, count);
        }
        count = Math.min(count, durations.size());
        double total = total(durations, count);
        return seconds * 1000 >= plays * total ? Math.max(0, count - 1) : looping(durations, count, seconds);
    }

    /** As in Tiled, a tile's animation stops at a frame that has no duration. */
    static int tileFrameAt(List<Integer> durations, double seconds) {
        int last = durations.indexOf(0);
        if (last < 0) {
            return looping(durations, durations.size(), seconds);
        }
        return seconds * 1000 >= total(durations, last) ? last : looping(durations, last, seconds);
    }

    private static int looping(List<Integer> durations, int count, double seconds) {
        double left = wrap(seconds * 1000, total(durations, count));
        for (int frame = 0; frame < count; frame++) {
            left -= durations.get(frame);
            if (left < 0) {
                return frame;
            }
        }
        return 0;
    }

    private static double total(List<Integer> durations, int count) {
        double total = 0;
        for (int frame = 0; frame < count; frame++) {
            total += durations.get(frame);
        }
        return total;
    }

    private static double wrap(double value, double period) {
        double rest = value % period;
        return rest < 0 ? rest + period : rest;
    }
}
