"""Gardens and roads. Each job's van stands at the same place, facing +X along its road."""

import random

from buildings import disc
from shapes import *

HALF_ROAD = 4.5
FAR = 130


@model
def tree(s: Sketch, rgb: int) -> None:
    s.turned((0, 0, 0), [(0.22, 0), (0.15, 1.4)], WOOD, 6)
    s.turned((0, 0, 1.1), [(0.6, 0), (1.3, 0.7), (1.2, 1.5), (0.5, 2.2)], rgb, 7)


@model
def neighbour(s: Sketch, walls: int, roof: int) -> None:
    s.box((0, 0, 1.6), (7, 5, 3.2), walls, 0)
    s.hull([(x, y, z) for x in (-3.8, 3.8) for y, z in [(-3, 3.1), (3, 3.1), (0, 5.2)]], roof)
    s.box((0, -2.5, 1.05), (1.1, 0.1, 2.1), roof, 0)
    for side in (-1, 1):
        s.box((side * 2.1, -2.5, 1.8), (1.3, 0.1, 1.1), SKY, 0)


@model
def hump(s: Sketch) -> None:
    section = [(-0.9, 0), (-0.25, 0.15), (0.25, 0.15), (0.9, 0)]
    for stripe in range(9):
        sides = (stripe - 4.5, stripe - 3.5)
        s.hull([(x, y, z) for x, z in section for y in sides], (GOLD, INK)[stripe % 2])


@model
def duck(s: Sketch) -> None:
    s.box((0, 0, 0.12), (0.5, 0.4, 0.24), GOLD, 0.08)
    s.box((0.16, 0, 0.3), (0.22, 0.22, 0.2), GOLD, 0.06)
    s.box((0.3, 0, 0.28), (0.1, 0.12, 0.05), CORAL)


def strip(name: str, a: Vector, b: Vector, size: Point, rgb: int, properties: Properties) -> None:
    """A box on the ground from one point to another, with this width and height."""
    way = b - a
    degrees = math.degrees(math.atan2(way.y, way.x))
    thing = put(name, cube(rgb), (*(a + b) / 2, size[1] / 2), properties, degrees)
    thing.scale = (way.length, *size)


def hedge(points: list[Vector]) -> None:
    for a, b in zip(points, points[1:]):
        over = (b - a).normalized() * 0.2
        strip("Hedge", a - over, b + over, (0.8, 1.3), HEDGE, {"Collider": "Box", "Body.friction": 0.05})
        # So that nothing is thrown out of reach.
        strip("Fence", a - over, b + over, (0.4, 9), HEDGE, {"Collider": "Box", "Visible": 0})


def lawn(west: float, east: float, south: float = -FAR / 2, north: float = FAR / 2) -> None:
    slab("Lawn", (west, south, -3), (east, north, 0), GRASS)


def pond(west: float, east: float, half: float) -> None:
    """With a bridge along the X axis. It takes the place of the lawn between `west` and `east`."""
    lawn(west, east, north=-half)
    lawn(west, east, south=half)
    slab("Pond's bed", (west, -half, -3), (east, half, -1.9), TEAL)
    water = {"Water.half_size": f"{(east - west) / 2}, {half}", "Water.depth": 1.7}
    put("Pond", None, ((west + east) / 2, 0, -0.2), water)
    slab("Bridge", (west - 0.3, -1.5, -0.1), (east + 0.3, 1.5, 0.04), OAK)
    for x, y in [(1.2, 3.2), (3.4, 4.6), (2.2, -3.8)]:
        put("Duck", duck(), (west + x, y, -0.25), {"Collider": "Box", "Body.mass": 8}, 70 * y)


def plot(title: str, seconds: int, west: float, north: float) -> None:
    """The garden's hedge, the van's place and the crew's."""
    put("Brief", None, (west / 2, 0, 0), {"Brief.title": title, "Brief.seconds": seconds})
    put("Van", None, (4, 0, 0), degrees=-90)
    for x, y in [(-3.9, -0.5), (-3.9, 0.5), (-4.8, -0.5), (-4.8, 0.5)]:
        put("Start", None, (x, y, 0.02), {"SpawnPoint": 1}, 90)
    corners = [(10, HALF_ROAD), (10, north), (west, north), (west, -8), (10, -8), (10, -HALF_ROAD)]
    hedge([Vector(corner) for corner in corners])
    slab("Drive", (-2, -2.6, 0), (10, 2.6, 0.01), STONE, UNSOLID)
    for x in range(int(west), 12, 6):
        put("Tree", tree((LEAF, CORAL, LEAF)[x // 6 % 3]), (x, north + 2.5, 0), UNSOLID, 40 * x)


def rounded(points: list[Vector]) -> list[Vector]:
    """Cuts every corner, as Chaikin's algorithm does."""
    inner = [a.lerp(b, share) for a, b in zip(points, points[1:]) for share in (0.25, 0.75)]
    return [points[0], *inner[1:-1], points[-1]]


def road(corners: list[Point], humps: list[float]) -> None:
    """From the garden to the new house, with a hump at each of these shares of the way."""
    line = rounded(rounded([Vector(corner) for corner in [(10, 0), *corners]]))
    ways = [(b - a).normalized() for a, b in zip(line, line[1:])]
    lefts = [(a + b).normalized().orthogonal() for a, b in zip(ways[:1] + ways, ways + ways[-1:])]
    edges = [[point + left * side * HALF_ROAD for point, left in zip(line, lefts)] for side in (-1, 1)]
    hedge(edges[0] + edges[1][::-1])
    length = sum((b - a).length for a, b in zip(line, line[1:]))

    def along(metres: float) -> tuple[Vector, Vector]:
        for start, end, way in zip(line, line[1:], ways):
            if metres <= (end - start).length:
                return start + way * metres, way
            metres -= (end - start).length
        return line[-1] + ways[-1] * metres, ways[-1]

    def degrees(way: Vector) -> float:
        return math.degrees(math.atan2(way.y, way.x))

    for a, b, way in zip(line, line[1:], ways):
        strip("Road", a - way, b + way, (2 * HALF_ROAD, 0.012), TAR, UNSOLID)
    for order, metres in enumerate(range(2, int(length) - 8, 4)):
        point, way = along(metres)
        strip("Dash", point - way * 0.8, point + way * 0.8, (0.2, 0.03), WHITE, UNSOLID)
        put("Waypoint", None, (*point, 0), {"Waypoint.order": order})
    for point, way in (along(share * length) for share in humps):
        put("Hump", hump(), (*point, 0), {"Collider": "Hull", "Hump": 1}, degrees(way))
    put("Bay", disc(4, GOLD), (*along(length - 9)[0], 0.02), UNSOLID | {"Bay": 1})

    point, way = along(length + 5)
    put("New house", neighbour(WHITE, CORAL), (*point, 0), UNSOLID, degrees(way) - 90)
    dice = random.Random(length)
    for metres in range(8, int(length), 7):
        for side in (-1, 1):
            point, way = along(metres)
            is_house = (metres // 7 + (side > 0)) % 2 == 0
            at = point + way.orthogonal() * side * (10 if is_house else 7)
            if min((at - along(it)[0]).length for it in range(int(length))) > (9 if is_house else 6):
                house = neighbour(*dice.choice([(CREAM, TEAL), (SKY, PLUM), (GOLD, WOOD)]))
                mesh = house if is_house else tree(dice.choice([LEAF, LEAF, CORAL]))
                put("Scenery", mesh, (*at, 0), UNSOLID, degrees(way * side))
