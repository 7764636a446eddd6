//! Shows an interface in the HUD, and works it by a mouse or fingers, where there is no DOM to do that.

mod editor;
mod layout;
mod paint;
mod placement;
mod pointer;

pub use editor::{Edit, Motion};

use crate::{Act, Geometry, Interface, KeyPress, Role};
use editor::Editor;
use placement::Placement;
use pointer::Pointer;
use tickwind_input::InputEvent;
use tickwind_math::Vec2;
use tickwind_view::{Hud, Rect, Ruler};

/// Lays an [`Interface`] out, draws it, and takes the input that is meant for it.
#[derive(Default)]
pub struct Overlay {
    placement: Placement,
    pointer: Pointer,
    /// Of the text field that has the focus.
    editor: Option<Editor>,
    caret: Option<Rect>,
}

impl Overlay {
    /// Draws the widgets, after each frame has [finished](Interface::finish) describing them.
    /// `seconds` are those since the last call.
    pub fn show(
        &mut self,
        interface: &mut Interface,
        ruler: &mut dyn Ruler,
        (hud, viewport): (&mut Hud, Vec2),
        seconds: f32,
    ) {
        self.placement.update(interface, ruler, viewport);
        interface.steer(seconds, &mut self.placement);
        self.pointer.rest += seconds;
        self.editor(interface).into_iter().for_each(|editor| editor.idle += seconds);
        self.caret = self.paint(interface, ruler, hud, viewport);
    }

    /// Takes in an event. True if the game is not to get it.
    pub fn input(
        &mut self,
        interface: &mut Interface,
        ruler: &mut dyn Ruler,
        event: &InputEvent,
    ) -> bool {
        if let InputEvent::Text(letter) = event {
            self.edit(interface, Edit::Insert(letter.to_string()));
        }
        self.point(interface, ruler, event) || interface.input(event, &mut self.placement)
    }

    /// The same for a key that may be repeating.
    pub fn key(&mut self, interface: &mut Interface, press: KeyPress) -> bool {
        interface.key(press, &mut self.placement)
    }

    /// Changes the text field that has the focus, if one has.
    pub fn edit(&mut self, interface: &mut Interface, edit: Edit) {
        let Some(editor) = self.editor(interface) else { return };
        if editor.apply(edit) {
            interface.act(editor.field, Act::Edited(editor.text.clone()));
        }
    }

    /// What is selected in that field.
    pub fn selection(&mut self, interface: &Interface) -> Option<&str> {
        self.editor(interface).map(|editor| editor.selected()).filter(|text| !text.is_empty())
    }

    /// Where that field's caret was last drawn, for an input method to put its window beside.
    pub fn caret(&self) -> Option<Rect> {
        self.caret
    }

    /// Where a node is.
    pub fn rect(&self, id: crate::WidgetId) -> Option<Rect> {
        self.placement.rect(id)
    }

    /// How many times it has laid the widgets out.
    pub fn layouts(&self) -> u64 {
        self.placement.layouts
    }

    /// The editor of the field that has the focus, with any text that the game has put in it.
    fn editor(&mut self, interface: &Interface) -> Option<&mut Editor> {
        let focused = interface.focused().map(|node| (node.id, &node.role));
        let Some((id, Role::Field { text, max_chars, .. })) = focused else {
            self.editor = None;
            return None;
        };
        self.editor.take_if(|editor| editor.field != id);
        let editor = self.editor.get_or_insert_with(|| Editor::new(id, text));
        editor.follow(text, *max_chars);
        Some(editor)
    }
}
