"""Builds the level of `room.rs`, as a designer would by hand, and exports it.

    blender --background --factory-startup --python room.py -- ../assets/room.glb
"""

import sys

import bpy
from mathutils import Matrix

Triple = tuple[float, float, float]


def paint(color: Triple) -> bpy.types.Material:
    material = bpy.data.materials.new("Paint")
    material.diffuse_color = (*color, 1)
    material.roughness = 0.8
    return material


def box(name: str, at: Triple, size: Triple, color: Triple) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1, location=at)
    thing = bpy.context.object
    thing.name, thing.scale = name, size
    thing.data.materials.append(paint(color))
    return thing


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    plaster, wood = (0.8, 0.74, 0.62), (0.42, 0.2, 0.08)
    box("Ground", (0, 0, -0.5), (60, 60, 1), (0.3, 0.36, 0.3))
    for side in (-1, 1):
        box("Wall", (4 * side, 0, 1.3), (0.2, 8, 2.6), plaster)
        box("Wall", (2.35 * side, 4, 1.3), (3.3, 0.2, 2.6), plaster)
    box("Lintel", (0, 4, 2.4), (1.4, 0.2, 0.4), plaster)

    # A joint is at its object's origin, so the door's is on its edge.
    door = box("Door", (-0.62, 4, 1.1), (1.26, 0.06, 2.1), wood)
    door.data.transform(Matrix.Translation((0.5, 0, 0)))
    door["Joint"], door["Joint.min"], door["Joint.max"] = "Hinge", -110, 110
    door["Joint.spring"], door["Body.mass"] = 15, 20

    for x, y, worth in [(-2.5, 2, 5), (-2.8, 0.8, 5), (2.4, 2.2, 40)]:
        crate = box("Crate", (x, y, 0.3), (0.6, 0.6, 0.6), (0.75, 0.45, 0.15))
        crate["Body.mass"], crate["Loot.worth"] = 15, worth

    bpy.ops.object.light_add(type="POINT", location=(1.5, 1, 2.2))
    bpy.context.object.data.energy, bpy.context.object.data.color = 200, (1, 0.7, 0.4)

    bpy.ops.object.empty_add(type="ARROWS", location=(0, -2, 0))
    bpy.context.object["SpawnPoint"] = 1

    bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_lights=True)


main()
