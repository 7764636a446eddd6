//! Working the widgets by keys or a gamepad, and keeping that input from the game.

use crate::keyboard::Keyboard;
use crate::{Act, Interface, Role, WidgetId};
use tickwind_input::{Button, Devices, InputEvent, Key, PadButton, PadStick};
use tickwind_math::Vec2;
use tickwind_view::Rect;

/// A held direction of a gamepad repeats after the first of these seconds, and then after each of the second.
const REPEAT: [f32; 2] = [0.4, 0.1];
/// A stick points somewhere once it is tilted this far.
const TILT: f32 = 0.55;
/// What an arrow scrolls by, and a page key, in logical pixels.
const SCROLL_STEP: f32 = 48.0;
const PAGE_STEP: f32 = 200.0;
/// How much a pixel to the side counts against a widget, for a move up or down and for one sideways.
/// The first is small, so that going down stops at every row.
const DETOUR: [f32; 2] = [0.1, 8.0];

/// What only the one who shows the widgets knows of them.
pub trait Geometry {
    /// Where a node is, even if it is scrolled out of sight.
    fn rect(&self, id: WidgetId) -> Option<Rect>;

    /// Scrolls a node that [scrolls](crate::Layout::scrolls) down by some pixels. False if it is at that end.
    fn scroll(&mut self, id: WidgetId, pixels: f32) -> bool;
}

/// A key that has gone down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPress {
    /// Which.
    pub key: Key,
    /// Whether Shift is held.
    pub shift: bool,
    /// Whether it was already down.
    pub is_repeat: bool,
}

/// How the gamepad stands.
#[derive(Default)]
pub(crate) struct Pad {
    devices: Devices,
    /// Where it points, with +Y down, and the seconds until that repeats.
    direction: Vec2,
    wait: f32,
}

impl Interface {
    /// Takes in an event that hit no widget. True if the game is not to get it. What ends a press
    /// always goes on, so that nothing stays held.
    pub fn input(&mut self, event: &InputEvent, geometry: &mut dyn Geometry) -> bool {
        self.pad.devices.clear_changes();
        self.pad.devices.apply(event);
        let takes_keys = self.takes_keys();
        match *event {
            InputEvent::Pressed(Button::Key(key)) => {
                let shift = [Key::ShiftLeft, Key::ShiftRight].map(|it| self.pad.devices.down(it));
                self.key(KeyPress { key, shift: shift.contains(&true), is_repeat: false }, geometry)
            }
            InputEvent::Pressed(Button::Pad(button)) | InputEvent::Squeezed(button, _) => {
                let is_taken =
                    self.pad.devices.pressed(button) && self.pad_button(button, geometry);
                self.steer(0.0, geometry);
                let is_release = matches!(event, InputEvent::Squeezed(_, 0.0));
                is_taken || (takes_keys && !is_release)
            }
            InputEvent::Released(Button::Pad(_)) | InputEvent::Tilted(..) => {
                self.steer(0.0, geometry);
                takes_keys && matches!(event, InputEvent::Tilted(..))
            }
            InputEvent::Pressed(Button::Mouse(_)) | InputEvent::Touched(..) => {
                self.point_at(None);
                takes_keys
            }
            InputEvent::Text(_) | InputEvent::MouseMotion(_) | InputEvent::Wheel(_) => takes_keys,
            _ => false,
        }
    }

    /// As [`input`](Self::input), for a key that may be repeating.
    pub fn key(&mut self, press: KeyPress, geometry: &mut dyn Geometry) -> bool {
        let KeyPress { key, shift, is_repeat } = press;
        self.shows_focus = true;
        if key != Key::Escape && !is_repeat && self.hear(key.into()) {
            return true;
        }
        let is_move = matches!(key, Key::Tab | Key::ArrowUp | Key::ArrowDown | Key::Enter);
        if self.focus.is_none() && !is_repeat && self.enter(key.into(), is_move) {
            return true;
        } else if !self.takes_keys() || (Key::F1..=Key::F12).contains(&key) {
            return false;
        }
        let is_typing = self.focused().is_some_and(|node| node.role.is_field());
        match key {
            Key::Tab => self.step_focus(if shift { -1 } else { 1 }),
            Key::ArrowUp => self.go(Vec2::NEG_Y, geometry),
            Key::ArrowDown => self.go(Vec2::Y, geometry),
            Key::ArrowLeft if !is_typing => self.go(Vec2::NEG_X, geometry),
            Key::ArrowRight if !is_typing => self.go(Vec2::X, geometry),
            Key::PageUp => _ = self.scroll_around_focus(-PAGE_STEP, geometry),
            Key::PageDown => _ = self.scroll_around_focus(PAGE_STEP, geometry),
            Key::Enter if !is_repeat => self.activate(),
            Key::Space if !is_repeat && !is_typing => self.activate(),
            Key::Escape if !is_repeat => self.back_out(),
            _ => {}
        }
        true
    }

    /// Repeats a gamepad's direction while it is held. Call it in each frame, with the seconds since the last.
    pub fn steer(&mut self, seconds: f32, geometry: &mut dyn Geometry) {
        let Pad { devices, direction, wait } = &mut self.pad;
        let held = |button: PadButton| f32::from(devices.down(button));
        let cross = Vec2::new(
            held(PadButton::Right) - held(PadButton::Left),
            held(PadButton::Down) - held(PadButton::Up),
        );
        let way = cross + devices.stick(PadStick::Left) * Vec2::new(1.0, -1.0);
        let axis = if way.x.abs() > way.y.abs() { Vec2::X } else { Vec2::Y };
        let now =
            if way.dot(axis).abs() < TILT { Vec2::ZERO } else { axis * way.dot(axis).signum() };
        let is_new = std::mem::replace(direction, now) != now;
        *wait -= seconds;
        if now != Vec2::ZERO && (is_new || *wait <= 0.0) {
            *wait = REPEAT[usize::from(!is_new)];
            if self.focus.is_some() {
                self.go(now, geometry);
            } else if self.is_menu {
                (self.focus, self.shows_focus) = (self.first_control(), true);
            }
        }
    }

