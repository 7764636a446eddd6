//! One registry of the kinds of thing that a game has.

mod hitbox;
#[cfg(target_arch = "wasm32")]
mod http;
mod jobs;
mod parts;
mod prefab;
mod workers;

pub use hitbox::Hitbox;
#[cfg(target_arch = "wasm32")]
pub use http::download;
pub use parts::{Part, Volume};
pub use prefab::{Loaded, Look, Prefab, PrefabId};

use crate::error::{Error, Place, Result, ensure};
use crate::{Clip, Files, Limits, Model};
use jobs::{Done, Reply};
use prefab::Form;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, mpsc};
use tickwind_math::{Pose, Vec3};
use tickwind_physics::Shape;
use workers::{Source, Workers};

/// Prefabs by name. Each starts to load as it is added, in parallel with the others.
///
/// ```no_run
/// use tickwind_assets::{Folder, Hitbox, Prefab, Prefabs};
///
/// let mut prefabs = Prefabs::new(Folder::new("assets"));
/// let level = prefabs.add("level", Prefab::model("castle.glb").hitbox(Hitbox::Mesh))?;
/// prefabs.add("coin", Prefab::model("coin.glb").hitbox(Hitbox::Hull).with("worth", 5))?;
/// prefabs.wait(); // or `poll` each frame, and show its progress
/// for failure in prefabs.take_failures() {
///     eprintln!("{failure}");
/// }
/// let solid = &prefabs.get(level).expect("it has been waited for").hitbox;
/// # Ok::<(), tickwind_assets::Error>(())
/// ```
pub struct Prefabs {
    entries: Vec<Entry>,
    ids: BTreeMap<String, PrefabId>,
    /// What is still to be finished, in the order in which it was asked for.
    waiting: VecDeque<Request>,
    /// Files that have been read, by ticket, for requests whose turn has not come.
    arrived: BTreeMap<usize, Result<Done>>,
    requests: usize,
    failures: Vec<Error>,
    workers: Workers,
    answer: mpsc::Sender<(usize, Result<Done>)>,
    answers: mpsc::Receiver<(usize, Result<Done>)>,
}

struct Entry {
    name: String,
    prefab: Prefab,
    loaded: Option<Loaded>,
}

struct Request {
    ticket: usize,
    id: PrefabId,
    task: Task,
}

enum Task {
    File,
    Parts(Vec<(PrefabId, Pose)>),
    Clip { name: String, path: String },
}

/// How far loading has come, in prefabs and clips. One that has failed counts as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// How many are over.
    pub done: usize,
    /// How many have been asked for.
    pub total: usize,
}

impl Progress {
    /// Whether nothing is left.
    pub fn is_done(&self) -> bool {
        self.done == self.total
    }
}

impl Prefabs {
    /// A registry that reads from a [`Folder`](crate::Folder) or from files in memory.
    pub fn new(files: impl Files + Send + Sync + 'static) -> Self {
        Self::with_source(Source::Files(Arc::new(files)))
    }

    /// A registry that downloads from under the URL `root`, which may be relative to the page. A
    /// file that takes longer than `timeout` fails.
    #[cfg(target_arch = "wasm32")]
    pub fn over_http(root: &str, timeout: std::time::Duration) -> Self {
        Self::with_source(Source::Http(http::Site::new(root, timeout)))
    }

    fn with_source(source: Source) -> Self {
        let (answer, answers) = mpsc::channel();
        let (entries, ids, waiting, arrived, failures) = Default::default();
        let workers = Workers::new(source);
        Self { entries, ids, waiting, arrived, requests: 0, failures, workers, answer, answers }
    }

    /// Sets the limits for each file that is asked for from now on.
    pub fn set_limits(&mut self, limits: Limits) {
        self.workers.limits = limits;
    }

    /// Registers a prefab, and starts to load it.
    ///
    /// # Errors
    /// The name is taken, a part has not been added, or the hitbox does not suit the prefab. What
    /// is wrong with a file comes later, from [`take_failures`](Self::take_failures).
    pub fn add(&mut self, name: &str, prefab: Prefab) -> Result<PrefabId> {
        let id = PrefabId(self.entries.len() as u32);
        let loaded = self.start(id, name, &prefab).at(format_args!("prefab {name:?}"))?;
        self.entries.push(Entry { name: name.to_owned(), prefab, loaded });
        self.ids.insert(name.to_owned(), id);
        Ok(id)
    }

