use crate::meshes::block;
use tickwind_math::{Rng, Vec3, vec3};
use tickwind_nav::{Agent, Baking, NavMesh};

#[test]
fn a_rebake_keeps_the_tiles_away_from_the_change_and_equals_a_fresh_bake() {
    let (agent, mut rng) = (Agent::new(0.4, 1.8).leaping(2.0, 1.0, 0.8), Rng::new(1));
    let mut wall = || {
        let low = vec3(rng.range(0.0..70.0), 0.0, rng.range(0.0..70.0));
        block(low, low + vec3(rng.range(0.2..6.0), rng.range(0.3..3.0), rng.range(0.2..6.0)))
    };
    let mut solids = vec![block(Vec3::NEG_Y, vec3(76.0, 0.0, 76.0))];
    solids.extend(std::iter::repeat_with(&mut wall).take(40));
    let mut mesh = NavMesh::bake(&solids.concat(), &agent).unwrap();
    for moved in 1..6 {
        solids[moved] = wall();
        let mut baking = Baking::new(&agent, Some(&mesh)).unwrap();
        baking.add(solids.concat().into_iter().rev()).unwrap();
        let (rebaked, fresh) =
            (baking.finish().unwrap(), NavMesh::bake(&solids.concat(), &agent).unwrap());
        assert!((1..=8).contains(&rebaked.tiles_baked_since(&mesh)) && rebaked.tiles() >= 16);
        assert!(rebaked.polygons().eq(fresh.polygons()) && rebaked.links().eq(fresh.links()));
        mesh = rebaked;
    }
}
