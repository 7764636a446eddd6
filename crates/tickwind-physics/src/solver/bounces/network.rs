//! Solves for impulses outwards from a few constraints, at a cost set by how far they are felt.

use super::Bounce;
use crate::solver::bodies::{Table, Tables};
use crate::solver::colouring::Link;
use crate::solver::rows::Row;
use crate::solver::twelve::{Mobility, Twelve};
use std::collections::VecDeque;
use std::ops::Range;
use tickwind_math::Vec3;
use tickwind_math::portable::max;

/// A change of fewer m/s than this is not passed on.
const SETTLED: f32 = 1e-3;
const NONE: u32 = u32::MAX;

/// One speed that a constraint keeps at or above a target.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub gradient: Twelve,
    pub effect: Twelve,
    pub mass: f32,
    pub bounce: Option<Bounce>,
    /// The target that the trial has found for it.
    pub goal: Option<f32>,
    pub target: f32,
    /// The least impulse: zero unless it can pull.
    pub least: f32,
    /// In the running solve, and in those before it.
    pub impulse: f32,
    pub total: f32,
}

impl Line {
    pub fn new(gradient: Twelve, mobility: &[Mobility; 2]) -> Self {
        let effect = Mobility::effect(mobility, &gradient);
        let response = gradient.dot(&effect);
        let mass = if response > 1e-30 { 1.0 / response } else { 0.0 };
        let (bounce, goal, target, least, impulse, total) = Default::default();
        Self { gradient, effect, mass, bounce, goal, target, least, impulse, total }
    }
}

pub(super) struct Constraint<T> {
    pub source: T,
    pub rows: [u32; 2],
    pub moves: [bool; 2],
    /// The next constraint of each body.
    next: [u32; 2],
    /// Once it has been measured.
    lines: Option<Range<usize>>,
    /// Whether it takes part in the running solve, once that has reached it.
    takes_part: Option<bool>,
    is_queued: bool,
}

/// For each row, the linear and angular velocity when the running solve began, and now.
#[derive(Default)]
pub(super) struct Velocities {
    start: Vec<[Vec3; 2]>,
    now: Vec<[Vec3; 2]>,
}

impl Velocities {
    pub fn read(&mut self, tables: Tables) {
        let rows = tables.of(Table::Velocity).iter().map(|row| row.get().0);
        self.now.clear();
        self.now.extend(rows.map(|row| [&row[..], &row[4..]].map(Vec3::from_slice)));
        self.start.clone_from(&self.now);
    }

    pub fn write(&self, tables: Tables) {
        for (row, [v, w]) in tables.of(Table::Velocity).iter().zip(&self.now) {
            row.set(Row([v.x, v.y, v.z, 0.0, w.x, w.y, w.z, 0.0]));
        }
    }

    pub fn of(&self, rows: [u32; 2]) -> Twelve {
        both(&self.now, rows)
    }

    pub fn speed<T>(&self, constraint: &Constraint<T>, line: &Line) -> f32 {
        line.gradient.dot(&self.of(constraint.rows))
    }

    pub fn push<T>(&mut self, constraint: &Constraint<T>, line: &Line, impulse: f32) {
        for side in (0..2).filter(|&side| constraint.moves[side]) {
            let [linear, angular] = &mut self.now[constraint.rows[side] as usize];
            *linear += line.effect.0[2 * side] * impulse;
            *angular += line.effect.0[2 * side + 1] * impulse;
        }
    }
}

fn both(velocities: &[[Vec3; 2]], rows: [u32; 2]) -> Twelve {
    let [[p, q], [r, s]] = rows.map(|row| velocities[row as usize]);
    Twelve([p, q, r, s])
}

pub(super) struct Network<T> {
    constraints: Vec<Constraint<T>>,
    /// For each row, its first constraint.
    first: Vec<u32>,
    lines: Vec<Line>,
    queue: VecDeque<u32>,
    /// The constraints that the last solve reached.
    reached: Vec<u32>,
    /// Those that any has reached in the present island.
    measured: Vec<u32>,
}

impl<T> Default for Network<T> {
    fn default() -> Self {
        let (constraints, first, lines, queue, reached, measured) = Default::default();
        Self { constraints, first, lines, queue, reached, measured }
    }
}

impl<T> Network<T> {
    pub fn reset(&mut self, rows: usize) {
        self.constraints.clear();
        self.lines.clear();
        self.measured.clear();
        self.first.clear();
        self.first.resize(rows, NONE);
    }

