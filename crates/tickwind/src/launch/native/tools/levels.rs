//! The call `save_level`: writes what has been edited of levels' things into the files beside those levels.

use crate::launch::folder;
use crate::launch::native::Outcome;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io::ErrorKind};
use tickwind_ecs::Entity;
use tickwind_ecs::wire::Value;
use tickwind_host::tools::{Arguments, Change, Desk, Sight, arguments};
use tickwind_math::Pose;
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
        let changes = changes.to_vec();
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
    for change in changes {
        let node = nodes.get(&change.entity).filter(|node| node.origin.is_some());
        let Some((node, file)) = node.and_then(|it| Some((it, game.rules().edits_path(it.level)?)))
        else {
            left.insert(format!("{} is not of a level", sight.label(change.entity)));
            continue;
        };
        match properties(sight, change, node, &nodes) {
            _ if change.path.is_empty() => {
                files.entry(file.into()).or_default().push((node.name.clone(), None))
            }
            Some(all) => files
                .entry(file.into())
                .or_default()
                .extend(all.into_iter().map(|it| (node.name.clone(), Some(it)))),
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

/// `None` if it refers to an entity that the file cannot name. A velocity belongs to play, and has none.
fn properties(
    sight: &Sight<'_>,
    change: &Change,
    node: &LevelNode,
    nodes: &BTreeMap<Entity, LevelNode>,
) -> Option<Vec<(String, Json)>> {
    let (name, field) = change.path.split_once('.').unwrap_or((&change.path, ""));
    let Some(whole) = &change.component else { return Some(vec![(name.into(), Json::Null)]) };
    if name == "Velocity" {
        return Some(Vec::new());
    } else if let ("Pose", Ok(pose)) = (name, whole.to::<Pose>()) {
        let is_carried = sight.simulation.observer().carriers(change.entity).next().is_some();
        let pose = Value::of(&if is_carried { pose } else { node.origin?.inverse() * pose });
        let parts = ["position", "rotation"]
            .into_iter()
            .filter(|it| field.is_empty() || field.starts_with(it));
        return parts
            .map(|part| Some((format!("Pose.{part}"), sight.whole_json(pose.get(part)?))))
            .collect();
    }
    let mut json = sight.whole_json(whole.get(field)?);
    name_entities(&mut json, &|entity| {
        nodes.get(&entity).filter(|it| it.level == node.level).map(|it| it.name.clone())
    })?;
    Some(vec![(change.path.clone(), json)])
}

fn name_entities(json: &mut Json, name_of: &dyn Fn(Entity) -> Option<String>) -> Option<()> {
    match json {
        Json::String(text) if let Some(entity) = Sight::handle(text) => *text = name_of(entity)?,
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
