use crate::Color;
use tickwind_math::{DVec3, Vec3, vec3};

/// The sun, the sky and the air. The default is a clear afternoon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// Points at the sun. Any length but zero.
    pub to_sun: Vec3,
    /// The colour of sunlight.
    pub sun_color: Color,
    /// At 1, a surface facing the sun shows its own colour by sunlight alone. Typically 0.9.
    pub sun_strength: f32,
    /// Shadows reach this many metres from the camera; 0 turns them off. Less is sharper.
    /// Typically 90.
    pub shadow_distance: f32,
    /// The sky straight up.
    pub zenith: Color,
    /// The sky at the horizon and below it, and the colour of fog.
    pub horizon: Color,
    /// How much of the sky is clouded, from 0 to 1.
    pub clouds: f32,
    /// Light that arrives from above, in shadow too.
    pub sky_light: Color,
    /// Light that bounces up from the ground.
    pub ground_light: Color,
    /// Scales `sky_light` and `ground_light`. Typically 0.7, and more indoors.
    pub ambient_strength: f32,
    /// Things within about this many metres of a surface keep ambient light from it; 0 turns that
    /// off. Typically 1.5.
    pub occlusion_radius: f32,
    /// Fog hides half of a thing this many metres away. Infinity turns it off.
    pub fog_distance: f32,
    /// One colour behind everything, in place of the sky.
    pub backdrop: Option<Color>,
}

impl Lighting {
    /// For a flat game: one colour behind everything, and no fog or shadows.
    pub fn flat(backdrop: Color) -> Self {
        let (shadow_distance, occlusion_radius, fog_distance) = (0.0, 0.0, f32::INFINITY);
        let backdrop = Some(backdrop);
        Self { shadow_distance, occlusion_radius, fog_distance, backdrop, ..Self::default() }
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            to_sun: vec3(0.55, 0.68, 0.42),
            sun_color: Color::hex(0xffeed2),
            sun_strength: 0.95,
            shadow_distance: 90.0,
            zenith: Color::hex(0x3a7fdc),
            horizon: Color::hex(0xc9e0f2),
            clouds: 0.4,
            sky_light: Color::hex(0xc2d8ff),
            ground_light: Color::hex(0xb0a294),
            ambient_strength: 0.68,
            occlusion_radius: 1.5,
            fog_distance: 220.0,
            backdrop: None,
        }
    }
}

/// A lamp, which shines every way unless it is made a [spot light](Self::spot).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is.
    pub position: DVec3,
    /// The colour of its light.
    pub color: Color,
    /// At 1, a surface one metre away shows about half its own colour. Typically 10.
    pub strength: f32,
    /// Its light has faded to nothing at this many metres.
    pub range: f32,
    /// A spot light's axis, and the radians from that at which it starts to fade and is gone.
    pub cone: Option<(Vec3, f32, f32)>,
    /// Whether things cast shadows in its light, while it is among the nearest that ask. False unless set.
    pub shadows: bool,
}

impl PointLight {
    /// A lamp from its parts.
    pub const fn new(position: DVec3, color: Color, strength: f32, range: f32) -> Self {
        Self { position, color, strength, range, cone: None, shadows: false }
    }

    /// Has it shine along `direction`, fading between two angles from that, in radians.
    #[must_use]
    pub const fn spot(self, direction: Vec3, inner: f32, outer: f32) -> Self {
        Self { cone: Some((direction, inner, outer)), ..self }
    }

    /// Sets whether things cast shadows in its light.
    #[must_use]
    pub const fn shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}
