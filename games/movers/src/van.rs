//! The van. Points in its frame have −Z ahead, and the ground at a height of 0.

use crate::only;
use tickwind::mechanics::{Seated, Seats, Vehicle};
use tickwind::prelude::*;

/// The corners of the space over its bed, as `art/van.py` builds that.
pub(crate) const LOW: Vec3 = vec3(-1.35, 0.6, -1.6);
pub(crate) const HIGH: Vec3 = vec3(1.35, 3.5, 3.4);
/// Where to stand to walk straight up the ramp.
pub(crate) const RAMP_FOOT: Vec3 = vec3(0.0, 0.0, 6.2);
pub(crate) const WHEEL_RADIUS: f32 = 0.45;

/// On the van's body.
#[derive(Component, Clone, Copy)]
pub struct Van {
    tailgate: Option<Entity>,
}

pub(crate) fn plugin(game: Game) -> Game {
    game.level("kit", "kit.glb").replicate::<Van>().predict(work_tailgate)
}

pub(crate) fn spawn(game: &mut Authority, pose: Pose) -> Entity {
    let van = game.spawn_part("kit", "Van", pose);
    let vehicle = Vehicle::on_four_wheels(vec3(1.56, 0.66, 2.3), WHEEL_RADIUS).with(|it| {
        (it.engine.torque, it.engine.max_rpm, it.engine.gears) = (330.0, 4200.0, vec![20.0, 14.0]);
        (it.steering, it.brakes) = (0.7, 7.0);
    });
    let seats = [-0.3, 0.3, -0.9, 0.9].map(|x| vec3(x, 0.65, -2.15));
    let tailgate = game.level_node(van, "Tailgate");
    game.insert(van, (Van { tailgate }, vehicle, Seats(seats.into())));
    van
}

/// Where it is.
pub fn pose(world: &Observer) -> Option<Pose> {
    Some(world.body(only::<Van>(world)?.0)?.pose())
}

/// In m/s, forwards.
pub fn speed(world: &Observer) -> f32 {
    let body = only::<Van>(world).and_then(|(van, _)| world.body(van));
    body.map_or(0.0, |body| body.velocity().dot(body.pose().rotation * Vec3::NEG_Z))
}

/// Whether the middle of a thing is over the bed.
pub fn holds(world: &Observer, thing: Entity) -> bool {
    let at =
        pose(world).zip(world.body(thing)).map(|(van, body)| van.to_local(body.centre_of_mass()));
    at.is_some_and(|at| at.cmpge(LOW).all() && at.cmple(HIGH).all())
}

/// Whether a point is on the bed, on the ramp or just behind that.
pub(crate) fn is_in_lane(van: Pose, point: Vec3) -> bool {
    let at = van.to_local(point.as_dvec3());
    let is_up = at.z > HIGH.z + 1.2 || at.y > 0.08;
    is_up && at.y < 2.0 && at.x.abs() < HIGH.x && (LOW.z..RAMP_FOOT.z + 0.6).contains(&at.z)
}

pub(crate) fn driver(world: &Observer) -> Option<Entity> {
    world.query::<(Entity, &Seated)>().iter().find(|it| it.1.seat == 0).map(|it| it.0)
}

/// It shuts while someone is at the wheel, and is otherwise let down as a ramp.
fn work_tailgate(game: &mut Predicted) {
    let Some(tailgate) =
        only::<Van>(game).and_then(|it| it.1.tailgate).filter(|&it| game.simulates(it))
    else {
        return;
    };
    let Some(joint) = game.get::<Joint>(tailgate).map(|joint| *joint) else { return };
    let (speed, torque) = if driver(game).is_some() { (-1.6, 9000.0) } else { (1.6, 1200.0) };
    game.set(tailgate, joint.hinge(joint.angular[0].driven(speed, torque)));
}
