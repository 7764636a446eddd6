use crate::{Devices, MouseButton};
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Anchor, Color, Hud, Panel};

/// Logical pixels.
const MARGIN: f32 = 24.0;
const TRACK_HEIGHT: f32 = 6.0;
const KNOB: f32 = 16.0;

/// A timeline along the bottom of the screen, whose knob can be dragged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scrubber {
    held: bool,
}

impl Scrubber {
    /// How much of the bottom of the screen it takes, in logical pixels.
    pub const HEIGHT: f32 = 40.0;

    /// While it is dragged, where to: from 0 at the left to 1 at the right. Call it once a frame.
    pub fn update(&mut self, devices: &Devices) -> Option<f32> {
        let size = devices.window_size();
        if devices.pressed(MouseButton::Left) {
            self.held = devices.cursor().is_some_and(|at| at.y >= size.y - Self::HEIGHT);
        }
        self.held &= devices.down(MouseButton::Left);
        let cursor = devices.cursor().filter(|_| self.held)?;
        Some(((cursor.x - MARGIN) / track_width(size)).clamp(0.0, 1.0))
    }

    /// Whether it has the mouse, so that a drag should do nothing else.
    pub fn is_held(&self) -> bool {
        self.held
    }

    /// Draws it with its knob at `fraction`, from 0 to 1.
    pub fn show(&self, fraction: f32, hud: &mut Hud, viewport: Vec2) {
        let start = vec2(MARGIN, viewport.y - Self::HEIGHT / 2.0);
        let passed = track_width(viewport) * fraction.clamp(0.0, 1.0);
        hud.add(Panel::new(track_width(viewport), TRACK_HEIGHT).pinned(Anchor::Left, start));
        hud.add(Panel::new(passed, TRACK_HEIGHT).pinned(Anchor::Left, start).color(Hud::ACCENT));
        let knob = Panel::new(KNOB, KNOB).pinned(Anchor::Center, start + Vec2::X * passed);
        hud.add(knob.color(if self.held { Hud::ACCENT } else { Color::WHITE }));
    }
}

fn track_width(viewport: Vec2) -> f32 {
    (viewport.x - 2.0 * MARGIN).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent::{self, Cursor, Pressed, Released, Resized};

    #[test]
    fn only_a_drag_that_starts_on_it_moves_it() {
        let (mut scrubber, mut devices) = (Scrubber::default(), Devices::default());
        let mut frame = |events: &[InputEvent]| {
            devices.clear_changes();
            events.iter().for_each(|event| devices.apply(event));
            scrubber.update(&devices)
        };
        let (left, to) = (MouseButton::Left.into(), |x, y| Cursor(Some(vec2(x, y))));
        assert_eq!(frame(&[Resized(vec2(448.0, 300.0)), to(124.0, 100.0), Pressed(left)]), None);
        assert_eq!(frame(&[to(124.0, 280.0)]), None);
        assert_eq!(frame(&[Released(left), Pressed(left)]), Some(0.25));
        assert_eq!(frame(&[to(999.0, 10.0)]), Some(1.0));
        assert_eq!(frame(&[Released(left)]), None);
    }
}
