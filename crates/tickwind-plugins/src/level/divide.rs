//! From a level's file to its plan, and the prefabs that the plan refers to.

use super::plan::{Plan, PlannedNode};
use super::shapes::Shapes;
use super::tree::Tree;
use super::{bodies, edits, gltf_joints, gltf_physics, joints, keyframes};
use crate::{Beam, Figure, Lamp, Viewfinder};
use std::any::Any;
use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::sync::Arc;
use tickwind_assets::{Light, LightKind, Mesh, Model, Node, Projection, Transform};
use tickwind_ecs::Tag;
use tickwind_math::{Mat3, Mat4, Vec3, portable, vec3};
use tickwind_sim::{ModelId, Piece, Pieces};

/// The lux of a sun in which white shows as white. It is Blender's: π watts a square metre, at 683 lumens a watt.
const WHITE_LUX: f32 = 683.0 * PI;
/// A light that gives no range reaches to where it is this weak.
const FAINTEST: f32 = 0.004;

pub(super) fn divide(model: &Model, pieces: &mut Pieces<'_>) -> Arc<dyn Any + Send + Sync> {
    let tree = Tree::new(model);
    let mut plan = tree.plan();
    warn_of_slips(&tree, &plan, pieces);
    add_rigs(&tree, &mut plan, pieces);
    add_meshes(&tree, &mut plan, pieces);
    add_markers(&tree, &mut plan);
    let mut shapes = Shapes::new(&tree, pieces);
    gltf_physics::add(&tree, &mut plan, &mut shapes);
    bodies::add(&tree, &mut plan, &mut shapes);
    joints::add(&tree, &mut plan);
    gltf_joints::add(&tree, &mut plan);
    pieces.edits().inspect(|&file| edits::apply(&mut plan, file));
    Arc::new(plan)
}

/// What may be meant, and so is no fault, but is more often why a level does nothing.
fn warn_of_slips(tree: &Tree<'_>, plan: &Plan, pieces: &mut Pieces<'_>) {
    if tree.model.extras.is_empty() && tree.model.physics.nodes.is_empty() {
        pieces.warn(
            "no node has a custom property; in Blender's export, tick Include › Custom Properties"
                .into(),
        );
    }
    for (small, own) in [("body", "Body"), ("collider", "Collider"), ("joint", "Joint")] {
        if let Some(PlannedNode { key, .. }) = plan.nodes.iter().find(|node| node.mentions(small)) {
            pieces.warn(format!(
                "node {key:?}: `{small}` is taken for another tool's; the level's own is `{own}`"
            ));
        }
    }
}

/// What clips or bones move is one entity with all that is below it, and has one model, unless it
/// [suits](keyframes::suits) keyframes.
fn add_rigs(tree: &Tree<'_>, plan: &mut Plan, pieces: &mut Pieces<'_>) {
    let model = tree.model;
    let mut is_top = vec![false; model.nodes.len()];
    model
        .clips
        .iter()
        .flat_map(|clip| &clip.channels)
        .for_each(|channel| is_top[channel.node] = true);
    for (index, node) in model.nodes.iter().enumerate() {
        let Some(skin) = node.skin else { continue };
        let holds_all = |&top: &usize| {
            model.skins[skin].joints.iter().all(|&it| plan.ancestry(it).any(|it| it == top))
        };
        // With no node above both the mesh and its bones, it is shown as it was bound.
        is_top[plan.ancestry(index).find(holds_all).unwrap_or(index)] = true;
    }
    for top in (0..model.nodes.len()).filter(|&node| is_top[node]) {
        let nodes = if plan.nodes[top].is_spawned { tree.below(top) } else { continue };
        if keyframes::suits(tree, plan, top) {
            let alone = model.subset(&[top]);
            let name = played(plan, top, &alone);
            match alone.clips.iter().find(|clip| Some(&clip.name) == name.as_ref()) {
                Some(clip) => keyframes::add(tree, plan, top, clip),
                None => plan.nodes[top].is_keyed = true,
            }
        } else {
            add_rig(tree, plan, pieces, &nodes);
        }
    }
}

/// The clip of `model` that a node loops.
fn played(plan: &mut Plan, node: usize, model: &Model) -> Option<String> {
    let first = model.clips.first().map(|clip| clip.name.clone());
    let Some(name) = plan.take::<String>(node, "Play") else { return first };
    match model.clip(&name) {
        _ if name == "None" => None,
        Ok(_) => Some(name),
        Err(cause) => {
            plan.fault(node, cause);
            first
        }
    }
}

/// `nodes` are one and all that is below it.
fn add_rig(tree: &Tree<'_>, plan: &mut Plan, pieces: &mut Pieces<'_>, nodes: &[usize]) {
    let (model, top) = (tree.model, nodes[0]);
    let mut part = model.subset(nodes);
    for (node, &index) in part.nodes.iter_mut().zip(nodes) {
        node.meshes.retain(|_| plan.nodes[index].is_visible);
    }
    // Its clips move it in its parent's frame, and the entity is where it is at rest.
    let pose = plan.nodes[top].pose;
    let above = model.nodes[top].parent.map(|parent| tree.relative(parent, pose));
    let back = Mat4::from_rotation_translation(pose.rotation, pose.position.as_vec3()).inverse();
    let (scale, rotation, translation) = above.unwrap_or(back).to_scale_rotation_translation();
    let transform =
        Some(Transform { translation, rotation, scale }).filter(|it| it.matrix().is_finite());
    let mut rig = Model::default();
    rig.graft("", &part, transform.unwrap_or_default());
    plan.nodes[top].clip = played(plan, top, &rig);
    let node = &mut plan.nodes[top];
    let (key, id) = (
        node.key.clone(),
        pieces.add(&node.key, Piece::Model(rig.into()), pose.position.as_vec3()),
    );
    show(node, id, Vec3::ONE);
    if node.clip.is_some() && (node.mentions("Body") || node.mentions("Collider")) {
        pieces.warn(format!("node {key:?} is animated in ways that its collider does not follow"));
    }
    for &below in &nodes[1..] {
        if keyframes::is_more_than_seen(tree, plan, below) {
            let part = &plan.nodes[below].key;
            pieces.warn(format!("node {part:?} is animated as a part of {key:?}, so it has no properties, light or physics"));
        }
        plan.nodes[below].is_spawned = false;
    }
}

