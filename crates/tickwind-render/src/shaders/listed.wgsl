// A member of a crowd, which `cull.wgsl` has already blended.

struct Member {
    @location(4) slot: u32,
}

@group(3) @binding(0) var<storage> stances: array<Culled>;

fn stance_of(member: Member) -> Stance {
    return stances[member.slot].stance;
}
