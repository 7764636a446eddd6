use tickwind_math::Vec2;

/// A worn stick rests this far from its centre, as a share of its reach.
const DEAD_ZONE: f32 = 0.15;

super::listed! {
    /// A button of a gamepad, by its position: `South` is A on an Xbox pad and the cross on a
    /// PlayStation's. The first sixteen of a browser's standard gamepad are in this order.
    PadButton {
        South, East, West, North, LeftBumper, RightBumper, LeftTrigger, RightTrigger,
        Select, Start, LeftThumb, RightThumb, Up, Down, Left, Right,
    }
}

super::listed! {
    /// A stick of a gamepad, or one drawn on a touch screen.
    PadStick { Left, Right }
}

/// Nothing within the dead zone, and from there evenly up to a length of 1.
pub(super) fn without_dead_zone(tilt: Vec2) -> Vec2 {
    tilt.normalize_or_zero() * ((tilt.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}
