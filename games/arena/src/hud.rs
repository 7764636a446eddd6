//! Figures, scores and names.

use crate::{Crate, Score, players};
use tickwind::prelude::*;
use tickwind::view::Hud;

pub const SHADE: Color = Color::hex(0x101826).with_alpha(0.62);
const SCORES_SHOWN: usize = 8;
/// The scoreboard's width and the height of a row, in pixels, and the letters of a name that fit.
const BOARD_WIDTH: f32 = 170.0;
const ROW: f32 = 22.0;
const NAME_SHOWN: usize = 12;
/// On a screen that is narrower than this many pixels it all shrinks, down to this share.
const FULL_SIZE_WIDTH: f32 = 800.0;
const SMALLEST_SCALE: f32 = 0.68;
/// A name over a head grows by this share of its distance, so that it can still be read.
const NAME_GROWTH: f32 = 0.016;
/// Names are shown up to this many metres away.
const NAME_RANGE: f32 = 35.0;

pub fn plugin(game: Game) -> Game {
    game.on_frame(names).on_frame(figures).on_frame(scores).on_frame(publish)
}

fn figures(frame: &mut Frame) {
    if frame.is_replay() {
        return;
    }
    let stats = frame.stats();
    let (players, ping, corrections) =
        (stats.players, stats.round_trip.as_millis(), stats.corrections);
    // The spaces within an item do not break.
    let list = |items: &str| items.replace(' ', "\u{a0}").replace(',', "    ");
    let (scale, width) = (scale(frame), width(frame));
    let text = list(&format!("Players {players},Ping {ping} ms,Corrections {corrections}"));
    let text = Text::new(text).at(Anchor::TopLeft, 16.0, 16.0).size(14.0 * scale).backdrop(SHADE);
    frame.view.hud.add(text.max_width(width - BOARD_WIDTH * scale - 8.0));
    let mouse = match frame.devices().mouse_captured() {
        true => "Click zap,Esc frees the mouse",
        false => "Click to look around,F zap",
    };
    let help =
        list(&format!("WASD move,Space jump,Shift sprint,C slide,{mouse},Enter chat,M music"));
    if !frame.is_touch() {
        let help = Text::new(help).at(Anchor::BottomLeft, 16.0, 16.0).size(13.0 * scale);
        frame.view.hud.add(help.backdrop(SHADE).max_width(width));
    }
}

fn scale(frame: &Frame) -> f32 {
    (frame.view.viewport.x / FULL_SIZE_WIDTH).clamp(SMALLEST_SCALE, 1.0)
}

/// Between the margins, in pixels.
pub fn width(frame: &Frame) -> f32 {
    frame.view.viewport.x - 32.0
}

fn scores(frame: &mut Frame) {
    let mut query = frame.world().query::<(Entity, &Player, &Score)>();
    let mut rows: Vec<_> = query.iter().collect();
    rows.sort_by_key(|(_, player, score)| (std::cmp::Reverse(score.0), player.id));
    rows.truncate(SCORES_SHOWN);
    let scale = scale(frame);
    let [width, row, letters, gap] = [BOARD_WIDTH, ROW, 15.0, 10.0].map(|it| it * scale);
    let (me, hud) = (frame.me(), &mut frame.view.hud);
    let board = Panel::new(width, row * (rows.len() as f32 + 0.5)).color(SHADE);
    hud.add(board.at(Anchor::TopRight, 16.0, 16.0));
    for (rank, (entity, player, score)) in rows.into_iter().enumerate() {
        let (top, left) = (16.0 + row * (rank as f32 + 0.3), 16.0 + width);
        let color = if Some(entity) == me { Hud::ACCENT } else { Color::WHITE };
        let text = |text: String, x| {
            Text::new(text).size(letters).color(color).at(Anchor::TopRight, x, top)
        };
        let badge = Panel::new(gap, gap).color(players::color_of(player.id));
        hud.add(badge.at(Anchor::TopRight, left - 2.2 * gap, top + gap / 2.0));
        let mut name = text(player.name.chars().take(NAME_SHOWN).collect(), left - 3.0 * gap);
        name.placement.pivot = Anchor::TopLeft;
        hud.add(name);
        hud.add(text(score.0.to_string(), 16.0 + 1.2 * gap));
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
    frame.publish("players", players);
    frame.publish("corrections", corrections);
    if let Some(at) = frame.me().and_then(|me| frame.pose(me)).map(|pose| pose.position) {
        frame.publish("position", format!("{:.2},{:.2},{:.2}", at.x, at.y, at.z));
    }
}
