"""A world reader that follows docs/world-format.md, as a start for a reader in any language.

Usage: python3 examples/read_world.py FILE.world MINX,MINY,MAXX,MAXY    prints the objects in a box
       python3 examples/read_world.py FILE.world                        prints every cell
"""

import json
import math
import mmap
import struct
import sys
import zlib
from collections.abc import Iterator
from typing import Any

Box = tuple[float, float, float, float]
TAGS = b"NAME", b"LEVL", b"KIND", b"NODE", b"LEAF", b"DRAW", b"IDS ", b"DETL", b"CELL", b"CRCS"
NAMES, LEVELS, KINDS, NODES, LEAVES, DRAW, IDS, DETAILS, CELLS, CHECKSUMS = TAGS
SHAPES = ["rectangle", "point", "ellipse", "polygon", "polyline"]


class Cursor:
    """Takes values off the front of some bytes."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, layout: str) -> Any:
        values = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += struct.calcsize("<" + layout)
        return values[0] if len(values) == 1 else values

    def varint(self) -> int:
        byte: int = self.take("B")
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def text(self) -> str:
        return str(self.take(f"{self.take('I')}s"), "utf-8")

    def value(self) -> bool | int | float | str:
        tag: int = self.take("B")
        if tag < 2:
            return tag == 1
        return self.text() if tag == 4 else self.take("q" if tag == 2 else "d")


class World:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self.file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        header = Cursor(self.file[:4096])
        magic, version, flags, self.count, section_count = header.take("8sIIQQ64x")
        if magic != b"\x89WORLD\r\n" or version not in (1, 2):
            raise ValueError("not a world file of version 1 or 2")
        self.y_up, self.has_rotation, self.has_scale, self.has_details = (flags >> bit & 1 for bit in range(4))
        self.sections = dict.fromkeys(TAGS, (0, 0))
        directory: list[tuple[bytes, int, int, int]]
        if version == 1:
            directory = [
                (tag, 0, header.take("Q"), header.take("Q")) for tag in TAGS if tag not in (LEVELS, DRAW, CELLS)
            ]
        else:
            directory = [header.take("4sIQQ") for _ in range(section_count)]
        for tag, section_flags, start, length in directory:
            if tag not in TAGS and section_flags & 1:
                raise ValueError(f"this reader does not know the section {tag!r}")
            self.sections[tag] = start, length
        self.leaf_size = 512 + 128 * self.has_rotation + 256 * self.has_scale + 128 * self.has_details
        self.levels = [-(-self.count // 16)]
        while self.count and (len(self.levels) == 1 or self.levels[-1] > 1):
            self.levels.append(-(-self.levels[-1] // 16))
        names = self.read(NAMES, 0, self.sections[NAMES][1])
        self.names: dict[int, str] = {}
        while names.at < len(names.data):
            self.names[len(self.names)] = names.text()

    def read(self, section: bytes, offset: int, length: int) -> Cursor:
        start, body = self.sections[section][0] + offset, self.sections[CHECKSUMS][0]
        for block in range(start // 4096, (start + length + 4095) // 4096):
            (expected,) = struct.unpack_from("<I", self.file, body + 4 * block)
            if zlib.crc32(self.file[block * 4096 : (block + 1) * 4096]) != expected:
                raise ValueError(f"block {block} is damaged")
        return Cursor(self.file[start : start + length])

    def query(self, area: Box) -> Iterator[dict[str, Any]]:
        waiting = [(len(self.levels) - 1, 0)] if self.count else []
        while waiting:
            level, index = waiting.pop()
            edges = self.read(NODES, 512 * (sum(self.levels[1:level]) + index), 512).take("64d")
            for child in range(16 * index, min(16 * index + 16, self.levels[level - 1])):
                box: Box = edges[child % 16 :: 16]
                if meets(box, area) and level > 1:
                    waiting.append((level - 1, child))
                elif meets(box, area):
                    yield from self.search_leaf(child, box, area)

    def search_leaf(self, leaf: int, box: Box, area: Box) -> Iterator[dict[str, Any]]:
        edges, wanted = self.read(LEAVES, self.leaf_size * leaf, 64).take("64B"), quantize(box, area)
        for slot in range(16 * leaf, min(16 * leaf + 16, self.count)):
            if meets(edges[slot % 16 :: 16], wanted):
                found = self.object(slot)
                if meets((found["min_x"], found["min_y"], found["max_x"], found["max_y"]), area):
                    yield found

    def object(self, slot: int) -> dict[str, Any]:
        leaf = self.read(LEAVES, self.leaf_size * (slot // 16), self.leaf_size)
        leaf.take("64x")

        def column(layout: str) -> Any:
            return [leaf.take(layout) for _ in range(16)][slot % 16]

        identity, kind, (x, y) = column("Q"), column("I"), column("dd")
        rotation = column("d") if self.has_rotation else 0.0
        scale = column("dd") if self.has_scale else (1.0, 1.0)
        offset = column("Q") if self.has_details else 2**64 - 1
        *frame, sprite, layer, source, shape, flip_x, flip_y = self.read(KINDS, 48 * kind, 48).take("4dIIIB??")
        left, top, right, bottom = local_box(SHAPES[shape], frame, -rotation if self.y_up else rotation, scale)
        return {
            "id": str(identity),
            "sprite": self.names.get(sprite),
            "x": x,
            "y": y,
            "min_x": x + left,
            "min_y": y + top,
            "max_x": x + right,
            "max_y": y + bottom,
            "rotation": rotation,
            "scale_x": scale[0],
            "scale_y": scale[1],
            "flip_x": flip_x,
            "flip_y": flip_y,
            "layer": self.names.get(layer),
            "shape": SHAPES[shape],
            "source": self.names[source],
        } | self.details(offset)

    def details(self, offset: int) -> dict[str, Any]:
        if offset == 2**64 - 1:
            return {"name": None, "points": [], "properties": {}}
        entry = self.read(DETAILS, offset + 4, self.read(DETAILS, offset, 4).take("I"))
        return {
            "name": entry.text() or None,
            "points": [entry.take("dd") for _ in range(entry.take("I"))],
            "properties": {entry.text(): entry.value() for _ in range(entry.take("I"))},
        }

    def cells(self) -> Iterator[dict[str, Any]]:
        table = json.loads(self.read(LEVELS, 0, self.sections[LEVELS][1]).data or "{}")
        for layer in table.get("layers", []):
            if "tiles" in layer["content"]:
                cells = layer["content"]["tiles"]
                for left, top, chunk in self.chunks(cells["start"]):
                    for plane in [read_plane(chunk) for _ in range(chunk.varint())]:
                        for at in (at for at in range(1024) if plane[at]):
                            sprite = table["tiles"][cells["tiles"][plane[at] - 1]].get("sprite")
                            place = {"layer": layer["name"], "column": left + at % 32, "row": top + at // 32}
                            yield place | {"sprite": sprite}

    def chunks(self, layer_start: int) -> Iterator[tuple[int, int, Cursor]]:
        """Yields each chunk of a layer, with the column and the row of its first cell."""
        for region in range(self.read(CELLS, layer_start, 4).take("I")):
            row, column, offset = self.read(CELLS, layer_start + 4 + 16 * region, 16).take("iiQ")
            count = self.read(CELLS, layer_start + offset, 4).take("I")
            entries, start = self.read(CELLS, layer_start + offset + 4, 8 * count), 0
            for place, end in [entries.take("II") for _ in range(count)]:
                chunk = self.read(CELLS, layer_start + offset + 4 + 8 * count + start, end - start)
                yield 32 * (16 * column + place % 16), 32 * (16 * row + place // 16), chunk
                start = end


def read_plane(chunk: Cursor) -> list[int]:
    palette = [chunk.varint() for _ in range(chunk.varint())]
    if chunk.varint() == 0:
        width = (len(palette) - 1).bit_length()
        bits = int.from_bytes(chunk.take(f"{128 * width}s"), "little")
        return [palette[bits >> width * at & (1 << width) - 1] for at in range(1024)]
    plane: list[int] = []
    while len(plane) < 1024:
        plane += [palette[chunk.varint()]] * chunk.varint()
    return plane


def meets(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and a[1] <= b[3] and a[2] >= b[0] and a[3] >= b[1]


def quantize(leaf: Box, box: Box) -> Box:
    def step(edge: int) -> int:
        least, span = leaf[edge % 2], leaf[edge % 2 + 2] - leaf[edge % 2]
        place = (box[edge] - least) * (255 / span if span else math.inf)
        return 0 if math.isnan(place) else int(min(max(place, 0), 255))

    return step(0), step(1), step(2), step(3)


def local_box(shape: str, frame: list[float], degrees: float, scale: tuple[float, float]) -> Box:
    sin, cos = sin_cos(degrees)
    if shape == "rectangle":
        corners = [(x * scale[0], y * scale[1]) for x in frame[0::2] for y in frame[1::2]]
        xs, ys = [x * cos - y * sin for x, y in corners], [x * sin + y * cos for x, y in corners]
        return min(xs), min(ys), max(xs), max(ys)
    if shape == "ellipse":
        a, b = scale[0] / 2, scale[1] / 2
        x, y = a * cos - b * sin, a * sin + b * cos
        reach_x, reach_y = (math.sqrt(p * p + q * q) for p, q in [(a * cos, b * sin), (a * sin, b * cos)])
        return x - reach_x, y - reach_y, x + reach_x, y + reach_y
    return frame[0], frame[1], frame[2], frame[3]


def sin_cos(degrees: float) -> tuple[float, float]:
    degrees = math.fmod(degrees, 360)
    quarters = math.floor(degrees / 90 + 0.5)
    radians = (degrees - quarters * 90) * (math.pi / 180)
    square, sin, cos = radians * radians, 1.0, 1.0
    for n in range(16, 0, -2):
        sin = 1 - sin * (square / (n * (n + 1)))
        cos = 1 - cos * (square / (n * (n - 1)))
    sin *= radians
    return [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][quarters % 4]


if __name__ == "__main__":
    world = World(sys.argv[1])
    results = world.cells()
    if len(sys.argv) > 2:
        min_x, min_y, max_x, max_y = map(float, sys.argv[2].split(","))
        results = world.query((min_x, min_y, max_x, max_y))
    for result in results:
        print(json.dumps(result))
