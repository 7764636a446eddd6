// Surfaces that need no texture. They are drawn in the mesh's own frame, in metres, and each edge
// is blurred by the width of a pixel so that nothing shimmers.

const GLOSSY = 1u;
const METAL = 2u;
const TILES = 3u;
const CRATE = 4u;
const BALL = 5u;
const GLOW = 6u;

// A pixel in the mesh's own frame, after scaling.
struct Spot {
    position: vec3f,
    normal: vec3f,
    // How far the pixel reaches along each axis.
    blur: vec3f,
    half_extents: vec3f,
}

// The same, flattened on to the plane that the surface most nearly lies in.
struct Face {
    at: vec2f,
    blur: vec2f,
    half_extents: vec2f,
    is_level: bool,
}

fn face_of(spot: Spot) -> Face {
    // The uneven weights keep a slope of exactly 45° from flickering between two planes.
    let facing = abs(spot.normal) * vec3(1.0, 1.1, 1.05);
    if facing.y >= max(facing.x, facing.z) {
        return Face(spot.position.xz, spot.blur.xz, spot.half_extents.xz, true);
    }
    if facing.x >= facing.z {
        return Face(spot.position.zy, spot.blur.zy, spot.half_extents.zy, false);
    }
    return Face(spot.position.xy, spot.blur.xy, spot.half_extents.xy, false);
}

// How much of a pixel lies where `distance` is below zero.
fn within(distance: f32, blur: f32) -> f32 {
    return saturate(0.5 - distance / blur);
}

// How much of a pixel is covered by lines of this width at every whole number: the difference of
// the lines' integral across the pixel, which is right at any distance.
fn stripes(at: vec2f, blur: vec2f, width: f32) -> vec2f {
    let start = fract(at + width / 2.0) - blur / 2.0;
    let end = start + blur;
    let covered = (floor(end) - floor(start)) * width;
    return (covered + min(fract(end), vec2(width)) - min(fract(start), vec2(width))) / blur;
}

fn either(cover: vec2f) -> f32 {
    return cover.x + cover.y - cover.x * cover.y;
}

fn tiles(surface: ptr<function, Surface>, spot: Spot) {
    let face = face_of(spot);
    let sharp = saturate(1.3 - 1.5 * max(face.blur.x, face.blur.y));
    let bands = stripes(face.at / 2.0 + 0.25, face.blur / 2.0, 0.5) * 2.0 - 1.0;
    let tone = 0.045 * bands.x * bands.y + 0.09 * sharp * (random(floor(face.at)) - 0.5);
    let grout = either(stripes(face.at, face.blur, 0.025));
    let seam = either(stripes(face.at / 4.0, face.blur / 4.0, 0.014));
    // Walls are a little darker than floors, which tells them apart where no sun reaches.
    let shade = select(0.9, 1.0, face.is_level);
    (*surface).color *= shade * (1.0 + tone) * (1.0 - 0.28 * grout) * (1.0 - 0.22 * seam);
    (*surface).roughness = 0.6 + 1.5 * tone + 0.3 * grout;
}

fn wood_grain(along: vec2f, blur: f32) -> f32 {
    return 1.0 + 0.24 * (noise(along * vec2(1.3, 26.0)) - 0.5) * saturate(1.2 - 20.0 * blur);
}

fn crate_wood(surface: ptr<function, Surface>, spot: Spot) {
    let face = face_of(spot);
    // From here on, lengths are in halves of the face's shorter side.
    let size = max(min(face.half_extents.x, face.half_extents.y), 1e-4);
    let at = face.at / size;
    let half_face = face.half_extents / size;
    let blur = max(face.blur.x, face.blur.y) / size;

    let inset = half_face - abs(at);
    let slant = normalize(half_face);
    let braced = vec2(dot(at, slant), at.y * slant.x - at.x * slant.y);
    let to_frame = min(inset.x, inset.y) - 0.24;
    let to_brace = abs(braced.y) - 0.12;
    let to_batten = min(to_frame, to_brace);

    let row = at.y / 0.38;
    let gap = stripes(vec2(row), vec2(blur / 0.38), 0.07).x;
    let sunken = mix(0.55, 1.0, smoothstep(0.0, 0.1 + blur, to_batten + blur / 2.0));
    let plank = (0.68 + 0.14 * random(vec2(floor(row), 3.0))) * (1.0 - 0.55 * gap) * sunken;
    let on_frame = within(to_frame, blur);
    let on_batten = within(to_batten, blur);
    let joint = 1.0 - 0.35 * within(abs(to_frame) - 0.012, blur) * saturate(0.03 / blur);
    let nail = within(distance(inset, vec2(0.125)) - 0.035, blur) * saturate(0.08 / blur);

    let frame_grain = select(at, at.yx, inset.x < inset.y);
    let grain = select(select(at, braced, to_brace < 0.0), frame_grain, to_frame < 0.0);
    let tone = mix(plank, mix(0.92, 1.0, on_frame), on_batten) * joint * wood_grain(grain, blur);
    // Darker wood is also richer.
    let color = (*surface).color;
    let rich = mix(color * color / max(brightest(color), 1e-3), color, saturate(0.35 + 0.65 * tone));
    (*surface).color = mix(rich * tone, vec3(0.09), nail);
    (*surface).roughness = 0.75;
}

fn beach_ball(surface: ptr<function, Surface>, spot: Spot) {
    let radius = max(length(spot.position), 1e-4);
    let at = spot.position / radius;
    let blur = length(spot.blur) / radius * 0.7;
    // Three planes through the poles cut six panels. Crossing any one changes the colour.
    let planes = vec3(at.x, dot(at.xz, vec2(0.5, 0.866)), dot(at.xz, vec2(-0.5, 0.866)));
    let sides = clamp(2.0 * planes / blur, vec3(-1.0), vec3(1.0));
    let from_pole = length(at.xz);
    let cap = within(from_pole - 0.26, blur);
    let white = max(0.5 + 0.5 * sides.x * sides.y * sides.z, cap) - within(from_pole - 0.17, blur);
    (*surface).color = mix((*surface).color, vec3(0.88), white);
    (*surface).roughness = 0.28;
}

fn apply_finish(surface: ptr<function, Surface>, finish: u32, spot: Spot) {
    if finish == GLOSSY {
        (*surface).roughness = 0.28;
    } else if finish == METAL {
        (*surface).roughness = 0.3;
        (*surface).metallic = 1.0;
    } else if PATTERN == TILES {
        tiles(surface, spot);
    } else if PATTERN == CRATE {
        crate_wood(surface, spot);
    } else if PATTERN == BALL {
        beach_ball(surface, spot);
    } else if finish == GLOW {
        (*surface).emissive += (*surface).color * 1.6;
        (*surface).color *= 0.1;
    }
}

// The widest bevel, in metres. A small box gets a narrower one.
const BEVEL = 0.04;

// Which way, and how far, to tilt a box's normal so that its edges look rounded.
fn bevel(spot: Spot) -> vec3f {
    let size = spot.half_extents;
    let width = max(min(BEVEL, 0.12 * min(size.x, min(size.y, size.z))), 1e-6);
    let blurred = width + spot.blur;
    let nearness = saturate(1.0 - (size - abs(spot.position)) / blurred) * width / blurred;
    return 1.2 * sign(spot.position) * nearness * (1.0 - abs(spot.normal));
}
