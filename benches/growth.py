"""Builds each feature of a manifest at one size and at ten times that, to find costs that grow faster than the job.

python3 benches/growth.py target/release/assetc [part of a name]
"""

import os
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

PLAIN = "[[sprites]]\ncolor = 'art/{id}.png'\n"

# Writes a project of some size into the current folder, and returns its manifest.
Case = Callable[[int], str]


def write(name: str, content: str | bytes) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def rows(seed: int, width: int, height: int) -> bytes:
    return zlib.compress((b"\0" + struct.pack(">I", seed << 8 | 255) * width) * height)


def png(seed: int, width: int = 4, height: int = 4, extra: bytes = b"") -> bytes:
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + (extra or chunk(b"IDAT", rows(seed, width, height))) + chunk(b"IEND", b"")


def apng(frames: int) -> bytes:
    body = chunk(b"acTL", struct.pack(">II", frames, 0))
    for n in range(frames):
        body += chunk(b"fcTL", struct.pack(">IIIIIHHBB", max(0, 2 * n - 1), 4, 4, 0, 0, 1, 10, 0, 0))
        body += chunk(b"fdAT", struct.pack(">I", 2 * n) + rows(n, 4, 4)) if n else chunk(b"IDAT", rows(n, 4, 4))
    return png(0, extra=body)


def block(kind: int, body: bytes) -> bytes:
    return struct.pack("<IH", len(body) + 6, kind) + body


def text(name: str) -> bytes:
    return struct.pack("<H", len(name)) + name.encode()


def aseprite(width: int, height: int, frames: int, extras: list[bytes]) -> bytes:
    """Each frame has a layer of colour and one of normals."""
    first = [block(0x2004, struct.pack("<6HB3x", 1, 0, 0, 0, 0, 0, 255) + text(name)) for name in ["paint", "normal"]]
    body = b""
    for frame in range(frames):
        chunks = first + extras if frame == 0 else []
        for layer, pixel in enumerate([frame << 8 | 255, 0x8080FFFF]):
            pixels = zlib.compress(struct.pack(">I", pixel) * width * height)
            chunks.append(block(0x2005, struct.pack("<3HB2H5x2H", layer, 0, 0, 255, 2, 0, width, height) + pixels))
        body += block(0xF1FA, struct.pack("<3HI", 0, 100, 0, len(chunks)) + b"".join(chunks))
    return struct.pack("<I5HI", 0, 0xA5E0, frames, width, height, 32, 1).ljust(128, b"\0") + body


def each(count: int, template: str) -> str:
    return "".join(template.replace("#", str(n)) + "\n" for n in range(count))


