//! The solver's copy of the active bodies, and their integration in lanes.

use super::lanes::{Float, Rotation, Symmetric, Twist, Vector};
use super::lanes::{inverse, min, splat};
use super::rows::{Row, read_block, to_rows, write_block};
use super::{MAX_SPEED, MAX_TURN};
use crate::Settings;
use crate::body::Body;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use std::cell::Cell;
use std::ops::Range;
use tickwind_math::{Mat3, Quat, Vec3};

/// Each body has a row in each of these tables. A pass touches only the tables that it needs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Table {
    /// Linear velocity, nothing, angular velocity, nothing.
    Velocity,
    /// Since the step began: the centre's shift, the farthest point's arc, the sum of the turns.
    Shift,
    /// The rotation now, the inverse mass on each axis, and the reach.
    Rotation,
    /// The inverse inertia about the world's axes. Only joints need it kept up after the start.
    InverseInertia,
    /// Per substep: the change in velocity, its damping factor, and the same for angular velocity.
    Push,
    /// The inertia in the body's frame, and 1 if it feels gyroscopic torque.
    LocalInertia,
    /// The inverse of that.
    LocalInverseInertia,
    /// What the contacts' present impulses add to the velocity in a substep. The last has no use for it.
    Borne,
}

pub(super) const TABLES: usize = 8;

/// All the tables, end to end.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub rows: &'a [Cell<Row>],
    pub stride: usize,
}

impl<'a> Tables<'a> {
    #[inline(always)]
    pub fn of(self, table: Table) -> &'a [Cell<Row>] {
        &self.rows[table as usize * self.stride..(table as usize + 1) * self.stride]
    }

    /// Fills in one body's rows, for substeps of `h` seconds.
    pub fn load(self, index: usize, body: &Body, settings: &Settings, h: f32) {
        let (motion, traits, def) = (&body.motion, &body.traits, body.def());
        let (mut velocity, mut spin, mut damping) =
            (motion.velocity, motion.angular_velocity, [1.0; 2]);
        if body.is_dynamic() {
            velocity = Vec3::select(def.lock_translation, Vec3::ZERO, velocity);
            spin *= traits.turns;
            damping = [def.linear_damping, def.angular_damping].map(|rate| 1.0 / (1.0 + h * rate));
        }
        let (inertia, inverse_inertia) = (&traits.mass.inertia, body.inverse_inertia());
        let gyroscopic = f32::from(traits.is_uneven && traits.turns == Vec3::ONE);
        let (q, m) = (motion.pose.rotation, traits.inverse_mass);
        let (linear, angular) =
            (settings.acceleration_of(body) * h, inverse_inertia * motion.torque * h);
        let set = |table, row| self.of(table)[index].set(row);
        set(Table::Velocity, pair(velocity, 0.0, spin, 0.0));
        set(Table::Shift, Row::default());
        set(Table::Rotation, Row([q.x, q.y, q.z, q.w, m.x, m.y, m.z, traits.reach]));
        set(Table::InverseInertia, symmetric(&inverse_inertia, 0.0));
        set(Table::Push, pair(linear, damping[0], angular, damping[1]));
        set(Table::LocalInertia, symmetric(inertia, gyroscopic));
        set(Table::LocalInverseInertia, symmetric(&traits.inverse_inertia, 0.0));
        set(Table::Borne, Row::default());
    }

    /// Fills in rows that stand for everything that does not move.
    pub fn load_still(self, index: usize) {
        (0..TABLES).for_each(|table| self.rows[table * self.stride + index].set(Row::default()));
        self.of(Table::Rotation)[index].set(Row([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]));
    }
}

fn pair(a: Vec3, after_a: f32, b: Vec3, after_b: f32) -> Row {
    Row([a.x, a.y, a.z, after_a, b.x, b.y, b.z, after_b])
}

pub(super) fn symmetric(m: &Mat3, extra: f32) -> Row {
    Row([m.x_axis.x, m.y_axis.y, m.z_axis.z, m.x_axis.y, m.x_axis.z, m.y_axis.z, extra, 0.0])
}

/// What a step did to one body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Solved {
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// Of the centre of mass.
    pub shift: Vec3,
    /// The arc that the farthest point turned through, in metres.
    pub swing: f32,
    pub rotation: Quat,
    pub turned: bool,
}

impl Solved {
    /// Adding zero turns −0 into +0. The sign of a zero can depend on what shared a bundle.
    #[inline]
    pub(super) fn read(rows: &[Row], stride: usize, index: usize) -> Self {
        let row = |table: Table| rows[table as usize * stride + index].0.map(|value| value + 0.0);
        let (velocity, shift) = (row(Table::Velocity), row(Table::Shift));
        Self {
            velocity: Vec3::from_slice(&velocity),
            angular_velocity: Vec3::from_slice(&velocity[4..]),
            shift: Vec3::from_slice(&shift),
            swing: shift[3],
            rotation: Quat::from_slice(&row(Table::Rotation)),
            turned: shift[3] > 0.0,
        }
    }

    pub fn is_sane(&self) -> bool {
        let speeds = self.velocity.length_squared() + self.angular_velocity.length_squared();
        speeds < 1e24 && self.shift.length_squared() < 1e24 && self.rotation.is_normalized()
    }
}

/// Adds one table's rows to another's, times `sign`, for some blocks of bodies.
#[inline(always)]
pub(super) fn add<S: Simd>(
    simd: S,
    tables: Tables,
    blocks: &Range<usize>,
    [to, from]: [Table; 2],
    sign: f32,
) {
    let rows = blocks.start * Float::<S>::LEN..blocks.end * Float::<S>::LEN;
    for (to, from) in tables.of(to)[rows.clone()].iter().zip(&tables.of(from)[rows]) {
        let (old, more) =
            (f32x8::simd_from(simd, to.get().0), f32x8::simd_from(simd, from.get().0));
        to.set(Row((old + more * sign).into()));
    }
}

