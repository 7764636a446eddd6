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
    @location(10) tangent: vec4f,
    @location(11) @interpolate(flat, either) size: f32,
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
        vec4(rotate(stance.rotation, vertex.tangent.xyz * stance.scale), vertex.tangent.w * sign(stance.scale.x * stance.scale.y * stance.scale.z)),
        length(stance.scale) / sqrt(3.0),
    );
}

@group(0) @binding(7) var decal_atlas: texture_2d<f32>;

// `steps` are the world's from one pixel to the next, across and down.
fn apply_decals(surface: ptr<function, Surface>, cluster: Cluster, world: vec3f, normal: vec3f, steps: mat2x3f) {
    for (var number = 0u; number < cluster.decals; number++) {
        let first = cluster_item(cluster.start + cluster.lamps + number);
        let rows = mat3x4(cluster_texel(first), cluster_texel(first + 1u), cluster_texel(first + 2u));
        let inside = vec4(world, 1.0) * rows;
        // It fades out on a surface that turns away from it, where it would be smeared.
        let hold = smoothstep(0.2, 0.45, dot(normal, normalize(rows[2].xyz))) * (1.0 - smoothstep(0.8, 1.0, abs(inside.z)));
        let cell = cluster_texel(first + 4u);
        if all(abs(inside.xy) < vec2(1.0)) && hold > 0.0 && cell.z > 0.0 {
            let stride = max(length((vec4(steps[0], 0.0) * rows).xy), length((vec4(steps[1], 0.0) * rows).xy)) / 2.0;
            // A level at which its cell is only a few texels would take in its neighbours.
            let texels = clamp(1.0 / stride, 4.0, cell.z * 2048.0);
            let uv = clamp(inside.xy * vec2(0.5, -0.5) + 0.5, vec2(1.0 / texels), vec2(1.0 - 1.0 / texels));
            let tint = cluster_texel(first + 3u);
            let texel = textureSampleLevel(decal_atlas, frame_sampler, cell.xy + uv * cell.z, log2(cell.z * 2048.0 / texels));
            let paint = texel * vec4(tint.rgb, 1.0) * (tint.a * hold);
            let left = 1.0 - paint.a;
            (*surface).color = (*surface).color * left + paint.rgb * (1.0 - cell.w);
            (*surface).emissive = (*surface).emissive * left + paint.rgb * cell.w;
            (*surface).metallic *= left;
            (*surface).transmission *= left;
        }
    }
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

    let steps = mat2x3(dpdx(pixel.world), dpdy(pixel.world));
    let tangent = select(-pixel.tangent, pixel.tangent, is_front);
    var surface = material_surface(pixel.world, normal, tangent, pixel.uvs, pixel.color);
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

    let cluster = cluster_at(pixel.world);
    apply_decals(&surface, cluster, pixel.world, normal, steps);

    let clear = clearness(pixel.world);
    let opacity = pixel.opacity * select(1.0, surface.alpha, material.blends != 0u);
    let thickness = material.thickness * pixel.size;
    let through = passing(surface, to_eye, thickness) * clear;
    if GLASS == PANE_TINT {
        return vec4(mix(vec3(1.0), through, opacity), 1.0);
    }
    var color = surface.color + surface.emissive;
    if material.unlit == 0u {
        color = shade(surface, cluster, pixel.world, normal, to_eye);
    }
    color = mix(tone_map(haze(-to_eye)), color, clear);
    if GLASS == PANE {
        return vec4(color * opacity, 0.0);
    } else if GLASS == LENS {
        color += through * refracted(surface, pixel.world, to_eye, thickness);
    }

    // An opaque pixel has no use for alpha, so there it says how much the pixel glows.
    let glow = saturate(brightest(surface.emissive)) * clear;
    return vec4(color, select(glow, opacity, SEE_THROUGH));
}
