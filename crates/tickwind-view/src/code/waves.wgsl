// Lifts a sheet of water by the same three sines that things float on. Its grid is densest under the camera.

// Metres from the camera to the grid's edge, beyond which the last ring runs flat to the water's own.
const REACH = 150.0;

// The rise and the slope that one sine gives: its share of the height, its wavenumber and its frequency over the
// first's, and its angle to that. One that the grid is too coarse for is left out.
fn swell(at: vec2f, cell: f32, harmonic: vec4f) -> vec3f {
    let main = drawing.values.yz;
    let number = (main * cos(harmonic.w) + vec2(-main.y, main.x) * sin(harmonic.w)) * harmonic.y;
    let phase = dot(number, at) - drawing.values.w * harmonic.z;
    let size = drawing.values.x * harmonic.x * saturate(2.5 - cell * length(number));
    return vec3(sin(phase), number * cos(phase)) * size;
}

fn place(point: Point) -> Point {
    let half = drawing.scale.xz;
    let reach = min(2.0 * half, vec2(REACH));
    let grid = point.position.xz;
    let spread = grid * (0.06 + 0.94 * grid * grid) * select(reach, 2.0 * half, abs(grid) > vec2(0.999));
    let at = clamp(clamp(-drawing.position.xz, -half, half) + spread, -half, half);
    let cells = reach * (0.06 + 2.82 * grid * grid) / 64.0;
    let cell = max(cells.x, cells.y);
    let wave = swell(at, cell, vec4(0.62, 1.0, 1.0, 0.0)) + swell(at, cell, vec4(0.26, 2.25, 1.5, 0.7))
        + swell(at, cell, vec4(0.12, 4.0, 2.0, -0.9));
    var moved = point;
    moved.position = vec3(at.x, wave.x, at.y) / drawing.scale;
    moved.normal = normalize(vec3(-wave.y, 1.0, -wave.z) * drawing.scale);
    return moved;
}
