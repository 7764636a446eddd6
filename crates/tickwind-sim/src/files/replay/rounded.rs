//! Poses and velocities while they keep changing: rounded, and coded as their miss from a straight line.
//!
//! The steps here are part of the format.

use crate::Velocity;
use tickwind_ecs::{Component, Entity, World};
use tickwind_math::{DVec3, Pose, Quat, Vec3, Vec4};
use tickwind_wire::delta::{read_signed, write_signed};
use tickwind_wire::{DecodeError, Sink, Source};

/// Steps in a metre, in a unit of a quaternion's part, and in a metre or a radian a second.
const POSITION: f64 = 512.0;
const ROTATION: f32 = 1024.0;
const SPEED: f32 = 64.0;

/// A position and a rotation; or a linear and an angular velocity, and a zero.
pub(super) type Row = [i64; 7];

/// A component that is rounded.
#[derive(Clone, Copy)]
pub(super) enum Rounded {
    Pose,
    Velocity,
}

impl Rounded {
    pub const ALL: [Self; 2] = [Self::Pose, Self::Velocity];

    pub fn id(self) -> &'static str {
        match self {
            Self::Pose => Pose::ID,
            Self::Velocity => Velocity::ID,
        }
    }

    /// That of `entity`, if it has a finite one.
    pub fn row(self, world: &World, entity: Entity) -> Option<Row> {
        let whole = |part: f32| part.round() as i64;
        Some(match self {
            Self::Pose => {
                let pose = world.get::<Pose>(entity).filter(|it| it.is_finite())?;
                let [x, y, z] = (pose.position * POSITION).to_array().map(|it| it.round() as i64);
                let [a, b, c, d] = (pose.rotation * ROTATION).to_array().map(whole);
                [x, y, z, a, b, c, d]
            }
            Self::Velocity => {
                let Velocity { linear, angular } = *world.get::<Velocity>(entity)?;
                let [[x, y, z], [a, b, c]] =
                    [linear, angular].map(|it| (it * SPEED).to_array().map(whole));
                (linear.is_finite() && angular.is_finite()).then_some([x, y, z, a, b, c, 0])?
            }
        })
    }

    pub fn insert(self, world: &mut World, entity: Entity, [x, y, z, a, b, c, d]: Row) {
        let vector = |parts: [i64; 3]| Vec3::from(parts.map(|it| it as f32)) / SPEED;
        _ = match self {
            Self::Pose => {
                let position = DVec3::from([x, y, z].map(|it| it as f64)) / POSITION;
                let parts = Vec4::from([a, b, c, d].map(|it| it as f32));
                let rotation = Quat::from_vec4(parts.normalize_or(Vec4::W));
                world.insert(entity, Pose::new(position, rotation))
            }
            Self::Velocity => world
                .insert(entity, Velocity { linear: vector([x, y, z]), angular: vector([a, b, c]) }),
        };
    }
}

/// A row, and how far it went in its last tick.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Course {
    pub row: Row,
    step: Row,
}

impl Course {
    pub fn from(row: Row) -> Self {
        Self { row, step: Row::default() }
    }

    /// The change of step that would take it to `row`.
    pub fn turn_towards(&self, row: Row) -> Row {
        std::array::from_fn(|at| row[at].wrapping_sub(self.row[at]).wrapping_sub(self.step[at]))
    }

    pub fn advance(&mut self, turn: Row) {
        for ((row, step), turn) in self.row.iter_mut().zip(&mut self.step).zip(turn) {
            *step = step.wrapping_add(turn);
            *row = row.wrapping_add(*step);
        }
    }

    /// Undoes an [`advance`](Self::advance).
    pub fn retreat(&mut self, turn: Row) {
        for ((row, step), turn) in self.row.iter_mut().zip(&mut self.step).zip(turn) {
            *row = row.wrapping_sub(*step);
            *step = step.wrapping_sub(turn);
        }
    }

    pub fn write(&self, out: &mut impl Sink) {
        [self.row, self.step].into_iter().for_each(|row| write_row(row, out));
    }

    pub fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Ok(Self { row: read_row(input)?, step: read_row(input)? })
    }
}

/// The two vectors in a row, each of which is of one scale.
const VECTORS: [std::ops::Range<usize>; 2] = [0..3, 3..7];

/// A vector of zeros takes one bit. Another names the order of its codes, unless its parts are small.
pub(super) fn write_row(row: Row, out: &mut impl Sink) {
    for parts in VECTORS.map(|range| &row[range]) {
        out.flag(parts.iter().any(|&part| part != 0));
        if parts.iter().all(|&part| part == 0) {
            continue;
        }
        let mut sizes = [0; 4];
        sizes.iter_mut().zip(parts).for_each(|(size, part)| *size = part.unsigned_abs());
        sizes.sort_unstable();
        let order = sizes[2].checked_ilog2().unwrap_or(0).min(16);
        out.flag(order > 0);
        if order > 0 {
            out.bits((order - 1).into(), 4);
        }
        parts.iter().for_each(|&part| write_signed(part, order, out));
    }
}

pub(super) fn read_row(input: &mut impl Source) -> Result<Row, DecodeError> {
    let mut row = Row::default();
    for range in VECTORS {
        if input.flag()? {
            let order = if input.flag()? { input.bits(4)? as u32 + 1 } else { 0 };
            for part in &mut row[range] {
                *part = read_signed(order, input)?;
            }
        }
    }
    Ok(row)
}
