"""The camera: one of the file's, or one that fits the model in every frame and direction."""

import math
from array import array
from collections.abc import Callable
from typing import Any

import bpy
import visibility
from error import RenderError
from mathutils import Matrix, Vector

DEFAULT_SIZE = 128
# Empty texels around a fitted model.
MARGIN = 1
MAX_SIDE = 8192


class Camera:
    """The model is turned by carrying the camera the other way, about the world's Z axis."""

    def __init__(self, scene: Any, lens: Any, pose: Callable[[], Any]) -> None:
        lens.dof.use_dof = False
        self.pose = pose
        self.object = scene.camera = bpy.data.objects.new("assetc", lens)
        scene.collection.objects.link(self.object)

    def turn(self, degrees: float) -> list[list[float]]:
        """Returns the camera's right, up and backward directions in the world."""
        pose = orbit(degrees) @ self.pose()
        self.object.matrix_world = pose
        return [list(axis.normalized()) for axis in pose.to_3x3().col]


def orbit(degrees: float) -> Any:
    return Matrix.Rotation(math.radians(-degrees), 4, "Z")


def set_up(scene: Any, settings: dict[str, Any], frames: list[int], tick: Callable[[], None]) -> Camera:
    if settings["camera"] is None:
        camera, size = fitted(scene, settings, frames, tick)
    else:
        camera = named(scene, settings["camera"])
        size = proportioned(settings["size"], scene.render.resolution_x, scene.render.resolution_y)
    width, height = (side * settings["supersample"] for side in size)
    if max(width, height) > MAX_SIDE or min(width, height) < 4:
        message = f"the render would be {width}×{height} pixels, and a side must have from 4 to {MAX_SIDE}"
        raise RenderError("render-size", message, "change `size`, `pixels_per_unit` or `supersample`")
    scene.render.resolution_x, scene.render.resolution_y = width, height
    return camera


def proportioned(size: list[int], width: float, height: float, margin: int = 0) -> list[int]:
    """Both sides of the frame, where only the longer may have been given."""
    size = size or [DEFAULT_SIZE]
    if len(size) == 2:
        return size
    scale = (size[0] - 2 * margin) / max(width, height)
    return [max(1, round_up(side * scale) + 2 * margin) for side in (width, height)]


def round_up(length: float) -> int:
    """Rounds up, but not for an error of rounding."""
    return math.ceil(length - 0.01)


def named(scene: Any, name: str) -> Camera:
    cameras = {obj.name: obj for obj in scene.objects if obj.type == "CAMERA"}
    if name not in cameras:
        choice = "".join(f"use `{other}`, or " for other in sorted(cameras))
        raise RenderError(
            "no-camera", f"the scene has no camera `{name}`", f"{choice}remove `camera` to frame the model"
        )
    # Only what the viewport shows is moved by its animation and constraints.
    follower = bpy.data.objects.new("assetc", None)
    follower.constraints.new("COPY_TRANSFORMS").target = cameras[name]
    scene.collection.objects.link(follower)

    def pose() -> Any:
        return follower.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world

    return Camera(scene, cameras[name].data, pose)


def fitted(
    scene: Any, settings: dict[str, Any], frames: list[int], tick: Callable[[], None]
) -> tuple[Camera, list[int]]:
    tilt = Matrix.Rotation(math.radians(90 - settings["elevation"]), 4, "X")
    views = [(orbit(degrees) @ tilt).inverted() for degrees in settings["turns"]]
    low, high = measure(scene, views, frames, tick)
    extent, centre = high - low, (low + high) / 2
    if not min(extent.x, extent.y) > 0:
        hint = "enable some object for rendering; a flat one that lies on the ground needs an `elevation`"
        raise RenderError("empty-model", "the scene shows nothing from this side", hint)

    if density := settings["pixels_per_unit"]:
        # The origin is in the middle of the frame, so that models line up.
        centre.x = centre.y = 0
        needed = [2 * max(1, round_up(max(-low[axis], high[axis]) * density)) for axis in (0, 1)]
        size = (settings["size"] * 2)[:2] if settings["size"] else [side + 2 * MARGIN for side in needed]
        if any(need > side for need, side in zip(needed, size)):
            message = f"the model needs {needed[0]}×{needed[1]} texels, but `size` is {size[0]}×{size[1]}"
            raise RenderError("render-size", message, "remove or raise `size`, or lower `pixels_per_unit`")
    else:
        size = proportioned(settings["size"], extent.x, extent.y, MARGIN)
        density = min(max(1, side - 2 * MARGIN) / length for side, length in zip(size, extent))

    lens = bpy.data.cameras.new("assetc")
    lens.type, lens.ortho_scale = "ORTHO", max(size) / density
    lens.clip_start, lens.clip_end = extent.length / 100, extent.length * 3
    pose = tilt @ Matrix.Translation((centre.x, centre.y, high.z + extent.length))
    return Camera(scene, lens, lambda: pose), size


def measure(scene: Any, views: list[Any], frames: list[int], tick: Callable[[], None]) -> tuple[Any, Any]:
    """The corners of a box, in the camera's space, that holds the model in every view and frame."""
    low, high = Vector((math.inf,) * 3), Vector((-math.inf,) * 3)

    def include(obj: Any, matrix: Any) -> None:
        corners = [matrix @ Vector(corner) for corner in obj.bound_box]
        if all(low[axis] <= corner[axis] <= high[axis] for corner in corners for axis in range(3)):
            return
        points = array("f", [number for corner in corners for number in corner])
        if obj.type not in ("CURVES", "POINTCLOUD"):
            points = vertices(obj, matrix)
        for axis in range(3) if points else []:
            low[axis], high[axis] = min(low[axis], *points[axis::3]), max(high[axis], *points[axis::3])

    def visit(instance: Any) -> None:
        for view in views:
            include(instance.object, view @ instance.matrix_world)

    visibility.visit_visible(scene, frames, visit, tick)
    return low, high


def vertices(obj: Any, matrix: Any) -> "array[float]":
    points = array("f")
    if (mesh := obj.to_mesh()) and mesh.polygons:
        mesh.transform(matrix)
        points = array("f", bytes(12 * len(mesh.vertices)))
        mesh.vertices.foreach_get("co", points)
    obj.to_mesh_clear()
    return points
