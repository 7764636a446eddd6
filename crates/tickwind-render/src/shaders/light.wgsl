// The frame's light, and the sky that it makes.

struct Light {
    to_sun: vec3f,
    fog_density: f32,
    sun: vec3f,
    clouds: f32,
    zenith: vec3f,
    has_clusters: u32,
    horizon: vec3f,
    cascade_count: u32,
    sky_light: vec3f,
    shadow_size: f32,
    ground_light: vec3f,
    orthographic: u32,
    // From the middle of the screen to its edges, one metre ahead.
    screen_right: vec3f,
    pixel_ratio: f32,
    screen_up: vec3f,
    width: f32,
    forward: vec3f,
    height: f32,
    // The distance ahead of a stored depth d is (x + y d) / (z + w d).
    depth_curve: vec4f,
    // Half the width and height of what is seen one metre ahead.
    half_view: vec2f,
    occlusion_radius: f32,
    // The environment map's strength, which is 0 with none; its turn; its last mip level; and 1 if it is the sky.
    environment: vec4f,
    // The side of each cascade's texel, in metres.
    shadow_texels: vec4f,
    shadow_from_world: array<mat4x4f, 4>,
}

@group(0) @binding(1) var<uniform> light: Light;

// A shadow map fades into the next between these shares of the way to its edge.
const FADE_START = 0.85;
const FADE_END = 0.95;

// The clear sky in one direction. Fog takes the same colour, so far things melt into it.
fn haze(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let gradient = mix(light.zenith, light.horizon, low * low * low * low * low);
    let near_sun = saturate(dot(direction, light.to_sun));
    let squared = near_sun * near_sun;
    return gradient + light.sun * (0.2 * squared * squared * squared * squared);
}

// The share of a point's own colour that shows through the fog.
fn clearness(world: vec3f) -> f32 {
    let depth = length(world) * light.fog_density;
    return exp2(-depth * sqrt(depth));
}

fn hemisphere(direction: vec3f) -> vec3f {
    return mix(light.ground_light, light.sky_light, 0.5 + 0.5 * direction.y);
}
