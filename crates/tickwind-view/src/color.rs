use tickwind_math::Vec4;

/// A colour in sRGB, as a paint program or CSS gives it, with straight alpha. Parts run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity: 0 is invisible and 1 is opaque.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Invisible.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self::rgba(r, g, b, 1.0)
    }

    /// A colour with an opacity.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
    }

    /// The colour whose [`to_bytes`](Self::to_bytes) are these.
    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        let [r, g, b, a] = bytes.map(|part| f32::from(part) / 255.0);
        Self::rgba(r, g, b, a)
    }

    /// An opaque colour from its hue, in turns (0 is red, ⅓ is green), saturation and value.
    pub fn hsv(hue: f32, saturation: f32, value: f32) -> Self {
        let part = |peak: f32| {
            let sixths_from_peak = ((hue - peak + 0.5).rem_euclid(1.0) - 0.5).abs() * 6.0;
            value * (1.0 - saturation * (sixths_from_peak - 1.0).clamp(0.0, 1.0))
        };
        Self::rgb(part(0.0), part(1.0 / 3.0), part(2.0 / 3.0))
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The colour a fraction `t` of the way to `other`.
    #[must_use]
    pub fn mix(self, other: Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * t;
        Self::rgba(
            mix(self.r, other.r),
            mix(self.g, other.g),
            mix(self.b, other.b),
            mix(self.a, other.a),
        )
    }

    /// Red, green and blue as amounts of light, which can be added and multiplied, and the opacity.
    pub fn to_linear(self) -> Vec4 {
        let decode =
            |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        Vec4::new(decode(self.r), decode(self.g), decode(self.b), self.a)
    }

    /// The opaque colour that has these amounts of light.
    pub fn from_linear(light: tickwind_math::Vec3) -> Self {
        let encode = |part: f32| {
            if part <= 0.003_130_8 { part * 12.92 } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 }
        };
        Self::rgb(encode(light.x), encode(light.y), encode(light.z))
    }

    /// Red, green, blue and opacity, from 0 to 255.
    pub fn to_bytes(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a].map(|part| (part * 255.0 + 0.5) as u8)
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_match_their_css_values() {
        assert_eq!(Color::hex(0x12_80_fe).to_bytes(), [0x12, 0x80, 0xfe, 0xff]);
        assert_eq!(Color::hsv(30.0 / 360.0, 1.0, 0.8).to_bytes(), [204, 102, 0, 255]);
        assert_eq!(Color::hsv(-1.0 / 3.0, 1.0, 1.0).to_bytes(), [0, 0, 255, 255]);
        assert!((Color::hex(0xbcbcbc).to_linear().x - 0.5029).abs() < 1e-3);
    }
}
