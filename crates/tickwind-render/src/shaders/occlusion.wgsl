// Finds how much of the sky each pixel's neighbours hide from it, from their depths alone
// (after McGuire et al., "The Alchemy Screen-Space Ambient Obscurance Algorithm").

@group(0) @binding(2) var depths: texture_2d<f32>;

const TAPS = 12;
const GOLDEN_ANGLE = 2.399963;
// A neighbour must rise by this sine above the surface to count, so a smooth curve stays clean.
const LEAST_RISE = 0.12;
// Taps reach at most this share of the picture's height, which bounds the cost of close-ups.
const WIDEST_REACH = 0.2;
const STRENGTH = 6.5;

// The point that a texel shows: right, up and ahead of the camera, in metres.
fn point_at(wanted: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(depths));
    let texel = clamp(wanted, vec2(0), size - 1);
    let stored = textureLoad(depths, texel, 0).r;
    let curve = light.depth_curve;
    let ahead = (curve.x + curve.y * stored) / max(curve.z + curve.w * stored, 1e-9);
    let across = ((vec2f(texel) + 0.5) / vec2f(size) * 2.0 - 1.0) * vec2(1.0, -1.0);
    return vec3(across * half_view_at(ahead), ahead);
}

fn half_view_at(ahead: f32) -> vec2f {
    return light.half_view * select(ahead, 1.0, light.orthographic != 0u);
}

// Takes the gentler of the slopes on either side, which is the one that does not cross an outline.
fn slope(texel: vec2i, here: vec3f, way: vec2i) -> vec3f {
    let after = point_at(texel + way) - here;
    let before = here - point_at(texel - way);
    let is_last = any(texel + way >= vec2i(textureDimensions(depths)));
    let is_first = any(texel - way < vec2(0));
    return select(before, after, is_first || (!is_last && abs(after.z) < abs(before.z)));
}

// The depth's own bits, with the openness in place of the lowest eight.
@fragment
fn fragment(screen: Screen) -> @location(0) u32 {
    let texel = vec2i(screen.clip.xy);
    let here = point_at(texel);
    let normal = normalize(cross(slope(texel, here, vec2(1, 0)), slope(texel, here, vec2(0, 1))));
    let share = min(light.occlusion_radius / (2.0 * half_view_at(here.z).y), WIDEST_REACH);
    let reach = share * f32(textureDimensions(depths).y);

    // The four texels of a 2×2 block each take other taps. The lit shader averages such a block.
    let turn = (f32(((texel.x ^ texel.y) & 1) * 2 + (texel.y & 1)) + 0.5) / 4.0;
    var hidden = 0.0;
    for (var tap = 0; tap < TAPS && reach >= 1.0; tap++) {
        let angle = f32(tap) * GOLDEN_ANGLE + turn * 6.283185;
        let offset = vec2(cos(angle), sin(angle)) * (1.0 + reach * (f32(tap) + turn) / f32(TAPS));
        let towards = point_at(texel + vec2i(round(offset))) - here;
        let gap = max(length(towards), 1e-4);
        let nearness = saturate(1.0 - 0.5 * gap / light.occlusion_radius);
        hidden += saturate(dot(towards, normal) / gap - LEAST_RISE) * nearness;
    }
    let openness = exp2(-STRENGTH * hidden / f32(TAPS));
    return (bitcast<u32>(here.z) & 0xffffff00u) | u32(openness * 255.0);
}
