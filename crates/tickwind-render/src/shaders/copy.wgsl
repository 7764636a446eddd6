// Fills the viewport with one texture.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment
fn exact(screen: Screen) -> @location(0) vec4f {
    return textureSample(source, smooth_sampler, screen.uv);
}

// From the world, whose alpha is its glow.
@fragment
fn opaque(screen: Screen) -> @location(0) vec4f {
    return vec4(textureSample(source, smooth_sampler, screen.uv).rgb, 1.0);
}

// The same, for the output.
@fragment
fn encoded(screen: Screen) -> @location(0) vec4f {
    return vec4(to_srgb(textureSample(source, smooth_sampler, screen.uv).rgb), 1.0);
}
