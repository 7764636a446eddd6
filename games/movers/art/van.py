"""The van, facing +Y with its origin on the ground. `src/van.rs` has the same measures."""

from shapes import *

BED, HALF, REAR, FRONT, NOSE = 0.6, 1.35, -3.4, 1.6, 3.5


@model
def coachwork(s: Sketch) -> None:
    middle, length = (REAR + FRONT) / 2, FRONT - REAR
    s.box((0, middle, BED - 0.125), (2 * HALF, length, 0.25), OAK)
    s.box((0, FRONT + 0.07, 1.15), (2 * HALF + 0.3, 0.14, 1.6), CORAL, 0.04)
    s.box((0, 2.55, 0.7), (2.6, 1.9, 0.7), CORAL, 0.12)
    s.box((0, 3.15, 1.15), (2.5, 0.7, 0.5), CORAL, 0.15)
    s.box((0, 2.85, 1.65), (2.3, 0.06, 0.6), SKY)
    s.box((0, NOSE, 0.52), (2.7, 0.2, 0.22), STEEL, 0.06)
    for side in (-1, 1):
        s.box((side * (HALF + 0.07), middle, 0.98), (0.14, length, 1.26), CORAL, 0.04)
        s.box((side * (HALF + 0.07), middle, 1.2), (0.16, length - 0.4, 0.3), WHITE, 0)
        s.box((side * 1.25, 2.3, 1.2), (0.1, 1.2, 0.5), CORAL)
        s.box((side * 0.9, NOSE, 1), (0.36, 0.08, 0.26), GOLD, 0.04)


@model
def tailgate(s: Sketch) -> None:
    s.box((0, -0.04, 0.8), (2 * HALF, 0.08, 1.6), STEEL, 0.02)
    for rung in range(4):
        s.box((0, -0.04, 0.25 + 0.37 * rung), (2 * HALF - 0.3, 0.09, 0.1), GOLD, 0)


def van() -> None:
    weight = {"Body.mass": 2800, "Body.centre_of_mass": "0, 0.45, 0", "Body.friction": 0.9}
    body = put("Van", None, (0, 0, 0), {"Prefab": 1, "Body": "Dynamic"} | weight)
    put("Coachwork", coachwork(), (0, 0, 0), UNSOLID, parent=body)
    solids = [((-HALF, REAR, 0.35), (HALF, FRONT, BED)), ((-HALF - 0.14, FRONT, 0.35), (HALF + 0.14, NOSE, 1.95))]
    solids += [((side * HALF, REAR, 0.35), (side * (HALF + 0.14), FRONT, 1.6)) for side in (-1, 1)]
    for low, high in solids:
        slab("Solid", low, high, INK, {"Visible": 0}).parent = body
    hinged = {"Joint": "Hinge", "Joint.axis": "X", "Joint.min": 0, "Joint.max": 120}
    put("Tailgate", tailgate(), (0, REAR, BED), hinged | {"Collider": "Box", "Body.mass": 80}, parent=body)
