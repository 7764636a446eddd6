//! What lasts between frames: the tree that is shown, the focus, and what the player has done.

use crate::draft::Draft;
use crate::keyboard::Keyboard;
use crate::navigation::Pad;
use crate::{Node, Place, Role, Theme, Tree, Ui, WidgetId};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;
use tickwind_input::Button;
use tickwind_math::{DVec3, Vec2};

/// Something that the player did to a widget.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// Clicked it, tapped it, or worked it by a key or a gamepad.
    Pressed,
    /// Moved a slider to about this value.
    Slid(f32),
    /// Left this text in a field.
    Edited(String),
    /// Pressed Enter in a field.
    Submitted,
    /// Asked for a dialog to close.
    Dismissed,
    /// Moved what was in the slot with this number to this one.
    Dropped(usize),
    /// Pressed this while a listener had the focus.
    Heard(Button),
}

/// One screen's widgets.
#[derive(Default)]
pub struct Interface {
    pub(crate) draft: Rc<RefCell<Draft>>,
    pub(crate) tree: Tree,
    revision: u64,
    pins: Vec<Option<Vec2>>,
    pub(crate) focus: Option<WidgetId>,
    /// Whether a key or a gamepad, and not a pointer, was the last to be used on a widget.
    pub(crate) shows_focus: bool,
    /// Each open dialog, with where the focus was before it.
    dialogs: Vec<(WidgetId, Option<WidgetId>)>,
    pub(crate) carried: Option<WidgetId>,
    pub(crate) pad: Pad,
    pub(crate) keyboard: Option<Keyboard>,
    /// The field whose keyboard is in the tree that is shown.
    typed_in: Option<WidgetId>,
    /// Set while there is no game behind the widgets, so that keys and gamepads always work them.
    pub is_menu: bool,
    /// What takes the focus from the game to the first widget.
    pub entry_buttons: Vec<Button>,
    /// How much of the bottom left and right corners panels keep clear of.
    pub reserved: [Vec2; 2],
    /// The size of the screen, in logical pixels.
    pub viewport: Vec2,
}

impl Interface {
    /// Where the next frame's widgets are described.
    pub fn ui<'a>(&self) -> Ui<'a> {
        let mut draft = self.draft.borrow_mut();
        // To the game, a field keeps the focus while the keyboard on the screen types in it.
        let behind_keyboard = self.keyboard.map(|keyboard| keyboard.field).or(self.typed_in);
        (draft.focus, draft.carried) = (behind_keyboard.or(self.focus), self.carried);
        Ui { draft: self.draft.clone(), frame: PhantomData }
    }

    /// How widgets look.
    pub fn theme(&self) -> Theme {
        self.draft.borrow().tree.theme
    }

    /// Sets that, for the widgets that are described from now on.
    pub fn set_theme(&mut self, theme: Theme) {
        self.draft.borrow_mut().tree.theme = theme;
    }

    /// Ends a frame, whose widgets are now the ones shown. `project` says where a point of the world
    /// is on the screen.
    pub fn finish(&mut self, project: impl Fn(DVec3) -> Option<Vec2>) {
        self.typed_in = self.keyboard.map(|keyboard| keyboard.field);
        self.describe_keyboard();
        let mut draft = self.draft.borrow_mut();
        let (tree, wanted_focus) =
            (draft.take(self.reserved, self.viewport), draft.wanted_focus.take());
        let on_screen = |point| project(point).map(Vec2::round).filter(|at| at.is_finite());
        self.pins = draft.points.drain(..).map(on_screen).collect();
        drop(draft);

        let seat = self.focus.and_then(|id| self.seat_of(id));
        if tree != self.tree {
            (self.tree, self.revision) = (tree, self.revision + 1);
        }
        self.follow_dialogs();
        self.focus = wanted_focus.map_or(self.focus, |wanted| self.first_within(wanted?));
        self.mend_focus(seat);
        self.carried = self.carried.filter(|&id| self.usable(id).is_some());
    }

    fn first_within(&self, id: WidgetId) -> Option<WidgetId> {
        let mut inside =
            self.tree.descendants(self.tree.index_of(id)?).map(|at| &self.tree.nodes[at]);
        inside.find(|node| node.is_focusable).map(|node| node.id)
    }

    /// A dialog that opens takes the focus, and gives it back when it closes.
    fn follow_dialogs(&mut self) {
        let modals = self.tree.layers.iter().filter(|layer| layer.place == Place::Modal);
        let open: Vec<_> = modals.map(|layer| self.tree.nodes[layer.root].id).collect();
        let kept = self.dialogs.iter().zip(&open).take_while(|(old, new)| old.0 == **new).count();
        if let Some((_, before)) = self.dialogs.drain(kept..).next() {
            self.focus = before;
        }
        for &dialog in &open[kept..] {
            self.dialogs.push((dialog, self.focus.take()));
        }
    }

    /// If the focus is on something that has gone, it goes to what has taken its place, such as the
    /// same button with another label.
    fn mend_focus(&mut self, seat: Option<(WidgetId, usize)>) {
        if self.focus.is_some_and(|id| self.usable(id).is_none()) {
            let successor = seat.and_then(|(parent, place)| {
                let child = *self.tree.nodes[self.tree.index_of(parent)?].children.get(place)?;
                Some(self.usable(self.tree.nodes[child].id)?.id)
            });
            self.focus = successor;
        }
        if self.focus.is_none() && self.is_modal() {
            self.focus = self.first_control();
        }
    }

