//! Serving a game while it is being written.

mod server;

use crate::command::{CompileError, Run};
use crate::target::Target;
use crate::watch::{Snapshot, sources_of};
use crate::web::{self, Purpose, Site};
use crate::{Profile, Project, binder};
use anyhow::{Context, Result};
use serde_json::json;
use server::Server;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

/// How often files are looked at, and how long they must then be left alone.
const POLL: Duration = Duration::from_millis(60);
/// The flags of `serve` whose files it writes. Any other file that a flag names is watched.
const OUTPUT_FLAGS: [&str; 2] = ["--record", "--save"];
/// The file that the server leaves in its handover folder when a page has no WebGPU.
const WEBGL_WANTED: &str = "webgl";
/// The same when a tool has asked for a picture.
const RENDERER_WANTED: &str = "renderer";
/// The file there that has the address of the server's tools.
pub const TOOLS: &str = "tools";
/// The file there, and in the site, that says how the build is going.
pub const STATE: &str = "dev.json";
const LOCK: &str = "lock";
/// What pages show during a build.
const BUILDING: &str = "Building…";
/// The same during one that changes nothing else, so that the running server is as good as the next.
pub const BUILDING_RENDERER: &str = "Building a renderer for the server…";

/// Builds the game and runs its `serve` with `arguments`. A change to its code builds it again, and
/// one to its assets only restarts it. Either way the match goes on, until a line on standard input
/// starts it afresh. It returns when the server stops.
pub fn run(project: &Project<'_>, arguments: &[OsString]) -> Result<()> {
    let inputs = flags(arguments).filter(|(_, flag, _)| !OUTPUT_FLAGS.contains(flag));
    let files = inputs.map(|(_, _, value)| PathBuf::from(value)).filter(|path| path.is_file());
    let assets: Vec<_> = files.chain([project.assets()]).collect();
    let mut session = Session::new(project, arguments)?;
    eprintln!("Building the game. The first time takes about four minutes on two cores.");
    let (mut code, built) = session.build();
    let mut files = Snapshot::of(&assets);
    built.and_then(|()| session.restart(true))?;
    eprintln!(
        "Watching for changes. F8 in the page opens the inspector, Enter here starts the match afresh, and Ctrl-C stops."
    );
    let (pressed, presses) = mpsc::channel();
    thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| pressed.send(()))
    });
    loop {
        thread::sleep(POLL);
        match session.server.as_mut().map(Server::exit_status).transpose()?.flatten() {
            Some(status) if status.success() => return Ok(()),
            Some(status) => {
                eprintln!("The server has stopped ({status}). Waiting for a change.");
                session.server = None;
            }
            None => {}
        }
        let needs_webgl = !session.has_webgl && session.is_webgl_wanted();
        let needs_renderer = !session.has_renderer && session.folder.join(RENDERER_WANTED).exists();
        let outcome = if needs_webgl || needs_renderer || Snapshot::of(&session.sources()) != code {
            settled(&session.sources());
            let cause = match (needs_webgl, needs_renderer) {
                (true, _) => "A page needs WebGL2",
                (_, true) => "A tool needs a renderer",
                _ => "The code has changed",
            };
            eprintln!("{cause}; building.");
            let is_same_code = Snapshot::of(&session.sources()) == code;
            session.tell_pages(if needs_renderer && is_same_code {
                BUILDING_RENDERER
            } else {
                BUILDING
            })?;
            let built;
            (code, built) = session.build();
            built.and_then(|()| {
                files = Snapshot::of(&assets);
                session.restart(false)
            })
        } else if Snapshot::of(&assets) != files {
            files = settled(&assets);
            eprintln!("The assets have changed; reloading.");
            session.restart(false)
        } else if presses.try_iter().count() > 0 {
            eprintln!("Starting afresh.");
            session.restart(true)
        } else {
            continue;
        };
        if let Err(error) = outcome {
            eprintln!("error: {error:#}\nWaiting for a change.");
            let cause = error.downcast_ref::<CompileError>().map(|it| it.text.clone());
            session.tell_pages(&format!(
                "The build has failed.\n{}",
                cause.unwrap_or(format!("{error:#}"))
            ))?;
        }
    }
}

/// Whether a `tickwind dev` has this [folder](Project::dev_folder).
pub fn is_running(folder: &Path) -> bool {
    fs::File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

/// Waits for a file that is still being written.
fn settled(paths: &[PathBuf]) -> Snapshot {
    let mut before = Snapshot::of(paths);
    loop {
        thread::sleep(POLL);
        if std::mem::replace(&mut before, Snapshot::of(paths)) == before {
            return before;
        }
    }
}

/// Each `--flag value` or `--flag=value`: the place of the value's word, the flag and the value.
fn flags(arguments: &[OsString]) -> impl Iterator<Item = (usize, &str, &str)> {
    arguments.iter().enumerate().filter_map(|(at, word)| {
        let word = word.to_str().filter(|word| word.starts_with("--"))?;
        let joined = word.split_once('=').map(|(flag, value)| (at, flag, value));
        joined.or_else(|| Some((at + 1, word, arguments.get(at + 1)?.to_str()?)))
    })
}

struct Session<'a> {
    project: Project<'a>,
    arguments: Vec<OsString>,
    /// Where each server leaves its rooms for the next, and where its program is copied to.
    folder: PathBuf,
    /// Held so that no other `dev` of the same game uses that folder.
    _lock: fs::File,
    /// The server's program, and the site.
    built: Option<(PathBuf, Site)>,
    has_webgl: bool,
    has_renderer: bool,
    server: Option<Server>,
    /// The client that the running server goes with, and when that server started.
    serving: (String, u128),
}

