//! The cells that an agent can stand in, and which of them it can step between.

use super::Agent;
use std::collections::VecDeque;
use std::ops::Range;
use tickwind_math::glam::IVec2;
use tickwind_math::portable::{max, min};
use tickwind_math::vec2;

/// The four sides of a cell, each a quarter turn from the last. The second axis is the world's Z.
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// One cell of one storey.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    pub at: IVec2,
    pub height: f32,
    pub ceiling: f32,
    /// The floor beyond each of the [`SIDES`]. Links are mutual.
    pub links: [Option<u32>; 4],
}

#[derive(Clone, Debug)]
pub(super) struct Floors {
    /// The least cell of the rectangle that they are over.
    pub low: IVec2,
    pub size: IVec2,
    /// Where each column's floors begin in `all`, and then their number.
    pub firsts: Vec<u32>,
    pub all: Vec<Floor>,
}

impl Floors {
    /// Drops those too near a wall or a drop for the agent's centre. They must be linked, and the
    /// rest are linked again.
    pub fn eroded(&self, agent: &Agent) -> Self {
        let roomy = self.roomy(agent.radius / agent.cell);
        let mut before = vec![0];
        roomy.iter().for_each(|&kept| before.push(before[before.len() - 1] + u32::from(kept)));
        let firsts = self.firsts.iter().map(|&first| before[first as usize]).collect();
        let all = self.all.iter().zip(roomy).filter(|kept| kept.1).map(|kept| *kept.0).collect();
        Self { firsts, all, ..*self }.linked(agent)
    }

    /// The floors over a cell, from the bottom up.
    pub fn over(&self, at: IVec2) -> Range<u32> {
        let first = self.column(at).map(|column| self.firsts[column]..self.firsts[column + 1]);
        first.unwrap_or_default()
    }

    /// How many floors are under this one. Every tile that has its cell gives the same number.
    pub fn storey(&self, floor: u32) -> u32 {
        floor - self.over(self.all[floor as usize].at).start
    }

    fn column(&self, at: IVec2) -> Option<usize> {
        let at = at - self.low;
        let is_inside = at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all();
        is_inside.then(|| (at.y * self.size.x + at.x) as usize)
    }

    pub fn linked(mut self, agent: &Agent) -> Self {
        let rise = agent.rise();
        self.all.iter_mut().for_each(|floor| floor.links = [None; 4]);
        for index in 0..self.all.len() {
            for (side, &step) in SIDES[..2].iter().enumerate() {
                let (floor, beyond) = (self.all[index], self.all[index].at + step);
                let next = self.over(beyond).find(|&other| {
                    let other = &self.all[other as usize];
                    let room = min(floor.ceiling, other.ceiling) - max(floor.height, other.height);
                    (floor.height - other.height).abs() <= rise
                        && room >= agent.height
                        && other.links[side + 2].is_none()
                });
                self.all[index].links[side] = next;
                next.inspect(|&next| self.all[next as usize].links[side + 2] = Some(index as u32));
            }
        }
        self
    }

    /// Whether each floor's centre is `radius` cells from every edge that it cannot cross. The
    /// nearest such edge spreads from floor to floor, so a wall on another storey does not count.
    fn roomy(&self, radius: f32) -> Vec<bool> {
        let mut gaps = vec![radius; self.all.len()];
        let mut queue = VecDeque::new();
        for (index, floor) in self.all.iter().enumerate() {
            let shut = (0..4).filter(|&side| floor.links[side].is_none());
            let walls = shut.map(|side| floor.at + SIDES[side]);
            queue.extend(walls.filter(|&at| self.column(at).is_some()).map(|wall| (index, wall)));
        }
        while let Some((index, wall)) = queue.pop_front() {
            let floor = &self.all[index];
            let gap = ((floor.at - wall).abs().as_vec2() - 0.5).max(vec2(0.0, 0.0)).length();
            if gap < gaps[index] {
                gaps[index] = gap;
                queue.extend(floor.links.iter().flatten().map(|&next| (next as usize, wall)));
            }
        }
        gaps.iter().map(|&gap| gap >= radius).collect()
    }
}
