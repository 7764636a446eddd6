//! The constructors and methods of the engine's components.

use crate::named::Named;
use crate::table::functions;
use tickwind::prelude::*;
use tickwind_sim::ModelId;

/// The component, as a script holds one that is no record.
#[derive(Data, Clone)]
struct Geometry {
    value: tickwind_sim::Geometry,
}

functions! {
    POSE: "Pose", _ = anything;

    /// One at this point, and not turned unless it is given a `rotation`.
    fn at(x: f64, y: f64, z: f64) -> Pose { Pose::at(x, y, z) }
    /// Where a point of its own frame is in the world.
    fn to_world(this: Pose, point: Vec3) -> DVec3 { this.position + (this.rotation * point).as_dvec3() }
    /// Where a point of the world is in its own frame.
    fn to_local(this: Pose, point: DVec3) -> Vec3 { this.rotation.inverse() * (point - this.position).as_vec3() }
}

functions! {
    BODY: "Body", _ = anything;

    /// One that never moves.
    fn fixed(collider: Collider) -> Body { Body::fixed(collider) }
    /// One that moves as it is told, and is pushed by nothing.
    fn kinematic(collider: Collider) -> Body { Body::kinematic(collider) }
    /// One that falls and is pushed.
    fn dynamic(collider: Collider) -> Body { Body::dynamic(collider) }
}

functions! {
    GEOMETRY: "Geometry", _ = anything;

    /// The convex hull of some points, for a body whose collider is `"Custom"`.
    fn hull(points: Vec<Vec3>) -> Geometry { Geometry { value: tickwind_sim::Geometry::hull(points) } }
    /// Triangles, for a body that does not move.
    fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Geometry { Geometry { value: tickwind_sim::Geometry::mesh(vertices, triangles) } }
    /// A closed mesh, cut into convex pieces that are within `tolerance` metres of it.
    fn solid(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, tolerance: f32, max_pieces: u16) -> Geometry {
        Geometry { value: tickwind_sim::Geometry::solid(vertices, triangles, tolerance, max_pieces) }
    }
    /// Heights row by row, on a grid whose cells are `cell` metres wide.
    fn heightfield(heights: Vec<f32>, columns: u32, cell: f32) -> Geometry { Geometry { value: tickwind_sim::Geometry::heightfield(heights, columns, cell) } }
    /// Several shapes as one.
    fn compound(parts: Vec<(Collider, Pose)>) -> Geometry { Geometry { value: tickwind_sim::Geometry::compound(parts) } }
}

functions! {
    JOINT: "Joint", _ = anything;

    /// Holds a point of one body to a point of another, each in its body's frame. Spawn it as an entity of its own.
    fn fixed(a: Entity, on_a: Vec3, b: Entity, on_b: Vec3) -> Joint { Joint::fixed(a, on_a, b, on_b) }
    /// The same, free to turn every way.
    fn ball(this: Joint) -> Joint { this.ball() }
    /// The same, free to swing within a cone of this many radians.
    fn socket(this: Joint, cone: f32, twist: Axis) -> Joint { this.socket(cone, twist) }
    /// The same, free to turn about its X axis.
    fn hinge(this: Joint, turn: Axis) -> Joint { this.hinge(turn) }
    /// The same, free to slide along its X axis.
    fn slider(this: Joint, slide: Axis) -> Joint { this.slider(slide) }
    /// The same, holding only the distance between the two points, as a rope or a spring does.
    fn apart(this: Joint, length: Axis) -> Joint { this.distance(length) }
    /// The same, with its axes turned within each body.
    fn turned(this: Joint, in_a: Quat, in_b: Quat) -> Joint { this.turned(in_a, in_b) }
    /// The same, but it breaks at this force or torque.
    fn breakable(this: Joint, force: f32, torque: f32) -> Joint { this.breakable(force, torque) }
}

functions! {
    AXIS: "Axis", _ = anything;

    /// One that moves freely.
    fn free() -> Axis { Axis::FREE }
    /// One that moves between two limits, in metres or radians.
    fn limited(low: f32, high: f32) -> Axis { Axis::limited(low, high) }
    /// The same, with a spring towards `target`.
    fn sprung(this: Axis, target: f32, stiffness: f32, damping: f32) -> Axis { this.sprung(target, stiffness, damping) }
    /// The same, with a motor.
    fn driven(this: Axis, speed: f32, max_force: f32) -> Axis { this.driven(speed, max_force) }
}

functions! {
    WALKER: "Walker", _ = anything;

    /// Leaves the ground at this many m/s.
    fn jump(this_mut: Walker, speed: f32) -> Walker {
        let mut walker = this_mut;
        walker.jump(speed);
        walker
    }
}

functions! {
    LOOK: "Look", _ = anything;

    /// A colour such as `0xf0403c`, a finish, and a shape for what has no body or is to look like something else.
    fn of(rgb: u32, finish: Option<Named<Finish>>, shape: Option<Collider>) -> Look {
        let look = Look::new(rgb).finish(finish.map_or(Finish::Plain, |it| it.0));
        shape.map_or(look, |shape| look.shape(shape))
    }
}

functions! {
    FIGURE: "Figure", _ = anything;

    /// Is drawn as this prefab.
    fn of(prefab: ModelId) -> Figure { Figure::new(prefab) }
}

functions! {
    SPRITE: "Sprite", _ = anything;

    /// The first frame of a sheet.
    fn of(sheet: String) -> Sprite { Sprite::new(&sheet) }
    /// The same, playing a clip again and again.
    fn looping(this: Sprite, clip: String) -> Sprite { this.looping(&clip) }
    /// The same, playing a clip once from a tick.
    fn once(this: Sprite, clip: String, start: Tick) -> Sprite { this.once(&clip, start) }
}

functions! {
    CUE: "Cue", _ = anything;

    /// The emitter and the sound of this name, at a place or else on the entity that is given it.
    fn of(name: String, at: Option<DVec3>) -> Cue { at.into_iter().fold(Cue::new(&name), Cue::at) }
}

functions! {
    ROUTE: "Route", _ = anything;

    /// A loop through these points, at this many m/s.
    fn through(points: Vec<DVec3>, speed: f32) -> Route { Route::through(&points, speed) }
}

functions! {
    NAV_AGENT: "NavAgent", _ = anything;

    /// One that finds its way to `goal`, at this many m/s.
    fn to(goal: Vec3, speed: f32) -> NavAgent { NavAgent::new(speed).to(goal) }
}

functions! {
    TRAVEL: "Travel", _ = anything;

    /// Sends the player who is given it to another room, with any companions.
    fn to(room: String, companions: Option<Vec<Entity>>) -> Travel { Travel::to(&room).with(companions.unwrap_or_default()) }
}
