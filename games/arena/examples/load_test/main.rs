//! The load tests of `cargo xtask bench net`, with bots on loopback WebSockets. After the file for the
//! figures, an argument may name one: `load`, `thousand`, `rooms` or `empty_rooms`.
//!
//! It starts copies of itself for the bots and the servers, so that each one's memory and time are its own.

#![allow(clippy::disallowed_types, reason = "a benchmark reads the clock")]

mod bots;
mod cases;
#[path = "../../../../crates/tickwind/examples/figures/mod.rs"]
mod figures;
mod process;
mod shipped;
mod stages;

use cases::Case;
use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<ExitCode> {
    let role = |variable| std::env::var(variable).ok().and_then(|name| Case::named(&name));
    if let Some(case) = role(process::SERVER_OF) {
        return Ok(case.game().run());
    } else if let Some(case) = role(process::BOTS_OF) {
        return bots::run(case, &std::env::args().nth(1).unwrap_or_default())
            .map(|()| ExitCode::SUCCESS);
    }
    let (only, mut figures) = (std::env::args().nth(2), Vec::new());
    for case in
        Case::ALL.into_iter().filter(|case| only.as_ref().is_none_or(|it| it == case.name()))
    {
        figures.extend(if case == Case::Load {
            stages::measure()
        } else {
            shipped::measure(case)
        }?);
    }
    figures::report(&figures);
    Ok(ExitCode::SUCCESS)
}
