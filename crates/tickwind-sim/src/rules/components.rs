//! What a game says of its types: which is the input, and how each is replicated, blended and stored.

use super::Rules;
use crate::blend::BlendRule;
use crate::share::{Shared, SharedDeclared};
use crate::{Audience, Declaration, ProfilePart, Rate, Registry, Share, SharedType};
use std::marker::PhantomData;
use tickwind_ecs::{Component, Descriptor, Entity, Linked, World};
use tickwind_math::{Digest, Pose};
use tickwind_wire::{Bytes, unpack};

pub(super) struct Registration {
    linked: Linked,
    add_to: fn(&mut World),
}

type InputWriter = Box<dyn Fn(&mut World, Entity, Option<&[u8]>) + Send + Sync>;
type InputCheck = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

pub(crate) struct InputType {
    pub apply: InputWriter,
    pub(super) accepts: InputCheck,
}

impl Rules {
    /// Makes `T` the input: a component of each player's entity, set by that player every tick.
    /// No other client is told of it, unless it is [shared](Self::share) with a wider audience.
    pub fn input<T: Component + Default>(&mut self) {
        if !self.is_shared(T::ID) {
            self.share::<T>(Share::to(Audience::PredictingOwner));
        }
        self.input = InputType {
            accepts: Box::new(|bytes| unpack::<T>(bytes).is_ok()),
            apply: Box::new(|world, player, bytes| {
                let input = bytes.and_then(|bytes| unpack::<T>(bytes).ok()).unwrap_or_default();
                match world.get_mut::<T>(player) {
                    Some(mut held) => held.set(input),
                    None => _ = world.insert(player, input),
                }
            }),
        };
    }

    /// The same for a [declared](Self::declare) component. `unpack` gives the exact encoding of what a player has
    /// sent, or `None` if that is no such value.
    pub fn declared_input(
        &mut self,
        component: &Descriptor,
        unpack: impl Fn(&[u8]) -> Option<Bytes> + Clone + Send + Sync + 'static,
    ) {
        if !self.is_shared(component.id()) {
            self.share_declared(component, Share::to(Audience::PredictingOwner));
        }
        let (component, check) = (component.clone(), unpack.clone());
        let initial = component.layout().default_bytes();
        self.input = InputType {
            accepts: Box::new(move |bytes| check(bytes).is_some()),
            apply: Box::new(move |world, player, bytes| {
                let input = bytes.and_then(&unpack).unwrap_or_else(|| initial.clone());
                _ = world.set_encoded(player, &component, Some(&input));
            }),
        };
    }

    /// As [`share`](Self::share), for a [declared](Self::declare) component.
    pub fn share_declared(&mut self, component: &Descriptor, share: Share) {
        self.add_shared(Box::new(SharedDeclared(share, component.clone())));
        self.registry.take();
    }

    /// As [`profile`](Self::profile), for a [declared](Self::declare) component.
    pub fn profile_declared(&mut self, component: &Descriptor) {
        self.add_to_profile(component.clone(), component.layout().default_bytes());
    }

    /// Replicates `T`, or changes how it is replicated.
    ///
    /// # Panics
    /// If that makes more than [`MAX_SHARED`](Self::MAX_SHARED), or if `share` sets a rate for
    /// [predictors](crate::Audience::Predictors).
    pub fn share<T: Component>(&mut self, share: Share) {
        self.register_component::<T>();
        self.sources.insert(T::SOURCE_HASH);
        self.add_shared(Box::new(Shared::<T>(share, PhantomData)));
    }

    fn add_shared(&mut self, new: Box<dyn SharedType>) {
        assert!(
            !new.share().audience.is_for_prediction() || new.share().rate == Rate::OnChange,
            "`{}` cannot have a rate: predictors are sent it whenever they need correcting",
            new.name()
        );
        self.shared.retain(|shared| shared.id() != new.id());
        let most = Self::MAX_SHARED;
        assert!(self.shared.len() < most, "at most {most} components can be replicated");
        let at = self.shared.partition_point(|it| (it.name(), it.id()) < (new.name(), new.id()));
        self.shared.insert(at, new);
    }

    pub(crate) fn is_shared(&self, id: &str) -> bool {
        self.shared.iter().any(|shared| shared.id() == id)
    }

