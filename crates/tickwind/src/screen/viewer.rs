//! Watching a replay: pause, seek, speed, and whom to follow.

use tickwind_ecs::Entity;
use tickwind_input::{Devices, Key};
use tickwind_sim::Player;
use tickwind_sim::files::{FileError, Playback};

const SEEK_SECONDS: f64 = 5.0;
const SPEEDS: (f64, f64) = (1.0 / 16.0, 16.0);

pub(super) struct Viewer {
    pub playback: Playback,
    paused: bool,
    speed: f64,
    /// Ticks to jump by in the next frame.
    jump: f64,
    followed: usize,
}

impl Viewer {
    pub fn new(playback: Playback) -> Self {
        Self { playback, paused: false, speed: 1.0, jump: 0.0, followed: 0 }
    }

    fn rate(&self) -> f64 {
        self.playback.replay().tick_rate().into()
    }

    pub fn steer(&mut self, devices: &Devices) {
        let tapped = |back, forth| {
            f64::from(i8::from(devices.pressed(forth)) - i8::from(devices.pressed(back)))
        };
        self.paused ^= devices.pressed(Key::Space) || devices.pressed(Key::P);
        self.jump += tapped(Key::ArrowLeft, Key::ArrowRight) * SEEK_SECONDS * self.rate()
            + tapped(Key::Comma, Key::Period);
        self.jump += tapped(Key::Home, Key::End) * f64::from(u32::MAX);
        let factor = [0.5, 1.0, 2.0][(tapped(Key::ArrowDown, Key::ArrowUp) + 1.0) as usize];
        self.speed = (self.speed * factor).clamp(SPEEDS.0, SPEEDS.1);
        self.followed += usize::from(devices.pressed(Key::N));
    }

    pub fn advance(&mut self, seconds: f64) -> Result<(), FileError> {
        let played = if self.paused { 0.0 } else { seconds * self.speed * self.rate() };
        self.playback.seek(self.playback.time() + played + std::mem::take(&mut self.jump))
    }

    pub fn players(&self) -> Vec<Entity> {
        self.playback.simulation().world().query::<&Player>().entities()
    }

    /// The last to have joined, at first, since bots take the lowest seats.
    pub fn followed(&self) -> Option<Entity> {
        let players = self.players();
        players.iter().rev().nth(self.followed.checked_rem(players.len())?).copied()
    }

    pub fn banner(&self) -> String {
        let (first, last) = self.playback.replay().ticks().into_inner();
        let clock = |tick: f64| {
            let seconds = ((tick - first.0 as f64) / self.rate()) as u64;
            format!("{}:{:02}", seconds / 60, seconds % 60)
        };
        let pace = if self.paused { "paused".into() } else { format!("{}x", self.speed) };
        let keys = "Space pause   Left/Right seek   Up/Down speed   N next player";
        format!(
            "Replay {} / {}   {pace}\n{keys}",
            clock(self.playback.time()),
            clock(last.0 as f64)
        )
    }
}
