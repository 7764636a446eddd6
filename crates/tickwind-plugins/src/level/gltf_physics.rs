//! Bodies from `KHR_physics_rigid_bodies` and `KHR_implicit_shapes`, as their review drafts stood on 2025-10-29.

use super::bodies::merge_meshes;
use super::joints;
use super::plan::{Plan, PlannedNode};
use super::shapes::{Fit, Shapes, Source, scale_and_rotation};
use super::tree::Tree;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use tickwind_math::portable::max;
use tickwind_math::{Mat4, Pose, Vec3, vec3};
use tickwind_physics::Shape;
use tickwind_sim::{Body, BodyKind, Combine, Velocity};

/// A plane is a slab this many metres thick, and this wide unless it says.
const PLANE: (f32, f32) = (0.2, 2000.0);

pub(super) fn number(json: &Json) -> Option<f32> {
    json.as_f64().map(|number| number as f32).filter(|number| number.is_finite())
}

fn vector(json: &Json) -> Option<Vec3> {
    Some(vec3(number(&json[0])?, number(&json[1])?, number(&json[2])?))
}

/// The entry of `list` whose number is `index`.
pub(super) fn listed<'a>(list: &'a Json, index: &Json) -> Option<&'a Json> {
    list.get(usize::try_from(index.as_u64()?).ok()?)
}

/// The model's index of the node whose number in the file is `index`.
pub(super) fn node_at(tree: &Tree<'_>, index: &Json) -> Result<usize, String> {
    let place = index
        .as_u64()
        .and_then(|index| tree.model.physics.places.get(usize::try_from(index).ok()?));
    place.copied().ok_or_else(|| format!("its physics names node {index}, which the file lacks"))
}

