//! What there is to carry.

use tickwind::mechanics::{Breakable, Holding, Shattered, SoftBody, SoftForm};
use tickwind::prelude::*;

/// The layer of all that is not named here.
const SOLID: u32 = 1;
/// A mattress would be pushed about by its own strap and by whoever holds that, so those have layers of their own.
const STRAPS: u32 = 2;
pub(crate) const CREW: u32 = 4;

/// A thing that the crew is paid for.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Cargo {
    /// What the receipt calls it.
    pub name: String,
    /// In dollars.
    pub worth: u32,
    /// If it is `Breakable`, the speed in m/s of a knock that breaks it.
    pub toughness: f32,
    /// How far it sticks out beyond its body, in metres.
    pub overhang: f32,
    /// Whether it is worth nothing any more.
    pub is_broken: bool,
}

/// On the strap by which a mattress is carried.
#[derive(Component, Clone, Default)]
pub(crate) struct Mattress;

/// What it takes to move a thing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heft {
    Hoist,
    Two,
    One,
}

pub(crate) fn plugin(game: Game) -> Game {
    game.replicate::<Cargo>()
        .predict(cushion)
        .on_server(stuff_mattresses)
        .on_server_in(Phase::Late, note_breakages)
}

pub(crate) fn heft(world: &Observer, thing: Entity) -> Heft {
    match world.body(thing).map_or(0.0, |body| body.mass()) {
        150.0.. => Heft::Hoist,
        60.0.. => Heft::Two,
        _ => Heft::One,
    }
}

/// Half the size of the box round a thing, in its own frame.
pub(crate) fn half_size(world: &Observer, thing: Entity) -> Vec3 {
    let (low, high) = world.body(thing).map(|body| body.shape().extent()).unwrap_or_default();
    (high - low) / 2.0
}

/// All that is still worth carrying.
pub(crate) fn whole(world: &Observer) -> Vec<Entity> {
    world.query::<(Entity, &Cargo)>().iter().filter(|it| !it.1.is_broken).map(|it| it.0).collect()
}

pub(crate) fn holders(world: &Observer, thing: Entity) -> Vec<Entity> {
    world
        .query::<(Entity, &Holding)>()
        .iter()
        .filter(|it| it.1.thing == thing)
        .map(|it| it.0)
        .collect()
}

/// In someone's arms, a thing takes a much harder knock.
fn cushion(game: &mut Predicted) {
    const IN_ARMS: f32 = 1.8;
    for (thing, cargo, mut breakable) in game.query::<(Entity, &Cargo, &mut Breakable)>().iter() {
        let toughness =
            cargo.toughness * if holders(game, thing).is_empty() { 1.0 } else { IN_ARMS };
        if breakable.toughness != toughness {
            breakable.toughness = toughness;
        }
    }
}

fn stuff_mattresses(game: &mut Authority) {
    const HALF: Vec3 = vec3(0.5, 0.11, 0.95);
    const MIDDLE: Vec3 = vec3(0.0, 0.14, 0.0);
    for strap in game.query::<&Mattress>().entities() {
        let Some(pose) = game.get::<Pose>(strap).map(|pose| *pose) else { continue };
        let mut mattress = SoftBody::solid(Collider::Box(HALF), 10.0).with(|it| {
            it.form = SoftForm::Solid { shape: Collider::Box(HALF), cells: 24 };
            (it.stiffness, it.mask, it.damping) = (12_000.0, SOLID, 1.0);
        });
        for corner in 0..8 {
            let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let at = HALF.with_z(0.135) * signs;
            mattress = mattress.tied(at, strap, at + MIDDLE);
        }
        let middle = Pose::new(pose.to_world(MIDDLE), pose.rotation);
        game.spawn((mattress, middle, Look::new(0xdcecff), Parent(strap)));
        game.edit_later(strap, |body: &mut Body| body.layers = STRAPS);
        game.remove::<Mattress>(strap);
    }
}

fn note_breakages(game: &mut Authority) {
    for Shattered { entity, .. } in game.events::<Shattered>() {
        game.edit_later(entity, |cargo: &mut Cargo| cargo.is_broken = true);
    }
}
