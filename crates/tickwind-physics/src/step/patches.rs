//! From a pair of bodies to the patches where their convex pieces touch.

use super::surfaces;
use crate::BodyKind;
use crate::body::Body;
use crate::contact::Pair;
use crate::geometry::quad::lanes;
use crate::geometry::{Aabb, Frame, nearest};
use crate::narrow::{
    self, Approach, CONTACT_MARGIN, Manifold, ManifoldPoint, Search, Sheet, Touch,
};
use crate::shape::{Convex, Part, PartId};
use crate::store::{Slot, Store};
use tickwind_math::Vec3;
use tickwind_math::portable::min;

/// A clearance is less than the gap by this many metres, and by this share of the bodies' sizes.
const SPARE: f32 = 0.002;
const ROUNDING: f32 = 1e-5;
/// No longer gap is trusted, in metres, since errors that are relative to it would outgrow those.
const MAX_CLEARANCE: f32 = 1.0;

/// Where one piece of the owner touches one piece of another body.
#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    pub other: Slot,
    pub parts: [PartId; 2],
    /// Along the world's axes, from the owner's origin.
    pub touch: Touch,
    /// Whether it lies on the faces of gentle triangles, where there is no seam to catch on.
    pub is_gentle: bool,
}

/// Appends the pair's patches in the order of their parts. `seed` is its last normal, or zero.
/// Returns a [clearance](crate::broad::Neighbours::clearance).
pub(super) fn find(store: &Store, pair: &Pair, seed: Vec3, patches: &mut Vec<Patch>) -> f32 {
    let [a, b] = pair.slots.map(|slot| &store.bodies[slot]);
    let [from_a, from_b] = pair.slots.map(|slot| &store.broad[slot]);
    let mut travel = from_a.travel - from_b.travel;
    if b.def().kind != BodyKind::Static && !a.def().ccd && !b.def().ccd {
        // Without `ccd`, moving bodies look only a short way ahead of themselves.
        let size = min(a.shape().inner_radius(), b.shape().inner_radius());
        travel = travel.clamp_length_max(CONTACT_MARGIN + size);
    }
    let approach = Approach { travel, swing: from_a.swing + from_b.swing, seed };
    let first = patches.len();
    let gap = touching_parts(a, b, pair.slots[1], &approach, patches);
    if a.def().one_way || b.def().one_way {
        let passes = |patch: &mut Patch| !surfaces::is_solid([a, b], patch, seed != Vec3::ZERO);
        patches.extract_if(first.., passes).for_each(drop);
    }
    patches[first..].sort_unstable_by_key(|patch| patch.parts);
    min(gap, MAX_CLEARANCE) - SPARE - ROUNDING * (a.traits.reach + b.traits.reach)
}

/// Whether a dynamic body and another would have a contact if both stood still.
pub(crate) fn are_near(store: &Store, dynamic: Slot, other: Slot) -> bool {
    let (a, b, mut patches) = (&store.bodies[dynamic], &store.bodies[other], Vec::new());
    touching_parts(a, b, other, &Approach::default(), &mut patches);
    !patches.is_empty()
}

/// Returns no more than the gap between the bodies, which is zero unless that is learnt on the way.
#[inline]
fn touching_parts(
    a: &Body,
    b: &Body,
    other: Slot,
    approach: &Approach,
    found: &mut Vec<Patch>,
) -> f32 {
    let frames = || {
        let own = Frame::new(Vec3::ZERO, a.motion.pose.rotation);
        (own, Frame::seen_from(&b.motion.pose, a.motion.pose.position))
    };
    if let (Some(convex), Some(piece)) = (a.shape().convex(), b.shape().convex()) {
        let apart = (a.motion.pose.position - b.motion.pose.position).as_vec3();
        if approach.seed == Vec3::ZERO && are_out_of_reach([&convex, &piece], apart, approach) {
            return apart.length() - convex.outer_radius() - piece.outer_radius();
        }
        let (frame_a, frame_b) = frames();
        let own = Part { id: PartId::default(), convex, frame: frame_a };
        let meeting = Meeting::new(&own, 0, frame_b, approach);
        return meeting.patch(b, other, PartId::default(), &piece, found);
    }
    let (frame_a, frame_b) = frames();
    let margin = CONTACT_MARGIN + approach.swing;
    let mut test = |own: Part| {
        let mut meeting = Meeting::new(&own, u32::MAX, frame_b, approach);
        let around = own.convex.bounds(&meeting.local).swept(meeting.approach.travel).grown(margin);
        let mesh = b.shape().as_mesh().map(|(mesh, scale)| {
            (mesh, scale, Aabb { min: around.min / scale, max: around.max / scale })
        });
        if mesh.is_some_and(|(mesh, _, unscaled)| mesh.is_under(&unscaled)) {
            return;
        }
        if let Some(patch) =
            b.shape().has_ground().then(|| buried(&own, b, other, &frame_b)).flatten()
        {
            return found.push(patch);
        }
        let reach = own.convex.outer_radius() + margin + 0.5 * approach.travel.length();
        let is_clear = |Meeting { local, approach, .. }: &Meeting, piece: &Convex| match piece {
            Convex::Triangle { corners } => {
                nearest::is_clear_of_triangle(corners, local.origin + approach.travel * 0.5, reach)
            }
            _ => are_out_of_reach([&own.convex, piece], local.origin, approach),
        };
        if let Some((mesh, scale, unscaled)) = mesh {
            let merges = !b.shape().has_materials();
            let mut sheet = Sheet::new(&own.convex, meeting.local, meeting.approach, scale, merges);
            mesh.tiles_near(&unscaled, |tile, near| {
                for lane in lanes(sheet.take(tile, near)) {
                    let (triangle, piece) = (tile.triangle(lane), tile.piece(lane, scale));
                    meeting.patch(b, other, PartId { child: 0, triangle }, &piece, found);
                }
            });
            for (triangle, touch) in sheet.touches() {
                let parts = [own.id, PartId { child: 0, triangle }];
                meeting.place(
                    &mut found.push_mut(Patch { other, parts, touch, is_gentle: true }).touch,
                );
            }
            return;
        }
        b.shape().parts_near(&around, &frame_b, &mut |Part { id, convex: piece, frame }| {
            if meeting.child != id.child {
                meeting = Meeting::new(&own, id.child, frame, approach);
            }
            if !is_clear(&meeting, &piece) {
                meeting.patch(b, other, id, &piece, found);
            }
        });
    };
    if a.shape().convex().is_some() {
        test(a.shape().part(PartId::default(), &frame_a));
        return 0.0;
    }
    let around_b = b.shape().bounds(&frame_a.local_frame(&frame_b));
    let around_b = around_b.swept(frame_a.local_vector(-approach.travel)).grown(margin);
    a.shape().parts_near(&around_b, &frame_a, &mut test);
    0.0
}