pub(super) fn add(tree: &Tree<'_>, plan: &mut Plan, shapes: &mut Shapes<'_, '_>) {
    let physics = &tree.model.physics.nodes;
    let motion = |node| physics.get(&node).and_then(|it| it.get("motion"));
    // By the node of each body: the nodes whose geometry it has, and those nodes' colliders or triggers.
    let (mut solids, mut triggers) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (&node, own) in physics.iter().filter(|(node, _)| plan.nodes[**node].is_spawned) {
        if let Some(collider) = own.get("collider") {
            let owner = plan.ancestry(node).find(|&it| motion(it).is_some()).unwrap_or(node);
            solids.entry(owner).or_default().push((node, collider));
        }
        if let Some(trigger) = own.get("trigger").filter(|it| it.get("geometry").is_some()) {
            let lists_it = |it: &usize| {
                let members = physics.get(it).and_then(|it| it["trigger"]["nodes"].as_array());
                members.into_iter().flatten().any(|member| node_at(tree, member) == Ok(node))
            };
            triggers
                .entry(plan.ancestry(node).find(lists_it).unwrap_or(node))
                .or_default()
                .push((node, trigger));
        }
        motion(node).inspect(|_| _ = solids.entry(node).or_default());
    }
    let is_dynamic = |node| motion(node).is_some_and(|it| it["isKinematic"] != true);
    let welds = split_unlike(&mut solids, is_dynamic);
    let mut layers = Layers::default();
    let all =
        solids.into_iter().map(|it| (it, false)).chain(triggers.into_iter().map(|it| (it, true)));
    for ((owner, parts), is_trigger) in all {
        let (key, mut body) = (plan.nodes[owner].key.clone(), Body::default());
        let rides = plan.ancestry(owner).any(|it| motion(it).is_some());
        if is_trigger && rides {
            shapes
                .pieces
                .warn(format!("node {key:?}: a trigger does not follow a body that moves"));
        }
        if is_trigger && plan.nodes[owner].has_body {
            shapes.pieces.warn(format!("node {key:?}: it is solid, so its trigger is left out"));
            continue;
        }
        let weld = welds.get(&owner).filter(|_| !is_trigger);
        let motion = motion(weld.map_or(owner, |weld| weld.whole)).filter(|_| !is_trigger);
        body.kind = match motion.map(|it| it["isKinematic"] == true) {
            None => BodyKind::Static,
            Some(true) => BodyKind::Kinematic,
            Some(false) => BodyKind::Dynamic,
        };
        let is_closed = body.kind == BodyKind::Dynamic || is_trigger;
        let sources = parts.iter().map(|&(node, it)| {
            source(tree, (node, &it["geometry"]), plan.nodes[owner].pose, is_closed)
        });
        let mut sources = match sources.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()
        {
            Ok(sources) => merge_meshes(sources),
            Err(cause) => {
                plan.fault(owner, cause);
                continue;
            }
        };
        // A mass with no shape still falls, and can be held by a joint.
        let is_bare = sources.is_empty();
        sources.extend(
            Shape::sphere(0.5).ok().filter(|_| is_bare).map(|it| Source::Shape(it, Pose::IDENTITY)),
        );
        if is_bare && motion.is_none() {
            continue;
        }
        shapes.give(plan, owner, body, &sources);
        let node = if plan.nodes[owner].has_body { &mut plan.nodes[owner] } else { continue };
        node.set::<Body>("sensor", &is_trigger);
        let first = parts.first().map_or(&Json::Null, |part| part.1);
        if parts.iter().any(|(_, it)| !is_alike(it, first)) {
            shapes.pieces.warn(format!(
                "node {key:?}: all its colliders have the material and the filter of the first"
            ));
        }
        let shared = &tree.model.physics.shared;
        listed(&shared["physicsMaterials"], &first["physicsMaterial"])
            .inspect(|it| set_material(node, it, &shared["physicsMaterials"]));
        let filter =
            listed(&shared["collisionFilters"], &first["collisionFilter"]).map(|it| layers.of(it));
        if let Some((layers, mask)) = filter.or(is_bare.then_some((0, 0))) {
            node.set::<Body>("layers", &layers);
            node.set::<Body>("mask", &mask);
        }
        if motion.is_some_and(|it| !set_motion(node, it, tree.relative(owner, node.pose))) {
            shapes.pieces.warn(
                "inertia follows from each body's shape and mass, and not from `inertiaDiagonal`"
                    .into(),
            );
        }
        weld.zip(motion).inspect(|(weld, motion)| weld.apply(plan, owner, motion));
    }
    if layers.0.len() > Layers::MOST {
        shapes
            .pieces
            .warn(format!("collision systems after the first {} share one layer", Layers::MOST));
    }
}

fn is_alike(collider: &Json, other: &Json) -> bool {
    ["physicsMaterial", "collisionFilter"].iter().all(|key| collider[key] == other[key])
}

/// One of the bodies that a node's colliders have been split among.
struct Weld {
    /// That node.
    whole: usize,
    /// Of its colliders, and so of its mass.
    share: f32,
}

/// A body has one material and one filter, so a dynamic one whose colliders differ in those becomes several, which
/// are fixed together. Each is on the node of its first collider, but for the one that the whole keeps.
fn split_unlike(
    solids: &mut BTreeMap<usize, Vec<(usize, &Json)>>,
    is_dynamic: impl Fn(usize) -> bool,
) -> BTreeMap<usize, Weld> {
    let mut welds = BTreeMap::new();
    for (whole, mut parts) in solids.clone().into_iter().filter(|it| is_dynamic(it.0)) {
        let count = parts.len();
        while let Some(&(first, collider)) = parts.first() {
            let owner = if parts.len() == count { whole } else { first };
            let alike: Vec<_> = parts.extract_if(.., |it| is_alike(it.1, collider)).collect();
            let share = alike.len() as f32 / count as f32;
            welds.extend((share < 1.0).then_some((owner, Weld { whole, share })));
            solids.insert(owner, alike);
        }
    }
    welds
}

