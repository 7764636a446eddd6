//! Things that come apart.
//!
//! A client can predict no spawn but a player's own. So each piece's entity is made beforehand, as a *spare* with no
//! body, and breaking only gives those bodies.

mod explosion;
mod fracture;
mod glue;
mod pattern;

pub use explosion::Explosion;
pub use glue::glue;
pub use pattern::Face;

use pattern::{MAX_PIECES, Pattern};
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, Parent};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_physics::{BodyKind, Filter};
use tickwind_sim::{
    Authority, Body, Collider, Geometry, Impact, Observer, Phase, Predicted, Rules, Share,
};

/// A client predicts the fixed things that a body could break within this many seconds and metres.
const FORESIGHT: (f32, f32) = (0.6, 3.0);

/// Adds [`Breakable`].
pub fn breaking(rules: &mut Rules) {
    if !crate::is_added::<Breakable>(rules) {
        rules.share::<Breakable>(Share::default());
        rules.share::<Fragment>(Share::default());
        rules.share::<Spare>(Share::default());
        rules.register::<Shattered>();
        rules.on_server(Phase::BeforeCharacters, cut_the_new);
        rules.predict(Phase::AfterBodies, break_at_hits);
        rules.predict_together(list_companions);
    }
}

/// Has a [`Body`] of any shape come apart where it is hit hard enough. What is left holds together, and of a
/// fixed body, stays up for as long as it is joined to a piece that touches other fixed ground.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakable {
    /// How many pieces it is made of, from 1 to 64. 12 unless set. It is read once.
    pub pieces: u8,
    /// The speed in m/s of the gentlest hit that breaks it. A hit frees as many pieces as its impulse could bring to
    /// that speed. 4 unless set.
    pub toughness: f32,
    /// A loose piece of less than this many m³ is debris: each client has its own, which soon fades, and nothing
    /// collides with. 0.002 unless set.
    pub debris: f32,
}

impl Default for Breakable {
    fn default() -> Self {
        Self::new(12, 4.0)
    }
}

impl Breakable {
    /// With so many pieces, and this toughness.
    pub const fn new(pieces: u8, toughness: f32) -> Self {
        Self { pieces, toughness, debris: 0.002 }
    }

    /// Sets the volume below which a piece is debris.
    #[must_use]
    pub const fn debris(self, debris: f32) -> Self {
        Self { debris, ..self }
    }
}

/// On a [`Breakable`] and on each part that has come off one: which of the whole's pieces it has.
#[derive(Component, Clone, Debug)]
pub struct Fragment {
    whole: Collider,
    geometry: Option<Geometry>,
    count: u8,
    pieces: u64,
    debris: u64,
}

/// The entity of a piece that has yet to come off its parent.
#[derive(Component, Clone, Copy)]
struct Spare;

/// An event: something has broken.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shattered {
    /// What it was. It is now the greater part of what is left, and has no body if all was debris.
    pub entity: Entity,
    /// The other parts, each with a body and a [`Breakable`].
    pub parts: Vec<Entity>,
}

impl Fragment {
    fn pattern(&self, world: &Observer) -> Option<Arc<Pattern>> {
        let shape = world.shape_of(self.whole, self.geometry.as_ref()).ok()?;
        let key = tickwind_wire::digest(&(shape.digest(), self.count));
        Some(crate::memo::memo(world, key, || Pattern::cut(&shape, self.count.into()).into()))
    }

    /// The shape that the whole had.
    pub fn whole(&self) -> Collider {
        self.whole
    }

    /// A bit for each piece that has left it as debris.
    pub fn debris(&self) -> u64 {
        self.debris
    }

    /// The centre and the faces of each piece whose bit is set.
    pub fn pieces_of(&self, world: &Observer, set: u64) -> Vec<(Vec3, Vec<Face>)> {
        let pieces =
            |it: Arc<Pattern>| it.each(set).map(|(_, it)| (it.centre, it.faces.clone())).collect();
        self.pattern(world).map(pieces).unwrap_or_default()
    }
}

/// Breaking and blasting, from any system.
pub trait Break {
    /// Frees the pieces of a [`Breakable`] whose centres are within `radius` metres of `point`, and at least the nearest.
    fn shatter(&mut self, entity: Entity, point: DVec3, radius: f32);

    /// Throws bodies and characters, and breaks what can be, except where something else is in the way. Gives each that
    /// it reaches, with its share of the full strength, for damage.
    fn explode(&mut self, explosion: Explosion) -> Vec<(Entity, f32)>;
}