    /// Its parent, and its place among that one's children.
    fn seat_of(&self, id: WidgetId) -> Option<(WidgetId, usize)> {
        let at = self.tree.index_of(id)?;
        let parent = &self.tree.nodes[self.tree.nodes[at].parent?];
        Some((parent.id, parent.children.iter().position(|&child| child == at)?))
    }

    /// The primary button, or else the first that is no text field, since that would raise a phone's keyboard.
    pub(crate) fn first_control(&self) -> Option<WidgetId> {
        let rank =
            |node: &&Node| (node.role != Role::Button { is_primary: true }, node.role.is_field());
        self.reachable().filter(|node| node.is_focusable).min_by_key(rank).map(|node| node.id)
    }

    /// The widgets of the last frame.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Goes up whenever the [`tree`](Self::tree) changes. While it stands, there is nothing to lay out.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Where each [pinned](Place::Pinned) layer stands, unless it is hidden. These are apart from the
    /// tree, so that moving one lays nothing out.
    pub fn pins(&self) -> &[Option<Vec2>] {
        &self.pins
    }

    /// The nodes that are shown and behind no dialog, in the order of reading.
    pub fn reachable(&self) -> impl Iterator<Item = &Node> {
        let modal = self.tree.modal();
        let layers = self.tree.layers.iter().filter(move |layer| match (modal, layer.place) {
            (Some(modal), _) => layer.root == modal,
            (_, Place::Pinned(pin)) => self.pins[pin].is_some(),
            _ => true,
        });
        layers.flat_map(|layer| self.tree.descendants(layer.root)).map(|at| &self.tree.nodes[at])
    }

    /// The first [reachable](Self::reachable) control with this label, or else the first such node of any kind.
    pub fn find(&self, label: &str) -> Option<&Node> {
        self.reachable()
            .filter(|node| node.label == label)
            .min_by_key(|node| !node.role.is_control())
    }

    pub(crate) fn usable(&self, id: WidgetId) -> Option<&Node> {
        self.reachable().find(|node| node.id == id).filter(|node| node.is_focusable)
    }

    /// The node that keys go to.
    pub fn focused(&self) -> Option<&Node> {
        Some(&self.tree.nodes[self.tree.index_of(self.focus?)?])
    }

    /// Whether the focus is to be drawn. It is not after a click or a tap, except on a text field.
    pub fn shows_focus(&self) -> bool {
        self.focused().is_some_and(|node| self.shows_focus || node.role.is_field())
    }

    /// The slot whose contents have been picked up.
    pub fn carried(&self) -> Option<WidgetId> {
        self.carried
    }

    /// Whether a dialog is open.
    pub fn is_modal(&self) -> bool {
        self.tree.modal().is_some()
    }

    /// Whether keys and gamepads go to the widgets, and not to the game.
    pub fn takes_keys(&self) -> bool {
        self.focus.is_some() || self.is_modal()
    }

    /// Says that a pointer has gone down on a control, or with `None` on anything else. During play
    /// only a text field takes the focus by that, so that a click on a button leaves the keys to the game.
    pub fn point_at(&mut self, id: Option<WidgetId>) {
        let is_captive = self.is_menu || self.is_modal();
        // A list beside the field that is being typed in, such as a chat's, is scrolled without leaving.
        let takes_it = |it: &&Node| {
            is_captive || it.role.is_field() || (self.focus.is_some() && !it.role.is_control())
        };
        let node = id.and_then(|id| self.usable(id)).filter(takes_it);
        let fallback = || self.focused().filter(|it| self.is_modal() && !it.role.is_field());
        self.focus = node.or_else(fallback).map(|node| node.id);
        self.shows_focus = false;
    }

    /// Takes in something that the player did to a widget, for the next frame to read. It is passed
    /// over if that widget has gone, is disabled or is behind a dialog.
    pub fn act(&mut self, id: WidgetId, mut act: Act) {
        let is_dialog = |node: &Node| node.id == id && node.role == Role::Dialog;
        let is_usable = self.usable(id).is_some() || self.reachable().any(is_dialog);
        let Some(at) = self.tree.index_of(id).filter(|_| is_usable) else { return };
        // The shown tree takes a new value at once, so that a second key before the next frame builds on it.
        match (&mut self.tree.nodes[at].role, &mut act) {
            (Role::Field { text, max_chars, .. }, Act::Edited(edited)) => {
                *edited = edited.chars().filter(|it| !it.is_control()).take(*max_chars).collect();
                text.clone_from(edited);
                self.revision += 1;
            }
            (Role::Slider(slider), Act::Slid(value)) => {
                if slider.snap(*value) == slider.value {
                    return;
                }
                slider.value = slider.snap(*value);
                self.revision += 1;
            }
            (&mut Role::Slot { is_filled, .. }, Act::Pressed) => match self.carried.take() {
                Some(from) => return self.drag(from, id),
                None => self.carried = is_filled.then_some(id),
            },
            _ => {}
        }
        self.draft.borrow_mut().queue(id, act);
    }

    /// Says that the player has dragged from one widget to another. It counts between two slots, of
    /// which the first holds something.
    pub fn drag(&mut self, from: WidgetId, to: WidgetId) {
        self.carried = None;
        let [source, target] = [from, to].map(|id| self.usable(id).map(|node| &node.role));
        if let (Some(&Role::Slot { number, is_filled: true }), Some(Role::Slot { .. })) =
            (source, target)
            && from != to
        {
            self.act(to, Act::Dropped(number));
        }
    }

    /// Asks the dialog that is in front to close.
    pub fn dismiss(&mut self) {
        let dialog = self.reachable().find(|node| node.role == Role::Dialog).map(|node| node.id);
        dialog.into_iter().for_each(|id| self.act(id, Act::Dismissed));
    }
}