impl Weld {
    fn apply(&self, plan: &mut Plan, index: usize, motion: &Json) {
        let mass = number(&motion["mass"]).filter(|&mass| mass > 0.0);
        plan.nodes[index].set::<Body>("mass", &mass.map(|mass| mass * self.share));
        if index != self.whole {
            let (here, whole) = (plan.nodes[index].pose, &plan.nodes[self.whole]);
            let offset = (here.position - whole.pose.position).as_vec3();
            let centre =
                vector(&motion["centerOfMass"]).map(|it| here.to_local(whole.pose.to_world(it)));
            plan.nodes[index].velocity = whole.velocity.map(|Velocity { linear, angular }| {
                Velocity { linear: linear + angular.cross(offset), angular }
            });
            plan.nodes[index].set::<Body>("centre_of_mass", &centre);
            joints::give(
                plan,
                index,
                joints::blank(),
                [(Some(self.whole), here), (Some(index), here)],
            );
        }
    }
}

/// `None` for a node that is scaled to nothing. A body that `is_closed` needs an inside.
fn source(
    tree: &Tree<'_>,
    (node, geometry): (usize, &Json),
    body: Pose,
    is_closed: bool,
) -> Result<Option<Source>, String> {
    let matrix = tree.relative(node, body);
    if matrix.determinant() == 0.0 {
        return Ok(None);
    } else if let Some(shape) = listed(&tree.model.physics.shapes["shapes"], &geometry["shape"]) {
        return implicit(shape, matrix).map(Some);
    }
    // The named node's meshes are in the frame of the one that has the collider.
    let top = node_at(tree, &geometry["node"])?;
    let into_body = matrix * tree.matrices[top].inverse();
    let shown = tree.below(top).into_iter().filter(|&it| !tree.model.nodes[it].meshes.is_empty());
    let nodes = shown
        .map(|it| (it, if it == top { matrix } else { into_body * tree.matrices[it] }))
        .collect();
    let concave = if is_closed { Fit::Pieces } else { Fit::Mesh };
    Ok(Some(Source::Nodes(if geometry["convexHull"] == true { Fit::Hull } else { concave }, nodes)))
}

fn implicit(json: &Json, matrix: Mat4) -> Result<Source, String> {
    let kind = json["type"].as_str().unwrap_or_default();
    let size = |key, usual| number(&json[kind][key]).unwrap_or(usual);
    let (top, bottom, half) =
        (size("radiusTop", 0.25), size("radiusBottom", 0.25), size("height", 0.5) / 2.0);
    let mut offset = Vec3::ZERO;
    let shape = match kind {
        "sphere" => Shape::sphere(size("radius", 0.5)),
        "box" => Shape::cuboid(vector(&json[kind]["size"]).unwrap_or(Vec3::ONE) / 2.0),
        "plane" => {
            offset.y = if json[kind]["doubleSided"] == true { 0.0 } else { -PLANE.0 / 2.0 };
            Shape::cuboid(vec3(size("sizeX", PLANE.1), PLANE.0, size("sizeZ", PLANE.1)) / 2.0)
        }
        "capsule" if top == bottom => Shape::capsule(top, half),
        "cylinder" if top == bottom => Shape::cylinder(top, half),
        "cylinder" if top == 0.0 => Shape::cone(bottom, half),
        "capsule" | "cylinder" => Shape::sphere(1.0).and_then(|ball| {
            let squash = vec3(1.0, if kind == "capsule" { 1.0 } else { 0.0 }, 1.0);
            let ends = |point: Vec3| {
                [point * squash * top + Vec3::Y * half, point * squash * bottom - Vec3::Y * half]
            };
            Shape::hull(&ball.triangles().into_iter().flatten().flat_map(ends).collect::<Vec<_>>())
        }),
        _ => return Err(format!("{kind:?} is not a type of shape")),
    };
    let (scale, rotation) = scale_and_rotation(matrix);
    // A round shape stays round only under scales that are exactly equal.
    let scale =
        scale.map(|it| if (it - scale.x).abs() <= 1e-4 * max(it, scale.x) { scale.x } else { it });
    let stretched = |shape: &Shape| {
        Shape::hull(
            &shape.triangles().into_iter().flatten().map(|it| it * scale).collect::<Vec<_>>(),
        )
    };
    let shape = shape.and_then(|shape| shape.scaled(scale).or_else(|_| stretched(&shape)));
    let pose = Pose::new(matrix.transform_point3(offset).as_dvec3(), rotation);
    shape
        .map(|shape| Source::Shape(shape, pose))
        .map_err(|cause| format!("its {kind} is bad: {cause}"))
}

