//! The last line of defence against tunnelling.
//!
//! Contacts already stop the motion that was expected when the step began. But a body can be struck
//! within the step, or pressed by something far heavier. So a small ball at the heart of each of its
//! pieces is swept along the path that it really took, and is never let through a static surface.

use super::Rules;
use crate::body::{Body, Motion};
use crate::geometry::{Aabb, Frame};
use crate::narrow;
use crate::shape::{Convex, PartId};
use crate::solver::Solver;
use crate::store::{Slot, Store};
use crate::{BodyId, BodyKind};
use tickwind_math::{DVec3, Vec3};

/// The swept ball's radius, as a share of the piece's inner radius.
const HEART: f32 = 0.25;
/// How many surfaces a held-back body may slide along before it just stops.
const MAX_SLIDES: usize = 3;

struct Blocked {
    /// The share of the path that was free.
    free: f32,
    by: (BodyId, PartId),
    normal: Vec3,
    /// The part of the path that would have gone into the surface, in metres.
    excess: f32,
}

/// Corrects `new`, the motion that the solver found for a dynamic body.
#[inline]
pub(super) fn hold_back(
    store: &Store,
    solver: &Solver,
    rules: Rules,
    slot: Slot,
    new: &mut Motion,
) {
    let (body, row) = (&store.bodies[slot], store.broad[slot].row);
    let solved = solver.result(row);
    let swing = if body.shape().convex().is_some() { 0.0 } else { solved.swing };
    let risk = solved.shift.length() + swing + solver.depth_in_fixed(row);
    if risk < 2.0 * HEART * body.shape().inner_radius() || body.def().custom_contacts {
        return;
    }
    for slides in 0..=MAX_SLIDES {
        let Some(blocked) = first_block(store, solver, rules, slot, new) else { return };
        new.disturbed = true;
        if slides == MAX_SLIDES {
            new.pose = body.motion.pose;
        } else {
            new.pose.position += (blocked.normal * blocked.excess).as_dvec3();
        }
    }
}

#[inline(never)]
fn first_block(
    store: &Store,
    solver: &Solver,
    rules: Rules,
    own: Slot,
    new: &Motion,
) -> Option<Blocked> {
    let body = &store.bodies[own];
    let origin = body.motion.pose.position;
    let (before, after) =
        (Frame::seen_from(&body.motion.pose, origin), Frame::seen_from(&new.pose, origin));
    let mut first: Option<Blocked> = None;
    for (from, to) in body.shape().solid_parts(&before).zip(body.shape().solid_parts(&after)) {
        let (centre, inner) = from.convex.inner_ball();
        let (start, end, radius) =
            (from.frame.point(centre), to.frame.point(centre), HEART * inner);
        let bounds = Aabb::of_points([start, end]).grown(radius).placed(origin);
        let visit = |slot: Slot| {
            let (other, proxy) = (&store.bodies[slot], &store.broad[slot]);
            let is_solid =
                !(other.def().one_way || other.def().custom_contacts || body.def().one_way);
            let swept = is_solid && (other.def().kind == BodyKind::Static || body.def().ccd);
            if !swept || slot == own || !proxy.swept.overlaps(&bounds) || !rules.allow([own, slot])
            {
                return;
            }
            let carried = if proxy.active { solver.result(proxy.row).shift } else { Vec3::ZERO };
            sweep_ball(other, origin, start, end - start - carried, radius, &mut first);
        };
        match body.def().ccd {
            true => store.broad.near(&bounds, visit),
            false => store.broad.still_overlapping(&bounds, visit),
        }
    }
    first
}

fn sweep_ball(
    other: &Body,
    origin: DVec3,
    start: Vec3,
    path: Vec3,
    radius: f32,
    first: &mut Option<Blocked>,
) {
    let Some(direction) = path.try_normalize() else { return };
    let (frame, length) = (Frame::seen_from(&other.motion.pose, origin), path.length());
    let bounds = Aabb::of_points([start, start + path].map(|end| frame.local_point(end)));
    other.shape().parts_near(&bounds.grown(radius), &frame, &mut |part| {
        let id = part.id;
        let (ball, heading) =
            (Frame::at(part.frame.local_point(start)), part.frame.local_vector(direction));
        let hit =
            narrow::cast(&Convex::Sphere { radius }, &ball, &part.convex, heading, length, 0.0);
        // A heart that is already inside was put there, and is left to the contacts. So is
        // one that is coming up out of the ground.
        let Some((distance, gap)) = hit.filter(|(_, gap)| gap.distance > -radius) else { return };
        if other.shape().is_ground(id)
            && other.shape().ground_above(frame.local_point(start)).is_some()
        {
            return;
        }
        let (free, by, normal) = (distance / length, (other.id, id), part.frame.basis * gap.normal);
        let excess = -path.dot(normal) * (1.0 - free);
        if excess > 0.01 * radius
            && first.as_ref().is_none_or(|old| (free, by) < (old.free, old.by))
        {
            *first = Some(Blocked { free, by, normal, excess });
        }
    });
}
