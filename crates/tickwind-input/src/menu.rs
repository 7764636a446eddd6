use crate::{Devices, Key, MouseButton, Scrubber};
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Anchor, Color, Hud, Panel, Text};

/// Logical pixels.
const MARGIN: f32 = 12.0;
const ROW: f32 = 22.0;
const FONT_SIZE: f32 = 14.0;
/// The width of a fairly wide letter.
const LETTER: f32 = 8.0;
/// Longer labels are cut.
const MAX_LETTERS: usize = 30;

/// A list at the top left of the screen, to choose from by a click or the up and down arrows. A
/// long one is shown a page at a time.
#[derive(Clone, Debug)]
pub struct Menu {
    labels: Vec<String>,
    chosen: usize,
}

impl Menu {
    /// A menu with one of its rows chosen, or the last if there is no such row.
    pub fn new(labels: impl IntoIterator<Item = impl AsRef<str>>, chosen: usize) -> Self {
        let cut = |label: &str| label.replace('\n', " ").chars().take(MAX_LETTERS).collect();
        let labels: Vec<String> = labels.into_iter().map(|label| cut(label.as_ref())).collect();
        Self { chosen: chosen.min(labels.len().saturating_sub(1)), labels }
    }

    /// The row that has just been chosen, if another has. Call it once a frame.
    pub fn update(&mut self, devices: &Devices) -> Option<usize> {
        let hit = |cursor: Vec2| {
            let mut rows = self.rows(devices.window_size());
            rows.find(|(_, at)| ((cursor - at) / vec2(self.width(), ROW)).floor() == Vec2::ZERO)
        };
        let clicked = devices.cursor().filter(|_| devices.pressed(MouseButton::Left)).and_then(hit);
        let [up, down] =
            [Key::ArrowUp, Key::ArrowDown].map(|key| usize::from(devices.pressed(key)));
        let count = self.labels.len().max(1);
        let row = (clicked.map_or(self.chosen, |(row, _)| row) + count + down - up) % count;
        (std::mem::replace(&mut self.chosen, row) != row).then_some(row)
    }

    /// Draws it.
    pub fn show(&self, hud: &mut Hud, viewport: Vec2) {
        let height = self.rows(viewport).count() as f32 * ROW + MARGIN;
        hud.add(Panel::new(self.width() + MARGIN, height).at(Anchor::TopLeft, MARGIN, MARGIN));
        for (row, at) in self.rows(viewport) {
            let color = if row == self.chosen { Hud::ACCENT } else { Color::WHITE };
            let label = Text::new(&self.labels[row]).size(FONT_SIZE).color(color);
            hud.add(label.pinned(Anchor::TopLeft, at));
        }
    }

    fn width(&self) -> f32 {
        let longest = self.labels.iter().map(|label| label.chars().count()).max();
        longest.unwrap_or(0) as f32 * LETTER + MARGIN
    }

    /// Each row of the chosen one's page, with its top left corner.
    fn rows(&self, viewport: Vec2) -> impl Iterator<Item = (usize, Vec2)> {
        let page = (((viewport.y - 3.0 * Scrubber::HEIGHT) / ROW) as usize).max(1);
        let rows = (self.chosen - self.chosen % page..self.labels.len()).take(page).enumerate();
        rows.map(|(line, row)| (row, vec2(2.0 * MARGIN, 1.5 * MARGIN + line as f32 * ROW)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent::{self, Cursor, Pressed, Resized};

    #[test]
    fn arrows_wrap_round_and_a_click_picks_from_the_page_that_shows() {
        let mut menu = Menu::new((0..25).map(|row| format!("row {row}")), 0);
        let mut frame = |events: &[InputEvent]| {
            let mut devices = Devices::default();
            devices.apply(&Resized(vec2(400.0, 3.0 * Scrubber::HEIGHT + 10.0 * ROW)));
            events.iter().for_each(|event| devices.apply(event));
            menu.update(&devices)
        };
        let click = |x| [Cursor(Some(vec2(x, 70.0))), Pressed(MouseButton::Left.into())];
        assert_eq!(frame(&[Pressed(Key::ArrowUp.into())]), Some(24));
        assert_eq!(frame(&click(300.0)), None);
        assert_eq!(frame(&click(40.0)), Some(22));
        assert_eq!(frame(&[]), None);
    }
}
