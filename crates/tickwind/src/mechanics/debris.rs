//! The crumbs of a broken thing, which each screen throws for itself.

use super::Fragment;
use super::fragments::style_of_part;
use crate::Frame;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use tickwind_ecs::Entity;
use tickwind_math::{Pose, Quat, Rng, Vec3, vec3};
use tickwind_sim::{ModelId, Observer};
use tickwind_view::{Mesh, Style};

/// Seconds for which a crumb lasts. It shrinks away in the last of them.
const LIFE: f32 = 4.0;
const MAX_CRUMBS: usize = 256;
/// The share of its speed and spin that a bounce leaves.
const BOUNCE: f32 = 0.35;

#[derive(Default)]
struct Debris {
    /// The pieces of each thing that have been thrown.
    thrown: BTreeMap<Entity, u64>,
    crumbs: VecDeque<Crumb>,
}

struct Crumb {
    meshes: Arc<[Mesh]>,
    /// Whose materials those have.
    prefab: Option<ModelId>,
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
        let place =
            (new != 0).then(|| frame.pose(entity).zip(style_of_part(world, entity, fragment)));
        if let Some((pose, style)) = place.flatten() {
            let (mut rng, prefab) =
                (Rng::new(new), fragment.prefab().filter(|&id| world.assets().has_model(id)));
            let bits = (0..u64::BITS).map(|at| new & 1 << at).filter(|&bit| bit != 0);
            let pieces = bits.filter_map(|bit| fragment.meshes_of(world, bit));
            debris.crumbs.extend(pieces.map(|it| Crumb::new(pose, it, prefab, style, &mut rng)));
        }
    }
    debris.thrown.retain(|&entity, _| world.contains(entity));
    debris.crumbs.drain(..debris.crumbs.len().saturating_sub(MAX_CRUMBS));
    debris.crumbs.retain(|it| it.age + dt < LIFE);
    for crumb in &mut debris.crumbs {
        crumb.fly(world, dt);
        let style = crumb.style.scale(Vec3::splat((LIFE - crumb.age).min(1.0)));
        frame.prop_like(crumb.prefab, &crumb.meshes, crumb.pose, style);
    }
    *frame.state() = debris;
}

impl Crumb {
    fn new(
        whole: Pose,
        (centre, mut meshes): (Vec3, Vec<Mesh>),
        prefab: Option<ModelId>,
        style: Style,
        rng: &mut Rng,
    ) -> Self {
        meshes.iter_mut().flat_map(|it| &mut it.positions).for_each(|it| *it -= centre);
        let mut scatter = || vec3(rng.range(-1.0..1.0), rng.range(-1.0..1.0), rng.range(-1.0..1.0));
        let pose = Pose::new(whole.to_world(centre), whole.rotation);
        Self {
            meshes: meshes.into(),
            prefab,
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
