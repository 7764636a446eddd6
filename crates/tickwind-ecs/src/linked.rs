//! Every component that the program contains, whether or not a world has met it.
//!
//! A load uses this to check and migrate the values of such types at once, and to tell a type that
//! has not been used yet from one that is gone. No result of a tick depends on it. On wasm the list
//! is empty, since code that runs before `main` is unreliable there.

use crate::Component;
use tickwind_wire::Layout;

/// What the derive records of a component.
#[doc(hidden)]
pub struct Linked {
    pub(crate) id: &'static str,
    pub(crate) former_ids: &'static [&'static str],
    pub(crate) source_hash: u64,
    pub(crate) layout: fn() -> Layout,
}

impl Linked {
    pub const fn of<T: Component>() -> Self {
        Self {
            id: T::ID,
            former_ids: T::FORMER_IDS,
            source_hash: T::SOURCE_HASH,
            layout: T::layout,
        }
    }

    /// In no useful order. Several may share an id.
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }
}

inventory::collect!(Linked);

/// The [`SOURCE_HASH`](Component::SOURCE_HASH) of each component that the program derives, in no
/// useful order. There are none on wasm.
pub fn source_hashes() -> impl Iterator<Item = u64> {
    Linked::all().map(|linked| linked.source_hash)
}

#[doc(hidden)]
#[macro_export]
macro_rules! link_component {
    ($kind:ty) => {
        #[cfg(not(target_family = "wasm"))]
        $crate::inventory::submit!($crate::Linked::of::<$kind>());
    };
}