/// Applies a substep's gravity, forces, damping and gyroscopic torque to one block of bodies.
#[inline(always)]
pub(super) fn accelerate<S: Simd>(simd: S, tables: Tables, block: usize, h: f32) {
    let push = read_block(simd, tables.of(Table::Push), block);
    let (old, change) = (
        Twist::<S>::of(&read_block(simd, tables.of(Table::Velocity), block)),
        Twist::<S>::of(&push),
    );
    let linear = limited(simd, old.linear * push[3] + change.linear, MAX_SPEED);
    let mut angular = limited(simd, old.angular * push[7] + change.angular, MAX_TURN / h);

    let inertia = read_block(simd, tables.of(Table::LocalInertia), block);
    let gyroscopic = inertia[6].simd_gt(0.0);
    if gyroscopic.any_true() {
        let rotation = Rotation::<S>::of(&read_block(simd, tables.of(Table::Rotation), block));
        let inverse =
            Symmetric::of(&read_block(simd, tables.of(Table::LocalInverseInertia), block));
        let local = rotation.inverse().apply(angular);
        let change = precession(simd, local, &Symmetric::of(&inertia), &inverse, h);
        angular = Vector::select(gyroscopic, angular + rotation.apply(change), angular);
    }
    let columns = Twist { linear, angular }.columns(splat(simd, 0.0));
    write_block(simd, columns, tables.of(Table::Velocity), block);
}

#[inline(always)]
fn limited<S: Simd>(simd: S, velocity: Vector<S>, most: f32) -> Vector<S> {
    if velocity.dot(velocity).simd_lt(0.99 * most * most).all_true() {
        return velocity;
    }
    velocity * min::<S>(splat(simd, most) / velocity.length(), splat(simd, 1.0))
}

/// The change in a free body's spin: a midpoint step of Euler's equations, scaled to keep the
/// energy. An implicit step would be as stable, but would bleed momentum.
#[inline(always)]
fn precession<S: Simd>(
    simd: S,
    spin: Vector<S>,
    inertia: &Symmetric<S>,
    inverse_inertia: &Symmetric<S>,
    h: f32,
) -> Vector<S> {
    let momentum = inertia.times(spin);
    let middle = spin + inverse_inertia.times(momentum.cross(spin)) * splat(simd, 0.5 * h);
    let new = spin + inverse_inertia.times(inertia.times(middle).cross(middle)) * splat(simd, h);
    let (before, after) = (spin.dot(momentum), new.dot(inertia.times(new)));
    let scale = (before * inverse(simd, after)).sqrt();
    Vector::select(after.simd_gt(1e-20), new * scale - spin, Vector::zero(simd))
}

/// Moves one block of bodies through a substep.
#[inline(always)]
pub(super) fn integrate<S: Simd>(simd: S, tables: Tables, block: usize, h: f32) {
    let h = splat(simd, h);
    let velocity = Twist::<S>::of(&read_block(simd, tables.of(Table::Velocity), block));
    let (mut frame, shift) = (
        read_block(simd, tables.of(Table::Rotation), block),
        read_block(simd, tables.of(Table::Shift), block),
    );
    let turn = velocity.angular * h;
    let angle_squared = turn.dot(turn);

    // tan(θ/2) / θ, to third order.
    let step = Rotation { v: turn * (angle_squared * (1.0 / 24.0) + 0.5), w: splat(simd, 1.0) };
    let Rotation { v, w } = step.after(Rotation::of(&frame));
    let scale = splat(simd, 1.0) / (v.dot(v) + w * w).sqrt();
    (frame[0], frame[1], frame[2], frame[3]) = (v.x * scale, v.y * scale, v.z * scale, w * scale);
    write_block(simd, frame, tables.of(Table::Rotation), block);

    let (old, swing) = (Twist::<S>::of(&shift), shift[3] + angle_squared.sqrt() * frame[7]);
    let moved = Twist { linear: old.linear + velocity.linear * h, angular: old.angular + turn };
    write_block(simd, moved.columns(swing), tables.of(Table::Shift), block);
}

/// Turns one block's inverse inertias with the bodies.
#[inline(always)]
pub(super) fn turn_inertia<S: Simd>(simd: S, tables: Tables, block: usize) {
    let uneven = read_block(simd, tables.of(Table::LocalInertia), block)[6].simd_gt(0.0);
    if !uneven.any_true() {
        return;
    }
    let back = Rotation::<S>::of(&read_block(simd, tables.of(Table::Rotation), block)).inverse();
    let local = Symmetric::<S>::of(&read_block(simd, tables.of(Table::LocalInverseInertia), block));
    let (zero, [x, y, z]) = (splat(simd, 0.0), back.axes(simd));
    let (of_x, of_y, of_z) = (local.times(x), local.times(y), local.times(z));
    let turned =
        [x.dot(of_x), y.dot(of_y), z.dot(of_z), x.dot(of_y), x.dot(of_z), y.dot(of_z), zero, zero];
    let (rows, which) =
        (&tables.of(Table::InverseInertia)[block * Float::<S>::LEN..], uneven.to_bitmask());
    to_rows(
        simd,
        turned,
        #[inline(always)]
        |lane, row| {
            if which >> lane & 1 != 0 {
                rows[lane].set(Row(row));
            }
        },
    );
}
