//! What a query answers.

use crate::Link;
use tickwind_math::Point;

/// A chain of straight lines from a start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path<P> {
    /// The start, each turn, and the goal.
    pub points: Vec<P>,
    /// Each link that it takes, with the number of the point at which that starts.
    pub links: Vec<(usize, Link)>,
}

impl<P: Point> Path<P> {
    pub(crate) fn through(points: Vec<P>) -> Self {
        Self { points, links: Vec::new() }
    }

    /// In metres.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|ends| ends[0].widen().distance(ends[1].widen())).sum()
    }

    /// The point `distance` metres along it, or the goal: where to step or steer to next.
    pub fn point_at(&self, mut distance: f32) -> P {
        for ends in self.points.windows(2) {
            let (from, to) = (ends[0].widen(), ends[1].widen());
            if distance < from.distance(to) {
                return P::narrow(from.move_towards(to, distance));
            }
            distance -= from.distance(to);
        }
        self.points.last().copied().unwrap_or(P::narrow(Default::default()))
    }
}

/// Why there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoPath {
    /// The start is nowhere near a place where the agent fits.
    #[error("the start is blocked")]
    StartBlocked,
    /// The goal is nowhere near a place where the agent fits.
    #[error("the goal is blocked")]
    GoalBlocked,
    /// Nothing joins the two.
    #[error("the goal cannot be reached")]
    Unreachable,
}
