//! The parts of glTF's JSON that are read, under the specification's names. Indices are unchecked.

use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// Declares objects whose absent keys take their types' defaults.
macro_rules! objects {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name { $($(#[$note])* pub $field: $type,)* }
    )*};
}

objects! {
    Header {
        asset: Version,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
    }
    Version { version: String, }
    Document {
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<View>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        materials: Vec<Material>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        samplers: Vec<Sampler>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        skins: Vec<Skin>,
        textures: Vec<Texture>,
        extensions: SceneExtensions,
    }

    Buffer { uri: Option<String>, byte_length: usize, extensions: MeshoptExtension, }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: MeshoptExtension,
    }
    MeshoptExtension {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        fallback: bool,
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart, }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32, }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f32>, extras: Value, }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: DracoExtension,
    }
    DracoExtension { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>, }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }

    Scene { nodes: Vec<usize>, }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4],
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f32>>,
        camera: Option<usize>,
        extras: Value,
        extensions: SceneExtensions,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Camera { perspective: Option<Lens>, orthographic: Option<Lens>, }
    Lens { yfov: f32, ymag: f32, }
    SceneExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_implicit_shapes")] shapes: Value,
        #[serde(rename = "KHR_lights_punctual")] punctual: Punctual,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
        #[serde(rename = "KHR_physics_rigid_bodies")] physics: Value,
    }
    Instancing { attributes: BTreeMap<String, usize>, }
    Visibility { visible: Option<bool>, }
    Punctual { lights: Vec<Light>, light: Option<usize>, }
    Light {
        name: Option<String>,
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32>, }

    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Curve>, }
    Channel { sampler: usize, target: Target, }
    Target { node: Option<usize>, path: String, }
    Curve { input: usize, output: usize, interpolation: Option<String>, }

    Material {
        name: Option<String>,
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] glow: Glow,
        #[serde(rename = "KHR_materials_clearcoat")] coat: Coat,
        #[serde(rename = "KHR_materials_ior")] refraction: Refraction,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Box<Glossy>>,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
    }
    Coat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<Box<TextureUse>>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<serde::de::IgnoredAny>,
        clearcoat_normal_texture: Option<Box<TextureUse>>,
    }
    Refraction { ior: Option<f32>, }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureUse>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureUse>,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Option<Box<TextureUse>>,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<serde::de::IgnoredAny>,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<serde::de::IgnoredAny>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<serde::de::IgnoredAny>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<Box<TextureUse>>, }
    Volume {
        thickness_factor: f32,
        thickness_texture: Option<serde::de::IgnoredAny>,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    Glow { emissive_strength: Option<f32>, }
    TextureUse {
        index: usize,
        tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TransformExtension,
    }
    TransformExtension { #[serde(rename = "KHR_texture_transform")] transform: UvTransform, }
    UvTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: OtherSources, }
    OtherSources {
        #[serde(rename = "EXT_texture_webp")] webp: Source,
        #[serde(rename = "KHR_texture_basisu")] ktx2: Source,
    }
    Source { source: Option<usize>, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<usize>, }
}
