//! The engine as TypeScript sees it: a table of functions that take and give runs of numbers.
//!
//! | module | holds |
//! | --- | --- |
//! | `kind`, `cells` | a type as a script is told of it; its values as numbers |
//! | `table`, `api` | how a function is listed and called; the functions |
//! | `context`, `script` | what a running script may reach; calling one |
//! | `node`, `browser` | the few calls by which JavaScript gets here |
//!
//! The package's types for the engine are written from that table and from the registry. `docs/typescript.md`
//! is the manual.

mod api;
#[cfg(target_arch = "wasm32")]
mod browser;
mod cells;
mod context;
mod kind;
mod named;
#[cfg(not(target_arch = "wasm32"))]
mod node;
mod script;
mod table;

#[cfg(target_arch = "wasm32")]
use browser as platform;
#[cfg(not(target_arch = "wasm32"))]
use node as platform;

/// The error is what the script's call throws.
type Outcome<T = ()> = Result<T, String>;
