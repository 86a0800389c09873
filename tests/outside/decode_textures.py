"""Decodes a build's KTX2 or DDS pages with other people's decoders, and measures them against a build in PNG.

Usage: decode_textures.py PNG_OUTPUT OTHER_OUTPUT
Prints a line of JSON for each level: colour PSNR in dB, errors of normals in degrees, and of fields from 0 to 1.
"""

import json
import math
import struct
import sys
from pathlib import Path

import texture2ddecoder as decoder
from PIL import Image

# By Vulkan's numbers.
DECODERS = {
    139: decoder.decode_bc4,
    141: decoder.decode_bc5,
    146: decoder.decode_bc7,
    152: decoder.decode_etc2a8,
    153: decoder.decode_eacr,
    155: decoder.decode_eacrg,
    157: lambda data, width, height: decoder.decode_astc(data, width, height, 4, 4),
    158: lambda data, width, height: decoder.decode_astc(data, width, height, 4, 4),
}


def picture(path, level):
    if path.suffix != ".ktx2":
        return Image.open(path).convert("RGBA")
    file = path.read_bytes()
    assert file.startswith(b"\xabKTX 20\xbb\r\n\x1a\n")
    number, _, width, height = struct.unpack_from("<4I", file, 12)
    start, length = struct.unpack_from("<2Q", file, 80 + 24 * level)
    size = (width >> level, height >> level)
    return Image.frombytes("RGBA", size, DECODERS[number](file[start : start + length], *size), "raw", "BGRA")


def texels(folder, index, level, name):
    """Those of every prop, in one of the page's textures."""
    page = index["atlases"]["props"]["pages"][0]
    page = page["mipmaps"][level - 1] if level and "mipmaps" in page else page
    image = picture(folder / (page.get("fields", {}).get(name) or page[name]), level).load()
    for sprite in index["sprites"].values():
        if sprite["atlas"] != "props":
            continue
        for y in range(-(-sprite["height"] >> level)):
            for x in range(-(-sprite["width"] >> level)):
                yield image[(sprite["x"] >> level) + x, (sprite["y"] >> level) + y]


def normal(texel):
    x, y = (code / 127.5 - 1 for code in texel[:2])
    vector = (x, y, math.sqrt(max(1 - x * x - y * y, 0)))
    return [along / math.hypot(*vector) for along in vector]


def measure(sides, level):
    def pairs(name, truth=None):
        return zip(texels(*sides[0], level, truth or name), texels(*sides[1], level, name), strict=True)

    colours = list(pairs("color"))
    seen = [a[3] > 0 for a, _ in colours]

    def visible(name):
        return [pair for pair, is_seen in zip(pairs(name, "material"), seen, strict=True) if is_seen]

    # As they are seen: multiplied by alpha, and alpha itself.
    errors = [
        (a[c] * a[3] - b[c] * b[3]) / 255 if c < 3 else a[3] - b[3]
        for a, b in colours
        if a[3] or b[3]
        for c in range(4)
    ]
    angles = sorted(math.degrees(2 * math.asin(math.dist(normal(a), normal(b)) / 2)) for a, b in visible("normal"))
    fields = []
    for field in sides[0][1]["material"][2:]:
        channel, most = "rgba".index(field["channel"]), (1 << field["bits"]) - 1
        fields += [abs((a[channel] >> field["shift"] & most) / most - b[0] / 255) for a, b in visible(field["name"])]
    return {
        "psnr": round(10 * math.log10(255**2 * len(errors) / sum(error**2 for error in errors)), 1),
        "normal_mean": round(sum(angles) / len(angles), 2),
        "normal_99th": round(angles[len(angles) * 99 // 100], 1),
        "field_mean": round(sum(fields) / len(fields), 4),
    }


sides = [(Path(folder), json.loads((Path(folder) / "index.json").read_text())) for folder in sys.argv[1:]]
# Pillow reads only the first level of a DDS file.
is_dds = sides[1][1]["atlases"]["props"]["pages"][0]["color"].endswith(".dds")
for level in range(1 if is_dds else sides[1][1].get("mipmaps", 0) + 1):
    print(json.dumps(measure(sides, level)))
