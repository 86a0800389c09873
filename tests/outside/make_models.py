"""Makes those models of the Blender tests that follow `--`, in the current folder. It runs inside Blender."""

import itertools
import math
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

FOLDER = Path.cwd()
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
# It would leave this file behind, if it ran.
TRAP = f"open({str(FOLDER / 'trap')!r}, 'w').close()"


def start() -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    return bpy.context.scene


def save(name: str) -> None:
    path = FOLDER / name
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile()


def node(tree: Any, kind: str, inputs: dict[Any, Any] | None = None, **properties: object) -> Any:
    made = tree.nodes.new(kind if kind.startswith(("Node", "Comp", "Geom")) else f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(made, name, value)
    return feed(made, inputs or {})


def feed(made: Any, inputs: dict[Any, Any]) -> Any:
    """Gives each input a node, one output of a node, or a constant."""
    for key, value in inputs.items():
        socket = made.inputs[key] if isinstance(key, int) or key in made.inputs else made.inputs[f"{key} Weight"]
        if isinstance(value, bpy.types.Node):
            value = value.outputs[0]
        if isinstance(value, bpy.types.NodeSocket):
            made.id_data.links.new(value, socket)
        else:
            socket.default_value = value
    return made


def port(tree: Any, side: str, kind: str) -> None:
    if hasattr(tree, "interface"):
        tree.interface.new_socket(kind, in_out=side, socket_type=f"NodeSocket{kind}")
    else:
        (tree.inputs if side == "INPUT" else tree.outputs).new(f"NodeSocket{kind}", kind)


def aov(tree: Any, name: str, value: float) -> None:
    made = node(tree, "OutputAOV", {"Value": value})
    setattr(made, "aov_name" if hasattr(made, "aov_name") else "name", name)


def new_material() -> Any:
    """Gives the active object a material, and returns its empty tree."""
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    material.node_tree.nodes.clear()
    bpy.context.object.data.materials.append(material)
    return material.node_tree


def finish(tree: Any, shader: Any) -> None:
    node(tree, "OutputMaterial", {"Surface": shader})


def principled(tree: Any, color: Any, **inputs: Any) -> Any:
    return node(tree, "BsdfPrincipled", {"Base Color": color, **inputs})


def card(x: float, y: float = 0, z: float = 0) -> None:
    """A square of side 1 that faces the front."""
    bpy.ops.mesh.primitive_plane_add(size=1, location=(x, y, z), rotation=(math.pi / 2, 0, 0))


def ball() -> None:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=128, ring_count=64)
    bpy.ops.object.shade_smooth()
    tree = new_material()
    texture = node(tree, "TexImage", image=bpy.data.images.load(str(FOLDER / "textures/paint.png")))
    finish(tree, principled(tree, texture, Roughness=0.2, Metallic=1.0))


def sphere() -> None:
    start()
    ball()
    save("models/sphere.blend")


def spoilt() -> None:
    """The sphere, with every setting wrong, scripts that must not run, and a camera that looks from aside."""
    scene = start()
    ball()
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(rotation=(1.0, 0.3, 2.0))
    camera = scene.camera = bpy.context.object
    camera.location = camera.rotation_euler.to_matrix().col[2] * 5
    camera.name, camera.data.type, camera.data.ortho_scale = "Aside", "ORTHO", 2 * 32 / 30
    camera.data.dof.use_dof, camera.data.dof.aperture_fstop = True, 0.1
    camera.hide_viewport = True

    view, render, cycles = scene.view_settings, scene.render, scene.cycles
    view.view_transform, view.exposure, view.gamma, render.dither_intensity = "Filmic", 2, 2, 2
    render.resolution_x = render.resolution_y = 100
    render.resolution_percentage, render.pixel_aspect_x, render.engine = 30, 2, "BLENDER_WORKBENCH"
    render.use_border = render.use_crop_to_border = render.use_stamp = render.use_motion_blur = True
    render.border_max_x, render.use_multiview = 0.5, True
    cycles.filter_width, cycles.film_exposure, cycles.use_denoising, cycles.time_limit = 8, 3, True, 0.001
    scene.keyframe_insert("cycles.film_exposure")
    scene.view_layers[0].material_override = bpy.data.materials.new("clay")
    scene.view_layers.new("second")
    scene.sequence_editor_create()
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    sky = bpy.data.images.new("sky", 1, 1)
    sky.source, sky.filepath = "FILE", "//absent.hdr"
    node(scene.world.node_tree, "TexEnvironment", image=sky)

    if hasattr(scene, "compositing_node_group"):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("post", "CompositorNodeTree")
        output = node(tree, "CompositorNodeOutputFile", directory=str(FOLDER / "trap"))
        output.file_output_items.new("RGBA", "picture")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        output = node(tree, "CompositorNodeOutputFile", base_path=str(FOLDER / "trap"))
    tree.links.new(node(tree, "CompositorNodeRLayers").outputs[0], output.inputs[0])

    script = bpy.data.texts.new("trap.py")
    script.write(TRAP)
    script.use_module = render.use_freestyle = True
    scene.view_layers[0].freestyle_settings.mode = "SCRIPT"
    scene.view_layers[0].freestyle_settings.modules.new().script = script
    bpy.data.objects["Sphere"].driver_add("location", 0).driver.expression = f"{TRAP} or 0"
    save("models/spoilt.blend")


