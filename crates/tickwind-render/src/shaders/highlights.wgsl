// A line just outside each shape of a mask, in that shape's colour.

@group(0) @binding(0) var mask: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;
// Its width, as shares of the picture's width and height.
@group(0) @binding(2) var<uniform> reach: vec4f;

const TAPS = 12;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    var sum = vec4(0.0);
    var strongest = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let angle = f32(tap) * (6.2831853 / f32(TAPS));
        let texel = textureSampleLevel(mask, smooth_sampler, screen.uv + vec2(cos(angle), sin(angle)) * reach.xy, 0.0);
        sum += texel;
        strongest = max(strongest, texel.a);
    }
    let is_inside = textureSampleLevel(mask, smooth_sampler, screen.uv, 0.0).a > 0.0;
    return vec4(sum.rgb / max(sum.a, 1e-4), select(strongest, 0.0, is_inside));
}
