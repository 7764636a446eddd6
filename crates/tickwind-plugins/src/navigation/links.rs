//! Links that a game or a level places.

use crate::PresentScene;
use tickwind_ecs::{Component, Entity};
use tickwind_math::{Pose, Vec3};
use tickwind_nav::{Link, LinkKind};
use tickwind_sim::Observer;
use tickwind_wire::Data;

/// How a [`NavLink`] is crossed.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Crossing {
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

/// Joins two places of every navigation mesh. They are in the frame of its entity's [`Pose`], so put
/// it on one that stands still, and not on a door's leaf.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavLink {
    /// How it is crossed.
    pub crossing: Crossing,
    /// One end, on the ground. A metre along +Z unless set.
    pub from: Vec3,
    /// The other. A metre along −Z unless set.
    pub to: Vec3,
    /// Whether it also leads back. True unless set.
    pub both_ways: bool,
    /// Whether paths may take it. Changing this bakes nothing. True unless set.
    pub is_open: bool,
    /// Paths take it to be this many metres longer than it is. 1 unless set.
    pub penalty: f32,
    /// A door's doorway is shut to walking for this many metres across its middle, so that the link
    /// is the only way through. 2 unless set.
    pub width: f32,
}

impl Default for NavLink {
    fn default() -> Self {
        Self::new(Crossing::Jump, Vec3::Z, Vec3::NEG_Z)
    }
}

impl NavLink {
    /// An open one that leads both ways.
    pub const fn new(crossing: Crossing, from: Vec3, to: Vec3) -> Self {
        Self { crossing, from, to, both_ways: true, is_open: true, penalty: 1.0, width: 2.0 }
    }

    /// A doorway of this width, on the floor at its entity and walked through along Z.
    pub fn door(width: f32) -> Self {
        Self { crossing: Crossing::Door, width, ..Self::default() }
    }
}

impl From<LinkKind> for Crossing {
    fn from(kind: LinkKind) -> Self {
        match kind {
            LinkKind::Jump => Self::Jump,
            LinkKind::Drop => Self::Drop,
            LinkKind::Door => Self::Door,
            _ => Self::Other,
        }
    }
}

/// Each link, with its ends in the world's frame.
fn placed(game: &Observer) -> Vec<(Entity, NavLink)> {
    let mut links = game.query::<(Entity, &NavLink)>();
    let placed = links.iter().map(|(entity, link)| {
        let pose = game.scene().pose(entity).unwrap_or(Pose::IDENTITY);
        let [from, to] = [link.from, link.to].map(|end| pose.to_world(end).as_vec3());
        (entity, NavLink { from, to, ..*link })
    });
    placed.collect()
}

/// Those that paths may take. Each has its entity's index as its id.
pub(super) fn open(game: &Observer) -> Vec<Link> {
    let mut open = Vec::new();
    for (entity, it) in placed(game).into_iter().filter(|link| link.1.is_open) {
        let kind = match it.crossing {
            Crossing::Jump => LinkKind::Jump,
            Crossing::Drop => LinkKind::Drop,
            Crossing::Door => LinkKind::Door,
            Crossing::Other => LinkKind::Other,
        };
        for (from, to) in
            [(it.from, it.to)].into_iter().chain(it.both_ways.then_some((it.to, it.from)))
        {
            let mut link = Link::new(kind, from, to);
            (link.penalty, link.id) = (it.penalty, Some(entity.index()));
            open.push(link);
        }
    }
    open
}

/// The triangles that shut each doorway.
pub(super) fn doorways(game: &Observer) -> Vec<[Vec3; 3]> {
    const HEIGHT: Vec3 = Vec3::new(0.0, 2.0, 0.0);
    let doors = placed(game).into_iter().filter(|link| link.1.crossing == Crossing::Door);
    let screens = doors.flat_map(|(_, NavLink { from, to, width, .. })| {
        let across = (to - from).cross(Vec3::Y).normalize_or_zero() * width / 2.0;
        let [left, right] = [-across, across].map(|aside| from.midpoint(to) + aside);
        [[left, right, right + HEIGHT], [left, right + HEIGHT, left + HEIGHT]]
    });
    screens.collect()
}
