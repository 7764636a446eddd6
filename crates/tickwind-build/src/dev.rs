//! Serving a game while it is being written.

use crate::Project;
use crate::watch::{Snapshot, sources_of};
use crate::web::{self, Purpose};
use anyhow::{Context, Result, bail};
use serde_json::json;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

/// How often files are looked at, and how long they must then be left alone.
const POLL: Duration = Duration::from_millis(250);
/// How long a server has to save and stop before it is killed.
const STOP_TIME: Duration = Duration::from_secs(10);
/// The flags of `serve` whose files it writes. Any other file that a flag names is watched.
const OUTPUT_FLAGS: [&str; 2] = ["--record", "--save"];

/// Builds the game and runs its `serve` with `arguments`. A change to its code builds it again, and
/// one to its assets only restarts it; either reloads its pages. It returns when the server stops.
pub fn run(project: &Project<'_>, arguments: &[OsString]) -> Result<()> {
    let inputs = flags(arguments).filter(|(_, flag, _)| !OUTPUT_FLAGS.contains(flag));
    let files = inputs.map(|(_, _, value)| PathBuf::from(value)).filter(|path| path.is_file());
    let assets: Vec<_> = files.chain([project.assets()]).collect();
    let mut session =
        Session { project, arguments: arguments.into(), built: None, server: None, version: 0 };
    eprintln!("Building the game. The first time takes a few minutes.");
    let (mut code, built) = session.build();
    let mut files = Snapshot::of(&assets);
    built.and_then(|()| session.restart())?;
    eprintln!("Watching for changes. Ctrl-C stops.");
    loop {
        thread::sleep(POLL);
        match session.server.as_mut().map(|server| server.0.try_wait()).transpose()?.flatten() {
            Some(status) if status.success() => return Ok(()),
            Some(status) => {
                eprintln!("The server has stopped ({status}). Waiting for a change.");
                session.server = None;
            }
            None => {}
        }
        let outcome = if Snapshot::of(&session.sources()) != code {
            settled(&session.sources());
            eprintln!("The code has changed; building.");
            session.tell_pages("Building…")?;
            let built;
            (code, built) = session.build();
            built.and_then(|()| {
                files = Snapshot::of(&assets);
                session.restart()
            })
        } else if Snapshot::of(&assets) != files {
            files = settled(&assets);
            eprintln!("The assets have changed; reloading.");
            session.restart()
        } else {
            continue;
        };
        if let Err(error) = outcome {
            eprintln!("error: {error:#}\nWaiting for a change.");
            session.tell_pages("The build has failed; see the terminal.")?;
        }
    }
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
    project: &'a Project<'a>,
    arguments: Vec<OsString>,
    /// The server's program and the site's folder.
    built: Option<(PathBuf, PathBuf)>,
    server: Option<Server>,
    /// Pages reload when it changes.
    version: u128,
}

impl Session<'_> {
    fn sources(&self) -> Vec<PathBuf> {
        let (folder, root) = (&self.project.folder, &self.project.workspace.root);
        let mut paths =
            vec![folder.join("src"), folder.join("Cargo.toml"), root.join("Cargo.toml")];
        paths.extend(sources_of(&web::compiled(self.project)));
        paths.extend(self.built.iter().flat_map(|(program, _)| sources_of(program)));
        paths.sort();
        paths.dedup();
        paths
    }

    /// Also gives the sources as they were before, so that a change meanwhile is not missed.
    fn build(&mut self) -> (Snapshot, Result<()>) {
        let (mut code, began) = (Snapshot::of(&self.sources()), SystemTime::now());
        let built = self.project.build_server(false, None).and_then(|program| {
            self.built = Some((program, web::build(self.project, Purpose::Developing)?.folder));
            Ok(())
        });
        code.learn(Snapshot::of(&self.sources()), began);
        (code, built)
    }

    fn restart(&mut self) -> Result<()> {
        let (program, site) = self.built.as_ref().context("nothing has been built")?;
        self.server = None;
        web::copy_assets(self.project, site)?;
        // A copy runs, since on Windows cargo cannot replace a program that is running.
        let copies = self.project.workspace.target.join("dev");
        let copy = copies.join(program.file_name().unwrap_or_default());
        fs::create_dir_all(copies)?;
        _ = fs::remove_file(&copy);
        fs::copy(program, &copy).with_context(|| format!("cannot write {}", copy.display()))?;

        // It keeps the caller's folder, against which paths among the arguments were written.
        let mut serve = Command::new(copy);
        serve.args(["serve", "--stop-with-stdin"]).args(&self.arguments);
        serve.env("TICKWIND_WEB", site).env("TICKWIND_DRAIN", "0");
        serve.envs(
            self.project.assets().is_dir().then(|| ("TICKWIND_ASSETS", self.project.assets())),
        );
        let (server, url) = Server::start(&mut serve)?;
        self.keep_port(&url);
        (self.server, self.version) = (Some(server), SystemTime::UNIX_EPOCH.elapsed()?.as_millis());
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
        let news = json!({ "version": self.version.to_string(), "note": note });
        Ok(fs::write(site.join("dev.json"), news.to_string())?)
    }
}

/// It stops when its input closes, and so also when this process ends, however that happens.
struct Server(Child);

impl Server {
    /// Gives its URL, once it is listening.
    fn start(serve: &mut Command) -> Result<(Self, String)> {
        let child = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = Self(child.context("cannot start the server")?);
        let mut lines =
            BufReader::new(server.0.stdout.take().context("the server has no output")?).lines();
        while let Some(Ok(line)) = lines.next() {
            if line.starts_with("http://") || line.starts_with("https://") {
                let echo = |line: std::io::Result<_>| {
                    _ = writeln!(std::io::stdout(), "{}", line.unwrap_or_default())
                };
                thread::spawn(move || lines.for_each(echo));
                return Ok((server, line));
            }
            println!("{line}");
        }
        bail!("the server did not start ({})", server.stop()?)
    }

    fn stop(&mut self) -> std::io::Result<ExitStatus> {
        drop(self.0.stdin.take());
        let asked_at = Instant::now();
        while self.0.try_wait()?.is_none() && asked_at.elapsed() < STOP_TIME {
            thread::sleep(POLL / 10);
        }
        _ = self.0.kill();
        self.0.wait()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