fn set_material(node: &mut PlannedNode, material: &Json, all: &Json) {
    // Two that give no rule are averaged. Here that rule would win over the other's "maximum".
    let usual =
        |key: &str| all.as_array()?.iter().all(|it| it[key] != "maximum").then_some("average");
    let rule = |key: &str| match material[key].as_str().or(usual(key))? {
        "average" => Some(Combine::Average),
        "minimum" => Some(Combine::Min),
        "maximum" => Some(Combine::Max),
        "multiply" => Some(Combine::Multiply),
        _ => None,
    };
    node.set::<Body>("friction", &number(&material["dynamicFriction"]).unwrap_or(0.6));
    node.set::<Body>("restitution", &number(&material["restitution"]).unwrap_or(0.0));
    rule("frictionCombine").inspect(|rule| node.set::<Body>("friction_rule", rule));
    rule("restitutionCombine").inspect(|rule| node.set::<Body>("restitution_rule", rule));
}

/// Says whether all of it could be followed. A mass or an inertia of zero stands for an infinite one.
fn set_motion(node: &mut PlannedNode, motion: &Json, stretch: Mat4) -> bool {
    match number(&motion["mass"]) {
        Some(0.0) => node.set::<Body>("lock_translation", &[true; 3]),
        mass => node.set::<Body>("mass", &mass),
    }
    node.set::<Body>(
        "centre_of_mass",
        &vector(&motion["centerOfMass"]).map(|it| stretch.transform_point3(it)),
    );
    node.set::<Body>("gravity_scale", &number(&motion["gravityFactor"]).unwrap_or(1.0));
    let [linear, angular] = ["linearVelocity", "angularVelocity"]
        .map(|key| node.pose.rotation * vector(&motion[key]).unwrap_or_default());
    node.velocity = Some(Velocity { linear, angular }).filter(|it| *it != Velocity::default());
    let Some(inertia) = vector(&motion["inertiaDiagonal"]) else { return true };
    node.set::<Body>("lock_rotation", &inertia.to_array().map(|it| it == 0.0));
    inertia == Vec3::ZERO
}

/// The names of collision systems, in the order of their layers. The first layer is left for what has no filter.
#[derive(Default)]
struct Layers(Vec<String>);

impl Layers {
    const MOST: usize = 31;

    /// Those that a body is on, and those that it collides with.
    fn of(&mut self, filter: &Json) -> (u32, u32) {
        let mut bits = |key: &str| {
            let names = filter[key].as_array()?.iter().filter_map(Json::as_str);
            Some(names.fold(0, |bits, name| {
                let at = self.0.iter().position(|known| known == name).unwrap_or(self.0.len());
                self.0.extend((at == self.0.len()).then(|| name.to_owned()));
                bits | 2_u32 << at.min(Self::MOST - 1)
            }))
        };
        let layers = bits("collisionSystems").filter(|&bits| bits != 0).unwrap_or(1);
        (
            layers,
            (bits("collideWithSystems").unwrap_or(u32::MAX) | 1)
                & !bits("notCollideWithSystems").unwrap_or(0),
        )
    }
}
