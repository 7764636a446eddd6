"""Makes every model and level of the game.

    blender --background --factory-startup --python build.py
"""

import sys
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.append(str(HERE))

import figure
import jobs
import van

FILES = {
    "mover": figure.mover,
    "kit": lambda: (van.van(), figure.hats()),
    "bungalow": jobs.bungalow,
    "cottage": jobs.cottage,
    "loft": jobs.loft,
}

for name, build in FILES.items():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
    path = HERE.parent / "assets" / f"{name}.glb"
    bpy.ops.export_scene.gltf(
        filepath=str(path), export_extras=True, export_lights=True, export_texcoords=False
    )
