"""Modelling with boxes and turned shapes, in metres, with Z up."""

import math
from collections.abc import Callable, Sequence
from functools import wraps

import bmesh
import bpy
from bpy.types import Material, Mesh, Object
from mathutils import Color, Matrix, Vector

Point = Sequence[float]
Properties = dict[str, str | float]

CREAM, WHITE, INK, STEEL = 0xF6E7C8, 0xFFFAF0, 0x2B2A3D, 0x9AA5B5
WOOD, OAK, CARD = 0x9C5F37, 0xDDAE72, 0xD49A5A
CORAL, TEAL, GOLD, PLUM, SKY = 0xF2665A, 0x2FB5A8, 0xFFC53D, 0x8E5BA8, 0x8FD0F0
GRASS, LEAF, HEDGE, TAR, STONE = 0x93CB68, 0x5BAE5A, 0x3F9460, 0x62667A, 0xDCD3C4

UNSOLID: Properties = {"Collider": "None"}


def paint(rgb: int) -> Material:
    name = f"{rgb:06x}"
    if name not in bpy.data.materials:
        color = Color([part / 255 for part in rgb.to_bytes(3, "big")])
        material = bpy.data.materials.new(name)
        material.diffuse_color = (*color.from_srgb_to_scene_linear(), 1)
        material.roughness, material.use_backface_culling = 0.75, True
    return bpy.data.materials[name]


class Sketch:
    """One mesh in the making. Its first colour is that of its pieces, if it breaks."""

    def __init__(self) -> None:
        self.mesh = bmesh.new()
        self.colors: list[int] = []
        # The vertex group of what is added next.
        self.group: int | None = None

    def box(self, at: Point, size: Point, rgb: int, bevel: float = 0.025) -> None:
        part = bmesh.new()
        bmesh.ops.create_cube(part, size=1, matrix=Matrix.LocRotScale(Vector(at), None, Vector(size)))
        if bevel:
            width = min(bevel, min(size) / 2.2)
            bmesh.ops.bevel(part, geom=part.edges[:], offset=width, affect="EDGES", profile=0.5, segments=1)
        self.add(part, rgb)

    def turned(self, at: Point, profile: list[Point], rgb: int, sides: int = 10) -> None:
        """Spins radii and heights about an upright axis."""
        part = bmesh.new()
        angles = [math.tau * side / sides for side in range(sides)]
        rings = [
            [part.verts.new(Vector(at) + Vector((r * math.cos(a), r * math.sin(a), z))) for a in angles]
            for r, z in profile
        ]
        for low, high in zip(rings, rings[1:]):
            for side in range(sides):
                part.faces.new([low[side - 1], low[side], high[side], high[side - 1]])
        part.faces.new(rings[0][::-1])
        part.faces.new(rings[-1])
        self.add(part, rgb)

    def hull(self, points: list[Point], rgb: int) -> None:
        part = bmesh.new()
        bmesh.ops.convex_hull(part, input=[part.verts.new(point) for point in points])
        self.add(part, rgb)

    def add(self, part: bmesh.types.BMesh, rgb: int) -> None:
        if rgb not in self.colors:
            self.colors.append(rgb)
        weights = self.mesh.verts.layers.deform.verify()
        copies = {vertex: self.mesh.verts.new(vertex.co) for vertex in part.verts}
        if self.group is not None:
            for copy in copies.values():
                copy[weights][self.group] = 1
        for face in part.faces:
            copy = self.mesh.faces.new([copies[vertex] for vertex in face.verts])
            copy.material_index = self.colors.index(rgb)


def model(draw: Callable[..., None]) -> Callable[..., Mesh]:
    """Has a function that draws on a sketch give its mesh, which all calls with the same arguments share."""

    @wraps(draw)
    def mesh_of(*arguments: float) -> Mesh:
        name = " ".join([draw.__name__, *map(str, arguments)])
        if name not in bpy.data.meshes:
            sketch, mesh = Sketch(), bpy.data.meshes.new(name)
            draw(sketch, *arguments)
            sketch.mesh.to_mesh(mesh)
            for rgb in sketch.colors:
                mesh.materials.append(paint(rgb))
        return bpy.data.meshes[name]

    return mesh_of


def put(
    name: str,
    mesh: Mesh | None,
    at: Point,
    properties: Properties | None = None,
    degrees: float = 0,
    parent: Object | None = None,
) -> Object:
    thing = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(thing)
    thing.location, thing.rotation_euler.z, thing.parent = at, math.radians(degrees), parent
    for key, value in (properties or {}).items():
        thing[key] = value
    return thing


@model
def cube(sketch: Sketch, rgb: int) -> None:
    sketch.box((0, 0, 0), (1, 1, 1), rgb, bevel=0)


def slab(name: str, low: Point, high: Point, rgb: int, properties: Properties | None = None) -> Object:
    """A solid box between two corners."""
    middle = (Vector(low) + Vector(high)) / 2
    thing = put(name, cube(rgb), middle, {"Collider": "Box", **(properties or {})})
    thing.scale = [abs(b - a) for a, b in zip(low, high)]
    return thing
