"""Building graphs of shader nodes, in any version of Blender."""

from collections.abc import Callable
from typing import Any

import bpy

# A socket of a node, or a constant.
Value = Any

# Each holds a copy of an input's constant, since nothing can be linked to an input.
followers: list[tuple[Any, Any]] = []


def follow_animation() -> None:
    for holder, socket in followers:
        holder.default_value = socket.default_value


def source(socket: Any, links_to: Callable[[Any], Any] = lambda socket: socket.links) -> Any:
    """The output that feeds an input, past reroutes and muted nodes. As in Blender, a red link feeds nothing."""
    link = next((link for link in links_to(socket) if link.is_valid and not link.is_muted), None)
    if link is None:
        return None
    if link.from_node.type == "REROUTE":
        return source(link.from_node.inputs[0], links_to)
    if link.from_node.mute:
        through = (inner for inner in link.from_node.internal_links if inner.to_socket == link.from_socket)
        return next((source(inner.from_socket, links_to) for inner in through), None)
    return link.from_socket


def with_identifier(sockets: Any, identifier: str) -> Any:
    return next(socket for socket in sockets if socket.identifier == identifier)


def is_constant(value: Value, number: float) -> bool:
    return isinstance(value, float) and value == number


class Nodes:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def value(self, socket: Any) -> Value:
        """An input's value. One that may be animated is held by a node that follows it."""
        if origin := source(socket):
            # A colour that is given for a number counts by its luminance.
            is_converted = socket.type == "VALUE" and origin.type == "RGBA"
            return self.math("ADD", origin, 0.0) if is_converted else origin
        if not self.tree.animation_data:
            return socket.default_value if socket.type == "VALUE" else socket.default_value[:]
        if socket.type == "VECTOR":
            holder = self.node("VectorMath", {0: socket.default_value[:], 1: 0.0}, operation="ADD")
            followers.append((holder.inputs[0], socket))
            return holder.outputs[0]
        holder = self.tree.nodes.new("ShaderNodeRGB" if socket.type == "RGBA" else "ShaderNodeValue").outputs[0]
        holder.default_value = socket.default_value
        followers.append((holder, socket))
        return holder

    def times(self, first: Value, second: Value) -> Value:
        if is_constant(first, 0.0) or is_constant(second, 1.0):
            return first
        if is_constant(first, 1.0) or is_constant(second, 0.0):
            return second
        return self.node("VectorMath", {0: first, 1: second}, operation="MULTIPLY").outputs[0]

    def plus(self, first: Value, second: Value) -> Value:
        if is_constant(first, 0.0):
            return second
        if is_constant(second, 0.0):
            return first
        return self.node("VectorMath", {0: first, 1: second}, operation="ADD").outputs[0]

    def math(self, operation: str, first: Value, second: Value) -> Value:
        return self.node("Math", {0: first, 1: second}, operation=operation).outputs[0]

    def node(self, kind: str, inputs: dict[Any, Value], **properties: object) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, setting in properties.items():
            setattr(node, name, setting)
        for key, given in inputs.items():
            self.connect(given, node.inputs[key])
        return node

    def connect(self, given: Value, socket: Any) -> None:
        if isinstance(given, bpy.types.NodeSocket):
            self.tree.links.new(given, socket)
        elif socket.type == "VALUE":
            socket.default_value = given
        else:
            triple = (given,) * 3 if isinstance(given, float) else given[:3]
            socket.default_value = (*triple, 1.0) if socket.type == "RGBA" else triple

    def material_output(self) -> Any:
        """The output that Cycles uses, or else EEVEE's."""
        output = self.tree.get_output_node("CYCLES") or self.tree.get_output_node("EEVEE")
        return output or self.node("OutputMaterial", {})

    def set_surface(self, output: Any, shader: Any) -> None:
        """Makes a shader all that Cycles renders of the material."""
        self.connect(shader, output.inputs["Surface"])
        # This wins over any output whose target is All.
        output.target = "CYCLES"
        for link in output.inputs["Volume"].links:
            self.tree.links.remove(link)

    def group_output(self) -> Any:
        outputs = [node for node in self.tree.nodes if node.type == "GROUP_OUTPUT"]
        return max(outputs, key=lambda node: node.is_active_output, default=None)

    def export(self, label: str, given: Value) -> str:
        name = self.port("OUTPUT", label)
        self.connect(given, self.group_output().inputs[name])
        return name

    def port(self, side: str, label: str) -> str:
        """The name of an input or output of this group, which is added if it is new."""
        name = f"assetc {label}"
        if hasattr(self.tree, "interface"):
            if not any(item.name == name and item.in_out == side for item in self.tree.interface.items_tree):
                self.tree.interface.new_socket(name, in_out=side, socket_type="NodeSocketVector")
        elif name not in (ports := self.tree.inputs if side == "INPUT" else self.tree.outputs):
            ports.new("NodeSocketVector", name)
        return name
