//! What holds a character up and moves it along while dynamic bodies and joints act on it.
//!
//! A character has no contacts with the level. The ground and the walls that its move ended at are
//! planes here, which it may not close on, and its feet are a motor of bounded force.

use super::bodies::{Table, Tables};
use super::rows::Row;
use super::twelve::Mobility;
use crate::character::{MAX_WALLS, Stride};
use arrayvec::ArrayVec;
use tickwind_math::Vec3;
use tickwind_math::portable::max;

/// A dynamic body that takes the reaction to a character's legs.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub row: u32,
    /// From its centre of mass to the character's, so that a push from aboard leaves no torque.
    pub arm: Vec3,
    /// The character's mass, or its own if that is less: what is lighter passes the rest on down.
    pub mass: f32,
}

/// All changes here are of the character's velocity, in one substep.
pub(super) struct Legs {
    row: u32,
    support: Option<Support>,
    travel: Vec3,
    wanted: Vec3,
    /// The ground's normal, or straight up in the air.
    up: Vec3,
    /// The most that the feet do along the ground, and the least and the most across it.
    grip: f32,
    bearing: [f32; 2],
    /// What the feet have done.
    change: Vec3,
    /// Each wall's normal, and what it has done.
    walls: ArrayVec<(Vec3, f32), MAX_WALLS>,
}

impl Legs {
    /// For substeps of `h` seconds, under `gravity` in m/s².
    pub fn new(row: u32, stride: &Stride, support: Option<Support>, gravity: f32, h: f32) -> Self {
        Self {
            row,
            support,
            travel: stride.travel,
            wanted: stride.wanted,
            up: stride.ground.map_or(Vec3::Y, |ground| ground.1),
            grip: stride.grip / stride.character.mass * h,
            // The mover has applied gravity already, so here its weight is a limit on pulling.
            bearing: if stride.ground.is_some() { [-gravity * h, f32::MAX] } else { [0.0; 2] },
            change: Vec3::ZERO,
            walls: stride.walls.iter().map(|&normal| (normal, 0.0)).collect(),
        }
    }

    /// Of a character that was not moved before this step, and so stands like a post.
    pub fn planted(row: u32) -> Self {
        let (support, travel, wanted, change, walls) = Default::default();
        let (up, grip, bearing) = (Vec3::Y, 1e18, [f32::MIN, f32::MAX]);
        Self { row, support, travel, wanted, up, grip, bearing, change, walls }
    }

    pub fn warm_start(&self, tables: Tables) {
        let walls: Vec3 = self.walls.iter().map(|&(normal, change)| normal * change).sum();
        self.apply(tables, self.change, walls);
    }

    pub fn solve(&mut self, tables: Tables) {
        let velocity = Vec3::from_slice(&tables.of(Table::Velocity)[self.row as usize].get().0);
        let along = (self.change + (self.wanted - velocity)).reject_from_normalized(self.up);
        let across = (self.change + (self.travel - velocity)).dot(self.up);
        let change = along.clamp_length_max(self.grip)
            + self.up * across.clamp(self.bearing[0], self.bearing[1]);
        let by_feet = change - std::mem::replace(&mut self.change, change);

        let mut by_walls = Vec3::ZERO;
        for (normal, total) in &mut self.walls {
            let parting = (velocity - self.travel + by_feet + by_walls).dot(*normal);
            let change = max(-parting, -*total);
            (*total, by_walls) = (*total + change, by_walls + *normal * change);
        }
        self.apply(tables, by_feet, by_walls);
    }

    fn apply(&self, tables: Tables, by_feet: Vec3, by_walls: Vec3) {
        let add = |row: u32, v: Vec3, w: Vec3| {
            tables.of(Table::Velocity)[row as usize].update(|Row(old)| {
                let (v, w) = (Vec3::from_slice(&old) + v, Vec3::from_slice(&old[4..]) + w);
                Row([v.x, v.y, v.z, 0.0, w.x, w.y, w.z, 0.0])
            });
        };
        add(self.row, by_feet + by_walls, Vec3::ZERO);
        if let Some(Support { row, arm, mass }) = self.support {
            let (mobility, impulse) = (Mobility::read(tables, row), by_feet * -mass);
            add(
                row,
                impulse * mobility.inverse_mass,
                mobility.inverse_inertia * arm.cross(impulse),
            );
        }
    }
}
