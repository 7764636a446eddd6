//! A screen with no window, whose letters are all half as wide as they are tall.

use tickwind_input::{Button, InputEvent, Key, MouseButton, PadButton};
use tickwind_math::{Vec2, vec2};
use tickwind_ui::{Interface, Overlay, Ui};
use tickwind_view::{Font, Grapheme, Hud, HudItem, Rect, Ruler, Text};

pub struct Monospace;

impl Ruler for Monospace {
    fn size(&mut self, text: &str, font: Font, max_width: f32) -> Vec2 {
        let width = text.chars().count() as f32 * font.size / 2.0;
        let rows = if text.is_empty() { 0.0 } else { (width / max_width).ceil().max(1.0) };
        vec2(width.min(max_width), rows * (font.size * Text::LINE_HEIGHT).round())
    }

    fn graphemes(&mut self, line: &str, font: Font) -> Vec<Grapheme> {
        let grapheme = |(number, (at, letter)): (usize, (usize, char))| Grapheme {
            bytes: at..at + letter.len_utf8(),
            edges: [number, number + 1].map(|edge| edge as f32 * font.size / 2.0),
        };
        line.char_indices().enumerate().map(grapheme).collect()
    }
}

pub struct Bench<S> {
    pub state: S,
    pub interface: Interface,
    pub overlay: Overlay,
    pub hud: Hud,
    /// What no widget took.
    pub games_events: Vec<InputEvent>,
    pub pin: Option<Vec2>,
    describe: fn(&mut S, &Ui),
}

impl<S> Bench<S> {
    pub fn new(size: [f32; 2], state: S, describe: fn(&mut S, &Ui)) -> Self {
        let (mut interface, overlay, hud, games_events, pin): (Interface, _, _, _, _) =
            Default::default();
        interface.viewport = size.into();
        interface.entry_buttons = vec![Key::Tab.into(), PadButton::Select.into()];
        let mut bench = Self { state, interface, overlay, hud, games_events, pin, describe };
        bench.frame(0.0);
        bench
    }

    pub fn frame(&mut self, seconds: f32) {
        (self.describe)(&mut self.state, &self.interface.ui());
        self.interface.finish(|_| self.pin);
        self.hud.clear();
        let viewport = self.interface.viewport;
        self.overlay.show(&mut self.interface, &mut Monospace, (&mut self.hud, viewport), seconds);
    }

    /// Each event is followed by two frames: one reads it, and one shows the result.
    pub fn send(&mut self, events: impl IntoIterator<Item = InputEvent>) {
        for event in events {
            if !self.overlay.input(&mut self.interface, &mut Monospace, &event) {
                self.games_events.push(event);
            }
            (0..2).for_each(|_| self.frame(0.01));
        }
    }

    pub fn tap<B: Into<Button>>(&mut self, buttons: impl IntoIterator<Item = B>) {
        for button in buttons.into_iter().map(Into::into) {
            self.send([InputEvent::Pressed(button), InputEvent::Released(button)]);
        }
    }

    pub fn rect(&self, label: &str) -> Rect {
        let node = self.interface.find(label).unwrap_or_else(|| panic!("there is no {label}"));
        self.overlay.rect(node.id).unwrap()
    }

    pub fn drag(&mut self, is_finger: bool, from: Vec2, to: Vec2) {
        use InputEvent::{Cursor, Lifted, Pressed, Released, Touched};
        let (left, middle) = (MouseButton::Left.into(), from.midpoint(to));
        match is_finger {
            true => self.send([Touched(1, from), Touched(1, middle), Touched(1, to), Lifted(1)]),
            false => self.send([
                Cursor(Some(from)),
                Pressed(left),
                Cursor(Some(middle)),
                Cursor(Some(to)),
                Released(left),
            ]),
        }
    }

    pub fn click(&mut self, is_finger: bool, label: &str) {
        let at = self.rect(label).center();
        self.drag(is_finger, at, at);
    }

    pub fn focus(&self) -> Option<&str> {
        self.interface.focused().map(|node| &*node.label)
    }

    /// The text that is drawn.
    pub fn drawn(&self) -> Vec<&str> {
        let items = self.hud.items().iter();
        items
            .filter_map(|item| if let HudItem::Text(it) = item { Some(&*it.text) } else { None })
            .collect()
    }

    pub fn presses_that_reached_the_game(&self) -> usize {
        use InputEvent::{MouseMotion, Pressed, Text, Touched, Wheel};
        let counts = |it: &&InputEvent| {
            matches!(it, Pressed(_) | Text(_) | Touched(..) | MouseMotion(_) | Wheel(_))
        };
        self.games_events.iter().filter(counts).count()
    }
}
