//! Finds where an agent can drop off an edge, jump a gap or jump up, by looking straight out from
//! each edge of the ground.

use super::floors::{Floors, SIDES};
use super::voxels::Voxels;
use super::{Agent, LinkKind};
use tickwind_math::glam::IVec2;
use tickwind_math::portable::max;

/// Along a straight edge, there is one about every this many metres.
const SPACING: f32 = 1.5;

/// A link that baking has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leap {
    /// The cell and height of its start and its end.
    pub ends: [(IVec2, f32); 2],
    pub kind: LinkKind,
}

/// How many cells one can span. 0 if the agent makes none.
pub(super) fn reach(agent: &Agent) -> i32 {
    let leaps = [agent.max_drop, agent.max_gap, agent.max_jump].iter().any(|&most| most > 0.0);
    if leaps { 2 * agent.cells(agent.radius) + agent.cells(agent.max_gap) + 3 } else { 0 }
}

/// Those that start or end along one side of a rectangle. `surfaces` are the floors before erosion.
pub(super) fn from_edge(
    voxels: &Voxels,
    surfaces: &Floors,
    floors: &Floors,
    edge: &[u32],
    side: usize,
    agent: &Agent,
) -> Vec<Leap> {
    let is_shut = |floor: &u32| floors.all[*floor as usize].links[side].is_none();
    let shut = edge
        .chunk_by(|a, b| is_shut(a) == is_shut(b))
        .filter(|run| is_shut(&run[0]) && reach(agent) > 0);
    let mut found = Vec::new();
    for part in shut.flat_map(|run| run.chunks(agent.cells(SPACING) as usize)) {
        let floor = &floors.all[part[part.len() / 2] as usize];
        let start = (floor.at, floor.height);
        let Some((end, gap)) = landing(voxels, surfaces, floors, start, side, agent) else {
            continue;
        };
        let (fall, is_gap) = (start.1 - end.1, gap > 2);
        if is_gap && gap > agent.cells(agent.max_gap) {
            continue;
        }
        if fall <= max(agent.max_drop, agent.rise()) {
            found.push(Leap {
                ends: [start, end],
                kind: if is_gap { LinkKind::Jump } else { LinkKind::Drop },
            });
        }
        if fall > agent.rise() && fall <= agent.max_jump {
            found.push(Leap { ends: [end, start], kind: LinkKind::Jump });
        }
    }
    found
}

/// The first floor out from `start`, no higher than it, that cannot be walked to in that line; and
/// how many cells of the way had nothing to land on.
fn landing(
    voxels: &Voxels,
    surfaces: &Floors,
    floors: &Floors,
    (from, height): (IVec2, f32),
    side: usize,
    agent: &Agent,
) -> Option<((IVec2, f32), i32)> {
    let (across, half_width) = (SIDES[(side + 1) % 4], (agent.radius / agent.cell) as i32);
    let (knee, head) = (height + agent.rise(), height + agent.height);
    let lowest = height - max(max(agent.max_drop, agent.max_jump), agent.rise());
    let mut walked =
        surfaces.over(from).find(|&floor| surfaces.all[floor as usize].height == height);
    let mut gap = 0;
    for at in (1..=reach(agent)).map(|step| from + SIDES[side] * step) {
        if !(-half_width..=half_width).all(|aside| voxels.is_clear(at + across * aside, knee, head))
        {
            return None;
        }
        walked = walked.and_then(|floor| surfaces.all[floor as usize].links[side]);
        // A floor that is open to the air above.
        let top_of = |floors: &Floors| {
            let mut over = floors.over(at).map(|floor| floors.all[floor as usize]);
            over.find(|floor| (lowest..=knee).contains(&floor.height) && floor.ceiling >= head)
        };
        if let Some(floor) = top_of(floors) {
            return walked.is_none().then_some(((at, floor.height), gap));
        }
        gap += i32::from(walked.is_none() && top_of(surfaces).is_none());
    }
    None
}
