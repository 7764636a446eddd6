// Draws a mesh in the frame's light.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) own_position: vec3f,
    @location(5) own_normal: vec3f,
    @location(6) @interpolate(flat, either) rotation: vec4f,
    @location(7) @interpolate(flat, either) half_extents: vec3f,
    @location(8) @interpolate(flat, either) opacity: f32,
    @location(9) @interpolate(flat, either) finish: u32,
}

fn to_pixel(vertex: Vertex, at_rest: Vertex, stance: Stance) -> Pixel {
    let world = world_position(vertex, stance);
    return Pixel(
        eye.clip_from_world * vec4(world, 1.0),
        world,
        rotate(stance.rotation, scale_normal(vertex.normal, stance.scale)),
        vertex.uvs,
        vertex.color * vec4(stance.color.rgb, 1.0),
        at_rest.position * stance.scale,
        scale_normal(at_rest.normal, stance.scale),
        stance.rotation,
        shape.half_extents * abs(stance.scale),
        stance.color.a,
        stance.finish,
    );
}

// What a surface that is not metal reflects when seen head on.
const PLAIN_REFLECTANCE = 0.04;

fn reflectance(surface: Surface) -> vec3f {
    return mix(vec3(PLAIN_REFLECTANCE), surface.color, surface.metallic);
}

// The share of one light that goes to the eye: Lambert, and a GGX highlight (Walter et al. 2007)
// with Kelemen and Szirmay-Kalos's visibility term.
fn direct(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = unit(to_eye + to_light);
    let spread = max(surface.roughness * surface.roughness, 0.02);
    let aligned = saturate(dot(surface.normal, halfway));
    let lobe = spread / (aligned * aligned * (spread * spread - 1.0) + 1.0);
    let opening = dot(to_light, halfway);
    let highlight = lobe * lobe / (4.0 * max(opening * opening, 0.1));
    let diffuse = surface.color * (1.0 - surface.metallic);
    return (diffuse + reflectance(surface) * highlight) * saturate(dot(surface.normal, to_light));
}

fn ambient(surface: Surface, to_eye: vec3f) -> vec3f {
    let facing = saturate(dot(surface.normal, to_eye));
    // Brighter towards the sun, the eye and ±X, so that no two walls of a room have the same tone.
    let level = surface.normal.xz;
    let along_x = level.x * level.x - level.y * level.y;
    let shaping = 0.88 + 0.2 * dot(level, light.to_sun.xz) + 0.2 * facing + 0.14 * along_x;
    let diffuse = surface.color * (1.0 - surface.metallic) * hemisphere(surface.normal) * shaping;

    let mirrored = reflect(-to_eye, surface.normal);
    let above = smoothstep(-0.05 - surface.roughness, 0.05 + surface.roughness, mirrored.y);
    let sharp = mix(light.ground_light, mix(haze(mirrored), light.sky_light, 0.4), above);
    let surroundings = mix(sharp, hemisphere(mirrored), surface.roughness);
    let polish = 1.0 - surface.roughness;
    let grazing = pow(1.0001 - facing, 4.0) * polish * polish;
    return (diffuse + surroundings * mix(reflectance(surface), vec3(1.0), grazing)) * surface.openness;
}

fn lamplight(surface: Surface, world: vec3f, to_eye: vec3f) -> vec3f {
    var sum = vec3(0.0);
    for (var index = 0u; index < light.lamp_count; index++) {
        let lamp = light.lamps[index];
        let to_lamp = lamp.position - world;
        let squared = dot(to_lamp, to_lamp);
        if squared < lamp.range * lamp.range {
            sum += lamp_at(lamp, squared) * direct(surface, to_eye, unit(to_lamp));
        }
    }
    return sum;
}

fn shade(surface: Surface, world: vec3f, smooth_normal: vec3f, to_eye: vec3f) -> vec3f {
    var color = surface.emissive + ambient(surface, to_eye) + lamplight(surface, world, to_eye);
    if dot(surface.normal, light.to_sun) > 0.0 {
        // Occlusion dims the sun a little too, or it would not show on a bright day.
        let seen = sunlight(world, smooth_normal) * mix(0.6, 1.0, surface.openness);
        color += light.sun * direct(surface, to_eye, light.to_sun) * seen;
    }
    return tone_map(color);
}

// The mesh's normal on the side that is seen, or the triangle's own if the mesh has none.
fn seen_normal(pixel: Pixel, is_front: bool, to_eye: vec3f) -> vec3f {
    if BOX {
        // A box needs these two for its bevel, and each number that a vertex hands on costs time.
        return rotate(pixel.rotation, pixel.own_normal);
    }
    let of_triangle = cross(dpdx(pixel.world), dpdy(pixel.world));
    let given = select(-pixel.normal, pixel.normal, is_front);
    return unit(select(of_triangle * sign(dot(of_triangle, to_eye)), given, dot(given, given) > 0.0));
}

@fragment
fn fragment(pixel: Pixel, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let to_eye = select(-unit(pixel.world), -light.forward, light.orthographic != 0u);
    let normal = seen_normal(pixel, is_front, to_eye);
    let blur = max(fwidth(pixel.own_position), vec3(1e-4));
    let spot = Spot(pixel.own_position, pixel.own_normal, blur, pixel.half_extents);

    var surface = material_surface(pixel.world, normal, pixel.uvs, pixel.color);
    if !SEE_THROUGH {
        surface.openness *= openness_at(pixel.clip.xy, dot(pixel.world, light.forward));
    }
    apply_finish(&surface, pixel.finish, spot);
    if BOX {
        surface.normal = unit(surface.normal + rotate(pixel.rotation, bevel(spot)));
    }
    if MASKED && surface.alpha < material.alpha_cutoff {
        discard;
    }

    var color = surface.color + surface.emissive;
    if material.unlit == 0u {
        color = shade(surface, pixel.world, normal, to_eye);
    }
    let clear = clearness(pixel.world);
    color = mix(tone_map(haze(-to_eye)), color, clear);

    // An opaque pixel has no use for alpha, so there it says how much the pixel glows.
    let opacity = pixel.opacity * select(1.0, surface.alpha, material.blends != 0u);
    let glow = saturate(brightest(surface.emissive)) * clear;
    return vec4(color, select(glow, opacity, SEE_THROUGH));
}
