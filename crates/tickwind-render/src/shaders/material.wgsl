// A glTF material.

struct Material {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    maps: u32,
    unlit: u32,
    blends: u32,
    alternates: u32,
    reflectance: vec3f,
    light_map_strength: f32,
    attenuation: vec3f,
    transmission: f32,
    sheen: vec3f,
    sheen_roughness: f32,
    thickness: f32,
    ior: f32,
    clear_coat: f32,
    clear_coat_roughness: f32,
    uv_rows: array<vec4f, 16>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var color_map: texture_2d<f32>;
@group(2) @binding(2) var color_sampler: sampler;
@group(2) @binding(3) var metal_map: texture_2d<f32>;
@group(2) @binding(4) var metal_sampler: sampler;
@group(2) @binding(5) var normal_map: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_map: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_map: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;
@group(2) @binding(11) var transmission_map: texture_2d<f32>;
@group(2) @binding(12) var transmission_sampler: sampler;
@group(2) @binding(13) var coat_map: texture_2d<f32>;
@group(2) @binding(14) var coat_sampler: sampler;
@group(2) @binding(15) var coat_normal_map: texture_2d<f32>;
@group(2) @binding(16) var coat_normal_sampler: sampler;

const COLOR_MAP = 0u;
const METAL_MAP = 1u;
const NORMAL_MAP = 2u;
const OCCLUSION_MAP = 3u;
const EMISSIVE_MAP = 4u;
const TRANSMISSION_MAP = 5u;
const COAT_MAP = 6u;
const COAT_NORMAL_MAP = 7u;

// All that lighting needs to know about one pixel.
struct Surface {
    color: vec3f,
    alpha: f32,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    // The share of ambient light that reaches it.
    openness: f32,
    emissive: vec3f,
    // What the part that is no metal reflects head on.
    reflectance: vec3f,
    transmission: f32,
    sheen: vec3f,
    coat: f32,
    coat_normal: vec3f,
}

// Whether a place holds its other map: specular-glossiness, a light map or sheen.
fn is_alternate(map: u32) -> bool {
    return ((material.alternates >> map) & 1u) != 0u;
}

fn has_map(map: u32) -> bool {
    return TEXTURED && ((material.maps >> map) & 1u) != 0u;
}

fn map_uv(map: u32, uvs: vec4f) -> vec2f {
    let u = material.uv_rows[2u * map];
    let v = material.uv_rows[2u * map + 1u];
    let uv = vec3(mix(uvs.xy, uvs.zw, u.w), 1.0);
    return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
}

fn base_color(uvs: vec4f) -> vec4f {
    if has_map(COLOR_MAP) {
        return material.color * textureSample(color_map, color_sampler, map_uv(COLOR_MAP, uvs));
    }
    return material.color;
}

// The normal that a texel of a normal map gives. A mesh with no tangents has the texture's axes found from how that
// runs across the screen (Schüler, "Normal Mapping without Precomputed Tangents").
fn mapped_normal(normal: vec3f, tangent: vec4f, world: vec3f, uv: vec2f, texel: vec3f, scale: f32) -> vec3f {
    let across_y = cross(dpdy(world), normal);
    let across_x = cross(normal, dpdx(world));
    let handedness = sign(dot(dpdx(world), across_y));
    var right = unit(across_y * dpdx(uv.x) + across_x * dpdy(uv.x)) * handedness;
    // A normal map's green points up the image, against V.
    var up = -unit(across_y * dpdx(uv.y) + across_x * dpdy(uv.y)) * handedness;
    if abs(tangent.w) > 0.5 {
        right = unit(tangent.xyz - normal * dot(normal, tangent.xyz));
        up = cross(normal, right) * sign(tangent.w);
    }
    let tilt = texel * 2.0 - 1.0;
    return unit((right * tilt.x + up * tilt.y) * scale + normal * tilt.z);
}

fn material_surface(world: vec3f, normal: vec3f, tangent: vec4f, uvs: vec4f, vertex_color: vec4f) -> Surface {
    let color = base_color(uvs) * vertex_color;
    var surface = Surface(
        color.rgb, color.a, normal, material.metallic, material.roughness, 1.0, material.emissive,
        material.reflectance, select(0.0, material.transmission, GLASS != 0u), material.sheen, material.clear_coat, normal,
    );
    if has_map(METAL_MAP) {
        let texel = textureSample(metal_map, metal_sampler, map_uv(METAL_MAP, uvs));
        if is_alternate(METAL_MAP) {
            surface.reflectance *= texel.rgb;
            surface.roughness = 1.0 - (1.0 - surface.roughness) * texel.a;
        } else {
            surface.roughness *= texel.g;
            surface.metallic *= texel.b;
        }
    }
    if has_map(NORMAL_MAP) {
        let uv = map_uv(NORMAL_MAP, uvs);
        let texel = textureSample(normal_map, normal_sampler, uv).xyz;
        surface.normal = mapped_normal(normal, tangent, world, uv, texel, material.normal_scale);
    }
    if has_map(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_map, occlusion_sampler, map_uv(OCCLUSION_MAP, uvs));
        if is_alternate(OCCLUSION_MAP) {
            surface.color *= texel.rgb * material.light_map_strength;
        } else {
            surface.openness = mix(1.0, texel.r, material.occlusion_strength);
        }
    }
    if (LAYERED || GLASS != 0u) && has_map(TRANSMISSION_MAP) {
        let texel = textureSample(transmission_map, transmission_sampler, map_uv(TRANSMISSION_MAP, uvs));
        if is_alternate(TRANSMISSION_MAP) {
            surface.sheen *= texel.rgb;
        } else {
            surface.transmission *= texel.r;
        }
    }
    if LAYERED && has_map(COAT_MAP) {
        surface.coat *= textureSample(coat_map, coat_sampler, map_uv(COAT_MAP, uvs)).r;
    }
    if LAYERED && has_map(COAT_NORMAL_MAP) {
        let uv = map_uv(COAT_NORMAL_MAP, uvs);
        surface.coat_normal = mapped_normal(normal, tangent, world, uv, textureSample(coat_normal_map, coat_normal_sampler, uv).xyz, 1.0);
    }
    if has_map(EMISSIVE_MAP) {
        let uv = map_uv(EMISSIVE_MAP, uvs);
        surface.emissive *= textureSample(emissive_map, emissive_sampler, uv).rgb;
    }
    return surface;
}
