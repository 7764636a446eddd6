//! What an athlete can do, and how well.

use tickwind_ecs::Component;
use tickwind_wire::Data;

/// How an [`Athlete`](crate::Athlete) moves. The default has every ability; set one to `None` to
/// take it away. Lengths are in metres, speeds in m/s and accelerations in m/s².
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Abilities {
    /// On foot. 6 unless set.
    pub speed: f32,
    /// How quickly it gets to the speed that it wants on the ground. 60 unless set.
    pub acceleration: f32,
    /// How quickly it can change course in the air. 15 unless set; 0 is not at all.
    pub air_control: f32,
    /// Its speed while sprinting. 9 unless set.
    pub sprint: Option<f32>,
    /// Ducking.
    pub crouch: Option<Crouch>,
    /// Leaving the ground.
    pub jump: Option<Jump>,
    /// Ducking at speed. It needs `crouch`.
    pub slide: Option<Slide>,
    /// Pulling itself onto a ledge that it jumps at.
    pub mantle: Option<Mantle>,
    /// The highest ledge, over its feet, that it catches and hangs from. 2.1 unless set.
    pub ledge_grab: Option<f32>,
    /// Running along a wall that it jumps beside.
    pub wall_run: Option<WallRun>,
    /// Jumping off a wall. It cannot use one wall twice running.
    pub wall_jump: Option<WallJump>,
}

impl Default for Abilities {
    fn default() -> Self {
        Self {
            speed: 6.0,
            acceleration: 60.0,
            air_control: 15.0,
            sprint: Some(9.0),
            crouch: Some(Crouch::default()),
            jump: Some(Jump::default()),
            slide: Some(Slide::default()),
            mantle: Some(Mantle::default()),
            ledge_grab: Some(2.1),
            wall_run: Some(WallRun::default()),
            wall_jump: Some(WallJump::default()),
        }
    }
}

impl Abilities {
    /// Changes any field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

/// Declares a settings struct, with each field's default beside it and in its documentation.
macro_rules! tuning {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $value:literal,)* }) => {
        $(#[$doc])*
        #[derive(Data, Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$about])* #[doc = concat!(stringify!($value), " unless set.")] pub $field: f32,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $value,)* }
            }
        }
    };
}

tuning! {
    /// See [`Abilities::crouch`].
    Crouch {
        /// From feet to crown, and at least twice the character's radius.
        height: 1.0,
        /// On foot.
        speed: 2.5,
    }
}

tuning! {
    /// See [`Abilities::jump`].
    Jump {
        /// Upwards.
        speed: 5.6,
        /// For how many seconds after walking off an edge it can still jump.
        coyote_time: 0.12,
        /// How many seconds before landing a press still counts.
        buffer: 0.12,
    }
}

tuning! {
    /// See [`Abilities::slide`].
    Slide {
        /// The least speed from which it starts.
        min_speed: 7.5,
        /// How much faster than a sprint it starts.
        boost: 1.5,
        /// How quickly it slows on the level.
        friction: 6.0,
    }
}

tuning! {
    /// See [`Abilities::mantle`].
    Mantle {
        /// The highest ledge, over its feet.
        height: 1.2,
        /// How fast it climbs.
        speed: 4.0,
    }
}

tuning! {
    /// See [`Abilities::wall_run`].
    WallRun {
        /// The least speed along the wall.
        min_speed: 6.5,
        /// For how many seconds it can keep it up.
        seconds: 1.5,
        /// The share of gravity that it feels meanwhile.
        gravity: 0.2,
    }
}

tuning! {
    /// See [`Abilities::wall_jump`].
    WallJump {
        /// Away from the wall.
        push: 5.0,
        /// Upwards.
        lift: 5.6,
    }
}
