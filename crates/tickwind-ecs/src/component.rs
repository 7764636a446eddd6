use crate::{Entity, World};
use tickwind_macros::Component;
use tickwind_math::Pose;
use tickwind_wire::Data;

/// Something that an entity, or the world as a resource, can hold. Derive it.
///
/// Saves know it by its name, so a renamed one says what it was:
///
/// ```
/// # use tickwind_ecs::Component;
/// #[derive(Component, Clone)]
/// #[data(was = "Purse")]
/// struct Wallet(u32);
/// ```
pub trait Component: Data {
    /// What messages to people call the type.
    const NAME: &'static str;
    /// What files, packets and hashes know it by. No two in one world may share it. For a game's
    /// types it is the name; the engine's own begin with `tickwind::`.
    const ID: &'static str = Self::NAME;
    /// The ids under which earlier builds stored it.
    const FORMER_IDS: &'static [&'static str] = &[];
    /// A hash of the source of the crate that derives it, by which builds are told apart.
    const SOURCE_HASH: u64 = 0;
    /// Whether it is the engine's own bookkeeping, which nothing may reach by name.
    const IS_INTERNAL: bool = false;
}

impl Component for Pose {
    const NAME: &'static str = "Pose";
    const ID: &'static str = "tickwind::Pose";
}

crate::link_component!(Pose);

/// Makes an entity the child of another, with which it is despawned. See [`World::children`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// A name by which to find entities. Many may share one. See [`World::tagged`].
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Tag(pub String);

impl Tag {
    /// The tag with this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

/// One component, or a tuple of bundles.
pub trait Bundle: Send + 'static {
    /// Gives each component to `entity`.
    fn insert_into(self, world: &mut World, entity: Entity);
}

impl<T: Component> Bundle for T {
    fn insert_into(self, world: &mut World, entity: Entity) {
        world.insert_one(entity, self);
    }
}

macro_rules! bundles {
    () => {
        impl Bundle for () {
            fn insert_into(self, _: &mut World, _: Entity) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case, reason = "each value is named for its type")]
        impl<$first: Bundle, $($rest: Bundle),*> Bundle for ($first, $($rest,)*) {
            fn insert_into(self, world: &mut World, entity: Entity) {
                let ($first, $($rest,)*) = self;
                $first.insert_into(world, entity);
                $($rest.insert_into(world, entity);)*
            }
        }
        bundles!($($rest)*);
    };
}

bundles!(A B C D E F G H I J K L);
