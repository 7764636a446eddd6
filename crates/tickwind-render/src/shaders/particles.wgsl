// Particles that the GPU moves. Each is worked out afresh in every frame from its seed and its age,
// so there is no state to keep and no compute shader. This mirrors `swarm.rs` in tickwind-view.

struct Swarm {
    acceleration: vec3f,
    drag: f32,
    plane: vec3f,
    radius: f32,
    life: vec2f,
    speed: vec2f,
    // The cosine of the spread.
    lowest: f32,
    spin: f32,
    streak: f32,
    is_streak: u32,
    tint: vec4f,
    // The index of the last size, and of the last colour.
    last_keys: vec4u,
    sizes: array<vec4f, 8>,
    colors: array<vec4f, 8>,
}

struct Puff {
    // The fourth numbers are the newest one's age, and the gap between ages.
    @location(0) origin: vec4f,
    @location(1) step: vec4f,
    @location(2) direction: vec3f,
    @location(3) across: vec3f,
    @location(4) wind: vec3f,
    @location(5) seed_and_count: vec2u,
}

@group(2) @binding(0) var<uniform> swarm: Swarm;

const TAU = 6.2831853;

fn scramble(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn random(seed: u32, draw: u32) -> f32 {
    return f32(scramble(seed + draw) >> 8u) / 16777216.0;
}

fn cap(lowest: f32, height: f32, turn: f32) -> vec3f {
    let z = 1.0 - height * (1.0 - lowest);
    return vec3(sqrt(max(1.0 - z * z, 0.0)) * vec2(cos(TAU * turn), sin(TAU * turn)), z);
}

fn flattened(way: vec3f, normal: vec3f) -> vec3f {
    let flat_way = way - normal * dot(way, normal);
    return flat_way * inverseSqrt(max(dot(flat_way, flat_way), 1e-30));
}

@vertex
fn vertex(puff: Puff, @builtin(vertex_index) index: u32) -> QuadVertex {
    let back = index / 6u;
    let seed = scramble(puff.seed_and_count.x - back);
    let life = mix(swarm.life.x, swarm.life.y, random(seed, 0u));
    let age = puff.origin.w + puff.step.w * f32(back);
    if back >= puff.seed_and_count.y || age >= life {
        return QuadVertex(vec4(0.0, 0.0, -1.0, 1.0), vec2(0.0), vec4(0.0));
    }

    let axes = mat3x3(puff.across, cross(puff.direction, puff.across), puff.direction);
    let way = flattened(axes * cap(swarm.lowest, random(seed, 2u), random(seed, 3u)), swarm.plane);
    let start = way * mix(swarm.speed.x, swarm.speed.y, random(seed, 1u));
    let offset = flattened(cap(-1.0, random(seed, 4u), random(seed, 5u)), swarm.plane) * sqrt(random(seed, 6u));
    let pull = swarm.acceleration + (puff.wind - start) * swarm.drag;
    let x = swarm.drag * age;
    let bend = select((x - 1.0 + exp(-x)) / max(x * x, 1e-4), 0.5 - x / 6.0 + x * x / 24.0, x < 0.1);
    let head = puff.origin.xyz + puff.step.xyz * f32(back) + offset * swarm.radius + (start + pull * age * bend) * age;
    let trail = (start + pull * age * (1.0 - x * bend)) * swarm.streak;

    let at = saturate(age / life) * vec2f(swarm.last_keys.xy);
    let key = vec2u(at);
    let next = min(key + 1u, swarm.last_keys.xy);
    let size = mix(swarm.sizes[key.x].x, swarm.sizes[next.x].x, fract(at.x));
    let color = mix(swarm.colors[key.y], swarm.colors[next.y], fract(at.y)) * swarm.tint;

    let angle = select(TAU * random(seed, 7u) + swarm.spin * age, 0.0, swarm.spin == 0.0);
    var up = normalize(light.screen_up) * cos(angle) - normalize(light.screen_right) * sin(angle);
    let along = flattened(trail, light.forward);
    if swarm.is_streak != 0u && dot(along, along) > 0.5 {
        up = along;
    }
    // Two triangles, of the corners 0 1 2 and 1 2 3.
    let number = index % 3u + index % 6u / 3u;
    let corner = vec2f(vec2(number & 1u, number >> 1u));
    let out = cross(light.forward, up) * (corner.x - 0.5) + up * (0.5 - corner.y);
    return quad_vertex(head - trail * corner.y + out * size, corner, color);
}
