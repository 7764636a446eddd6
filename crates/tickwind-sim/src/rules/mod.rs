//! What a game does, apart from any one world.

mod components;
mod fingerprints;
mod systems;

pub use systems::Phase;

use crate::assets::{Declared, Divide};
use crate::blend::{BlendRule, BlendedType, OnClock};
use crate::body::{self, Teleports};
use crate::cache::SharedCaches;
use crate::past::HitRadius;
use crate::player::Sight;
use crate::state::NewState;
use crate::{Account, Authority, ModelId, Owner, Passable, Player, ProfilePart};
use crate::{Registry, Remote, Share, SharedType};
use components::{InputType, Registration};
use std::any::TypeId;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use systems::{Companions, Handler, Hook, OrderHook, OrderSource, PlayerHook};
use tickwind_assets::Prefab;
use tickwind_ecs::{Descriptor, Parent, Schedule, Tag};
use tickwind_math::{Pose, Vec3};

/// A game's systems, types and constants. Any number of simulations can share one set.
#[non_exhaustive]
pub struct Rules {
    /// What the game is called. A client, save or replay of another game is refused.
    pub name: String,
    /// If set, a client is admitted when it has the same text here, whatever its source. Otherwise it
    /// must be built from the same source as the server.
    pub version: Option<String>,
    /// Ticks a second. 60 unless set.
    pub tick_rate: u32,
    /// In m/s². Earth's, downwards, unless set.
    pub gravity: Vec3,
    /// The furthest back that [`Authority::raycast_as_seen_by`] looks. Half a second unless set.
    pub max_lag_compensation: Duration,
    /// How many threads step the bodies, which changes no bit. 1 unless set.
    pub physics_threads: usize,
    /// The least solver substeps in a tick, from 1 to 64. More make stacks and joints stiffer. 4 unless set.
    pub substeps: u32,
    /// Whether bodies that have come to rest stop being simulated. True unless set.
    pub sleep: bool,
    /// Impacts slower than this many m/s do not bounce. 0.5 unless set.
    pub bounce_threshold: f32,
    pub(crate) prefabs: Arc<Vec<Declared>>,
    pub(crate) on_start: Vec<Hook>,
    pub(crate) on_join: Vec<PlayerHook>,
    pub(crate) on_leave: Vec<PlayerHook>,
    pub(crate) handlers: Vec<Handler>,
    pub(crate) phases: [Schedule<Authority>; Phase::COUNT],
    pub(crate) before_tick: Vec<OrderSource>,
    pub(crate) on_order: Vec<OrderHook>,
    pub(crate) on_contact: Vec<body::ContactHook>,
    companions: Vec<Companions>,
    pub(crate) hit_radii: Vec<HitRadius>,
    pub(crate) states: Vec<(TypeId, NewState)>,
    pub(crate) caches: SharedCaches,
    pub(crate) input: InputType,
    pub(crate) blended: Vec<Box<dyn BlendedType>>,
    pub(crate) pose_blend: BlendRule<Pose>,
    registered: Vec<Registration>,
    /// The components that have no Rust type.
    declared: Vec<Descriptor>,
    profile: Vec<ProfilePart>,
    /// Made when it is first asked for.
    registry: OnceLock<Registry>,
    /// The ids of saved types that are meant to go.
    dropped: Vec<String>,
    shared: Vec<Box<dyn SharedType>>,
    /// The order-free sum of the fingerprints of the messages.
    message_layouts: u64,
    /// The source hashes of the crates that define the input, the messages and what is replicated.
    sources: BTreeSet<u64>,
}

impl Rules {
    /// The most components that can be replicated, the engine's own included, which are under 64.
    pub const MAX_SHARED: usize = 192;

    /// A game with no systems and no plugins, in which poses and bodies are replicated.
    pub fn new(name: &str) -> Self {
        let mut rules = Self {
            name: name.into(),
            version: None,
            tick_rate: 60,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            max_lag_compensation: Duration::from_millis(500),
            physics_threads: 1,
            substeps: 4,
            sleep: true,
            bounce_threshold: 0.5,
            prefabs: Arc::default(),
            on_start: Vec::new(),
            on_join: Vec::new(),
            on_leave: Vec::new(),
            handlers: Vec::new(),
            phases: Default::default(),
            before_tick: Vec::new(),
            on_order: Vec::new(),
            on_contact: Vec::new(),
            companions: Vec::new(),
            hit_radii: Vec::new(),
            states: Vec::new(),
            caches: SharedCaches::default(),
            input: InputType { apply: Box::new(|_, _, _| {}), accepts: Box::new(<[u8]>::is_empty) },
            blended: Vec::new(),
            pose_blend: BlendRule::smooth(),
            registered: Vec::new(),
            declared: Vec::new(),
            profile: Vec::new(),
            registry: OnceLock::new(),
            dropped: Vec::new(),
            shared: Vec::new(),
            message_layouts: 0,
            sources: BTreeSet::new(),
        };
        rules.share::<Pose>(Share::default());
        rules.share::<Teleports>(Share::default());
        rules.share::<Player>(Share::default());
        rules.share::<Owner>(Share::default());
        rules.share::<Parent>(Share::default());
        rules.share::<Tag>(Share::default());
        rules.share::<OnClock>(Share::default());
        rules.register_component::<Account>();
        rules.register_component::<Sight>();
        rules.register_component::<Remote>();
        rules.register_component::<Passable>();
        body::declare(&mut rules);
        rules
    }

    /// Declares a prefab, after any that it is made of.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn prefab(&mut self, name: &str, prefab: Prefab) {
        self.add_prefab(Declared { name: name.into(), prefab, divide: None, edits: None });
    }

    /// Declares a prefab that is only a source of others. As it loads, `divide` makes those, and a
    /// [plan](crate::Assets::plan) of them. Clients are never sent the whole.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn divided_prefab(&mut self, name: &str, prefab: Prefab, divide: Divide) {
        let beside = |path| Path::new(path).with_extension("edits.json").display().to_string();
        let edits = prefab.path().map(beside);
        self.add_prefab(Declared { name: name.into(), prefab, divide: Some(divide), edits });
    }

    fn add_prefab(&mut self, new: Declared) {
        let taken =
            self.prefabs.iter().find(|known| ModelId::of(&known.name) == ModelId::of(&new.name));
        taken.inspect(|known| {
            panic!("the prefab {:?} needs another name than {:?}", new.name, known.name)
        });
        Arc::make_mut(&mut self.prefabs).push(new);
    }

    /// The files that the prefabs are read from, and those of their edits, which need not exist.
    pub fn asset_paths(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().flat_map(|it| [it.prefab.path(), it.edits.as_deref()]).flatten()
    }

    /// Where the [edits](crate::Pieces::edits) of a divided prefab are kept, among the game's assets.
    pub fn edits_path(&self, prefab: ModelId) -> Option<&str> {
        self.prefabs.iter().find(|it| ModelId::of(&it.name) == prefab)?.edits.as_deref()
    }

    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// How many ticks it takes to cover `duration`.
    #[inline]
    pub fn ticks_in(&self, duration: Duration) -> u64 {
        let (rate, nanos) = (u64::from(self.tick_rate), u64::from(duration.subsec_nanos()));
        duration
            .as_secs()
            .saturating_mul(rate)
            .saturating_add((nanos * rate).div_ceil(1_000_000_000))
    }
}
