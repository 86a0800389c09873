package assetc;

import java.util.List;

/** The frames of an animated tile. Each has its own transform in a cell, or null for that of the tile. */
record TileFrames(List<String> sprites, List<Integer> durations, Affine[] transforms) {
    /** Returns null if there are no frames. */
    static TileFrames read(JsonValue json) {
        List<JsonValue> frames = json.items(frame -> frame);
        if (frames.isEmpty()) {
            return null;
        }
        return new TileFrames(json.list(frame -> frame.get("sprite").text()),
                json.list(frame -> (int) Math.min(frame.get("ms").number(), Integer.MAX_VALUE)),
                frames.stream().map(frame -> frame.get("transform").optional(Affine::read).orElse(null))
                        .toArray(Affine[]::new));
    }

    int frameAt(double seconds) {
        return Animations.tileFrameAt(durations, seconds);
    }
}
