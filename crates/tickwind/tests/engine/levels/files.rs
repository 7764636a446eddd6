//! Writers of small levels, each of which is `level.gltf`.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use tickwind::prelude::*;
use tickwind::sim::{Assets, Rules, Simulation};
use tickwind::view::primitives;

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn level(nodes: Value) -> Files {
    document(json!({"nodes": nodes}), Vec::new())
}

/// Mesh 0 is a cube 1 m wide. The others are these, as the corners of their triangles.
pub fn document(mut json: Value, more: Vec<Vec<Vec3>>) -> Files {
    let cube = primitives::cuboid(Vec3::splat(0.5));
    let cube =
        cube.triangles.as_flattened().iter().map(|&at| cube.positions[at as usize]).collect();
    let (mut bytes, mut lists) = (Vec::new(), [const { Vec::new() }; 3]);
    for (index, corners) in [cube].into_iter().chain(more).enumerate() {
        let count = Vec::len(&corners);
        lists[0].push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": 12 * count}));
        lists[1].push(
            json!({"bufferView": index, "componentType": 5126, "count": count, "type": "VEC3"}),
        );
        lists[2].push(json!({"primitives": [{"attributes": {"POSITION": index}}]}));
        bytes.extend(corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    }
    [json["bufferViews"], json["accessors"], json["meshes"]] = lists.map(Value::from);
    json["asset"] = json!({"version": "2.0"});
    json["buffers"] = json!([{"uri": "level.bin", "byteLength": bytes.len()}]);
    [("level.gltf".into(), json.to_string().into_bytes()), ("level.bin".into(), bytes)].into()
}

/// A level with one clip, which has its first node at these places at these times.
pub fn keyed(nodes: Value, keys: &[(f32, Vec3)]) -> Files {
    let mut files = level(nodes);
    let mut json: Value = serde_json::from_slice(&files["level.gltf"]).unwrap();
    let numbers = keys.iter().map(|key| key.0).chain(keys.iter().flat_map(|key| key.1.to_array()));
    let count = keys.len();
    let mut push = |list: &str, item: Value| json[list].as_array_mut().unwrap().push(item);
    push("buffers", json!({"uri": "keys.bin", "byteLength": 16 * count}));
    push("bufferViews", json!({"buffer": 1, "byteLength": 16 * count}));
    for (offset, kind) in [(0, "SCALAR"), (4 * count, "VEC3")] {
        push(
            "accessors",
            json!({"bufferView": 1, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind}),
        );
    }
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    json["animations"] = json!([{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}]);
    files.insert("keys.bin".into(), numbers.flat_map(f32::to_le_bytes).collect());
    files.insert("level.gltf".into(), json.to_string().into_bytes());
    files
}

/// A slab whose top is at 0.
pub fn floor() -> Value {
    json!({"name": "Floor", "mesh": 0, "translation": [0, -0.5, 0], "scale": [40, 1, 40]})
}

/// Floors 2 km apart along X, each with a heap of its own that no compression makes much smaller.
pub fn rubble(heaps: usize, triangles: usize) -> Files {
    let mut rng = Rng::new(1);
    let mut point = |reach: f32| Vec3::from_array([(); 3].map(|()| rng.range(0.0..reach)));
    let mut triangle = || {
        let corner = point(3.0);
        [corner, corner + point(0.1), corner + point(0.1)]
    };
    let meshes = (0..heaps).map(|_| (0..triangles).flat_map(|_| triangle()).collect()).collect();
    let nodes = (0..heaps).flat_map(|at| {
        let slab = json!({"mesh": 0, "translation": [2000 * at, -0.5, 0], "scale": [40 + at, 1, 40]});
        [slab, json!({"name": format!("Heap {at}"), "mesh": at + 1, "translation": [2000 * at + 5, 0, 5]})]
    });
    document(json!({"nodes": nodes.collect::<Vec<_>>()}), meshes)
}

pub fn assets(rules: &Rules, files: &Files) -> Assets {
    Assets::gather(rules, files)
}

pub fn lab(game: Game, files: &Files) -> Lab {
    Lab::with(game, |rules| Simulation::start(rules.clone(), assets(&rules, files), 1))
}

/// The entity of the level that [`with_level`] spawned.
#[derive(Component, Clone, Copy)]
pub struct Spawned(pub Entity);

pub fn with_level(game: Game) -> Game {
    game.level("level", "level.gltf").on_start(|game| {
        let level = game.spawn_level("level");
        game.spawn(Spawned(level));
    })
}

/// The only entity with this tag.
#[track_caller]
pub fn tagged(lab: &mut Lab, tag: &str) -> Entity {
    let found = lab.server().simulation().observer().tagged(tag);
    assert_eq!(found.len(), 1, "entities tagged {tag:?}");
    found[0]
}
