//! Changing which keys and buttons do what.

use crate::prelude::*;
use tickwind_input::Button;

/// In logical pixels.
const BUTTON_WIDTH: f32 = 130.0;
/// In the order of a [`Binding::Cross`].
const DIRECTIONS: [&str; 4] = ["forwards", "left", "back", "right"];

/// The binding for which a button is being asked.
#[derive(Clone)]
struct Asking {
    action: String,
    is_on_pad: bool,
    /// Which of its buttons.
    step: usize,
}

/// Adds a row for each action, with a button for its key and one for its gamepad's button. Pressing
/// either asks for a new one. If that is in use, the two change places.
pub fn bindings_section(frame: &mut Frame, to: &Widget) {
    let table = to.column().gap(frame.theme().gap / 2.0);
    let actions: Vec<_> = frame.bindings().iter().map(|(action, _)| action.to_owned()).collect();
    for action in actions {
        let row = table.item(&action);
        row.text(capitalised(&action)).grow().one_line();
        let bindings = [false, true].map(|is_on_pad| binding_of(frame, &action, is_on_pad));
        let is_direction = bindings.iter().flatten().any(|it| it.buttons().len() != 1);
        for (is_on_pad, binding) in [false, true].into_iter().zip(bindings) {
            // A stick has no buttons to change, and one button gives no direction.
            let is_fixed = binding.map_or(is_direction, |it| it.buttons().is_empty());
            let unbound = if is_on_pad { "No button" } else { "No key" };
            let button =
                row.button(binding.map_or(unbound.into(), |it| it.name())).width(BUTTON_WIDTH);
            if button.one_line().disabled(is_fixed).pressed() {
                *frame.state() = Some(Asking { action: action.clone(), is_on_pad, step: 0 });
            }
        }
    }
    let defaults = frame.default_bindings().clone();
    if table.button("Reset keys and buttons").disabled(*frame.bindings() == defaults).pressed() {
        *frame.bindings() = defaults;
        frame.keep_bindings();
    }
    if let Some(asking) = frame.state::<Option<Asking>>().take() {
        *frame.state() = ask(frame, asking);
    }
}

/// Gives what is still to be asked.
fn ask(frame: &mut Frame, asking: Asking) -> Option<Asking> {
    let binding = binding_of(frame, &asking.action, asking.is_on_pad);
    let old = binding.as_ref().map_or(&[][..], Binding::buttons);
    let what = if asking.is_on_pad { "a button of the gamepad" } else { "a key, or click here," };
    let way = if old.len() > 1 { format!(" {}", DIRECTIONS[asking.step]) } else { String::new() };
    let dialog = frame.ui().dialog(&capitalised(&asking.action));
    let heard = dialog.listener(&format!("Press {what} for {}{way}", asking.action)).heard();
    let is_wanted = |button: &Button| matches!(button, Button::Pad(_)) == asking.is_on_pad;
    if dialog.button("Cancel").pressed()
        || dialog.dismissed()
        || heard.is_some_and(|it| !is_wanted(&it))
    {
        return None;
    }
    let Some(new) = heard else { return Some(asking) };
    match old.get(asking.step) {
        Some(&old) => frame.bindings().swap(old, new),
        None => frame.bindings().bind(&asking.action, new),
    }
    frame.keep_bindings();
    (asking.step + 1 < old.len()).then(|| Asking { step: asking.step + 1, ..asking })
}

fn binding_of(frame: &mut Frame, action: &str, is_on_pad: bool) -> Option<Binding> {
    let (_, bindings) = frame.bindings().iter().find(|it| it.0 == action)?;
    bindings.iter().copied().find(|binding| binding.is_on_pad() == is_on_pad)
}

fn capitalised(action: &str) -> String {
    let mut letters = action.chars().map(|it| if it == '_' { ' ' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
