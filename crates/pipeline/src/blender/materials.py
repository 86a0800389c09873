"""Rewrites materials to glow with their albedo, and to write their normals and fields to AOVs.

A shader cannot be asked for its colour or its normal. So beside each graph of shaders this builds a graph of
plain values, which are mixed wherever the shaders are.
"""

from collections.abc import Iterator
from typing import Any

import bpy
import inlining
import supported
import visibility
from error import RenderError
from nodes import Nodes, Value, follow_animation, source, with_identifier

# What a shader looks like, by channel. Each is multiplied by "weight", which is how opaque the shader is.
Look = dict[str, Value]

# "empty" is the share of an input that has no shader. That is black when it is mixed, and nothing when it is added.
CHANNELS = ("weight", "holdout", "empty", "color", "normal", "shininess", "translucency", "reflectivity")
NOTHING: Look = dict.fromkeys(CHANNELS, 0.0)
EMPTY: Look = NOTHING | {"empty": 1.0}
CLEAR = ("BSDF_GLASS", "BSDF_REFRACTION", "BSDF_TRANSLUCENT", "SUBSURFACE_SCATTERING")
MIRRORS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")


def aovs(fields: list[str]) -> list[tuple[str, str]]:
    """The name and type of each AOV. Fields go by number, since EXR files limit names."""
    numbered = [(f"assetc_{number}", "VALUE") for number in range(len(fields))]
    return [("assetc_weight", "VALUE"), ("assetc_normal", "COLOR"), *numbered]


class Materials:
    """All the file's materials, rewritten."""

    def __init__(self, scene: Any, fields: list[str]) -> None:
        self.scene = scene
        self.fields = fields
        # Why a material could not be rewritten. It is an error only once the camera sees that material.
        self.errors: dict[Any, RenderError] = {}
        self.animated: list[inlining.Inliner] = []
        materials = [material for material in bpy.data.materials if not material.is_grease_pencil]
        keep_animated(scene, materials)
        for material in materials:
            if bpy.app.version < (5, 0) and not material.use_nodes:
                give_nodes(material)
            if material.node_tree and inlining.is_needed(material):
                inliner = inlining.Inliner(material)
                if inliner.is_animated():
                    self.animated.append(inliner)
                else:
                    self.rewrite_inlined(inliner)
            elif material.node_tree:
                self.rewrite(material, material.node_tree)
            # Nothing is lit, so no time should go to sampling these as lights.
            if hasattr(material.cycles, "emission_sampling"):
                material.cycles.emission_sampling = "NONE"
            else:
                material.cycles.sample_as_light = False

    def update(self) -> None:
        """Call it after each change of frame."""
        follow_animation()
        for inliner in self.animated:
            self.rewrite_inlined(inliner)
        if self.errors:
            seen = visibility.visible_materials(self.scene)
            for material, error in self.errors.items():
                if material in seen:
                    raise error

    def rewrite_inlined(self, inliner: inlining.Inliner) -> None:
        if self.rewrite(inliner.material, inliner.flat_copy()):
            inliner.use_copy()

    def rewrite(self, material: Any, tree: Any) -> bool:
        self.errors.pop(material, None)
        if error := supported.find_error(material, tree):
            self.errors[material] = error
            return False
        Graph(tree).rewrite(self.fields)
        return True


def keep_animated(scene: Any, materials: list[Any]) -> None:
    """A script sees only the animation of what the viewport shows, so an object with no faces wears them all."""
    mesh = bpy.data.meshes.new("assetc")
    for material in materials:
        mesh.materials.append(material)
    wearer = bpy.data.objects.new("assetc", mesh)
    wearer.hide_render = True
    scene.collection.objects.link(wearer)


def give_nodes(material: Any) -> None:
    material.use_nodes = True
    material.node_tree.nodes.clear()
    graph = Graph(material.node_tree)
    inputs = {"Base Color": material.diffuse_color[:], "Roughness": material.roughness, "Metallic": material.metallic}
    graph.node("OutputMaterial", {"Surface": graph.node("BsdfPrincipled", inputs).outputs[0]})


