// Draws only a mesh's depth: into a shadow map, or for ambient occlusion. Or only its shape, for an outline.

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

fn to_pixel(vertex: Vertex, at_rest: Vertex, stance: Stance) -> Pixel {
    return Pixel(eye.clip_from_world * vec4(world_position(vertex, stance), 1.0), vertex.uvs, vertex.color.a);
}

fn is_hole(pixel: Pixel) -> bool {
    return MASKED && base_color(pixel.uvs).a * pixel.alpha < material.alpha_cutoff;
}

// Only a masked material needs this: its holes hide nothing.
@fragment
fn fragment(pixel: Pixel) {
    if is_hole(pixel) {
        discard;
    }
}

@fragment
fn silhouette(pixel: Pixel) -> @location(0) vec4f {
    if is_hole(pixel) {
        discard;
    }
    return vec4(1.0);
}
