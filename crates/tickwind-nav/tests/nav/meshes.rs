use crate::{brute_force, scatter};
use tickwind_math::{Ray2, Rng, Vec2, Vec3, vec2, vec3};
use tickwind_nav::{Agent, NavMesh, NoPath};

fn quad([a, b, c, d]: [Vec3; 4]) -> Vec<[Vec3; 3]> {
    vec![[a, b, c], [a, c, d]]
}

pub fn block(low: Vec3, high: Vec3) -> Vec<[Vec3; 3]> {
    let corner = |bits: u32| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low);
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.into_iter().flat_map(|face| quad(face.map(corner))).collect()
}

pub fn ground() -> Vec<[Vec3; 3]> {
    block(vec3(0.0, -1.0, 0.0), vec3(20.0, 0.0, 20.0))
}

#[test]
fn mesh_paths_are_as_short_as_brute_force() {
    let mut found = 0;
    for seed in 0..30 {
        let (mut rng, mut level, mut blocks) = (Rng::new(seed), ground(), Vec::new());
        // Each block fills whole cells, so that the mesh has exactly its outline.
        let mut agent = Agent::new(0.0, 1.8);
        agent.cell = 0.5;
        for _ in 0..30 {
            let low = (scatter::point(&mut rng, 17.0) * 2.0).floor() / 2.0;
            let high = low + (scatter::point(&mut rng, 3.0) * 2.0).ceil() / 2.0;
            level.extend(block(
                vec3(low.x + 0.1, 0.0, low.y + 0.1),
                vec3(high.x - 0.1, 1.0, high.y - 0.1),
            ));
            blocks.push(((low + high) / 2.0, (high - low) / 2.0));
        }
        // Every other level lies across the corner at which four tiles meet.
        let shift = vec3(-10.0, 0.0, -10.0) * (seed % 2) as f32;
        level.as_flattened_mut().iter_mut().for_each(|corner| *corner += shift);
        let mesh = NavMesh::bake(&level, &agent).unwrap();
        let clear = |a: Vec2, b: Vec2| {
            blocks.iter().all(|&(centre, half)| {
                Ray2 { origin: a - centre, direction: b - a }
                    .rectangle(half + 1e-4)
                    .is_none_or(|at| at > 1.0)
            })
        };
        let signs = [Vec2::ONE, -Vec2::ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)];
        let corners =
            blocks.iter().flat_map(|&(centre, half)| signs.map(|s| centre + s * (half + 1e-3)));
        let corners: Vec<_> = corners.filter(|at| at.min_element() > 0.0).collect();
        for _ in 0..8 {
            let ends = std::iter::repeat_with(|| scatter::point(&mut rng, 20.0));
            let ends = ends.filter(|&at| clear(at, at + 1e-3)).take(2);
            let nodes: Vec<_> = ends.chain(corners.clone()).collect();
            let line =
                |a: usize, b: usize| clear(nodes[a], nodes[b]).then(|| nodes[a].distance(nodes[b]));
            let [from, to] = [0, 1].map(|end| vec3(nodes[end].x, 0.0, nodes[end].y) + shift);
            let length = mesh.path(from, to).map_or(0.0, |path| path.length());
            let best = brute_force(nodes.len(), line).unwrap_or(0.0);
            assert!((length - best).abs() < 0.03, "seed {seed}: {length} for {best}");
            found += u32::from(length > from.distance(to) + 0.1);
        }
    }
    assert!(found > 100);
}

#[test]
fn an_upper_floor_is_reached_by_a_ramp_or_stairs_that_the_agent_can_climb() {
    let deck = [ground(), block(vec3(10.0, 2.8, 0.0), vec3(20.0, 3.0, 20.0))].concat();
    let ramp = |run: f32| {
        quad(
            [(10.0 - run, 0.0, 0.0), (10.0, 3.0, 0.0), (10.0, 3.0, 2.0), (10.0 - run, 0.0, 2.0)]
                .map(Vec3::from),
        )
    };
    let stairs = |count: u32| {
        let step = |at: u32| {
            let share = at as f32 / count as f32;
            block(vec3(3.0 + 6.0 * share, 0.0, 0.0), vec3(10.0, 3.0 * share, 2.0))
        };
        (1..=count).flat_map(step).collect()
    };
    for (way, climbable) in
        [(ramp(3.0), true), (ramp(2.5), false), (stairs(10), true), (stairs(7), false)]
    {
        let mesh = NavMesh::bake(&[deck.clone(), way].concat(), &Agent::default()).unwrap();
        let path = mesh.path(vec3(15.0, 0.0, 15.0), vec3(15.0, 3.0, 15.0));
        assert_eq!(path.as_ref().err(), (!climbable).then_some(&NoPath::Unreachable));
        assert!(path.iter().all(|path| path.length() > 30.0));
        let mut rng = Rng::new(1);
        let mut places =
            (0..50).map(|_| mesh.random_point(vec3(15.0, 3.0, 15.0), &mut rng).unwrap());
        assert_eq!(places.any(|place| place.y < 0.1), climbable);
    }
}

#[test]
fn a_doorway_must_be_wide_and_high_enough() {
    for (width, height, fits) in [(1.0, 2.0, true), (0.5, 2.0, false), (1.0, 1.6, false)] {
        let wall = |from: Vec2, to: f32| block(vec3(from.x, from.y, 10.0), vec3(to, 4.0, 10.2));
        let level = [
            ground(),
            wall(Vec2::ZERO, 5.0),
            wall(vec2(5.0 + width, 0.0), 20.0),
            wall(Vec2::Y * height, 20.0),
        ];
        let mesh = NavMesh::bake(&level.concat(), &Agent::default()).unwrap();
        let paths = mesh.paths(&[(vec3(15.0, 0.0, 5.0), vec3(15.0, 0.0, 15.0)); 9], 2);
        assert!(paths.iter().all(|path| path.is_ok() == fits), "{width} by {height}");
    }
}

#[test]
fn a_bad_level_is_refused_and_an_empty_one_has_no_paths() {
    let agent = Agent::default();
    assert!(NavMesh::bake(&[[Vec3::NAN; 3]], &agent).is_err());
    assert!(NavMesh::bake(&block(Vec3::ZERO, Vec3::splat(1e5)), &agent).is_err());
    assert!(NavMesh::bake(&ground(), &Agent::new(-1.0, 2.0)).is_err());
    assert_eq!(
        NavMesh::bake(&[], &agent).unwrap().path(Vec3::ZERO, Vec3::X),
        Err(NoPath::StartBlocked)
    );
    let mesh = NavMesh::bake(&ground(), &agent).unwrap();
    for far in [Vec3::NAN, Vec3::MAX, Vec3::MIN] {
        assert_eq!(mesh.path(Vec3::ONE, far), Err(NoPath::GoalBlocked));
    }
}
