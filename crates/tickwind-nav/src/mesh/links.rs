//! Ways from one place on a mesh to another that are not by walking.

use super::ground::{Ground, Place};
use std::collections::BTreeSet;
use tickwind_math::Vec3;
use tickwind_math::portable::max;

/// How a [`Link`] is crossed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// Through the air.
    #[default]
    Jump,
    /// By walking off an edge.
    Drop,
    /// By walking, once it has been opened.
    Door,
    /// In a way that only the game knows, such as a ladder or a lift.
    Other,
}

/// A way from one place to another, in that direction alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Where it starts. The [`nearest`](super::NavMesh::nearest) place is taken.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// How it is crossed.
    pub kind: LinkKind,
    /// Paths take it to be this many metres longer than it is. 1 unless set.
    pub penalty: f32,
    /// Whatever tells it from others. Those that baking finds have none.
    pub id: Option<u32>,
}

impl Link {
    /// A link with no id.
    pub fn new(kind: LinkKind, from: Vec3, to: Vec3) -> Self {
        Self { from, to, kind, penalty: 1.0, id: None }
    }
}

/// A link with its ends on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Joined {
    pub link: Link,
    pub ends: [Place; 2],
    /// In cells.
    pub cost: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    /// In order of the polygon that they start in.
    pub all: Vec<Joined>,
    /// The regions that each leads from and to.
    regions: BTreeSet<(u32, u32)>,
}

impl Links {
    /// Those that baking has found.
    pub fn found(ground: &Ground) -> Self {
        let leaps = ground.tiles.values().flat_map(|tile| &tile.1.leaps).filter_map(|leap| {
            let ends = [ground.floor(leap.ends[0])?, ground.floor(leap.ends[1])?];
            Some((Link::new(leap.kind, Vec3::ZERO, Vec3::ZERO), ends))
        });
        Self::default().with(ground, leaps)
    }

    pub fn with(mut self, ground: &Ground, more: impl Iterator<Item = (Link, [Place; 2])>) -> Self {
        for (link, ends) in more {
            let [from, to] = ends.map(|end| ground.in_world(end));
            let extra = (max(link.penalty, 0.0) + (to.y - from.y).abs()) / ground.agent.cell;
            let cost = ends[0].at.distance(ends[1].at) + f64::from(extra);
            self.all.push(Joined { link: Link { from, to, ..link }, ends, cost });
            self.regions.insert((ground.region(ends[0]), ground.region(ends[1])));
        }
        self.all.sort_by_key(|joined| joined.ends[0].polygon);
        self
    }

    /// The numbers of those that start in a polygon.
    pub fn out_of(&self, polygon: u32) -> std::ops::Range<usize> {
        let before = |limit| self.all.partition_point(|joined| joined.ends[0].polygon < limit);
        before(polygon)..before(polygon + 1)
    }

    /// Whether there is a way from one region to another.
    pub fn joins(&self, from: u32, to: u32) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(region) = pending.pop() {
            if region == to {
                return true;
            }
            let next = self.regions.range((region, 0)..=(region, u32::MAX)).map(|ends| ends.1);
            pending.extend(next.filter(|&next| seen.insert(next)));
        }
        false
    }
}
