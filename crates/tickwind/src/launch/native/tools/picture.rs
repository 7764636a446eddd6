//! The call `picture`: a frame from any camera, with what explains it.

use super::GameFace;
use super::booth::Monitor;
use super::script::{Effects, Target};
use crate::Screen;
use crate::game::Definition;
use crate::launch::SoloOnly;
use crate::launch::native::Outcome;
use crate::screen::preferences::Memory;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;
use tickwind_assets::Image;
use tickwind_ecs::Entity;
use tickwind_host::tools::{Arguments, Desk, Sight, Tools, arguments};
use tickwind_math::{DVec3, Quat, Vec2, portable, vec2, vec3};
use tickwind_sim::Observer;
use tickwind_sim::blend::Still;
use tickwind_view::Camera;

/// A still is shown for this many frames, of a twentieth of a second, so that cameras settle and emitters fill.
const SETTLING: u32 = 30;
/// The columns and rows of points at which it is asked what is in view.
const GRID: [u16; 2] = [24, 14];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    at: Option<Target>,
    from: Option<[f64; 3]>,
    size: Option<[u16; 2]>,
    pixel: Option<[f32; 2]>,
    tick: Option<u64>,
}

/// The server of `tickwind dev` has no renderer until one is wanted, since it is built sooner so.
pub(super) fn check_renderer(tools: &Tools) -> Outcome {
    if cfg!(feature = "window") {
        return Ok(());
    }
    Err(String::from(match tools.ask_for_renderer() {
        true => {
            "the server is being built again with a renderer, which takes minutes the first time, and the match goes on; other tools work meanwhile, and this one waits"
        }
        false => "this server has no renderer; build it with the `window` feature",
    }))
}

pub(super) fn encode(image: &Image) -> Outcome<String> {
    Ok(BASE64_STANDARD.encode(image.to_png().ok_or("the picture is not whole")?))
}

/// It is of the tools' player's screen if that can show what is asked for, and otherwise of a still.
pub(super) fn picture(
    face: &GameFace,
    tools: &Tools,
    desk: &Arc<Desk>,
    given: Arguments,
) -> Outcome<Json> {
    let Asked { at, from, size, pixel, tick } = arguments(given)?;
    let size = size.unwrap_or([800, 450]);
    if size.iter().any(|side| !(16..=2048).contains(side)) {
        return Err("each side of `size` must be from 16 to 2048".into());
    } else if from.is_some() && at.is_none() {
        return Err("`from` needs `at`".into());
    }
    check_renderer(tools)?;
    let (selected, camera) = desk.look(tick, move |sight| {
        let Some((entity, point)) = at.map(|at| at.locate(sight)).transpose()? else {
            return Ok((None, None));
        };
        let eye =
            from.map_or_else(|| vantage(sight.simulation.observer(), entity, point), DVec3::from);
        Ok((entity, Some(Camera::looking_at(eye, point))))
    })?;
    let (game, room) = (face.game.clone(), desk.clone());
    let (mut told, seen, under) = face.booth.run(move |player| {
        let is_now = tick.is_none() && room.is_in_present();
        let own = player.as_mut().filter(|player| {
            player.monitor.screen.client().is_some_and(|client| {
                let sees =
                    |entity| client.simulation().is_some_and(|it| it.world().contains(entity));
                is_now
                    && !client.is_paused()
                    && client.room() == Some(room.name())
                    && selected.is_none_or(sees)
            })
        });
        let aim = |monitor: &mut Monitor, camera, selected| {
            monitor.view.viewport = vec2(size[0].into(), size[1].into());
            (monitor.screen.inspection().camera, monitor.screen.inspection().selected) =
                (camera, selected);
        };
        if let Some(player) = own {
            aim(&mut player.monitor, camera, selected);
            let shot = player.frame().and_then(|()| shoot(&mut player.monitor, pixel));
            aim(&mut player.monitor, None, None);
            return shot;
        }
        let mut monitor = still(game, &room, tick)?;
        aim(&mut monitor, camera, selected);
        (0..SETTLING).try_for_each(|frame| monitor.frame(Duration::from_millis(50) * frame))?;
        shoot(&mut monitor, pixel)
    })?;
    desk.look(tick, move |sight| {
        let label = |&(entity, share, at): &Seen| {
            format!("{}: {share}%, about {}, {}", sight.label(entity), at.x, at.y)
        };
        (told["in_view"], told["tick"]) =
            (seen.iter().map(label).collect(), sight.simulation.tick().0.into());
        if let Some(under) = under {
            told["under_pixel"] = json!(under.map(|(it, point)| under_pixel(sight, it, point)));
        }
        Ok(told)
    })
}

