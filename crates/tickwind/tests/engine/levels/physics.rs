use super::files::*;
use crate::yard::{faults, link, position, void};
use serde_json::{Value, json};
use tickwind::prelude::*;
use tickwind::sim::{Assets, BodyKind, Simulation};

fn only_dynamic(lab: &mut Lab) -> Entity {
    let mut bodies = lab.world().query::<(Entity, &Body)>();
    let found: Vec<_> =
        bodies.iter().filter(|it| it.1.kind == BodyKind::Dynamic).map(|it| it.0).collect();
    assert_eq!(found.len(), 1);
    found[0]
}

#[test]
fn each_collider_rests_on_the_floor_at_its_meshs_size() {
    for fit in ["Mesh", "Hull", "Pieces", "Box", "Sphere", "Capsule", "Cylinder"] {
        let extras = json!({"Collider": fit, "Body.mass": 12});
        let prop =
            json!({"mesh": 0, "translation": [0, 2, 0], "scale": [2, 2, 2], "extras": extras});
        let mut lab = lab(with_level(void()), &level(json!([floor(), prop])));
        lab.run(2.0);
        let prop = only_dynamic(&mut lab);
        assert!((position(lab.world(), prop).y - 1.0).abs() < 0.03, "{fit}");
        let mass = lab.server().simulation().observer().body(prop).unwrap().mass();
        assert!((mass - 12.0).abs() < 0.01 && faults(&mut lab).is_empty(), "{fit}: {mass}");
    }
}

#[test]
fn a_crate_lands_on_what_is_solid_and_falls_through_what_is_not() {
    for (scale, extras, is_solid) in [
        ([4, 0, 4], json!({}), true),
        ([4, 1, 4], json!({"Body.sensor": 0}), true),
        ([4, 1, 4], json!({"Visible": 0}), true),
        ([4, 1, 4], json!({"Body.sensor": 1}), false),
        ([4, 1, 4], json!({"Body": 0}), false),
    ] {
        let prop = json!({"mesh": 0, "translation": [0, 2, 0], "extras": {"Body.mass": 5}});
        let nodes = json!([{"mesh": 0, "scale": scale, "extras": extras}, prop]);
        let mut lab = lab(with_level(void()), &level(nodes));
        lab.run(1.5);
        let prop = only_dynamic(&mut lab);
        let has_landed = position(lab.world(), prop).y > 0.4;
        assert_eq!((has_landed, faults(&mut lab)), (is_solid, vec![]), "{scale:?} {extras}");
    }
}

#[test]
fn a_part_with_a_field_of_its_own_stays_on_its_body() {
    let nodes = json!([
        {"name": "Table", "mesh": 0, "children": [1], "extras": {"Body.mass": 5}},
        {"name": "Foot", "mesh": 0, "translation": [0, -1, 0], "extras": {"Body.friction": 2}},
    ]);
    let mut lab = lab(with_level(void()), &level(nodes));
    lab.run(0.1);
    let faults = faults(&mut lab);
    assert!(faults.len() == 1 && faults[0].contains("a part of \"Table\""), "{faults:?}");
    assert_eq!(lab.world().query::<&Body>().entities().len(), 1);
}

#[test]
fn a_keyframed_lift_carries_its_load_and_its_children_on_server_and_client() {
    let nodes = json!([
        {"name": "Lift", "translation": [5, 0, 0], "children": [1, 2]},
        {"mesh": 0, "scale": [4, 1, 4], "extras": {"Collider": "Box"}},
        {"name": "Sign", "translation": [0, 3, 0]},
        {"mesh": 0, "translation": [5, 1, 0], "extras": {"Body.mass": 5}},
    ]);
    // Half a minute up and down, which is as many samples as there can be.
    let keys = [(0.0, 0.0), (0.5, 0.0), (15.0, 14.5), (30.0, 0.0)];
    let files = keyed(nodes, &keys.map(|(time, height)| (time, vec3(5.0, height, 0.0))));
    let mut lab = lab(with_level(void()), &files);
    let seat = lab.join(link(100, 0.0));
    lab.run(4.5);
    let (load, sign) = (only_dynamic(&mut lab), tagged(&mut lab, "Sign"));
    let sign = lab.server().simulation().observer().scene().pose(sign).unwrap().position;
    let load = position(lab.world(), load);
    assert!(load.distance(dvec3(5.0, 5.0, 0.0)) < 0.06, "{load}");
    assert!(sign.distance(dvec3(5.0, 7.0, 0.0)) < 0.06, "{sign}");
    let mut seen: Vec<_> = lab.seat(seat).picture().map(|(_, pose)| pose.position.y).collect();
    seen.sort_by(f64::total_cmp);
    assert!(seen.len() == 2 && (seen[0] - 4.0).abs() < 0.4, "{seen:?}");
    assert!((seen[1] - seen[0] - 1.0).abs() < 0.05 && faults(&mut lab).is_empty(), "{seen:?}");
}

#[test]
fn a_slider_stops_at_its_limit_and_a_rope_at_its_length() {
    for (extras, fall) in [
        (json!({"Joint": "Slider", "Joint.min": -1.5, "Joint.max": 0}), 1.5),
        (json!({"Joint": "Rope", "Joint.to": "Hook", "Joint.max": 3}), 2.0),
        (json!({"Joint": "Fixed"}), 0.0),
    ] {
        let nodes =
            json!([{"name": "Hook", "translation": [0, 1, 0]}, {"mesh": 0, "extras": extras}]);
        let mut lab = lab(with_level(void()), &level(nodes));
        lab.run(3.0);
        let weight = only_dynamic(&mut lab);
        assert!((position(lab.world(), weight).y + fall).abs() < 0.02, "{extras}");
    }
}

