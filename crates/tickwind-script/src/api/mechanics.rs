//! Carrying, vehicles, water, breaking and soft bodies.

use crate::table::functions;
use tickwind::mechanics::{self, Break, Carry, Explosion, Helm, Ride, SoftBody, Vehicle, Water};
use tickwind::prelude::*;

functions! {
    PREDICTED: "Predicted", game = predicted;

    /// Has a `Carrier` take a thing by a point of the world.
    fn grab(holder: Entity, thing: Entity, point: DVec3) { game.grab(holder, thing, point) }
    /// Has it drop what it holds.
    fn let_go(holder: Entity) { game.let_go(holder) }
    /// Seats a character in a vehicle. False if there is no free seat.
    fn get_in(rider: Entity, vehicle: Entity) -> bool { game.get_in(rider, vehicle) }
    /// The same in the nearest within `reach` metres.
    fn get_in_nearest(rider: Entity, reach: f32) -> bool { game.get_in_nearest(rider, reach) }
    /// Puts a rider down beside their vehicle.
    fn get_out(rider: Entity) -> bool { game.get_out(rider) }
    /// Sets the helm of the vehicle that they drive, if they drive one.
    fn drive(driver: Entity, helm: Helm) { game.drive(driver, helm) }
    /// Frees the pieces of a `Breakable` near a point.
    fn shatter(entity: Entity, point: DVec3, radius: f32) { game.shatter(entity, point, radius) }
    /// Throws and breaks what a blast can see, and gives each thing's share of it.
    fn explode(centre: DVec3, radius: f32, strength: Option<f32>) -> Vec<(Entity, f32)> {
        game.explode(strength.into_iter().fold(Explosion::new(centre, radius), Explosion::strength))
    }
}

functions! {
    AUTHORITY: "Authority", game = authority;

    /// Joins bodies where their faces touch, by joints that break at this force or torque. Gives those.
    fn glue(bodies: Vec<Entity>, force: f32, torque: f32) -> Vec<Entity> { mechanics::glue(game, &bodies, force, torque) }
}

functions! {
    VEHICLE: "Vehicle", _ = anything;

    /// The body that suits the default vehicle.
    fn car_body() -> Body { Vehicle::car_body() }
    /// One whose wheels are mounted at this corner and its mirror images.
    fn on_four_wheels(corner: Vec3, radius: f32) -> Vehicle { Vehicle::on_four_wheels(corner, radius) }
}

functions! {
    WATER: "Water", _ = anything;

    /// Still water, with the middle of its surface at a point.
    fn at(surface: DVec3, half_size: Vec2, depth: f32) -> Water { Water::new(surface, half_size, depth) }
    /// The same, with waves.
    fn wavy(this: Water, height: f32, length: Vec2) -> Water { this.waves(height, length) }
    /// How far a point is under the surface at a time of the match, if it is over or in this water.
    fn depth_at(this: Water, point: DVec3, seconds: f64) -> Option<f32> { this.depth_at(point, seconds) }
}

functions! {
    SOFT_BODY: "SoftBody", _ = anything;

    /// A rope from its entity's pose to `end`, which is in that frame.
    fn rope(end: Vec3, length: f32) -> SoftBody { SoftBody::rope(end, length) }
    /// A sheet of this size, with this many particles each way.
    fn cloth(size: Vec2, particles: [u16; 2]) -> SoftBody { SoftBody::cloth(size, particles) }
    /// A shape that bends and keeps its volume.
    fn solid(shape: Collider, mass: f32) -> SoftBody { SoftBody::solid(shape, mass) }
    /// The same, with a point held still.
    fn pinned(this: SoftBody, at: Vec3) -> SoftBody { this.pinned(at) }
    /// The same, with a point joined to a body.
    fn tied(this: SoftBody, at: Vec3, body: Entity, on_body: Vec3) -> SoftBody { this.tied(at, body, on_body) }
}