impl<'a> Session<'a> {
    fn new(project: &Project<'a>, arguments: &[OsString]) -> Result<Self> {
        let folder = project.dev_folder();
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let lock = fs::File::create(folder.join(LOCK))?;
        lock.try_lock().ok().context("`tickwind dev` is already running for this game")?;
        for stale in [RENDERER_WANTED, TOOLS] {
            _ = fs::remove_file(folder.join(stale));
        }
        fs::write(folder.join(STATE), json!({ "building": true }).to_string())?;
        let mut project = project.clone();
        project.builds_both_at_once = true;
        let (built, has_webgl, has_renderer, server, serving) = Default::default();
        Ok(Self {
            project,
            arguments: arguments.into(),
            folder,
            _lock: lock,
            built,
            has_webgl,
            has_renderer,
            server,
            serving,
        })
    }

    fn is_webgl_wanted(&self) -> bool {
        self.folder.join(WEBGL_WANTED).exists()
    }

    fn sources(&self) -> Vec<PathBuf> {
        let (folder, root) = (&self.project.folder, &self.project.workspace.root);
        let mut paths = vec![
            folder.join("src"),
            self.project.page(),
            folder.join("Cargo.toml"),
            root.join("Cargo.toml"),
        ];
        paths.extend(sources_of(&web::compiled(&self.project, Profile::Quick)));
        paths.extend(self.built.iter().flat_map(|(program, _)| sources_of(program)));
        paths.sort();
        paths.dedup();
        paths
    }

    /// Also gives the sources as they were before, so that a change meanwhile is not missed.
    fn build(&mut self) -> (Snapshot, Result<()>) {
        let (mut code, began) = (Snapshot::of(&self.sources()), SystemTime::now());
        self.has_webgl = self.is_webgl_wanted();
        self.has_renderer = self.folder.join(RENDERER_WANTED).exists();
        let built = self.build_both().map(|built| self.built = Some(built));
        code.learn(Snapshot::of(&self.sources()), began);
        (code, built)
    }

    fn build_both(&self) -> Result<(PathBuf, Site)> {
        let (project, purpose) = (&self.project, Purpose::Developing { webgl: self.has_webgl });
        if self.built.is_none() {
            Target::wasm()?;
        }
        if !project.workspace.root.join("Cargo.lock").exists() {
            // It names the binder's version.
            project.workspace.cargo("generate-lockfile").run()?;
        }
        thread::scope(|scope| {
            let site = scope.spawn(|| web::build(project, purpose));
            // The client needs this only at its end, and then says if it cannot be built.
            scope.spawn(|| _ = binder::program(project.workspace));
            let program =
                project.build_server(false, self.has_renderer.then_some("window").as_slice(), None);
            let site = site.join().ok().context("the client's build has panicked")?;
            Ok((program?, site?))
        })
    }

    fn restart(&mut self, afresh: bool) -> Result<()> {
        let (program, Site { folder: site, version, .. }) =
            self.built.as_ref().context("nothing has been built")?;
        self.server = None;
        if afresh {
            let handed = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
            let mut handed = handed.filter(|path| {
                path.ends_with("key") || path.extension().is_some_and(|it| it == "room")
            });
            handed.try_for_each(fs::remove_file)?;
        }
        web::copy_assets(&self.project, site)?;
        // A copy runs, since on Windows cargo cannot replace a program that is running.
        let copy =
            self.folder.join("server").with_extension(program.extension().unwrap_or_default());
        _ = fs::remove_file(&copy);
        fs::copy(program, &copy).with_context(|| format!("cannot write {}", copy.display()))?;

        // It keeps the caller's folder, against which paths among the arguments were written.
        let mut serve = Command::new(copy);
        serve.args(["serve", "--stop-with-stdin"]).args(&self.arguments);
        serve
            .env("TICKWIND_WEB", site)
            .env("TICKWIND_DRAIN", "0")
            .env("TICKWIND_DEV", "true")
            .env("TICKWIND_INSPECT", self.folder.join(TOOLS))
            .env("TICKWIND_HANDOVER", &self.folder);
        serve.envs(
            self.project.assets().is_dir().then(|| ("TICKWIND_ASSETS", self.project.assets())),
        );
        let (server, url) = Server::start(&mut serve)?;
        self.serving = (version.clone(), SystemTime::UNIX_EPOCH.elapsed()?.as_millis());
        self.server = Some(server);
        self.keep_port(&url);
        self.tell_pages("")?;
        println!("{url}");
        Ok(())
    }

    /// If any free port was asked for, the next server takes the same, where the pages look for it.
    fn keep_port(&mut self, url: &str) {
        let place = flags(&self.arguments).find(|(_, flag, _)| *flag == "--port");
        if let Some(((at, _, "0"), port)) = place.zip(url.rsplit(':').next()) {
            let flag = if self.arguments[at] == "0" { "" } else { "--port=" };
            self.arguments[at] = format!("{flag}{port}").into();
        }
    }

    fn tell_pages(&self, note: &str) -> Result<()> {
        let Some((_, site)) = &self.built else { return Ok(()) };
        let (client, started) = (&self.serving.0, self.serving.1.to_string());
        let building = [BUILDING, BUILDING_RENDERER].contains(&note);
        // Without the secret, since other machines may be let in to the site.
        let address = fs::read_to_string(self.folder.join(TOOLS)).unwrap_or_default();
        let tools = address.split('#').next();
        let state = json!({ "client": client, "started": started, "note": note, "building": building, "tools": tools });
        let mut files = [&site.folder, &self.folder].into_iter().map(|folder| folder.join(STATE));
        Ok(files.try_for_each(|file| fs::write(file, state.to_string()))?)
    }
}
