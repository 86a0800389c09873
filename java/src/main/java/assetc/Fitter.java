package assetc;

/** Draws a picture in a box of another size, and image layers. Both work on each axis alone. */
final class Fitter {
    /** Copies of a part of a picture, side by side along one axis. */
    private static final class Band {
        /** Where the whole picture would start for the first copy, and its length. */
        double start;
        double length;
        /** The part of the picture that each copy shows, in fractions of its length. */
        double partFrom;
        double partTo;
        /** Nothing is shown outside this range. */
        double clipFrom;
        double clipTo;
        boolean repeats;

        void set(double pictureStart, double pictureLength, double from, double to) {
            start = pictureStart;
            length = pictureLength;
            partFrom = 0;
            partTo = 1;
            clipFrom = from;
            clipTo = to;
            repeats = false;
        }

        /** Becomes a nine-slice's first border, its repeated middle or its last border, in a box from 0 to 1. */
        void setToSlice(int slice, double pictureLength, double first, double last) {
            // In a box that is too small for both borders, each gets its share.
            double share = Math.min(1 / (pictureLength * (first + last)), 1);
            double from = pictureLength * first * share;
            double to = 1 - pictureLength * last * share;
            if (slice == 0) {
                set(0, pictureLength, 0, from);
            } else if (slice == 2) {
                set(1 - pictureLength, pictureLength, to, 1);
            } else {
                set(0, pictureLength, from, to);
                partFrom = first;
                partTo = 1 - last;
                repeats = true;
            }
        }

        /** Repeats the picture over a view of this size, in whole copies. */
        void repeatOver(double size) {
            repeats = true;
            clipFrom = Math.max(clipFrom, start + Math.floor((0 - start) / length) * length);
            clipTo = Math.min(clipTo, start + Math.floor((size - start) / length) * length + length);
        }

        double period() {
            return length * (partTo - partFrom);
        }

        double firstCopy() {
            return repeats ? Math.floor((clipFrom - (start + length * partFrom)) / period()) : 0;
        }

        double copies() {
            if (!(clipFrom < clipTo && period() > 0)) {
                return 0;
            }
            return repeats ? Math.ceil((clipTo - (start + length * partFrom)) / period()) - firstCopy() : 1;
        }
    }

    private final Canvas canvas;
    private final Band across = new Band();
    private final Band down = new Band();
    private final Affine identity = new Affine().setToBox(0, 0, 1, 1);
    private final Affine place = new Affine();
    private final Box part = new Box();

    Fitter(Canvas canvas) {
        this.canvas = canvas;
    }

    /** Draws a sprite in a box of this size. {@code transform} places the box, in fractions of its size. */
    void addFitted(SpriteTable.Entry sprite, LevelTable.Fit fit, double width, double height, Affine transform) {
        double naturalWidth = fit.size() == null ? sprite.frame().width() : fit.size()[0];
        double naturalHeight = fit.size() == null ? sprite.frame().height() : fit.size()[1];
        double ratioX = width / naturalWidth;
        double ratioY = height / naturalHeight;
        double[] borders = fit.borders();
        if (borders != null) {
            for (int slice = 0; slice < 9; slice++) {
                across.setToSlice(slice % 3, 1 / ratioX, borders[0] / naturalWidth, borders[2] / naturalWidth);
                down.setToSlice(slice / 3, 1 / ratioY, borders[1] / naturalHeight, borders[3] / naturalHeight);
                addBands(sprite, transform);
            }
            return;
        }
        boolean contains = fit.mode().equals("contain");
        double scale = 1;
        if (contains) {
            scale = Math.min(ratioX, ratioY);
        } else if (fit.mode().equals("cover")) {
            scale = Math.max(ratioX, ratioY);
        }
        // A tile's offset may push a picture that fits a little way out of its box.
        double from = contains ? -Double.MAX_VALUE : 0;
        double to = contains ? Double.MAX_VALUE : 1;
        across.set(fit.align()[0] * (1 - scale / ratioX), scale / ratioX, from, to);
        down.set(fit.align()[1] * (1 - scale / ratioY), scale / ratioY, from, to);
        addBands(sprite, transform);
    }

    void addImage(Layer.Image image) {
        Box view = canvas.area;
        Box bounds = image.bounds();
        Box clip = image.clip();
        across.set(bounds.minX - view.minX, bounds.width(), clip.minX - view.minX, clip.maxX - view.minX);
        down.set(bounds.minY - view.minY, bounds.height(), clip.minY - view.minY, clip.maxY - view.minY);
        if (image.repeatX()) {
            across.repeatOver(view.width());
        }
        if (image.repeatY()) {
            down.repeatOver(view.height());
        }
        addBands(canvas.named(image.sprite()).at(0), identity);
    }

    private void addBands(SpriteTable.Entry sprite, Affine transform) {
        double columns = across.copies();
        double rows = columns > 0 ? down.copies() : 0;
        if (rows > 0 && canvas.quads.size + columns * rows > canvas.quads.limit) {
            throw Quads.tooLarge();
        }
        for (int row = 0; row < rows; row++) {
            double top = down.start + (down.firstCopy() + row) * down.period();
            for (int column = 0; column < columns; column++) {
                double left = across.start + (across.firstCopy() + column) * across.period();
                part.set(Math.max((across.clipFrom - left) / across.length, across.partFrom),
                        Math.max((down.clipFrom - top) / down.length, down.partFrom),
                        Math.min((across.clipTo - left) / across.length, across.partTo),
                        Math.min((down.clipTo - top) / down.length, down.partTo));
                canvas.add(sprite, place.setToBox(left, top, across.length, down.length).then(transform), part);
            }
        }
    }
}
