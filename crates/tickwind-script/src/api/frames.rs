//! What a frame can see and show, and how its player stands with a match.

use super::systems::Hit;
use crate::Outcome;
use crate::table::functions;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use tickwind::lobbies::SetReady;
use tickwind::prelude::*;
use tickwind::view::Lens;
use tickwind_sim::intern;

#[derive(Data, Clone)]
struct Camera {
    pose: Pose,
    /// From the top of the picture to its bottom, in radians.
    #[data(default = 1.0)]
    fov: f32,
    /// The metres that an orthographic one takes in, from top to bottom.
    height: Option<f32>,
}

#[derive(Data, Clone)]
struct Sky {
    to_sun: Option<Vec3>,
    sun_color: Option<u32>,
    sun_strength: Option<f32>,
    zenith: Option<u32>,
    horizon: Option<u32>,
    clouds: Option<f32>,
    ambient_strength: Option<f32>,
    fog_distance: Option<f32>,
}

#[derive(Data, Clone)]
struct Destination {
    solo: bool,
    room: String,
    server: String,
    code: String,
}

#[derive(Data, Clone)]
enum Status {
    Title,
    Connecting,
    Loading,
    Playing,
    Interrupted,
    Refused,
    Dropped,
}

#[derive(Data, Clone)]
pub(super) struct Connection {
    status: Status,
    /// What to tell the player.
    notice: String,
}

impl From<&ConnectionState> for Connection {
    fn from(state: &ConnectionState) -> Self {
        let status = match state {
            ConnectionState::Title => Status::Title,
            ConnectionState::Loading { .. } => Status::Loading,
            ConnectionState::Playing => Status::Playing,
            ConnectionState::Interrupted => Status::Interrupted,
            ConnectionState::Refused { .. } => Status::Refused,
            ConnectionState::Dropped { .. } => Status::Dropped,
            _ => Status::Connecting,
        };
        Self { status, notice: state.to_string() }
    }
}

#[derive(Data, Clone)]
pub(super) struct Stats {
    players: u32,
    round_trip_ms: f32,
    loss: f32,
    corrections: u64,
    bytes_sent: u64,
    bytes_received: u64,
}

impl From<&tickwind::net::ClientStats> for Stats {
    fn from(it: &tickwind::net::ClientStats) -> Self {
        Self {
            players: it.players as u32,
            round_trip_ms: it.round_trip.as_secs_f32() * 1e3,
            loss: it.loss,
            corrections: it.corrections,
            bytes_sent: it.bytes_sent,
            bytes_received: it.bytes_received,
        }
    }
}

/// Tells one screen from the others of a lab.
struct ScreenNumber(u32);

impl Default for ScreenNumber {
    fn default() -> Self {
        static LAST: AtomicU32 = AtomicU32::new(0);
        Self(LAST.fetch_add(1, Relaxed))
    }
}

/// What only the engine's renderer shows is refused in a page that has its own.
pub(super) fn needs_renderer(what: &str) -> Outcome {
    match cfg!(all(target_arch = "wasm32", not(feature = "window"))) {
        true => {
            Err(format!("a page that draws for itself has no {what} of the engine's; use your own"))
        }
        false => Ok(()),
    }
}

