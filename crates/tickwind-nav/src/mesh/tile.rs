//! One square of a mesh: its floors merged into rectangles, and the ways out of each. A tile follows
//! from the triangles near it alone, and names nothing in another but by its cell.

use super::Agent;
use super::floors::{Floors, SIDES};
use super::leaps::{self, Leap};
use super::voxels::Voxels;
use crate::Error;
use std::ops::Range;
use tickwind_math::Vec3;
use tickwind_math::glam::{IVec2, ivec2};

/// A tile's side, in cells.
pub(super) const TILE: i32 = 96;
/// For each side of a cell, its corner that is on the right when looking out through that side.
pub(super) const RIGHT_CORNERS: [IVec2; 4] = [ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(0, 0)];
/// A rectangle's first row has at most this many cells, or each would be a sliver along a wall.
const MAX_WIDTH: usize = 48;
const UNCLAIMED: u32 = u32::MAX;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Tile {
    pub rectangles: Vec<Rectangle>,
    pub exits: Vec<Exit>,
    /// The floors along each of its sides, as runs in order of storey and then of cell.
    pub rims: [Vec<Rim>; 4],
    pub leaps: Vec<Leap>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Rectangle {
    pub low: IVec2,
    pub size: IVec2,
    /// Of each cell, row by row; or of all, if it is level.
    heights: Box<[f32]>,
    pub exits: Range<usize>,
}

/// A stretch of a rectangle's side that can be walked through, with no corner along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exit {
    pub side: usize,
    /// Its cell on the right, looking out, and how many there are.
    pub first: IVec2,
    pub length: i32,
    /// The height of each end that is a corner. Shortest paths turn nowhere else.
    pub corners: [Option<f32>; 2],
    pub to: Beyond,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Beyond {
    Rectangle(u32),
    /// In the next tile.
    Storey(u32),
}

/// A run of floors along a tile's side.
#[derive(Debug, PartialEq)]
pub(super) struct Rim {
    pub storey: u32,
    /// Along the side.
    pub cells: Range<i32>,
    pub rectangle: u32,
}

impl Rectangle {
    /// The height of its cell that is nearest to `at`.
    pub fn height(&self, at: IVec2) -> f32 {
        let at = (at - self.low).clamp(IVec2::ZERO, self.size - 1);
        *self.heights.get((at.y * self.size.x + at.x) as usize).unwrap_or(&self.heights[0])
    }

    pub fn holds(&self, at: IVec2) -> bool {
        at.cmpge(self.low).all() && at.cmplt(self.low + self.size).all()
    }
}

impl Tile {
    /// How many cells beyond a tile's edge can change what is in it.
    pub fn border(agent: &Agent) -> i32 {
        agent.cells(agent.radius) + 3 + leaps::reach(agent)
    }

    pub fn bake(
        place: IVec2,
        triangles: impl Iterator<Item = [Vec3; 3]>,
        agent: &Agent,
    ) -> Result<Self, Error> {
        let (low, border) = (place * TILE, Self::border(agent));
        let voxels =
            Voxels::sample(triangles, agent, low - border, IVec2::splat(TILE + 2 * border))?;
        let surfaces = voxels.floors(agent).linked(agent);
        let floors = surfaces.eroded(agent);
        let mut merging =
            Merging { floors: &floors, low, owners: vec![UNCLAIMED; floors.all.len()] };
        let (mut tile, mut sides) = (Self::default(), Vec::new());
        for seed in 0..floors.all.len() as u32 {
            if merging.is_free(seed) {
                let (rectangle, edges) = merging.grow(seed, sides.len() as u32);
                tile.rectangles.push(rectangle);
                sides.push(edges);
            }
        }
        for (rectangle, edges) in tile.rectangles.iter_mut().zip(&sides) {
            let first = tile.exits.len();
            for (side, edge) in edges.iter().enumerate() {
                tile.exits.extend(merging.exits(edge, side));
                tile.leaps.extend(leaps::from_edge(&voxels, &surfaces, &floors, edge, side, agent));
            }
            rectangle.exits = first..tile.exits.len();
        }
        tile.rims = [0, 1, 2, 3].map(|side| merging.rim(side));
        Ok(tile)
    }
}

struct Merging<'a> {
    floors: &'a Floors,
    /// The tile's least cell.
    low: IVec2,
    /// Each floor's rectangle.
    owners: Vec<u32>,
}