impl Break for Predicted {
    fn shatter(&mut self, entity: Entity, point: DVec3, radius: f32) {
        let mut is_first = true;
        fracture::fracture(self, entity, point, |piece| {
            (std::mem::take(&mut is_first) || piece.centre.distance(point) as f32 <= radius)
                .then_some(Vec3::ZERO)
        });
    }

    fn explode(&mut self, explosion: Explosion) -> Vec<(Entity, f32)> {
        explosion.set_off(self)
    }
}

fn cut_the_new(game: &mut Authority) {
    for entity in game.query::<(&Breakable, &Body)>().without::<Fragment>().entities() {
        let Some((count, whole)) = game
            .get::<Breakable>(entity)
            .zip(game.get::<Body>(entity))
            .map(|it| (it.0.pieces, it.1.collider))
        else {
            continue;
        };
        if !(1..=MAX_PIECES).contains(&count.into()) {
            game.fault_once(format!(
                "a `Breakable` has from 1 to {MAX_PIECES} pieces, and not {count}"
            ));
        }
        let geometry =
            game.get::<Geometry>(entity).as_deref().cloned().filter(|_| whole == Collider::Custom);
        let mut fragment = Fragment {
            whole,
            geometry,
            count: count.clamp(1, MAX_PIECES as u8),
            pieces: 0,
            debris: 0,
        };
        fragment.pieces = fragment.pattern(game).map_or(0, |it| it.all());
        (1..fragment.pieces.count_ones())
            .for_each(|_| _ = game.spawn((Spare, Parent(entity), Pose::IDENTITY)));
        game.insert(entity, fragment);
    }
}

fn break_at_hits(game: &mut Predicted) {
    let is_hard = |it: &Impact| {
        it.entities
            .iter()
            .any(|&side| game.get::<Breakable>(side).is_some_and(|own| it.speed >= own.toughness))
    };
    for impact in game.events::<Impact>().filter(is_hard).collect::<Vec<_>>() {
        let [first, second] = impact.entities;
        for (entity, striker, inwards) in
            [(first, second, impact.normal), (second, first, -impact.normal)]
        {
            let Some(toughness) = game
                .get::<Breakable>(entity)
                .map(|it| it.toughness)
                .filter(|&it| impact.speed >= it)
            else {
                continue;
            };
            let is_fixed = game.body(entity).is_some_and(|it| it.kind() != BodyKind::Dynamic);
            // The step has already stopped what struck a fixed thing, and the two now share its momentum.
            let striker_mass = game.body(striker).map_or(0.0, |it| it.mass());
            let (mut left, mut freed, mut struck) = (impact.impulse, 0.0, None);
            let velocity = inwards * impact.speed * fracture::CARRIED_ON * f32::from(is_fixed);
            fracture::fracture(game, entity, impact.point, |piece| {
                left -= piece.mass * toughness;
                struck.get_or_insert(piece.mass);
                freed += piece.mass * f32::from(left >= 0.0);
                (left >= 0.0).then(|| velocity * striker_mass / (striker_mass + freed))
            });
            if let Some(struck) = struck.filter(|_| freed > 0.0 && is_fixed) {
                let centre = game.body(striker).map_or(impact.point, |it| it.centre_of_mass());
                game.apply_impulse_later(
                    striker,
                    velocity * striker_mass * striker_mass / (striker_mass + struck),
                    centre,
                );
            }
        }
    }
}

/// The server chooses no fixed body for a predicted set by itself.
fn list_companions(world: &Observer, entity: Entity, found: &mut Vec<Entity>) {
    if world.has::<Fragment>(entity) {
        found.extend(spares_of(world, entity));
    }
    let Some(body) = world
        .body(entity)
        .filter(|it| it.kind() == BodyKind::Dynamic && (it.is_character() || !it.is_asleep()))
    else {
        return;
    };
    let ((low, high), margin) =
        (body.bounds(), f64::from(body.velocity().length() * FORESIGHT.0 + FORESIGHT.1));
    let fixed = Filter::default().without(BodyKind::Dynamic).without(BodyKind::Kinematic);
    world.physics().bodies_in_box(low - margin, high + margin, &fixed, |near| {
        found.extend(world.entity_of(near.id()).filter(|&it| world.has::<Fragment>(it)));
    });
}

fn spares_of(world: &Observer, entity: Entity) -> impl Iterator<Item = Entity> {
    world.children(entity).into_iter().filter(|&it| world.has::<Spare>(it))
}
