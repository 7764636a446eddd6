use crate::fixtures::*;
use serde_json::{Value, json};
use std::{fs, path::Path};
use tickwind_assets::{Asset, Limits, Model};
use tickwind_math::Rng;

/// A file with indices, a skin and a clip.
fn whole() -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", U8, &[0.0, 1.0, 2.0]).into();
    gltf.attribute("JOINTS_0", "VEC4", U8, &[0., 1., 0., 0.].repeat(3));
    gltf.attribute("WEIGHTS_0", "VEC4", F32, &[0.5, 0.5, 0., 0.].repeat(3));
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"children": [2]}, {"children": []}]);
    gltf.json["skins"] = json!([{"joints": [1, 2]}]);
    gltf.animate(1, "scale", "LINEAR", &[0.0, 1.0], &[1.0; 6]);
    gltf.json["extensionsRequired"] = json!([]);
    gltf
}

#[test]
fn a_fault_is_named_with_its_place() {
    let faults: &[(&str, Value, &str)] = &[
        ("/asset/version", json!("1.0"), "test.glb: asset.version is \"1.0\""),
        (
            "/extensionsRequired",
            json!(["KHR_gaussian_splatting"]),
            "extension KHR_gaussian_splatting",
        ),
        ("/extensionsRequired", json!(["a\n\u{1b}[2J"]), "a\\n\\u{1b}[2J"),
        ("/bufferViews/0/byteLength", json!(4_000_000_000u32), "bufferViews[0]: it wants"),
        ("/bufferViews/0/buffer", json!(1), "bufferViews[0]: there is no buffer 1"),
        ("/accessors/0/count", json!(u64::MAX), "POSITION: accessors[0]: in bufferViews[0]"),
        ("/accessors/0/count", json!(-1), "at line 1 column"),
        ("/accessors/0/count", json!(2), "primitives[0]: indices[2] is 2, of 2 vertices"),
        ("/accessors/0/type", json!("VEC2"), "accessors[0]: it is VEC2"),
        (
            "/accessors/0",
            json!({"type": "VEC3", "componentType": F32, "count": 1u64 << 40}),
            "Limits::bytes",
        ),
        ("/accessors/1/componentType", json!(F32), "accessors[1]: indices must be unsigned"),
        ("/accessors/3/count", json!(2), "WEIGHTS_0: it has 2 elements, for 3 vertices"),
        ("/accessors/5/count", json!(1), "animations[0]: channels[0]: output: it has 1 elements"),
        ("/nodes/0/mesh", json!(7), "nodes[0]: there is no mesh 7"),
        ("/nodes/2/children", json!([1]), "nodes[1]: its ancestors form a cycle"),
        ("/nodes/2/children", json!([2]), "nodes[2] is a child twice"),
        ("/nodes/2", json!({"scale": [1e39, 1, 1]}), "number"),
        ("/skins/0/joints", json!([1]), "nodes[0]: its mesh uses joint 1, of 1"),
        ("/skins/0/joints", json!([1, 3]), "skins[0]: joints[1]: there is no node 3"),
        ("/animations/0/channels/0/target/node", json!(3), "channels[0]: there is no node 3"),
    ];
    for (pointer, value, words) in faults {
        let mut gltf = whole();
        *gltf.json.pointer_mut(pointer).unwrap() = value.clone();
        assert_refused(gltf.load(), words);
    }
    assert_refused(Model::from_bytes("a.glb", b"<html>"), "a.glb: it is not glTF");
    assert_refused(Model::from_bytes("a.glb", b"version https://git-lfs"), "git lfs pull");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for bytes in [whole().glb(), whole().embedded().into_bytes()] {
        assert!(Model::from_bytes("whole", &bytes).is_ok());
        (0..bytes.len())
            .for_each(|end| assert_refused(Model::from_bytes("cut", &bytes[..end]), "cut: "));
    }
}

#[test]
fn whatever_loads_after_damage_can_be_posed() {
    let (mut rng, mut loaded) = (Rng::new(1), 0);
    let originals = [whole().glb(), crate::b3d::walker(60.0)];
    for original in originals.iter().cycle().take(4000) {
        let mut bytes = original.clone();
        let at = rng.below(bytes.len() as u32) as usize;
        bytes[at] =
            if bytes[at].is_ascii_digit() { b'0' + rng.below(10) as u8 } else { rng.bits() as u8 };
        let Ok(model) = Model::from_bytes("damaged", &bytes) else { continue };
        let mut pose = model.rest_pose();
        model.clips.iter().for_each(|clip| clip.sample(0.5, &mut pose));
        let (points, triangles) = model.flatten(&pose);
        assert!(triangles.as_flattened().iter().all(|&index| (index as usize) < points.len()));
        loaded += 1;
    }
    assert!((400..3600).contains(&loaded), "{loaded}");
}

#[test]
fn a_small_file_cannot_ask_for_a_vast_scene() {
    let mut gltf = Gltf::new(&TRIANGLE.repeat(10_000));
    gltf.json["nodes"] = json!(vec![json!({"mesh": 0}); 3000]);
    assert_refused(gltf.load(), "Limits::scene_elements");

    let mut limits = Limits::default();
    limits.bytes = 100;
    assert_refused(Asset::read(&files(&[("a", &whole().glb())]), "a", &limits), "Limits::bytes");
}

#[test]
fn no_uri_leaves_the_asset_root() {
    let escapes =
        ["../../a", "..\\..\\a", "%2e%2e/%2e%2e%2fa", "b/../../../a", "/a", "C:\\a", "file:///a"];
    for uri in escapes {
        let mut gltf = Gltf::new(&TRIANGLE);
        let outside_buffer = gltf.text(Some(uri)).into_bytes();
        gltf.texture(json!({"uri": uri}));
        for bytes in [outside_buffer, gltf.glb()] {
            assert_refused(
                read(&[("models/m", &bytes), ("a", &gltf.binary)]),
                "leaves the asset root",
            );
        }
    }
}

#[test]
fn a_folder_forgives_letter_case_but_not_a_link_out_of_it() {
    let outer = Path::new(env!("CARGO_TARGET_TMPDIR")).join("folder");
    let _ = fs::remove_dir_all(&outer);
    fs::create_dir_all(outer.join("root/Data")).unwrap();
    let (gltf, path) = (Gltf::new(&TRIANGLE), outer.join("root/MODEL.GLTF"));
    let open = |uri| fs::write(&path, gltf.text(Some(uri))).map(|()| Model::open(&path)).unwrap();
    fs::write(outer.join("root/Data/Mesh.bin"), &gltf.binary).unwrap();
    assert_eq!(open("data\\mesh.BIN"), gltf.load());
    assert_refused(open("lost.bin"), "buffers[0]: cannot read \"lost.bin\": there is no such file");
    assert_refused(open("Data"), "not a plain file");
    assert_refused(Model::open(outer.join("lost.glb")), "lost.glb: cannot read it");
    #[cfg(unix)]
    {
        fs::write(outer.join("outside.bin"), &gltf.binary).unwrap();
        std::os::unix::fs::symlink("../outside.bin", outer.join("root/link.bin")).unwrap();
        assert_refused(open("link.bin"), "leaves the asset root");
    }
}
