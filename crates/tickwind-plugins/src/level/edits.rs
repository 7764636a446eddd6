//! Changes that were made in the running game and saved beside the level, where a new export leaves them alone.
//!
//! They are JSON: by each node's name, `null` if it is gone, or else properties as a designer would give them.

use super::plan::{Plan, PlannedNode};
use super::tree::flatten;
use serde_json::{Map, Value as Json};
use std::collections::BTreeMap;
use tickwind_math::{DVec3, Quat};

type Edits = BTreeMap<String, Option<Map<String, Json>>>;

pub(super) fn apply(plan: &mut Plan, (path, file): (&str, &[u8])) {
    let edits = tickwind_assets::read_json::<Edits>(file);
    let edits = edits.inspect_err(|cause| plan.faults.push(format!("{path}: {cause}")));
    let places: BTreeMap<_, _> = plan.nodes.iter().map(|node| node.key.clone()).zip(0..).collect();
    for (key, edits) in edits.unwrap_or_default() {
        let edited = match (places.get(&key), edits) {
            (Some(&at), Some(edits)) => {
                edits.iter().try_for_each(|(path, json)| edit(&mut plan.nodes[at], path, json))
            }
            (None, Some(_)) => plan.find(&key).map(drop),
            (place, None) => {
                place.inspect(|&&at| plan.nodes[at].is_spawned = false);
                Ok(())
            }
        };
        plan.faults.extend(edited.err().map(|cause| format!("{path}: node {key:?}: {cause}")));
    }
}

fn edit(node: &mut PlannedNode, path: &str, json: &Json) -> Result<(), String> {
    let mut properties = Vec::new();
    flatten(path, json, &mut properties);
    if json.is_null() && !path.contains('.') {
        node.derived.retain(|(id, ..)| id.trim_start_matches("tickwind::") != path);
        node.properties.retain(|(key, _)| key.split('.').next() != Some(path));
        return Ok(());
    }
    for (path, value) in properties {
        let fault = |cause| format!("`{path}`: {cause}");
        match &*path {
            "Pose.position" => node.placed.0 = Some(value.to::<DVec3>().map_err(fault)?),
            "Pose.rotation" => {
                let rotation = value.to::<Quat>().map_err(fault)?.normalize();
                node.placed.1 = Some(rotation).filter(|it| it.is_finite());
            }
            _ => node.properties.push((path, value)),
        }
    }
    Ok(())
}