functions! {
    FRAME: "Frame", frame = frame;

    /// The player's own entity.
    fn me() -> Option<Entity> { frame.me() }
    /// The seconds that this call stands for: those since the last frame, or in an input function a tick's.
    fn dt() -> f32 { frame.dt() }
    /// The time of the match, in seconds, at which what is predicted is drawn.
    fn match_seconds() -> f64 { frame.match_seconds() }
    /// Where an entity is drawn. Its `Pose` moves in whole ticks.
    fn pose(entity: Entity) -> Option<Pose> { frame.pose(entity) }
    /// Where a bone of a figure is drawn.
    fn bone(entity: Entity, name: String) -> Option<Pose> { frame.scene().bone(entity, &name) }
    /// The clip that a figure is drawn in, and how far it has got.
    fn playing(entity: Entity) -> Option<(String, f32)> { frame.scene().playing(entity).map(|(clip, at)| (clip.into(), at)) }
    /// The nearest body along a ray, with each where it is drawn.
    fn pick(origin: DVec3, direction: Vec3, reach: f32, ignore: Option<Entity>) -> Option<Hit> {
        frame.pick(origin, direction, reach, ignore).map(Hit::from)
    }
    /// The entity that the last frame drew under the cursor. It is looked for only after a frame that has asked.
    fn under_cursor() -> Option<Entity> { needs_renderer("picking by pixel").map(|()| frame.under_cursor())? }
    /// Leaves an entity out of this frame's picture.
    fn hide(entity: Entity) { frame.hide(entity) }
    /// Draws a line round an entity in this frame.
    fn highlight(entity: Entity, rgb: u32) { needs_renderer("outlines").map(|()| frame.highlight(entity, Color::hex(rgb)))? }
    /// Draws a line in this frame.
    fn line(from: DVec3, to: DVec3, rgb: u32) { needs_renderer("lines").map(|()| frame.view.lines.line(from, to, Color::hex(rgb)))? }
    /// Draws text in the world in this frame, with letters that are `size` metres high.
    fn label(text: String, at: DVec3, size: f32, rgb: u32) {
        needs_renderer("labels")?;
        frame.view.labels.push(Label::new(text, Pose::new(at, Quat::IDENTITY)).size(size).color(Color::hex(rgb)))
    }
    /// Shows the emitter and plays the sound of a cue's name, on this screen alone.
    fn cue(cue: Cue) { needs_renderer("cues").map(|()| frame.cue(cue))? }
    /// The camera.
    fn camera() -> Camera {
        let pose = frame.view.camera.pose;
        match frame.view.camera.lens {
            Lens::Perspective { fov } => Camera { pose, fov, height: None },
            Lens::Orthographic { height } => Camera { pose, fov: 0.0, height: Some(height) },
        }
    }
    /// Sets it, until it is set again.
    fn set_camera(camera: Camera) {
        let new = tickwind::view::Camera::new(camera.pose).with_fov(camera.fov);
        frame.view.camera = camera.height.map_or(new, |height| new.orthographic(height))
    }
    /// Puts it at `eye`, looking at `target`.
    fn look_at(eye: DVec3, target: DVec3) { frame.view.camera.pose = tickwind::view::Camera::looking_at(eye, target).pose }
    /// The origin and the direction of the ray through a point of the screen.
    fn screen_to_ray(point: Vec2) -> (DVec3, Vec3) { frame.view.camera.screen_to_ray(point, frame.view.viewport) }
    /// Where on the screen a point of the world is, if it is in front of the camera.
    fn world_to_screen(point: DVec3) -> Option<Vec2> { frame.view.camera.world_to_screen(point, frame.view.viewport) }
    /// Changes those parts of the sky and its light that are given, until they are changed again.
    fn set_sky(sky: Sky) {
        needs_renderer("sky")?;
        let light = &mut frame.view.lighting;
        light.to_sun = sky.to_sun.unwrap_or(light.to_sun);
        light.sun_color = sky.sun_color.map_or(light.sun_color, Color::hex);
        light.sun_strength = sky.sun_strength.unwrap_or(light.sun_strength);
        light.zenith = sky.zenith.map_or(light.zenith, Color::hex);
        light.horizon = sky.horizon.map_or(light.horizon, Color::hex);
        light.clouds = sky.clouds.unwrap_or(light.clouds);
        light.ambient_strength = sky.ambient_strength.unwrap_or(light.ambient_strength);
        light.fog_distance = sky.fog_distance.unwrap_or(light.fog_distance)
    }
    /// The wind at a point, in m/s.
    fn wind_at(point: DVec3) -> Vec3 { frame.wind_at(point) }
    /// The number of players, the round trip, corrections and more.
    fn stats() -> Stats { frame.stats().into() }
    /// How the player stands with a match.
    fn connection() -> Connection { frame.connection().into() }
    /// Leaves any match, and joins another: with no destination, any free seat on the game's server.
    fn join(destination: Option<Destination>) {
        let Destination { solo, room, server, code } = destination.unwrap_or_else(Destination::blank);
        let base = if solo { tickwind::Destination::solo() } else { tickwind::Destination::online() };
        frame.join(base.room(&room).server(&server).code(&code))
    }
    /// Leaves the match after this frame.
    fn leave() { frame.leave() }
    /// The link that brings a friend to this match of the game's lobbies.
    fn invitation() -> Option<String> { frame.invitation() }
    /// Says whether the player is ready for the next round.
    fn set_ready(is_ready: bool) { frame.send(SetReady(is_ready)) }
    /// What the player asks to be called.
    fn player_name() -> String { frame.name().into() }
    /// Sets that for the next match, and keeps it for the next visit.
    fn set_player_name(name: String) { frame.set_name(&name) }
    /// What was kept under a key, in this visit or an earlier one.
    fn preference(key: String) -> Option<String> { frame.preference(&key) }
    /// Keeps a value between visits.
    fn set_preference(key: String, value: String) { frame.set_preference(&key, value) }
    /// Gives the canvas the attribute `data-KEY`, for a test to read.
    fn publish(key: String, value: String) { frame.publish(intern(&[key])[0], value) }
    /// A number that tells this screen from the others of a lab.
    fn screen() -> u32 { frame.state::<ScreenNumber>().0 }
}
