//! A settings page: sound, controls and the picture, all kept between visits.

use crate::prelude::*;
use crate::screen::preferences::{BUS_VOLUMES, INVERT_Y, QUALITY, SENSITIVITY, VOLUME};
use std::ops::RangeInclusive;
use tickwind_view::Bus;

#[derive(Default)]
struct Page {
    is_open: bool,
    /// Whether the mouse was captured in the last frame. The Esc that frees it opens nothing.
    had_mouse: bool,
}

impl Game {
    /// Adds a button at the top right that opens the player's settings, as Esc and a gamepad's Start
    /// do. In a match they can also leave from there.
    pub fn settings_page(self) -> Self {
        self.on_screen(show)
    }
}

fn show(frame: &mut Frame) {
    let (devices, ui) = (frame.devices(), frame.ui());
    let is_playing = *frame.connection() == ConnectionState::Playing;
    let is_offered = is_playing || *frame.connection() == ConnectionState::Title;
    let page = frame.state::<Page>();
    let had_mouse = std::mem::replace(&mut page.had_mouse, devices.mouse_captured());
    page.is_open &= is_offered;
    if !is_offered {
        return;
    }
    page.is_open |= ui.column(Anchor::TopRight).button("Settings").pressed()
        || (devices.pressed(Key::Escape) && !had_mouse)
        || devices.pressed(PadButton::Start);
    if !page.is_open {
        return;
    }

    let dialog = ui.dialog("Settings");
    let tab = dialog.tabs(&["Sound", "Controls", "Picture"]);
    // The tabs and the buttons stay in view, and what is between them scrolls.
    let body = dialog.list("Settings", f32::INFINITY).gap(0.0);
    [sound_section, controls_section, picture_section][tab](frame, &body);
    let buttons = dialog.row();
    if is_playing && buttons.button("Leave the game").grow().pressed() {
        frame.leave();
        frame.state::<Page>().is_open = false;
    }
    if buttons.button("Close").primary().grow().pressed() || dialog.dismissed() {
        frame.state::<Page>().is_open = false;
    }
}

/// Adds sliders for the volume of everything, of music and of effects.
pub fn sound_section(frame: &mut Frame, to: &Widget) {
    let [music, effects] = [Bus::Music, Bus::Effects].map(|bus| BUS_VOLUMES[bus as usize]);
    for (label, key) in [("Volume", VOLUME), ("Music", music), ("Effects", effects)] {
        percentage(frame, to, (label, key), 0.0..=100.0);
    }
}

/// Adds how fast the view turns, and unless the player is playing by touch, the [bindings](super::bindings_section).
pub fn controls_section(frame: &mut Frame, to: &Widget) {
    percentage(frame, to, ("Sensitivity", SENSITIVITY), 20.0..=300.0);
    let mut is_inverted = frame.preference(INVERT_Y).unwrap_or(false);
    if to.toggle("Invert up and down", &mut is_inverted).changed() {
        frame.set_preference(INVERT_Y, is_inverted);
    }
    if !frame.is_touch() {
        super::bindings_section(frame, to);
    }
}

/// Adds a choice of quality.
pub fn picture_section(frame: &mut Frame, to: &Widget) {
    const KEPT: [&str; 3] = ["auto", "low", "high"];
    let kept = frame.preference::<String>(QUALITY);
    let mut chosen = KEPT.iter().position(|&it| Some(it) == kept.as_deref()).unwrap_or(0);
    if to.choice("Quality", &mut chosen, &["Auto", "Low", "High"]).changed() {
        frame.set_preference(QUALITY, KEPT[chosen]);
    }
    to.text("Auto keeps the best picture at which the game runs smoothly.")
        .faint()
        .padding(0.0, 8.0);
}

/// A slider in hundredths, of a preference that is 1 unless set.
fn percentage(
    frame: &mut Frame,
    to: &Widget,
    (label, key): (&str, &str),
    range: RangeInclusive<f32>,
) {
    let mut value = (100.0 * frame.preference(key).unwrap_or(1.0_f32)).round();
    if to.slider(label, &mut value, range, 5.0).changed() {
        frame.set_preference(key, value / 100.0);
    }
}
