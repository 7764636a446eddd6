"""The parts of a house. Walls are cut off at waist height, so that players can be seen."""

from shapes import *

WAIST = 1.15
THICK = 0.24
DOORWAY = 2.4


def wall(a: Point, b: Point, floor: float, rgb: int, height: float = WAIST) -> None:
    """Along X or Y, from its lower end."""
    half, top = THICK / 2, floor + height
    slab("Wall", (a[0] - half, a[1] - half, floor), (b[0] + half, b[1] + half, top), rgb)
    half += 0.03
    slab("Coping", (a[0] - half, a[1] - half, top), (b[0] + half, b[1] + half, top + 0.05), WHITE, UNSOLID)


@model
def leaf(s: Sketch, rgb: int) -> None:
    s.box((0.53, 0, 0.75), (1, 0.07, 1.2), rgb)
    s.box((0.53, 0, 0.95), (0.6, 0.09, 0.45), SKY)


def wall_with_gap(x: float, south: float, north: float, middle: float, floor: float, rgb: int) -> None:
    wall((x, south), (x, middle - DOORWAY / 2), floor, rgb)
    wall((x, middle + DOORWAY / 2), (x, north), floor, rgb)


def doors(x: float, middle: float, floor: float, rgb: int) -> None:
    """A pair that swings both ways, and shuts itself."""
    hinged = {"Joint": "Hinge", "Joint.min": -150, "Joint.max": 150, "Joint.spring": 1.5, "Body.mass": 1}
    for side in (-1, 1):
        at = (x, middle + side * (DOORWAY / 2 - THICK / 2 - 0.03), floor)
        put("Door", leaf(rgb), at, hinged | {"Collider": "Box", "Body.friction": 0}, -90 * side)


@model
def window(s: Sketch) -> None:
    s.box((0, 0, 0), (1.3, 0.3, 1), WHITE)
    for side in (-1, 1):
        s.box((side * 0.3, 0, 0), (0.52, 0.33, 0.82), SKY, 0)


def room(low: Point, high: Point, floor: float, rgb: int, boards: int) -> None:
    """A floor, a low wall to the south, and a full one to the north, with windows and a lamp."""
    (west, south), (east, north) = low, high
    slab("Floor", (west, south, -0.5), (east, north, floor), boards)
    wall((west, south), (east, south), 0, rgb, floor + WAIST)
    wall((west, north), (east, north), 0, rgb, floor + 2.6)
    middle = (west + east) / 2
    for side in (-1, 1):
        put("Window", window(), (middle + side * (east - west) / 4, north, floor + 1.6), UNSOLID)
    lamp = bpy.data.lights.new("Lamp", "POINT")
    lamp.energy, lamp.color = 70, (1, 0.75, 0.45)
    put("Lamp", lamp, (middle, north - 1.2, floor + 2.2), {"Lamp.shadows": 0, "Lamp.range": 6})


def rug(at: Point, size: Point, rgb: int) -> None:
    for border, lift, color in [(0, 0.01, CREAM), (0.2, 0.02, rgb)]:
        half = Vector((size[0] / 2 - border, size[1] / 2 - border, lift))
        slab("Rug", Vector(at) - half, Vector(at) + half, color, UNSOLID)


def stairs(foot: float, head: float, middle: float, bottom: float, top: float) -> None:
    """Along X, from `foot` to `head`."""
    count = round((top - bottom) / 0.2)
    for step in range(count):
        start, end = (foot + (head - foot) * at / count for at in (step, step + 1))
        height = bottom + (top - bottom) * (step + 1) / count
        low, high = (start, middle - DOORWAY / 2, 0), (end, middle + DOORWAY / 2, height)
        slab("Step", low, high, (OAK, CARD)[step % 2])


@model
def winch(s: Sketch) -> None:
    s.box((0, 0, 0.35), (0.5, 0.5, 0.7), GOLD, 0.05)
    s.turned((0, 0, 0.7), [(0.3, 0), (0.3, 0.05), (0.18, 0.05), (0.18, 0.25), (0.3, 0.25), (0.3, 0.3)], CORAL)


@model
def disc(s: Sketch, radius: float, rgb: int) -> None:
    s.turned((0, 0, 0), [(radius, 0), (radius, 0.02)], rgb, 20)


def hoist(x: float, start: float, floor: float) -> None:
    """A beam along Y, from over a mark on an upper floor to over the van."""
    top = floor + 4.4
    slab("Beam", (x - 0.1, -2.8, top), (x + 0.1, start + 4.8, top + 0.25), GOLD, UNSOLID)
    for y, base in [(-2.7, 0), (start + 4.7, floor)]:
        slab("Post", (x - 0.1, y - 0.1, base), (x + 0.1, y + 0.1, top), GOLD)
    apart = {"Collider": "Box", "Body.layers": 0, "Body.mask": 0}
    put("Trolley", cube(CORAL), (x, start, top), apart | {"Body": "Kinematic"}).scale = (0.4, 0.6, 0.4)
    hung = {"Body.mass": 15, "Body.damping": 1, "Joint": "Rope", "Joint.to": "Trolley"}
    put("Hook", cube(STEEL), (x, start, floor + 1.7), apart | hung).scale = (0.2, 0.2, 0.25)
    put("Mark", disc(1, GOLD), (x, start, floor), UNSOLID)
    parts = {"Hoist.trolley": "Trolley", "Hoist.hook": "Hook", "Hoist.mark": "Mark"}
    put("Winch", winch(), (x - 2.2, start - 1, floor), parts | {"Hoist.travel": start, "Collider": "Box"})
