// The environment map: a panorama whose mip levels are more and more blurred.

@group(0) @binding(6) var environment_map: texture_2d<f32>;
@group(0) @binding(9) var frame_sampler: sampler;

fn has_environment() -> bool {
    return light.environment.x > 0.0;
}

fn environment_at(direction: vec3f, level: f32) -> vec3f {
    // Straight up, any longitude will do, but `atan2` must not be given two zeros.
    let u = fract(atan2(direction.x, 1e-9 - direction.z) / 6.2831853 + 0.5 + light.environment.y);
    let v = acos(clamp(direction.y, -1.0, 1.0)) / 3.1415927;
    var color = textureSampleLevel(environment_map, frame_sampler, vec2(u, v), level).rgb;
    // The sampler does not wrap, so within half a texel of the seam the other edge is mixed in.
    let from_seam = min(u, 1.0 - u) * 16.0 * exp2(light.environment.z - ceil(level));
    if from_seam < 0.5 {
        color = mix(textureSampleLevel(environment_map, frame_sampler, vec2(1.0 - u, v), level).rgb, color, 0.5 + from_seam);
    }
    return color * light.environment.x;
}

// The light on a matt surface from everywhere but the sun and the lamps.
fn skylight(normal: vec3f) -> vec3f {
    if has_environment() {
        return environment_at(normal, light.environment.z);
    }
    return hemisphere(normal);
}

// What a surface of this roughness mirrors. Each halving of that takes it about one and a half levels sharper.
fn reflection(direction: vec3f, roughness: f32) -> vec3f {
    return environment_at(direction, max(light.environment.z + 1.45 * log2(max(roughness, 0.03)), 0.0));
}
