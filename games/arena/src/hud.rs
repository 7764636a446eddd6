//! Figures, help, chat and names.

use crate::{Crate, players};
use tickwind::menus::Said;
use tickwind::prelude::*;

/// In logical pixels.
const TEXT_SIZE: f32 = 13.0;
/// Help is shown on a screen that is at least this wide, and on any touch screen.
const HELP_WIDTH: f32 = 600.0;
/// A name over a head grows by this share of its distance, so that it can still be read.
const NAME_GROWTH: f32 = 0.016;
/// Names are shown up to this many metres away.
const NAME_RANGE: f32 = 35.0;

pub fn plugin(game: Game) -> Game {
    // Saves of the first release may hold the state of a chat that the arena had of its own.
    let game = game.drop_saved("SpokeAt");
    game.on_frame(names).on_frame(figures).chat().on_frame(help).on_frame(publish)
}

fn figures(frame: &mut Frame) {
    if !frame.is_replay() {
        let (ping, corrections) = (frame.stats().round_trip.as_millis(), frame.stats().corrections);
        let text = format!("Ping\u{a0}{ping}\u{a0}ms    Corrections\u{a0}{corrections}");
        frame.ui().panel(Anchor::TopLeft).text(text).text_size(TEXT_SIZE);
    }
}

fn help(frame: &mut Frame) {
    if frame.is_replay() {
        return;
    } else if frame.is_touch() {
        frame.ui().column(Anchor::TopLeft).text("Drag to look around").text_size(TEXT_SIZE);
        return;
    } else if frame.view.viewport.x < HELP_WIDTH {
        return;
    }
    let actions = ["walk", "jump", "sprint", "crouch", "zap", "music"];
    let keys = actions.map(|action| format!("{} {action}", frame.key_name(action)));
    let mouse = match frame.devices().mouse_captured() {
        true => ["Click zap", "Esc frees the mouse"],
        false => ["Click to look around", "Esc settings"],
    };
    let row = frame.ui().panel(Anchor::BottomLeft).row().wrap().gap(2.0).text_size(TEXT_SIZE);
    for item in keys.iter().map(String::as_str).chain(mouse).chain(["Enter chat"]) {
        row.text(item).padding(6.0, 0.0);
    }
}

fn names(frame: &mut Frame) {
    let (eye, me) = (frame.view.camera.pose.position, frame.me());
    for (entity, player) in
        frame.world().query::<(Entity, &Player)>().iter().filter(|row| Some(row.0) != me)
    {
        let Some(head) = frame.pose(entity).map(|pose| pose.position + DVec3::Y * 1.9) else {
            continue;
        };
        let distance = head.distance(eye) as f32;
        if distance < NAME_RANGE {
            let color = players::color_of(player.id).mix(Color::WHITE, 0.6);
            let name = Label::new(&player.name, head).size(0.12 + distance * NAME_GROWTH);
            frame.view.labels.push(name.color(color).pivot(Anchor::Bottom));
        }
    }
}

/// What a script or a page around the game can read of it.
fn publish(frame: &mut Frame) {
    let fallen = frame
        .query::<(&Crate, &Pose)>()
        .iter()
        .filter(|(piece, pose)| piece.has_fallen(pose))
        .count();
    let (players, corrections) = (frame.stats().players, frame.stats().corrections);
    frame.publish("fallen", fallen);
    if let Some(Said { name, text }) = frame.messages().pop() {
        frame.publish("chat", format!("{name}: {text}"));
    }
    frame.publish("players", players);
    frame.publish("corrections", corrections);
    if let Some(at) = frame.me().and_then(|me| frame.pose(me)).map(|pose| pose.position) {
        frame.publish("position", format!("{:.2},{:.2},{:.2}", at.x, at.y, at.z));
    }
}
