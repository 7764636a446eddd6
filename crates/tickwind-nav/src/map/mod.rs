//! Flat maps.

mod any_angle;
mod grid;
mod jump;
mod outline;
mod pieces;

pub use outline::Outline;

use crate::{Error, MAX_EXTENT, NoPath, Path, batch, require};
use grid::Grid;
use outline::Placed;
use pieces::Pieces;
use std::collections::BTreeMap;
use tickwind_math::Vec2;
use tickwind_math::glam::DVec2;

/// The ground that a [`Map`] covers, and who walks on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Area {
    /// Its least corner. Its edges are walls.
    pub min: Vec2,
    /// Its greatest corner.
    pub max: Vec2,
    /// How far paths keep from obstacles, in metres. 0 unless set.
    pub agent_radius: f32,
    /// The side of a cell in metres, if paths keep to a grid. Otherwise they take any angle.
    pub cell: Option<f32>,
}

impl Area {
    /// A rectangle, crossed at any angle by an agent with no width.
    pub const fn new(min: Vec2, max: Vec2) -> Self {
        Self { min, max, agent_radius: 0.0, cell: None }
    }

    /// Sets the agent's radius.
    #[must_use]
    pub const fn agent_radius(self, agent_radius: f32) -> Self {
        Self { agent_radius, ..self }
    }

    /// Keeps paths to the centres of square cells, in eight directions, cutting no corner.
    #[must_use]
    pub const fn grid(self, cell: f32) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// The corners of where the agent's centre may be.
    fn inner(&self) -> [DVec2; 2] {
        [self.min + self.agent_radius, self.max - self.agent_radius].map(Vec2::as_dvec2)
    }
}

/// A flat area with obstacles in it. Its paths follow from the obstacles that it has now and
/// their ids, never from the order of edits. An edit costs only the ground that it covers.
#[derive(Clone, Debug)]
pub struct Map {
    area: Area,
    obstacles: BTreeMap<u32, Placed>,
    pieces: Pieces,
    grid: Option<Grid>,
}

impl Map {
    /// A map with no obstacles.
    pub fn new(area: Area) -> Result<Self, Error> {
        let Area { min, max, agent_radius, cell } = area;
        require(in_range(min) && in_range(max), "an area's corners must be within 1,000 km")?;
        require(min.cmplt(max).all(), "an area's min must be below its max")?;
        require((0.0..=MAX_EXTENT).contains(&agent_radius), "an agent's radius must be 0 or more")?;
        let grid = cell.map(|cell| Grid::new(&area, cell)).transpose()?;
        Ok(Self { area, obstacles: BTreeMap::new(), pieces: Pieces::new(&area), grid })
    }

    /// What it was made with.
    pub fn area(&self) -> &Area {
        &self.area
    }

    /// Adds an obstacle under an `id` of your choosing, or moves or reshapes the one that has it.
    /// `angle` is anticlockwise, in radians. Setting what is already there costs nothing.
    pub fn set(
        &mut self,
        id: u32,
        outline: &Outline,
        position: Vec2,
        angle: f32,
    ) -> Result<(), Error> {
        if self.obstacles.get(&id).is_some_and(|held| held.is(outline, position, angle)) {
            return Ok(());
        }
        let placed = Placed::new(outline, position, angle)?;
        self.remove(id);
        self.pieces.add(id, &placed);
        self.grid.iter_mut().for_each(|grid| grid.cover(&placed, 1));
        self.obstacles.insert(id, placed);
        Ok(())
    }

    /// Takes an obstacle away, and says whether there was one.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(placed) = self.obstacles.remove(&id) else { return false };
        self.pieces.remove(id);
        self.grid.iter_mut().for_each(|grid| grid.cover(&placed, -1));
        true
    }

    /// The ids of the obstacles, in order.
    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        self.obstacles.keys().copied()
    }

    /// Whether the agent fits at `point`; on a grid, whether the cell there is open.
    pub fn is_free(&self, point: Vec2) -> bool {
        match &self.grid {
            Some(grid) => point.is_finite() && grid.is_open(grid.cell_at(point.as_dvec2())),
            None => self.line_of_sight(point, point),
        }
    }

    /// Whether the agent can go straight from one point to the other.
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        let (from, to) = (from.as_dvec2(), to.as_dvec2());
        self.pieces.holds(from)
            && self.pieces.holds(to)
            && self.pieces.blocker(from, to).is_none()
            && !self.is_buried(from)
    }

    /// The shortest path. An end that is closer to a wall than the agent's radius is first moved
    /// clear of it, so an agent that touches one still gets a path.
    pub fn path(&self, from: Vec2, to: Vec2) -> Result<Path<Vec2>, NoPath> {
        let usable = |point: Vec2| {
            let inside = point.cmpge(self.area.min).all() && point.cmple(self.area.max).all();
            Some(point.as_dvec2()).filter(|&point| inside && !self.is_buried(point))
        };
        let start = usable(from).ok_or(NoPath::StartBlocked)?;
        let goal = usable(to).ok_or(NoPath::GoalBlocked)?;
        let turns: Vec<DVec2> = match &self.grid {
            Some(grid) => {
                let cell = |point| grid.open_cell_near(point, |at| !self.is_walled(point, at));
                let start = cell(start).ok_or(NoPath::StartBlocked)?;
                let cells = jump::search(grid, start, cell(goal).ok_or(NoPath::GoalBlocked)?);
                cells.ok_or(NoPath::Unreachable)?.into_iter().map(|at| grid.centre(at)).collect()
            }
            None => {
                let clear = |point| self.pieces.clear_near(point, |at| !self.is_walled(point, at));
                let start = clear(start).ok_or(NoPath::StartBlocked)?;
                let goal = clear(goal).ok_or(NoPath::GoalBlocked)?;
                any_angle::search(&self.pieces, start, goal).ok_or(NoPath::Unreachable)?
            }
        };
        let mut points = vec![from];
        points.extend(turns.into_iter().map(DVec2::as_vec2));
        // A goal that the agent does not fit at is approached as nearly as it can be.
        points.extend(self.is_free(to).then_some(to));
        points.dedup();
        Ok(Path::through(points))
    }

    /// The [`path`](Self::path) for each pair, found on up to `threads` threads.
    pub fn paths(&self, ends: &[(Vec2, Vec2)], threads: usize) -> Vec<Result<Path<Vec2>, NoPath>> {
        batch::answer(ends, threads, |&(from, to)| self.path(from, to))
    }

    /// Whether `point` is inside an obstacle itself, rather than only too near one.
    fn is_buried(&self, point: DVec2) -> bool {
        self.pieces.owners_near(point, point).any(|id| self.obstacles[&id].contains(point))
    }

    /// Whether a short line runs into an obstacle itself.
    fn is_walled(&self, from: DVec2, to: DVec2) -> bool {
        let mut near = self.pieces.owners_near(from.min(to), from.max(to));
        near.any(|id| self.obstacles[&id].is_crossed(from, to))
    }
}

fn in_range(point: Vec2) -> bool {
    point.abs().cmple(Vec2::splat(MAX_EXTENT)).all()
}
