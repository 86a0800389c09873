"""Compares each sprite of an output with its source, both decoded by Pillow."""

import json
import sys
from functools import cache
from pathlib import Path

from PIL import Image

output, art = map(Path, sys.argv[1:])
index = json.loads((output / "index.json").read_text())


@cache
def page(file):
    return Image.open(output / file).convert("RGBA")


def visible(picture):
    mask = picture.getchannel("A").point(lambda alpha: 255 if alpha else 0)
    return picture.size, Image.composite(picture, Image.new("RGBA", picture.size), mask).tobytes()


for name, sprite in index["sprites"].items():
    x, y = sprite["x"], sprite["y"]
    file = index["atlases"][sprite["atlas"]]["pages"][sprite["page"]]["color"]
    stored = page(file).crop((x, y, x + sprite["width"], y + sprite["height"]))
    frame = Image.new("RGBA", (sprite["frame_width"], sprite["frame_height"]))
    frame.paste(stored, (sprite["trim_x"], sprite["trim_y"]))
    if visible(frame) != visible(Image.open(art / f"{name}.png").convert("RGBA")):
        sys.exit(f"{name} differs from its source")
print(len(index["sprites"]), "sprites are equal")