#[test]
fn the_khronos_extensions_give_shapes_motion_and_joints() {
    let physics = |value: Value| json!({"KHR_physics_rigid_bodies": value});
    let shaped = |shape: u32| json!({"geometry": {"shape": shape}});
    let document_with = |nodes: Value| {
        let shapes = json!([{"type": "box", "box": {"size": [20, 2, 20]}}, {"type": "sphere", "sphere": {"radius": 0.25}}]);
        let joints = json!([{"limits": [{"linearAxes": [0, 1, 2], "min": 0, "max": 0}]}]);
        let extensions = json!({"KHR_implicit_shapes": {"shapes": shapes}, "KHR_physics_rigid_bodies": {"physicsJoints": joints}});
        lab(
            with_level(void()),
            &document(json!({"nodes": nodes, "extensions": extensions}), Vec::new()),
        )
    };
    // The cube has no collider, so in this file it is only seen.
    let mut lab = document_with(json!([
        {"extensions": physics(json!({"collider": shaped(0)}))},
        {"mesh": 0, "translation": [0, 2, 0]},
        {"translation": [0, 4, 0], "scale": [2, 2, 2], "extensions": physics(json!({"motion": {}, "collider": shaped(1)}))},
    ]));
    lab.run(2.0);
    let ball = only_dynamic(&mut lab);
    assert!((position(lab.world(), ball).y - 1.5).abs() < 0.01);

    let mut lab = document_with(json!([
        {"translation": [2, 0, 0], "children": [1], "extensions": physics(json!({"motion": {}, "collider": shaped(1)}))},
        {"translation": [-2, 0, 0], "extensions": physics(json!({"joint": {"connectedNode": 2, "joint": 0}}))},
        {},
    ]));
    lab.run(0.8);
    let bob = only_dynamic(&mut lab);
    let bob = position(lab.world(), bob);
    assert!((bob.length() - 2.0).abs() < 0.01 && bob.y < -1.9, "{bob}");
}

#[test]
fn each_collider_of_a_body_has_its_own_filter() {
    let physics = |value: Value| json!({"KHR_physics_rigid_bodies": value});
    let cube = |y: i32, filter: u32| {
        let collider = json!({"geometry": {"shape": 0}, "collisionFilter": filter});
        json!({"translation": [0, y, 0], "extensions": physics(json!({"collider": collider}))})
    };
    let filters =
        json!([{"collisionSystems": ["Ground"]}, {"notCollideWithSystems": ["Ground"]}, {}]);
    let extensions = json!({
        "KHR_implicit_shapes": {"shapes": [{"type": "box"}]},
        "KHR_physics_rigid_bodies": {"collisionFilters": filters},
    });
    // The lower cube of a pair falls through the ground, and the upper one lands on it.
    let pair = json!({"name": "Pair", "translation": [0, 3, 0], "children": [2, 3], "extensions": physics(json!({"motion": {"mass": 4}}))});
    let nodes = json!([cube(0, 0), pair, cube(-1, 1), cube(1, 2)]);
    let mut lab = lab(
        with_level(void()),
        &document(json!({"nodes": nodes, "extensions": extensions}), Vec::new()),
    );
    lab.run(2.0);
    let pair = tagged(&mut lab, "Pair");
    assert!(position(lab.world(), pair).length() < 0.02);
}

/// The public tests of those extensions are not in the repository. `PHYSICS_FILES` names a folder of them.
#[test]
#[ignore = "it needs PHYSICS_FILES"]
fn files_from_elsewhere_load_with_no_fault_and_stay_finite() {
    let mut folders = vec![std::path::PathBuf::from(std::env::var("PHYSICS_FILES").unwrap())];
    while let Some(folder) = folders.pop() {
        let mut paths: Vec<_> =
            std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        folders.extend(paths.extract_if(.., |path| path.is_dir()));
        for path in paths
            .iter()
            .filter(|path| path.extension().is_some_and(|it| it == "gltf" || it == "glb"))
        {
            let name = path.file_name().unwrap().to_str().unwrap();
            let files = tickwind::assets::Folder::new(&folder);
            let mut lab = Lab::with(void().starts_in(String::leak(name.into())), |rules| {
                Simulation::start(rules.clone(), Assets::gather(&rules, &files), 1)
            });
            lab.run(3.0);
            let mut bodies = lab.world().query::<(&Body, &Pose)>();
            let places: Vec<_> = bodies
                .iter()
                .filter(|it| it.0.kind == BodyKind::Dynamic)
                .map(|it| it.1.position)
                .collect();
            drop(bodies);
            println!("{name}: {:.2?}", places.iter().map(DVec3::to_array).collect::<Vec<_>>());
            assert!(
                faults(&mut lab).is_empty() && places.iter().all(|at| at.is_finite()),
                "{name}"
            );
            // In these, a body is to rest on another, whose top is at -0.5 or higher.
            assert!(!name.contains("ColliderTypeMatrix") || places[0].y > -0.55, "{name}");
        }
    }
}
