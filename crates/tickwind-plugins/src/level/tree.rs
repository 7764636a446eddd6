//! A level's nodes: what each is called, where it is, and what its custom properties say.

use super::plan::{Plan, PlannedNode};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use tickwind_assets::Model;
use tickwind_math::{Mat3, Mat4, Pose, Quat, Vec3};
use tickwind_wire::Value;

/// Blender before 3.5 turns a light or a camera by putting it on a child that is named for it, with this.
const ORIENTATION: &str = "_Orientation";

/// The file, and each of its nodes' matrices in the level's frame.
pub(super) struct Tree<'a> {
    pub model: &'a Model,
    pub matrices: Vec<Mat4>,
    pub children: Vec<Vec<usize>>,
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut children = vec![Vec::new(); model.nodes.len()];
        for (index, node) in model.nodes.iter().enumerate() {
            node.parent.inspect(|&parent| children[parent].push(index));
        }
        Self { model, matrices: model.rest_pose().matrices(model), children }
    }

    /// A node and all below it, in order.
    pub fn below(&self, top: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![top], 0);
        while let Some(&node) = found.get(next) {
            found.extend(&self.children[node]);
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// The node whose light or camera is really that of `node`.
    pub fn bearer(&self, node: usize) -> usize {
        self.children[node].iter().copied().find(|&child| self.only_turns(child)).unwrap_or(node)
    }

    fn only_turns(&self, node: usize) -> bool {
        let (own, nodes) = (&self.model.nodes[node], &self.model.nodes);
        let is_named_so = own.parent.is_some_and(|it| {
            nodes[it].meshes.is_empty()
                && own.name.strip_suffix(ORIENTATION) == Some(&nodes[it].name)
        });
        is_named_so && (own.light.is_some() || own.camera.is_some())
    }

    /// What takes the vertices of `node` into the frame of something at `pose`.
    pub fn relative(&self, node: usize, pose: Pose) -> Mat4 {
        let (matrix, back) = (self.matrices[node], Mat3::from_quat(pose.rotation.conjugate()));
        let offset = pose.to_local(matrix.w_axis.truncate().as_dvec3());
        Mat4::from_mat3_translation(back * Mat3::from_mat4(matrix), offset)
    }

    /// A plan with a node for each of the file's, at the same index.
    pub fn plan(&self) -> Plan {
        let (mut plan, mut uses) = (Plan::default(), BTreeMap::<String, usize>::new());
        for (index, node) in self.model.nodes.iter().enumerate() {
            let above = node.parent.map_or("", |parent| &plan.nodes[parent].key);
            let name = if node.name.is_empty() { format!("{above}/") } else { node.name.clone() };
            let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let mut properties = Vec::new();
            for (key, value) in self.model.extras.get(&index).into_iter().flatten() {
                flatten(key, value, &mut properties);
            }
            plan.nodes.push(PlannedNode {
                key: if *count == 1 { name } else { format!("{name} ({count})") },
                parent: node.parent,
                pose: rigid_part(self.matrices[self.bearer(index)]),
                is_spawned: !node.hidden && !self.only_turns(index),
                properties,
                ..PlannedNode::default()
            });
            plan.nodes[index].is_prefab = plan.take(index, "Prefab").unwrap_or(false);
            let inherited = node.parent.is_none_or(|parent| plan.nodes[parent].is_visible);
            plan.nodes[index].is_visible = plan.take(index, "Visible").unwrap_or(inherited);
        }
        plan
    }
}

pub(super) fn rigid_part(matrix: Mat4) -> Pose {
    let sign = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    let x = (matrix.x_axis.truncate() * sign).normalize_or_zero();
    let z = x.cross(matrix.y_axis.truncate()).normalize_or_zero();
    let rotation = match z {
        Vec3::ZERO => Quat::IDENTITY,
        _ => Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize(),
    };
    Pose::new(matrix.w_axis.truncate().as_dvec3(), rotation)
}

/// An object's members become properties of their own, so that a change to one leaves the others alone.
pub(super) fn flatten(key: &str, json: &Json, properties: &mut Vec<(String, Value)>) {
    match value_of(json) {
        Value::Record(fields) if !fields.is_empty() && !key.contains('.') => {
            properties
                .extend(fields.into_iter().map(|(field, value)| (format!("{key}.{field}"), value)));
        }
        value => properties.push((key.trim().into(), value)),
    }
}

fn value_of(json: &Json) -> Value {
    match json {
        Json::Null => "None".into(),
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => {
            number.as_i64().map_or(number.as_f64().unwrap_or(0.0).into(), Value::from)
        }
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::List(items.iter().map(value_of).collect()),
        // This is how Blender writes a property that points at an object.
        Json::Object(fields) if fields.len() == 2 && json["type"] == "Object" => {
            value_of(&json["name"])
        }
        Json::Object(fields) => {
            Value::Record(fields.iter().map(|(key, it)| (key.clone(), value_of(it))).collect())
        }
    }
}
