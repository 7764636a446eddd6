//! Reaching a server's tools, which move whenever `tickwind dev` starts another.

#![allow(clippy::disallowed_types, reason = "nothing here feeds a simulation")]

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};
use tickwind_build::dev;

/// How long a call waits for a build. A client of MCP usually gives up after a minute.
const BUILD_TIME: Duration = Duration::from_secs(45);
/// The same for a server that is being started again.
const RESTART_TIME: Duration = Duration::from_secs(3);
/// Long enough for `tickwind dev` to have noticed a file that was saved just before the call.
const POLL: Duration = Duration::from_millis(200);

/// A game's running server.
#[derive(Clone)]
pub struct Server {
    /// The file with its address and its secret.
    address: PathBuf,
    /// The folder of the `tickwind dev` that runs it, if one does.
    dev: Option<PathBuf>,
    /// The last failure of a build that has been told.
    told: Arc<Mutex<String>>,
}

impl Server {
    /// The one that was given this file as `--inspect`.
    pub fn at(address: PathBuf) -> Self {
        Self { address, dev: None, told: Arc::default() }
    }

    /// Whichever the `tickwind dev` that has this folder is running.
    pub fn of_dev(folder: &Path) -> Self {
        Self { dev: Some(folder.into()), ..Self::at(folder.join(dev::TOOLS)) }
    }

    /// Waits for a build that is under way, and says so in the answer if the running server is not of the present code.
    pub(crate) fn call(&self, name: &str, given: &Value) -> Result<Value> {
        let note = self.wait_for_build(name == "picture" || given["picture"] == true)?;
        let began = Instant::now();
        let mut response = loop {
            match self.post(name, given) {
                Ok(response) => break response,
                // Any other failure may have come after the call was made, so it is not made again.
                Err(cause) if is_refused(&cause) && began.elapsed() < RESTART_TIME => {
                    thread::sleep(POLL)
                }
                Err(cause) => bail!("{}", note.unwrap_or(format!("no game answers: {cause:#}"))),
            }
        };
        let text = response.body_mut().with_config().limit(u64::MAX).read_to_string()?;
        if !response.status().is_success() {
            bail!("{}", [Some(text), note].into_iter().flatten().collect::<Vec<_>>().join("\n"));
        }
        let mut answer: Value = serde_json::from_str(&text)?;
        note.into_iter().for_each(|note| answer["build"] = note.into());
        Ok(answer)
    }

    fn wait_for_build(&self, needs_renderer: bool) -> Result<Option<String>> {
        let (Some(folder), began) = (&self.dev, Instant::now()) else { return Ok(None) };
        loop {
            thread::sleep(POLL);
            if !dev::is_running(folder) {
                bail!(
                    "the game is not running; start `tickwind dev` in its folder, leave that running, and ask again"
                );
            }
            // It may be read while it is being written.
            let state = fs::read(folder.join(dev::STATE))
                .ok()
                .and_then(|it| serde_json::from_slice::<Value>(&it).ok());
            let note = state.as_ref().and_then(|state| state["note"].as_str()).unwrap_or_default();
            match state.as_ref().filter(|state| state["building"] != true) {
                Some(_) if note.is_empty() => return Ok(None),
                Some(_) => return Ok(Some(self.failure(note))),
                None if note == dev::BUILDING_RENDERER && !needs_renderer => {
                    return Ok(Some(
                        "A renderer is being built. A change to the code waits for that.".into(),
                    ));
                }
                None if began.elapsed() > BUILD_TIME => {
                    bail!("the game is still being built; ask again")
                }
                None => {}
            }
        }
    }

    /// The compiler's words are given only once.
    fn failure(&self, note: &str) -> String {
        let told = std::mem::replace(
            &mut *self.told.lock().unwrap_or_else(PoisonError::into_inner),
            note.into(),
        );
        let cause = if told == note { "The last build has failed." } else { note };
        format!("{cause}\nThis answer is from the code before it.")
    }

    fn post(&self, name: &str, given: &Value) -> Result<ureq::http::Response<ureq::Body>> {
        let shown = self.address.display();
        let text =
            fs::read_to_string(&self.address).with_context(|| format!("cannot read {shown}"))?;
        let parts = text.trim().split_once('#').filter(|it| it.0.starts_with("http://127.0.0.1:"));
        let (url, secret) =
            parts.ok_or_else(|| anyhow!("{shown} was not written by `serve --inspect`"))?;
        // With no proxy, which would be shown the secret.
        let settings =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
        let request = settings.build().new_agent().post(format!("{url}{name}"));
        Ok(request.header("authorization", format!("Bearer {secret}")).send(given.to_string())?)
    }
}

fn is_refused(cause: &anyhow::Error) -> bool {
    let is_it = |it: &ureq::Error| matches!(it, ureq::Error::Io(it) if it.kind() == std::io::ErrorKind::ConnectionRefused);
    cause.downcast_ref().is_some_and(is_it)
}
