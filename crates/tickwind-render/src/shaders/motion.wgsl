// Where an instance is at this moment, between its two ticks.

// Mirrors `Record`, as vertex attributes and as an element of a storage buffer.
struct Instance {
    // The fourth number of each cell is that pose's tick.
    @location(4) from_cell: vec4i,
    @location(5) from_rotation: vec4f,
    @location(6) to_cell: vec4i,
    @location(7) to_rotation: vec4f,
    // The bits of three floats each, and then: the colour; the clock and the finish, a byte each; and
    // the first texel of its two model poses, or of a sprite's frame above two bits of its facing.
    @location(8) from_offset_and_color: vec4u,
    @location(9) to_offset_and_codes: vec4u,
    @location(10) scale_and_texel: vec4u,
}

// An instance as it is at this moment.
struct Stance {
    origin: vec3f,
    progress: f32,
    rotation: vec4f,
    scale: vec3f,
    finish: u32,
    // Linear.
    color: vec4f,
    first_texel: u32,
}

// The camera's point of view, and one for each cascade.
const SIGHTS = 5u;

// What `cull.wgsl` keeps of a member of a crowd.
struct Culled {
    stance: Stance,
    bins: array<u32, SIGHTS>,
}

const TABLE_WIDTH = 2048u;

// How far the instance's clock is from its first tick to its second. Ticks are compared and
// subtracted as integers, so this is as exact in a server's second year as in its first minute.
fn progress(instance: Instance) -> f32 {
    let clock = instance.to_offset_and_codes.w & 3u;
    let now = eye.ticks[clock];
    let start = bitcast<u32>(instance.from_cell.w);
    let end = bitcast<u32>(instance.to_cell.w);
    if now >= end {
        return 1.0;
    }
    if now < start {
        return 0.0;
    }
    return (f32(now - start) + eye.tick_fractions[clock]) / f32(end - start);
}

fn rotate(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Turns at an even rate, the short way round.
fn slerp(a: vec4f, b: vec4f, t: f32) -> vec4f {
    let cosine = dot(a, b);
    var shares = vec2(1.0 - t, t);
    if abs(cosine) < 0.99 {
        shares = sin(shares * acos(abs(cosine)));
    }
    return normalize(a * shares.x + b * select(shares.y, -shares.y, cosine < 0.0));
}

fn blend(instance: Instance) -> Stance {
    let t = progress(instance);
    let start = from_camera(instance.from_cell.xyz, bitcast<vec3f>(instance.from_offset_and_color.xyz));
    let end = from_camera(instance.to_cell.xyz, bitcast<vec3f>(instance.to_offset_and_codes.xyz));
    let bytes = (vec4(instance.from_offset_and_color.w) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
    let color = vec4f(bytes) / 255.0;
    return Stance(
        // Not `mix`, which may lose `end` in the rounding of a distant `start`.
        select(start + (end - start) * t, end, t >= 1.0),
        t,
        slerp(instance.from_rotation, instance.to_rotation, t),
        bitcast<vec3f>(instance.scale_and_texel.xyz),
        instance.to_offset_and_codes.w >> 8u,
        vec4(from_srgb(color.rgb), color.a),
        instance.scale_and_texel.w,
    );
}

// In the direction of `normal / scale`, but defined for a scale of zero.
fn scale_normal(normal: vec3f, scale: vec3f) -> vec3f {
    let size = abs(scale);
    return unit(normal * size.yzx * size.zxy * signs(scale));
}

// Like `sign`, but zero counts as positive.
fn signs(v: vec3f) -> vec3f {
    return select(vec3(1.0), vec3(-1.0), v < vec3(0.0));
}

// Like `normalize`, but zero stays zero.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn table_place(index: u32) -> vec2u {
    return vec2(index % TABLE_WIDTH, index / TABLE_WIDTH);
}
