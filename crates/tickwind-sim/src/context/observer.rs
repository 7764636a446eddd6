use crate::assets::Awaited;
use crate::blend::{MAX_DEPTH, carrier};
use crate::body::SceneryChanges;
use crate::cache::Caches;
use crate::state::States;
use crate::{Assets, Filter, Hit, ModelId, Outgoing, PlayerId, Role, Rules, player};
use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use tickwind_ecs::{Component, Entity, Query, ReadOnly, Tick, World};
use tickwind_math::{DVec3, Ray, Vec3};
use tickwind_physics as physics;

/// A world that can be read and not written.
///
/// ```compile_fail
/// # use tickwind_math::Pose;
/// fn cheat(world: &tickwind_sim::Observer) {
///     world.query::<&mut Pose>();
/// }
/// ```
pub struct Observer {
    pub(crate) world: World,
    pub(crate) physics: physics::World,
    pub(crate) rules: Arc<Rules>,
    pub(crate) assets: Assets,
    pub(crate) awaited: Awaited,
    pub(crate) scenery: SceneryChanges,
    pub(crate) public_seed: u64,
    /// Whether what is running is something that no client runs.
    pub(crate) in_server_code: bool,
    pub(crate) role: Role,
    pub(crate) outbox: RefCell<Vec<Outgoing>>,
    pub(crate) states: States,
    pub(crate) caches: Caches,
    /// Whether things have moved yet in the running tick.
    pub(crate) moved: bool,
}

impl Observer {
    /// The tick that is running; between ticks, the one that will run next.
    pub fn tick(&self) -> Tick {
        self.world.tick() + 1
    }

    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        self.rules.dt()
    }

    /// The entities that have what `Q` asks for, in the same order on every machine.
    pub fn query<Q: ReadOnly>(&self) -> Query<'_, Q> {
        self.world.query()
    }

    /// A component of `entity`, if it is alive, known to this machine and has one.
    #[track_caller]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<Ref<'_, T>> {
        self.world.get(entity)
    }

    /// Whether `entity` has a `T`.
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world.has::<T>(entity)
    }

    /// Whether `entity` is alive and known to this machine.
    pub fn contains(&self, entity: Entity) -> bool {
        self.world.contains(entity)
    }

    /// The entities whose `T` is `value`, in order.
    pub fn find<T: Component + PartialEq>(&self, value: &T) -> Vec<Entity> {
        self.world.find(value)
    }

    /// The entities with this [`Tag`](tickwind_ecs::Tag), in order.
    pub fn tagged(&self, tag: &str) -> Vec<Entity> {
        self.world.tagged(tag)
    }

    /// The entities whose [`Parent`](tickwind_ecs::Parent) is `parent`, in order.
    pub fn children(&self, parent: Entity) -> Vec<Entity> {
        self.world.children(parent)
    }

    /// The entities whose [`Joint`](crate::Joint) holds the body of `entity`.
    pub fn joints_of(&self, entity: Entity) -> impl Iterator<Item = Entity> + use<> {
        crate::body::joints_at(&self.world, entity.index())
    }

    /// The entity of the player in this seat.
    pub fn player(&self, id: PlayerId) -> Option<Entity> {
        player::entity_of(&self.world, id)
    }

    /// The prefab of that name, for a figure or a collider. A name that is not
    /// known is reported with its nearest match, and gives a placeholder.
    pub fn prefab(&self, name: &str) -> ModelId {
        self.assets.id(name).unwrap_or_else(|error| {
            self.fault(error.to_string());
            ModelId::of(name)
        })
    }

    /// The name of the room that the match is played in: `main`, unless the server has several.
    pub fn room(&self) -> &str {
        self.assets.room()
    }

    /// The prefabs and files of the match.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The nearest body within `reach` metres along a ray, other than that of `ignore`.
    pub fn raycast(
        &self,
        origin: DVec3,
        direction: Vec3,
        reach: f32,
        ignore: Option<Entity>,
    ) -> Option<Hit> {
        self.viewpoint().raycast(Ray { origin, direction }, reach, &Filter::ignoring(ignore))
    }

    /// The parents that `entity` moves with, nearest first. A body or a character has none, since
    /// its pose is in the world's frame.
    pub fn carriers(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        let next = |&child: &Entity| carrier(&self.world, child);
        std::iter::successors(next(&entity), next).take(MAX_DEPTH)
    }

    /// The rules being run.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The tick at whose end things stand as they now do: the last one, until characters and bodies
    /// begin to move in this one.
    pub fn now(&self) -> Tick {
        self.world.tick() + u64::from(self.moved)
    }

    /// Reports that the game has asked for something impossible. A server logs it, and a client
    /// shows it in its console.
    pub fn fault(&self, text: String) {
        self.emit(Outgoing::Fault(text));
    }

    /// As [`fault`](Self::fault), unless this world has already reported the same text.
    pub fn fault_once(&self, text: String) {
        #[derive(Default)]
        struct Reported(BTreeSet<String>);

        if self.cache::<Reported>().0.insert(text.clone()) {
            self.fault(text);
        }
    }

    pub(crate) fn emit(&self, outgoing: Outgoing) {
        self.outbox.borrow_mut().push(outgoing);
    }
}
