use tickwind_math::{Vec2, Vec3, Vec4, portable, vec2};
use tickwind_wire::Data;

/// How a surface looks, in glTF's metallic-roughness terms. Each texture multiplies its factor.
#[derive(Data, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name in the file, or nothing.
    pub name: String,
    /// Linear RGBA.
    pub color: Vec4,
    /// sRGB with alpha.
    pub color_texture: Option<Texture>,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1, chalk.
    pub roughness: f32,
    /// Linear: roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Linear, in tangent space.
    pub normal_texture: Option<Texture>,
    /// Scales the X and Y of `normal_texture`.
    pub normal_scale: f32,
    /// Linear: how much ambient light arrives, in red.
    pub occlusion_texture: Option<Texture>,
    /// How much of `occlusion_texture` applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// Linear RGB light that the surface gives off. May exceed 1.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_texture: Option<Texture>,
    /// What the colour's alpha means.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// Linear RGB: what the part that is no metal reflects when seen head on. 0.04 unless set.
    pub reflectance: Vec3,
    /// In place of `metallic_roughness_texture`: sRGB that multiplies `reflectance`, and in alpha a
    /// glossiness that multiplies one minus `roughness`.
    pub specular_glossiness_texture: Option<Texture>,
    /// In place of `occlusion_texture`: sRGB light that was baked, and multiplies the colour.
    pub light_map: Option<Texture>,
    /// Scales `light_map`.
    pub light_map_strength: f32,
    /// The share of light that passes through, tinted by the colour: 1 for glass.
    pub transmission: f32,
    /// Linear, in red.
    pub transmission_texture: Option<Texture>,
    /// How far light goes through it, in metres. At 0 it is a pane, which bends no light.
    pub thickness: f32,
    /// Its index of refraction. 1.5 unless set.
    pub ior: f32,
    /// Linear RGB: what is left of white light after one metre inside.
    pub attenuation: Vec3,
    /// The strength of a clear varnish over it, from 0 to 1.
    pub clear_coat: f32,
    /// Linear, in red.
    pub clear_coat_texture: Option<Texture>,
    /// That of the varnish.
    pub clear_coat_roughness: f32,
    /// Linear, in tangent space. Without one, the varnish is as smooth as the mesh.
    pub clear_coat_normal_texture: Option<Texture>,
    /// Linear RGB: the glow of cloth at a grazing angle.
    pub sheen: Vec3,
    /// sRGB.
    pub sheen_texture: Option<Texture>,
    /// From 0, at the very rim, to 1, all over.
    pub sheen_roughness: f32,
}

impl Material {
    /// Every texture that it has.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let all = [
            &mut self.color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
            &mut self.specular_glossiness_texture,
            &mut self.light_map,
            &mut self.transmission_texture,
            &mut self.clear_coat_texture,
            &mut self.clear_coat_normal_texture,
            &mut self.sheen_texture,
        ];
        all.into_iter().flatten()
    }
}

/// White, rough and not metallic.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Vec4::ONE,
            color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            reflectance: Vec3::splat(0.04),
            specular_glossiness_texture: None,
            light_map: None,
            light_map_strength: 1.0,
            transmission: 0.0,
            transmission_texture: None,
            thickness: 0.0,
            ior: 1.5,
            attenuation: Vec3::ONE,
            clear_coat: 0.0,
            clear_coat_texture: None,
            clear_coat_roughness: 0.0,
            clear_coat_normal_texture: None,
            sheen: Vec3::ZERO,
            sheen_texture: None,
            sheen_roughness: 0.0,
        }
    }
}

/// What a material's alpha means.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface has a hole wherever alpha is below this value.
    Mask(f32),
    /// How much of what lies behind is hidden.
    Blend,
}

/// An image, and how it is laid on a surface.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
pub struct Texture {
    /// An index into [`Model::images`](crate::Model::images).
    pub image: usize,
    /// Whether it follows [`Mesh::second_uvs`](crate::Mesh::second_uvs) and not the first set.
    pub second_uvs: bool,
    /// Applied to the coordinates before the look-up.
    pub transform: UvTransform,
    /// What lies outside `0..1`, along U and along V.
    pub wrap: [Wrap; 2],
    /// Whether it is magnified as square pixels and not smoothly.
    pub nearest: bool,
}

/// What a texture shows outside `0..1`.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Itself again, flipped every other time.
    Mirror,
    /// Its edge.
    Clamp,
}

/// A change of texture coordinates: scaled, then turned, then moved.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// Radians about the top left corner; the picture appears to turn clockwise.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl UvTransform {
    /// The rows of the 2×3 matrix that takes `(u, v, 1)` to the place that is looked up.
    pub fn rows(&self) -> [Vec3; 2] {
        let (sin, cos) = portable::sin_cos(self.rotation);
        [
            (vec2(cos, sin) * self.scale).extend(self.offset.x),
            (vec2(-sin, cos) * self.scale).extend(self.offset.y),
        ]
    }
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE }
    }
}
