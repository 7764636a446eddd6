//! The call `play`: a real client of the server, over loopback, whose keys a tool presses.

use super::booth::{Booth, FRAME, Monitor};
use super::script::{Diary, Script, Step};
use super::{GameFace, picture};
use crate::game::Definition;
use crate::launch::link_conditions::{LinkConditions, delay, share};
use crate::launch::native::arguments::Remote;
use crate::launch::native::{Outcome, joining};
use crate::screen::preferences::Memory;
use crate::screen::{Launcher, Starting};
use crate::{ConnectionState, Destination, Screen};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::time::{Duration, Instant};
use tickwind_host::tools::{Arguments, Tools, arguments};
use tickwind_net::{ClientSettings, MAIN_ROOM};

const NAME: &str = "Assistant";
const JOINING: Duration = Duration::from_secs(20);
/// The most seconds of steps in one call, which a client of MCP waits for.
const LONGEST: f32 = 30.0;

struct OwnServer {
    remote: Remote,
    key: [u8; 16],
}

impl Launcher for OwnServer {
    fn start(&mut self, game: &Definition, to: &Destination, settings: ClientSettings) -> Starting {
        joining::start(
            game.clone(),
            Remote { room: to.room.clone(), ..self.remote.clone() },
            settings,
        )
    }

    fn address(&self) -> Option<String> {
        Some(self.remote.url.clone())
    }

    fn random_bytes(&mut self) -> [u8; 16] {
        self.key
    }
}

pub(super) struct Player {
    pub monitor: Monitor,
    /// Since it joined, and since its last script began.
    diaries: [Diary; 2],
    conditions: (Option<Duration>, Option<f32>),
    began: Instant,
}

impl Player {
    fn new(game: Definition, server: OwnServer) -> Self {
        let (room, conditions) = (game.shell.client.room.clone(), server.remote.conditions);
        let mut screen = Screen::new(game, Box::new(server), Box::new(Memory::default()));
        screen.data.itinerary.name = NAME.into();
        let mut monitor = Monitor::new(screen);
        monitor.screen.set_off(Destination { room, ..Destination::online() }, None);
        let conditions = (conditions.lag, conditions.loss);
        Self { monitor, diaries: Default::default(), conditions, began: Instant::now() }
    }

    pub fn frame(&mut self) -> Outcome {
        self.monitor.frame(self.began.elapsed())?;
        let Monitor { screen, view, .. } = &mut self.monitor;
        self.diaries.iter_mut().rev().for_each(|diary| diary.note(screen, view));
        Ok(())
    }

    fn wait_until_playing(&mut self) -> Outcome {
        let began = Instant::now();
        loop {
            let (screen, is_late) = (&self.monitor.screen, began.elapsed() > JOINING);
            match screen.connection() {
                ConnectionState::Playing if !screen.client().is_some_and(|it| it.is_paused()) => {
                    return Ok(());
                }
                ConnectionState::Title => return Ok(()),
                state if is_late || state.final_reason().is_some() => {
                    return Err(format!("the player is not in the game. {state}"));
                }
                _ => std::thread::sleep(FRAME),
            }
            self.frame()?;
        }
    }

    /// A client runs ahead, so its last inputs are yet to be run there.
    fn let_the_server_catch_up(&mut self) -> Outcome {
        let lead =
            self.monitor.screen.client().map(|client| client.stats().lag).unwrap_or_default();
        let wait = Duration::from_secs_f64(lead.clamp(0.0, 120.0))
            / self.monitor.screen.game.rules.tick_rate;
        let began = Instant::now();
        while began.elapsed() < wait {
            std::thread::sleep(FRAME);
            self.frame()?;
        }
        Ok(())
    }

