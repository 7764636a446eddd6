// What keeps light from a pixel: the shadow maps, which all lie in one texture, and ambient occlusion.

@group(0) @binding(2) var shadow_maps: texture_depth_2d;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(0) @binding(4) var occlusion: texture_2d<u32>;

// A point is looked up this many texels off its surface, so that it does not shadow itself.
const NORMAL_OFFSET = 1.2;

// The mean over a square three texels wide, which touches four by four of them. One tap blends two
// by two, so four taps that are placed and weighted well give exactly that (after Castaño).
fn filtered_shadow(corner: vec2f, side: f32, clip: vec3f) -> f32 {
    let at = corner + (clip.xy * vec2(0.5, -0.5) + 0.5) * side - 0.5;
    let past = fract(at);
    let weights = vec4(2.0 - past, 1.0 + past);
    let size = vec2f(textureDimensions(shadow_maps));
    let taps = (floor(at).xyxy + vec4(-0.5, -0.5, 1.5, 1.5) + vec4(1.0, 1.0, past) / weights) / size.xyxy;
    let seen = vec4(
        textureSampleCompareLevel(shadow_maps, shadow_sampler, taps.xy, clip.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, taps.zy, clip.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, taps.xw, clip.z),
        textureSampleCompareLevel(shadow_maps, shadow_sampler, taps.zw, clip.z),
    );
    return dot(seen, weights.xzxz * weights.yyww) / 9.0;
}

// The share of the sun that a point sees, from the sharpest maps that hold it.
fn sunlight(world: vec3f, normal: vec3f) -> f32 {
    var seen = 0.0;
    var undecided = 1.0;
    for (var cascade = 0u; cascade < light.cascade_count && undecided > 0.0; cascade++) {
        let lifted = world + normal * (NORMAL_OFFSET * light.shadow_texels[cascade]);
        let clip = (light.shadow_from_world[cascade] * vec4(lifted, 1.0)).xyz;
        let inside = 1.0 - smoothstep(FADE_START, FADE_END, max(abs(clip.x), abs(clip.y)));
        if inside > 0.0 && clip.z > 0.0 {
            seen += undecided * inside * filtered_shadow(vec2(f32(cascade) * light.shadow_size, 0.0), light.shadow_size, clip);
            undecided *= 1.0 - inside;
        }
    }
    return seen + undecided;
}

// The same of a lamp, for a point at an offset from it. `maps` has its first map, how many it has, the tangent of
// half their angle and their near plane. The axes and the places are those of `lamp_shadows.rs`.
fn lamp_shadow(maps: vec4f, cone: vec3f, offset: vec3f, normal: vec3f) -> f32 {
    let side = floor(light.shadow_size / 4.0);
    let lifted = offset + normal * (NORMAL_OFFSET * 2.0 * maps.z * length(offset) / side);
    var ahead = cone;
    var number = maps.x;
    if maps.y > 1.0 {
        let size = abs(lifted);
        let axis = select(select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), size.y >= size.z), vec3(1.0, 0.0, 0.0), size.x >= max(size.y, size.z));
        let is_behind = dot(lifted, axis) < 0.0;
        ahead = select(axis, -axis, is_behind);
        number += dot(axis, vec3(0.0, 2.0, 4.0)) + f32(is_behind);
    }
    let right = normalize(cross(ahead, select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), abs(ahead.y) > 0.9)));
    let clip = vec3(vec2(dot(lifted, right), dot(lifted, cross(right, ahead))) / maps.z, maps.w) / max(dot(lifted, ahead), maps.w);
    let across = 4u * (textureDimensions(shadow_maps).x / u32(light.shadow_size));
    let corner = vec2f(vec2(u32(number) % across, u32(number) / across)) * side + vec2(0.0, light.shadow_size);
    let edge = 1.0 - 4.0 / side;
    return filtered_shadow(corner, side, vec3(clamp(clip.xy, vec2(-edge), vec2(edge)), clip.z));
}

// The share of ambient light that reaches a pixel: the mean of those texels around it that lie on
// its own surface. `ahead` is its distance in front of the camera.
fn openness_at(pixel: vec2f, ahead: f32) -> f32 {
    let tolerance = 0.02 * ahead + 6.0 * fwidth(ahead);
    if light.occlusion_radius == 0.0 {
        return 1.0;
    }
    // The occlusion has half the picture's size, rounded up.
    let size = ceil(vec2(light.width, light.height) / 2.0);
    let first = vec2i(max(min(pixel / vec2(light.width, light.height) * size - 0.5, size - 2.0), vec2(0.0)));
    let bits = vec4(
        textureLoad(occlusion, first, 0).r,
        textureLoad(occlusion, first + vec2(1, 0), 0).r,
        textureLoad(occlusion, first + vec2(0, 1), 0).r,
        textureLoad(occlusion, first + vec2(1, 1), 0).r,
    );
    let weights = saturate(2.0 - abs(bitcast<vec4f>(bits) - ahead) * (2.0 / tolerance));
    return (dot(weights, vec4f(bits & vec4(255u))) / 255.0 + 1e-3) / (dot(weights, vec4(1.0)) + 1e-3);
}
