//! Bodies from the custom properties `Body` and `Collider`.
//!
//! A node that says it is a body takes the meshes below it into its shape. Any other mesh is a static body
//! by itself, unless the file has physics of its own, in which what is solid says so.

use super::plan::Plan;
use super::shapes::{Fit, Shapes, Source};
use super::tree::Tree;
use std::collections::BTreeMap;
use tickwind_math::{Mat3, Vec3};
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
        let carrier =
            above.0.filter(|it| bodies.get(it).is_some_and(|it| it.0 != BodyKind::Static));
        let role = role_of(tree, plan, index, carrier);
        let own_fit = plan.take::<Fit>(index, "Collider");
        let (own_kind, own_fit) = match role {
            Role::Body(kind) => (Some(kind), own_fit),
            Role::Part => (None, own_fit),
            Role::Ghost => (None, Some(Fit::None)),
        };
        let above = (above.0, above.1.filter(|&fit| fit != Fit::None || own_kind.is_none()));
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
        // One that is flattened along one axis still has a face.
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_mat4(tree.matrices[index]);
        let is_shrunk =
            [x_axis.cross(y_axis), y_axis.cross(z_axis), z_axis.cross(x_axis)] == [Vec3::ZERO; 3];
        if !node.is_spawned
            || node.has_body
            || is_shrunk
            || !is_solid
            || fit == Some(Fit::None)
            || !(has_triangles || is_volume)
        {
            continue;
        }
        let owner = owner.unwrap_or(index);
        let (kind, sources) = bodies.entry(owner).or_insert((BodyKind::Static, Vec::new()));
        let is_sensor = plan.nodes[owner].switch("Body.sensor") == Some(true);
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
        let is_weightless = |(key, value): &(String, Value)| {
            matches!(&**key, "Body.mass" | "Body.density")
                && value.number().is_some_and(|it| it <= 0.0)
        };
        if let Some(at) = plan.nodes[index].properties.iter().position(is_weightless) {
            let (key, _) = plan.nodes[index].properties.remove(at);
            plan.fault(
                index,
                format_args!("`{key}` must be above 0; for a thing that never moves, leave it out"),
            );
        }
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

/// What a node's own properties make of it.
enum Role {
    Body(BodyKind),
    /// Of the body above it, or else of the scenery.
    Part,
    /// Neither it nor what is below it collides, unless that says so.
    Ghost,
}

/// `carrier` is the moving body that it is below. A body from the file's physics only has its fields changed.
fn role_of(tree: &Tree<'_>, plan: &mut Plan, index: usize, carrier: Option<usize>) -> Role {
    let node = &mut plan.nodes[index];
    if node.has_body {
        return Role::Part;
    }
    let is_marked = node.switch("Body").inspect(|_| _ = node.take("Body"));
    if is_marked == Some(false) {
        node.properties.retain(|(key, _)| !key.starts_with("Body."));
        return Role::Ghost;
    }
    let weighs = node.properties.iter().any(|it| matches!(&*it.0, "Body.mass" | "Body.density"));
    let (is_body, hangs) = (
        node.mentions("Body"),
        node.mentions("Joint") && !tree.model.nodes[index].meshes.is_empty(),
    );
    let said = plan.take(index, "Body").or(plan.take(index, "Body.kind"));
    if plan.nodes[index].is_keyed && plan.nodes[index].moves {
        if said == Some(BodyKind::Dynamic) || weighs {
            plan.fault(index, "its keyframes move it, so it cannot be dynamic; set `Play` to None");
        }
        let has_collider = |&node: &usize| plan.nodes[node].mentions("Collider");
        let is_solid = is_body || is_marked.is_some() || tree.below(index).iter().any(has_collider);
        return if is_solid { Role::Body(BodyKind::Kinematic) } else { Role::Ghost };
    }
    let is_dynamic = weighs || hangs || is_marked.is_some();
    match (said.or(is_dynamic.then_some(BodyKind::Dynamic)), carrier) {
        (Some(kind), _) => Role::Body(kind),
        (None, _) if !is_body => Role::Part,
        (None, None) => Role::Body(BodyKind::Static),
        (None, Some(carrier)) => {
            let is_sensor = plan.nodes[index].switch("Body.sensor") == Some(true);
            plan.nodes[index].properties.retain(|(key, _)| !key.starts_with("Body."));
            let whole = plan.nodes[carrier].key.clone();
            plan.fault(index, format_args!("it is a part of {whole:?}, so it has no `Body` fields of its own; to give it some, set `Joint` to Fixed"));
            if is_sensor { Role::Ghost } else { Role::Part }
        }
    }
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