    fn follow(&mut self, mut script: Script) -> Outcome<Json> {
        self.diaries[1] = Diary::default();
        while !script.is_done() {
            let Monitor { screen, view, .. } = &mut self.monitor;
            script.act(screen, view, self.began.elapsed())?;
            std::thread::sleep(FRAME);
            self.frame()?;
        }
        Ok(self.diaries[1].report(&self.monitor.screen))
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Asked {
    steps: Vec<Step>,
    lag_ms: Option<u32>,
    loss_percent: Option<f32>,
    token: Option<String>,
    picture: bool,
    leave: bool,
}

/// A network of this lag and this loss.
pub(super) fn conditions(
    lag_ms: Option<u32>,
    loss_percent: Option<f32>,
) -> Outcome<LinkConditions> {
    let lag = lag_ms.map(|it| delay(&it.to_string()).map_err(|it| format!("in `lag_ms`, {it}")));
    let loss = loss_percent
        .map(|it| share(&format!("{it}%")).map_err(|_| "`loss_percent` must be from 0 up to 100"));
    Ok(LinkConditions { lag: lag.transpose()?, jitter: None, loss: loss.transpose()? })
}

/// A room that is paused runs for as long as the player does.
pub(super) fn play(face: &GameFace, tools: &Tools, given: Arguments) -> Outcome<Json> {
    let (count, asked): (_, Asked) = (given.len(), arguments(given)?);
    if asked.leave {
        (count == 1).then_some(()).ok_or("`leave` goes alone")?;
        let none = "your player is in no match; a new build ends its connection, and `play` takes its seat up again";
        return face.booth.run(move |player| {
            Ok(player.take().map(|_| json!({"has_left": true})).ok_or(none)?)
        });
    } else if asked.picture {
        picture::check_renderer(tools)?;
    }
    let mut remote = Remote::with(conditions(asked.lag_ms, asked.loss_percent)?);
    (remote.url, remote.token) = (tools.url().into(), asked.token);
    remote.transport = tickwind_transport::Transport::WebSocket;
    let (game, server) = (face.game.clone(), OwnServer { remote, key: tools.guest_key() });

    let first = face.booth.room().or(game.shell.client.room.clone());
    let desk = tools.desk(Some(first.as_deref().unwrap_or(MAIN_ROOM))).ok();
    let paused = desk.filter(|desk| desk.is_paused());
    paused.iter().try_for_each(|desk| desk.resume())?;
    let played = face.booth.run(move |player| join(player, game, server)).and_then(|is_new| {
        let desk = tools.desk(face.booth.room().as_deref())?;
        let script = desk.look(None, |sight| Script::new(asked.steps, LONGEST, sight))?;
        let (mut report, me) = face.booth.run(move |player| {
            let player = player.as_mut().ok_or("the player has stopped; see the logs")?;
            let mut report = player.follow(script)?;
            if asked.picture {
                report["png"] = picture::encode(&player.monitor.draw()?)?.into();
            }
            player.let_the_server_catch_up()?;
            let screen = &player.monitor.screen;
            if is_new {
                report["bindings"] = screen.data.bindings.to_string().lines().collect();
            }
            Ok((report, screen.client().and_then(|client| client.me())))
        })?;
        // The steps may have led to another room.
        let desk = tools.desk(face.booth.room().as_deref())?;
        let (place, tick) =
            desk.look(None, move |it| Ok((me.map(|me| it.place(me)), it.simulation.tick())))?;
        (report["you"], report["at"]) = (json!(me.map(|it| it.to_string())), json!(place));
        (report["room"], report["tick"]) = (desk.name().into(), tick.0.into());
        Ok(report)
    });
    paused.iter().try_for_each(|desk| desk.pause()).and(played)
}

/// A player who is out, or is given another network or a token, joins again. True if it has joined now.
fn join(player: &mut Option<Player>, game: Definition, server: OwnServer) -> Outcome<bool> {
    let wanted = (server.remote.conditions.lag, server.remote.conditions.loss);
    player.take_if(|it| {
        (wanted != (None, None) && wanted != it.conditions)
            || server.remote.token.is_some()
            || it.monitor.screen.connection().final_reason().is_some()
    });
    let is_new = player.is_none();
    player.get_or_insert_with(|| Player::new(game, server)).wait_until_playing().map(|()| is_new)
}

/// What the player has been sent, and why it has been corrected, since it joined.
pub(super) fn link_report(booth: &Booth) -> Outcome<Json> {
    booth.run(|player| {
        let Some((player, client)) = player.as_ref().and_then(|it| Some((it, it.monitor.screen.client()?))) else {
            return Ok("join with `play` to see bytes by component and the causes of corrections".into());
        };
        let (mut bytes, seconds) = (client.stats().bytes_by_part, player.began.elapsed().as_secs());
        bytes.sort_by_key(|part| std::cmp::Reverse(part.1));
        bytes.truncate(8);
        Ok(json!({"seconds": seconds, "bytes_by_component": bytes, "corrections": player.diaries[0].corrections()}))
    })
}