    fn start(&mut self, id: PrefabId, name: &str, prefab: &Prefab) -> Result<Option<Loaded>> {
        let Prefab { form, hitbox, .. } = prefab;
        ensure!(!self.ids.contains_key(name), "it has already been added");
        let (is_flat, has_parts) =
            (matches!(form, Form::Sheet(_) | Form::Grid(..)), matches!(form, Form::Composite(_)));
        ensure!(
            !is_flat || !hitbox.needs_surface(),
            "sprites have no size; give it a `Hitbox::Shape`"
        );
        ensure!(
            has_parts || !matches!(hitbox, Hitbox::Parts),
            "only a composite has parts for a hitbox"
        );
        match form {
            Form::Built(model) => {
                let mut model = model.clone();
                prefab.prepare.inspect(|prepare| prepare(Arc::make_mut(&mut model)));
                let hitbox = hitbox.cook(&model)?;
                return Ok(Some(Loaded { look: Look::Model(model), hitbox, error: None }));
            }
            Form::Composite(parts) => {
                let parts = parts.iter().map(|(name, pose)| Ok((self.id(name)?, *pose)));
                let parts = parts.collect::<Result<_>>()?;
                self.request(id, Task::Parts(parts));
            }
            Form::Model(path) | Form::Sheet(path) | Form::Grid(path, _) => {
                let ticket = self.request(id, Task::File);
                self.read(ticket, path, prefab.clone());
            }
        }
        Ok(None)
    }

    /// Starts to load a clip into a prefab's model, from the file at `path`: the clip called `name`,
    /// or the only one. Nodes are matched by name. Clips get their ids in the order in which they
    /// are asked for, however the files arrive.
    pub fn load_clip(&mut self, id: PrefabId, name: &str, path: &str) {
        let ticket = self.request(id, Task::Clip { name: name.to_owned(), path: path.to_owned() });
        self.read(ticket, path, Prefab::model(path));
    }

    /// Frees a clip's keys, as [`Model::drop_clip`] does. [`load_clip`](Self::load_clip) brings them
    /// back. Both give the prefab a new model, and leave alone any copy of the old that is in use.
    ///
    /// # Errors
    /// The prefab is not a loaded model, or has no such clip.
    pub fn drop_clip(&mut self, id: PrefabId, name: &str) -> Result<()> {
        let model = self.model_mut(id)?;
        let clip = model.clip(name)?;
        Arc::make_mut(model).drop_clip(clip);
        Ok(())
    }

    /// Takes in what has been loaded. Never waits.
    pub fn poll(&mut self) -> Progress {
        self.arrived.extend(self.answers.try_iter());
        let mut clips_are_held_up = false;
        for request in std::mem::take(&mut self.waiting) {
            let is_clip = matches!(request.task, Task::Clip { .. });
            if (is_clip && clips_are_held_up) || !self.finish(&request) {
                clips_are_held_up |= is_clip;
                self.waiting.push_back(request);
            }
        }
        Progress { done: self.requests - self.waiting.len(), total: self.requests }
    }

