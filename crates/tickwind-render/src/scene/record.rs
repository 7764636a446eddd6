//! One instance, as the GPU holds it.

use bytemuck::{Pod, Zeroable};
use tickwind_math::{DVec3, Pose, Quat, Vec3};
use tickwind_view::{CLOCKS, Finish, Motion, Style};

/// The side of a cell in metres, as in `shaders/eye.wgsl`. An f32 offset from a cell's middle is
/// good to 2 µm, and i32 cells reach beyond 10¹¹ m.
const CELL: f64 = 64.0;

/// A position as a whole number of cells and an offset. The GPU subtracts the camera's cell as an
/// integer, which is exact, so distance from the origin costs no precision.
#[inline]
pub(crate) fn split_position(position: DVec3) -> ([i32; 3], [f32; 3]) {
    // Adding this leaves the nearest whole number in a sum's low bits, far sooner than a cast does.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let sums = position / CELL + ROUNDER;
    let offset = position - (sums - ROUNDER) * CELL;
    (sums.to_array().map(|sum| sum.to_bits() as i32), offset.as_vec3().into())
}

/// Mirrors `Instance` in `shaders/motion.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    from: End,
    to: End,
    from_offset: [f32; 3],
    /// sRGB.
    color: [u8; 4],
    to_offset: [f32; 3],
    /// The clock in the low byte, and the finish above it.
    clock_and_finish: u32,
    scale: [f32; 3],
    first_pose_texel: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct End {
    cell: [i32; 3],
    tick: u32,
    rotation: [f32; 4],
}

impl Record {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            4 => Sint32x4, 5 => Float32x4, 6 => Sint32x4, 7 => Float32x4,
            8 => Uint32x4, 9 => Uint32x4, 10 => Uint32x4,
        ],
    };

    /// One that stands at the origin, and has yet to be given a style.
    pub fn new() -> Self {
        let mut record = Self::zeroed();
        record.set_motion(&Motion::default());
        record
    }

    pub fn set_style(&mut self, style: &Style, first_pose_texel: u32) {
        (self.color, self.scale) = (style.color.to_bytes(), style.scale.into());
        self.clock_and_finish = finish_code(style.finish) << 8 | self.clock_and_finish & 0xff;
        self.first_pose_texel = first_pose_texel;
    }

    /// Whether every bit is the same.
    #[inline]
    pub fn matches(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(bytemuck::cast_ref::<Self, [u32; size_of::<Self>() / 4]>);
        ours.iter().zip(theirs).fold(0, |differences, (a, b)| differences | a ^ b) == 0
    }

    /// The motion that it was given, to within the precision of a cell's offsets.
    pub fn motion(&self) -> Motion {
        let pose = |end: &End, offset| {
            let cell = DVec3::from(end.cell.map(f64::from));
            Pose::new(cell * CELL + Vec3::from(offset).as_dvec3(), Quat::from_array(end.rotation))
        };
        Motion {
            from: pose(&self.from, self.from_offset),
            to: pose(&self.to, self.to_offset),
            from_tick: self.from.tick,
            to_tick: self.to.tick,
            clock: self.clock_and_finish as u8,
        }
    }

    #[inline]
    pub fn set_motion(&mut self, motion: &Motion) {
        let end = |pose: &Pose, tick| {
            let (cell, offset) = split_position(pose.position);
            (End { cell, tick, rotation: pose.rotation.into() }, offset)
        };
        (self.from, self.from_offset) = end(&motion.from, motion.from_tick);
        (self.to, self.to_offset) = end(&motion.to, motion.to_tick);
        let clock = u32::from(motion.clock).min(CLOCKS as u32 - 1);
        self.clock_and_finish = self.clock_and_finish & !0xff | clock;
    }

    pub fn glows(&self) -> bool {
        self.clock_and_finish >> 8 == finish_code(Finish::Glow)
    }
}

/// As in `shaders/finishes.wgsl`.
pub(crate) fn finish_code(finish: Finish) -> u32 {
    match finish {
        Finish::Glossy => 1,
        Finish::Metal => 2,
        Finish::Tiles => 3,
        Finish::Crate => 4,
        Finish::Ball => 5,
        Finish::Glow => 6,
        _ => 0,
    }
}

/// A box in the world.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::MAX, max: DVec3::MIN };

    /// Holds a thing of this radius at every moment of its motion, however it turns.
    #[inline]
    pub fn swept(motion: &Motion, radius: f32) -> Self {
        let (from, to, radius) = (motion.from.position, motion.to.position, f64::from(radius));
        Self { min: from.min(to) - radius, max: from.max(to) + radius }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }
}
