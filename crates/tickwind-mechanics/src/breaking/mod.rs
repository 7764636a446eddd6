//! Things that come apart.
//!
//! A client can predict no spawn but a player's own. So each piece's entity is made beforehand, as a *spare* with no
//! body, and breaking only gives those bodies.

mod cooking;
mod explosion;
mod fracture;
mod glue;
mod pattern;
mod surface;

pub use cooking::Cut;
pub use explosion::Explosion;
pub use glue::glue;

use pattern::{MAX_PIECES, Pattern};
use std::sync::Arc;
use tickwind_assets::Mesh;
use tickwind_ecs::{Component, Entity, Parent};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_physics::{BodyKind, Filter};
use tickwind_plugins::Figure;
use tickwind_sim::{
    Authority, Body, Collider, Geometry, Impact, ModelId, Observer, Phase, Predicted, Rules, Share,
};

/// A client predicts the fixed things that a body could break within this many seconds and metres.
const FORESIGHT: (f32, f32) = (0.6, 3.0);

/// How many pieces a thing has, if neither it nor its prefab says.
const USUAL_PIECES: u8 = 12;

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
    /// How many pieces it is made of, up to 64. It is read once. Unless set it is 0, for as many as its prefab was
    /// [cut](Cut) into, or else 12.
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
        Self::new(0, 4.0)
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
    figure: Option<Figure>,
    count: u8,
    pieces: u64,
    debris: u64,
    is_broken: bool,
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
        Some(crate::memo::memo(world, key, || {
            let cooked =
                derived(world, self.whole).and_then(|it| cooking::pattern_in(it, self.count));
            cooked.unwrap_or_else(|| Pattern::cut(&shape, self.count.into())).into()
        }))
    }

    /// The prefab that the whole was drawn as, if any.
    pub fn prefab(&self) -> Option<ModelId> {
        let own = if let Collider::Model(id) = self.whole { Some(id) } else { None };
        self.figure.map(|it| it.prefab).or(own)
    }

    /// A bit for each piece that it has.
    pub fn pieces(&self) -> u64 {
        self.pieces
    }

    /// A bit for each piece that has left it as debris.
    pub fn debris(&self) -> u64 {
        self.debris
    }

    /// Whether it is a part, and no longer has the whole's own body.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// The centre of the pieces whose bits are set, and what they look like together, in the frame of the whole: their
    /// share of its [prefab](Self::prefab)'s surface, with that one's materials, and the faces that were inside.
    /// `None` until the prefab has arrived.
    pub fn meshes_of(&self, world: &Observer, set: u64) -> Option<(Vec3, Vec<Mesh>)> {
        let mut outside = match self.prefab().filter(|&id| world.assets().has_model(id)) {
            Some(id) => world.assets().model(id)?.rigid_meshes(),
            None => Vec::new(),
        };
        let scale = self.figure.map_or(Vec3::ONE, |it| it.scale);
        for mesh in &mut outside {
            mesh.positions.iter_mut().for_each(|it| *it *= scale);
            mesh.normals.iter_mut().for_each(|it| *it = (*it / scale).normalize_or(*it));
            if scale.element_product() < 0.0 {
                mesh.triangles.iter_mut().for_each(|it| it.swap(1, 2));
            }
        }
        self.pattern(world).map(|it| (it.centre(set), it.meshes(set, &outside)))
    }
}

fn derived(world: &Observer, collider: Collider) -> Option<&[u8]> {
    if let Collider::Model(id) = collider { world.assets().derived(id) } else { None }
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
        if usize::from(count) > MAX_PIECES {
            game.fault_once(format!(
                "a `Breakable` has up to {MAX_PIECES} pieces, and not {count}"
            ));
        }
        let count =
            Some(count).filter(|&it| it > 0).or_else(|| cooking::count_in(derived(game, whole)?));
        let geometry =
            game.get::<Geometry>(entity).as_deref().cloned().filter(|_| whole == Collider::Custom);
        let mut fragment = Fragment {
            whole,
            geometry,
            figure: game.get::<Figure>(entity).map(|it| *it),
            count: count.unwrap_or(USUAL_PIECES).clamp(1, MAX_PIECES as u8),
            pieces: 0,
            debris: 0,
            is_broken: false,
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
