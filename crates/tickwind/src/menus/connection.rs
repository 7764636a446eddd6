//! What a player sees between choosing a match and playing it, and when it goes wrong.

use crate::prelude::*;

/// In logical pixels.
const WIDTH: f32 = 340.0;

/// Says how the connection stands, with a way on.
pub(crate) fn show(frame: &mut Frame) {
    let (state, ui) = (frame.connection().clone(), frame.ui());
    let is_over = state.final_reason().is_some();
    let panel = match state {
        ConnectionState::Dropped { .. } if is_over => ui.dialog("You are out of the game"),
        _ if is_over => ui.dialog("You are not in the game"),
        // What may pass by itself leaves the keys with the game, so that a held one stays held.
        _ => ui.notice().width(WIDTH),
    };
    panel.text(state.to_string()).align(if is_over { Align::Stretch } else { Align::Center });
    if let ConnectionState::Loading { received, total } = state {
        panel.progress("Loading", received as f32 / total.max(1) as f32);
    }
    let buttons = panel.row();
    if is_over && buttons.button("Try again").primary().grow().pressed() {
        frame.join(frame.destination().clone());
    }
    if buttons.button(if is_over { "Back" } else { "Cancel" }).grow().pressed() || panel.dismissed()
    {
        frame.leave();
    }
}

/// Stands in for the title screen of a game that has none.
pub(crate) fn show_left(frame: &mut Frame) {
    let panel = frame.ui().notice().width(WIDTH);
    panel.text("You have left.").align(Align::Center);
    if panel.button("Play again").primary().pressed() {
        frame.join(frame.destination().clone());
    }
}
