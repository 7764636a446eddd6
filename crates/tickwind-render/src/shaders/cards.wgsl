// Textured quads whose corners the CPU has placed: letters in the world, and particles.

struct Card {
    // Top left, top right, bottom left and bottom right, relative to the camera.
    @location(0) a: vec3f,
    @location(1) b: vec3f,
    @location(2) c: vec3f,
    @location(3) d: vec3f,
    // Of the first corner and the last.
    @location(4) uvs: vec4f,
    @location(5) top_color: vec4f,
    @location(6) bottom_color: vec4f,
}

@vertex
fn vertex(card: Card, @builtin(vertex_index) index: u32) -> QuadVertex {
    let corner = vec2f(vec2(index & 1u, index >> 1u));
    let world = mix(mix(card.a, card.b, corner.x), mix(card.c, card.d, corner.x), corner.y);
    return quad_vertex(world, mix(card.uvs.xy, card.uvs.zw, corner), mix(card.top_color, card.bottom_color, corner.y));
}
