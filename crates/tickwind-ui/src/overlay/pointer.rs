//! What a mouse or a finger does to the widgets.

use super::{Edit, Motion, Overlay};
use crate::{Act, Geometry, Interface, Role, WidgetId};
use tickwind_input::{Button, InputEvent, MouseButton};
use tickwind_math::Vec2;
use tickwind_view::Ruler;

/// A press that strays farther than this, in logical pixels, is a drag.
const SLOP: f32 = 8.0;
const PIXELS_PER_NOTCH: f32 = 60.0;
/// The seconds for which a pointer rests before a tooltip shows.
pub(super) const TOOLTIP_DELAY: f32 = 0.5;
/// A second click within these seconds selects a word.
const DOUBLE_CLICK: f32 = 0.4;
/// The width at the right of a list in which the mouse drags its scroll bar, in logical pixels.
const SCROLL_BAR_GRIP: f32 = 10.0;

#[derive(Default)]
pub(super) struct Pointer {
    /// Where the mouse or the pressing finger is.
    pub at: Option<Vec2>,
    /// Seconds since it last went to another widget, or was pressed.
    pub rest: f32,
    pub over: Option<WidgetId>,
    pub press: Option<Press>,
    /// Fingers that landed on the game, which keeps them wherever they go.
    games_fingers: Vec<u64>,
    games_buttons: Vec<Button>,
    is_captured: bool,
    last_click: Option<Vec2>,
}

#[derive(Clone, Copy)]
pub(super) struct Press {
    pub widget: WidgetId,
    pub from: Vec2,
    pub is_drag: bool,
    pub finger: Option<u64>,
    /// The node whose scroll bar it holds.
    bar: Option<WidgetId>,
}

impl Pointer {
    /// A drag belongs to where it began.
    fn is_on_widgets(&self) -> bool {
        self.press.is_some() || (self.over.is_some() && self.games_buttons.is_empty())
    }
}

impl Overlay {
    /// True if the event was a pointer's on a widget.
    pub(super) fn point(
        &mut self,
        interface: &mut Interface,
        ruler: &mut dyn Ruler,
        event: &InputEvent,
    ) -> bool {
        let finger = self.pointer.press.and_then(|press| press.finger);
        match *event {
            InputEvent::MouseCaptured(is_captured) => {
                self.pointer = Pointer { is_captured, at: self.pointer.at, ..Pointer::default() };
            }
            InputEvent::FocusLost => {
                self.pointer = Pointer {
                    is_captured: self.pointer.is_captured,
                    at: self.pointer.at,
                    ..Pointer::default()
                };
            }
            InputEvent::Touched(id, _) if self.pointer.games_fingers.contains(&id) => {}
            InputEvent::Touched(id, at) if finger == Some(id) => {
                self.move_to(interface, ruler, Some(at));
                return true;
            }
            InputEvent::Touched(id, at) => {
                let is_hit = self.placement.hit(interface.tree(), at).is_some();
                if !is_hit {
                    self.pointer.games_fingers.push(id);
                } else if finger.is_none() {
                    self.move_to(interface, ruler, Some(at));
                    self.press(interface, ruler, Some(id));
                }
                return is_hit;
            }
            InputEvent::Lifted(id) if finger == Some(id) => {
                self.release(interface);
                (self.pointer.at, self.pointer.over) = (None, None);
            }
            InputEvent::Lifted(id) => self.pointer.games_fingers.retain(|&other| other != id),
            _ if self.pointer.is_captured => {}
            InputEvent::Cursor(at) => {
                self.move_to(interface, ruler, at);
                return at.is_some() && self.pointer.is_on_widgets();
            }
            InputEvent::Pressed(button @ Button::Mouse(_)) => {
                return self.click(interface, ruler, button);
            }
            InputEvent::Released(button @ Button::Mouse(_)) => {
                self.pointer.games_buttons.retain(|&held| held != button);
                if button == MouseButton::Left.into() {
                    self.release(interface);
                }
            }
            InputEvent::MouseMotion(_) => return self.pointer.is_on_widgets(),
            InputEvent::Wheel(notches) if notches.is_finite() => {
                let Some(hit) = self.under_pointer(interface) else { return false };
                self.scroll_around(interface, hit, -notches * PIXELS_PER_NOTCH);
                return true;
            }
            _ => {}
        }
        false
    }

    fn under_pointer(&self, interface: &Interface) -> Option<usize> {
        self.placement.hit(interface.tree(), self.pointer.at?)
    }

    fn click(&mut self, interface: &mut Interface, ruler: &mut dyn Ruler, button: Button) -> bool {
        let Some(hit) = self.under_pointer(interface) else {
            self.pointer.games_buttons.push(button);
            return false;
        };
        let node = &interface.tree().nodes[hit];
        if node.role == Role::Listener {
            interface.act(node.id, Act::Heard(button));
        } else if button == MouseButton::Left.into() {
            self.press(interface, ruler, None);
        }
        true
    }