def sprites(manifest: str, line: str = "", name: str = "art/s#x.png", share: int = 10) -> Case:
    """Many files, and a `line` of the manifest for one in every `share` of them. `#` stands for a number."""

    def case(count: int) -> str:
        for n in range(count):
            write(name.replace("#", str(n)), png(n))
        return manifest.replace("LINES", each(count // share, line))

    return case


def maps(tileset: str, placements: str = "[world.w]\nplacements = 'maps/*.tmx'", picture: str = "../t.png") -> Case:
    def case(count: int) -> str:
        sheet = f"tilewidth='4' tileheight='4'><image source='{picture}'/></tileset>"
        write("t.png", png(0, 64, 64))
        write("maps/t.tsx", "<tileset " + sheet)
        write("maps/all.world", r'{"patterns":[{"regexp":"(\\d+)_(\\d+)","multiplierX":9}]}')
        for n in range(count):
            if "#" in picture:
                write(f"maps/{n}/tree.png", png(n))
            inner = f"source='{tileset}'/>" if tileset else sheet
            objects = f"<objectgroup><object id='1' gid='1' x='{n}'/></objectgroup>"
            level = f"<map orientation='orthogonal'><tileset firstgid='1' {inner}{objects}</map>"
            write(f"maps/{n}_0.tmx", level.replace("#", str(n)))
        return each(count, placements) if "#" in placements else placements

    return case


def one_file(name: str, content: Callable[[int], bytes], rest: str = "") -> Case:
    def case(count: int) -> str:
        write(name, content(count))
        return f"[[sprites]]\ncolor = '{name}'\n" + rest.replace("LINES", each(count // 10, "[sprite.'a_*#']\nfps = 2"))

    return case


def tagged(count: int) -> bytes:
    tags = b"".join(struct.pack("<2HBH10x", n, n + 1, 0, 0) + text(f"t{n}") for n in range(0, count, 2))
    keys = b"".join(struct.pack("<5i", n, 0, 0, 1 + n % 3, 1) for n in range(count))
    boxes = block(0x2022, struct.pack("<3I", count, 0, 0) + text("hit") + keys)
    return aseprite(4, 4, count, [block(0x2018, struct.pack("<H8x", count // 2) + tags), boxes])


def tables(count: int) -> str:
    for n in range(count):
        write(f"rows/{n}.csv", f"sprite,x,y\ns{n}x,{n},0\n")
    return sprites(PLAIN + "[world.w]\nplacements = 'rows/*.csv'")(count)


def unknown_in_rows(count: int) -> str:
    for n in range(count // 10):
        write(f"rows/{n}.csv", f"sprite,x,y\ngone{n},0,0\n")
    return sprites(PLAIN + "[world.w]\nplacements = 'rows/*.csv'")(count)


OPTIONAL = "normal = { file = 'art/{id}_n.png', default = 0 }\n"
ALL_EXPORTS = (
    "[profile.default]\nexports = ['pixi', 'phaser', 'libgdx', 'godot4', 'love', 'rust', 'java', 'typescript']"
)
# The name, the smaller size, the exit code, and the project.
CASES: list[tuple[str, int, int, Case]] = [
    ("Sprites", 2000, 0, sprites(PLAIN)),
    ("Folders", 2000, 0, sprites(PLAIN, name="art/#/s.png")),
    ("Numbered frames", 2000, 0, sprites(PLAIN, name="art/s#.png")),
    ("Rules with a pattern", 2000, 0, sprites("LINES", "[[sprites]]\ncolor = 'art/s#x{id}'\nprefix = '#'")),
    ("Rules with one file", 2000, 0, sprites("LINES", "[[sprites]]\ncolor = 'art/s#x.png'", share=1)),
    ("Rules with a missing file", 2000, 1, sprites("LINES", "[[sprites]]\ncolor = 'art/s#y.png'")),
    ("`exclude` paths", 2000, 0, sprites(PLAIN + "exclude = [LINES]", "'art/s#x.png',")),
    ("`exclude` globs", 2000, 0, sprites(PLAIN + "exclude = [LINES]", "'art/s#x*', '**/*s#x.png',")),
    ("Overrides", 2000, 0, sprites(PLAIN + OPTIONAL + "LINES", "[sprite.s#x]\npivot = [0, 0]", share=1)),
    ("Overrides by glob", 2000, 0, sprites(PLAIN + "LINES", "[sprite.'*s#x']\nfps = 2\n[sprite.'s#x*']\nfps = 3")),
    ("Stale overrides", 2000, 1, sprites(PLAIN + "LINES", "[sprite.s#y]\nfps = 2")),
    ("Overrides with a bad key", 2000, 1, sprites(PLAIN + "LINES", "[sprite.s#x]\npivto = [0, 0]")),
    ("Missing layers", 2000, 1, sprites(PLAIN + "normal = 'art/{id}_n.png'\nLINES", "[sprite.s#x]\nfps = 2")),
    ("Atlases", 200, 0, sprites(PLAIN + "atlas = '{id}'")),
    ("Unused atlases", 2000, 0, sprites(PLAIN + "LINES", "[sprite.s#x]\natlas = 'a#'\n[atlas.b#]")),
    ("Pages", 200, 0, sprites(PLAIN + "[atlas.main]\nmax_size = 8")),
    ("Meshes", 2000, 0, sprites(PLAIN + "mesh = true")),
    ("Exports", 2000, 0, sprites(PLAIN + ALL_EXPORTS)),
    ("Cells of a sheet", 4000, 0, one_file("a.png", lambda n: png(0, 400, n // 25), "grid = [4, 4]")),
    ("Cells with a normal layer", 4000, 0, one_file("a.ase", lambda n: aseprite(400, n // 25, 1, []), "grid = [4, 4]")),
    ("Aseprite frames, tags and slice keys", 1500, 0, one_file("a.ase", tagged)),
    ("Frames of a PNG, with overrides", 2000, 0, one_file("a.png", apng, "LINES")),
    ("Inline objects", 2000, 0, sprites(PLAIN + "LINES", "[[world.w.objects]]\nsprite='s#x'\nx=#\ny=0", share=1)),
    ("Worlds", 200, 0, maps("t.tsx", "[world.w#]\nplacements = 'maps/#_0.tmx'")),
    ("CSV files", 1000, 0, tables),
    ("CSV files with an unknown sprite", 2000, 1, unknown_in_rows),
    ("Maps", 1000, 0, maps("t.tsx")),
    ("Maps in a Tiled world", 1000, 0, maps("t.tsx", "[world.w]\nplacements = 'maps/all.world'")),
    ("Maps with pictures of one name", 1000, 0, maps("", picture="#/tree.png")),
    ("Maps with a missing tileset", 1000, 1, maps("gone#.tsx")),
]


def processor_seconds(program: Path, case: Case, count: int, expected_code: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write("assets.toml", case(count))
        before = os.times()
        run = subprocess.run([program, "build"], capture_output=True, text=True, check=False)
        after = os.times()
        os.chdir(program.parent)
    if run.returncode != expected_code:
        sys.exit(f"the exit code was {run.returncode}: {run.stderr[:2000]}")
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    print("| Many of | Size | Processor time | At ten times the size |\n|---|---:|---:|---:|")
    for name, count, code, case in CASES:
        if all(word in name for word in sys.argv[2:]):
            small, large = (processor_seconds(program, case, size, code) for size in [count, 10 * count])
            print(f"| {name} | {count:,} | {small:.2f} s | {large:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
