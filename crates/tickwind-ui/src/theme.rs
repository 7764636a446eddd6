use tickwind_view::{Color, Hud};

/// How every widget looks. Sizes are in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Theme {
    /// Of ordinary text, 16 unless set. An iPhone zooms in on a text field with less.
    pub text_size: f32,
    /// The least height of a control, 44 unless set, which is what a thumb needs.
    pub control_height: f32,
    /// Between widgets, 8 unless set. Paddings and margins are multiples of it.
    pub gap: f32,
    /// Of corners, 10 unless set.
    pub radius: f32,
    /// Of text, and of the ring round the focus.
    pub ink: Color,
    /// Behind a panel.
    pub panel: Color,
    /// Behind a dialog.
    pub dialog: Color,
    /// Over all that a dialog covers.
    pub scrim: Color,
    /// Behind a button or a slot, and of a track.
    pub control: Color,
    /// Behind the text of a field.
    pub field: Color,
    /// Of what is chosen, switched on or most likely wanted.
    pub accent: Color,
    /// Of text on the accent.
    pub on_accent: Color,
}

impl Default for Theme {
    /// Pale text on dark blue, with an orange accent.
    fn default() -> Self {
        Self {
            text_size: 16.0,
            control_height: 44.0,
            gap: 8.0,
            radius: 10.0,
            ink: Color::hex(0xf0f4f8),
            panel: Color::hex(0x101826).with_alpha(0.78),
            dialog: Color::hex(0x161f30),
            scrim: Color::hex(0x060a12).with_alpha(0.55),
            control: Color::hex(0x34425c),
            field: Color::hex(0x080d16).with_alpha(0.75),
            accent: Hud::ACCENT,
            on_accent: Color::hex(0x201404),
        }
    }
}

impl Theme {
    /// Of hints, and of text that matters less.
    pub fn faint_ink(&self) -> Color {
        self.ink.with_alpha(0.65 * self.ink.a)
    }
}
