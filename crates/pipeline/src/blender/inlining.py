"""Follows Blender 5's switches, bundles, closures and repeat zones, by having Blender inline them."""

from collections.abc import Iterator
from typing import Any

import bpy
from nodes import Nodes, source

# With the nodes whose names start with ShaderNode, these are all that a graph could hold before Blender 5.
LAYOUT_NODES = ("NodeFrame", "NodeGroupInput", "NodeGroupOutput", "NodeReroute")
SHADER_INPUTS = ("Surface", "Volume")


def is_needed(material: Any) -> bool:
    if not hasattr(material, "inline_shader_nodes"):
        return False
    kinds = {node.bl_idname for node in all_nodes(material.node_tree, set())}
    return any(not kind.startswith("ShaderNode") and kind not in LAYOUT_NODES for kind in kinds)


def all_nodes(tree: Any, visited: set[Any]) -> Iterator[Any]:
    visited.add(tree)
    for node in tree.nodes:
        yield node
        if node.type == "GROUP" and node.node_tree and node.node_tree not in visited:
            yield from all_nodes(node.node_tree, visited)


class Inliner(Nodes):
    """Gives flat copies of a material's graph. The graph itself stays, for its animation and its displacement."""

    def __init__(self, material: Any) -> None:
        super().__init__(material.node_tree)
        self.material = material
        self.output = self.material_output()
        self.group = self.node("Group", {})
        # Reroutes remember the material's own shaders while a copy is in their place.
        self.shaders = {}
        for name in SHADER_INPUTS:
            if origin := source(self.output.inputs[name]):
                self.shaders[name] = self.tree.nodes.new("NodeReroute")
                self.connect(origin, self.shaders[name].inputs[0])

    def is_animated(self) -> bool:
        return any(node.id_data.animation_data for node in all_nodes(self.tree, set()))

    def flat_copy(self) -> Any:
        """The graph as it is in this frame, with no groups or zones, and only the chosen side of each switch."""
        if self.group.node_tree:
            bpy.data.node_groups.remove(self.group.node_tree)
        for name, reroute in self.shaders.items():
            self.connect(reroute.outputs[0], self.output.inputs[name])
        inlined = self.material.inline_shader_nodes()
        self.group.node_tree = inlined.node_tree.copy()
        return self.group.node_tree

    def use_copy(self) -> None:
        """Makes the copy's surface the material's."""
        copy = Nodes(self.group.node_tree)
        output = copy.material_output()
        copy.tree.interface.new_socket("Surface", in_out="OUTPUT", socket_type="NodeSocketShader")
        copy.connect(source(output.inputs["Surface"]), copy.tree.nodes.new("NodeGroupOutput").inputs[0])
        copy.tree.nodes.remove(output)
        self.set_surface(self.output, self.group.outputs[0])
