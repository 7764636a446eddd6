use crate::fixtures::*;
use std::f32::consts::FRAC_1_SQRT_2;
use tickwind_assets::{AlphaMode, Model, Sequence, Wrap};
use tickwind_math::Vec3;

fn chunk(tag: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [tag.into(), ints(&[body.len() as i32]), body].concat()
}

fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    pack(F32, values)
}

fn text(text: &str) -> Vec<u8> {
    format!("{text}\0").into()
}

fn file(parts: &[Vec<u8>]) -> Vec<u8> {
    chunk("BB3D", &[ints(&[1]), parts.concat()])
}

fn node(name: &str, at: [f32; 3], inside: &[Vec<u8>]) -> Vec<u8> {
    chunk(
        "NODE",
        &[text(name), floats(&at), floats(&[1., 1., 1., 1., 0., 0., 0.]), inside.concat()],
    )
}

/// A triangle at Z = 5 that, being clockwise from the origin, faces it.
fn mesh(brush: i32, corners: [i32; 3]) -> Vec<u8> {
    let vertices =
        chunk("VRTS", &[ints(&[0, 0, 0]), floats(&[0., 0., 5., 0., 1., 5., 1., 0., 5.])]);
    chunk("MESH", &[ints(&[-1]), vertices, chunk("TRIS", &[ints(&[brush]), ints(&corners)])])
}

/// A bone at (0, 0, 5) that pulls one vertex. Over frames 0 to 10 it turns a quarter about +Y by
/// the stored quaternion; over frames 10 to 20 it goes 10 along Z.
fn leg(vertex: i32) -> Vec<u8> {
    let turn = [FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0];
    node(
        "leg",
        [0.0, 0.0, 5.0],
        &[
            chunk("BONE", &[ints(&[vertex]), floats(&[0.5])]),
            chunk("KEYS", &[ints(&[4, 10]), floats(&turn), ints(&[0]), floats(&[1., 0., 0., 0.])]),
            chunk("KEYS", &[ints(&[3, 10]), floats(&[0., 0., 5., 1., 1., 1.])]),
            chunk("KEYS", &[ints(&[1, 20]), floats(&[0., 0., 15.])]),
        ],
    )
}

/// A skinned triangle with a timeline of 20 frames and two named sequences.
pub fn walker(fps: f32) -> Vec<u8> {
    file(&[node(
        "body",
        [0.0; 3],
        &[
            mesh(-1, [0, 1, 2]),
            chunk("ANIM", &[ints(&[0, 20]), floats(&[fps])]),
            chunk("SEQS", &[text("turn"), ints(&[1, 10, 0])]),
            chunk("SEQS", &[text("step"), ints(&[12, 16, 0])]),
            chunk("XTRA", &[ints(&[7])]),
            leg(2),
        ],
    )])
}

fn load(bytes: &[u8]) -> Model {
    Model::from_bytes("test.b3d", bytes).unwrap()
}

fn corners_at(model: &Model, clip: &str, seconds: f32) -> Vec<Vec3> {
    let mut pose = model.rest_pose();
    model.clips[model.clip(clip).unwrap().index()].sample(seconds, &mut pose);
    model.flatten(&pose).0
}

#[test]
fn forward_becomes_minus_z_and_faces_keep_their_fronts() {
    let model = load(&walker(10.0));
    let (points, triangles) = model.collision_mesh();
    let [a, b, c] = triangles[0].map(|index| points[index as usize]);
    assert_near(points[2], [1.0, 0.0, -5.0]);
    assert_near((b - a).cross(c - a), Vec3::Z);
    assert_eq!(model.meshes[0].normals, [Vec3::Z; 3]);
}

#[test]
fn a_stored_rotation_acts_as_its_conjugate_and_unweighted_vertices_stay() {
    // The usual matrix takes +X to −Z. Blitz3D's transpose takes it to +Z, which is −Z here.
    let corners = corners_at(&load(&walker(10.0)), "timeline", 1.0);
    assert_near(corners[2], [0.0, 0.0, -6.0]);
    assert_near(corners_at(&load(&walker(10.0)), "timeline", 2.0)[1], [0.0, 1.0, -5.0]);
}

