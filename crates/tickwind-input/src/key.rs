super::listed! {
    /// A key by its position, named for what a US keyboard has there: `W` is the key above `S` on any
    /// layout.
    Key {
        A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
        Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
        ArrowUp, ArrowDown, ArrowLeft, ArrowRight,
        Space, Enter, Escape, Tab, Backspace, Insert, Delete, Home, End, PageUp, PageDown,
        ShiftLeft, ShiftRight, ControlLeft, ControlRight, AltLeft, AltRight,
        Backquote, Minus, Equal, BracketLeft, BracketRight, Backslash, Semicolon, Quote,
        Comma, Period, Slash,
    }
}
