// A member of a crowd, which `muster.wgsl` has already blended.

struct Member {
    @location(4) slot: u32,
}

@group(3) @binding(0) var<storage> stances: array<Mustered>;

fn stance_of(member: Member) -> Stance {
    return stances[member.slot].stance;
}