fn show(node: &mut PlannedNode, prefab: ModelId, scale: Vec3) {
    node.is_seen = true;
    node.set::<Figure>("prefab", &prefab);
    node.set::<Figure>("scale", &scale);
}

/// Nodes that show the same meshes share a prefab, and so are drawn as instances.
fn add_meshes(tree: &Tree<'_>, plan: &mut Plan, pieces: &mut Pieces<'_>) {
    let mut known = BTreeMap::new();
    for (index, source) in tree.model.nodes.iter().enumerate() {
        let node = &mut plan.nodes[index];
        if source.meshes.is_empty() || !node.is_spawned || node.is_seen || !node.is_visible {
            continue;
        }
        let stretch = Mat3::from_mat4(tree.relative(index, node.pose));
        let scale = vec3(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let is_sheared = !stretch.abs_diff_eq(Mat3::from_diagonal(scale), 1e-4 * scale.length());
        let key = (
            &source.meshes,
            tickwind_wire::digest(&source.morph_weights),
            is_sheared.then_some(index),
        );
        let id = *known.entry(key).or_insert_with(|| {
            let mut piece = tree.model.subset(&[index]);
            let Node { meshes, morph_weights, .. } = piece.nodes.remove(0);
            piece.nodes.push(Node { meshes, morph_weights, ..Node::default() });
            piece.meshes.iter_mut().filter(|_| is_sheared).for_each(|mesh| shear(mesh, stretch));
            pieces.add(&node.key, Piece::Model(piece.into()), node.pose.position.as_vec3())
        });
        show(node, id, if is_sheared { Vec3::ONE } else { scale.map(tidy) });
    }
}

/// Takes off the rounding that a rotation leaves on a scale of 1.
fn tidy(scale: f32) -> f32 {
    if (scale - scale.round()).abs() < 1e-5 { scale.round() } else { scale }
}

/// A turned child of a stretched parent has a shape that no scale gives.
fn shear(mesh: &mut Mesh, by: Mat3) {
    let for_normals = by.inverse().transpose();
    let offsets = mesh.morph_targets.iter_mut().flat_map(|target| &mut target.positions);
    mesh.positions.iter_mut().chain(offsets).for_each(|point| *point = by * *point);
    mesh.normals
        .iter_mut()
        .for_each(|normal| *normal = (for_normals * *normal).normalize_or_zero());
    mesh.tangents.clear();
    mesh.triangles
        .iter_mut()
        .filter(|_| by.determinant() < 0.0)
        .for_each(|corners| corners.swap(1, 2));
}

/// Lights, cameras and empties. Each has a [`Tag`] of its name, less the number that Blender gives a copy.
fn add_markers(tree: &Tree<'_>, plan: &mut Plan) {
    for (index, node) in plan.nodes.iter_mut().enumerate() {
        let (source, bearer) = (&tree.model.nodes[index], &tree.model.nodes[tree.bearer(index)]);
        if let Some(light) = bearer.light.filter(|_| node.is_visible) {
            let Lamp { beam, color, strength, range, .. } = lamp_of(&tree.model.lights[light]);
            node.set::<Lamp>("beam", &beam);
            node.set::<Lamp>("color", &color);
            node.set::<Lamp>("strength", &strength);
            node.set::<Lamp>("range", &range);
            node.is_seen = true;
        }
        match bearer.camera {
            Some(Projection::Perspective(fov)) => {
                node.set::<Viewfinder>("", &Viewfinder::Perspective(fov))
            }
            Some(Projection::Orthographic(height)) => {
                node.set::<Viewfinder>("", &Viewfinder::Orthographic(height))
            }
            _ => {}
        }
        if source.meshes.is_empty() && !source.name.is_empty() {
            let is_number =
                |text: &str| text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_digit());
            let copied = source.name.rsplit_once('.').filter(|(_, number)| is_number(number));
            node.set::<Tag>("", &Tag::new(copied.map_or(&*source.name, |(name, _)| name)));
        }
    }
}

fn lamp_of(light: &Light) -> Lamp {
    let strength = portable::max(light.intensity, 0.0) / WHITE_LUX;
    let beam = match light.kind {
        LightKind::Directional => Beam::Sun,
        LightKind::Point => Beam::Point,
        LightKind::Spot { inner_angle, outer_angle } => {
            Beam::Spot { inner: inner_angle, outer: outer_angle }
        }
    };
    let range = light.range.unwrap_or((strength / FAINTEST).sqrt());
    Lamp { beam, color: light.color, ..Lamp::new(strength, range) }
}
