// An instance that is in no crowd, and so is blended afresh for each of its vertices.

alias Member = Instance;

fn stance_of(member: Member) -> Stance {
    return blend(member);
}
