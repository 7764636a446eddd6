//! Who a mesh is for.

use crate::{Error, MAX_EXTENT, require};
use std::f32::consts::FRAC_PI_4;
use tickwind_math::glam::DVec2;
use tickwind_math::portable::{max, tan};
use tickwind_math::{Vec3, vec2};

/// Who a [`NavMesh`](super::NavMesh) is for. The defaults are those of a default character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// How far paths keep from walls and drops, in metres. 0.3 unless set.
    pub radius: f32,
    /// The headroom that it needs, in metres. 1.8 unless set.
    pub height: f32,
    /// The highest step that it takes, up or down, in metres. 0.35 unless set.
    pub step_height: f32,
    /// The steepest slope that it walks on, in radians. 45° unless set.
    pub max_climb: f32,
    /// The side of the cells in which the level is sampled, in metres. Half the radius unless
    /// set. Baking costs the number of cells, and a gap may need two to spare.
    pub cell: f32,
    /// The furthest that it drops off an edge, in metres. 0 unless set.
    pub max_drop: f32,
    /// The widest gap that it jumps, in metres. 0 unless set.
    pub max_gap: f32,
    /// The highest ledge that it jumps up to, in metres. 0 unless set.
    pub max_jump: f32,
}

impl Default for Agent {
    fn default() -> Self {
        Self::new(0.3, 1.8)
    }
}

impl Agent {
    /// An agent of this size.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            step_height: 0.35,
            max_climb: FRAC_PI_4,
            cell: max(radius / 2.0, 0.05),
            max_drop: 0.0,
            max_gap: 0.0,
            max_jump: 0.0,
        }
    }

    /// Has it drop this far, and jump gaps this wide and ledges this high, all in metres.
    pub fn leaping(self, max_drop: f32, max_gap: f32, max_jump: f32) -> Self {
        Self { max_drop, max_gap, max_jump, ..self }
    }

    /// The most that the next cell can be higher or lower, and be walked to.
    pub(super) fn rise(&self) -> f32 {
        max(self.step_height, self.cell * tan(self.max_climb)) + 1e-3
    }

    /// How many cells it takes to cover a length.
    pub(super) fn cells(&self, metres: f32) -> i32 {
        (metres / self.cell).ceil() as i32
    }

    pub(super) fn in_cells(&self, point: Vec3) -> DVec2 {
        vec2(point.x, point.z).as_dvec2() / f64::from(self.cell)
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        require((0.0..=MAX_EXTENT).contains(&self.radius), "an agent's radius must be 0 or more")?;
        require((1e-3..=MAX_EXTENT).contains(&self.height), "an agent's height must be above 0")?;
        let step = (0.0..self.height).contains(&self.step_height);
        require(step, "an agent's step_height must be from 0 to below its height")?;
        require((0.0..=1.5).contains(&self.max_climb), "max_climb must be from 0 to 1.5 radians")?;
        require((1e-3..=MAX_EXTENT).contains(&self.cell), "a cell's size must be above 0")?;
        let leaps = [self.max_drop, self.max_gap, self.max_jump]
            .iter()
            .all(|it| (0.0..=MAX_EXTENT).contains(it));
        require(leaps, "max_drop, max_gap and max_jump must be 0 or more")?;
        require(
            max(self.radius, self.max_gap) <= 500.0 * self.cell,
            "an agent's radius and max_gap must be at most 500 cells",
        )
    }
}
