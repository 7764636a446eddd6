//! What meshes are baked from: the static bodies as they are, or as they were at some tick.

use super::links;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Digest, Pose, Vec3};
use tickwind_physics::{BodyKind, BodyRef, Shape};
use tickwind_sim::{Assets, Body, Collider, Geometry, Observer};
use tickwind_wire::{Data, digest};

/// The scenery at one tick, as state. So a save, a rewind and a replay all know which mesh holds.
#[derive(Data, Clone, Default)]
pub(super) struct Survey {
    /// What [`key`] was.
    pub key: u64,
    bodies: Vec<(Collider, Option<Geometry>, Pose)>,
    doorways: Vec<[Vec3; 3]>,
}

/// The survey that meshes are of. One entity has it, once a mesh has been asked for.
#[derive(Component, Clone)]
pub(super) struct Adopted(pub Survey);

/// The survey that is being baked.
#[derive(Component, Clone)]
pub(super) struct Pending(pub Survey);

/// Triangles, a body's worth at a time. They are worked out as they are taken, on any thread.
pub(super) type Solids = Box<dyn Iterator<Item = Vec<[Vec3; 3]>> + Send>;

impl Survey {
    pub fn take(game: &Observer) -> Self {
        let mut bodies = game.query::<(Entity, &Body, Option<&Geometry>)>();
        let bodies = bodies.iter().filter_map(|(entity, body, geometry)| {
            let geometry = geometry.filter(|_| body.collider == Collider::Custom);
            let pose = game.body(entity).filter(is_scenery)?.pose();
            Some((body.collider, geometry.cloned(), pose))
        });
        Self { key: key(game), bodies: bodies.collect(), doorways: links::doorways(game) }
    }

    pub fn solids(self, assets: Assets) -> Solids {
        let shapes = self.bodies.into_iter().filter_map(move |(collider, geometry, pose)| {
            Some((assets.shape_of(collider, geometry.as_ref()).ok()?, pose))
        });
        Box::new(shapes.map(triangles).chain([self.doorways]))
    }
}

/// The scenery as it is.
pub(super) fn solids(game: &Observer) -> Solids {
    let bodies = game.physics().bodies().filter(is_scenery);
    let shapes: Vec<_> = bodies.map(|body| (body.shape().clone(), body.pose())).collect();
    Box::new(shapes.into_iter().map(triangles).chain([links::doorways(game)]))
}

/// A hash of the scenery as it is. It looks at the bodies only after a static one has changed.
pub(super) fn key(game: &Observer) -> u64 {
    let (mut known, version) = (game.cache::<Hashed>(), game.scenery_version());
    let bodies =
        known.0.filter(|known| known.0 == version).map(|known| known.1).unwrap_or_else(|| {
            let hash = |body: BodyRef| {
                Digest::new(body.shape().digest()).word(digest(&body.pose())).finish()
            };
            game.physics().bodies().filter(is_scenery).map(hash).fold(0, u64::wrapping_add)
        });
    known.0 = Some((version, bodies));
    digest(&(bodies, links::doorways(game)))
}

/// A scenery version, and the hash of its bodies.
#[derive(Default)]
struct Hashed(Option<(u64, u64)>);

fn is_scenery(body: &BodyRef<'_>) -> bool {
    body.kind() == BodyKind::Static && !body.is_sensor()
}

fn triangles((shape, pose): (Shape, Pose)) -> Vec<[Vec3; 3]> {
    let place = |corner| pose.to_world(corner).as_vec3();
    shape.triangles().into_iter().map(|corners| corners.map(place)).collect()
}