    /// Adds a component that has no Rust type. It is read and written [by name](Self::registry).
    ///
    /// # Panics
    /// If another has been declared or registered under its name, or as [`share`](Self::share) does.
    pub fn declare(&mut self, declaration: Declaration) {
        let (is_in_profile, (component, share)) = (declaration.is_in_profile, declaration.finish());
        self.declare_described(&component);
        share.inspect(|&share| self.share_declared(&component, share));
        if is_in_profile {
            self.profile_declared(&component);
        }
    }

    /// The same for one that stays on the server, and has any layout.
    ///
    /// # Panics
    /// If another has been declared or registered under its name.
    pub fn declare_described(&mut self, component: &Descriptor) {
        let registered = self.registered.iter().filter_map(|it| it.linked.descriptor());
        let is_taken = registered.chain(self.declared.clone()).any(|it| it.id() == component.id());
        assert!(!is_taken, "two components are named `{}`; rename one", component.name());
        self.declared.push(component.clone());
        self.registry.take();
    }

    /// Makes `T` part of each player's profile. The player's entity has it from before `on_join`: as
    /// the host has kept it, or else its default.
    pub fn profile<T: Component + Default>(&mut self) {
        self.register_component::<T>();
        let component = Descriptor::new(T::NAME, T::ID, T::FORMER_IDS, T::layout());
        self.add_to_profile(component, Bytes::encoded(&T::default()));
    }

    fn add_to_profile(&mut self, component: Descriptor, initial: Bytes) {
        self.profile.retain(|part| part.component.id() != component.id());
        self.profile.push(ProfilePart { component, initial });
    }

    /// What a profile is made of.
    pub fn profile_parts(&self) -> &[ProfilePart] {
        &self.profile
    }

    /// The component that files and orders know by this id.
    pub(crate) fn component_with_id(&self, id: &str) -> Option<&Descriptor> {
        self.registry().find(id).ok().map(|it| &it.descriptor)
    }

    /// Whether stored values of the type with this id are [meant to go](Self::drop_saved).
    pub fn drops(&self, id: &str) -> bool {
        self.dropped.iter().any(|name| name == id)
    }

    /// Every component by name.
    pub fn registry(&self) -> &Registry {
        self.registry.get_or_init(|| {
            let registered = self.registered.iter().filter_map(|it| it.linked.descriptor());
            Registry::new(registered.chain(self.declared.clone()), self)
        })
    }

    /// Makes the components known to a new world.
    pub(crate) fn prepare(&self, world: &mut World) {
        self.registered.iter().for_each(|it| (it.add_to)(world));
        self.declared.iter().for_each(|component| world.declare(component));
    }

    /// Blends `T` between ticks by `rule`. For [`Pose`], this changes the rule.
    pub fn blend<T: Component>(&mut self, rule: BlendRule<T>) {
        if let Some(rule) = (&rule as &dyn std::any::Any).downcast_ref::<BlendRule<Pose>>() {
            self.pose_blend = *rule;
        } else {
            self.blended.retain(|blended| blended.id() != T::ID);
            self.blended.push(Box::new(rule));
            self.registry.take();
        }
    }

    /// Declares that the server sends `T`, so that a client with another idea of it is refused.
    pub fn message<T: Component>(&mut self) {
        let layout = Digest::new(T::schema().fingerprint()).bytes(T::ID.as_bytes()).finish();
        self.sources.insert(T::SOURCE_HASH);
        self.message_layouts = self.message_layouts.wrapping_add(layout);
    }

    /// Lets a save open although it holds a type with this name, which the game no longer has. Its
    /// values are left out.
    pub fn drop_saved(&mut self, name: &str) {
        self.dropped.push(name.into());
    }

    /// Says that saved values under `T`'s name are `T`s. That is needed only if the program has
    /// several types of that name, or implements [`Component`] for it by hand.
    pub fn register<T: Component>(&mut self) {
        self.registered
            .push(Registration { linked: Linked::of::<T>(), add_to: World::register::<T> });
        self.registry.take();
    }

    /// The same for what is only ever a component, which is quicker to compile.
    pub fn register_component<T: Component>(&mut self) {
        self.registered.push(Registration {
            linked: Linked::of::<T>(),
            add_to: World::register_component::<T>,
        });
        self.registry.take();
    }

    /// The replicated components, in order of name.
    pub fn shared(&self) -> &[Box<dyn SharedType>] {
        &self.shared
    }

    /// Whether `bytes` are a packed input.
    pub fn accepts_input(&self, bytes: &[u8]) -> bool {
        (self.input.accepts)(bytes)
    }
}
