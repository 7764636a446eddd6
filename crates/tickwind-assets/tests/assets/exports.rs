//! glTF as exporters and optimisers write it.

use crate::fixtures::*;
use serde_json::{Value, json};
use tickwind_assets::{Material, Projection};
use tickwind_math::Vec3;

fn material_with(extensions: Value) -> Material {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    gltf.json["materials"] = json!([{"extensions": extensions}]);
    gltf.primitive()["material"] = 0.into();
    gltf.load().unwrap().materials.remove(0)
}

#[test]
fn each_instance_is_placed_in_its_nodes_frame_and_the_node_itself_shows_nothing() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let moves = gltf.accessor("VEC3", F32, &[1., 0., 0., 0., 0., 5.]);
    let scales = gltf.accessor("VEC3", F32, &[1., 1., 1., 3., 3., 3.]);
    let lists = json!({"attributes": {"TRANSLATION": moves, "SCALE": scales}});
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": lists});
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let model = gltf.load().unwrap();
    let (points, triangles) = model.collision_mesh();
    assert_eq!((model.meshes.len(), triangles.len()), (1, 2));
    assert_near(points[triangles[0][1] as usize], [4.0, 0.0, 0.0]);
    assert_near(points[triangles[1][1] as usize], [6.0, 0.0, 10.0]);

    gltf.json["accessors"][scales]["count"] = 1.into();
    assert_refused(gltf.load(), "nodes[0]: EXT_mesh_gpu_instancing: its lists differ in length");
}

#[test]
fn specular_and_glossiness_take_the_place_of_metal_and_roughness() {
    let glossy = json!({"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0.5, 0.25, 0], "glossinessFactor": 0.75});
    let material = material_with(json!({"KHR_materials_pbrSpecularGlossiness": glossy}));
    assert_eq!(material.color.to_array(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!((material.metallic, material.roughness), (0.0, 0.25));
    assert_near(material.reflectance, [0.5, 0.25, 0.0]);
}

#[test]
fn glass_reflects_as_fresnel_says_and_absorbs_by_the_metre() {
    let material = material_with(json!({
        "KHR_materials_ior": {"ior": 3},
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"attenuationColor": [0.25, 1, 1], "attenuationDistance": 2},
    }));
    assert_near(material.reflectance, Vec3::splat(0.25));
    assert_near(material.attenuation, [0.5, 1.0, 1.0]);
}

#[test]
fn a_required_extension_that_is_only_cosmetic_is_a_warning() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsRequired"] = json!(["KHR_materials_iridescence"]);
    assert_eq!(
        gltf.load().unwrap().warnings,
        ["the extension KHR_materials_iridescence is ignored"]
    );
}

#[test]
fn one_nan_or_null_is_mended_with_a_warning() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("TEXCOORD_0", "VEC2", F32, &[0.25, 0.5, f32::NAN, 0.0, 1.0, 1.0]);
    gltf.json["nodes"][0]["rotation"] = json!([null, null, null, null]);
    let model = gltf.load().unwrap();
    assert_eq!(model.meshes[0].uvs[1].to_array(), [0.25, 0.5]);
    assert_near(model.collision_mesh().0[1], Vec3::X);
    assert!(model.warnings.iter().any(|it| it.contains("accessors[1] has an infinity or a NaN")));
}

#[test]
fn points_and_each_kind_of_line_are_kept() {
    let mesh_in = |mode: u32| {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.primitive()["mode"] = mode.into();
        gltf.load().unwrap().meshes.remove(0)
    };
    assert_eq!(mesh_in(0).points, [0, 1, 2]);
    assert_eq!(mesh_in(1).lines, [[0, 1]]);
    assert_eq!(mesh_in(2).lines, [[0, 1], [1, 2], [2, 0]]);
    assert_eq!(mesh_in(3).lines, [[0, 1], [1, 2]]);
}

#[test]
fn cameras_and_custom_properties_are_kept_and_a_nodes_win_over_its_meshs() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["cameras"] =
        json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}}]);
    gltf.json["meshes"][0]["extras"] = json!({"worth": 1, "kind": "vase"});
    gltf.json["nodes"][0] = json!({"mesh": 0, "camera": 0, "extras": {"worth": 2}});
    let model = gltf.load().unwrap();
    assert_eq!(model.nodes[0].camera, Some(Projection::Perspective(0.5)));
    assert_eq!(
        (&model.extras[&0]["worth"], &model.extras[&0]["kind"]),
        (&json!(2), &json!("vase"))
    );
}
