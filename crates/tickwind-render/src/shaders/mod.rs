//! Joins the WGSL files into whole shaders. WGSL has no imports, so each list names what it uses.

macro_rules! joined {
    ($($file:literal),+) => { concat!($(include_str!(concat!($file, ".wgsl"))),+) };
}

pub(crate) const SKY: &str = joined!("color", "light", "screen", "noise", "environment", "sky");
pub(crate) const COPY: &str = joined!("color", "screen", "copy");
pub(crate) const HIGHLIGHTS: &str = joined!("screen", "highlights");
pub(crate) const LINES: &str = joined!("color", "eye", "light", "lines");
pub(crate) const OCCLUSION: &str = joined!("light", "screen", "occlusion");
pub(crate) const BLOOM: &str = joined!("screen", "bloom");
pub(crate) const COMPOSE: &str = joined!("color", "screen", "compose");
pub(crate) const SPRITES: &str = joined!("color", "eye", "light", "motion", "sprites");
pub(crate) const CARDS: &str = joined!("color", "eye", "light", "quad", "cards");
pub(crate) const PARTICLES: &str = joined!("color", "eye", "light", "quad", "particles");
pub(crate) const CULL: &str = joined!("color", "eye", "light", "motion", "cull");
pub(crate) const HUD: &str = joined!("color", "hud");

/// What a mesh shader has to do, so that a pipeline pays only for what it uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MeshFeatures {
    pub textured: bool,
    pub masked: bool,
    pub see_through: bool,
    /// The code of the finish whose pattern it draws, or 0.
    pub pattern: u32,
    pub is_box: bool,
    /// Whether its instances come from a crowd's list.
    pub listed: bool,
    /// Whether it has a clear coat or a sheen.
    pub layered: bool,
    /// One of the constants in `glass.wgsl`.
    pub glass: u32,
}

impl MeshFeatures {
    fn before(self, pass: &str) -> String {
        let Self { textured, masked, see_through, pattern, is_box, listed, layered, glass } = self;
        let member = if listed { joined!("listed") } else { joined!("unlisted") };
        let shared = joined!("color", "eye", "motion", "instance", "material");
        format!(
            "const TEXTURED = {textured}; const MASKED = {masked}; const SEE_THROUGH = {see_through}; \
             const PATTERN = {pattern}u; const BOX = {is_box}; const LAYERED = {layered}; const GLASS = {glass}u;\n{shared}{member}{pass}"
        )
    }
}

pub(crate) fn depth(features: MeshFeatures) -> String {
    features.before(joined!("depth"))
}

pub(crate) fn lit(features: MeshFeatures) -> String {
    features.before(joined!(
        "light",
        "noise",
        "finishes",
        "shadows",
        "environment",
        "clusters",
        "shading",
        "glass",
        "lit"
    ))
}

/// What follows a game's own material. `places` says whether that has a `place` of its own.
pub(crate) fn drawing(see_through: bool, places: bool) -> String {
    let place = if places { "" } else { "fn place(point: Point) -> Point { return point; }" };
    let source =
        joined!("color", "eye", "light", "noise", "shadows", "environment", "clusters", "drawing");
    format!("const SEE_THROUGH = {see_through}; {place}\n{source}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use naga::back::glsl;
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    use tickwind_math::{DVec3, Pose, Vec2};
    use tickwind_view::Drawing;

    #[test]
    fn every_entry_point_translates_to_webgl2() {
        let all = MeshFeatures {
            textured: true,
            masked: true,
            see_through: true,
            pattern: 3,
            is_box: true,
            listed: false,
            layered: true,
            glass: 2,
        };
        let [water, shockwave] =
            [Drawing::water(Pose::IDENTITY, Vec2::ONE), Drawing::shockwave(DVec3::ZERO, 1.0, 1.0)]
                .map(|it| it.material.shader.source().to_owned() + &drawing(true, false));
        for source in [
            SKY,
            LINES,
            OCCLUSION,
            BLOOM,
            COPY,
            HIGHLIGHTS,
            COMPOSE,
            HUD,
            SPRITES,
            CARDS,
            PARTICLES,
            &water,
            &shockwave,
            &depth(all),
            &lit(all),
        ] {
            let module = naga::front::wgsl::parse_str(source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
                .validate(&module)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
            assert!(module.entry_points.len() >= 2);
            for entry in &module.entry_points {
                let version = glsl::Version::Embedded { version: 300, is_webgl: true };
                let options = glsl::Options { version, ..Default::default() };
                let stage = glsl::PipelineOptions {
                    shader_stage: entry.stage,
                    entry_point: entry.name.clone(),
                    multiview: None,
                };
                let mut text = String::new();
                glsl::Writer::new(&mut text, &module, &info, &options, &stage, Default::default())
                    .and_then(|mut writer| writer.write())
                    .unwrap_or_else(|error| panic!("{}: {error}", entry.name));
            }
        }
    }
}
