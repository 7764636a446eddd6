//! Named actions, and what the player has to press for each.

use super::{Button, Devices, Key, PadButton, PadStick};
use std::collections::BTreeMap;
use std::fmt;
use tickwind_math::{Vec2, vec2};

/// One way to do an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// A key, or a button of the mouse or a gamepad.
    Button(Button),
    /// Four buttons that give a direction: up, left, down and right.
    Cross([Button; 4]),
    /// A stick, which gives a direction.
    Stick(PadStick),
}

impl Binding {
    /// W, A, S and D.
    pub const WASD: Self = Self::keys([Key::W, Key::A, Key::S, Key::D]);
    /// The arrow keys.
    pub const ARROWS: Self =
        Self::keys([Key::ArrowUp, Key::ArrowLeft, Key::ArrowDown, Key::ArrowRight]);
    /// A gamepad's cross.
    pub const DPAD: Self = Self::Cross([
        Button::Pad(PadButton::Up),
        Button::Pad(PadButton::Left),
        Button::Pad(PadButton::Down),
        Button::Pad(PadButton::Right),
    ]);

    const fn keys([a, b, c, d]: [Key; 4]) -> Self {
        Self::Cross([Button::Key(a), Button::Key(b), Button::Key(c), Button::Key(d)])
    }

    /// What a player would call it, such as `Left Trigger` or `WASD`.
    pub fn name(&self) -> String {
        let words = |button: &Button| {
            let name = button.to_string();
            let short = ["Pad", "Digit", "Arrow"].iter().find_map(|it| name.strip_prefix(it));
            let letters = short.unwrap_or(&name).chars();
            let spaced = letters.flat_map(|it| [it.is_uppercase().then_some(' '), Some(it)]);
            spaced.flatten().collect::<String>().trim_start().to_owned()
        };
        let names: Vec<_> = self.buttons().iter().map(words).collect();
        match *self {
            Self::ARROWS => "Arrows".into(),
            Self::DPAD => "Cross".into(),
            Self::Stick(stick) => format!("{stick:?} Stick"),
            _ => names.join(if names.iter().all(|name| name.len() == 1) { "" } else { "/" }),
        }
    }

    /// Its buttons. A stick has none.
    pub fn buttons(&self) -> &[Button] {
        match self {
            Self::Button(button) => std::slice::from_ref(button),
            Self::Cross(buttons) => buttons,
            Self::Stick(_) => &[],
        }
    }

    /// Whether it is on a gamepad, and not on the keyboard or the mouse.
    pub fn is_on_pad(&self) -> bool {
        self.buttons().iter().all(|button| matches!(button, Button::Pad(_)))
    }

    fn direction(&self, devices: &Devices) -> Vec2 {
        match *self {
            Self::Button(_) => Vec2::ZERO,
            Self::Cross([up, left, down, right]) => {
                vec2(devices.axis(left, right), devices.axis(down, up))
            }
            Self::Stick(stick) => devices.stick(stick),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let button = |name| Button::all().find(|button| button.to_string() == name);
        match text.split('/').map(button).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[button]) => Some(Self::Button(button)),
            Some(&[up, left, down, right]) => Some(Self::Cross([up, left, down, right])),
            _ => PadStick::ALL.iter().map(|&it| Self::Stick(it)).find(|it| it.to_string() == text),
        }
    }
}

impl<T: Into<Button>> From<T> for Binding {
    fn from(button: T) -> Self {
        Self::Button(button.into())
    }
}

impl From<PadStick> for Binding {
    fn from(stick: PadStick) -> Self {
        Self::Stick(stick)
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Button(button) => button.fmt(f),
            Self::Cross([up, left, down, right]) => write!(f, "{up}/{left}/{down}/{right}"),
            Self::Stick(stick) => write!(f, "Stick{stick:?}"),
        }
    }
}

/// How an action stands, over all its bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// Whether a button of it is held, or was tapped since the last read.
    pub down: bool,
    /// Whether one went down since the last read.
    pub pressed: bool,
    /// Whether the last that was held came up since the last read.
    pub released: bool,
    /// From 0 to 1: how far a trigger is squeezed, or 1 for any other button.
    pub pressure: f32,
    /// Where its sticks and crosses point, with +Y up or forwards. It is never longer than 1.
    pub direction: Vec2,
}

/// A game's actions by name, each with its bindings. Printed, it is text that [`load`](Self::load)
/// reads, with a line such as `jump = Space, PadSouth` for each action.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings(BTreeMap<String, Vec<Binding>>);

impl Bindings {
    /// Adds one more way to do an action, which is made if it is new.
    pub fn bind(&mut self, action: &str, binding: impl Into<Binding>) {
        let (bindings, binding) = (self.0.entry(action.into()).or_default(), binding.into());
        bindings.retain(|known| *known != binding);
        bindings.push(binding);
    }

    /// Puts `binding` in place of those of the action that are on the same device: the keyboard
    /// and mouse, or the gamepad.
    pub fn rebind(&mut self, action: &str, binding: impl Into<Binding>) {
        let (bindings, binding) = (self.0.entry(action.into()).or_default(), binding.into());
        bindings.retain(|known| known.is_on_pad() != binding.is_on_pad());
        bindings.insert(0, binding);
    }

