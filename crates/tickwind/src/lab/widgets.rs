//! Working a seat's widgets by their labels, as its player would.

use super::Seat;
use tickwind_input::InputEvent;
use tickwind_math::{Vec2, vec2};
use tickwind_ui::{Act, Geometry, Interface, Node, Role, WidgetId};
use tickwind_view::Rect;

/// A lab has no fonts, so for the arrow keys its controls stand in one column, in the order of reading.
pub(super) struct Column(Vec<WidgetId>);

impl Column {
    pub fn of(interface: &Interface) -> Self {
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
        let fits = |role: &Role| !matches!(role, Role::Slider(_) | Role::Field { .. });
        self.work(label, fits, Act::Pressed);
    }

    /// Clicks a text field, and leaves `text` in it.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.work(label, Role::is_field, Act::Edited(text.into()));
    }

    /// Presses Enter in a text field.
    #[track_caller]
    pub fn submit(&mut self, label: &str) {
        self.work(label, Role::is_field, Act::Submitted);
    }

    /// Moves a slider to the step that is nearest to `value`.
    #[track_caller]
    pub fn slide(&mut self, label: &str, value: f32) {
        self.work(label, |role| matches!(role, Role::Slider(_)), Act::Slid(value));
    }

    /// Drags from the slot with one number to that with another.
    #[track_caller]
    pub fn drag(&mut self, from: usize, to: usize) {
        let slot = |wanted: usize| {
            let is_it =
                |it: &Node| matches!(it.role, Role::Slot { number, .. } if number == wanted);
            self.control(&format!("slot {wanted}"), is_it)
        };
        let (from, to) = (slot(from), slot(to));
        self.screen.interface().drag(from, to);
    }

    /// All the text that its widgets show, in the order of reading. A dialog hides what is behind it.
    pub fn texts(&self) -> Vec<&str> {
        let shown = self.interface().reachable().filter_map(|node| match &node.role {
            Role::Text => Some(&*node.label),
            Role::Field { text, hint, .. } => Some(if text.is_empty() { hint } else { text }),
            _ => None,
        });
        shown.filter(|text| !text.is_empty()).collect()
    }

    /// Its widgets as they stand, and the focus.
    pub fn interface(&self) -> &Interface {
        &self.screen.data.interface
    }

    #[track_caller]
    fn work(&mut self, label: &str, fits: impl Fn(&Role) -> bool, act: Act) {
        let id =
            self.control(&format!("{label:?}"), |node| node.label == label && fits(&node.role));
        self.screen.interface().point_at(Some(id));
        self.screen.interface().act(id, act);
    }

    #[track_caller]
    fn control(&self, what: &str, is_it: impl Fn(&Node) -> bool) -> WidgetId {
        let usable =
            || self.interface().reachable().filter(|it| it.is_focusable && it.role.is_control());
        let Some(node) = usable().find(|node| is_it(node)) else {
            let labels: Vec<_> = usable().map(|node| &node.label).collect();
            panic!(
                "there is no {what} to do that to; the controls that can be used are {labels:?}"
            );
        };
        node.id
    }

    /// Offers an event to the widgets, as a window does. True if they take it.
    pub(super) fn offer(&mut self, event: &InputEvent) -> bool {
        let interface = self.screen.interface();
        if let (InputEvent::Text(letter), Some(node)) = (event, interface.focused())
            && let Role::Field { text, .. } = &node.role
        {
            interface.act(node.id, Act::Edited(format!("{text}{letter}")));
        }
        interface.input(event, &mut Column::of(interface))
    }
}
