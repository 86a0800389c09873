"""Refuses the nodes whose colour cannot be known, which would otherwise come out grey or black."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from error import RenderError
from nodes import Nodes, source, with_identifier

# The nodes that give a shader, and that `materials.py` understands.
SHADERS = (
    "ADD_SHADER",
    "BACKGROUND",
    "BSDF_ANISOTROPIC",
    "BSDF_DIFFUSE",
    "BSDF_GLASS",
    "BSDF_GLOSSY",
    "BSDF_HAIR",
    "BSDF_HAIR_PRINCIPLED",
    "BSDF_METALLIC",
    "BSDF_PRINCIPLED",
    "BSDF_REFRACTION",
    "BSDF_SHEEN",
    "BSDF_TOON",
    "BSDF_TRANSLUCENT",
    "BSDF_TRANSPARENT",
    "BSDF_VELVET",
    "EEVEE_SPECULAR",
    "EMISSION",
    "HOLDOUT",
    "MIX_SHADER",
    "SUBSURFACE_SCATTERING",
)


def find_error(material: Any, tree: Any) -> RenderError | None:
    """The error for the first such node that the surface depends on. `tree` may be an inlined copy."""
    output = Nodes(tree).material_output()
    for origin in upstream([output.inputs["Surface"], output.inputs["Displacement"]]):
        problem = problem_of(origin)
        if problem is None:
            continue
        reason, fix = problem
        name = origin.node.name
        if tree != material.node_tree:
            # Inlining puts a number before each name.
            name = re.sub(r"^\d+_", "", name)
        place = f"the material `{material.name}`"
        if origin.id_data != tree:
            place = f"the group `{origin.id_data.name}` of {place}"
        return RenderError("unsupported-node", f"the node `{origin.node.label or name}` in {place} {reason}", fix)
    return None


def problem_of(origin: Any) -> tuple[str, str] | None:
    """Why an output cannot be rendered, and the fix."""
    node = origin.node
    if node.bl_idname == "NodeUndefined":
        fix = "replace it with Blender's own nodes, or set ASSETC_BLENDER to a Blender as new as the one that saved it"
        return "comes from an add-on or a newer Blender", fix
    if node.type == "SCRIPT":
        return "is a Script, and scripts are never run", "bake its result to a texture, or build it from nodes"
    if node.type == "SHADERTORGB":
        fix = "connect the unlit colour to a BSDF instead, in a second Material Output whose target is Cycles"
        return "is a Shader to RGB, which needs EEVEE and lights", fix
    if node.type == "BSDF_HAIR_PRINCIPLED" and node.parametrization != "COLOR":
        return "is a Principled Hair BSDF with no colour", "set its Color Parametrization to Direct Coloring"
    if origin.type == "SHADER" and node.type not in SHADERS:
        return f"is a {node.bl_label}, which assetc cannot use as a surface", "replace it with a Principled BSDF"
    return None


def upstream(inputs: list[Any]) -> Iterator[Any]:
    """Every output that feeds these inputs, through any number of nodes and groups."""

    # `socket.links` searches the whole tree, and a repeat zone may have become thousands of nodes.
    @functools.cache
    def links_in(tree: Any) -> dict[Any, list[Any]]:
        return {link.to_socket: [link] for link in tree.links}

    def links_to(socket: Any) -> list[Any]:
        return links_in(socket.id_data).get(socket, [])

    # Each input has the group nodes that it is inside, outermost first.
    waiting: list[tuple[Any, tuple[Any, ...]]] = [(socket, ()) for socket in inputs]
    visited = set()
    while waiting:
        socket, groups = waiting.pop()
        origin = source(socket, links_to)
        if origin is None or (origin, groups) in visited:
            continue
        visited.add((origin, groups))
        node = origin.node
        if node.type == "GROUP":
            if node.node_tree and (output := Nodes(node.node_tree).group_output()):
                waiting.append((with_identifier(output.inputs, origin.identifier), (*groups, node)))
        elif node.type == "GROUP_INPUT":
            if groups:
                waiting.append((with_identifier(groups[-1].inputs, origin.identifier), groups[:-1]))
        else:
            yield origin
            waiting += [(feeder, groups) for feeder in node.inputs if feeder.enabled]