fn under_pixel(sight: &Sight<'_>, entity: Entity, point: DVec3) -> Json {
    json!({"entity": entity.to_string(), "name": sight.name(entity), "point": point.as_vec3().to_array().map(|it| (f64::from(it) * 1e3).round() / 1e3)})
}

fn still(game: Definition, desk: &Desk, tick: Option<u64>) -> Outcome<Monitor> {
    let patch = desk.look(tick, |sight| Ok(Still::patch(sight.simulation, None)))?;
    let screen = Screen::new(game, Box::new(SoloOnly::new(0)), Box::new(Memory::default()));
    let mut monitor = Monitor::new(screen);
    let shown = monitor.screen.show_still(&patch, desk.assets(), monitor.canvas.stage());
    shown.map(|()| monitor).map_err(|cause| cause.to_string())
}

/// Of eight places round a thing and a little above it, the first from which nothing hides it, or else the
/// furthest that can be had.
fn vantage(world: &Observer, entity: Option<Entity>, point: DVec3) -> DVec3 {
    let extent = entity.and_then(|it| world.body(it)).map(|body| body.shape().extent());
    let radius = extent.map_or(0.5, |(low, high)| low.distance(high) / 2.0);
    let reach = 2.5 + 2.5 * radius;
    let places = (0..8_u8).map(|turn| {
        let way =
            Quat::from_rotation_y((f32::from(turn) + 0.5) * TAU / 8.0) * vec3(0.0, 0.45, 0.893);
        let clear =
            world.raycast(point, way, reach, entity).map_or(reach, |hit| 0.9 * hit.distance);
        (portable::max(clear, 1.5 * radius), way)
    });
    let (distance, way) = places.rev().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    point + (way * distance).as_dvec3()
}

/// An entity, the percentage of the picture that it fills, and the middle of that.
type Seen = (Entity, usize, Vec2);
/// The answer so far, what is in view, and what is under the pixel if one was asked about.
type Shot = (Json, Vec<Seen>, Option<Option<(Entity, DVec3)>>);

fn shoot(monitor: &mut Monitor, pixel: Option<[f32; 2]>) -> Outcome<Shot> {
    let png = encode(&monitor.draw()?)?;
    let Monitor { screen, view, canvas } = monitor;
    let mut effects = Effects::default();
    effects.note(screen, view);
    let (stage, mut points) = (canvas.stage(), BTreeMap::<Entity, Vec<Vec2>>::new());
    for (column, row) in (0..GRID[0]).flat_map(|column| (0..GRID[1]).map(move |row| (column, row)))
    {
        let at = (vec2(column.into(), row.into()) + 0.5) / Vec2::from(GRID.map(f32::from))
            * view.viewport;
        screen
            .drawn_at(at, stage, view)
            .inspect(|(entity, _)| points.entry(*entity).or_default().push(at));
    }
    let seen = points.into_iter().map(|(entity, points)| {
        let middle = points.iter().sum::<Vec2>() / points.len() as f32;
        (entity, (100 * points.len()).div_ceil(usize::from(GRID[0] * GRID[1])), middle.round())
    });
    let mut seen: Vec<_> = seen.collect();
    seen.sort_by_key(|it| std::cmp::Reverse(it.1));
    seen.truncate(12);
    let from = ((view.camera.pose.position * 100.0).round() / 100.0).to_array();
    let mut told = json!({"png": png, "from": from, "largest_effects": effects.report()});
    if screen.missing().next().is_some() {
        told["missing"] = screen.missing().collect();
    }
    Ok((told, seen, pixel.map(|at| screen.drawn_at(at.into(), stage, view))))
}
