//! [`Data`] for vectors, rotations and poses.

use crate::{Data, DecodeError, Layout, Member, Rounded, Rounding, Schema, Sink, Source};
use std::f64::consts::FRAC_1_SQRT_2;
use tickwind_math::glam::UVec2;
use tickwind_math::{DVec3, Mat4, Pose, Quat, Vec2, Vec3, Vec4, portable};

/// A packed position has steps of about 2 mm, less than shows on a moving thing.
const POSITION: Rounding = Rounding::new(1.0 / 512.0, None);
/// A packed rotation has 10 bits for each of its three smallest parts: about 0.16° a step.
const ROTATION: Rounding =
    Rounding::new(FRAC_1_SQRT_2 / ROTATION_STEPS as f64, Some((-FRAC_1_SQRT_2, FRAC_1_SQRT_2)));
/// From 0 to 1/√2.
pub(crate) const ROTATION_STEPS: i64 = 511;

macro_rules! vector {
    ($kind:ident of $part:ident, $blank:ident: $($axis:ident),*; $($packing:tt)*) => {
        impl Data for $kind {
            $($packing)*

            fn blank() -> Self {
                Self::$blank
            }
            #[inline]
            fn write(&self, out: &mut impl Sink) {
                $(self.$axis.write(out);)*
            }
            fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
                Data::read(input).map(Self::from_array)
            }
            fn schema() -> Schema {
                Schema::Record(vec![$((stringify!($axis).into(), $part::schema())),*])
            }
        }
    };
}

vector!(Vec2 of f32, ZERO: x, y;);
vector!(Vec3 of f32, ZERO: x, y, z;);
vector!(Vec4 of f32, ZERO: x, y, z, w;);
vector!(UVec2 of u32, ZERO: x, y;);
vector!(DVec3 of f64, ZERO: x, y, z;);
vector!(Quat of f32, IDENTITY: x, y, z, w;
    const ROUNDS: bool = true;

    fn write_packed(&self, out: &mut impl Sink) {
        write_smallest_three(*self, out);
    }
    fn read_packed(input: &mut impl Source) -> Result<Self, DecodeError> {
        read_smallest_three(input)
    }
);

/// By columns.
impl Data for Mat4 {
    fn blank() -> Self {
        Self::IDENTITY
    }
    fn write(&self, out: &mut impl Sink) {
        self.to_cols_array().write(out);
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Data::read(input).map(|numbers| Self::from_cols_array(&numbers))
    }
    fn schema() -> Schema {
        <[f32; 16]>::schema()
    }
}

impl Data for Pose {
    const ROUNDS: bool = true;

    fn blank() -> Self {
        Self::IDENTITY
    }
    #[inline]
    fn write(&self, out: &mut impl Sink) {
        self.position.write(out);
        self.rotation.write(out);
    }
    fn read(input: &mut impl Source) -> Result<Self, DecodeError> {
        Ok(Self::new(Data::read(input)?, Data::read(input)?))
    }
    fn write_packed(&self, out: &mut impl Sink) {
        self.position.write_rounded(POSITION, out);
        self.rotation.write_packed(out);
    }
    fn read_packed(input: &mut impl Source) -> Result<Self, DecodeError> {
        Ok(Self::new(DVec3::read_rounded(POSITION, input)?, Quat::read_packed(input)?))
    }
    fn schema() -> Schema {
        Schema::Record(vec![
            ("position".into(), DVec3::schema()),
            ("rotation".into(), Quat::schema()),
        ])
    }
    fn layout() -> Layout {
        Layout::record(vec![
            Member::field::<DVec3>("position", &[], None, None),
            Member::field::<Quat>("rotation", &[], None, None),
        ])
    }
}

/// A unit quaternion's largest part follows from the others, which all lie within ±1/√2.
fn write_smallest_three(rotation: Quat, out: &mut impl Sink) {
    let parts = rotation.to_array();
    let largest =
        (1..4).fold(0, |best, i| if parts[i].abs() > parts[best].abs() { i } else { best });
    out.omitted_part(largest);
    for i in (0..4).filter(|&i| i != largest) {
        (parts[i] * parts[largest].signum()).write_rounded(ROTATION, out);
    }
}

fn read_smallest_three(input: &mut impl Source) -> Result<Quat, DecodeError> {
    let largest = input.omitted_part()?;
    let mut parts = [0.0; 4];
    for i in (0..4).filter(|&i| i != largest) {
        parts[i] = f32::read_rounded(ROTATION, input)?;
    }
    parts[largest] = portable::max(1.0 - Vec4::from_array(parts).length_squared(), 0.0).sqrt();
    Ok(Quat::from_array(parts).normalize())
}
