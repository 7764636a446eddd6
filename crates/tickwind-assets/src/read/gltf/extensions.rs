//! Which extensions are read, and which a file can do without.

use super::schema::Header;
use crate::error::{Result, ensure};
use crate::read::context::Context;

/// The cargo feature that an extension needs, if this build lacks it.
macro_rules! lacking {
    ($feature:literal) => {
        if cfg!(feature = $feature) { None } else { Some($feature) }
    };
}

/// Each extension that is read. A picture without its decoder is a placeholder, which says so.
const READ: &[(&str, Option<&str>)] = &[
    ("EXT_mesh_gpu_instancing", None),
    ("EXT_meshopt_compression", lacking!("meshopt")),
    ("EXT_texture_webp", None),
    ("KHR_draco_mesh_compression", lacking!("draco")),
    ("KHR_implicit_shapes", None),
    ("KHR_lights_punctual", None),
    ("KHR_materials_clearcoat", None),
    ("KHR_materials_emissive_strength", None),
    ("KHR_materials_ior", None),
    ("KHR_materials_pbrSpecularGlossiness", None),
    ("KHR_materials_sheen", None),
    ("KHR_materials_specular", None),
    ("KHR_materials_transmission", None),
    ("KHR_materials_unlit", None),
    ("KHR_materials_volume", None),
    ("KHR_mesh_quantization", None),
    ("KHR_meshopt_compression", lacking!("meshopt")),
    ("KHR_node_visibility", None),
    ("KHR_physics_rigid_bodies", None),
    ("KHR_texture_basisu", None),
    ("KHR_texture_transform", None),
];

/// What follows the vendor's prefix in the name of an extension that changes only shading or
/// metadata. Without it every triangle is still where it should be.
const COSMETIC: [&str; 5] = ["animation_pointer", "lights_", "materials_", "texture_", "xmp"];

pub(super) fn check(header: &Header, context: &Context) -> Result<()> {
    let known = |name: &str| READ.iter().find(|(known, _)| *known == name);
    for name in &header.extensions_required {
        let subject = name.split_once('_').unwrap_or_default().1;
        ensure!(
            known(name).is_some() || COSMETIC.iter().any(|start| subject.starts_with(start)),
            "it requires the extension {name}, which is not supported; export it without"
        );
        let lacking = known(name).and_then(|(_, feature)| *feature).unwrap_or_default();
        ensure!(lacking.is_empty(), "it requires {name}; turn on the `{lacking}` cargo feature");
    }
    let all = header.extensions_used.iter().chain(&header.extensions_required);
    for name in all.filter(|name| known(name).is_none()) {
        context.warn(format_args!("the extension {name} is ignored"));
    }
    Ok(())
}
