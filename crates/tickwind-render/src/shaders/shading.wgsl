// How a surface answers the frame's light.

// What a clear coat reflects when seen head on, as most things that are not metal do.
const PLAIN_REFLECTANCE = 0.04;

fn reflectance(surface: Surface) -> vec3f {
    return mix(surface.reflectance, surface.color, surface.metallic);
}

// The colour that it scatters. What is mirrored or let through is not scattered too.
fn albedo(surface: Surface) -> vec3f {
    let entering = min((1.0 - brightest(surface.reflectance)) / (1.0 - PLAIN_REFLECTANCE), 1.0);
    return surface.color * ((1.0 - surface.metallic) * (1.0 - surface.transmission) * entering);
}

// A GGX highlight (Walter et al. 2007), with Kelemen and Szirmay-Kalos's visibility term.
fn highlight(normal: vec3f, roughness: f32, halfway: vec3f, to_light: vec3f) -> f32 {
    let spread = max(roughness * roughness, 0.02);
    let aligned = saturate(dot(normal, halfway));
    let lobe = spread / (aligned * aligned * (spread * spread - 1.0) + 1.0);
    let opening = dot(to_light, halfway);
    return lobe * lobe / (4.0 * max(opening * opening, 0.1));
}

// The share of one light that goes to the eye.
fn direct(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = unit(to_eye + to_light);
    let lit = saturate(dot(surface.normal, to_light));
    var share = (albedo(surface) + reflectance(surface) * highlight(surface.normal, surface.roughness, halfway, to_light)) * lit;
    if LAYERED {
        // Estevez and Kulla's distribution for cloth, with Neubelt and Pettineo's visibility term.
        let sharpness = 1.0 / max(material.sheen_roughness * material.sheen_roughness, 0.01);
        let aligned = dot(surface.normal, halfway);
        let fibres = (2.0 + sharpness) * pow(max(1.0 - aligned * aligned, 1e-3), sharpness / 2.0) / 2.0;
        let facing = saturate(dot(surface.normal, to_eye));
        share += surface.sheen * (fibres * lit / max(4.0 * (lit + facing - lit * facing), 0.1));
        let gloss = highlight(surface.coat_normal, material.clear_coat_roughness, halfway, to_light);
        share += surface.coat * PLAIN_REFLECTANCE * (gloss * saturate(dot(surface.coat_normal, to_light)) - share);
    }
    return share;
}

// The share of its surroundings that a surface mirrors.
fn mirroring(head_on: vec3f, roughness: f32, facing: f32) -> vec3f {
    if has_environment() {
        // Karis's fit to the integral of GGX, from "Physically Based Shading on Mobile".
        let r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
        let fit = vec2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * facing)) * r.x + r.y) + r.zw;
        // The light that rough metal bounces more than once is put back (Fdez-Agüera).
        return (head_on * fit.x + fit.y) * (1.0 + head_on * (1.0 / (fit.x + fit.y) - 1.0));
    }
    let polish = 1.0 - roughness;
    return mix(head_on, vec3(1.0), pow(1.0001 - facing, 4.0) * polish * polish);
}

fn surroundings(normal: vec3f, roughness: f32, to_eye: vec3f) -> vec3f {
    let mirrored = reflect(-to_eye, normal);
    if has_environment() {
        return reflection(unit(mix(mirrored, normal, roughness * roughness)), roughness);
    }
    let above = smoothstep(-0.05 - roughness, 0.05 + roughness, mirrored.y);
    let sharp = mix(light.ground_light, mix(haze(mirrored), light.sky_light, 0.4), above);
    return mix(sharp, hemisphere(mirrored), roughness);
}

fn ambient(surface: Surface, to_eye: vec3f) -> vec3f {
    let facing = saturate(dot(surface.normal, to_eye));
    // Brighter towards the sun, the eye and ±X, so that no two walls of a room have the same tone.
    let level = surface.normal.xz;
    let along_x = level.x * level.x - level.y * level.y;
    let shaping = 0.88 + 0.2 * dot(level, light.to_sun.xz) + 0.2 * facing + 0.14 * along_x;
    let arriving = skylight(surface.normal) * select(shaping, 1.0, has_environment());
    var color = albedo(surface) * arriving;
    color += surroundings(surface.normal, surface.roughness, to_eye) * mirroring(reflectance(surface), surface.roughness, facing);
    if LAYERED {
        // Smooth cloth glows only at its rim, and rough cloth all over.
        let rim = mix(pow(1.0001 - facing, 4.0), 0.25 + 0.35 * (1.0 - facing), material.sheen_roughness);
        color = color * (1.0 - brightest(surface.sheen) * rim) + surface.sheen * rim * arriving;
        let roughness = material.clear_coat_roughness;
        let coat = mirroring(vec3(PLAIN_REFLECTANCE), roughness, saturate(dot(surface.coat_normal, to_eye)));
        color = mix(color, surroundings(surface.coat_normal, roughness, to_eye), coat * surface.coat);
    }
    return color * surface.openness;
}

fn shade(surface: Surface, cluster: Cluster, world: vec3f, smooth_normal: vec3f, to_eye: vec3f) -> vec3f {
    var color = surface.emissive + ambient(surface, to_eye);
    for (var number = 0u; number < cluster.lamps; number++) {
        let lamp = lamplight(cluster, number, world, smooth_normal);
        color += lamp.light * direct(surface, to_eye, lamp.to_lamp);
    }
    if dot(surface.normal, light.to_sun) > 0.0 {
        // Occlusion dims the sun a little too, or it would not show on a bright day.
        let seen = sunlight(world, smooth_normal) * mix(0.6, 1.0, surface.openness);
        color += light.sun * direct(surface, to_eye, light.to_sun) * seen;
    }
    return tone_map(color);
}
