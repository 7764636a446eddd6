//! Describing a game, one call at a time.

use super::components::Slot;
use super::frames::needs_renderer;
use super::messages::ScriptMessage;
use super::store::StoreAnswer;
use crate::Outcome;
use crate::cells::{Encoding, cell_of};
use crate::context::Access;
use crate::kind::Kind;
use crate::named::Named;
use crate::script::Script;
use crate::table::functions;
use std::cell::RefCell;
use std::time::Duration;
use tickwind::mechanics;
use tickwind::prelude::*;
use tickwind::view::Button;
use tickwind_ecs::wire::Bytes;
use tickwind_sim::intern;

thread_local!(static DESCRIBED: RefCell<Option<Game>> = const { RefCell::new(None) });

pub(crate) fn take_game() -> Outcome<Game> {
    DESCRIBED.take().ok_or_else(|| "no game is being described".into())
}

pub(crate) fn change_game(change: impl FnOnce(Game) -> Game) -> Outcome {
    take_game().map(|game| DESCRIBED.set(Some(change(game))))
}

fn change_rules(change: impl FnOnce(&mut tickwind_sim::Rules)) -> Outcome {
    change_game(|game| game.rules(change))
}

#[derive(Data, Clone)]
enum Mechanic {
    Carrying,
    Vehicles,
    Ragdolls,
    Water,
    Breaking,
    SoftBodies,
}

#[derive(Data, Clone)]
struct Physics {
    gravity: Option<Vec3>,
    substeps: Option<u8>,
    sleep: Option<bool>,
    bounce_threshold: Option<f32>,
}

/// Each pair is the least and the most, or the first and the last.
#[derive(Data, Clone)]
struct Sparks {
    burst: Option<u32>,
    /// Particles a second, and for how many seconds.
    stream: Option<[f32; 2]>,
    life: Option<[f32; 2]>,
    speed: Option<[f32; 2]>,
    spread: Option<f32>,
    fall: Option<f32>,
    drag: Option<f32>,
    sizes: Option<[f32; 2]>,
    colors: Option<[u32; 2]>,
    glow: bool,
}

impl Sparks {
    fn emitter(self, name: &str) -> Emitter {
        let mut it = self.burst.into_iter().fold(Emitter::new(name), Emitter::burst);
        it = self.stream.into_iter().fold(it, |it, [rate, seconds]| it.stream(rate, seconds));
        it = self.life.into_iter().fold(it, |it, [least, most]| it.life(least..most));
        it = self.speed.into_iter().fold(it, |it, [least, most]| it.speed(least..most));
        it = self.spread.into_iter().fold(it, Emitter::spread);
        it = self.fall.into_iter().fold(it, Emitter::fall);
        it = self.drag.into_iter().fold(it, Emitter::drag);
        it = self.sizes.into_iter().fold(it, Emitter::sizes);
        it = self.colors.into_iter().fold(it, |it, [first, last]| {
            it.colors([Color::hex(first), Color::hex(last).with_alpha(0.0)])
        });
        if self.glow { it.glow() } else { it }
    }
}

#[derive(Data, Clone)]
struct LobbySettings {
    /// Each mode's name, and its fewest and most players.
    modes: Vec<(String, u16, u16)>,
    countdown: Option<f32>,
    results: Option<f32>,
    without_screens: bool,
}

fn lobbies_of(settings: LobbySettings, [open, start, end]: [Script; 3]) -> Outcome<Lobbies> {
    let seconds = |it: f32| Duration::try_from_secs_f32(it).unwrap_or_default();
    let ((first, fewest, most), others) =
        settings.modes.split_first().ok_or("lobbies need a mode")?;
    let players = |players: &[Entity]| players.iter().copied().map(cell_of).collect();
    let mut it = Lobbies::new(first, *fewest..=*most)
        .on_open(move |game, _| open.on_server(game, None, Vec::new()))
        .on_round_start(move |game, all| start.on_server(game, None, players(all)))
        .on_round_end(move |game, all| end.on_server(game, None, players(all)));
    it = others.iter().fold(it, |it, (name, fewest, most)| it.mode(name, *fewest..=*most));
    it = settings.countdown.map(seconds).into_iter().fold(it, Lobbies::countdown);
    it = settings.results.map(seconds).into_iter().fold(it, Lobbies::results);
    Ok(if settings.without_screens {
        it.without_screens()
    } else {
        needs_renderer("lobby screens").map(|()| it)?
    })
}