    pub fn add(&mut self, &Link { rows, moves, .. }: &Link, source: T) -> u32 {
        let number = self.constraints.len() as u32;
        let next = [0, 1].map(|side| match moves[side] {
            true => std::mem::replace(&mut self.first[rows[side] as usize], number),
            false => NONE,
        });
        let (lines, takes_part, is_queued) = Default::default();
        self.constraints.push(Constraint {
            source,
            rows,
            moves,
            next,
            lines,
            takes_part,
            is_queued,
        });
        number
    }

    pub fn enqueue(&mut self, number: u32) {
        if !std::mem::replace(&mut self.constraints[number as usize].is_queued, true) {
            self.queue.push_back(number);
        }
    }

    /// Queues what the last solve reached, if one of its lines and the speed along that are
    /// `wanted`. Returns whether any was.
    pub fn enqueue_where(
        &mut self,
        velocities: &Velocities,
        wanted: impl Fn(&Line, f32) -> bool,
    ) -> bool {
        for index in 0..self.reached.len() {
            let constraint = &self.constraints[self.reached[index] as usize];
            let lines = &self.lines[constraint.lines.clone().unwrap_or_default()];
            if lines.iter().any(|line| wanted(line, velocities.speed(constraint, line))) {
                self.enqueue(self.reached[index]);
            }
        }
        !self.queue.is_empty()
    }

    /// Shows `each` the constraints that have been reached, and clears their totals. Those for which it
    /// returns true are queued, with their neighbours. If there are none, the island is forgotten.
    pub fn conclude(&mut self, mut each: impl FnMut(&Constraint<T>, &mut [Line]) -> bool) {
        for index in 0..self.measured.len() {
            let constraint = &self.constraints[self.measured[index] as usize];
            let lines = &mut self.lines[constraint.lines.clone().unwrap_or_default()];
            let is_wanted = each(constraint, lines);
            lines.iter_mut().for_each(|line| line.total = 0.0);
            if is_wanted {
                self.enqueue_neighbours(self.measured[index]);
            }
        }
        if self.queue.is_empty() {
            self.measured.clear();
        }
    }

    /// Works through the queue until all has settled or the `visits` are spent.
    ///
    /// When a constraint is first reached, `measure` makes its lines. In each solve, `aim` sets their
    /// targets from the speeds at its start, and says whether the constraint takes part.
    pub fn solve(
        &mut self,
        velocities: &mut Velocities,
        visits: &mut usize,
        measure: impl Fn(&Constraint<T>, &Twelve, &mut Vec<Line>),
        aim: impl Fn(&mut [Line], &dyn Fn(&Line) -> f32) -> bool,
    ) {
        self.reached.clear();
        while let Some(number) = self.queue.pop_front() {
            let constraint = &mut self.constraints[number as usize];
            constraint.is_queued = false;
            if constraint.takes_part.is_none() {
                let (start, first) = (both(&velocities.start, constraint.rows), self.lines.len());
                if constraint.lines.is_none() {
                    measure(constraint, &start, &mut self.lines);
                    self.measured.push(number);
                }
                let lines = constraint.lines.get_or_insert(first..self.lines.len()).clone();
                constraint.takes_part =
                    Some(aim(&mut self.lines[lines], &|it| it.gradient.dot(&start)));
                self.reached.push(number);
            }
            *visits = visits.saturating_sub(1);
            let mut is_felt = false;
            let lines = constraint.lines.clone().filter(|_| constraint.takes_part == Some(true));
            for line in &mut self.lines[lines.unwrap_or_default()] {
                let wanted = line.mass * (line.target - velocities.speed(constraint, line));
                let change = max(wanted, line.least - line.impulse);
                velocities.push(constraint, line, change);
                line.impulse += change;
                is_felt |= change.abs() > line.mass * SETTLED;
            }
            if is_felt && *visits > 0 {
                self.enqueue_neighbours(number);
            }
        }
        for &number in &self.reached {
            let constraint = &mut self.constraints[number as usize];
            constraint.takes_part = None;
            constraint
                .rows
                .iter()
                .for_each(|&row| velocities.start[row as usize] = velocities.now[row as usize]);
            for line in &mut self.lines[constraint.lines.clone().unwrap_or_default()] {
                line.total += std::mem::take(&mut line.impulse);
            }
        }
    }

    /// The constraint itself is among them.
    fn enqueue_neighbours(&mut self, number: u32) {
        for row in self.constraints[number as usize].rows {
            let mut next = self.first[row as usize];
            while let Some(other) = self.constraints.get(next as usize) {
                let after = other.next[usize::from(other.rows[0] != row)];
                self.enqueue(std::mem::replace(&mut next, after));
            }
        }
    }
}
