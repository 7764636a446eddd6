use crate::{Color, Picture};
use tickwind_math::{DVec3, Pose, Quat, Vec2, Vec3};

/// A picture that is laid on whatever lies in a box, such as a scorch, a puddle or a poster.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// What is shown.
    pub picture: Picture,
    /// The middle of the box. The picture lies in its XY plane, and is seen from its +Z.
    pub pose: Pose,
    /// In metres. Z is how far in front of that plane, and behind it, a surface may be.
    pub half_extents: Vec3,
    /// Multiplies the picture. White unless set.
    pub color: Color,
    /// Whether it gives off its colours, as a screen does. False unless set.
    pub glows: bool,
}

impl Decal {
    /// One of this width and height in metres, on a surface at `point` that faces along `normal`. On a wall it
    /// stands upright, and on a floor its top is towards −Z.
    pub fn on(picture: &Picture, point: DVec3, normal: Vec3, size: Vec2) -> Self {
        let out = normal.normalize_or(Vec3::Y);
        let yaw = if out.y.abs() < 0.999 { out.x.atan2(out.z) } else { 0.0 };
        let rotation =
            Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-out.y.clamp(-1.0, 1.0).asin());
        let half_extents = (size / 2.0).extend((size.min_element() / 4.0).min(0.2));
        Self {
            picture: picture.clone(),
            pose: Pose::new(point, rotation),
            half_extents,
            color: Color::WHITE,
            glows: false,
        }
    }

    /// Sets its colour, whose alpha can fade it out.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Has it give off its colours.
    #[must_use]
    pub fn glowing(self) -> Self {
        Self { glows: true, ..self }
    }
}
