//! What physics games are made of. Each is a plugin on the public API of `tickwind-sim`, and keeps all its
//! state in components, so it is predicted, rewound, saved and replayed with no code of its own for that.
//!
//! | plugin | components |
//! | --- | --- |
//! | [`carrying`] | [`Carrier`] |
//! | [`vehicles`] | [`Vehicle`], [`Seats`], [`Helm`] |
//! | [`ragdolls`] | [`Ragdoll`] |
//! | [`water`] | [`Water`], [`Swimmer`], [`Propeller`] |
//! | [`breaking`] | [`Breakable`] |
//! | [`soft_bodies`] | [`SoftBody`] |
//!
//! Games use this crate through `tickwind::mechanics`, which also draws them. See `docs/mechanics.md`.

mod breaking;
mod carrying;
pub mod catalogue;
mod free_body;
mod memo;
mod ragdolls;
mod soft;
mod support;
mod vehicles;
mod water;

pub use breaking::{Break, Breakable, Cut, Explosion, Fragment, Shattered, breaking, glue};
pub use carrying::{Carrier, Carry, Holding, carrying};
pub use ragdolls::{Limbs, Ragdoll, Stance, ragdolls};
pub use soft::{Particles, Pin, SoftBody, SoftForm, SoftMesh, SoftOutline, soft_bodies};
pub use vehicles::{Dashboard, Engine, Helm, Ride, Seated, Seats, Vehicle, Wheel, vehicles};
pub use water::{Propeller, Swimmer, Water, Waves, water};

use tickwind_ecs::Component;
use tickwind_sim::{Observer, Rules};

/// How many ticks apart a server looks for components whose plugin is missing.
const CHECK_EVERY: u64 = 64;

/// Has a server say so if the game uses one of the components and has not added its plugin.
pub fn report_missing_plugins(rules: &mut Rules) {
    fn check<T: Component>(game: &Observer, plugin: &str) {
        if game.query::<&T>().iter().next().is_some() && !is_added::<T>(game.rules()) {
            game.fault_once(format!(
                "a `{}` does nothing until the game has `.with(mechanics::{plugin})`",
                T::NAME
            ));
        }
    }
    rules.before_tick::<Helm>(|game| {
        if game.tick().0 % CHECK_EVERY == 2 {
            check::<Carrier>(game, "carrying");
            check::<Vehicle>(game, "vehicles");
            check::<Ragdoll>(game, "ragdolls");
            check::<Water>(game, "water");
            check::<Breakable>(game, "breaking");
            check::<SoftBody>(game, "soft_bodies");
        }
        None
    });
}

/// Whether the plugin that replicates `T` has been added, so that adding it again does nothing.
fn is_added<T: Component>(rules: &Rules) -> bool {
    rules.shared().iter().any(|it| it.id() == T::ID)
}
