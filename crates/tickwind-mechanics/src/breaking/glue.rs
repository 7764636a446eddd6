//! Structures of separate bodies.

use tickwind_ecs::{Entity, Parent};
use tickwind_math::{DVec3, Pose};
use tickwind_physics::{BodyKind, Filter};
use tickwind_sim::{Authority, Joint};

/// Bodies that are within this many metres are glued, unless they meet only at an edge.
const GAP: f32 = 0.02;

/// Joins each of these dynamic bodies, as they stand, to those of them and to the fixed bodies that it touches. A
/// joint breaks beyond `force` newtons or `torque` N·m, so the structure bears what it can, and falls when its support goes.
///
/// Gives the joints' entities. Each is a child of one of its bodies.
pub fn glue(game: &mut Authority, bodies: &[Entity], force: f32, torque: f32) -> Vec<Entity> {
    game.settle_bodies();
    let (mut joints, mut hits, mut sorted) = (Vec::new(), Vec::new(), bodies.to_vec());
    sorted.sort_unstable();
    for &entity in &sorted {
        let Some(body) = game.body(entity) else { continue };
        hits.clear();
        game.physics()
            .near(body.shape(), body.pose(), GAP)
            .filter(&Filter::default().excluding(body.id()))
            .all(&mut hits);
        hits.sort_by_key(|hit| hit.body);
        hits.dedup_by_key(|hit| hit.body);
        for hit in &hits {
            let Some((other, solid)) = game.entity_of(hit.body).zip(game.physics().body(hit.body))
            else {
                continue;
            };
            if solid.kind() == BodyKind::Static
                || (other > entity && sorted.binary_search(&other).is_ok())
            {
                // The middle of where their boxes meet, since the point that was found may be any corner of it.
                let (own, its) = (body.bounds(), solid.bounds());
                let (low, high) = (own.0.max(its.0), own.1.min(its.1));
                let (seam, wide) =
                    (low.midpoint(high), (high - low).cmpgt(DVec3::splat(GAP.into())));
                if wide.bitmask().count_ones() < 2 {
                    continue;
                }
                let [a, b]: [Pose; 2] = [body.pose(), solid.pose()];
                let joint = Joint::fixed(entity, a.to_local(seam), other, b.to_local(seam));
                let joint = joint
                    .turned(a.rotation.conjugate(), b.rotation.conjugate())
                    .breakable(force, torque);
                joints.push(game.spawn_later((joint, Parent(entity), Pose::IDENTITY)));
            }
        }
    }
    joints
}
