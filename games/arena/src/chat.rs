//! Players talking. What they write is only ever drawn as text.

use crate::hud;
use std::collections::VecDeque;
use tickwind::net::plain_text;
use tickwind::prelude::*;

const MAX_CHARS: usize = 100;
/// A player may send this many lines at once, and then one in each pause.
const BURST_LINES: u64 = 5;
const PAUSE_SECONDS: f32 = 0.5;
const LINES_SHOWN: usize = 6;
const SHOWN_SECONDS: f32 = 12.0;

/// A line from a player.
#[derive(Component, Clone, Debug)]
pub struct Say(pub String);

/// A line for everyone.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Said {
    /// Who said it.
    pub name: String,
    /// What was said.
    pub text: String,
}

/// When a player's last line would have been sent, if each had waited for its pause.
#[derive(Component, Clone)]
struct SpokeAt(Tick);

#[derive(Default)]
struct Chat {
    /// Each with the seconds for which it has been shown.
    lines: VecDeque<(String, f32)>,
    draft: Option<String>,
}

pub fn plugin(game: Game) -> Game {
    game.message::<Said>().on_message(relay).on_frame(write).on_frame(read)
}

pub fn is_typing(frame: &mut Frame) -> bool {
    frame.state::<Chat>().draft.is_some()
}

fn relay(game: &mut Authority, player: Entity, Say(text): Say) {
    let text = plain_text(&text, MAX_CHARS);
    let speaker = game.get::<Player>(player).map(|player| (player.id, player.name.clone()));
    let Some((id, name)) = speaker.filter(|_| !text.is_empty()) else { return };
    let (now, pause) = (game.tick(), (PAUSE_SECONDS / game.dt()).round() as u64);
    let turn = game.get::<SpokeAt>(player).map_or(now, |last| now.max(last.0 + pause));
    if turn.since(now) > (BURST_LINES - 1) * pause {
        return game.send(To::One(id), Said { name: "Too fast, so not sent".into(), text });
    }
    game.insert(player, SpokeAt(turn));
    game.send(To::All, Said { name, text });
}

fn write(frame: &mut Frame) {
    let keys = frame.devices();
    let draft = &mut frame.state::<Chat>().draft;
    let Some(text) = draft else {
        *draft = keys.pressed(Key::Enter).then(String::new);
        return;
    };
    text.extend(keys.typed().chars().take(MAX_CHARS - text.chars().count()));
    if keys.pressed(Key::Backspace) {
        text.pop();
    }
    let done = draft.take_if(|_| keys.pressed(Key::Enter) || keys.pressed(Key::Escape));
    if let Some(text) = done.filter(|_| keys.pressed(Key::Enter)) {
        frame.send(Say(text));
    }
    frame.take_keyboard();
}

fn read(frame: &mut Frame) {
    let (heard, seconds) = (frame.messages::<Said>(), frame.seconds());
    if !heard.is_empty() {
        frame.cue(Cue::new("chat"));
    }
    let lines = &mut frame.state::<Chat>().lines;
    lines.iter_mut().for_each(|line| line.1 += seconds);
    lines.extend(heard.iter().map(|said| (format!("{}: {}", said.name, said.text), 0.0)));
    lines.drain(..lines.len().saturating_sub(LINES_SHOWN));
    lines.retain(|line| line.1 < SHOWN_SECONDS);
    let mut lines: Vec<_> = lines.iter().map(|line| line.0.clone()).collect();
    if let Some(last) = lines.last() {
        frame.publish("chat", last);
    }
    lines.extend(frame.state::<Chat>().draft.as_ref().map(|text| format!("Say: {text}_")));
    if !lines.is_empty() {
        let shown = Text::new(lines.join("\n")).at(Anchor::BottomLeft, 16.0, 52.0).size(15.0);
        let shown = shown.max_width(hud::width(frame));
        frame.view.hud.add(shown.backdrop(hud::SHADE));
    }
}
