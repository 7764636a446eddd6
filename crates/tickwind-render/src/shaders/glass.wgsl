// Light that comes through a surface.

@group(0) @binding(8) var scene_copy: texture_2d<f32>;

// What `GLASS` can be, besides 0. A pane is drawn twice: its tint, and then what it reflects.
const PANE = 1u;
const LENS = 2u;
const PANE_TINT = 3u;

// The share of what is behind that comes through a thing of this thickness.
fn passing(surface: Surface, to_eye: vec3f, thickness: f32) -> vec3f {
    let mirrored = mirroring(surface.reflectance, surface.roughness, saturate(dot(surface.normal, to_eye)));
    let absorbed = pow(max(material.attenuation, vec3(1e-6)), vec3(thickness));
    return surface.color * (1.0 - mirrored) * absorbed * (surface.transmission * (1.0 - surface.metallic));
}

// What is behind, where the bent ray leaves the thing, blurred by its roughness.
fn refracted(surface: Surface, world: vec3f, to_eye: vec3f, thickness: f32) -> vec3f {
    let ior = max(material.ior, 1.0);
    let clip = eye.clip_from_world * vec4(world + refract(-to_eye, surface.normal, 1.0 / ior) * thickness, 1.0);
    let level = log2(light.width) * surface.roughness * saturate(2.0 * ior - 2.0);
    return textureSampleLevel(scene_copy, frame_sampler, clip.xy / clip.w * vec2(0.5, -0.5) + 0.5, level).rgb;
}
