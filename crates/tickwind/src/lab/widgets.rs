//! Working a seat's widgets by their labels, as its player would.

use super::Seat;
use crate::Screen;
use tickwind_input::InputEvent;
use tickwind_math::{Vec2, vec2};
use tickwind_ui::{Act, Geometry, Interface, Node, Role, WidgetId};
use tickwind_view::Rect;

/// A lab has no fonts, so for the arrow keys its controls stand in one column, in the order of reading.
struct Column(Vec<WidgetId>);

impl Column {
    fn of(interface: &Interface) -> Self {
        Self(interface.reachable().filter(|node| node.is_focusable).map(|node| node.id).collect())
    }
}

impl Geometry for Column {
    fn rect(&self, id: WidgetId) -> Option<Rect> {
        let row = self.0.iter().position(|&other| other == id)?;
        Some(Rect::new(vec2(0.0, 100.0 * row as f32), Vec2::splat(90.0)))
    }

    fn scroll(&mut self, _: WidgetId, _: f32) -> bool {
        false
    }
}

/// Each of these takes effect within the seat's next two frames.
///
/// # Panics
/// Each that takes a label panics, with the labels that there are, unless a control of the right kind
/// has it, is enabled and is behind no dialog.
impl Seat {
    /// Clicks a button, a toggle, a tab, an option or a slot.
    #[track_caller]
    pub fn press(&mut self, label: &str) {
        or_panic(self.screen.press(label));
    }

    /// Clicks a text field, and leaves `text` in it.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        or_panic(self.screen.work(label, Role::is_field, Act::Edited(text.into())));
    }

    /// Presses Enter in a text field.
    #[track_caller]
    pub fn submit(&mut self, label: &str) {
        or_panic(self.screen.work(label, Role::is_field, Act::Submitted));
    }

    /// Moves a slider to the step that is nearest to `value`.
    #[track_caller]
    pub fn slide(&mut self, label: &str, value: f32) {
        or_panic(self.screen.work(label, |role| matches!(role, Role::Slider(_)), Act::Slid(value)));
    }

    /// Drags from the slot with one number to that with another.
    #[track_caller]
    pub fn drag(&mut self, from: usize, to: usize) {
        let slot = |wanted: usize| {
            let is_it =
                |it: &Node| matches!(it.role, Role::Slot { number, .. } if number == wanted);
            or_panic(self.screen.control(&format!("slot {wanted}"), is_it))
        };
        let (from, to) = (slot(from), slot(to));
        self.screen.interface().drag(from, to);
    }

    /// All the text that its widgets show, in the order of reading. A dialog hides what is behind it.
    pub fn texts(&self) -> Vec<&str> {
        self.screen.texts()
    }

    /// Its widgets as they stand, and the focus.
    pub fn interface(&self) -> &Interface {
        &self.screen.data.interface
    }
}

#[track_caller]
fn or_panic<T>(outcome: Result<T, String>) -> T {
    match outcome {
        Ok(value) => value,
        Err(cause) => panic!("{cause}"),
    }
}

/// For a screen that no window shows. Each error lists the labels that there are.
impl Screen {
    pub(crate) fn texts(&self) -> Vec<&str> {
        let shown = self.data.interface.reachable().filter_map(|node| match &node.role {
            Role::Text => Some(&*node.label),
            Role::Field { text, hint, .. } => Some(if text.is_empty() { hint } else { text }),
            _ => None,
        });
        shown.filter(|text| !text.is_empty()).collect()
    }

    pub(crate) fn press(&mut self, label: &str) -> Result<(), String> {
        let fits = |role: &Role| !matches!(role, Role::Slider(_) | Role::Field { .. });
        self.work(label, fits, Act::Pressed)
    }

    pub(crate) fn work(
        &mut self,
        label: &str,
        fits: impl Fn(&Role) -> bool,
        act: Act,
    ) -> Result<(), String> {
        let id =
            self.control(&format!("{label:?}"), |node| node.label == label && fits(&node.role))?;
        self.interface().point_at(Some(id));
        self.interface().act(id, act);
        Ok(())
    }

    fn control(&self, what: &str, is_it: impl Fn(&Node) -> bool) -> Result<WidgetId, String> {
        let usable =
            || self.data.interface.reachable().filter(|it| it.is_focusable && it.role.is_control());
        usable().find(|node| is_it(node)).map(|node| node.id).ok_or_else(|| {
            let labels: Vec<_> = usable().map(|node| &node.label).collect();
            format!(
                "there is no {what} to do that to; the controls that can be used are {labels:?}"
            )
        })
    }

    /// Offers an event to the widgets, as a window does, and gives it to the game unless they take it.
    pub(crate) fn offer(&mut self, event: &InputEvent) {
        let interface = self.interface();
        if let (InputEvent::Text(letter), Some(node)) = (event, interface.focused())
            && let Role::Field { text, .. } = &node.role
        {
            interface.act(node.id, Act::Edited(format!("{text}{letter}")));
        }
        if !interface.input(event, &mut Column::of(interface)) {
            self.input(event);
        }
    }

    /// Lets the keys that are held move the focus, as a window does before each frame.
    pub(crate) fn steer_widgets(&mut self, seconds: f32) {
        let interface = self.interface();
        interface.steer(seconds, &mut Column::of(interface));
    }
}
