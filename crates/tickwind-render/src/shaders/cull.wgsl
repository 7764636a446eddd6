// Lists the members of a crowd that each sight needs: the camera's, and then each cascade's.
//
// A sight has a list for each level of detail, and a list runs from near to far, so that what is
// hidden is seldom shaded. It is a counting sort: `count` fills bins by depth, `sum` turns their
// counts into places in the list, and `list` hands those places out.

struct CullParams {
    // Each level's error, as a share of the radius.
    errors: array<vec4f, 2>,
    count: u32,
    // The room in each list.
    capacity: u32,
    levels: u32,
    parts: u32,
    // How far a member reaches before it is scaled: at rest, and in any pose.
    radius: f32,
    reach: f32,
}

@group(1) @binding(0) var<uniform> params: CullParams;
@group(1) @binding(1) var<storage> instances: array<Instance>;
@group(1) @binding(2) var<storage, read_write> stances: array<Culled>;
@group(1) @binding(3) var<storage, read_write> lists: array<u32>;
// Each list's bins, and then each list's indirect draw of each part.
@group(1) @binding(4) var<storage, read_write> tally: array<atomic<u32>>;

const BINS = 1024u;
const UNSEEN = 0xffffffffu;
// A level is used while it strays from the mesh by at most this many pixels.
const TOLERANCE = 1.0;
// In perspective, each doubling of the distance is cut into this many bins.
const BINS_PER_DOUBLING = 64.0;
// A shadow is looked up, and filtered, within this many texels of where it falls.
const FILTER_REACH = 4.0;

// Whether a ball is in view, or would come into view if it moved along `onward` for ever.
fn reaches_view(centre: vec3f, radius: f32, onward: vec3f) -> bool {
    let rows = transpose(eye.clip_from_world);
    let planes = array(rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1], rows[3] - rows[2]);
    for (var index = 0; index < 5; index++) {
        let plane = planes[index];
        if dot(plane, vec4(centre, 1.0)) < -radius * length(plane.xyz) && dot(plane.xyz, onward) <= 0.0 {
            return false;
        }
    }
    return true;
}

// How far a ball's nearest and farthest sides are towards the edge of a shadow map, which is at 1.
fn span_in_map(cascade: u32, centre: vec3f, radius: f32) -> vec2f {
    let at = abs((light.shadow_from_world[cascade] * vec4(centre, 1.0)).xy);
    let share = 2.0 * radius / (light.shadow_texels[cascade] * light.shadow_size);
    return max(at.x, at.y) + vec2(-share, share);
}

// A shadow lies where its caster does in every map, and is read from the sharpest that holds it.
// So a caster that lies well inside one map is of no use in the next.
fn casts_in(cascade: u32, centre: vec3f, own_radius: f32) -> bool {
    let radius = own_radius + FILTER_REACH * light.shadow_texels[cascade];
    return span_in_map(cascade, centre, radius).x < 1.0
        && (cascade == 0u || span_in_map(cascade - 1u, centre, radius).y > FADE_START)
        && reaches_view(centre, radius, -light.to_sun);
}

// It is the same in every sight, or a member would fall in the shadow of its own other shape.
fn level_of(centre: vec3f, scale: f32) -> u32 {
    let radius = params.radius * scale;
    let ahead = abs(dot(centre, light.forward));
    let distance = select(max(ahead, 0.5 * length(centre)) - params.reach * scale, 1.0, light.orthographic != 0u);
    let allowed = TOLERANCE * 2.0 * light.half_view.y * distance / light.height;
    var level = params.levels - 1u;
    while level > 0u && params.errors[level / 4u][level % 4u] * radius > allowed {
        level--;
    }
    return level;
}

// A member's bin among those of all lists, or `UNSEEN`.
fn bin_of(stance: Stance, sight: u32) -> u32 {
    let centre = vec4(stance.origin, 1.0);
    let size = abs(stance.scale);
    let scale = max(size.x, max(size.y, size.z));
    let radius = params.reach * scale;
    var farness: f32;
    if sight == 0u {
        if !reaches_view(stance.origin, radius, vec3(0.0)) {
            return UNSEEN;
        }
        let clip = eye.clip_from_world * centre;
        let doublings = log2(max(clip.w / clip.z, 1.0));
        farness = select(doublings * BINS_PER_DOUBLING / f32(BINS), 1.0 - clip.z, light.orthographic != 0u);
    } else {
        if !casts_in(sight - 1u, stance.origin, radius) {
            return UNSEEN;
        }
        farness = 1.0 - (light.shadow_from_world[sight - 1u] * centre).z;
    }
    let list = sight * params.levels + level_of(stance.origin, scale);
    return list * BINS + min(u32(saturate(farness) * f32(BINS)), BINS - 1u);
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.count {
        let stance = blend(instances[id.x]);
        stances[id.x].stance = stance;
        for (var sight = 0u; sight <= light.cascade_count; sight++) {
            let bin = bin_of(stance, sight);
            stances[id.x].bins[sight] = bin;
            if bin != UNSEEN {
                atomicAdd(&tally[bin], 1u);
            }
        }
    }
}

// A workgroup sums one list, and each of its threads a run of the bins.
const RUNS = 32u;
var<workgroup> run_totals: array<u32, RUNS>;

@compute @workgroup_size(RUNS)
fn sum(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) run: u32) {
    let first = group.x * BINS + run * (BINS / RUNS);
    var counts: array<u32, BINS / RUNS>;
    for (var bin = 0u; bin < BINS / RUNS; bin++) {
        counts[bin] = atomicLoad(&tally[first + bin]);
        run_totals[run] += counts[bin];
    }
    workgroupBarrier();

    var place = 0u;
    for (var earlier = 0u; earlier < run; earlier++) {
        place += run_totals[earlier];
    }
    for (var bin = 0u; bin < BINS / RUNS; bin++) {
        atomicStore(&tally[first + bin], place);
        place += counts[bin];
    }
    // The last run ends at the list's length, which is the second of a draw's five numbers.
    for (var part = 0u; run == RUNS - 1u && part < params.parts; part++) {
        let draw = group.x * params.parts + part;
        atomicStore(&tally[SIGHTS * params.levels * BINS + 5u * draw + 1u], place);
    }
}

@compute @workgroup_size(64)
fn list(@builtin(global_invocation_id) id: vec3u) {
    for (var sight = 0u; id.x < params.count && sight <= light.cascade_count; sight++) {
        let bin = stances[id.x].bins[sight];
        if bin != UNSEEN {
            lists[bin / BINS * params.capacity + atomicAdd(&tally[bin], 1u)] = id.x;
        }
    }
}