    fn press(&mut self, interface: &mut Interface, ruler: &mut dyn Ruler, finger: Option<u64>) {
        let (Some(hit), Some(from)) = (self.under_pointer(interface), self.pointer.at) else {
            return;
        };
        let (tree, placement) = (interface.tree(), &self.placement);
        let has_bar_here = |&at: &usize| {
            placement.scrolls.get(&tree.nodes[at].id).is_some_and(|scroll| scroll.most > 0.0)
                && from.x > placement.rects[at].max.x - SCROLL_BAR_GRIP
        };
        let bar = tree.ancestors(hit).find(has_bar_here).filter(|_| finger.is_none());
        let (widget, bar) = (tree.nodes[hit].id, bar.map(|at| tree.nodes[at].id));
        let is_double = self.pointer.rest < DOUBLE_CLICK
            && self.pointer.last_click.is_some_and(|last| last.distance(from) < SLOP);
        (self.pointer.rest, self.pointer.last_click) = (0.0, Some(from));
        self.pointer.press = Some(Press { widget, from, is_drag: bar.is_some(), finger, bar });
        if bar.is_some() {
            return;
        }
        interface.point_at(Some(widget));
        // A finger on a slider may yet turn out to scroll.
        if finger.is_none() {
            self.slide(interface, hit, from);
        }
        self.put_caret(interface, ruler, hit, from, false);
        if is_double {
            self.edit(interface, Edit::SelectWord);
        }
    }

    fn move_to(&mut self, interface: &mut Interface, ruler: &mut dyn Ruler, to: Option<Vec2>) {
        let before = std::mem::replace(&mut self.pointer.at, to.filter(|at| at.is_finite()));
        let over = self.under_pointer(interface).map(|at| interface.tree().nodes[at].id);
        if std::mem::replace(&mut self.pointer.over, over) != over {
            self.pointer.rest = 0.0;
        }
        let (Some(press), Some(before), Some(to)) =
            (&mut self.pointer.press, before, self.pointer.at)
        else {
            return;
        };
        press.is_drag |= to.distance(press.from) > SLOP;
        let (press, travel) = (*press, (to - press.from).abs());
        let Some(at) = interface.tree().index_of(press.widget) else { return };
        if let Some(list) = press.bar {
            let height = self.placement.rect(list).map_or(1.0, |rect| rect.size().y.max(1.0));
            let most = self.placement.scrolls.get(&list).map_or(0.0, |scroll| scroll.most);
            self.placement.scroll(list, (to.y - before.y) * (height + most) / height);
            return;
        }
        let may_scroll = press.finger.is_some() && press.is_drag;
        match interface.tree().nodes[at].role {
            Role::Slider(_) if press.finger.is_none() || (press.is_drag && travel.x > travel.y) => {
                self.slide(interface, at, to)
            }
            Role::Field { .. } if press.finger.is_none() => {
                self.put_caret(interface, ruler, at, to, true)
            }
            Role::Slot { is_filled: true, .. } => {}
            _ if may_scroll => self.scroll_around(interface, at, before.y - to.y),
            _ => {}
        }
    }

    fn release(&mut self, interface: &mut Interface) {
        let Some(press) = self.pointer.press.take().filter(|it| it.bar.is_none()) else { return };
        let (Some(hit), tree) = (self.under_pointer(interface), interface.tree()) else { return };
        let node = &tree.nodes[hit];
        let was_reading =
            press.finger.is_some() && self.pointer.rest > TOOLTIP_DELAY && !node.tooltip.is_empty();
        if node.id != press.widget {
            interface.drag(press.widget, node.id);
        } else if was_reading || (press.is_drag && press.finger.is_some()) {
        } else if tree.modal() == Some(hit) {
            interface.dismiss();
        } else if matches!(node.role, Role::Slider(_)) {
            self.slide(interface, hit, self.pointer.at.unwrap_or(press.from));
        } else if node.role.is_control() {
            interface.act(node.id, Act::Pressed);
        }
    }

    fn slide(&self, interface: &mut Interface, at: usize, to: Vec2) {
        let (node, rect) = (&interface.tree().nodes[at], self.placement.rects[at]);
        if let Role::Slider(slider) = node.role {
            interface.act(node.id, Act::Slid(slider.value_at(to.x - rect.min.x, rect.size().x)));
        }
    }

    fn put_caret(
        &mut self,
        interface: &mut Interface,
        ruler: &mut dyn Ruler,
        at: usize,
        to: Vec2,
        select: bool,
    ) {
        let node = &interface.tree().nodes[at];
        let x = to.x - self.placement.rects[at].min.x - node.layout.padding.x;
        let Some(editor) = self.editor(interface).filter(|it| it.field == node.id) else { return };
        let byte = editor.byte_at(x, &ruler.graphemes(&editor.text, node.paint.font));
        self.edit(interface, Edit::Move { to: Motion::Byte(byte), select });
    }

    fn scroll_around(&mut self, interface: &Interface, at: usize, pixels: f32) {
        let tree = interface.tree();
        if tree.ancestors(at).any(|at| self.placement.scroll(tree.nodes[at].id, pixels)) {
            self.placement.place(interface);
        }
    }
}