    fn pad_button(&mut self, button: PadButton, geometry: &mut dyn Geometry) -> bool {
        self.shows_focus = true;
        if self.hear(button.into())
            || (self.focus.is_none() && self.enter(button.into(), button == PadButton::South))
        {
            return true;
        } else if !self.takes_keys() {
            return false;
        }
        match button {
            PadButton::South => match self.focused().filter(|node| node.role.is_field()) {
                Some(node) => self.keyboard = Some(Keyboard { field: node.id, is_shifted: false }),
                None => self.activate(),
            },
            PadButton::East | PadButton::Start => self.back_out(),
            PadButton::LeftBumper => self.step_focus(-1),
            PadButton::RightBumper => self.step_focus(1),
            PadButton::LeftTrigger => _ = self.scroll_around_focus(-PAGE_STEP, geometry),
            PadButton::RightTrigger => _ = self.scroll_around_focus(PAGE_STEP, geometry),
            _ => {}
        }
        true
    }

    /// Gives a button to the listener that has the focus, if one has.
    fn hear(&mut self, button: Button) -> bool {
        let listener = self.focused().filter(|node| node.role == Role::Listener).map(|it| it.id);
        listener.inspect(|&id| self.act(id, Act::Heard(button))).is_some()
    }

    /// Brings the focus to the widgets, if this button does that.
    fn enter(&mut self, button: Button, does_in_a_menu: bool) -> bool {
        if self.entry_buttons.contains(&button) || (self.is_menu && does_in_a_menu) {
            let first = self.reachable().find(|node| node.is_focusable).map(|node| node.id);
            self.focus = if button == Key::Tab.into() { first } else { self.first_control() };
        }
        self.focus.is_some()
    }

    fn activate(&mut self) {
        if let Some(node) = self.focused() {
            self.act(node.id, if node.role.is_field() { Act::Submitted } else { Act::Pressed });
        }
    }

    /// Puts down what is carried, or else closes the dialog, or else returns to the game.
    fn back_out(&mut self) {
        match self.carried.take() {
            Some(_) => {}
            None if self.is_modal() => self.dismiss(),
            None => self.focus = None,
        }
    }

    fn step_focus(&mut self, by: isize) {
        let order: Vec<_> = self.reachable().filter(|it| it.is_focusable).map(|it| it.id).collect();
        if let Some(at) = order.iter().position(|&id| Some(id) == self.focus) {
            self.focus = Some(order[(at + order.len()).wrapping_add_signed(by) % order.len()]);
        }
    }

    /// Moves a slider, scrolls a list, or moves the focus. `way` is along one axis, with +Y down.
    fn go(&mut self, way: Vec2, geometry: &mut dyn Geometry) {
        self.shows_focus = true;
        let Some(node) = self.focused() else { return };
        let (id, pixels) = (node.id, way.y * SCROLL_STEP);
        match node.role {
            Role::Slider(it) if way.x != 0.0 => self.act(id, Act::Slid(it.value + way.x * it.step)),
            Role::List { .. } if way.y != 0.0 && geometry.scroll(id, pixels) => {}
            Role::Listener => {}
            _ => match self.neighbour(id, way, geometry) {
                Some(next) => self.focus = Some(next),
                None => _ = self.scroll_around_focus(pixels, geometry),
            },
        }
    }

    /// The nearest control in a direction. One in the same list comes first, since those that are
    /// scrolled out of sight lie over what follows the list.
    fn neighbour(&self, id: WidgetId, way: Vec2, geometry: &dyn Geometry) -> Option<WidgetId> {
        let (tree, from) = (&self.tree, geometry.rect(id)?);
        let list =
            tree.ancestors(tree.index_of(id)?).skip(1).find(|&at| tree.nodes[at].layout.scrolls);
        let side = way.perp().abs();
        let scored =
            self.reachable().filter(|it| it.is_focusable && it.id != id).filter_map(|node| {
                let to = geometry.rect(node.id)?;
                let (apart, reach) = (to.center() - from.center(), (to.size() + from.size()) / 2.0);
                let ahead = apart.dot(way) - reach.dot(way.abs());
                let aside = (apart.abs() - reach).dot(side).max(0.0);
                let cost = ahead
                    + aside * DETOUR[usize::from(way.x != 0.0)]
                    + apart.abs().dot(side) * 0.01;
                let is_outside = list.is_some_and(|list| {
                    tree.ancestors(node.parent.unwrap_or(list)).all(|at| at != list)
                });
                (ahead > -1.0).then_some((is_outside, cost, node.id))
            });
        scored.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|best| best.2)
    }

    fn scroll_around_focus(&self, pixels: f32, geometry: &mut dyn Geometry) -> bool {
        let Some(focus) = self.focus.and_then(|id| self.tree.index_of(id)) else { return false };
        let around = self.tree.ancestors(focus).map(|at| &self.tree.nodes[at]);
        around.filter(|node| node.layout.scrolls).any(|node| geometry.scroll(node.id, pixels))
    }
}