/// Whether the balls around two pieces, whose origins are `apart`, stay clear of each other.
#[inline]
fn are_out_of_reach([a, b]: [&Convex; 2], apart: Vec3, approach: &Approach) -> bool {
    let reach = a.outer_radius() + b.outer_radius() + CONTACT_MARGIN + approach.swing;
    nearest::on_segment([apart, apart + approach.travel], Vec3::ZERO).length_squared()
        > reach * reach
}

/// What lifts a piece whose centre is under a heightfield, if it reaches the surface. A capsule
/// has a centre at each end.
fn buried(own: &Part, body: &Body, other: Slot, frame: &Frame) -> Option<Patch> {
    let centre = own.frame.point(match own.convex {
        Convex::Capsule { .. } => own.convex.support(own.frame.local_vector(-frame.basis.y_axis)),
        _ => own.convex.inner_ball().0,
    });
    let (id, up, depth) = body.shape().ground_above(frame.local_point(centre))?;
    let normal = frame.basis * up;
    let [below, above] =
        [-normal, normal].map(|way| way.dot(own.convex.extreme(&own.frame, way) - centre));
    let points =
        [ManifoldPoint { position: centre, separation: -depth - below }].into_iter().collect();
    let manifold = Manifold { normal, points, on_surface: true, curved: false };
    let touch = Touch { manifold, ..Touch::default() };
    (above > depth).then_some(Patch { other, parts: [own.id, id], touch, is_gentle: false })
}

/// One piece of the owner, as seen from one child of the other body. A mesh's triangles share this.
struct Meeting<'a> {
    own: &'a Part<'a>,
    child: u32,
    /// Of that child, from the owner's origin.
    frame: Frame,
    /// Of the owner's piece, in that frame.
    local: Frame,
    approach: Approach,
}

impl<'a> Meeting<'a> {
    #[inline]
    fn new(own: &'a Part<'a>, child: u32, frame: Frame, approach: &Approach) -> Self {
        let (travel, seed) =
            (frame.local_vector(approach.travel), frame.local_vector(approach.seed));
        let (local, approach) =
            (frame.local_frame(&own.frame), Approach { travel, seed, ..*approach });
        Self { own, child, frame, local, approach }
    }

    /// Adds the patch with one of the other body's pieces, if they touch. Returns no more than their gap.
    #[inline]
    fn patch(
        &self,
        body: &Body,
        other: Slot,
        id: PartId,
        piece: &Convex,
        found: &mut Vec<Patch>,
    ) -> f32 {
        let (Self { own, local, approach, .. }, wings) = (self, || body.shape().wings(id));
        let patch = found.push_mut(Patch { other, parts: [own.id, id], ..Patch::default() });
        if let Err(gap) =
            narrow::touch(&own.convex, local, piece, approach, wings, &mut patch.touch)
        {
            found.pop();
            return gap;
        }
        self.place(&mut patch.touch);
        0.0
    }

    /// Turns a touch from the child's frame to the owner's origin and the world's axes.
    #[inline]
    fn place(&self, Touch { manifold, advance, .. }: &mut Touch) {
        let Self { own, frame, local, .. } = self;
        manifold.normal = frame.basis * manifold.normal;
        for point in &mut manifold.points {
            point.position =
                frame.basis * (point.position - *advance - local.origin) + own.frame.origin;
        }
        *advance = frame.basis * *advance;
    }
}

/// Whether any piece of a sensor overlaps any piece of another body.
pub(super) fn overlaps(sensor: &Body, other: &Body) -> bool {
    let (own, frame) = (
        Frame::new(Vec3::ZERO, sensor.motion.pose.rotation),
        Frame::seen_from(&other.motion.pose, sensor.motion.pose.position),
    );
    sensor.shape().solid_parts(&own).any(|own| {
        let mut found = false;
        let bounds = own.convex.bounds(&frame.local_frame(&own.frame));
        other.shape().parts_near(&bounds, &frame, &mut |part| {
            let placed = part.frame.local_frame(&own.frame);
            found = found
                || narrow::gap(&own.convex, &placed, &part.convex, Search::within(0.0)).distance
                    < 0.0;
        });
        found
    })
}
