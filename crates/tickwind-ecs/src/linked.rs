//! Every component that the program contains, whether or not a world has met it.
//!
//! A load uses this to check and migrate the values of such types at once, and to tell a type that
//! has not been used yet from one that is gone. It is also how such a type is found by its name.

use crate::{Component, Descriptor};
use tickwind_wire::Layout;

/// What the derive records of a component.
#[derive(Clone, Copy)]
pub struct Linked {
    pub(crate) name: &'static str,
    pub(crate) id: &'static str,
    pub(crate) former_ids: &'static [&'static str],
    source_hash: u64,
    is_internal: bool,
    pub(crate) layout: fn() -> Layout,
}

impl Linked {
    /// The record of `T`.
    pub const fn of<T: Component>() -> Self {
        Self {
            name: T::NAME,
            id: T::ID,
            former_ids: T::FORMER_IDS,
            source_hash: T::SOURCE_HASH,
            is_internal: T::IS_INTERNAL,
            layout: T::layout,
        }
    }

    /// In no useful order. Several may share an id.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        #[cfg(target_family = "wasm")]
        run_constructors();
        inventory::iter::<Self>.into_iter()
    }

    /// Its [`Component::SOURCE_HASH`].
    pub fn source_hash(&self) -> u64 {
        self.source_hash
    }

    /// `None` if it is [internal](Component::IS_INTERNAL).
    pub fn descriptor(&self) -> Option<Descriptor> {
        let described = || Descriptor::new(self.name, self.id, self.former_ids, (self.layout)());
        (!self.is_internal).then(described)
    }
}

inventory::collect!(Linked);

/// Nothing runs before `main` in wasm unless the module calls this, as `inventory`'s docs explain.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "the linker's function can only be declared as foreign")]
fn run_constructors() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    static RAN: std::sync::Once = std::sync::Once::new();
    // SAFETY: the linker defines it with this signature, and leaves the calling of it to a module
    // that names it. It is called once.
    RAN.call_once(|| unsafe { __wasm_call_ctors() });
}

#[doc(hidden)]
#[macro_export]
macro_rules! link_component {
    ($kind:ty) => {
        $crate::inventory::submit!($crate::Linked::of::<$kind>());
    };
}
