// Places a vertex: morphs it, skins it, and moves it to where its instance is at this moment.
// `Pixel` and `to_pixel` are the pass's own: see `lit.wgsl` and `depth.wgsl`.

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(11) tangent: vec4f,
}

struct Bend {
    @location(13) joints: vec4u,
    @location(14) weights: vec4f,
    @location(15) morphs: vec2u,
}

struct Shape {
    half_extents: vec3f,
    // In texels: a pose is three rows for each joint, and then its morph weights.
    first_morph_weight: u32,
    pose_length: u32,
}

@group(1) @binding(0) var<uniform> shape: Shape;
@group(1) @binding(1) var poses: texture_2d<f32>;
@group(1) @binding(2) var morphs: texture_2d<f32>;

// One texel of the instance's model pose, blended between its two ticks.
fn pose_texel(index: u32, t: f32) -> vec4f {
    let end = textureLoad(poses, table_place(index + shape.pose_length), 0);
    if t >= 1.0 {
        return end;
    }
    return mix(textureLoad(poses, table_place(index), 0), end, t);
}

// The vertex in its model's pose.
fn posed(vertex: Vertex, bend: Bend, stance: Stance) -> Vertex {
    let t = stance.progress;
    let pose = stance.first_texel;
    var position = vertex.position;
    var normal = vertex.normal;
    for (var at = bend.morphs.x; at < bend.morphs.y; at += 2u) {
        let offset = textureLoad(morphs, table_place(at), 0);
        let weight = pose_texel(pose + shape.first_morph_weight + u32(offset.w), t).x;
        position += offset.xyz * weight;
        normal += textureLoad(morphs, table_place(at + 1u), 0).xyz * weight;
    }

    var x = vec4(0.0);
    var y = vec4(0.0);
    var z = vec4(0.0);
    for (var i = 0; i < 4; i++) {
        let weight = bend.weights[i];
        if weight > 0.0 {
            let rows = pose + 3u * bend.joints[i];
            x += pose_texel(rows, t) * weight;
            y += pose_texel(rows + 1u, t) * weight;
            z += pose_texel(rows + 2u, t) * weight;
        }
    }
    // Normals follow the cofactors, which keeps them square to a stretched or mirrored surface.
    let cofactors = mat3x3(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
    let side = sign(dot(x.xyz, cofactors[0]));
    let tangent = vec4(vertex.tangent.xyz * mat3x3(x.xyz, y.xyz, z.xyz), vertex.tangent.w * side);
    let point = vec4(position, 1.0);
    return Vertex(vec3(dot(x, point), dot(y, point), dot(z, point)), unit(normal * cofactors) * side, vertex.uvs, vertex.color, tangent);
}

// No more than three faces of a box ever show, so only three are drawn. This mirrors them on to the
// sides that face the eye. An odd number of mirrors would turn them inside out, so it takes one more.
fn turn_box(vertex: Vertex, stance: Stance) -> Vertex {
    if !BOX {
        return vertex;
    }
    let to_eye = eye.viewer.xyz - stance.origin * eye.viewer.w;
    let own_way = rotate(vec4(-stance.rotation.xyz, stance.rotation.w), to_eye);
    let sides = signs(own_way) * signs(stance.scale);
    let is_odd = sides.x * sides.y * sides.z < 0.0;
    let corner = sign(select(vertex.position, vertex.position.yxz, is_odd));
    let normal = select(vertex.normal, vertex.normal.yxz, is_odd);
    return Vertex(corner * sides * shape.half_extents, normal * sides, vec4(0.0), vec4(1.0), vec4(0.0));
}

fn world_position(vertex: Vertex, stance: Stance) -> vec3f {
    return stance.origin + rotate(stance.rotation, vertex.position * stance.scale);
}

@vertex
fn rigid_vertex(vertex: Vertex, member: Member) -> Pixel {
    let stance = stance_of(member);
    let turned = turn_box(vertex, stance);
    return to_pixel(turned, turned, stance);
}

@vertex
fn posed_vertex(vertex: Vertex, bend: Bend, member: Member) -> Pixel {
    let stance = stance_of(member);
    return to_pixel(posed(vertex, bend, stance), vertex, stance);
}
