// The point of view of a pass. "World" positions in every shader are relative to the camera.

struct Eye {
    clip_from_world: mat4x4f,
    // Where it is seen from: a point with a fourth number of 1, or a direction with one of 0.
    viewer: vec4f,
    cell: vec3i,
    offset: vec3f,
    // Each clock, as a whole tick and a fraction.
    ticks: vec4u,
    tick_fractions: vec4f,
}

@group(0) @binding(0) var<uniform> eye: Eye;

// Metres.
const CELL = 64.0;

fn from_camera(cell: vec3i, offset: vec3f) -> vec3f {
    return vec3f(cell - eye.cell) * CELL + (offset - eye.offset);
}
