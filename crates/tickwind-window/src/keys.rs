use tickwind_input::Key;
use winit::keyboard::KeyCode;

/// The [`Key`] at a position that winit names, if there is one.
pub(crate) fn key_at(code: KeyCode) -> Option<Key> {
    macro_rules! table {
        ($($letter_code:ident $letter:ident)*; $($same:ident)*) => {
            match code {
                $(KeyCode::$letter_code => Some(Key::$letter),)*
                $(KeyCode::$same => Some(Key::$same),)*
                _ => None,
            }
        };
    }
    table! {
        KeyA A KeyB B KeyC C KeyD D KeyE E KeyF F KeyG G KeyH H KeyI I KeyJ J KeyK K KeyL L KeyM M
        KeyN N KeyO O KeyP P KeyQ Q KeyR R KeyS S KeyT T KeyU U KeyV V KeyW W KeyX X KeyY Y KeyZ Z;
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowUp ArrowDown ArrowLeft ArrowRight
        Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight
        Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote
        Comma Period Slash
    }
}

/// The [`Key`] with a name, such as `A` or `ArrowUp`.
pub(crate) fn named(name: &str) -> Option<Key> {
    Key::ALL.iter().copied().find(|key| format!("{key:?}") == name)
}