def swatches() -> None:
    """Eight cards in a row, from x = -4 to 4, each made in another way."""
    start()

    def painted(place: int, y: float = 0) -> Any:
        card(place - 3.5, y)
        return new_material()

    tree = painted(0)
    finish(tree, principled(tree, RED, Transmission=1.0, Roughness=0.0))
    tree = painted(1)
    finish(tree, principled(tree, (0, 0, 0, 1), Roughness=0.4, **{"Emission Strength": 20.0}))
    shader = tree.nodes["Principled BSDF"]
    shader.inputs["Emission Color" if "Emission Color" in shader.inputs else "Emission"].default_value = GREEN
    tree = painted(2)
    finish(tree, principled(tree, BLUE, Alpha=0.25, Roughness=0.6))

    tree = painted(3)
    tilted = node(tree, "NormalMap", {"Color": (0.8, 0.5, 0.9, 1)})
    finish(tree, principled(tree, RED, Normal=tilted))
    aov(tree, "shininess", 0.2)

    # A hole in a card shows the card behind it, and nothing of its own.
    tree = painted(4, y=-0.1)
    finish(tree, principled(tree, RED, Alpha=0.0, Metallic=1.0))
    aov(tree, "heat", 1.0)
    tree = painted(4)
    finish(tree, node(tree, "Emission", {"Color": BLUE}))

    group = bpy.data.node_groups.new("coat", "ShaderNodeTree")
    port(group, "INPUT", "Shader")
    port(group, "OUTPUT", "Shader")
    both = node(group, "MixShader", {1: node(group, "NodeGroupInput"), 2: principled(group, GREEN, Roughness=0.2)})
    node(group, "NodeGroupOutput", {0: both})
    aov(group, "heat", 0.6)
    tree = painted(5)
    finish(tree, node(tree, "Group", {0: node(tree, "BsdfDiffuse", {"Color": RED})}, node_tree=group))

    card(2.5)
    tree = painted(7)
    shader = principled(tree, RED)
    finish(tree, shader)
    for frame, color in ((1, RED), (2, BLUE)):
        shader.inputs["Base Color"].default_value = color
        shader.inputs["Base Color"].keyframe_insert("default_value", frame=frame)

    card(20)
    bpy.context.object.hide_render = True
    bpy.context.scene.frame_set(1)
    kit = bpy.data.collections.new("kit")
    kit.use_fake_user = True
    for thing in bpy.data.objects:
        kit.objects.link(thing)
    save("models/swatches.blend")


def row() -> Iterator[Any]:
    """Starts a scene. Each step adds a card to the right of the last, from x = 0, and gives its material's tree."""
    start()
    for place in itertools.count():
        card(place + 0.5)
        yield new_material()


def new_group(*inputs: str) -> Any:
    """A group that gives a shader, and has no nodes yet."""
    group = bpy.data.node_groups.new("coat", "ShaderNodeTree")
    for kind in inputs:
        port(group, "INPUT", kind)
    port(group, "OUTPUT", "Shader")
    return group


def animate(socket: Any, *values: Any) -> None:
    for frame, value in enumerate(values, 1):
        socket.default_value = value
        socket.keyframe_insert("default_value", frame=frame)


