//! Values that belong to no entity: resources and events. They are rewound, hashed and saved by
//! the same columns as components.

use crate::tick::Stamp;
use crate::{Component, Descriptor, Mut, World};
use std::cell::Ref;
use tickwind_wire::{Data, Layout, Member, Value};

/// One of a world's three stores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Components,
    Resources,
    Events,
}

impl Place {
    pub const ALL: [Self; 3] = [Self::Components, Self::Resources, Self::Events];

    /// The layout of a row here, for a type with this `layout`: its own, a [`Resource`]'s or a
    /// [`Queue`]'s. Those are not instantiated, which would add to every type's compile time.
    pub fn layout_of_row(self, layout: Layout) -> Layout {
        let tuple = |parts: Vec<Layout>| {
            let named = ["0", "1"].into_iter().zip(parts);
            Layout::record(named.map(|(name, part)| Member::new(name, &[], part)).collect())
        };
        match self {
            Self::Components => layout,
            Self::Resources => tuple(vec![layout.optional()]),
            Self::Events => tuple(vec![tuple(vec![Stamp::layout(), layout]).list()]),
        }
    }
}

/// Boxed, so that the unused rows of its page are small.
#[derive(Data)]
struct Resource<T>(Option<Box<T>>);

/// The events sent in the tick's worth of systems before the latest of them, oldest first.
#[derive(Data)]
struct Queue<T>(Vec<(Stamp, T)>);

macro_rules! wrappers {
    ($($wrapper:ident),*) => {$(
        impl<T: Component> Component for $wrapper<T> {
            const NAME: &'static str = T::NAME;
            const ID: &'static str = T::ID;
            const FORMER_IDS: &'static [&'static str] = T::FORMER_IDS;
        }

        /// A derived `clone_from` would not reuse memory, which the history relies on.
        impl<T: Clone> Clone for $wrapper<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
            fn clone_from(&mut self, source: &Self) {
                self.0.clone_from(&source.0);
            }
        }
    )*};
}

wrappers!(Resource, Queue);

const ROW: u32 = 0;

impl World {
    /// Sets the world's one `T`.
    pub fn insert_resource<T: Component>(&mut self, value: T) {
        self.resources.get_or_add(self.history > 0).insert(ROW, Resource(Some(Box::new(value))));
    }

    /// Takes the world's one `T`.
    pub fn remove_resource<T: Component>(&mut self) -> Option<T> {
        Some(*self.resources.get_mut::<Resource<T>>()?.remove(ROW)?.0?)
    }

    /// The world's one `T`.
    pub fn resource<T: Component>(&self) -> Option<Ref<'_, T>> {
        Ref::filter_map(self.resources.get::<Resource<T>>()?.get(ROW)?, |slot| slot.0.as_deref())
            .ok()
    }

    /// The same, for a caller that has no Rust type for it.
    pub fn resource_of(&self, resource: &Descriptor) -> Option<Value> {
        let row = self.resources.with_id(resource.id())?.encoded(ROW)?;
        let optional = resource.layout().clone().optional().schema().describe(&row).ok()?;
        optional.get("Some").cloned()
    }

    /// The world's one `T`, to write.
    pub fn resource_mut<T: Component>(&mut self) -> Option<Mut<'_, T>> {
        self.resources.get_mut::<Resource<T>>()?.get_mut(ROW)?.map(|slot| slot.0.as_deref_mut())
    }

    /// Sends an event, which each system sees once: later ones in this tick, and this one and
    /// earlier ones in the next.
    pub fn send<T: Component>(&self, event: T) {
        self.later().run(|world| {
            let now = world.now;
            let column = world.events.get_or_add::<Queue<T>>(world.history > 0);
            let mut queue = column.remove(ROW).unwrap_or_else(Queue::blank);
            queue.0.drain(..queue.0.partition_point(|sent| sent.0 < now.a_tick_ago()));
            queue.0.push((now, event));
            column.insert(ROW, queue);
        });
    }

    /// The events sent since the running system last began, oldest first. Between ticks, those of
    /// the tick just committed.
    pub fn events<T: Component>(&self) -> impl Iterator<Item = T> + '_ {
        let queue = self.events.get::<Queue<T>>().and_then(|column| column.get(ROW));
        let window = self.now.a_tick_ago()..self.now;
        let sent = (0..).map_while(move |at| queue.as_ref()?.0.get(at).cloned());
        sent.filter(move |sent| window.contains(&sent.0)).map(|sent| sent.1)
    }

    /// Makes `T` known as a component, a resource and an event before it is used. A
    /// [load](Self::load) then takes stored values of that name for `T`s, even if the program has
    /// other types of the name.
    pub fn register<T: Component>(&mut self) {
        self.register_component::<T>();
        self.resources.get_or_add::<Resource<T>>(self.history > 0);
        self.events.get_or_add::<Queue<T>>(self.history > 0);
    }

    /// The same, only as a component, which takes a third of the code.
    pub fn register_component<T: Component>(&mut self) {
        self.components.get_or_add::<T>(self.history > 0);
    }
}
