use super::{RawBuffer, Shader};
use crate::{Color, Mesh};
use std::sync::{Arc, LazyLock};
use tickwind_math::{DVec3, Pose, Vec2, Vec3, vec3};

/// A surface in WGSL. It defines `fn shade(at: Spot) -> vec4f`, which gives a pixel's colour and
/// opacity, and may define `fn place(point: Point) -> Point`, which moves each vertex of each copy.
/// `docs/effects.md` lists what they can use.
///
/// ```
/// # use tickwind_view::Material;
/// let negative = Material::new("negative", "
///     fn shade(at: Spot) -> vec4f { return vec4(1.0 - behind(at.screen), 1.0); }");
/// assert!(negative.refracts);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Its text, and any error in it.
    pub shader: Shader,
    /// Whether it calls `behind`, so that the frame has to keep a copy of the scene for it.
    pub refracts: bool,
    /// Whether it defines `place`. Nobody knows then where it is, so it is never culled.
    pub places: bool,
    /// Whether its opacity counts. If so it is drawn after all that is solid, and hides nothing.
    pub see_through: bool,
}

impl Material {
    /// A solid material, unless it calls `behind`.
    pub fn new(name: &str, source: &str) -> Self {
        let code = source.lines().map(|line| line.split("//").next().unwrap_or_default());
        let words = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let refracts = words.contains(&"behind");
        let places = words.array_windows().any(|pair| *pair == ["fn", "place"]);
        Self { shader: Shader::new(name, source), refracts, places, see_through: refracts }
    }

    /// Has its opacity count.
    #[must_use]
    pub fn see_through(self) -> Self {
        Self { see_through: true, ..self }
    }
}

/// The geometry of a [`Drawing`]. The built-in ones reach one metre from their centre.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outline {
    /// A square that faces up.
    Square,
    /// A cube.
    Cube,
    /// A sphere.
    Sphere,
    /// Any mesh. It is uploaded once, and freed with its last clone.
    Mesh(Arc<Mesh>),
}

/// Geometry in a [`Material`], for one frame. It casts no shadow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawing {
    /// Its surface.
    pub material: Material,
    /// Its geometry.
    pub outline: Outline,
    /// Where it is.
    pub pose: Pose,
    /// Stretches it along its own axes.
    pub scale: Vec3,
    /// The shader's `drawing.color`, as amounts of light.
    pub color: Color,
    /// The shader's `drawing.values`.
    pub values: [f32; 4],
    /// How many copies are drawn, in one call. Each knows its `instance`.
    pub count: u32,
    /// What the shader finds at `@group(2) @binding(0)`, as `var<storage, read>`.
    pub buffer: Option<RawBuffer>,
}

#[allow(clippy::return_self_not_must_use, reason = "these only ever stand in a chain")]
impl Drawing {
    /// One white copy, at a point or a pose.
    pub fn new(material: &Material, outline: Outline, at: impl Into<Pose>) -> Self {
        let (material, pose, scale, color) = (material.clone(), at.into(), Vec3::ONE, Color::WHITE);
        Self { material, outline, pose, scale, color, values: [0.0; 4], count: 1, buffer: None }
    }

    /// A level sheet of water, which bends what is under it and mirrors the sky. Its colour's
    /// opacity is how murky it is.
    pub fn water(at: impl Into<Pose>, half_extents: Vec2) -> Self {
        static WATER: LazyLock<Material> =
            LazyLock::new(|| Material::new("water", include_str!("water.wgsl")));
        let scale = vec3(half_extents.x, 1.0, half_extents.y);
        Self::new(&WATER, Outline::Square, at)
            .scale(scale)
            .color(Color::hex(0x1590b8).with_alpha(0.35))
    }

    /// The same with waves, which are as `Waves::at` of the mechanics gives them.
    pub fn waves(at: DVec3, half_extents: Vec2, waves: [f32; 4]) -> Self {
        /// Cells along each side. `waves.wgsl` counts on it.
        const CELLS: u32 = 128;
        static WAVES: LazyLock<(Material, Arc<Mesh>)> = LazyLock::new(|| {
            let places = |count: u32| (0..count * count).map(move |at| (at % count, at / count));
            let share = |at: u32| 2.0 * at as f32 / CELLS as f32 - 1.0;
            let positions: Vec<_> =
                places(CELLS + 1).map(|(x, z)| vec3(share(x), 0.0, share(z))).collect();
            let corners = places(CELLS).map(|(x, z)| [z, z + 1].map(|row| row * (CELLS + 1) + x));
            let triangles = corners.flat_map(|[a, b]| [[a, b, b + 1], [a, b + 1, a + 1]]).collect();
            let grid = Mesh {
                normals: vec![Vec3::Y; positions.len()],
                positions,
                triangles,
                ..Mesh::default()
            };
            (
                Material::new(
                    "waves",
                    concat!(include_str!("water.wgsl"), include_str!("waves.wgsl")),
                ),
                grid.into(),
            )
        });
        let still = Self::water(at, half_extents);
        if waves[0] == 0.0 {
            return still;
        }
        Self {
            material: WAVES.0.clone(),
            outline: Outline::Mesh(WAVES.1.clone()),
            values: waves,
            ..still
        }
    }

    /// A ball of bent air. Grow its radius and let its strength fall from 1 to 0.
    pub fn shockwave(centre: DVec3, radius: f32, strength: f32) -> Self {
        static SHOCKWAVE: LazyLock<Material> =
            LazyLock::new(|| Material::new("shockwave", include_str!("shockwave.wgsl")));
        let ball = Self::new(&SHOCKWAVE, Outline::Sphere, centre).scale(Vec3::splat(radius));
        ball.values([strength, 0.0, 0.0, 0.0])
    }

    /// Stretches it.
    pub fn scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Sets its colour.
    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    /// Sets four numbers for its shader.
    pub fn values(self, values: [f32; 4]) -> Self {
        Self { values, ..self }
    }

    /// Draws this many copies.
    pub fn count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Lets its shader read a buffer where it lies on the GPU, as kernels have left it.
    pub fn reading(self, buffer: &RawBuffer) -> Self {
        Self { buffer: Some(buffer.clone()), ..self }
    }
}
