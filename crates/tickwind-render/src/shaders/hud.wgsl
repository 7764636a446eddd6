// Glyphs, pictures and rounded panels. Sizes are in physical pixels, and colours stay in sRGB.

struct Quad {
    // These three are of the top left corner and the bottom right.
    @location(0) clip: vec4f,
    @location(1) at: vec4f,
    @location(2) uvs: vec4f,
    @location(3) shape: vec4f,
    @location(4) color: vec4f,
}

struct Pixel {
    @builtin(position) clip: vec4f,
    // From the middle of the shape.
    @location(0) at: vec2f,
    @location(1) uv: vec2f,
    // Half its size; its radius, which is -1 for a glyph and -2 for a picture; and its outline.
    @location(2) shape: vec4f,
    @location(3) color: vec4f,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

@vertex
fn vertex(quad: Quad, @builtin(vertex_index) index: u32) -> Pixel {
    let corner = vec2f(vec2(index & 1u, index >> 1u));
    let clip = vec4(mix(quad.clip.xy, quad.clip.zw, corner), 0.0, 1.0);
    let at = mix(quad.at.xy, quad.at.zw, corner);
    return Pixel(clip, at, mix(quad.uvs.xy, quad.uvs.zw, corner), quad.shape, quad.color);
}

fn coverage(at: vec2f, shape: vec4f) -> f32 {
    let beyond_core = abs(at) - shape.xy + shape.z;
    let inside_core = min(max(beyond_core.x, beyond_core.y), 0.0);
    let depth = shape.z - length(max(beyond_core, vec2(0.0))) - inside_core;
    return saturate(depth + 0.5) * select(1.0, saturate(shape.w - depth + 0.5), shape.w > 0.0);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let texel = textureSample(picture, picture_sampler, pixel.uv);
    if pixel.shape.z < -1.5 {
        return vec4(to_srgb(texel.rgb / max(texel.a, 0.001)), texel.a);
    } else if pixel.shape.z < -0.5 {
        return texel * pixel.color;
    }
    return vec4(pixel.color.rgb, pixel.color.a * coverage(pixel.at, pixel.shape));
}