    /// Has two buttons change places in every action, so that giving one a button which is in use
    /// leaves no other without.
    pub fn swap(&mut self, a: Button, b: Button) {
        let buttons = self.0.values_mut().flatten().flat_map(|binding| match binding {
            Binding::Button(button) => std::slice::from_mut(button),
            Binding::Cross(buttons) => buttons,
            Binding::Stick(_) => &mut [],
        });
        for button in buttons.filter(|button| [a, b].contains(button)) {
            *button = if *button == a { b } else { a };
        }
    }

    /// Each action's name and bindings, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Binding])> {
        self.0.iter().map(|(name, bindings)| (name.as_str(), bindings.as_slice()))
    }

    /// How an action stands, or `None` if there is none of that name.
    pub fn read(&self, action: &str, devices: &Devices) -> Option<Action> {
        let bindings = self.0.get(action)?;
        let buttons = || bindings.iter().flat_map(Binding::buttons).copied();
        let directions = bindings.iter().map(|binding| binding.direction(devices));
        Some(Action {
            down: buttons().any(|button| devices.down(button)),
            pressed: buttons().any(|button| devices.pressed(button)),
            released: buttons().any(|button| devices.released(button))
                && !buttons().any(|button| devices.is_held(button)),
            pressure: buttons().map(|button| devices.pressure(button)).fold(0.0, f32::max),
            direction: directions.sum::<Vec2>().clamp_length_max(1.0),
        })
    }

    /// Takes the bindings of each action that `text` names. Lines for actions that the game does
    /// not have are passed over, so a player's file outlives an update.
    ///
    /// # Errors
    /// A line cannot be read. Nothing is changed then.
    pub fn load(&mut self, text: &str) -> Result<(), BindingsError> {
        let mut loaded = self.clone();
        for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let error = |cause| BindingsError { line, cause };
            let (action, list) =
                text.rsplit_once('=').ok_or_else(|| error("it has no `=`".into()))?;
            let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
            let parse = |name| {
                Binding::parse(name).ok_or_else(|| error(format!("{name:?} is no key or button")))
            };
            let bindings = names.map(parse).collect::<Result<_, _>>()?;
            if let Some(known) = loaded.0.get_mut(action.trim()) {
                *known = bindings;
            }
        }
        *self = loaded;
        Ok(())
    }
}

impl fmt::Display for Bindings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(action, bindings)| {
            let names: Vec<_> = bindings.iter().map(Binding::to_string).collect();
            writeln!(f, "{action} = {}", names.join(", "))
        })
    }
}

/// Why saved [`Bindings`] cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the bindings: {cause}")]
pub struct BindingsError {
    line: usize,
    cause: String,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent::{self, Pressed, Released, Tilted};
    use crate::MouseButton;

    fn bindings() -> Bindings {
        let mut bindings = Bindings::default();
        bindings.bind("jump", Key::Space);
        bindings.bind("jump", PadButton::South);
        bindings.bind("walk", Binding::WASD);
        bindings.bind("walk", PadStick::Left);
        bindings
    }

    fn after(bindings: &Bindings, action: &str, events: &[InputEvent]) -> Action {
        let mut devices = Devices::default();
        events.iter().for_each(|event| devices.apply(event));
        bindings.read(action, &devices).unwrap()
    }

    #[test]
    fn an_action_is_released_only_with_its_last_button() {
        let (space, south) = (Key::Space.into(), PadButton::South.into());
        let events = [Pressed(space), Pressed(south), Released(space), Released(south)];
        assert!(!after(&bindings(), "jump", &events[..3]).released);
        assert!(after(&bindings(), "jump", &events).released);
    }

    #[test]
    fn keys_and_a_stick_together_go_no_faster_than_one() {
        let events = [Pressed(Key::W.into()), Tilted(PadStick::Left, Vec2::X)];
        let direction = after(&bindings(), "walk", &events).direction;
        assert!(direction.abs_diff_eq(Vec2::ONE.normalize(), 1e-6));
    }

    #[test]
    fn rebinding_a_key_keeps_the_pad_and_survives_being_saved() {
        let mut changed = bindings();
        changed.rebind("jump", MouseButton::Right);
        assert!(!after(&changed, "jump", &[Pressed(Key::Space.into())]).down);
        let saved = changed.to_string();
        assert_eq!(saved, "jump = MouseRight, PadSouth\nwalk = W/A/S/D, StickLeft\n");
        let mut loaded = bindings();
        loaded.load(&format!("{saved}retired = Q")).unwrap();
        assert_eq!(loaded, changed);
    }

    #[test]
    fn a_bad_line_is_named_and_changes_nothing() {
        let mut loaded = bindings();
        let error = loaded.load("jump = Q\n\nwalk = W/A").unwrap_err();
        assert_eq!(error.to_string(), "line 3 of the bindings: \"W/A\" is no key or button");
        assert_eq!(loaded, bindings());
    }
}
