//! The node tree, with its skins, lights, cameras and custom properties.

use super::{Gltf, each, finite, meshes::Group, schema};
use crate::error::{Error, Place, Result, ensure, entry};
use crate::{Light, LightKind, Model, Node, Projection, Skin, Transform};
use std::f32::consts::FRAC_PI_4;
use tickwind_math::{Mat3, Mat4, Quat, Vec3, Vec4};

/// Fills in the model's nodes, depth first, and gives the new index of each of the file's.
pub(super) fn read(gltf: &Gltf, groups: &[Group], model: &mut Model) -> Result<Vec<usize>> {
    let document = gltf.document;
    let parents = parents(&document.nodes)?;
    let (order, places) = depth_first(&document.nodes, &parents)?;
    model.lights = each(&document.extensions.punctual.lights, "lights", light)?;
    model.skins = each(&document.skins, "skins", |source| skin(gltf, source, &places))?;

    let mut shown = vec![document.scenes.is_empty(); order.len()];
    if !document.scenes.is_empty() {
        let scene = entry(&document.scenes, document.scene.unwrap_or(0), "scene")?;
        for &root in &scene.nodes {
            shown[*entry(&places, root, "node").at("the default scene")?] = true;
        }
    }
    for (place, index) in order.into_iter().enumerate() {
        let parent = parents[index].map(|parent| places[parent]);
        shown[place] |= parent.is_some_and(|parent| shown[parent]);
        let source = &document.nodes[index];
        shown[place] &= source.extensions.visibility.visible != Some(false);
        let node = node(gltf, source, groups, model).at(format_args!("nodes[{index}]"))?;
        model.nodes.push(Node { parent, hidden: !shown[place], ..node });
        keep_notes(gltf, source, place, model)?;
    }
    if !model.physics.nodes.is_empty() {
        let (own, shared) = (&mut model.physics, &document.extensions);
        (own.shared, own.shapes) = (shared.physics.clone(), shared.shapes.clone());
        own.places.clone_from(&places);
    }
    for &joint in model.skins.iter().flat_map(|skin| &skin.joints) {
        model.nodes[joint].bone = true;
    }
    Ok(places)
}

/// Keeps what the file says of a node that only a level has a use for.
fn keep_notes(gltf: &Gltf, source: &schema::Node, place: usize, model: &mut Model) -> Result<()> {
    let of_mesh = source.mesh.and_then(|mesh| gltf.document.meshes[mesh].extras.as_object());
    let of_mesh = of_mesh.into_iter().flatten().filter(|(key, _)| *key != "targetNames");
    for (key, value) in of_mesh.chain(source.extras.as_object().into_iter().flatten()) {
        // A mesh's are copied to each node that shows it.
        gltf.context.charge(key.len() + value.to_string().len(), size_of_val(value))?;
        model.extras.entry(place).or_default().insert(key.clone(), value.clone());
    }
    if !source.extensions.physics.is_null() {
        model.physics.nodes.insert(place, source.extensions.physics.clone());
    }
    Ok(())
}

fn camera(gltf: &Gltf, index: usize) -> Result<Projection> {
    match entry(&gltf.document.cameras, index, "camera")? {
        schema::Camera { perspective: Some(lens), .. } => {
            Ok(Projection::Perspective(finite([lens.yfov])?[0]))
        }
        schema::Camera { orthographic: Some(lens), .. } => {
            Ok(Projection::Orthographic(finite([2.0 * lens.ymag.abs()])?[0]))
        }
        _ => Err(Error::new(format_args!(
            "cameras[{index}] is neither perspective nor orthographic"
        ))),
    }
}

fn parents(nodes: &[schema::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            entry(nodes, child, "node").at(format_args!("nodes[{index}].children"))?;
            let is_first = parents[child].replace(index).is_none();
            ensure!(is_first, "nodes[{child}] is a child twice, by a cycle or by two parents");
        }
    }
    Ok(parents)
}

