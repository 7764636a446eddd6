use super::files::*;
use crate::yard::{faults, position, void};
use serde_json::json;
use tickwind::prelude::*;
use tickwind::sim::{Beam, Viewfinder};

#[derive(Data, Clone, Copy, Debug, Default, PartialEq)]
enum Metal {
    #[default]
    Tin,
    Gold,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Treasure {
    worth: u32,
    metal: Metal,
    is_cursed: bool,
    offset: Vec3,
    opens: Option<Entity>,
}

#[derive(Component, Clone, Copy, Default)]
struct Checkpoint;

fn game() -> Game {
    with_level(void().replicate::<Treasure>().replicate::<Checkpoint>())
}

#[test]
fn properties_become_components_as_a_person_would_type_them() {
    let typed = json!({
        "Treasure.worth": 7.0, "Treasure.metal": "gold", "Treasure.is_cursed": 1,
        "Treasure.offset": [1, 2, 3], "Treasure.opens": "Gate",
    });
    let nested = json!({"Treasure": {"worth": 9}, "Checkpoint": 0});
    let mut lab = lab(
        game(),
        &level(json!([
            {"name": "Typed", "extras": typed},
            {"name": "Nested", "extras": nested},
            {"name": "Gate", "translation": [4, 0, 0], "extras": {"Checkpoint": 1.0}},
        ])),
    );
    lab.run(0.1);
    assert_eq!(faults(&mut lab), [""; 0]);
    let [typed, nested, gate] = ["Typed", "Nested", "Gate"].map(|name| tagged(&mut lab, name));
    let world = lab.world();
    let (metal, offset) = (Metal::Gold, vec3(1.0, 2.0, 3.0));
    let expected = Treasure { worth: 7, metal, is_cursed: true, offset, opens: Some(gate) };
    assert_eq!(*world.get::<Treasure>(typed).unwrap(), expected);
    assert_eq!(
        *world.get::<Treasure>(nested).unwrap(),
        Treasure { worth: 9, ..Treasure::default() }
    );
    assert_eq!(world.query::<&Checkpoint>().entities(), [gate]);
    assert_eq!(position(world, gate), dvec3(4.0, 0.0, 0.0));
}

#[test]
fn a_mistake_names_its_node_and_the_nearest_match_and_the_rest_is_made() {
    for (extras, words) in [
        (json!({"Tresure": 1}), "did you mean \"Treasure\"?"),
        (json!({"treasure.worth": 1}), "did you mean \"Treasure\"?"),
        (json!({"Treasure.wroth": 1}), "worth"),
        (json!({"Treasure.metal": "Golf"}), "Gold"),
        (json!({"Treasure.worth": "plenty"}), "plenty"),
        (json!({"Treasure.opens": "Flor"}), "did you mean \"Floor\"?"),
        (json!({"Colider": "Box"}), "did you mean \"Collider\"?"),
        (json!({"Body": "Dynamc"}), "Dynamic"),
        (json!({"Joint": "Hinge", "Joint.mx": 90}), "mx"),
        (json!({"Joint": "Hinge", "Joint.mix": 90}), "did you mean \"m"),
        (json!({"Joint": 1}), "Hinge, Slider"),
        (json!({"Joint": "Hinge", "Joint.min": 9, "Joint.max": -9}), "is above"),
        (json!({"Joint": "Hinge", "Joint.to": "Chest"}), "its own body"),
        (json!({"Joint": "Ball", "Joint.max": 30}), "a Ball joint has no `Joint.max`"),
        (json!({"Body.mass": 0}), "above 0"),
        (json!({"spawn_point": 1}), "did you mean \"SpawnPoint\"?"),
        (json!({"SpawnPiont": 1}), "did you mean \"SpawnPoint\"?"),
    ] {
        let chest = json!({"name": "Chest", "mesh": 0, "extras": extras});
        let mut lab = lab(game(), &level(json!([floor(), chest])));
        lab.run(0.1);
        let faults = faults(&mut lab);
        assert!(
            faults.len() == 1 && faults[0].contains("node \"Chest\"") && faults[0].contains(words),
            "{faults:?}"
        );
        assert_eq!(lab.world().query::<&Figure>().entities().len(), 2);
    }
}

#[test]
fn other_tools_properties_are_left_alone() {
    let extras = json!({
        "cycles": {"use_motion_blur": 1}, "_RNA_UI": {}, "visible": 0, "body": "steel", "Layer": 3,
        "prop": 1.0, "ant_landscape": {"height": 2}, "UserProperties": "a=b", "MaxHandle": 12,
    });
    let mut lab = lab(game(), &level(json!([{"name": "Rock", "mesh": 0, "extras": extras}])));
    lab.run(0.1);
    assert_eq!(
        (faults(&mut lab), lab.world().query::<(&Figure, &Body)>().entities().len()),
        (vec![], 1)
    );
}

#[test]
fn lights_cameras_and_empties_come_along_and_repeated_meshes_share_one_prefab() {
    let lights = json!([{"type": "spot", "color": [1, 0, 0], "spot": {"outerConeAngle": 0.5}}]);
    let nodes = json!([
        {"name": "Torch", "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "Eye", "camera": 0},
        {"name": "Coin.001"}, {"name": "Coin.002"},
        {"mesh": 0, "scale": [1, 2, 1]}, {"mesh": 0, "translation": [3, 0, 0]},
    ]);
    let json = json!({
        "nodes": nodes, "extensions": {"KHR_lights_punctual": {"lights": lights}},
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
    });
    let mut lab = lab(game(), &document(json, Vec::new()));
    let [torch, eye] = ["Torch", "Eye"].map(|name| tagged(&mut lab, name));
    assert_eq!(lab.server().simulation().observer().tagged("Coin").len(), 2);
    let world = lab.world();
    let lamp = *world.get::<Lamp>(torch).unwrap();
    assert_eq!((lamp.color, lamp.beam), (Vec3::X, Beam::Spot { inner: 0.0, outer: 0.5 }));
    assert_eq!(*world.get::<Viewfinder>(eye).unwrap(), Viewfinder::Perspective(0.7));
    let figures: Vec<_> = world.query::<&Figure>().iter().map(|it| (it.prefab, it.scale)).collect();
    assert_eq!(figures, [(figures[0].0, vec3(1.0, 2.0, 1.0)), (figures[0].0, Vec3::ONE)]);
}

#[test]
fn saved_edits_apply_to_a_new_export_and_one_that_has_lost_its_node_says_so() {
    let mut files = level(json!([
        {"name": "Chest", "translation": [1, 0, 0], "extras": {"Treasure.worth": 3, "Treasure.metal": "Gold", "Checkpoint": 1}},
        {"name": "Gate"}, {"name": "Old"},
    ]));
    let edits = include_str!("../../fixtures/level-1.edits.json");
    files.insert(
        "level.edits.json".into(),
        format!("\u{feff}{}", edits.replace('\n', "\r\n")).into(),
    );
    let mut lab = lab(game(), &files);
    lab.run(0.1);
    let faults = faults(&mut lab);
    assert!(faults.len() == 1 && faults[0].contains("did you mean \"Gate\"?"), "{faults:?}");
    let [chest, gate] = ["Chest", "Gate"].map(|name| tagged(&mut lab, name));
    let world = lab.world();
    let expected =
        Treasure { worth: 9, metal: Metal::Gold, opens: Some(gate), ..Treasure::default() };
    assert_eq!(
        (&*world.get::<Treasure>(chest).unwrap(), position(world, chest)),
        (&expected, dvec3(4.0, 0.5, -2.0))
    );
    assert!(!world.has::<Checkpoint>(chest) && world.tagged("Old").is_empty());
}

#[test]
fn a_colour_is_typed_in_hexadecimal() {
    let nodes = json!([{"mesh": 0, "extras": {"Look.color": "#ff8800"}}]);
    let mut lab = lab(game(), &level(nodes));
    let looks: Vec<_> = lab.world().query::<&Look>().iter().copied().collect();
    assert_eq!((looks, faults(&mut lab)), (vec![Look::new(0xff8800)], vec![]));
}

#[test]
fn a_level_that_may_have_lost_its_properties_says_why() {
    for (node, words) in [
        (json!({"mesh": 0}), "tick Include › Custom Properties"),
        (json!({"mesh": 0, "extras": {"collider": "Box"}}), "the level's own is `Collider`"),
    ] {
        let warnings: Vec<_> =
            assets(&game().into_rules(), &level(json!([node]))).warnings().collect();
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{warnings:?}");
    }
}
