//! Getting in and out.

use tickwind_ecs::{Component, Entity, Parent};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_sim::{
    Audience, Character, Collider, Filter, Observer, Phase, Predicted, Remote, Rules, Share, Walker,
};

/// The gap between a vehicle and one who has got out of it, in metres.
const CLEARANCE: f32 = 0.15;

pub(crate) fn plugin(rules: &mut Rules) {
    if !crate::is_added::<Seats>(rules) {
        rules.share::<Seats>(Share::default());
        rules.share::<Seated>(Share::default());
        rules.share::<Helm>(Share::to(Audience::Predictors));
        rules.predict(Phase::BeforeCharacters, mind_seats);
    }
}

/// The controls of a [`Vehicle`](super::Vehicle) or a [`Propeller`](crate::Propeller). They hold until changed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Helm {
    /// From −1 to 1. Against the way that it is going, it brakes first.
    pub throttle: f32,
    /// From −1, to the left, to 1.
    pub steer: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// Locks the wheels that have one, so that they slide.
    pub handbrake: bool,
}

impl Helm {
    /// What is not a number counts as zero.
    pub(crate) fn within_bounds(self) -> Self {
        let bounded = |it: f32| if it.is_nan() { 0.0 } else { it.clamp(-1.0, 1.0) };
        let [throttle, steer, brake] = [self.throttle, self.steer, self.brake].map(bounded);
        Self { throttle, steer, brake, ..self }
    }
}

/// Where characters can ride on a body: the places of their feet, in its frame. The first is the driver's,
/// and while that is empty the [`Helm`] is let go.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Seats(pub Vec<Vec3>);

/// On one who rides, in place of their [`Character`]. Their [`Parent`] is the vehicle.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seated {
    /// Which of its seats they have.
    pub seat: u8,
    /// What they are again when they get out.
    pub character: Character,
}

/// Riding, from any system.
pub trait Ride {
    /// Puts a character in the first free seat of `vehicle`. False if there is none, or they are not standing.
    fn get_in(&mut self, rider: Entity, vehicle: Entity) -> bool;

    /// The same, with the nearest that has one within `reach` metres.
    fn get_in_nearest(&mut self, rider: Entity, reach: f32) -> bool;

    /// Puts them down beside it, or on top if there is no room, with its speed. False if they were in none.
    fn get_out(&mut self, rider: Entity) -> bool;

    /// Works the controls of the vehicle whose driver this is, if any.
    fn drive(&self, driver: Entity, helm: Helm);
}

impl Ride for Predicted {
    fn get_in(&mut self, rider: Entity, vehicle: Entity) -> bool {
        let Some((seat, place)) =
            free_seat(self, vehicle).filter(|_| !self.has::<crate::Limbs>(rider))
        else {
            return false;
        };
        let Some(character) = self.remove::<Character>(rider) else { return false };
        self.remove::<Walker>(rider);
        self.insert(rider, (Seated { seat, character }, Parent(vehicle)));
        self.teleport(rider, place.as_dvec3().into());
        true
    }

    fn get_in_nearest(&mut self, rider: Entity, reach: f32) -> bool {
        let (has_seat, place) =
            (|it| free_seat(self, it).is_some(), self.get::<Pose>(rider).map(|it| it.position));
        let nearest = place
            .and_then(|it| self.closest_point(it, reach, &Filter::default().such_that(&has_seat)));
        nearest.is_some_and(|hit| self.get_in(rider, hit.entity))
    }

    fn get_out(&mut self, rider: Entity) -> bool {
        let Some(Seated { character, .. }) = self.remove(rider) else { return false };
        let (vehicle, own) = (
            self.remove::<Parent>(rider),
            self.get::<Pose>(rider).map(|it| it.position).unwrap_or_default(),
        );
        let exit =
            vehicle.and_then(|Parent(vehicle)| exit_of(self, vehicle, own.as_vec3(), &character));
        let (place, mut walker) = (exit.map_or(own, |it| it.0), Walker::default());
        walker.velocity = exit.map_or(Vec3::ZERO, |it| it.1);
        self.insert(rider, (character, walker));
        self.teleport(rider, place.into());
        true
    }

    fn drive(&self, driver: Entity, helm: Helm) {
        if let Some(vehicle) = self.get::<Parent>(driver).filter(|_| is_driver(self, driver)) {
            self.update_later(vehicle.0, move |old| Some(helm).filter(|new| old != Some(new)));
        }
    }
}

fn is_driver(world: &Observer, rider: Entity) -> bool {
    world.get::<Seated>(rider).is_some_and(|it| it.seat == 0)
}

fn free_seat(world: &Observer, vehicle: Entity) -> Option<(u8, Vec3)> {
    let (seats, riders) = (world.get::<Seats>(vehicle)?, world.children(vehicle));
    let is_free = |seat: u8| {
        riders.iter().all(|&it| world.get::<Seated>(it).is_none_or(|it| it.seat != seat))
    };
    (0..=u8::MAX).zip(seats.0.iter().copied()).find(|&(seat, _)| is_free(seat))
}

/// Where to stand, and the vehicle's velocity. The seat's own side comes first, and no way out leads through a wall.
fn exit_of(
    world: &Observer,
    vehicle: Entity,
    seat: Vec3,
    character: &Character,
) -> Option<(DVec3, Vec3)> {
    let body = world.body(vehicle)?;
    let ((low, high), pose, gap) =
        (body.shape().extent(), body.pose(), character.radius + CLEARANCE);
    let sides =
        if seat.x > 0.0 { [high.x + gap, low.x - gap] } else { [low.x - gap, high.x + gap] };
    let (half, from) = (character.height / 2.0, pose.to_world(seat));
    let has_room = |feet: &DVec3| {
        let capsule = Collider::Capsule(character.radius, half - character.radius);
        let (middle, way) = (feet + DVec3::Y * f64::from(half), (feet - from).as_vec3());
        let wall = world.raycast(
            from + DVec3::Y * f64::from(half),
            way.normalize_or(Vec3::Y),
            way.length(),
            Some(vehicle),
        );
        wall.is_none() && world.overlaps(capsule, middle.into(), &Filter::default()).is_empty()
    };
    let beside = sides.into_iter().map(|x| pose.to_world(seat.with_x(x))).find(has_room);
    Some((beside.unwrap_or(from.with_y(body.bounds().1.y + f64::from(CLEARANCE))), body.velocity()))
}

fn mind_seats(game: &mut Predicted) {
    // The kernel puts a player down when what they ride is despawned.
    for rider in game.query::<&Seated>().without::<Parent>().without::<Remote>().entities() {
        game.get_out(rider);
    }
    for (vehicle, _, mut helm) in game.query::<(Entity, &Seats, &mut Helm)>().iter() {
        if *helm != Helm::default()
            && !game.children(vehicle).into_iter().any(|it| is_driver(game, it))
        {
            *helm = Helm::default();
        }
    }
}
