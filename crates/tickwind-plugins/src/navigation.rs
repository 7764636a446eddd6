//! Maps and navigation meshes of the world as it is.
//!
//! Each is a cache: a function of the world alone, checked against it whenever it is asked for. So
//! none needs rewinding or saving.

use crate::PresentScene;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Digest, Pose, Vec2, Vec3, portable, vec2};
use tickwind_nav::{Agent, Area, Error, Map, NavMesh, Outline};
use tickwind_physics::BodyRef;
use tickwind_sim::{Body, BodyKind, Observer, Rules, Share};

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Obstacle>(Share::default());
}

/// The most maps, and the most meshes, that a world keeps.
const MOST_KEPT: usize = 8;

/// Puts an entity with a [`Pose`] in the way of the paths of a [`Map`]. Sizes are in metres.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A disc of this radius.
    Circle(f32),
    /// A rectangle with these half extents.
    Rectangle(Vec2),
    /// A polygon, convex or not. Two corners make a thin wall.
    Polygon(Vec<Vec2>),
}

/// Which of the world's axes are a map's X and Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// X and Y, as in a 2D game.
    Xy,
    /// X and Z, the ground of a 3D one.
    Xz,
}

/// One world's maps and meshes, the latest first.
#[derive(Default)]
struct Cache {
    maps: Vec<(Plane, Arc<Map>)>,
    meshes: Vec<(Agent, u64, Arc<NavMesh>)>,
}

/// The meshes that the worlds of one game have baked, so that its rooms and bots bake each once.
#[derive(Default)]
struct BakedMeshes(Mutex<Vec<(Agent, u64, Weak<NavMesh>)>>);

/// Gives every context the means to find paths.
pub trait Navigate {
    /// A map of `area` with every [`Obstacle`] where it now is. It costs a look at each, and the
    /// ground under those that have changed, so ask once in a system. Drop it before asking again.
    ///
    /// A client knows only the obstacles that it can see.
    fn map(&self, area: Area, plane: Plane) -> Result<Arc<Map>, Error>;

    /// Where `agent` can walk among the static bodies. It is baked when first asked for and after
    /// those have changed, and otherwise costs a look at each body.
    fn nav_mesh(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error>;
}

impl Navigate for Observer {
    fn map(&self, area: Area, plane: Plane) -> Result<Arc<Map>, Error> {
        let maps = &mut self.cache::<Cache>().maps;
        let known = maps.iter().position(|held| (held.0, held.1.area()) == (plane, &area));
        let mut kept = match known {
            Some(place) => maps.remove(place).1,
            None => Arc::new(Map::new(area)?),
        };
        let (map, mut present) = (Arc::make_mut(&mut kept), Vec::new());
        let flatten = |at: Vec3| if plane == Plane::Xy { at.truncate() } else { vec2(at.x, at.z) };
        for (entity, obstacle) in self.query::<(Entity, &Obstacle)>().iter() {
            let Some(Pose { position, rotation }) = self.scene().pose(entity) else { continue };
            let outline = match obstacle {
                Obstacle::Circle(radius) => Outline::Circle(*radius),
                Obstacle::Rectangle(half) => Outline::Rectangle(*half),
                Obstacle::Polygon(corners) => Outline::Polygon(corners.clone()),
            };
            let across = flatten(rotation * Vec3::X);
            let angle = portable::atan2(across.y, across.x);
            match map.set(entity.index(), &outline, flatten(position.as_vec3()), angle) {
                Ok(()) => present.push(entity.index()),
                Err(error) => self.fault(format!("entity {entity} is a bad obstacle: {error}")),
            }
        }
        let gone: Vec<_> = map.ids().filter(|id| present.binary_search(id).is_err()).collect();
        gone.into_iter().for_each(|id| _ = map.remove(id));
        maps.insert(0, (plane, kept.clone()));
        maps.truncate(MOST_KEPT);
        Ok(kept)
    }

    fn nav_mesh(&self, agent: &Agent) -> Result<Arc<NavMesh>, Error> {
        let (key, meshes) = (scenery_digest(self), &mut self.cache::<Cache>().meshes);
        if let Some(held) = meshes.iter().find(|held| (&held.0, held.1) == (agent, key)) {
            return Ok(held.2.clone());
        }
        let baked = self.rules().cache::<BakedMeshes>();
        let mut baked = baked.0.lock().unwrap_or_else(PoisonError::into_inner);
        baked.retain(|held| held.2.strong_count() > 0);
        let shared = baked.iter().find(|held| (&held.0, held.1) == (agent, key));
        let mesh = match shared.and_then(|held| held.2.upgrade()) {
            Some(mesh) => mesh,
            None => {
                let triangles = scenery(self).into_iter().flat_map(|body| {
                    let place = move |corner| body.pose().to_world(corner).as_vec3();
                    body.shape().triangles().into_iter().map(move |corners| corners.map(place))
                });
                let mesh = Arc::new(NavMesh::bake(&triangles.collect::<Vec<_>>(), agent)?);
                baked.push((*agent, key, Arc::downgrade(&mesh)));
                mesh
            }
        };
        meshes.retain(|held| held.1 == key);
        meshes.insert(0, (*agent, key, mesh.clone()));
        meshes.truncate(MOST_KEPT);
        Ok(mesh)
    }
}

/// The solid static bodies, in order.
fn scenery(game: &Observer) -> Vec<BodyRef<'_>> {
    let mut bodies = game.query::<(Entity, &Body)>();
    let fixed = bodies.iter().filter(|(_, body)| body.kind == BodyKind::Static && !body.sensor);
    fixed.filter_map(|(entity, _)| game.body(entity)).collect()
}

pub(crate) fn scenery_digest(game: &Observer) -> u64 {
    let mut digest = Digest::new(0);
    for body in scenery(game) {
        digest.word(body.shape().digest()).word(tickwind_wire::digest(&body.pose()));
    }
    digest.finish()
}
