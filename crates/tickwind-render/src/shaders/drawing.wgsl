// What a game's own material stands on. The game's text comes first, so its lines keep their numbers.

struct Drawing {
    rotation: vec4f,
    // Relative to the camera.
    position: vec3f,
    seconds: f32,
    scale: vec3f,
    color: vec4f,
    values: vec4f,
}

// A vertex of one copy, in the drawing's own frame. `extra` is carried to the pixels.
struct Point {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    extra: vec4f,
    instance: u32,
}

// A pixel. `world` is relative to the camera, and `screen` runs from (0, 0) at the top left to (1, 1).
struct Spot {
    world: vec3f,
    local: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    screen: vec2f,
    extra: vec4f,
}

struct DrawnPixel {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) local: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) extra: vec4f,
}

@group(1) @binding(0) var<uniform> drawing: Drawing;
@group(1) @binding(1) var scene_copy: texture_2d<f32>;
@group(1) @binding(2) var scene_sampler: sampler;

// The colour that the scene has at a place on the screen.
fn behind(screen: vec2f) -> vec3f {
    return textureSampleLevel(scene_copy, scene_sampler, screen, 0.0).rgb;
}

fn screen_of(world: vec3f) -> vec2f {
    let clip = eye.clip_from_world * vec4(world, 1.0);
    return clip.xy / max(clip.w, 1e-4) * vec2(0.5, -0.5) + 0.5;
}

// A direction of the drawing's own frame, in the world's.
fn turned(v: vec3f) -> vec3f {
    return v + 2.0 * cross(drawing.rotation.xyz, cross(drawing.rotation.xyz, v) + drawing.rotation.w * v);
}

// How matt paint of a colour looks here: in the sun, its shadows, the sky, the lamps and the fog.
fn lit(at: Spot, paint: vec3f) -> vec3f {
    var arriving = skylight(at.normal) + light.sun * saturate(dot(at.normal, light.to_sun)) * sunlight(at.world, at.normal);
    let cluster = cluster_at(at.world);
    for (var number = 0u; number < cluster.lamps; number++) {
        let lamp = lamplight(cluster, number, at.world, at.normal);
        arriving += lamp.light * saturate(dot(at.normal, lamp.to_lamp));
    }
    return mix(tone_map(haze(-at.to_eye)), tone_map(paint * arriving), clearness(at.world));
}

@vertex
fn drawn_vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @builtin(instance_index) instance: u32,
) -> DrawnPixel {
    let point = place(Point(position, normal, uvs.xy, vec4(0.0), instance));
    let world = drawing.position + turned(point.position * drawing.scale);
    let stretched = point.normal * drawing.scale.yzx * drawing.scale.zxy;
    return DrawnPixel(eye.clip_from_world * vec4(world, 1.0), world, point.position, turned(stretched), point.uv, point.extra);
}

@fragment
fn drawn_fragment(pixel: DrawnPixel, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let to_eye = select(-normalize(pixel.world), -light.forward, light.orthographic != 0u);
    let given = select(-pixel.normal, pixel.normal, is_front);
    let normal = select(to_eye, normalize(given), dot(given, given) > 0.0);
    let screen = pixel.clip.xy / vec2(light.width, light.height);
    let color = shade(Spot(pixel.world, pixel.local, normal, to_eye, pixel.uv, screen, pixel.extra));
    // A solid pixel's alpha is its glow.
    return vec4(color.rgb, select(0.0, color.a, SEE_THROUGH));
}