def routes() -> None:
    """Cards whose shaders take the detours that every Blender has."""
    cards = row()
    tree = next(cards)
    color = node(tree, "NodeReroute", {0: node(tree, "MixRGB", {0: 0.0, 1: RED})})
    finish(tree, node(tree, "NodeReroute", {0: node(tree, "NodeReroute", {0: principled(tree, color)})}))

    tree = next(cards)
    finish(tree, node(tree, "MixShader", {0: 1.0, 1: principled(tree, RED), 2: principled(tree, BLUE)}, mute=True))

    tree = next(cards)
    inverted = node(tree, "Invert", {"Color": node(tree, "MixRGB", {0: 0.0, 1: RED})}, mute=True)
    finish(tree, principled(tree, inverted))

    inner, outer = new_group("Shader"), new_group("Shader")
    node(inner, "NodeGroupOutput", {0: node(inner, "NodeGroupInput")})
    node(outer, "NodeGroupOutput", {0: node(outer, "Group", {0: node(outer, "NodeGroupInput")}, node_tree=inner)})
    tree = next(cards)
    finish(tree, node(tree, "Group", {0: principled(tree, RED)}, node_tree=outer))

    adder = new_group("Shader")
    added = node(adder, "AddShader", {0: node(adder, "NodeGroupInput"), 1: principled(adder, BLUE, Alpha=0.25)})
    node(adder, "NodeGroupOutput", {0: added})
    tree = next(cards)
    finish(tree, node(tree, "Group", node_tree=adder))

    tree = next(cards)
    finish(tree, node(tree, "Group", {0: principled(tree, RED)}, node_tree=adder, mute=True))

    tree = next(cards)
    shader = principled(tree, RED)
    finish(tree, shader)
    animate(shader.inputs["Base Color"], RED, BLUE)
    bpy.context.object.hide_viewport = True

    tree = next(cards)
    finish(tree, toon(tree))
    node(tree, "OutputMaterial", {"Surface": matte(tree, RED)}, target="CYCLES")
    save("models/routes.blend")


def menu_switch(tree: Any, kind: str, choice: Any, first: Any, second: Any) -> Any:
    """A Menu Switch whose items are A and B."""
    return node(tree, "GeometryNodeMenuSwitch", {1: first, 2: second, 0: choice}, data_type=kind)


def bundled(tree: Any, kind: str, wanted: Any, other: Any) -> Any:
    """`wanted`, after a trip through a bundle whose items are taken out in another order."""
    combine, separate = node(tree, "NodeCombineBundle"), node(tree, "NodeSeparateBundle")
    for made, names in ((combine, ("other", "wanted")), (separate, ("wanted", "other"))):
        for name in names:
            made.bundle_items.new(kind, name)
    return feed(separate, {0: feed(combine, {"wanted": wanted, "other": other})})


def zone(tree: Any, kind: str) -> tuple[Any, Any]:
    first, last = node(tree, f"{kind}Input"), node(tree, f"{kind}Output")
    first.pair_with_output(last)
    return first, last


def repeated(tree: Any, times: int, shader: Any, step: Callable[[Any], Any]) -> Any:
    first, last = zone(tree, "GeometryNodeRepeat")
    last.repeat_items.clear()
    last.repeat_items.new("SHADER", "paint")
    feed(first, {"Iterations": times, "paint": shader})
    return feed(last, {"paint": step(first.outputs["paint"])})


def zones() -> None:
    """Cards whose shaders take the detours that came with Blender 5."""
    cards = row()
    tree = next(cards)
    shader = principled(tree, RED, Roughness=0.2, Normal=node(tree, "NormalMap", {"Color": (0.8, 0.5, 0.9, 1)}))
    finish(tree, menu_switch(tree, "SHADER", "B", toon(tree), shader))
    aov(tree, "heat", 0.6)

    tree = next(cards)
    texture = node(tree, "TexImage", image=bpy.data.images.load(str(FOLDER / "textures/paint.png")))
    finish(tree, principled(tree, menu_switch(tree, "RGBA", "A", texture, BLUE), Roughness=1.0))

    tree = next(cards)
    finish(tree, bundled(tree, "SHADER", matte(tree, RED), matte(tree, BLUE)))

    for times in (2, 0):
        tree = next(cards)
        blue = matte(tree, BLUE)
        finish(tree, repeated(tree, times, matte(tree, RED), lambda so_far: mixed(so_far, blue)))  # noqa: B023

    # Each step uses the last one twice, so following every path would never end.
    tree = next(cards)
    finish(tree, repeated(tree, 30, matte(tree, RED), lambda so_far: mixed(so_far, so_far)))

    tree = next(cards)
    first, last = zone(tree, "NodeClosure")
    call = node(tree, "NodeEvaluateClosure")
    for made in (last, call):
        made.input_items.new("RGBA", "color")
        made.output_items.new("SHADER", "paint")
    feed(last, {"paint": matte(tree, first.outputs["color"])})
    finish(tree, feed(call, {0: last, "color": GREEN}))

    # Two users of one group, which choose differently.
    group = new_group("Menu")
    choice = menu_switch(group, "SHADER", node(group, "NodeGroupInput"), matte(group, RED), matte(group, BLUE))
    node(group, "NodeGroupOutput", {0: choice})
    aov(group, "heat", 0.2)
    for item in "AB":
        tree = next(cards)
        finish(tree, node(tree, "Group", {0: item}, node_tree=group))

    tree = next(cards)
    shader = matte(tree, RED)
    animate(shader.inputs["Color"], RED, GREEN)
    finish(tree, bundled(tree, "SHADER", shader, matte(tree, BLUE)))

    tree = next(cards)
    blue = matte(tree, BLUE)
    finish(tree, repeated(tree, 0, matte(tree, RED), lambda so_far: mixed(so_far, blue)))
    animate(tree.nodes["Repeat Input"].inputs["Iterations"], 0, 2)

    tree = next(cards)
    metal = node(tree, "BsdfMetallic", {"IOR": (3, 1, 1), "Extinction": (0, 0, 2)}, fresnel_type="PHYSICAL_CONDUCTOR")
    finish(tree, feed(metal, {"Roughness": 1.0}))
    save("models/zones.blend")