impl Merging<'_> {
    fn is_free(&self, floor: u32) -> bool {
        let at = self.floors.all[floor as usize].at - self.low;
        self.owners[floor as usize] == UNCLAIMED && at.min_element() >= 0 && at.max_element() < TILE
    }

    /// Claims the largest rectangle that has `seed` at its least corner. Gives it, and the floors
    /// along each of its sides from right to left.
    fn grow(&mut self, seed: u32, number: u32) -> (Rectangle, [Vec<u32>; 4]) {
        let all = &self.floors.all;
        let beyond = |floor: u32, side: usize| {
            all[floor as usize].links[side].filter(|&to| self.is_free(to))
        };
        let first = std::iter::successors(Some(seed), |&floor| beyond(floor, 0));
        let mut rows: Vec<Vec<u32>> = vec![first.take(MAX_WIDTH).collect()];
        while rows.len() < MAX_WIDTH {
            let mut row: Vec<u32> = Vec::new();
            for &below in &rows[rows.len() - 1] {
                let joined =
                    |&next: &u32| row.last().is_none_or(|&last| beyond(last, 0) == Some(next));
                let Some(next) = beyond(below, 1).filter(joined) else { break };
                row.push(next);
            }
            if row.is_empty() {
                break;
            }
            rows.push(row);
        }
        let depth =
            (1..=rows.len()).max_by_key(|&depth| depth * rows[depth - 1].len()).unwrap_or(1);
        let width = rows[depth - 1].len();
        let rows: Vec<_> = rows[..depth].iter().map(|row| &row[..width]).collect();
        let members = rows.concat();
        members.iter().for_each(|&floor| self.owners[floor as usize] = number);
        let mut heights: Vec<_> = members.iter().map(|&floor| all[floor as usize].height).collect();
        if heights.iter().all(|&height| height == heights[0]) {
            heights.truncate(1);
        }
        let (low, size) = (all[seed as usize].at, ivec2(width as i32, depth as i32));
        let edges = [
            rows.iter().map(|row| row[width - 1]).collect(),
            rows[depth - 1].iter().rev().copied().collect(),
            rows.iter().rev().map(|row| row[0]).collect(),
            rows[0].to_vec(),
        ];
        (Rectangle { low, size, heights: heights.into(), exits: 0..0 }, edges)
    }

    fn exits(&self, edge: &[u32], side: usize) -> impl Iterator<Item = Exit> {
        let beyond = move |floor: u32| {
            let next = self.floors.all[floor as usize].links[side]?;
            Some(match self.owners[next as usize] {
                UNCLAIMED => Beyond::Storey(self.floors.storey(next)),
                owner => Beyond::Rectangle(owner),
            })
        };
        let runs =
            edge.chunk_by(move |&a, &b| beyond(a) == beyond(b) && self.corner(b, side).is_none());
        runs.filter_map(move |run| {
            let (to, first) = (beyond(run[0])?, self.floors.all[run[0] as usize].at);
            let corners =
                [self.corner(run[0], side), self.corner(run[run.len() - 1], (side + 1) % 4)];
            Some(Exit { side, first, length: run.len() as i32, corners, to })
        })
    }

    /// Walks both ways round the right corner of a floor's `side`. If a wall juts into open ground
    /// there, gives the height of the first floor that touches the corner.
    fn corner(&self, floor: u32, side: usize) -> Option<f32> {
        let (mut least, mut count) = (floor, 1);
        for (first, turn) in [(side, 3), (side + 3, 1)] {
            let mut at = floor;
            for step in 0..SIDES.len() {
                let Some(next) = self.floors.all[at as usize].links[(first + step * turn) % 4]
                else {
                    break;
                };
                if next == floor {
                    return None;
                }
                (at, least, count) = (next, least.min(next), count + 1);
            }
        }
        (count > 2).then(|| self.floors.all[least as usize].height)
    }

    fn rim(&self, side: usize) -> Vec<Rim> {
        let (along, start) = (1 - side % 2, self.low + SIDES[side].max(IVec2::ZERO) * (TILE - 1));
        let cells = (0..TILE).map(|step| start + IVec2::AXES[along] * step);
        let floors = cells.flat_map(|at| {
            self.floors
                .over(at)
                .zip(0..)
                .map(move |(floor, storey)| (storey, at[along], self.owners[floor as usize]))
        });
        let mut floors: Vec<(u32, i32, u32)> = floors.collect();
        floors.sort_unstable();
        let runs = floors.chunk_by(|a, b| (a.0, a.1 + 1, a.2) == *b);
        runs.map(|run| Rim {
            storey: run[0].0,
            cells: run[0].1..run[0].1 + run.len() as i32,
            rectangle: run[0].2,
        })
        .collect()
    }
}
