//! The call `save_level`: writes what has been edited of levels' things into the files beside those levels.

use crate::launch::folder;
use crate::launch::native::Outcome;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io::ErrorKind};
use tickwind_ecs::Entity;
use tickwind_host::from_json;
use tickwind_host::tools::{Arguments, Change, Desk, Sight, arguments};
use tickwind_math::{DVec3, Pose, Quat};
use tickwind_plugins::{LevelNode, level_nodes};

/// By node: `None` if it is gone, or else its properties.
type Edits = BTreeMap<String, Option<Map<String, Json>>>;

/// A node, and a property with its value unless the node is gone.
type Line = (String, Option<(String, Json)>);

pub(super) fn save(desk: &Desk, given: Arguments) -> Outcome<Json> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Nothing {}

    let Nothing {} = arguments(given)?;
    desk.save_edits(|changes| {
        let (files, left) = desk.look(None, move |sight| Ok(sort(sight, &changes)))?;
        let mut saved = Map::new();
        for (file, lines) in files {
            let path = folder::path().join(file);
            let nodes: BTreeSet<_> = lines.iter().map(|line| line.0.clone()).collect();
            add_to_file(&path, lines)
                .map_err(|cause| format!("cannot save to {}: {cause}", path.display()))?;
            saved.insert(path.display().to_string(), nodes.into_iter().take(20).collect());
        }
        Ok(json!({"saved": saved, "not_saved": left.into_iter().take(20).collect::<Vec<_>>()}))
    })
}

/// The lines for each file, and what has no place in any.
fn sort(sight: &Sight<'_>, changes: &[Change]) -> (BTreeMap<String, Vec<Line>>, BTreeSet<String>) {
    let (game, mut files, mut left) =
        (sight.simulation.observer(), BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    let nodes = level_nodes(game);
    // A velocity belongs to play, and not to a level.
    for change in changes.iter().filter(|it| it.path.split('.').next() != Some("Velocity")) {
        let node = nodes.get(&change.entity()).filter(|node| node.origin.is_some());
        let Some((node, file)) = node.and_then(|it| Some((it, game.rules().edits_path(it.level)?)))
        else {
            left.insert(format!("{} is not of a level", sight.label(change.entity())));
            continue;
        };
        match value_in_file(sight, change, node, &nodes) {
            Some(value) => {
                let property = Some((change.path.clone(), value)).filter(|it| !it.0.is_empty());
                files.entry(file.into()).or_default().push((node.name.clone(), property));
            }
            None => {
                _ = left.insert(format!(
                    "`{}` of {} refers to what is not of the level",
                    change.path, node.name
                ))
            }
        }
    }
    (files, left)
}

/// `None` if it refers to an entity that the file cannot name.
fn value_in_file(
    sight: &Sight<'_>,
    change: &Change,
    node: &LevelNode,
    nodes: &BTreeMap<Entity, LevelNode>,
) -> Option<Json> {
    let is_carried = sight.simulation.observer().carriers(change.entity()).next().is_some();
    let back = node
        .origin
        .filter(|&origin| !is_carried && origin != Pose::IDENTITY)
        .map(|it| it.inverse());
    let (mut json, value) = (change.value.clone(), from_json(&change.value));
    match (&*change.path, back) {
        ("Pose.position", Some(back)) => {
            json = json!((back * Pose::from(value.to::<DVec3>().ok()?)).position.to_array())
        }
        ("Pose.rotation", Some(back)) => {
            json = json!((back.rotation * value.to::<Quat>().ok()?).to_array())
        }
        _ => name_entities(&mut json, &|it| {
            Some(nodes.get(&it).filter(|it| it.level == node.level)?.name.clone())
        })?,
    }
    Some(json)
}

fn name_entities(json: &mut Json, name_of: &dyn Fn(Entity) -> Option<String>) -> Option<()> {
    match json {
        Json::Object(fields)
            if fields.len() == 2
                && ["index", "generation"].iter().all(|it| fields.contains_key(*it)) =>
        {
            *json = name_of(from_json(json).to().ok()?)?.into();
        }
        Json::Array(items) => items.iter_mut().try_for_each(|it| name_entities(it, name_of))?,
        Json::Object(fields) => {
            fields.values_mut().try_for_each(|it| name_entities(it, name_of))?
        }
        _ => {}
    }
    Some(())
}

/// A file that cannot be read is left as it is.
fn add_to_file(path: &Path, lines: Vec<Line>) -> Result<(), Box<dyn std::error::Error>> {
    let mut edits: Edits = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Edits::new(),
        file => tickwind_assets::read_json(&file?)?,
    };
    for (node, property) in lines {
        let held = edits.entry(node).or_default();
        let Some((path, value)) = property else {
            *held = None;
            continue;
        };
        let properties = held.get_or_insert_default();
        properties.retain(|key, _| !key.starts_with(&format!("{path}.")));
        properties.insert(path, value);
    }
    // A line to a property, so that it is easy to read, to change and to merge.
    let nodes = edits.iter().map(|(node, properties)| {
        let lines =
            properties.iter().flatten().map(|(key, it)| format!("    {}: {it}", json!(key)));
        let inside = properties
            .as_ref()
            .map(|_| format!("{{\n{}\n  }}", lines.collect::<Vec<_>>().join(",\n")));
        format!("  {}: {}", json!(node), inside.as_deref().unwrap_or("null"))
    });
    let text = format!("{{\n{}\n}}\n", nodes.collect::<Vec<_>>().join(",\n"));
    Ok(tickwind_host::write_atomically(path, text.as_bytes(), false).map(drop)?)
}
