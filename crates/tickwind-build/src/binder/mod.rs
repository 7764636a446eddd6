//! Binding a wasm module to JavaScript.
//!
//! `wasm-bindgen` builds a tree of every function and writes it out again, which takes seconds for a module
//! that is not optimised. Yet it reads or changes only the few that describe a binding or call an import.
//! So it can be shown a *hollow* module, in which the others are stubs, and those are then grafted back.

mod graft;
mod hollow;
mod module;
mod program;
mod references;

pub(crate) use program::program;

use crate::command::Run;
use anyhow::{Context, Result};
use hollow::Hollow;
use module::Module;
use std::{fs, path::Path, process::Command};

/// Has `program` write `NAME.js` and `NAME_bg.wasm` into `folder`, without the code that is never called.
pub(crate) fn bind(program: &Path, wasm: &Path, folder: &Path) -> Result<()> {
    Command::new(program).arg(wasm).arg(folder).run()
}

/// The same in a fraction of the time, for a module whose size does not matter.
pub(crate) fn bind_quickly(program: &Path, wasm: &Path, folder: &Path) -> Result<()> {
    let bytes = fs::read(wasm).with_context(|| format!("cannot read {}", wasm.display()))?;
    let module = Module::parse(&bytes).with_context(|| format!("{} is damaged", wasm.display()))?;
    let hollow = Hollow::of(module)?;
    let name = wasm.file_stem().unwrap_or_default().to_string_lossy();
    let [shown, bound] = [".hollow", "_bg.wasm"].map(|end| folder.join(format!("{name}{end}")));
    fs::write(&shown, hollow.encode()?)?;
    bind(program, &shown, folder)?;
    fs::remove_file(shown)?;
    let whole = graft::graft(&hollow, &Module::parse(&fs::read(&bound)?)?)?;
    Ok(fs::write(bound, whole)?)
}
