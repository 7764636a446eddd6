//! Closed forms for spheres and capsules.

use super::Gap;
use crate::geometry::nearest;
use tickwind_math::portable::{max, min};
use tickwind_math::{Vec3, vec3};

pub(super) fn sphere_capsule(centre: Vec3, radius: f32, other: f32, half_height: f32) -> Gap {
    let on_axis = vec3(0.0, centre.y.clamp(-half_height, half_height), 0.0);
    Gap::between(centre, on_axis, [radius, other], || Vec3::X)
}

pub(super) fn capsule_capsule(axis: [Vec3; 2], radius: f32, other: f32, half_height: f32) -> Gap {
    let upright = [Vec3::Y * -half_height, Vec3::Y * half_height];
    let [on_a, on_b] = nearest::between_segments(axis, upright);
    let across = || (axis[1] - axis[0]).cross(Vec3::Y).normalize_or(Vec3::X);
    Gap::between(on_a, on_b, [radius, other], across)
}

pub(super) fn sphere_box(centre: Vec3, radius: f32, half: Vec3) -> Gap {
    let beyond = centre.abs() - half;
    let axis = beyond.max_position();
    let normal = Vec3::AXES[axis] * if centre[axis] < 0.0 { -1.0 } else { 1.0 };
    if beyond[axis] > 0.0 {
        return Gap::between(centre, centre.clamp(-half, half), [radius, 0.0], || normal);
    }
    Gap { normal, distance: beyond[axis] - radius, point: Some(centre - normal * beyond[axis]) }
}

/// `None` unless the capsule is farther than `limit` beyond a face, or is nearest the box at one end
/// alone.
pub(super) fn capsule_box(axis: [Vec3; 2], radius: f32, half: Vec3, limit: f32) -> Option<Gap> {
    let beyond = axis[0].min(axis[1]).max(-axis[0].max(axis[1])) - half;
    let side = beyond.max_position();
    if beyond[side] - radius > limit {
        let normal = Vec3::AXES[side] * if axis[0][side] < 0.0 { -1.0 } else { 1.0 };
        return Some(Gap { normal, distance: beyond[side] - radius, point: Some(normal * half) });
    }
    [(axis[0], axis[1]), (axis[1], axis[0])].into_iter().find_map(|(end, other)| {
        let away = end - end.clamp(-half, half);
        let is_alone = away.dot(other - end) > 1e-3 * away.length() * other.distance(end);
        (away.length_squared() > 1e-10 && is_alone).then(|| sphere_box(end, radius, half))
    })
}

pub(super) fn sphere_triangle(centre: Vec3, radius: f32, corners: &[Vec3; 3]) -> Gap {
    let front = front_of(corners);
    let height = front.dot(centre - corners[0]);
    let normal = if height < 0.0 { -front } else { front };
    if nearest::is_over_triangle(corners, front, centre) {
        return Gap {
            normal,
            distance: height.abs() - radius,
            point: Some(centre - front * height),
        };
    }
    Gap::between(centre, nearest::on_triangle_edges(corners, centre), [radius, 0.0], || normal)
}

pub(super) fn capsule_triangle(axis: [Vec3; 2], radius: f32, corners: &[Vec3; 3]) -> Gap {
    // Most triangles that are near a capsule lie wholly beyond one of its ends.
    let along = axis[1] - axis[0];
    let (p, q, r) = (along.dot(corners[0]), along.dot(corners[1]), along.dot(corners[2]));
    if max(p, max(q, r)) < along.dot(axis[0]) {
        return sphere_triangle(axis[0], radius, corners);
    } else if min(p, min(q, r)) > along.dot(axis[1]) {
        return sphere_triangle(axis[1], radius, corners);
    }
    let front = front_of(corners);
    let heights = axis.map(|end| front.dot(end - corners[0]));
    let low = usize::from(heights[1].abs() < heights[0].abs());
    let normal = if heights[1 - low] < 0.0 { -front } else { front };
    let height = normal.dot(axis[low] - corners[0]);
    let over_face =
        Gap { normal, distance: height - radius, point: Some(axis[low] - normal * height) };
    let edges = [0, 1, 2].map(|i| [corners[i], corners[(i + 1) % 3]]);

    let crossing = || axis[0].lerp(axis[1], heights[0] / (heights[0] - heights[1]));
    if height < 0.0 && nearest::is_over_triangle(corners, front, crossing()) {
        return edges.iter().fold(over_face, |best, edge| {
            let out = past_edge(axis, radius, *edge, front);
            out.filter(|out| out.distance > best.distance).unwrap_or(best)
        });
    }
    let is_over = nearest::is_over_triangle(corners, front, axis[low]);
    if is_over && height >= 0.0 {
        return over_face;
    }
    let mut best = sphere_triangle(axis[1 - low], radius, corners);
    let near_end = is_over.then(|| sphere_triangle(axis[low], radius, corners));
    let near_edges = edges.into_iter().map(|edge| {
        let [on_axis, on_edge] = nearest::between_segments(axis, edge);
        Gap::between(on_axis, on_edge, [radius, 0.0], || normal)
    });
    for candidate in near_edges.chain(near_end) {
        if candidate.distance < best.distance {
            best = candidate;
        }
    }
    best
}

/// The way out over one edge, for an axis that pierces the triangle.
fn past_edge(axis: [Vec3; 2], radius: f32, edge: [Vec3; 2], front: Vec3) -> Option<Gap> {
    let along = edge[1] - edge[0];
    let across = (axis[1] - axis[0]).cross(along).try_normalize()?;
    let normal = if across.dot(along.cross(front)) < 0.0 { -across } else { across };
    let point = Some(nearest::between_segments(axis, edge)[1]);
    Some(Gap { normal, distance: normal.dot(axis[0] - edge[0]) - radius, point })
}

fn front_of(&[a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or(Vec3::Y)
}
