"""The three jobs."""

from buildings import *
from furniture import *
from town import *

FLOOR = 0.04


def bungalow() -> None:
    """One floor and a straight road. Two boxes wait on the lawn, to learn with."""
    plot("Granny's bungalow", 180, -19, 7)
    lawn(-60, FAR)
    road([(64, 0)], [0.3, 0.55])
    room((-11.5, -3.6), (-6, 4), FLOOR, 0xF7B9A8, OAK)
    room((-16, -3.6), (-11.5, 4), FLOOR, 0xF7B9A8, CREAM)
    wall((-16, -3.6), (-16, 4), 0, 0xF7B9A8)
    wall_with_gap(-11.5, -3.6, 4, -0.6, 0, 0xF7B9A8)
    wall_with_gap(-6, -3.6, 4, 0, 0, 0xF7B9A8)
    doors(-6, 0, FLOOR, TEAL)
    rug((-8.8, 0.4, FLOOR), (3.4, 2.6), TEAL)
    add_box((-3.4, -2.8, 0), 20)
    add_box((-3.6, 2.8, 0), -15)
    add_sofa((-8.8, 2.3, FLOOR), 0, CORAL)
    add_television((-8.6, -2.4, FLOOR), 180)
    add_armchair((-14.4, 2.4, FLOOR), 20, PLUM)
    add_vase((-14.6, -2.2, FLOOR), SKY)
    add_box((-12.8, 2.8, FLOOR))


def cottage() -> None:
    """Over a pond, with a bedroom up a few stairs, and a road that bends."""
    plot("Duckpond cottage", 210, -29, 8)
    lawn(-70, -10.5)
    pond(-10.5, -5.5, 6)
    lawn(-5.5, FAR)
    road([(42, 0), (62, -30), (100, -30)], [0.16, 0.5, 0.74])
    room((-20.5, -4), (-13.5, 4), FLOOR, 0xBFE3D0, OAK)
    room((-26, -4), (-20.5, 4), 1, 0xBFE3D0, CREAM)
    wall((-26, -4), (-26, 4), 0, 0xBFE3D0, 1 + WAIST)
    wall_with_gap(-20.5, -4, 4, 0, 1, 0xBFE3D0)
    wall_with_gap(-13.5, -4, 4, 0, 0, 0xBFE3D0)
    stairs(-18.3, -20.5, 0, 0, 1)
    doors(-13.5, 0, FLOOR, GOLD)
    rug((-23.4, 0, 1), (3, 4), PLUM)
    add_sofa((-16.4, 2.5, FLOOR), 0, TEAL)
    add_wardrobe((-22.4, 2.9, 1), 0)
    add_mattress((-24.2, -1.6, 1), 90)
    add_vase((-15, -2.8, FLOOR), PLUM)
    add_vase((-24.8, 2.6, 1), CORAL)
    add_box((-17.2, -2.8, FLOOR), 10)
    add_box((-12, 3.6, 0), 30)


def loft() -> None:
    """Up a long flight, with a piano that only the hoist can bring down, and a winding road."""
    up, rgb = 2.4, 0xC9C0EC
    plot("The pianist's loft", 240, -22, 12.5)
    lawn(-60, FAR)
    road([(36, 0), (54, 32), (84, 32), (98, -2), (120, -2)], [0.1, 0.3, 0.47, 0.67, 0.86])
    room((-19, -3.6), (-12, 10.4), up, rgb, OAK)
    wall((-19, -3.6), (-19, 10.4), 0, rgb, up + WAIST)
    wall_with_gap(-12, -3.6, 5, 0, up, rgb)
    wall_with_gap(-12, 5, 10.4, 8.4, up, rgb)
    doors(-12, 8.4, up, CORAL)
    stairs(-6.6, -12, 0, 0, up)
    for y in (-DOORWAY / 2, DOORWAY / 2):
        for x, height in [(-7.5, 1.3), (-9.3, 2.1), (-11.1, 2.9)]:
            wall((x - 0.9, y), (x + 0.9, y), 0, rgb, height)
    slab("Gallery", (-12, 6.4, 0), (1, 10.4, up), STONE)
    slab("Terrace", (1, 3.2, 0), (8.4, 10.4, up), STONE)
    corners = [(-12, 6.4), (1, 6.4), (1, 3.2), (8.4, 3.2), (8.4, 10.4), (-12, 10.4)]
    for ends in zip(corners, corners[1:]):
        wall(*sorted(ends), 0, rgb, up + 0.6)
    hoist(4.6, 5.4, up)
    rug((-15.5, 3, up), (4, 6), CORAL)
    add_piano((0.4, 8.6, up), 0)
    add_sofa((-16.6, 1.2, up), 0, GOLD)
    add_wardrobe((-17.6, 9.2, up), 0)
    add_television((-17.6, -2.4, up), 180)
    add_vase((-13.4, 4.6, up), TEAL)
    add_box((-17.8, 5.4, up), 15)
