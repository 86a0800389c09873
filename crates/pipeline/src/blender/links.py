"""The other files that a .blend file refers to."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from error import RenderError


def direct() -> dict[str, list[str]]:
    """The open file's own links, as it spells them. What its libraries link is theirs to tell."""
    files = set(bpy.utils.blend_paths(absolute=False, packed=False, local=True))
    files -= {library.filepath for library in bpy.data.libraries}
    for image in bpy.data.images:
        if not image.library and not image.packed_file:
            files.update(udim_files(image), sequence(image))
    used = {block.library for block in bpy.data.user_map() if not block.is_library_indirect}
    libraries = {
        library.filepath
        for library in bpy.data.libraries
        if not library.packed_file and (library in used or not library.parent)
    }
    return {"files": sorted(files - {""}), "libraries": sorted(libraries)}


def udim_files(image: Any) -> Iterator[str]:
    for tile in image.tiles if image.source == "TILED" else []:
        row, column = divmod(tile.number - 1001, 10)
        yield image.filepath.replace("<UDIM>", str(tile.number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def sequence(image: Any) -> Iterator[str]:
    numbered = re.fullmatch(r"(.*?)(\d+)([^\d/\\]*)", image.filepath)
    if image.source != "SEQUENCE" or not numbered:
        return
    head, digits, tail = numbered.groups()
    trees = [material.node_tree for material in bpy.data.materials if material.node_tree] + list(bpy.data.node_groups)
    for node in (node for tree in trees for node in tree.nodes):
        if hasattr(node, "image_user") and node.image == image:
            for frame in range(node.image_user.frame_duration + 1):
                yield f"{head}{frame + node.image_user.frame_offset:0{len(digits)}}{tail}"


def check(scene: Any) -> None:
    """Refuses a model that lacks something, which Blender would leave out or paint pink."""
    problems = sorted({problem for block in in_use(scene) for problem in missing_from(block)})
    if problems:
        hint = "put it back, or fix the link in Blender with File > External Data > Find Missing Files"
        raise RenderError("missing-link", "; ".join(problems), hint)


def in_use(scene: Any) -> set[Any]:
    """What the scene's objects are made of. Skies, lights and reference pictures are never rendered."""
    uses = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users:
            is_reference = isinstance(user, bpy.types.Object) and isinstance(block, bpy.types.Image)
            if not is_reference and not isinstance(block, (bpy.types.Camera, bpy.types.Light, bpy.types.Scene)):
                uses[user].append(block)
    found, waiting = set(), [*scene.collection.children, *scene.collection.objects]
    while waiting:
        block = waiting.pop()
        if block not in found:
            found.add(block)
            waiting += uses[block]
    return found


def is_placeholder(block: Any) -> bool:
    if hasattr(block, "is_missing"):
        return bool(block.is_missing)
    # Old versions do not tell, so the library is asked. It lists no shape keys.
    return not isinstance(block, bpy.types.Key) and block.name not in names_in(bpy.path.abspath(block.library.filepath))


@functools.cache
def names_in(library: str) -> set[str]:
    with bpy.data.libraries.load(library, link=True) as (contents, _):
        return {name for kind in dir(contents) for name in getattr(contents, kind)}


def missing_from(block: Any) -> Iterator[str]:
    def exists(path: str, library: Any = None) -> bool:
        return Path(bpy.path.abspath(path, library=library)).is_file()

    def shown(path: str) -> str:
        return path.removeprefix("//")

    library = block.library
    is_font_or_cache = isinstance(block, (bpy.types.VectorFont, bpy.types.CacheFile))
    is_in_file = library and not library.packed_file and not getattr(block, "is_linked_packed", False)
    if is_in_file and not exists(library.filepath):
        yield f"the library `{shown(library.filepath)}` is missing"
    elif is_in_file and is_placeholder(block):
        yield f"the library `{shown(library.filepath)}` has no `{block.name}`"
    elif getattr(block, "packed_file", None):
        return
    elif isinstance(block, bpy.types.Image) and block.source != "GENERATED" and block.filepath:
        missing = [path for path in list(udim_files(block)) or [block.filepath] if not exists(path, block.library)]
        yield from (f"the texture `{shown(path)}` is missing" for path in missing)
        if not missing and block.source == "FILE" and not block.size[0]:
            yield f"the texture `{shown(block.filepath)}` is not a picture that Blender can read"
    elif is_font_or_cache and block.filepath != "<builtin>" and not exists(block.filepath, library):
        yield f"the file `{shown(block.filepath)}` is missing"
