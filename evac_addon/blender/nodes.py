"""Writing Geometry Nodes trees as expressions."""

from typing import Any

import bpy


def new_group(name: str, **inputs: str) -> Any:
    """A modifier's node group, with geometry in and out and further inputs by socket type."""
    group: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    add_inputs(group, Geometry="Geometry")
    add_inputs(group, **inputs)
    return group


def add_inputs(group: Any, **inputs: str) -> None:
    """Those that it does not have yet."""
    present = {one.name for one in group.interface.items_tree if one.in_out == "INPUT"}
    for label in (label for label in inputs if label not in present):
        group.interface.new_socket(label, socket_type=f"NodeSocket{inputs[label]}")


class Tree:
    """Replaces the nodes of a group. Wherever a socket is taken, a plain value will do too."""

    def __init__(self, group: Any) -> None:
        self.group = group
        group.nodes.clear()
        self.inputs = self.node("NodeGroupInput").outputs

    def node(self, kind: str, *first: Any, **named: Any) -> Any:
        """`first` feeds the inputs in order. Capitalised names are inputs, the others settings."""
        node = self.group.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        column, row = divmod(len(self.group.nodes), 4)
        node.location = (220 * column, -260 * row)
        for name, value in named.items():
            if name.islower():
                setattr(node, name, value)
        sockets = [socket for socket in node.inputs if socket.enabled]
        by_name = {socket.name.replace(" ", "_"): socket for socket in reversed(sockets)}
        feeds = [(by_name[name], value) for name, value in named.items() if not name.islower()]
        for socket, value in (*zip(sockets, first, strict=False), *feeds):
            if isinstance(value, bpy.types.NodeSocket):
                self.group.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def __call__(self, kind: str, *first: Any, **named: Any) -> Any:
        """The first output of a new node."""
        return next(one for one in self.node(kind, *first, **named).outputs if one.enabled)

    def math(self, operation: str, *values: Any) -> Any:
        return self("ShaderNodeMath", *values, operation=operation)

    def vectors(self, operation: str, *values: Any) -> Any:
        return self("ShaderNodeVectorMath", *values, operation=operation)

    def vector(self, x: Any, y: Any, z: Any) -> Any:
        return self("ShaderNodeCombineXYZ", x, y, z)

    def parts(self, vector: Any) -> Any:
        return self.node("ShaderNodeSeparateXYZ", vector).outputs

    def attribute(self, name: str, kind: str = "FLOAT") -> Any:
        return self("InputNamedAttribute", name, data_type=kind)

    def seconds(self, first_frame: int, rate: float) -> Any:
        frame = self.node("InputSceneTime").outputs["Frame"]
        return self.math("DIVIDE", self.math("SUBTRACT", frame, first_frame), rate)

    def ramp(self, value: Any, zero: Any, one: Any) -> Any:
        """0 at `zero`, 1 at `one`, straight between and level beyond."""
        return self("ShaderNodeMapRange", value, zero, one)

    def switch(self, condition: Any, if_so: Any, otherwise: Any = None) -> Any:
        """Between geometries. The one that is not chosen is not worked out."""
        choices = {"True": if_so} | ({"False": otherwise} if otherwise else {})
        return self("Switch", Switch=condition, input_type="GEOMETRY", **choices)

    def without_above(self, geometry: Any, height: Any, cut: float, domain: str = "POINT") -> Any:
        above = self.math("GREATER_THAN", height, cut)
        return self("DeleteGeometry", geometry, above, domain=domain)

    def finish(self, geometry: Any) -> None:
        self.node("NodeGroupOutput", geometry)
