//! The calls `find`, `read` and `components`.

use super::words::{Probe, WORLD, form};
use super::{Arguments, Desk, Sight, arguments};
use crate::Outcome;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeSet;
use tickwind_ecs::{Entity, Parent, Tag};
use tickwind_math::DVec3;

/// The rows of an answer, unless it asks for another number, and the most that it can.
const PAGE: (usize, usize) = (20, 200);

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Find {
    text: String,
    with: Vec<String>,
    near: Option<Near>,
    within: Option<f64>,
    parent: Option<String>,
    /// For the inspector: list only those with no parent, and below each of these its children.
    unfolded: Option<Vec<String>>,
    show: Vec<String>,
    offset: usize,
    limit: Option<usize>,
    tick: Option<u64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`near` must be [x, y, z] or an entity")]
enum Near {
    Point([f64; 3]),
    Entity(String),
}

pub(super) fn find(desk: &Desk, given: Arguments) -> Outcome<Json> {
    let asked: Find = arguments(given)?;
    desk.look(asked.tick, move |sight| {
        let found = asked.unfolded.as_ref().map_or_else(|| matches(sight, &asked), |it| Ok(tree(sight, it)))?;
        let page = found.iter().skip(asked.offset).take(asked.limit.unwrap_or(PAGE.0).min(PAGE.1));
        let rows = page.map(|&(entity, depth)| row(sight, &asked, entity, depth)).collect::<Outcome<Vec<_>>>()?;
        let next = Some(asked.offset + rows.len()).filter(|&next| next < found.len());
        Ok(json!({"tick": sight.simulation.tick().0, "total": found.len(), "next_offset": next, "found": rows}))
    })
}

/// Each with its depth, which is 0.
fn matches(sight: &Sight<'_>, asked: &Find) -> Outcome<Vec<(Entity, usize)>> {
    let (world, registry) = (sight.simulation.world(), sight.simulation.rules().registry());
    let mut found = match &asked.parent {
        Some(parent) => world.children(sight.entity(parent)?),
        None => world.query::<Entity>().entities(),
    };
    for name in &asked.with {
        let holders =
            world.holders_of(&registry.find(name).map_err(|it| it.to_string())?.descriptor);
        found.retain(|entity| holders.binary_search(entity).is_ok());
    }
    let text = asked.text.trim().to_lowercase();
    if !text.is_empty() {
        let has_text = |name: &str| name.to_lowercase().contains(&text);
        let components = registry.iter().map(|it| &it.descriptor).filter(|it| has_text(it.name()));
        let holders: BTreeSet<_> = components.flat_map(|it| world.holders_of(it)).collect();
        found.retain(|&it| {
            holders.contains(&it)
                || Sight::handle(&text) == Some(it)
                || has_text(&sight.name(it))
                || world.get::<Tag>(it).is_some_and(|tag| has_text(&tag.0))
        });
    }
    let centre = match &asked.near {
        None if asked.within.is_some() => return Err("`within` needs `near`".into()),
        None => return Ok(found.into_iter().map(|entity| (entity, 0)).collect()),
        Some(Near::Point(point)) => DVec3::from(*point),
        Some(Near::Entity(it)) => {
            sight.pose(sight.entity(it)?).ok_or("that entity has no `Pose`")?.position
        }
    };
    let placed =
        found.into_iter().filter_map(|it| Some((it, sight.pose(it)?.position.distance(centre))));
    let mut near: Vec<_> =
        placed.filter(|it| asked.within.is_none_or(|reach| it.1 <= reach)).collect();
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(near.into_iter().map(|(entity, _)| (entity, 0)).collect())
}

fn tree(sight: &Sight<'_>, unfolded: &[String]) -> Vec<(Entity, usize)> {
    let world = sight.simulation.world();
    let unfolded: BTreeSet<_> = unfolded.iter().filter_map(|it| Sight::handle(it)).collect();
    let roots = world.query::<Entity>().without::<Parent>().entities();
    let (mut left, mut rows) =
        (roots.into_iter().rev().map(|it| (it, 0)).collect::<Vec<_>>(), Vec::new());
    while let Some((entity, depth)) = left.pop() {
        rows.push((entity, depth));
        if unfolded.contains(&entity) {
            left.extend(world.children(entity).into_iter().rev().map(|child| (child, depth + 1)));
        }
    }
    rows
}

fn row(sight: &Sight<'_>, asked: &Find, entity: Entity, depth: usize) -> Outcome<Json> {
    let (game, handle) = (sight.simulation.observer(), entity.to_string());
    let mut row = fields(sight, &handle, &asked.show)?;
    let has: Vec<_> = sight.games_components(entity).collect();
    let children = game.children(entity).len();
    let facts = [
        ("entity", json!(handle)),
        ("name", json!(sight.name(entity))),
        ("at", sight.place(entity)),
        ("has", json!(Some(has).filter(|it| !it.is_empty()))),
        ("children", json!(Some(children).filter(|&it| it > 0))),
        ("depth", json!(Some(depth).filter(|&it| it > 0))),
    ];
    row.extend(facts.into_iter().filter(|it| !it.1.is_null()).map(|(key, it)| (key.into(), it)));
    Ok(row.into())
}

/// `null` for one that is not there.
pub(super) fn fields(
    sight: &Sight<'_>,
    entity: &str,
    paths: &[String],
) -> Outcome<Map<String, Json>> {
    let field = |path: &String| {
        let value = Probe::new(sight, entity, path)?.read(sight.simulation.observer());
        Ok((path.clone(), value.map_or(Json::Null, |value| sight.json(&value))))
    };
    paths.iter().map(field).collect()
}

pub(super) fn read(desk: &Desk, given: Arguments) -> Outcome<Json> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Read {
        entity: String,
        fields: Option<Vec<String>>,
        tick: Option<u64>,
    }

    let asked: Read = arguments(given)?;
    desk.look(asked.tick, move |sight| {
        let (world, all) = (sight.simulation.world(), sight.simulation.rules().registry().iter());
        let entity = (asked.entity != WORLD).then(|| sight.entity(&asked.entity)).transpose()?;
        let held = all.map(|it| &it.descriptor).filter(|it| match entity {
            Some(entity) => world.encoded(entity, it).is_some(),
            None => world.resource_of(it).is_some(),
        });
        let paths =
            asked.fields.unwrap_or_else(|| held.map(|it| sight.name_of(it).into()).collect());
        let handle = entity.map_or(WORLD.into(), |entity| entity.to_string());
        let (name, values) = (entity.map(|it| sight.name(it)), fields(sight, &handle, &paths)?);
        Ok(json!({"tick": world.tick().0, "entity": handle, "name": name, "values": values}))
    })
}

pub(super) fn components(desk: &Desk, given: Arguments) -> Outcome<Json> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Components {
        name: Option<String>,
    }

    let asked: Components = arguments(given)?;
    desk.look(None, move |sight| {
        let registry = sight.simulation.rules().registry();
        if let Some(name) = asked.name {
            let info = registry.find(&name).map_err(|cause| cause.to_string())?;
            let sent_to = info.share.map_or("nobody, since it is not replicated".into(), |it| {
                format!("{:?}", it.audience)
            });
            let default = sight.json(&info.default_value());
            return Ok(
                json!({"form": form(info.schema()), "default": default, "sent_to": sent_to}),
            );
        }
        let [games, engines] = [true, false].map(|is_games| {
            let all = registry
                .iter()
                .map(|it| &it.descriptor)
                .filter(|it| (it.id() == it.name()) == is_games);
            all.map(|it| sight.name_of(it)).collect::<Vec<_>>()
        });
        Ok(json!({"of_the_game": games, "of_the_engine": engines}))
    })
}