/// Whether a name is one of these, each of which may end in `*`.
fn matcher(patterns: Vec<String>) -> impl Fn(&str) -> bool + Send + Sync + 'static {
    move |name| {
        patterns
            .iter()
            .any(|it| it.strip_suffix('*').map_or(name == it, |start| name.starts_with(start)))
    }
}

functions! {
    GAME: "Game", _ = anything;

    /// Sets the ticks a second, from 1 to 1,000. It is 60 unless set.
    fn tick_rate(rate: u16) { change_game(|game| game.tick_rate(rate.into()))? }
    /// Changes those settings of the solver that are given.
    fn physics(settings: Physics) {
        change_rules(|rules| {
            rules.gravity = settings.gravity.unwrap_or(rules.gravity);
            rules.substeps = settings.substeps.map_or(rules.substeps, u32::from);
            rules.sleep = settings.sleep.unwrap_or(rules.sleep);
            rules.bounce_threshold = settings.bounce_threshold.unwrap_or(rules.bounce_threshold);
        })?
    }
    /// Adds one of the engine's plugins.
    fn mechanic(mechanic: Mechanic) {
        change_game(match mechanic {
            Mechanic::Carrying => mechanics::carrying,
            Mechanic::Vehicles => mechanics::vehicles,
            Mechanic::Ragdolls => mechanics::ragdolls,
            Mechanic::Water => mechanics::water,
            Mechanic::Breaking => mechanics::breaking,
            Mechanic::SoftBodies => mechanics::soft_bodies,
        })?
    }
    /// Has each screen simulate a wind for its particles, in a grid of cells that are `cell` metres wide.
    fn wind(cells: [u16; 3], cell: f32) { change_game(|game| game.wind(tickwind::fluid::Settings::new(cells.map(Into::into), cell)))? }
    /// The same on the server, around a point, for fans to stir and sails to catch.
    fn server_wind(cells: [u16; 3], cell: f32, centre: DVec3) {
        change_game(|game| game.server_wind(tickwind::fluid::Settings::new(cells.map(Into::into), cell), move |_| centre))?
    }
    /// Declares a model, by its path under `assets`. For `pickPart`, it may have a part round each of its bones.
    fn model(name: String, path: String, has_parts: Option<bool>) {
        let prefab = Prefab::model(&path);
        change_game(|game| game.prefab(&name, if has_parts == Some(true) { prefab.parts_from_bones() } else { prefab }))?
    }
    /// Declares a model that is cut into from 1 to 64 pieces when it is cooked, for a `Breakable` body.
    fn cut_model(name: String, path: String, pieces: u8) {
        (1..=64).contains(&pieces).then_some(()).ok_or("a model is cut into from 1 to 64 pieces")?;
        change_game(|game| game.prefab(&name, mechanics::Cut::cut(Prefab::model(&path), pieces)))?
    }
    /// Declares a sprite sheet in the same way.
    fn sheet(name: String, path: String) { change_game(|game| game.prefab(&name, Prefab::sheet(&path)))? }
    /// Declares a level: a glTF file whose nodes become entities, at each `spawnLevel`.
    fn level(name: String, path: String) { change_game(|game| game.level(&name, &path))? }
    /// Declares a level, and spawns it as each room starts.
    fn starts_in(path: String) { change_game(|game| game.starts_in(intern(&[path])[0]))? }
    /// Declares the particles that a cue of this name shows. They fade as they reach their last colour.
    fn emitter(name: String, sparks: Sparks) { change_game(|game| game.emitter(sparks.emitter(&name)))? }
    /// Declares the sound that a cue of this name plays, from the bytes of its file.
    fn sound(name: String, file: Bytes) { change_game(|game| game.sound(name.as_str(), SoundClip::file(&file)))? }
    /// Plays a file again and again, as music.
    fn music(file: Bytes) { needs_renderer("music").and_then(|()| change_game(|game| game.music(SoundClip::file(&file))))? }
    /// Adds a way to do an action. Frames read it with `action`.
    fn bind(action: String, binding: Named<Binding>) { change_game(|game| game.bind(&action, binding.0))? }
    /// The same for a direction, from four buttons.
    fn bind_cross(action: String, up: Named<Button>, left: Named<Button>, down: Named<Button>, right: Named<Button>) {
        change_game(|game| game.bind(&action, Binding::Cross([up.0, left.0, down.0, right.0])))?
    }
    /// Binds a gamepad's stick to an action, and draws that stick on a touch screen.
    fn touch_stick(action: String, stick: Named<PadStick>) { change_game(|game| game.touch_stick(&action, stick.0))? }
    /// The same for a button.
    fn touch_button(action: String, button: Named<PadButton>, label: String) {
        change_game(|game| game.touch_button(&action, button.0, &label))?
    }
    /// Has the camera circle the player at this many metres, and keep out of walls.
    fn orbit_camera(distance: f32) { change_game(|game| game.orbit_camera(distance))? }
    /// Has it look from the player's eyes, and captures the mouse.
    fn first_person_camera() { change_game(Game::first_person_camera)? }
    /// Has it look from some metres behind a point of the player's, and captures the mouse.
    fn shoulder_camera(shoulder: Vec3, distance: f32) { change_game(|game| game.shoulder_camera(shoulder, distance))? }
    /// Has a click take the mouse for looking around, until Esc.
    fn capture_mouse() { change_game(Game::capture_mouse)? }
    /// Starts at a screen on which the player chooses a name and a room.
    fn title_screen(title: String) { needs_renderer("title screen").and_then(|()| change_game(|game| game.title_screen(&title)))? }
    /// Adds a page for volume, sensitivity, quality, rebinding and leaving, which Esc opens.
    fn settings_page() { needs_renderer("settings page").and_then(|()| change_game(Game::settings_page))? }
    /// Adds a chat, which Enter goes to.
    fn chat() { needs_renderer("chat").and_then(|()| change_game(Game::chat))? }
    /// Sets the colour of the widgets' accents.
    fn accent(rgb: u32) { change_game(|game| game.theme(|theme| theme.accent = Color::hex(rgb)))? }
    /// Tells each player only of what is within this many metres.
    fn interest(radius: f64) { change_game(|game| game.interest(Interest::within(radius)))? }
    /// Sets how many players a room seats.
    fn seats(count: u16) { change_game(|game| game.server(|server| server.max_players = count.into()))? }
    /// Lets a player enter these rooms by name. A name that ends in `*` stands for all that begin so.
    fn open_rooms(names: Vec<String>) { change_game(|game| game.open_rooms(matcher(names)))? }
    /// Keeps the worlds of these rooms, which carry on when someone returns.
    fn keep_rooms(names: Vec<String>) { change_game(|game| game.keep_rooms(matcher(names)))? }
    /// Admits any client that gives the same version. Without this, it must be built from the same rules as the server.
    fn version(version: String) { change_game(|game| game.version(&version))? }
    /// Lets a save or a profile open although it holds a component of this name, which the game no longer has.
    fn drop_saved(name: String) { change_game(|game| game.drop_saved(&name))? }
}

