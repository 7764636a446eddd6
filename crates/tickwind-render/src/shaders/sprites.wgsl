// A frame of a sheet, on a quad that moves as any instance does.

@group(1) @binding(0) var frames: texture_2d<f32>;
@group(1) @binding(1) var picture: texture_2d<f32>;
@group(1) @binding(2) var picture_sampler: sampler;

const FACING_UP = 1u;
const FACING_CAMERA = 2u;

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    // The least and the greatest texture coordinates of the frame.
    @location(1) @interpolate(flat, either) bounds: vec4f,
    @location(2) @interpolate(flat, either) tint: vec4f,
    @location(3) @interpolate(flat, either) melts: f32,
}

@vertex
fn vertex(instance: Instance, @builtin(vertex_index) index: u32) -> Pixel {
    let stance = blend(instance);
    let first = stance.first_texel >> 2u;
    let corners = textureLoad(frames, table_place(first), 0);
    let uvs = textureLoad(frames, table_place(first + 1u), 0);
    let flags = textureLoad(frames, table_place(first + 2u), 0);
    let corner = vec2f(vec2(index & 1u, index >> 1u));
    let at = mix(corners.xy, corners.zw, corner) * stance.scale.xy;

    let facing = stance.first_texel & 3u;
    var offset = rotate(stance.rotation, select(vec3(at, 0.0), vec3(at.x, 0.0, -at.y), facing == FACING_UP));
    if facing == FACING_CAMERA {
        offset = unit(light.screen_right) * at.x + unit(light.screen_up) * at.y;
    }
    return Pixel(
        eye.clip_from_world * vec4(stance.origin + offset, 1.0),
        mix(uvs.xy, uvs.zw, select(corner, corner.yx, flags.x > 0.0)),
        vec4(min(uvs.xy, uvs.zw), max(uvs.xy, uvs.zw)),
        vec4(stance.color.rgb, 1.0) * stance.color.a,
        flags.y,
    );
}

// The filter never reaches past the centres of the frame's outermost texels, so nothing of its
// neighbours bleeds in, at any scale. For the same reason no mip level is used.
fn tap(texel: vec2f, bounds: vec4f, size: vec2f) -> vec4f {
    let held = min(max(texel, bounds.xy * size + 0.5), bounds.zw * size - 0.5);
    return textureSampleLevel(picture, picture_sampler, held / size, 0.0);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(picture));
    var texel = pixel.uv * size;
    let across = dpdx(texel);
    let down = dpdy(texel);
    let span = sqrt(across * across + down * down);
    if max(span.x, span.y) > 1.5 {
        let a = (across * 3.0 + down) / 8.0;
        let b = (down * 3.0 - across) / 8.0;
        let sum = tap(texel + a, pixel.bounds, size) + tap(texel - a, pixel.bounds, size)
            + tap(texel + b, pixel.bounds, size) + tap(texel - b, pixel.bounds, size);
        return sum / 4.0 * pixel.tint;
    }
    if pixel.melts == 0.0 {
        // Square texels, with a seam one screen pixel wide so that they do not shimmer as they move.
        let seam = round(texel);
        texel = seam + clamp((texel - seam) / clamp(span, vec2(1e-4), vec2(1.0)), vec2(-0.5), vec2(0.5));
    }
    return tap(texel, pixel.bounds, size) * pixel.tint;
}
