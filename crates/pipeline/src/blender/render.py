"""What assetc runs inside Blender. Its last argument is a JSON file that holds the task.

It answers in lines of JSON, which `process.rs` reads, and in multilayer EXR files, which `passes.rs` reads.
"""

import json
import os
import site
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any

import bpy

sys.path.insert(0, str(Path(__file__).parent))

import framing
import links
import materials
from error import RenderError

FOLDER = Path(__file__).resolve().parent
OLDEST = (3, 4)
SRGB_PRIMARIES = "Linear Rec.709"
HEARTBEAT_SECONDS = 0.2
# A graph of shaders is followed by recursion, and a repeat zone makes a deep one.
MAX_RECURSION = 10_000

output_lock = threading.Lock()


def say(kind: str, value: object = None) -> None:
    # Blender may have left a line of its own unfinished.
    with output_lock:
        os.write(1, f"\nassetc: {json.dumps({kind: value})}\n".encode())


def leave_with_assetc() -> None:
    """Writes empty lines until that fails, as it does once assetc has ended, however it ended.

    It must not wait on standard input instead: on Windows, a blocked read can deadlock the loading of a DLL.
    """
    while True:
        time.sleep(HEARTBEAT_SECONDS)
        try:
            with output_lock:
                os.write(1, b"\n")
        except OSError:
            os._exit(1)


def identity() -> dict[str, object]:
    files = [bpy.app.binary_path or bpy.__file__]
    if not bpy.app.binary_path:
        # A `bpy` that is installed later may hide this one.
        folders = [Path(folder) for folder in [site.getusersitepackages(), *sys.path]]
        files += [str(folder / "bpy") for folder in folders if not folder.resolve().is_relative_to(FOLDER)]
    return {
        "version": f"{bpy.app.version_string} {bpy.app.build_hash.decode()}",
        "release": bpy.app.version_string.removesuffix(" LTS"),
        "files": files,
    }


def open_model(path: str) -> None:
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        reason = str(error).strip().removeprefix("Error: ").replace(path, Path(path).name)
        raise RenderError(
            "bad-model",
            f"Blender {bpy.app.version_string} cannot open this file: {reason}",
            "save it again, or set ASSETC_BLENDER to a Blender as new as the one that saved it",
        ) from error


def assign(owner: Any, **values: object) -> None:
    """Sets those of the properties that this version of Blender has."""
    for name, value in values.items():
        if hasattr(owner, name):
            setattr(owner, name, value)


def reset_scene(scene: Any, settings: dict[str, Any]) -> None:
    """Overrules all that the file says about how to make a picture."""
    if hasattr(bpy.data, "colorspace") and bpy.data.colorspace.working_space != SRGB_PRIMARIES:
        bpy.ops.wm.set_working_color_space(working_space=SRGB_PRIMARIES, convert_colors=True)
    scene.animation_data_clear()
    scene.timeline_markers.clear()
    scene.world = bpy.data.worlds.new("assetc")
    scene.world.light_settings.distance = settings["ao_distance"]
    assign(
        scene.render,
        film_transparent=True,
        resolution_percentage=100,
        pixel_aspect_x=1,
        pixel_aspect_y=1,
        threads_mode="AUTO",
        use_border=False,
        use_compositing=False,
        use_freestyle=False,
        use_motion_blur=False,
        use_multiview=False,
        use_persistent_data=False,
        use_render_cache=False,
        use_sequencer=False,
        use_single_layer=False,
        use_stamp=False,
    )
    # A float EXR is linear, so that no view transform, look, exposure or dither reaches it.
    assign(
        scene.render.image_settings,
        media_type="MULTI_LAYER_IMAGE",
        file_format="OPEN_EXR_MULTILAYER",
        color_management="FOLLOW_SCENE",
        color_depth="32",
        exr_codec="ZIP",
        use_preview=False,
    )
    for name in scene.cycles.bl_rna.properties.keys():  # noqa: SIM118
        shapes_the_model = name == "feature_set" or "dicing" in name or "subdivisions" in name
        if name != "rna_type" and not shapes_the_model:
            scene.cycles.property_unset(name)
    assign(
        scene.cycles,
        samples=settings["samples"],
        # A pixel is then the plain mean of the area that it covers.
        pixel_filter_type="BOX",
        max_bounces=0,
        min_transparent_bounces=64,
        transparent_max_bounces=64,
        shading_system=False,
        use_adaptive_sampling=False,
        use_denoising=False,
    )
    for thing in bpy.data.objects:
        if thing.type == "LIGHT" or thing.is_shadow_catcher:
            assign(thing, visible_camera=False, is_shadow_catcher=False)
        # Grease Pencil is drawn by the GPU, over the render, and has no normals.
        if thing.type in ("GPENCIL", "GREASEPENCIL"):
            thing.animation_data_clear()
            thing.hide_render = True


def reset_view_layer(scene: Any, fields: list[str]) -> None:
    """Leaves only the first view layer that the file renders, with the passes that are needed."""
    layer = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
    for other in scene.view_layers:
        other.use = other == layer
    assign(layer, **{name: False for name in dir(layer) if name.startswith("use_pass_")})
    assign(
        layer,
        material_override=None,
        world_override=None,
        pass_alpha_threshold=0.5,
        samples=0,
        use_pass_ambient_occlusion=True,
        use_pass_combined=True,
        use_pass_diffuse_color=True,
        use_pass_emit=True,
        use_pass_normal=True,
        use_solid=True,
        use_strand=True,
    )
    for name, kind in materials.aovs(fields):
        assign(layer.aovs.add(), name=name, type=kind)


def render(settings: dict[str, Any], folder: Path) -> None:
    scene = bpy.context.scene
    links.check(scene)
    reset_scene(scene, settings)
    reset_view_layer(scene, settings["fields"])
    frames = settings["frames"] or [scene.frame_current]
    rewritten = materials.Materials(scene, settings["fields"])
    camera = framing.set_up(scene, settings, frames, lambda: say("working"))
    scene.render.engine = "CYCLES"
    bpy.app.handlers.render_stats.append(lambda *_: say("working"))

    for turn, degrees in enumerate(settings["turns"]):
        for step, frame in enumerate(frames):
            scene.frame_set(frame)
            rewritten.update()
            axes = camera.turn(degrees)
            if bpy.ops.render.render() != {"FINISHED"}:
                raise RuntimeError("the render was cancelled")
            path = folder / f"{turn}-{step}.exr"
            bpy.data.images["Render Result"].save_render(str(path), scene=scene)
            say("picture", {"file": path.name, "axes": axes})


def main() -> None:
    threading.Thread(target=leave_with_assetc, daemon=True).start()
    request = Path(sys.argv[-1])
    task = json.loads(request.read_text(encoding="utf-8"))
    sys.setrecursionlimit(MAX_RECURSION)
    say("identity", identity())
    try:
        if bpy.app.version < OLDEST:
            message = f"Blender {bpy.app.version_string} is too old"
            raise RenderError("old-blender", message, "install Blender 3.4 or later, or set ASSETC_BLENDER to one")
        if task["model"]:
            open_model(task["model"])
            if task["settings"]:
                render(task["settings"], request.parent)
            else:
                say("links", links.direct())
        say("done")
    except RenderError as error:
        say("error", dict(zip(("code", "message", "hint"), error.args)))
    except Exception:  # noqa: BLE001 (assetc quotes the last lines of it)
        traceback.print_exc()
        os._exit(1)
    # There is nothing to save, and Blender as a module may crash or hang while it tidies up.
    os._exit(0)


main()
