//! Players talking. What they write is only ever shown as text.

use crate::prelude::*;
use std::collections::VecDeque;
use tickwind_net::plain_text;

const MAX_CHARS: usize = 100;
/// A player may send this many lines at once, and then one in each pause.
const BURST_LINES: u64 = 5;
const PAUSE_SECONDS: f32 = 0.5;
/// While the player types, these can be scrolled through.
const LINES_KEPT: usize = 100;
/// Otherwise this many of the newest show for a while, or half as many on a phone.
const LINES_SHOWN: usize = 6;
const SHOWN_SECONDS: f32 = 12.0;
/// In logical pixels.
const WIDTH: f32 = 380.0;
const IDLE_WIDTH: f32 = 130.0;
const HISTORY_HEIGHT: f32 = 180.0;
const TEXT_SIZE: f32 = 14.0;

/// A line of [chat](Game::chat) from a player.
#[derive(Component, Clone, Debug)]
pub struct Say(pub String);

/// A line of [chat](Game::chat) from the server, which may also send its own.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Said {
    /// Who said it.
    pub name: String,
    /// What was said.
    pub text: String,
}

/// When a player's last line would have been sent, if each had waited for its pause.
#[derive(Component, Clone)]
struct ChatTurn(Tick);

#[derive(Default)]
struct Chat {
    /// Each with its number, and the seconds since it came.
    lines: VecDeque<(u64, Said, f32)>,
    draft: String,
    is_typing: bool,
}

impl Game {
    /// Lets the players of a room talk: in a text field, which Enter also goes to.
    pub fn chat(self) -> Self {
        self.message::<Said>()
            .on_message(relay)
            .on_screen(super::forget_on_joining::<Chat>)
            .on_frame(listen)
            .on_frame(show)
    }
}

fn relay(game: &mut Authority, player: Entity, Say(text): Say) {
    let text = plain_text(&text, MAX_CHARS);
    let speaker = game.get::<Player>(player).map(|player| (player.id, player.name.clone()));
    let Some((id, name)) = speaker.filter(|_| !text.is_empty()) else { return };
    let (now, pause) = (game.tick(), (PAUSE_SECONDS / game.dt()).round() as u64);
    let turn = game.get::<ChatTurn>(player).map_or(now, |last| now.max(last.0 + pause));
    if turn.since(now) > (BURST_LINES - 1) * pause {
        return game.send(To::One(id), Said { name: "Too fast, so not sent".into(), text });
    }
    game.insert(player, ChatTurn(turn));
    game.send(To::All, Said { name, text });
}

fn listen(frame: &mut Frame) {
    let (heard, seconds) = (frame.messages::<Said>(), frame.seconds());
    let lines = &mut frame.state::<Chat>().lines;
    lines.iter_mut().for_each(|line| line.2 += seconds);
    for said in heard {
        lines.push_back((lines.back().map_or(0, |last| last.0 + 1), said, 0.0));
    }
    lines.drain(..lines.len().saturating_sub(LINES_KEPT));
}

fn show(frame: &mut Frame) {
    if frame.is_replay() {
        return;
    }
    let (is_touch, opens) = (frame.is_touch(), frame.devices().pressed(Key::Enter));
    let (most, theme) =
        (if super::is_small(frame) { LINES_SHOWN / 2 } else { LINES_SHOWN }, frame.theme());
    // A thumb's controls, and a phone's keyboard, are at the bottom.
    let column = frame.ui().column(if is_touch { Anchor::TopLeft } else { Anchor::BottomLeft });
    let chat = frame.state::<Chat>();
    let is_fresh = |line: &&(u64, Said, f32)| line.2 < SHOWN_SECONDS;
    let shown = if chat.is_typing {
        LINES_KEPT
    } else {
        chat.lines.iter().rev().take(most).take_while(is_fresh).count()
    };
    let column = if chat.is_typing { column.width(WIDTH) } else { column.align(Align::Start) };
    if shown > 0 && !chat.lines.is_empty() {
        let log = if chat.is_typing {
            column.list("Chat history", HISTORY_HEIGHT).follow_end()
        } else {
            column.column()
        };
        let log = log.framed().gap(2.0).text_size(TEXT_SIZE).max_width(WIDTH);
        for (number, Said { name, text }, _) in
            chat.lines.iter().skip(chat.lines.len().saturating_sub(shown))
        {
            let line = log.item(number).wrap().gap(0.0);
            line.text(name).bold().color(theme.accent).one_line();
            line.text(text).padding(theme.gap / 2.0, 0.0);
        }
    }
    // It is always shown, since a phone raises its keyboard only for a tap on a field that is already there.
    let field = column.text_box("Chat", &mut chat.draft).max_chars(MAX_CHARS);
    let field = if opens { field.focus() } else { field };
    let field = if chat.is_typing { field } else { field.width(IDLE_WIDTH) };
    chat.is_typing = column.has_focus() && !field.submitted();
    if field.submitted() {
        let text = std::mem::take(&mut chat.draft);
        frame.send(Say(text));
        frame.ui().clear_focus();
    }
}
