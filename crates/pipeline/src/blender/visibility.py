"""The objects that the camera can see. Only a render engine is shown them: the viewport's may be far from these."""

from array import array
from collections.abc import Callable
from typing import Any

import bpy

SHAPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD")


def visit_visible(scene: Any, frames: list[int], visit: Callable[[Any], None], tick: Callable[[], None]) -> None:
    """Calls `visit` with each instance of an object, in each frame."""
    errors = []

    class VisitingEngine(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname = bl_label = "ASSETC_VISITOR"

        def render(self, graph: Any) -> None:
            try:
                for frame in frames:
                    self.frame_set(frame, 0.0)
                    for instance in filter(is_visible, graph.object_instances):
                        visit(instance)
                    tick()
            except Exception as error:  # noqa: BLE001 (Blender would print it, and go on)
                errors.append(error)

    bpy.utils.register_class(VisitingEngine)
    render = scene.render
    before = (scene.camera, render.engine, render.resolution_x, render.resolution_y)
    lens = bpy.data.cameras.new("assetc")
    scene.camera = bpy.data.objects.new("assetc", lens)
    scene.collection.objects.link(scene.camera)
    render.engine = VisitingEngine.bl_idname
    render.resolution_x = render.resolution_y = 4
    bpy.ops.render.render()
    scene.camera, render.engine, render.resolution_x, render.resolution_y = before
    bpy.data.cameras.remove(lens)
    bpy.utils.unregister_class(VisitingEngine)
    if errors:
        raise errors[0]


def visible_materials(scene: Any) -> set[Any]:
    """The materials that the camera can see in this frame."""
    materials: set[Any] = set()

    def visit(instance: Any) -> None:
        slots = list(instance.object.material_slots)
        if slots and instance.object.type == "MESH":
            # A mesh often keeps slots that no face uses.
            faces = instance.object.data.polygons
            indices = array("i", [0]) * len(faces)
            faces.foreach_get("material_index", indices)
            slots = [slots[min(index, len(slots) - 1)] for index in set(indices)]
        materials.update(slot.material.original for slot in slots if slot.material)

    visit_visible(scene, [scene.frame_current], visit, lambda: None)
    return materials


def is_visible(instance: Any) -> bool:
    owners = [instance.object, instance.parent] if instance.is_instance else [instance.object]
    is_shown = all(owner.visible_camera and not owner.is_holdout for owner in owners)
    return bool(instance.show_self and instance.object.type in SHAPES and is_shown)
