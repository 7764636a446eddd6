//! Bodies from the custom properties `Body` and `Collider`.
//!
//! A node that says it is a body takes the meshes below it into its shape. Any other mesh is a static body
//! by itself, unless the file has physics of its own, in which what is solid says so.

use super::plan::Plan;
use super::shapes::{Fit, Shapes, Source};
use super::tree::Tree;
use std::collections::BTreeMap;
use tickwind_sim::{Body, BodyKind};
use tickwind_wire::Value;

/// The share of its spin that a thing on a joint loses each second, so that a door comes to rest.
const JOINTED_DAMPING: f32 = 1.5;

pub(super) fn add(tree: &Tree<'_>, plan: &mut Plan, shapes: &mut Shapes<'_, '_>) {
    let is_solid_unless_said = tree.model.physics.nodes.is_empty();
    // By node: the body that it is a part of, and the `Collider` that it or a node above it gives.
    let mut inherited = Vec::<(Option<usize>, Option<Fit>)>::new();
    let mut bodies = BTreeMap::<usize, (BodyKind, Vec<Source>)>::new();
    for (index, source) in tree.model.nodes.iter().enumerate() {
        let above = source
            .parent
            .filter(|_| !plan.nodes[index].is_prefab)
            .map(|it| inherited[it])
            .unwrap_or_default();
        let (own_fit, own_kind) = (plan.take::<Fit>(index, "Collider"), kind_of(tree, plan, index));
        let (owner, fit) = (own_kind.map(|_| index).or(above.0), own_fit.or(above.1));
        inherited.push((owner, fit));
        let node = &plan.nodes[index];
        bodies.extend(own_kind.filter(|_| node.is_spawned).map(|kind| (index, (kind, Vec::new()))));

        let is_rig = node.clip.is_some() || source.skin.is_some();
        let has_triangles =
            source.meshes.iter().any(|&it| !tree.model.meshes[it].triangles.is_empty());
        let is_volume =
            tree.children[index].is_empty() && (own_fit.is_some() || own_kind.is_some());
        let is_solid = fit.is_some() || owner.is_some() || (is_solid_unless_said && !is_rig);
        let is_flat = tree.matrices[index].determinant() == 0.0;
        if !node.is_spawned
            || node.has_body
            || is_flat
            || !is_solid
            || fit == Some(Fit::None)
            || !(has_triangles || is_volume)
        {
            continue;
        }
        let owner = owner.unwrap_or(index);
        let (kind, sources) = bodies.entry(owner).or_insert((BodyKind::Static, Vec::new()));
        let is_sensor = plan.nodes[owner].properties.iter().any(|it| it.0 == "Body.sensor");
        let fit = match fit.unwrap_or(if *kind == BodyKind::Dynamic || is_sensor {
            Fit::Hull
        } else {
            Fit::Mesh
        }) {
            Fit::Mesh | Fit::Hull | Fit::Pieces if !has_triangles => Fit::Box,
            Fit::Mesh if *kind == BodyKind::Dynamic => Fit::Pieces,
            fit => fit,
        };
        sources
            .push(Source::Nodes(fit, vec![(index, tree.relative(index, plan.nodes[owner].pose))]));
    }
    for (index, (kind, sources)) in bodies {
        if sources.is_empty() {
            plan.nodes[index].properties.retain(|(key, _)| !key.starts_with("Body."));
            plan.fault(index, "it is a body, but neither it nor anything below it collides");
            continue;
        }
        shapes.give(
            plan,
            index,
            Body::default().with(|body| body.kind = kind),
            &merge_meshes(sources),
        );
        let node = &mut plan.nodes[index];
        if node.has_body && node.mentions("Joint") {
            node.set::<Body>("angular_damping", &Some(JOINTED_DAMPING));
        }
    }
}

/// `None` unless its own properties make it a body. One from the file's physics only has its fields changed.
fn kind_of(tree: &Tree<'_>, plan: &mut Plan, index: usize) -> Option<BodyKind> {
    if plan.nodes[index].has_body {
        return None;
    }
    let node = &mut plan.nodes[index];
    let is_marked = |(key, value): &(String, Value)| key == "Body" && value.number().is_some();
    let weighs = node
        .properties
        .iter()
        .any(|it| is_marked(it) || matches!(&*it.0, "Body.mass" | "Body.density"));
    let (is_body, hangs) = (
        node.mentions("Body"),
        node.mentions("Joint") && !tree.model.nodes[index].meshes.is_empty(),
    );
    node.properties.retain(|it| !is_marked(it));
    let said = plan.take(index, "Body").or(plan.take(index, "Body.kind"));
    said.or((weighs || hangs).then_some(BodyKind::Dynamic)).or(is_body.then_some(BodyKind::Static))
}

/// Triangles have no inside, so all those of a body can be one mesh.
pub(super) fn merge_meshes(sources: Vec<Source>) -> Vec<Source> {
    let (mut meshes, mut rest) = (Vec::new(), Vec::new());
    for source in sources {
        match source {
            Source::Nodes(Fit::Mesh, nodes) => meshes.extend(nodes),
            other => rest.push(other),
        }
    }
    rest.extend((!meshes.is_empty()).then_some(Source::Nodes(Fit::Mesh, meshes)));
    rest
}