class Graph(Nodes):
    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        # By node and output. A shader may be used many times, as in each step of a repeat zone.
        self.looks: dict[tuple[str, str], Look] = {}

    def rewrite(self, fields: list[str]) -> None:
        output = self.material_output()
        is_volume = source(output.inputs["Volume"]) and not source(output.inputs["Surface"])
        look = NOTHING if is_volume else self.look(output.inputs["Surface"])
        look = self.add(look, self.scale(self.flat(0.0), look["empty"]))
        given = [next(self.aov_values(field), None) for field in fields]
        scalars = [
            look.get(field, 0.0) if aov is None else self.math("MULTIPLY", aov, look["weight"])
            for field, aov in zip(fields, given)
        ]
        for (name, kind), written in zip(aovs(fields), [look["weight"], look["normal"], *scalars]):
            node = self.node("OutputAOV", {kind.title(): written})
            setattr(node, "aov_name" if hasattr(node, "aov_name") else "name", name)

        clear = self.math("SUBTRACT", 1.0, self.math("ADD", look["weight"], look["holdout"]))
        glow = self.node("Emission", {"Color": look["color"]}).outputs[0]
        for kind, share in (("BsdfTransparent", clear), ("Holdout", look["holdout"])):
            part = self.node("MixShader", {0: share, 2: self.node(kind, {}).outputs[0]}).outputs[0]
            glow = self.node("AddShader", {0: glow, 1: part}).outputs[0]
        self.set_surface(output, glow)

    def look(self, socket: Any) -> Look:
        """The look of the shader that feeds an input."""
        origin = source(socket)
        if origin is None:
            return EMPTY
        if origin.type != "SHADER":
            return self.flat(origin)
        key = (origin.node.name, origin.identifier)
        if key not in self.looks:
            self.looks[key] = self.look_of_output(origin)
        return self.looks[key]

    def look_of_output(self, origin: Any) -> Look:
        node = origin.node
        if node.type == "MIX_SHADER":
            share = self.node("Clamp", {0: self.value(node.inputs[0])}).outputs[0]
            first, second = self.look(node.inputs[1]), self.look(node.inputs[2])
            return self.add(self.scale(first, self.math("SUBTRACT", 1.0, share)), self.scale(second, share))
        if node.type == "ADD_SHADER":
            first, second = self.look(node.inputs[0]), self.look(node.inputs[1])
            return self.add(first, second) | {"empty": self.times(first["empty"], second["empty"])}
        if node.type == "GROUP":
            return self.look_of_group(node, origin.identifier)
        if node.type == "GROUP_INPUT":
            names = {channel: self.port("INPUT", f"{origin.identifier} {channel}") for channel in CHANNELS}
            return {channel: node.outputs[name] for channel, name in names.items()}
        if node.type == "BSDF_TRANSPARENT":
            return NOTHING
        if node.type == "HOLDOUT":
            return NOTHING | {"holdout": 1.0}
        return self.look_of_bsdf(node)

    def look_of_bsdf(self, node: Any) -> Look:
        def first(*names: str, otherwise: Value) -> Value:
            return next((self.value(node.inputs[name]) for name in names if name in node.inputs), otherwise)

        look = self.flat(first("Base Color", "Color", otherwise=0.8))
        if node.type == "BSDF_METALLIC" and node.fresnel_type == "PHYSICAL_CONDUCTOR":
            look["color"] = self.conductor_color(node)
        if "Normal" in node.inputs and (normal := source(node.inputs["Normal"])):
            look["normal"] = self.node("VectorMath", {0: normal}, operation="NORMALIZE").outputs[0]
        if node.type != "BSDF_DIFFUSE":
            look["shininess"] = self.math("SUBTRACT", 1.0, first("Roughness", otherwise=1.0))
        transmission = first("Transmission Weight", "Transmission", otherwise=float(node.type in CLEAR))
        subsurface = first("Subsurface Weight", "Subsurface", otherwise=0.0)
        look["translucency"] = self.math("MAXIMUM", transmission, subsurface)
        look["reflectivity"] = first("Metallic", otherwise=float(node.type in MIRRORS))

        # A Principled BSDF that only glows has its colour in its emission.
        glow = self.times(first("Emission Color", "Emission", otherwise=0.0), first("Emission Strength", otherwise=0.0))
        alpha = first("Alpha", otherwise=1.0)
        if node.type == "EEVEE_SPECULAR":
            glow = self.value(node.inputs["Emissive Color"])
            alpha = self.math("SUBTRACT", 1.0, self.value(node.inputs["Transparency"]))
        brightest = self.node("SeparateColor", {0: glow}, mode="HSV").outputs[2]
        glow = self.times(glow, self.math("DIVIDE", 1.0, self.math("MAXIMUM", brightest, 1.0)))
        cover = self.math("SUBTRACT", 1.0, self.math("MINIMUM", brightest, 1.0))
        look["color"] = self.plus(self.times(look["color"], cover), glow)
        return self.scale(look, self.node("Clamp", {0: alpha}).outputs[0])

    def conductor_color(self, node: Any) -> Value:
        """What a metal reflects when it is seen head on: ((n - 1)² + k²) / ((n + 1)² + k²)."""
        n = self.value(node.inputs["IOR"])
        k = self.value(node.inputs["Extinction"])
        less, more = self.plus(n, -1.0), self.plus(n, 1.0)
        above = self.plus(self.times(less, less), self.times(k, k))
        below = self.plus(self.times(more, more), self.times(k, k))
        return self.node("VectorMath", {0: above, 1: below}, operation="DIVIDE").outputs[0]

    def look_of_group(self, node: Any, identifier: str) -> Look:
        inner = Graph(node.node_tree)
        if not node.node_tree or not (output := inner.group_output()):
            return EMPTY
        names = {channel: f"{identifier} {channel}" for channel in CHANNELS}
        # Many nodes may share one group, which needs this only once.
        if f"assetc {names['weight']}" not in output.inputs:
            look = inner.look(with_identifier(output.inputs, identifier))
            for channel, name in names.items():
                inner.export(name, look[channel])
        for shader in [socket.identifier for socket in node.inputs if socket.type == "SHADER"]:
            if f"assetc {shader} weight" in node.inputs:
                look = self.look(with_identifier(node.inputs, shader))
                for channel in CHANNELS:
                    self.connect(look[channel], node.inputs[f"assetc {shader} {channel}"])
        return {channel: node.outputs[f"assetc {name}"] for channel, name in names.items()}

    def aov_values(self, name: str) -> Iterator[Value]:
        """What the graph's own AOV Output nodes of this name are given, in groups too."""
        for node in [node for node in self.tree.nodes if not node.mute]:
            if node.type == "OUTPUT_AOV" and getattr(node, "aov_name", node.name) == name:
                yield source(node.inputs["Value"]) or source(node.inputs["Color"]) or self.value(node.inputs["Value"])
            elif node.type == "GROUP" and node.node_tree and (inner := Graph(node.node_tree)).group_output():
                for found in inner.aov_values(name):
                    yield node.outputs[inner.export(f"AOV {name}", found)]

    def flat(self, color: Value) -> Look:
        return NOTHING | {"weight": 1.0, "color": color, "normal": self.node("NewGeometry", {}).outputs["Normal"]}

    def scale(self, look: Look, factor: Value) -> Look:
        return {channel: self.times(look[channel], factor) for channel in CHANNELS}

    def add(self, first: Look, second: Look) -> Look:
        return {channel: self.plus(first[channel], second[channel]) for channel in CHANNELS}
