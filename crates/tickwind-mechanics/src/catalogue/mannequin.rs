//! A skinned figure that needs no file.

use tickwind_assets::{Channel, Clip, Interpolation, Mesh, Model, Node, Property, Skin, Transform};
use tickwind_math::{Mat4, Quat, Vec3, Vec4, vec3};
use tickwind_physics::Shape;

/// Its name, its parent, where its joint is, the middle and the half size of its box, and its turns about X through
/// the four quarters of a stride. Those of the right side follow, mirrored and half a stride on.
type Bone = (&'static str, usize, Vec3, [Vec3; 2], [f32; 4]);

const TRUNK: [Bone; 3] = [
    ("hips", 0, vec3(0.0, 0.95, 0.0), [vec3(0.0, 1.02, 0.0), vec3(0.16, 0.1, 0.1)], [0.0; 4]),
    ("chest", 0, vec3(0.0, 1.13, 0.0), [vec3(0.0, 1.32, 0.0), vec3(0.17, 0.19, 0.1)], [0.0; 4]),
    ("head", 1, vec3(0.0, 1.53, 0.0), [vec3(0.0, 1.66, 0.0), vec3(0.09, 0.12, 0.1)], [0.0; 4]),
];
const SIDE: [Bone; 4] = [
    (
        "thigh",
        0,
        vec3(0.1, 0.92, 0.0),
        [vec3(0.1, 0.7, 0.0), vec3(0.06, 0.21, 0.06)],
        [0.5, 0.0, -0.4, 0.2],
    ),
    (
        "shin",
        3,
        vec3(0.1, 0.48, 0.0),
        [vec3(0.1, 0.24, 0.0), vec3(0.05, 0.24, 0.05)],
        [0.0, -0.1, -0.3, -0.9],
    ),
    (
        "arm",
        1,
        vec3(0.24, 1.47, 0.0),
        [vec3(0.24, 1.33, 0.0), vec3(0.04, 0.15, 0.04)],
        [-0.4, 0.0, 0.4, 0.0],
    ),
    (
        "forearm",
        5,
        vec3(0.24, 1.17, 0.0),
        [vec3(0.24, 1.0, 0.0), vec3(0.04, 0.17, 0.04)],
        [0.1, 0.3, 0.7, 0.3],
    ),
];

/// A person of boxes, 1.78 m tall, with the clips `idle` and `walk`.
pub fn mannequin() -> Model {
    let mirror = |(name, parent, joint, [middle, half], [a, b, c, d]): Bone| -> Bone {
        let (flip, parent) =
            (vec3(-1.0, 1.0, 1.0), if parent < TRUNK.len() { parent } else { parent + SIDE.len() });
        (name, parent, joint * flip, [middle * flip, half], [c, d, a, b])
    };
    let bones: Vec<Bone> = TRUNK.into_iter().chain(SIDE).chain(SIDE.map(mirror)).collect();
    let (mut model, mut mesh, mut skin) = (Model::default(), Mesh::default(), Skin::default());
    let mut walk = Clip { name: "walk".into(), duration: 0.8, ..Clip::default() };
    for (node, &(name, parent, joint, [middle, half], turns)) in bones.iter().enumerate() {
        let parent = Some(parent).filter(|_| node > 0);
        let transform = Transform::at(joint - parent.map_or(Vec3::ZERO, |it| bones[it].2));
        let side =
            [(joint.x < 0.0, "left "), (joint.x > 0.0, "right ")].into_iter().find(|it| it.0);
        let name = format!("{}{name}", side.map_or("", |it| it.1));
        model.nodes.push(Node { name, parent, transform, bone: true, ..Node::default() });
        skin.joints.push(node);
        skin.inverse_binds.push(Mat4::from_translation(-joint));
        for [a, b, c] in Shape::cuboid(half).expect("its sizes are positive").triangles() {
            let first = mesh.positions.len() as u32;
            mesh.triangles.push([first, first + 1, first + 2]);
            mesh.positions.extend([a, b, c].map(|it| it + middle));
            mesh.normals.extend([(b - a).cross(c - a).normalize(); 3]);
            mesh.joints.extend([[node as u16, 0, 0, 0]; 3]);
            mesh.weights.extend([Vec4::X; 3]);
        }
        let values =
            (0..=4).flat_map(|key| Quat::from_rotation_x(turns[key % 4]).to_array()).collect();
        let (property, interpolation, times) =
            (Property::Rotation, Interpolation::Linear, vec![0.0, 0.2, 0.4, 0.6, 0.8]);
        walk.channels.push(Channel { node, property, interpolation, times, values });
    }
    model.nodes.push(Node {
        name: "skin".into(),
        meshes: vec![0],
        skin: Some(0),
        ..Node::default()
    });
    let idle = Clip { name: "idle".into(), duration: 1.0, ..Clip::default() };
    Model { meshes: vec![mesh], skins: vec![skin], clips: vec![idle, walk], ..model }
}
