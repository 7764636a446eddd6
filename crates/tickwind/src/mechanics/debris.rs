//! How the parts of a broken thing look, and the crumbs that each screen throws for itself.

use super::{Face, Fragment, Shattered, style_of};
use crate::screen::faceted;
use crate::{Frame, Look};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::{Pose, Quat, Rng, Vec3, vec3};
use tickwind_sim::{Collider, Observer, Predicted};
use tickwind_view::{Color, Mesh, Style};

/// Seconds for which a crumb lasts. It shrinks away in the last of them.
const LIFE: f32 = 4.0;
const MAX_CRUMBS: usize = 256;
/// The share of its speed and spin that a bounce leaves.
const BOUNCE: f32 = 0.35;

/// A model's parts take the colour of its first material.
fn look_of(world: &Observer, entity: Entity) -> Option<Look> {
    let own = world.get::<Look>(entity).map(|it| Look::colored(it.color()).finish(it.surface()));
    let Collider::Model(model) = world.get::<Fragment>(entity)?.whole() else { return own };
    let paint =
        world.assets().model(model)?.materials.first().map(|it| it.color.truncate().to_array());
    // Near enough to sRGB, and the same on every machine.
    let [r, g, b] = paint.unwrap_or([1.0; 3]).map(f32::sqrt);
    own.or(Some(Look::colored(Color::rgba(r, g, b, 1.0))))
}

pub(super) fn dress_parts(game: &mut Predicted) {
    for Shattered { entity, parts, .. } in game.events() {
        let look = look_of(game, entity);
        parts
            .into_iter()
            .chain([entity])
            .zip(look.into_iter().cycle())
            .for_each(|(part, look)| game.insert_later(part, look));
    }
}

#[derive(Default)]
struct Debris {
    /// The pieces of each thing that have been thrown.
    thrown: BTreeMap<Entity, u64>,
    crumbs: VecDeque<Crumb>,
}

struct Crumb {
    mesh: Arc<Mesh>,
    style: Style,
    pose: Pose,
    velocity: Vec3,
    spin: Vec3,
    age: f32,
}

pub(super) fn show(frame: &mut Frame<'_>) {
    let (world, dt, mut debris) =
        (frame.world(), frame.seconds().min(0.1), std::mem::take(frame.state::<Debris>()));
    for (entity, fragment) in world.query::<(Entity, &Fragment)>().iter() {
        // What was already broken when it came into sight throws nothing.
        let thrown = debris.thrown.entry(entity).or_insert(fragment.debris());
        let new = fragment.debris() & !std::mem::replace(thrown, *thrown | fragment.debris());
        if let Some((pose, look)) =
            (new != 0).then(|| frame.pose(entity).zip(look_of(world, entity))).flatten()
        {
            let mut rng = Rng::new(new);
            let crumb = |(centre, faces): (Vec3, Vec<Face>)| {
                Crumb::new(pose, centre, &faces, style_of(&look), &mut rng)
            };
            debris.crumbs.extend(fragment.pieces_of(world, new).into_iter().map(crumb));
        }
    }
    debris.thrown.retain(|&entity, _| world.contains(entity));
    debris.crumbs.drain(..debris.crumbs.len().saturating_sub(MAX_CRUMBS));
    debris.crumbs.retain(|it| it.age + dt < LIFE);
    for crumb in &mut debris.crumbs {
        crumb.fly(world, dt);
        frame.prop(
            &crumb.mesh,
            crumb.pose,
            crumb.style.scale(Vec3::splat((LIFE - crumb.age).min(1.0))),
        );
    }
    *frame.state() = debris;
}

impl Crumb {
    fn new(whole: Pose, centre: Vec3, faces: &[Face], style: Style, rng: &mut Rng) -> Self {
        let fans = faces.iter().flat_map(|face| {
            face.corners[1..].windows(2).map(|edge| [face.corners[0], edge[0], edge[1]])
        });
        let mesh =
            faceted(&fans.map(|corners| corners.map(|it| it - centre)).collect::<Vec<_>>()).into();
        let mut scatter = || vec3(rng.range(-1.0..1.0), rng.range(-1.0..1.0), rng.range(-1.0..1.0));
        let pose = Pose::new(whole.to_world(centre), whole.rotation);
        Self {
            mesh,
            style,
            pose,
            velocity: scatter() * 2.0 + Vec3::Y,
            spin: scatter() * 8.0,
            age: 0.0,
        }
    }

    fn fly(&mut self, world: &Observer, dt: f32) {
        self.age += dt;
        self.velocity += world.rules().gravity * dt;
        let (way, speed) = self.velocity.normalize_and_length();
        match world
            .raycast(self.pose.position, way, speed * dt + 0.02, None)
            .filter(|hit| hit.distance > 0.0 && speed > 0.0)
        {
            Some(hit) => {
                (self.velocity, self.spin) =
                    (self.velocity.reflect(hit.normal) * BOUNCE, self.spin * BOUNCE)
            }
            None => self.pose.position += (self.velocity * dt).as_dvec3(),
        }
        self.pose.rotation =
            (Quat::from_scaled_axis(self.spin * dt) * self.pose.rotation).normalize();
    }
}
