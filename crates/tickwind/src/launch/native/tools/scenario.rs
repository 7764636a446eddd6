//! The call `scenario`: a match in a [`Lab`], whose recording then has a desk of its own.

use super::GameFace;
use super::player::conditions;
use super::script::{Diary, Script, Step};
use crate::launch::native::Outcome;
use crate::{Destination, Lab};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use tickwind_ecs::Entity;
use tickwind_host::tools::{Arguments, Desk, Sight, Tools, arguments, edit_order};
use tickwind_math::{DVec3, Pose};
use tickwind_net::ServerEvent;
use tickwind_sim::Simulation;
use tickwind_sim::files::Replay;

/// The most seconds of play, players and bots.
const LIMITS: (f32, usize, usize) = (600.0, 16, 64);
/// It stops early once it has taken this long.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Asked {
    from_here: bool,
    seed: Option<u64>,
    edits: Vec<Arguments>,
    players: Option<Vec<Vec<Step>>>,
    bots: usize,
    seconds: Option<f32>,
    lag_ms: Option<u32>,
    loss_percent: Option<f32>,
}

pub(super) fn run(face: &GameFace, tools: &Tools, desk: &Desk, given: Arguments) -> Outcome<Json> {
    let (began, mut asked): (_, Asked) = (Instant::now(), arguments(given)?);
    let players = asked.players.take().unwrap_or(vec![Vec::new()]);
    let is_sane = asked.seconds.is_none_or(|seconds| (0.0..=LIMITS.0).contains(&seconds));
    if !is_sane || players.len() > LIMITS.1 || asked.bots > LIMITS.2 {
        return Err(format!(
            "a scenario has at most {} seconds, {} players and {} bots",
            LIMITS.0, LIMITS.1, LIMITS.2
        ));
    }
    let mut lab = set_up(face, desk, &asked, players.len())?;
    let sight = Sight::new(lab.server().simulation(), face);
    let scripts = players
        .into_iter()
        .map(|steps| Ok((Script::new(steps, LIMITS.0, &sight)?, Diary::default())));
    let mut scripts = scripts.collect::<Outcome<Vec<_>>>()?;
    let placed = sight.simulation.world().query::<&Pose>().entities();
    let before: BTreeMap<_, _> =
        placed.into_iter().filter_map(|it| Some((it, sight.pose(it)?.position))).collect();
    drop(sight);

    let (start, least) = (lab.now(), Duration::from_secs_f32(asked.seconds.unwrap_or(2.0)));
    let mut acted = Ok(());
    let is_over = |lab: &Lab, scripts: &[(Script, Diary)]| {
        lab.now() - start >= least && scripts.iter().all(|it| it.0.is_done())
    };
    while !is_over(&lab, &scripts) && began.elapsed() < PATIENCE {
        lab.run_watching(0.1, |lab, seat| {
            let (Some(number), now) = (seat.filter(|_| acted.is_ok()), lab.now()) else { return };
            let ((script, diary), seat) = (&mut scripts[number], lab.seat(number));
            diary.note(&mut seat.screen, &mut seat.view);
            acted = script
                .act(&mut seat.screen, &mut seat.view, now)
                .map_err(|it| format!("player {number}: {it}"));
        });
        acted.clone()?;
    }

    let seats = scripts.iter().enumerate().map(|(number, (_, diary))| {
        let seat = lab.seat(number);
        (diary.report(&seat.screen), seat.screen.client().and_then(|client| client.me()))
    });
    let seats: Vec<_> = seats.collect();
    let mut report = json!({
        "seconds": (lab.now() - start).as_millis() as f64 / 1e3,
        "was_cut_short": !is_over(&lab, &scripts),
        "took_seconds": began.elapsed().as_millis() as f64 / 1e3,
        "faults": faults(lab.take_events()),
    });
    let sight = Sight::new(lab.server().simulation(), face);
    let told = seats.into_iter().map(|(mut told, me)| {
        (told["entity"], told["at"]) =
            (json!(me.map(|it| it.to_string())), json!(me.map(|it| sight.place(it))));
        told
    });
    (report["players"], report["moved_furthest"]) =
        (told.collect(), moved_furthest(&sight, &before));
    drop(sight);
    let replay = Replay::open(lab.take_recording()).map_err(|cause| cause.to_string())?;
    report["timeline"] = json!([replay.ticks().start().0, replay.ticks().end().0]);
    report["room"] = tools.open_replay("@scenario", replay)?.name().into();
    Ok(report)
}

/// With its players in, and its edits made.
fn set_up(face: &GameFace, desk: &Desk, asked: &Asked, players: usize) -> Outcome<Lab> {
    let (rules, assets) = (face.game.rules.clone(), desk.assets());
    let save = asked.from_here.then(|| desk.save()).transpose()?;
    let simulation = match (&save, asked.seed) {
        (Some(_), Some(_)) => return Err("a scenario that starts from here takes no `seed`".into()),
        (Some(save), _) => {
            Simulation::load_with(rules, save, assets).map_err(|it| it.to_string())?
        }
        (None, seed) => Simulation::start(rules, assets, seed.unwrap_or(1)),
    };
    let mut lab = Lab::around(face.game.clone(), simulation);
    lab.record_from(save);
    if asked.bots > 0 && face.game.shell.bot_input.is_none() {
        return Err("this game has no bots".into());
    }
    lab.add_bots(asked.bots);
    let link =
        conditions(asked.lag_ms.or(Some(100)), asked.loss_percent)?.simulated().unwrap_or_default();
    for _ in 0..players {
        let seat = lab.visit(link);
        lab.seat(seat).screen.data.itinerary.name = format!("Player {seat}");
        lab.set_off(seat, Destination::online());
    }
    lab.run_until_playing();
    for edit in &asked.edits {
        let order = edit_order(&Sight::new(lab.server().simulation(), face), edit.clone())?;
        lab.server().order(order);
        lab.run(1.5 / f64::from(face.game.rules.tick_rate));
    }
    Ok(lab)
}

fn faults(events: Vec<ServerEvent>) -> Vec<String> {
    let text = |event| if let ServerEvent::Error(text) = event { Some(text) } else { None };
    let mut faults: Vec<_> = events.into_iter().filter_map(text).collect();
    faults.dedup();
    faults.truncate(10);
    faults
}

fn moved_furthest(sight: &Sight<'_>, before: &BTreeMap<Entity, DVec3>) -> Json {
    let way = |(&entity, from): (&Entity, &DVec3)| {
        (entity, sight.pose(entity).map(|it| it.position.distance(*from)))
    };
    let mut ways: Vec<_> =
        before.iter().map(way).filter(|it| it.1.is_none_or(|metres| metres > 0.01)).collect();
    ways.sort_by(|a, b| b.1.unwrap_or_default().total_cmp(&a.1.unwrap_or_default()));
    let told = ways.into_iter().take(8).map(|(entity, metres)| match metres {
        Some(metres) => {
            format!("{}: {metres:.2} m, to {}", sight.label(entity), sight.place(entity))
        }
        None => format!("{entity}: despawned"),
    });
    told.collect()
}
