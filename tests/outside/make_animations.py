"""Writes animations with every kind of disposal and blending, and their frames as Pillow reads them."""

import io
import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageSequence

art, frames = map(Path, sys.argv[1:])
art.mkdir()
frames.mkdir()
rng = random.Random(1)


def drawing(alphas):
    """Five frames that each change a part of the last, so that writers store only that part."""
    picture = Image.new("RGBA", (24, 20))
    for _ in range(5):
        x, y = rng.randrange(14), rng.randrange(10)
        pen = ImageDraw.Draw(picture)
        pen.rectangle((x, y, x + 9, y + 9), (*rng.randbytes(3), rng.choice(alphas)))
        pen.rectangle((x + 3, y + 3, x + 5, y + 5), (0, 0, 0, 0))
        yield picture.copy()


def save(name, format, alphas, **options):
    first, *rest = drawing(alphas)
    if options.get("default_image"):
        first, rest = Image.new("RGBA", first.size), [first, *rest]
    path = art / f"{name}.image"
    options |= {"save_all": True, "append_images": rest, "duration": [40, 80, 120, 160, 200], "loop": 2}
    first.save(path, format, **options)
    if options.get("blend") == 1 and options["disposal"] == 2:
        # Pillow fails to restore the canvas after such a frame. That is always clear here, so
        # the same frames without blending must look the same.
        path = io.BytesIO()
        first.save(path, format, **options | {"blend": 0})
    shown = [frame.convert("RGBA") for frame in ImageSequence.Iterator(Image.open(path))]
    for number, frame in enumerate(shown[-5:], 1):
        frame.save(frames / f"{name}_{number:04}.png")


for disposal in range(3):
    save(f"png-source-{disposal}", "PNG", [90, 255], disposal=disposal, blend=0)
    save(f"png-over-{disposal}", "PNG", [255], disposal=disposal, blend=1)
    save(f"gif-{disposal}", "GIF", [255], disposal=disposal + 1)
save("png-default", "PNG", [255], default_image=True)
save("webp", "WEBP", [90, 255], lossless=True)
save("webp-small", "WEBP", [255], lossless=True, minimize_size=True)
