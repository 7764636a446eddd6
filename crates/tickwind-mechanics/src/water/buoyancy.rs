//! Lift and drag, summed over the wet part of each triangle of a body.
//!
//! The lift is the weight of the column of water over each, which by the divergence theorem adds up to that of
//! the displaced volume. All damping is implicit and vanishes at rest, so the draught is Archimedes' under any load.

use super::hull::Hull;
use super::{Surface, Water, seconds};
use crate::free_body::FreeBody;
use tickwind_ecs::Entity;
use tickwind_math::portable::max;
use tickwind_math::{DVec3, Mat3, Vec3, vec2, vec3};
use tickwind_physics::{BodyKind, BodyRef, Filter};
use tickwind_sim::Predicted;

/// A face that meets the water head on is pressed by the density times these: a speed in m/s, and a share of its
/// own. Together, a body's front and back then have a drag coefficient of about 0.8.
const FORM_DRAG: (f32, f32) = (0.15, 0.2);
/// The same along a face.
const SKIN_DRAG: (f32, f32) = (0.02, 0.004);
/// The share of critical damping in bobbing and rolling, which stands for the waves that they make.
const BOBBING: f32 = 0.3;

pub(super) fn float(game: &mut Predicted) {
    let mut waters = game.query::<(Entity, &Water)>();
    let waters: Vec<_> =
        waters.iter().map(|(entity, it)| (entity, *it, it.surface_at(seconds(game)))).collect();
    if waters.is_empty() {
        return;
    }
    let mut corners = Vec::new();
    for body in game
        .physics()
        .awake_bodies()
        .filter(|it| it.kind() == BodyKind::Dynamic && !it.is_character())
    {
        let (centre, lowest) = (body.centre_of_mass(), body.bounds().0.y);
        let wets = |water: &Water| {
            lowest < water.surface.y + f64::from(water.waves.height / 2.0)
                && water.is_around(centre)
        };
        let Some(((source, water, surface), entity)) =
            waters.iter().find(|it| wets(&it.1)).zip(game.entity_of(body.id()))
        else {
            continue;
        };
        let Some(mut free) = FreeBody::of(game, entity) else { continue };
        let wet =
            Wetting::of(&Hull::of(game, body.shape()), body, &free, (water, surface), &mut corners);
        wet.push(&mut free, water, game.dt());
        if surface.sines.is_some() && corners.iter().any(|it| it.1 < 0.0) && wet.volume > 0.0 {
            game.wake(entity);
        }
        free.apply(game, entity);
        crate::support::note(game, entity, *source);
    }
}

/// Water that rises, drains or is stirred wakes all that is in it.
pub(super) fn wake_on_change(game: &mut Predicted) {
    for (source, water) in game.query::<(Entity, &Water)>().changed::<Water>().iter() {
        let half = vec3(water.half_size.x, 0.0, water.half_size.y).as_dvec3();
        let (low, high) = (
            water.surface - half - DVec3::Y * f64::from(water.depth),
            water.surface + half + DVec3::Y * f64::from(water.waves.height),
        );
        let wake =
            |body: BodyRef<'_>| game.entity_of(body.id()).into_iter().for_each(|it| game.wake(it));
        game.physics().bodies_in_box(low, high, &Filter::default().without(BodyKind::Static), wake);
        crate::support::wake_those_on(game, source);
    }
}

/// Sums over a body's wet surface, for each kg/m³ of the water.
struct Wetting {
    volume: f32,
    /// The volume's first moment about the centre of mass.
    moment: Vec3,
    /// The area that the surface cuts out of the body, and its second moments along X and Z.
    waterplane: f32,
    spread: Vec3,
    /// The force for each m/s, and the torque for each rad/s.
    drag: Mat3,
    spin_drag: Mat3,
}