    /// Blocks until everything has loaded or failed.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn wait(&mut self) {
        while !self.poll().is_done() {
            self.arrived.extend(self.answers.recv());
        }
    }

    /// What has gone wrong since the last call, each once and with its path.
    pub fn take_failures(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.failures)
    }

    /// The prefab of that name.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn id(&self, name: &str) -> Result<PrefabId> {
        let known = self.ids.keys().map(String::as_str);
        self.ids.get(name).copied().ok_or_else(|| Error::unknown("prefab", name, known))
    }

    /// A prefab's look and hitbox, or `None` while it loads.
    pub fn get(&self, id: PrefabId) -> Option<&Loaded> {
        self.entries.get(id.0 as usize)?.loaded.as_ref()
    }

    /// What was noted with [`Prefab::with`]. It is there before the prefab has loaded.
    pub fn metadata(&self, id: PrefabId, key: &str) -> Option<&str> {
        self.entries.get(id.0 as usize)?.prefab.metadata(key)
    }

    /// Every prefab with its name, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (PrefabId, &str)> {
        (0..).zip(&self.entries).map(|(id, entry)| (PrefabId(id), entry.name.as_str()))
    }

    fn request(&mut self, id: PrefabId, task: Task) -> usize {
        self.requests += 1;
        self.waiting.push_back(Request { ticket: self.requests, id, task });
        self.requests
    }

    fn read(&mut self, ticket: usize, path: &str, prefab: Prefab) {
        let reply = Reply::new(self.answer.clone(), ticket, path);
        self.workers.read(path.to_owned(), Box::new(move |asset| reply.finish(asset, &prefab)));
    }

    /// Says whether the request is over.
    fn finish(&mut self, &Request { ticket, id, ref task }: &Request) -> bool {
        let outcome = match task {
            Task::File => self.arrived.remove(&ticket),
            Task::Parts(parts) => self.assemble(id, parts).map(Ok),
            Task::Clip { name, path } => {
                let is_loading =
                    self.entries.get(id.0 as usize).is_some_and(|entry| entry.loaded.is_none());
                let Some(file) = (!is_loading).then(|| self.arrived.remove(&ticket)).flatten()
                else {
                    return false;
                };
                let added = file.and_then(|file| self.add_clip(id, name, &file.look).at(path));
                self.failures.extend(added.err());
                return true;
            }
        };
        let (Some(outcome), entry) = (outcome, &mut self.entries[id.0 as usize]) else {
            return false;
        };
        let loaded = Loaded::new(outcome, &entry.prefab.form, &entry.prefab.hitbox);
        self.failures.extend(loaded.error.clone());
        entry.loaded = Some(loaded);
        true
    }

    /// A composite, once all its parts have loaded.
    fn assemble(&self, id: PrefabId, parts: &[(PrefabId, Pose)]) -> Option<Done> {
        let loaded = parts.iter().map(|&(part, pose)| Some((self.get(part)?, pose)));
        let solids = loaded.collect::<Option<Vec<_>>>()?.into_iter();
        let solids: Vec<_> =
            solids.filter_map(|(part, pose)| Some((part.hitbox.clone()?, pose))).collect();
        let (entry, look) = (&self.entries[id.0 as usize], Look::Parts(parts.to_vec()));
        let hitbox = match &entry.prefab.hitbox {
            Hitbox::Parts if solids.is_empty() => Ok(None),
            Hitbox::Parts => Shape::compound(solids).map(Some).map_err(Error::new),
            hitbox => hitbox.cook_surface(|| self.surface(&look)),
        };
        Some(Done { look, hitbox: hitbox.at(format_args!("prefab {:?}", entry.name)) })
    }

    /// The triangles of a look and of all its parts, but for placeholders.
    fn surface(&self, look: &Look) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let parts = match look {
            Look::Model(model) => return model.collision_mesh(),
            Look::Sheet(_) => &[][..],
            Look::Parts(parts) => parts,
        };
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for (part, pose) in parts {
            let Some(part) = self.get(*part).filter(|part| part.error.is_none()) else { continue };
            let (first, (own_points, own_triangles)) =
                (points.len() as u32, self.surface(&part.look));
            points.extend(own_points.into_iter().map(|point| pose.to_world(point).as_vec3()));
            triangles
                .extend(own_triangles.into_iter().map(|triangle| triangle.map(|at| first + at)));
        }
        (points, triangles)
    }

    fn add_clip(&mut self, id: PrefabId, name: &str, file: &Look) -> Result<()> {
        let Look::Model(source) = file else { return Err(Error::new(crate::read::NOT_A_MODEL)) };
        let model = self.model_mut(id)?;
        if model.clips.iter().any(|clip| clip.name == name && !clip.channels.is_empty()) {
            return Ok(());
        }
        let index = if source.clips.len() == 1 { 0 } else { source.clip(name)?.index() };
        let clip = Clip { name: name.to_owned(), ..model.retarget(source, &source.clips[index]) };
        ensure!(!clip.channels.is_empty(), "clip {name:?} moves no node that the prefab has");
        Arc::make_mut(model).add_clip(clip).map(drop)
    }

    fn model_mut(&mut self, id: PrefabId) -> Result<&mut Arc<Model>> {
        let entry = self
            .entries
            .get_mut(id.0 as usize)
            .ok_or_else(|| Error::new("there is no such prefab"))?;
        match &mut entry.loaded {
            Some(Loaded { look: Look::Model(model), .. }) => Ok(model),
            _ => Err(Error::new(format_args!("prefab {:?} is not a loaded model", entry.name))),
        }
    }
}
