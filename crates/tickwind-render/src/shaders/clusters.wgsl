// The lamps and decals that reach a point, from the table that `clusters.rs` fills.

@group(0) @binding(5) var cluster_table: texture_2d<f32>;

const CELLS = vec3(16.0, 8.0, 24.0);
const SLICES_A_DOUBLING = 2.6;

struct Cluster {
    // Where its list starts, in numbers. The lamps come first.
    start: u32,
    lamps: u32,
    decals: u32,
}

struct Lamplight {
    to_lamp: vec3f,
    light: vec3f,
}

fn cluster_texel(index: u32) -> vec4f {
    return textureLoad(cluster_table, vec2(index % 2048u, index / 2048u), 0);
}

// The first texel of an entry of a list.
fn cluster_item(entry: u32) -> u32 {
    return u32(cluster_texel(entry / 4u)[entry % 4u]);
}

fn cluster_at(world: vec3f) -> Cluster {
    if light.has_clusters == 0u {
        return Cluster(0u, 0u, 0u);
    }
    let clip = eye.clip_from_world * vec4(world, 1.0);
    let slice = log2(max(dot(world, light.forward), 0.0) + 1.0) * SLICES_A_DOUBLING;
    let cell = floor(clamp(vec3((clip.xy / clip.w + 1.0) / 2.0 * CELLS.xy, slice), vec3(0.0), CELLS - 1.0));
    let header = vec4u(cluster_texel(u32((cell.z * CELLS.y + cell.y) * CELLS.x + cell.x)));
    return Cluster(header.x, header.y, header.z);
}

// The light of a cluster's lamp: the inverse square, softened close by, eased to nothing at the lamp's range, and
// less what its cone and its shadows keep out.
fn lamplight(cluster: Cluster, number: u32, world: vec3f, normal: vec3f) -> Lamplight {
    let first = cluster_item(cluster.start + number);
    let place = cluster_texel(first);
    let offset = place.xyz - world;
    let squared = dot(offset, offset);
    let to_lamp = offset * inverseSqrt(max(squared, 1e-12));
    let reach = squared / (place.w * place.w);
    if reach >= 1.0 {
        return Lamplight(to_lamp, vec3(0.0));
    }
    let color = cluster_texel(first + 1u);
    let axis = cluster_texel(first + 2u);
    let ease = (1.0 - reach * reach) * saturate(color.w - dot(axis.xyz, to_lamp) * axis.w);
    var share = ease * ease / (squared + 1.0);
    let maps = cluster_texel(first + 3u);
    if maps.y > 0.0 && share > 0.0 {
        share *= lamp_shadow(maps, axis.xyz, -offset, normal);
    }
    return Lamplight(to_lamp, color.rgb * share);
}