impl Wetting {
    /// `corners` is left with each corner's arm and depth.
    fn of(
        hull: &Hull,
        body: BodyRef<'_>,
        free: &FreeBody,
        (water, surface): (&Water, &Surface),
        corners: &mut Vec<(Vec3, f32)>,
    ) -> Self {
        let (turn, centre, offset) = (
            Mat3::from_quat(body.pose().rotation),
            body.mass_properties().centre,
            (free.centre - water.surface).as_vec3(),
        );
        corners.clear();
        corners.extend(hull.corners.iter().map(|&corner| {
            let arm = turn * (corner - centre);
            (arm, surface.rise(vec2(offset.x + arm.x, offset.z + arm.z)) - offset.y - arm.y)
        }));
        let mut wet = Self {
            volume: 0.0,
            moment: Vec3::ZERO,
            waterplane: 0.0,
            spread: Vec3::ZERO,
            drag: Mat3::ZERO,
            spin_drag: Mat3::ZERO,
        };
        for triangle in &hull.triangles {
            clip(triangle.map(|at| corners[at]), |part| wet.add(part, free, water.current));
        }
        wet
    }

    fn add(
        &mut self,
        [(a, at_a), (b, at_b), (c, at_c)]: [(Vec3, f32); 3],
        body: &FreeBody,
        current: Vec3,
    ) {
        let facing = (b - a).cross(c - a) / 2.0;
        let (area, depth, middle) =
            (facing.length(), (at_a + at_b + at_c) / 3.0, (a + b + c) / 3.0);
        if area == 0.0 {
            return;
        }
        self.volume -= facing.y * depth;
        self.moment -=
            (a * at_a + b * at_b + c * at_c + middle * (9.0 * depth)) * (facing.y / 12.0);
        self.waterplane -= facing.y;
        self.spread -= (a * a + b * b + c * c + middle * middle * 9.0) * (facing.y / 12.0);

        let (normal, flow) = (facing / area, body.velocity_at(middle) - current);
        let form = area * (FORM_DRAG.0 + FORM_DRAG.1 * flow.dot(normal).abs());
        let (skin, lever) =
            (area * (SKIN_DRAG.0 + SKIN_DRAG.1 * flow.length()), middle.cross(normal));
        self.drag += outer(normal) * form + Mat3::IDENTITY * skin;
        self.spin_drag +=
            outer(lever) * form + (Mat3::IDENTITY * middle.length_squared() - outer(middle)) * skin;
    }

    fn push(&self, body: &mut FreeBody, water: &Water, dt: f32) {
        let (weight, thickness) =
            (water.density * body.gravity.length(), water.density * water.drag);
        let damping = |stiffness: f32, response: f32| {
            let stiffness = max(stiffness, 0.0) * weight;
            2.0 * BOBBING * (stiffness / max(response, 1e-12)).sqrt() + stiffness * dt
        };
        let (inertia, spread) = (body.inverse_inertia, self.spread);
        let heave = Mat3::from_diagonal(Vec3::Y * damping(self.waterplane, body.inverse_mass));
        let roll = Mat3::from_diagonal(vec3(
            damping(spread.z, inertia.x_axis.x),
            0.0,
            damping(spread.x, inertia.z_axis.z),
        ));
        // By backward Euler, so that however light the body is, the water can at most stop it.
        let resisted = |drag: Mat3, response: Mat3, velocity: Vec3| {
            (Mat3::IDENTITY + drag * response * dt).inverse() * (drag * velocity * -dt)
        };
        let impulse = resisted(
            self.drag * thickness + heave,
            Mat3::IDENTITY * body.inverse_mass,
            body.linear - water.current,
        );
        let moment = resisted(self.spin_drag * thickness + roll, inertia, body.angular);
        body.push(Vec3::ZERO, impulse + Vec3::Y * (weight * self.volume * dt));
        body.twist(moment + self.moment.cross(Vec3::Y) * (weight * dt));
    }
}

fn outer(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// Gives the triangles that make up the part of one whose depth is positive.
fn clip(mut corners: [(Vec3, f32); 3], mut each: impl FnMut([(Vec3, f32); 3])) {
    let wet = corners.iter().filter(|it| it.1 > 0.0).count();
    let odd_one = corners.iter().position(|it| (it.1 > 0.0) == (wet == 1));
    corners.rotate_left(odd_one.unwrap_or(0));
    let [a, b, c] = corners;
    let crossing = |to: (Vec3, f32)| (a.0.lerp(to.0, a.1 / (a.1 - to.1)), 0.0);
    match wet {
        0 => {}
        1 => each([a, crossing(b), crossing(c)]),
        2 => [[crossing(b), b, c], [crossing(b), c, crossing(c)]].into_iter().for_each(each),
        _ => each(corners),
    }
}
