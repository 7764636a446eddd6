//! What a binding to another language needs of a game, beyond what a game in Rust uses. It is public
//! for `tickwind-script`, and may change with that crate.

use crate::{Frame, Game, Seat};
use std::ffi::OsString;
use tickwind_ecs::Entity;
use tickwind_sim::{Observer, Packed};

#[cfg(target_arch = "wasm32")]
pub use crate::launch::EmbeddedScreen;
pub use tickwind_host::Runner;

impl Game {
    /// As [`input`](Self::input), for one that is already packed. The rules must be told of its type.
    pub fn packed_input(
        mut self,
        read: impl Fn(&mut Frame<'_>) -> Packed + Send + Sync + 'static,
    ) -> Self {
        self.shell.input = Some(Box::new(read));
        self
    }

    /// The same for [`bots`](Self::bots).
    pub fn packed_bots(
        mut self,
        count: usize,
        think: impl Fn(&Observer, Entity) -> Packed + Send + Sync + 'static,
    ) -> Self {
        self.shell.bot_input = Some(std::sync::Arc::new(think));
        self.shell.bots = count;
        self
    }

    /// Has [`run`](Self::run) read these words, the program's name first, and do on `runner` all that may call
    /// the game's functions on another thread than its own.
    pub fn hosted_by(mut self, runner: Runner, command_line: Vec<OsString>) -> Self {
        (self.shell.runner, self.shell.command_line) = (runner, Some(command_line));
        self
    }

    /// Has a screen carry on in its match as the game that `next_build` gives, once a server of that
    /// build has taken over.
    pub fn following_edits(mut self, next_build: fn() -> Option<Self>) -> Self {
        self.shell.next_build = Some(next_build);
        self
    }

    /// Says that the server's functions have been left out of this build, so that it cannot be played alone.
    pub fn without_server_code(mut self) -> Self {
        self.shell.presets.lacks_solo = true;
        self
    }
}

impl Seat {
    /// As [`script`](Self::script), for an input that is already packed.
    pub fn packed_script(&mut self, script: impl FnMut(&mut Frame<'_>) -> Packed + 'static) {
        self.screen.script = Some(Box::new(script));
    }
}
