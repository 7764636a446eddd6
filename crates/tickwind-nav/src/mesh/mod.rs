//! Navigation meshes.

mod agent;
mod baking;
mod floors;
mod ground;
mod leaps;
mod links;
mod search;
mod tile;
mod voxels;

pub use agent::Agent;
pub use baking::Baking;
pub use links::{Link, LinkKind};

use crate::{Error, NoPath, Path, batch};
use ground::{Ground, Place};
use links::Links;
use std::sync::Arc;
use tickwind_math::glam::ivec2;
use tickwind_math::{Rng, Vec3};

/// Where an [`Agent`] can walk in a level, +Y being up, as convex polygons joined by portals and
/// [`Link`]s. Floors may lie over one another.
#[derive(Clone, Debug)]
pub struct NavMesh {
    ground: Arc<Ground>,
    links: Links,
}

impl NavMesh {
    /// Finds the walkable surface of some triangles, which are solid from both sides. [`Baking`]
    /// does the same in steps, and for a level that has changed.
    pub fn bake(triangles: &[[Vec3; 3]], agent: &Agent) -> Result<Self, Error> {
        let mut baking = Baking::new(agent, None)?;
        baking.add(triangles.iter().copied())?;
        baking.finish()
    }

    fn of(ground: Ground) -> Self {
        Self { links: Links::found(&ground), ground: Arc::new(ground) }
    }

    /// The same ground with more links. Any that has an end with no ground near it is left out.
    pub fn with_links(&self, links: &[Link]) -> Self {
        let ground = self.ground.clone();
        let placed = links
            .iter()
            .filter_map(|link| Some((*link, [ground.locate(link.from)?, ground.locate(link.to)?])));
        Self { links: self.links.clone().with(&ground, placed), ground }
    }

    /// The nearest place to `point` where the agent can stand, within its height and four times
    /// its radius.
    pub fn nearest(&self, point: Vec3) -> Option<Vec3> {
        self.ground.locate(point).map(|place| self.ground.in_world(place))
    }

    /// Whether the agent can stand right over or under `point`, within half its height.
    pub fn contains(&self, point: Vec3) -> bool {
        self.ground.has_floor(point, self.ground.agent.height / 2.0)
    }

    /// A place that can be walked to from `from`, by no link. All such ground is equally likely.
    pub fn random_point(&self, from: Vec3, rng: &mut Rng) -> Option<Vec3> {
        let region = self.region(from)?;
        let cell = rng.below(region.last()?.1);
        let (polygon, end) = region[region.partition_point(|member| member.1 <= cell)];
        let (shape, within) =
            (self.ground.polygons[polygon as usize].shape(), (end - 1 - cell) as i32);
        let at = shape.low + ivec2(within % shape.size.x, within / shape.size.x);
        Some(self.ground.in_world(Place {
            at: at.as_dvec2() + 0.5,
            height: shape.height(at),
            polygon,
        }))
    }

    /// How many square metres can be walked to from `from`, by no link.
    pub fn area_around(&self, from: Vec3) -> f32 {
        let cells = self.region(from).and_then(|region| region.last()).map_or(0, |last| last.1);
        cells as f32 * self.ground.agent.cell * self.ground.agent.cell
    }

    /// The path that is shortest as seen from above, between the [`nearest`](Self::nearest) places
    /// to its ends. It has a point at each turn, and between them the ground may rise and fall.
    pub fn path(&self, from: Vec3, to: Vec3) -> Result<Path<Vec3>, NoPath> {
        let Self { ground, links } = self;
        let start = ground.locate(from).ok_or(NoPath::StartBlocked)?;
        let goal = ground.locate(to).ok_or(NoPath::GoalBlocked)?;
        if !links.joins(ground.region(start), ground.region(goal)) {
            return Err(NoPath::Unreachable);
        }
        let mut path = Path::through(Vec::new());
        for (place, link) in
            search::search(ground, links, start, goal).ok_or(NoPath::Unreachable)?
        {
            let point = ground.in_world(place);
            path.links.extend(link.map(|link| (path.points.len() - 1, links.all[link].link)));
            if link.is_some() || path.points.last() != Some(&point) {
                path.points.push(point);
            }
        }
        Ok(path)
    }

    /// The [`path`](Self::path) for each pair, found on up to `threads` threads.
    pub fn paths(&self, ends: &[(Vec3, Vec3)], threads: usize) -> Vec<Result<Path<Vec3>, NoPath>> {
        batch::answer(ends, threads, |&(from, to)| self.path(from, to))
    }

    /// The corners of each polygon, for drawing.
    pub fn polygons(&self) -> impl Iterator<Item = [Vec3; 4]> + '_ {
        self.ground.polygons.iter().zip(0..).map(|(of, polygon)| {
            let corners =
                tile::RIGHT_CORNERS.map(|corner| of.shape().low + corner * of.shape().size);
            corners.map(|at| {
                self.ground.in_world(Place {
                    at: at.as_dvec2(),
                    height: of.shape().height(at),
                    polygon,
                })
            })
        })
    }

    /// Every link, with its ends on the ground.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.links.all.iter().map(|joined| &joined.link)
    }

    /// How many tiles it has.
    pub fn tiles(&self) -> usize {
        self.ground.tiles.len()
    }

    /// How many of them it did not take from `earlier`.
    pub fn tiles_baked_since(&self, earlier: &Self) -> usize {
        let is_kept = |place, tile| {
            earlier.ground.tiles.get(place).is_some_and(|it| Arc::ptr_eq(&it.1, tile))
        };
        self.ground.tiles.iter().filter(|(place, (_, tile))| !is_kept(*place, tile)).count()
    }

    fn region(&self, point: Vec3) -> Option<&[(u32, u32)]> {
        Some(&self.ground.regions[self.ground.region(self.ground.locate(point)?) as usize])
    }
}
