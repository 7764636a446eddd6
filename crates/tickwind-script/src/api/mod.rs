//! All that a script can call.

/// Makes components of types that no game may reach by name, or collide with.
macro_rules! internal_components {
    ($($kind:ident),*) => {$(
        impl Component for $kind {
            const NAME: &'static str = stringify!($kind);
            const ID: &'static str = concat!("tickwind::", stringify!($kind));
            const IS_INTERNAL: bool = true;
        }

        tickwind_ecs::link_component!($kind);
    )*};
}

mod components;
mod frames;
mod game;
mod input;
#[cfg(not(target_arch = "wasm32"))]
mod lab;
mod mechanics;
mod messages;
mod store;
mod systems;
mod values;
mod widgets;

pub(crate) use components::copy_column;
#[cfg(target_arch = "wasm32")]
pub(crate) use game::change_game;
pub(crate) use game::take_game;
#[cfg(target_arch = "wasm32")]
pub(crate) use input::Input;

use crate::table::Function;

pub(crate) const ALL: &[&[Function]] = &[
    components::RAW,
    components::REGISTRY,
    messages::RAW,
    systems::OBSERVER,
    systems::STREAMS,
    systems::RNG,
    systems::PREDICTED,
    systems::AUTHORITY,
    mechanics::PREDICTED,
    mechanics::AUTHORITY,
    store::AUTHORITY,
    frames::FRAME,
    input::FRAME,
    widgets::FRAME,
    widgets::WIDGET,
    game::GAME,
    game::SETUP,
    values::POSE,
    values::BODY,
    values::GEOMETRY,
    values::JOINT,
    values::AXIS,
    values::WALKER,
    values::LOOK,
    values::FIGURE,
    values::SPRITE,
    values::CUE,
    values::ROUTE,
    values::NAV_AGENT,
    values::TRAVEL,
    mechanics::VEHICLE,
    mechanics::WATER,
    mechanics::SOFT_BODY,
    crate::platform::FUNCTIONS,
    #[cfg(target_arch = "wasm32")]
    crate::platform::OWN_RENDERER,
    #[cfg(not(target_arch = "wasm32"))]
    lab::SETUP,
    #[cfg(not(target_arch = "wasm32"))]
    lab::LAB,
    #[cfg(not(target_arch = "wasm32"))]
    lab::SEAT,
];