/// The nodes in their new order, and each one's place in it.
fn depth_first(
    nodes: &[schema::Node],
    parents: &[Option<usize>],
) -> Result<(Vec<usize>, Vec<usize>)> {
    let mut waiting: Vec<_> =
        (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
    let (mut order, mut places) = (Vec::new(), vec![usize::MAX; nodes.len()]);
    while let Some(index) = waiting.pop() {
        places[index] = order.len();
        order.push(index);
        waiting.extend(nodes[index].children.iter().rev());
    }
    match places.iter().position(|&place| place == usize::MAX) {
        Some(lost) => Err(Error::new(format_args!("nodes[{lost}]: its ancestors form a cycle"))),
        None => Ok((order, places)),
    }
}

fn node(gltf: &Gltf, source: &schema::Node, groups: &[Group], model: &Model) -> Result<Node> {
    let mut node = Node {
        name: source.name.clone().unwrap_or_default(),
        transform: transform(source)?,
        skin: source.skin,
        light: source.extensions.punctual.light,
        camera: source.camera.and_then(|index| {
            camera(gltf, index).inspect_err(|cause| gltf.context.warn(cause)).ok()
        }),
        ..Node::default()
    };
    node.light.map(|light| entry(&model.lights, light, "light")).transpose()?;
    let skin = node.skin.map(|skin| entry(&model.skins, skin, "skin")).transpose()?;
    let Some(mesh) = source.mesh else { return Ok(node) };

    let group = entry(groups, mesh, "mesh")?;
    let joints = skin.map_or(usize::MAX, |skin| skin.joints.len());
    ensure!(group.joints <= joints, "its mesh uses joint {}, of {joints}", group.joints - 1);
    gltf.context.charge(group.meshes.len() + group.morph_targets, size_of::<usize>())?;
    node.meshes = group.meshes.clone().collect();
    node.morph_weights = vec![0.0; group.morph_targets];
    let given = source.weights.as_ref().unwrap_or(&gltf.document.meshes[mesh].weights);
    for (weight, &given) in node.morph_weights.iter_mut().zip(given) {
        [*weight] = finite([given])?;
    }
    Ok(node)
}

fn transform(source: &schema::Node) -> Result<Transform> {
    if let Some(matrix) = source.matrix {
        return Ok(decompose(&Mat4::from_cols_array(&finite(matrix)?)));
    }
    Ok(Transform {
        translation: finite(source.translation)?.into(),
        rotation: Quat::from_vec4(Vec4::from(finite(source.rotation)?).normalize_or(Vec4::W)),
        scale: finite(source.scale.unwrap_or([1.0; 3]))?.into(),
    })
}

/// Unlike glam's, this copes with a scale of zero, which exporters use to flatten or hide a node.
fn decompose(matrix: &Mat4) -> Transform {
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
    let mut scale = Vec3::from_array(columns.map(Vec3::length));
    let mut axes = columns.map(Vec3::normalize_or_zero);
    for lost in 0..3 {
        let (next, last) = (axes[(lost + 1) % 3], axes[(lost + 2) % 3]);
        if axes[lost] == Vec3::ZERO {
            let known = (next + last).normalize_or(Vec3::Z);
            axes[lost] = next.cross(last).normalize_or(known.any_orthonormal_vector());
        }
    }
    if axes[0].dot(axes[1].cross(axes[2])) < 0.0 {
        (axes[0], scale.x) = (-axes[0], -scale.x);
    }
    let rotation = Vec4::from(Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])));
    let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
    Transform { translation: matrix.w_axis.truncate(), rotation, scale }
}

fn skin(gltf: &Gltf, source: &schema::Skin, places: &[usize]) -> Result<Skin> {
    let joints = each(&source.joints, "joints", |&joint| entry(places, joint, "node").copied())?;
    gltf.context.charge(joints.len(), size_of::<Mat4>())?;
    let Some(accessor) = source.inverse_bind_matrices else {
        return Ok(Skin { inverse_binds: vec![Mat4::IDENTITY; joints.len()], joints });
    };
    let numbers = gltf.numbers(accessor, 16)?;
    let matrices = numbers.as_chunks().0;
    let (given, needed) = (matrices.len(), joints.len());
    ensure!(given >= needed, "it has {given} inverse bind matrices, for {needed} joints");
    Ok(Skin {
        inverse_binds: matrices[..needed].iter().map(Mat4::from_cols_array).collect(),
        joints,
    })
}

fn light(source: &schema::Light) -> Result<Light> {
    let outer_angle = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4);
    let [inner_angle, outer_angle] = finite([source.spot.inner_cone_angle, outer_angle])?;
    let [intensity, _] = finite([source.intensity.unwrap_or(1.0), source.range.unwrap_or(0.0)])?;
    let kind = match source.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot { inner_angle, outer_angle },
        other => return Err(Error::new(format_args!("{other:?} is not a type of light"))),
    };
    let color = finite(source.color.unwrap_or([1.0; 3]))?.into();
    let name = source.name.clone().unwrap_or_default();
    Ok(Light { name, kind, color, intensity, range: source.range })
}
