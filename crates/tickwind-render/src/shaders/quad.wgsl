// How a card or a particle is coloured.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

struct QuadVertex {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // Premultiplied.
    @location(1) color: vec4f,
}

// It fades in fog, which is right whether it covers what is behind it or adds to it.
fn quad_vertex(world: vec3f, uv: vec2f, srgb: vec4f) -> QuadVertex {
    let color = vec4(from_srgb(srgb.rgb), 1.0) * srgb.a * clearness(world);
    return QuadVertex(eye.clip_from_world * vec4(world, 1.0), uv, color);
}

@fragment
fn fragment(pixel: QuadVertex) -> @location(0) vec4f {
    return textureSample(picture, picture_sampler, pixel.uv) * pixel.color;
}

@fragment
fn glyph(pixel: QuadVertex) -> @location(0) vec4f {
    let texel = textureSample(picture, picture_sampler, pixel.uv);
    return vec4(from_srgb(texel.rgb), 1.0) * texel.a * pixel.color;
}
