"""The mover, who faces +Y, and the hats. The game tints what is white with each player's colour."""

from shapes import *

DENIM, BOOT = 0x8A8FA8, 0x4A4558

# Each bone's parent, head and tail. Those with a side are mirrored.
TRUNK = {
    "hips": (None, (0, 0, 0.55), (0, 0, 0.78)),
    "chest": ("hips", (0, 0, 0.78), (0, 0, 1.12)),
    "head": ("chest", (0, 0, 1.12), (0, 0, 1.6)),
}
LIMBS = {
    "thigh": ("hips", (0.14, 0, 0.55), (0.14, 0, 0.3)),
    "shin": ("thigh", (0.14, 0, 0.3), (0.14, 0, 0)),
    "arm": ("chest", (0.37, 0, 1.05), (0.37, 0, 0.77)),
    "forearm": ("arm", (0.37, 0, 0.77), (0.37, 0, 0.52)),
    "hand": ("forearm", (0.37, 0, 0.52), (0.37, 0, 0.42)),
}
SIDES = {"R": 1, "L": -1}
BONES = TRUNK | {
    f"{name}.{side}": (parent if parent in TRUNK else f"{parent}.{side}", *[(x * sign, y, z) for x, y, z in ends])
    for side, sign in SIDES.items()
    for name, (parent, *ends) in LIMBS.items()
}

# Each clip's frames, and each bone's turns about X through its four quarters. The left side is half a cycle on.
CLIPS = {
    "idle": (48, {"chest": [0, 0.04, 0, -0.02], "arm": [0.05, 0, -0.05, 0], "forearm": [0.2, 0.3, 0.2, 0.1]}),
    "walk": (12, {
        "thigh": [0.8, 0, -0.7, 0.3], "shin": [-0.1, -0.2, -0.5, -1.2], "arm": [-0.7, 0, 0.7, 0],
        "forearm": [0.3, 0.6, 1, 0.6], "chest": [-0.08, -0.16, -0.08, -0.16],
    }),
    "sit": (48, {"thigh": [1.4] * 4, "shin": [-1.2] * 4, "arm": [1, 1.05, 1, 0.95], "forearm": [0.4] * 4}),
}


@model
def skin(s: Sketch) -> None:
    def on(bone: str, at: Point, size: Point, rgb: int, bevel: float = 0.05) -> None:
        s.group = list(BONES).index(bone)
        s.box(at, size, rgb, bevel)

    on("chest", (0, 0, 0.95), (0.58, 0.42, 0.38), WHITE, 0.1)
    on("chest", (0, 0.2, 0.88), (0.3, 0.06, 0.24), DENIM, 0.02)
    on("hips", (0, 0, 0.65), (0.56, 0.44, 0.3), DENIM, 0.09)
    on("head", (0, 0, 1.36), (0.52, 0.48, 0.48), WHITE, 0.13)
    on("head", (0, 0.26, 1.31), (0.13, 0.1, 0.1), WHITE, 0.03)
    on("head", (0, 0.24, 1.23), (0.28, 0.05, 0.06), INK, 0.02)
    for side, sign in SIDES.items():
        on("head", (sign * 0.11, 0.235, 1.42), (0.06, 0.03, 0.11), INK, 0.01)
        on(f"thigh.{side}", (sign * 0.14, 0, 0.42), (0.2, 0.22, 0.3), DENIM)
        on(f"shin.{side}", (sign * 0.14, 0, 0.2), (0.18, 0.2, 0.24), DENIM)
        on(f"shin.{side}", (sign * 0.14, 0.05, 0.06), (0.21, 0.32, 0.12), BOOT)
        on(f"arm.{side}", (sign * 0.37, 0, 0.92), (0.16, 0.17, 0.34), WHITE)
        on(f"forearm.{side}", (sign * 0.37, 0, 0.66), (0.14, 0.15, 0.27), WHITE)
        on(f"hand.{side}", (sign * 0.37, 0, 0.48), (0.18, 0.19, 0.16), BOOT)


def mover() -> None:
    rig = put("Rig", bpy.data.armatures.new("Rig"), (0, 0, 0))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    body = put("Mover", skin(), (0, 0, 0), parent=rig)
    for name in BONES:
        body.vertex_groups.new(name=name)
    body.modifiers.new("Rig", "ARMATURE").object = rig

    animation = rig.animation_data_create()
    for name, (frames, turns) in CLIPS.items():
        animation.action = bpy.data.actions.new(name)
        for bone in rig.pose.bones:
            bone.rotation_mode = "XYZ"
            for quarter in range(5):
                at = (quarter + 2 * bone.name.endswith(".L")) % 4
                bone.rotation_euler.x = turns.get(bone.name.split(".")[0], [0] * 4)[at]
                bone.keyframe_insert("rotation_euler", frame=frames * quarter // 4)
        track = animation.nla_tracks.new()
        track.name = name
        track.strips.new(name, 0, animation.action)
    animation.action = None


@model
def hard_hat(s: Sketch) -> None:
    s.turned((0, 0.02, 0.4), [(0.4, 0), (0.38, 0.04), (0.31, 0.04), (0.28, 0.17), (0.14, 0.26)], GOLD)


@model
def top_hat(s: Sketch) -> None:
    s.turned((0, 0, 0.45), [(0.38, 0), (0.38, 0.04), (0.22, 0.04), (0.26, 0.48)], INK)
    s.turned((0, 0, 0.5), [(0.23, 0), (0.24, 0.1)], CORAL)


def hats() -> None:
    """Each has its origin at the neck."""
    for x, name, mesh in [(4, "Hard hat", hard_hat()), (5, "Top hat", top_hat())]:
        put(name, mesh, (x, 0, 0), UNSOLID | {"Prefab": 1})
