"""What there is to carry. Each thing has its origin under its middle, and faces -Y."""

from bpy.types import Object
from shapes import *


@model
def carton(s: Sketch) -> None:
    s.box((0, 0, 0.275), (0.6, 0.6, 0.55), CARD)
    s.box((0, 0, 0.4), (0.13, 0.606, 0.306), CREAM, 0)


@model
def vase(s: Sketch, rgb: int) -> None:
    s.turned((0, 0, 0), [(0.19, 0), (0.27, 0.25), (0.24, 0.42), (0.11, 0.56), (0.17, 0.7)], rgb)
    s.turned((0, 0, 0), [(0.275, 0.24), (0.262, 0.33)], WHITE)


@model
def television(s: Sketch) -> None:
    s.box((0, 0, 0.3), (0.8, 0.5, 0.6), WOOD, 0.05)
    s.box((-0.08, -0.245, 0.3), (0.52, 0.03, 0.44), SKY)
    for height in (0.22, 0.4):
        s.box((0.28, -0.25, height), (0.08, 0.03, 0.08), CREAM)


@model
def couch(s: Sketch, seats: int, rgb: int) -> None:
    width = 0.6 * seats + 0.3
    s.box((0, 0, 0.17), (width, 0.8, 0.34), rgb, 0.05)
    s.box((0, 0.29, 0.5), (width, 0.22, 0.6), rgb, 0.07)
    for side in (-1, 1):
        s.box((side * (width / 2 - 0.09), -0.02, 0.42), (0.18, 0.76, 0.34), rgb, 0.07)
    for seat in range(seats):
        s.box((0.58 * (seat - (seats - 1) / 2), -0.1, 0.4), (0.55, 0.56, 0.14), CREAM, 0.05)


@model
def wardrobe(s: Sketch) -> None:
    s.box((0, 0, 0.85), (1, 0.6, 1.7), WOOD)
    s.box((0, 0, 1.7), (1.04, 0.64, 0.08), OAK)
    for side in (-1, 1):
        s.box((side * 0.24, -0.3, 0.88), (0.4, 0.03, 1.4), OAK)
        s.box((side * 0.08, -0.31, 0.9), (0.04, 0.04, 0.14), GOLD)


@model
def piano(s: Sketch) -> None:
    s.box((0, 0.12, 0.6), (1.5, 0.46, 1.2), INK, 0.04)
    s.box((0, -0.2, 0.62), (1.5, 0.3, 0.14), INK)
    s.box((0, -0.22, 0.7), (1.36, 0.22, 0.03), WHITE, 0)
    for key in (1, 2, 4, 5, 6, 8, 9, 11, 12, 13):
        s.box((key * 0.095 - 0.665, -0.17, 0.72), (0.05, 0.12, 0.03), INK, 0)
    for side in (-1, 1):
        s.box((side * 0.68, -0.28, 0.28), (0.1, 0.1, 0.56), INK)


@model
def strap(s: Sketch) -> None:
    s.box((0, 0, 0.14), (1.04, 0.16, 0.28), CORAL)


def cargo(name: str, mesh: Mesh, at: Point, degrees: float, mass: float, worth: int, more: Properties) -> Object:
    properties = {"Cargo.name": name, "Cargo.worth": worth, "Collider": "Box", "Body.mass": mass}
    return put(name, mesh, at, properties | more, degrees)


def fragile(toughness: float) -> Properties:
    return {"Breakable.pieces": 8, "Cargo.toughness": toughness, "Breakable.debris": 0.02}


def add_box(at: Point, degrees: float = 0) -> None:
    cargo("Box", carton(), at, degrees, 12, 20, {})


def add_vase(at: Point, rgb: int) -> None:
    steady = {"Collider": "Cylinder", "Body.centre_of_mass": "0, 0.22, 0", "Body.rolling_resistance": 0.1}
    cargo("Vase", vase(rgb), at, 0, 6, 60, fragile(4.9) | steady)


def add_television(at: Point, degrees: float) -> None:
    cargo("TV", television(), at, degrees, 18, 70, fragile(5.4))


def add_armchair(at: Point, degrees: float, rgb: int) -> None:
    cargo("Armchair", couch(1, rgb), at, degrees, 28, 40, {})


def add_sofa(at: Point, degrees: float, rgb: int) -> None:
    cargo("Sofa", couch(3, rgb), at, degrees, 95, 120, {})


def add_wardrobe(at: Point, degrees: float) -> None:
    cargo("Wardrobe", wardrobe(), at, degrees, 45, 80, {})


def add_mattress(at: Point, degrees: float) -> None:
    """The game makes the mattress itself, inside this strap."""
    cargo("Mattress", strap(), at, degrees, 20, 60, {"Mattress": 1, "Cargo.overhang": 0.45})


def add_piano(at: Point, degrees: float) -> None:
    on_casters = {"Body.friction": 0.04, "Body.centre_of_mass": "0, 0.3, 0", "Body.angular_damping": 2}
    cargo("Piano", piano(), at, degrees, 200, 300, fragile(6) | on_casters)