#[test]
fn bones_in_a_hierarchy_of_their_own_still_bend_the_mesh() {
    let body = node("body", [0.0; 3], &[mesh(-1, [0, 1, 2])]);
    for children in [[body.clone(), leg(2)], [leg(2), body]] {
        let model = load(&file(&[node("root", [3.0, 0.0, 0.0], &children)]));
        assert_near(corners_at(&model, "timeline", 20.0 / 30.0)[2], [3.0, 0.0, -16.0]);
    }
}

#[test]
fn sequences_are_named_clips_at_the_files_rate_or_thirty() {
    for (stored, fps) in [(10.0, 10.0), (0.0, 30.0), (f32::NAN, 30.0)] {
        let model = load(&walker(stored));
        let timeline = model.timeline.as_ref().unwrap();
        assert_eq!((timeline.frames, model.fps(), model.clips[0].duration), (20, fps, 20.0 / fps));
        assert_eq!(timeline.sequences[1], Sequence { name: "step".into(), first: 12, last: 16 });
        assert!((model.clips[2].duration - 4.0 / fps).abs() < 1e-6);
        assert_near(corners_at(&model, "step", 0.0)[2], [0.0, 0.0, -8.0]);
        assert_near(corners_at(&model, "step", 4.0 / fps)[2], [0.0, 0.0, -12.0]);
    }
}

#[test]
fn a_brush_finds_its_texture_beside_the_model_whatever_path_it_names() {
    for path in ["C:\\Art\\Fur.PNG", "..\\..\\fur.png", "maps/fur.png"] {
        let layer =
            |name, flags| [text(name), ints(&[flags, 2]), floats(&[0., 0., 1., 1., 0.])].concat();
        let bytes = file(&[
            chunk("TEXS", &[layer("light.png", 65536), layer(path, 1 + 4 + 16)]),
            chunk(
                "BRUS",
                &[ints(&[2]), text("fur"), floats(&[1., 0.5, 0., 1., 0.]), ints(&[1, 17, 0, 1])],
            ),
            node("body", [0.0; 3], &[mesh(0, [0, 1, 2])]),
        ]);
        let fur = png(2, png::ColorType::Grayscale, &[0, 200]);
        let model = read_model(&[("pets/cat.B3D", &bytes), ("pets/fur.png", &fur)]).unwrap();
        let material = &model.materials[model.meshes[0].material.unwrap()];
        assert_near(material.color.truncate(), [1.0, 0.21404, 0.0]);
        assert!(material.unlit && material.double_sided && material.alpha == AlphaMode::Mask(0.5));
        assert_eq!(material.color_texture.unwrap().wrap, [Wrap::Clamp, Wrap::Repeat]);
        assert_eq!(model.images[0].rgba, [0, 0, 0, 0, 200, 200, 200, 255]);
        let light_map = material.light_map.unwrap();
        assert!(light_map.second_uvs && model.images[light_map.image].name.contains("light.png"));
    }
}

#[test]
fn a_fault_is_named_with_its_chunk() {
    let refused = |bytes: &[u8], words| assert_refused(Model::from_bytes("a.b3d", bytes), words);
    let body = |inside: &[Vec<u8>]| file(&[node("b", [0.0; 3], inside)]);
    refused(
        &body(&[mesh(-1, [0, 1, 3])]),
        "a.b3d: the TRIS chunk at byte 130: there is no vertex 3",
    );
    refused(&body(&[mesh(0, [0, 1, 2])]), "there is no brush 0");
    refused(
        &body(&[mesh(-1, [0, 1, 2]), leg(3)]),
        "the BONE chunk at byte 206: there is no vertex 3",
    );
    refused(
        &body(&[b"KEYS".to_vec(), ints(&[-1])]),
        "the KEYS chunk at byte 62: it claims 4294967295",
    );
    refused(&file(&[node("b", [f32::INFINITY; 3], &[])]), "the number at byte 22 is infinite");
    refused(&chunk("BB3D", &[ints(&[2])]), "version is 2");
    let whole = walker(30.0);
    (0..whole.len()).for_each(|end| refused(&whole[..end], "a.b3d: "));
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let (depth, one) = (50_000, node("", [1.0, 0.0, 0.0], &[]));
    let level = |below: usize| {
        ["NODE".into(), ints(&[((below + 1) * one.len() - 8) as i32]), one[8..].into()]
    };
    let model = load(&file(&(0..depth).rev().flat_map(level).collect::<Vec<_>>()));
    assert_eq!(model.rest_pose().matrix(&model, depth - 1).w_axis.x, depth as f32);
}