functions! {
    SETUP: "setup", _ = anything;

    fn begin(name: String, source: String) {
        DESCRIBED.set(Some(Game::new(&name).rules(|rules| rules.add_source(tickwind_ecs::wire::digest(&source)))))
    }
    fn declare(slot: u32) {
        let slot = Slot::numbered(slot)?.own()?;
        change_rules(|rules| rules.declare_described(&slot.descriptor))?
    }
    fn replicate(slot: u32, audience: Named<Audience>, every: Option<u16>) {
        let (slot, rate) = (Slot::numbered(slot)?.own()?, every.map_or(Rate::OnChange, Rate::EveryNth));
        change_rules(|rules| rules.share_declared(&slot.descriptor, Share::to(audience.0).at(rate)))?
    }
    fn profile(slot: u32) {
        let slot = Slot::numbered(slot)?.own()?;
        change_rules(|rules| rules.profile_declared(&slot.descriptor))?
    }
    fn input(slot: u32, read: Script) {
        let slot = make_input(slot)?;
        change_game(|game| game.packed_input(move |frame| slot.pack(read.run(Access::Input(frame), None, Vec::new()))))?
    }
    fn bots(slot: u32, count: u16, think: Script) {
        let slot = make_input(slot)?;
        change_game(|game| {
            game.packed_bots(count.into(), move |world, bot| slot.pack(think.run(Access::Observer(world), Some(bot), Vec::new())))
        })?
    }
    fn predict(phase: Named<Phase>, system: Script) {
        let name = intern(&[&system.name])[0];
        change_rules(|rules| rules.predict_as(name, phase.0, move |game| _ = system.run(Access::Predicted(game), None, Vec::new())))?
    }
    fn on_server(phase: Named<Phase>, system: Script) {
        let name = intern(&[&system.name])[0];
        change_rules(|rules| rules.on_server_as(name, phase.0, move |game| system.on_server(game, None, Vec::new())))?
    }
    fn on_start(build: Script) { change_rules(|rules| rules.on_start(move |game| build.on_server(game, None, Vec::new())))? }
    fn on_join(greet: Script) { change_rules(|rules| rules.on_join(move |game, it| greet.on_server(game, Some(it), Vec::new())))? }
    fn on_leave(part: Script) { change_rules(|rules| rules.on_leave(move |game, it| part.on_server(game, Some(it), Vec::new())))? }
    fn on_message(slot: u32, handle: Script) {
        let slot = Slot::numbered(slot)?.own()?;
        change_rules(|rules| rules.on_message(move |game, player, message: ScriptMessage| {
            message.open(&slot).into_iter().for_each(|cells| handle.on_server(game, Some(player), cells))
        }))?
    }
    fn answer_kind() -> String { serde_json::to_string(&Kind::of(&StoreAnswer::layout())).map_err(|cause| cause.to_string())? }
    fn on_answer(topic: String, handle: Script) {
        let kind = Kind::of(&StoreAnswer::layout());
        change_rules(|rules| rules.on_order(move |game, answer: StoreAnswer| {
            let mut cells = Vec::new();
            if answer.reply.topic == topic && kind.decode(&Bytes::encoded(&answer), Encoding::Exact, &mut cells).is_ok() {
                handle.on_server(game, None, cells);
            }
        }))?
    }
    fn lobbies(settings: LobbySettings, hooks: [Script; 3]) {
        let lobbies = lobbies_of(settings, hooks)?;
        change_game(|game| game.lobbies(lobbies))?
    }
    fn on_frame(system: Script) { change_game(|game| game.on_frame(system.on_frame()))? }
    fn on_title(system: Script) { change_game(|game| game.on_title(system.on_frame()))? }
    fn on_screen(system: Script) { change_game(|game| game.on_screen(system.on_frame()))? }
    fn connection_screen(show: Script) { change_game(|game| game.connection_screen(show.on_frame()))? }
    fn scoreboard(points: Script) {
        needs_renderer("scoreboard")?;
        change_game(|game| game.scoreboard_by(move |world, player| {
            Some(*points.run(Access::Observer(world), Some(player), Vec::new())?.first()? as i64)
        }))?
    }
}

fn make_input(slot: u32) -> Outcome<std::sync::Arc<Slot>> {
    let slot = Slot::numbered(slot)?.own()?;
    let unpacker = slot.clone();
    change_rules(|rules| {
        rules.declared_input(&slot.descriptor, move |bytes| unpacker.unpack(bytes))
    })?;
    Ok(slot)
}
