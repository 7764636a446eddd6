use crate::meshes::{block, ground};
use tickwind_math::{Vec2, Vec3, vec2, vec3};
use tickwind_nav::{Agent, Link, LinkKind, Mover, NavMesh, NoPath};

fn kinds(mesh: &NavMesh, from: Vec3, to: Vec3) -> Result<Vec<LinkKind>, NoPath> {
    mesh.path(from, to).map(|path| path.links.iter().map(|link| link.1.kind).collect())
}

#[test]
fn a_ledge_is_dropped_from_and_jumped_onto_only_within_the_agents_limits() {
    let level = [ground(), block(vec3(10.0, 0.0, 0.0), vec3(20.0, 1.5, 20.0))].concat();
    let (below, above) = (vec3(5.0, 0.0, 10.0), vec3(15.0, 1.5, 10.0));
    let baked =
        |drop, jump| NavMesh::bake(&level, &Agent::new(0.4, 1.8).leaping(drop, 0.0, jump)).unwrap();
    assert_eq!(kinds(&baked(1.0, 1.0), above, below), Err(NoPath::Unreachable));
    assert_eq!(kinds(&baked(2.0, 1.0), above, below), Ok(vec![LinkKind::Drop]));
    assert_eq!(kinds(&baked(2.0, 1.0), below, above), Err(NoPath::Unreachable));
    assert_eq!(kinds(&baked(2.0, 2.0), below, above), Ok(vec![LinkKind::Jump]));
}

#[test]
fn a_gap_is_jumped_unless_it_is_too_wide_or_walled() {
    let across = |gap: f32, wall: Vec<_>| {
        let far = block(vec3(20.0 + gap, -1.0, 0.0), vec3(30.0, 0.0, 20.0));
        let agent = Agent::new(0.4, 1.8).leaping(0.0, 2.0, 0.0);
        let mesh = NavMesh::bake(&[ground(), far, wall].concat(), &agent).unwrap();
        kinds(&mesh, vec3(15.0, 0.0, 10.0), vec3(28.0, 0.0, 10.0))
    };
    assert_eq!(across(1.5, Vec::new()), Ok(vec![LinkKind::Jump]));
    assert_eq!(across(3.0, Vec::new()), Err(NoPath::Unreachable));
    let wall = block(vec3(20.7, -1.0, -5.0), vec3(20.8, 5.0, 25.0));
    assert_eq!(across(1.5, wall), Err(NoPath::Unreachable));
}

#[test]
fn a_link_is_taken_when_it_is_shorter_with_its_penalty_and_leads_one_way() {
    let level = [ground(), block(vec3(9.9, 0.0, 0.0), vec3(10.1, 3.0, 17.0))].concat();
    let mesh = NavMesh::bake(&level, &Agent::new(0.4, 1.8)).unwrap();
    let (west, east) = (vec3(5.0, 0.0, 5.0), vec3(15.0, 0.0, 5.0));
    let mut door = Link::new(LinkKind::Door, vec3(9.0, 0.0, 5.0), vec3(11.0, 0.0, 5.0));
    assert!((mesh.with_links(&[door]).path(west, east).unwrap().length() - 10.0).abs() < 0.01);
    assert_eq!(kinds(&mesh.with_links(&[door]), east, west), Ok(Vec::new()));
    door.penalty = 30.0;
    assert_eq!(kinds(&mesh.with_links(&[door]), west, east), Ok(Vec::new()));
}

#[test]
fn a_ring_of_movers_cross_to_the_far_side_without_touching() {
    let starts: Vec<_> = (0..12)
        .map(|at| Vec2::from_angle(at as f32 * std::f32::consts::TAU / 12.0) * 6.0)
        .collect();
    let mut movers: Vec<_> = starts
        .iter()
        .map(|&position| Mover { position, velocity: vec2(0.0, 0.0), radius: 0.4 })
        .collect();
    for _ in 0..60 * 20 {
        let before = movers.clone();
        for (index, mover) in movers.iter_mut().enumerate() {
            let others = [&before[..index], &before[index + 1..]].concat();
            assert!(others.iter().all(|it| it.position.distance(mover.position) > 0.75));
            let wanted = ((-starts[index] - mover.position) * 4.0).clamp_length_max(2.0);
            mover.velocity = mover.avoid(wanted, &others, |_| true);
            mover.position += mover.velocity / 60.0;
        }
    }
    assert!(movers.iter().zip(starts).all(|(mover, start)| mover.position.distance(-start) < 0.1));
}