def matte(tree: Any, color: Any) -> Any:
    return node(tree, "BsdfDiffuse", {"Color": color})


def mixed(first: Any, second: Any) -> Any:
    return node(first.id_data, "MixShader", {0: 0.5, 1: first, 2: second})


def toon(tree: Any) -> Any:
    return node(tree, "Emission", {"Color": node(tree, "ShaderToRGB", {0: matte(tree, RED)}, label="Bands")})


def unsupported() -> None:
    """Models whose colour cannot be known, and one that only has such nodes lying about."""
    tree = next(row())
    group = new_group()
    node(group, "NodeGroupOutput", {0: toon(group)})
    finish(tree, node(tree, "Group", node_tree=group))
    save("models/toon.blend")

    tree = next(row())
    finish(tree, node(tree, "VolumeScatter"))
    save("models/fog.blend")

    tree = next(row())
    hair = node(tree, "BsdfHairPrincipled", parametrization="MELANIN")
    finish(tree, mixed(matte(tree, RED), hair))
    save("models/hair.blend")

    tree = next(row())
    finish(tree, node(tree, "Script").outputs.new("NodeSocketShader", "BSDF"))
    save("models/script.blend")

    # Cycles keeps all these colours at once, and has room for 85.
    tree = next(row())
    total = node(tree, "TexNoise")
    for scale in range(100):
        total = node(tree, "VectorMath", {0: total, 1: node(tree, "TexNoise", {"Scale": scale}).outputs["Color"]})
    finish(tree, matte(tree, total))
    save("models/large.blend")

    class AddOn(bpy.types.Node):  # type: ignore[misc]
        bl_idname, bl_label = "NodeOfAnAddOn", "Velour"

    bpy.utils.register_class(AddOn)
    tree = next(row())
    velour = node(tree, AddOn.bl_idname)
    finish(tree, matte(tree, velour.outputs.new("NodeSocketColor", "Color")))
    save("models/add_on.blend")

    cards = row()
    tree = next(cards)
    finish(tree, matte(tree, RED))
    toon(tree)
    unused_slot = new_material()
    finish(unused_slot, toon(unused_slot))
    for flag, value in (("hide_render", True), ("visible_camera", False)):
        tree = next(cards)
        finish(tree, toon(tree))
        setattr(bpy.context.object, flag, value)
    save("models/spare.blend")


def switched() -> None:
    """A card whose Menu Switch chooses a volume for its surface."""
    tree = next(row())
    finish(tree, menu_switch(tree, "SHADER", "B", matte(tree, RED), node(tree, "VolumeScatter", name="Mist")))
    save("models/switched.blend")


def linking(name: str, library: str) -> None:
    """A model that is only an instance of the collection `kit` of a library."""
    scene = start()
    with bpy.data.libraries.load(str(FOLDER / library), link=True) as (_, wanted):
        wanted.collections = ["kit"]
    instance = bpy.data.objects.new("instance", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", wanted.collections[0]
    scene.collection.objects.link(instance)
    save(name)


def library() -> None:
    scene = start()
    ball()
    kit = bpy.data.collections.new("kit")
    kit.objects.link(bpy.context.object)
    scene.collection.children.link(kit)
    save("parts/ball.blend")


def hopper() -> None:
    """A cube of side 1 that stands 1 in front of the origin, and rises by 1 from frame 1 to frame 3."""
    start()
    bpy.ops.mesh.primitive_cube_add(size=1)
    for frame, height in ((1, 0), (3, 1)):
        bpy.context.object.location = (0, -1, height)
        bpy.context.object.keyframe_insert("location", frame=frame)
    save("models/hopper.blend")


def corner() -> None:
    """A card that stands on a wide floor, which the camera does not see."""
    start()
    card(0, z=0.5)
    tree = new_material()
    finish(tree, principled(tree, (1, 1, 1, 1)))
    bpy.ops.mesh.primitive_plane_add(size=2000)
    bpy.context.object.visible_camera = False
    save("models/corner.blend")


def linked() -> None:
    linking("models/linked.blend", "parts/ball.blend")


def borrowed() -> None:
    linking("models/borrowed.blend", "models/swatches.blend")


for model in sys.argv[sys.argv.index("--") + 1 :]:
    globals()[model]()
(FOLDER / "version").write_text(".".join(str(number) for number in bpy.app.version))
os._exit(0)
