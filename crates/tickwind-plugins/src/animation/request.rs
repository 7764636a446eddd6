//! Asking for a clip by name.

use tickwind_assets::{Error, Model, Play, Repeat};

/// What to [`play`](crate::Animate::play), and how. A clip's name alone is that clip, looping.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Animation<'a> {
    clips: Clips<'a>,
    repeat: Repeat,
    speed: f32,
    fade: f32,
    pub(super) restart: bool,
    pub(super) layer: Option<(&'a str, f32)>,
    pub(super) root: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
enum Clips<'a> {
    One(&'a str),
    Blend(&'a [(f32, &'a str)], f32),
}

impl<'a> From<&'a str> for Animation<'a> {
    fn from(clip: &'a str) -> Self {
        Self::new(clip)
    }
}

impl<'a> Animation<'a> {
    /// A clip, looping at its own speed on the whole body, with no fade.
    pub fn new(clip: &'a str) -> Self {
        Self { clips: Clips::One(clip), ..Self::none() }
    }

    /// A 1D blend: `stops` pairs rising values with clips, and the two around `value` are mixed in
    /// step. Each new value is sent to clients, so round one that changes all the time.
    pub fn blend(stops: &'a [(f32, &'a str)], value: f32) -> Self {
        let (clips, repeat) = (Clips::Blend(stops, value), Repeat::Loop);
        Self { clips, repeat, speed: 1.0, fade: 0.0, restart: false, layer: None, root: None }
    }

    /// No clip, which stops what plays.
    pub fn none() -> Self {
        Self::blend(&[], 0.0)
    }

    /// Stops at the end.
    pub fn once(self) -> Self {
        Self { repeat: Repeat::Once, ..self }
    }

    /// Goes back and forth.
    pub fn ping_pong(self) -> Self {
        Self { repeat: Repeat::PingPong, ..self }
    }

    /// A factor on its rate. Below zero it runs backwards.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Cross-fades from what was playing over this many seconds.
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// Starts from the beginning, even if it already plays.
    pub fn restart(self) -> Self {
        Self { restart: true, ..self }
    }

    /// Plays only on `bone` and all below it, over the rest, at a `weight` from 0 to 1. Each bone
    /// is a layer of its own, and one that is further from the root lies on top.
    pub fn layer(self, bone: &'a str, weight: f32) -> Self {
        Self { layer: Some((bone, weight)), ..self }
    }

    /// Gives the travel of `bone` over the ground, and its turning, to the entity. A character
    /// walks it. Only the whole body's clip can.
    pub fn root_motion(self, bone: &'a str) -> Self {
        Self { root: Some(bone), ..self }
    }

    pub(super) fn resolve(&self, model: &Model) -> Result<Play, Error> {
        let play = match self.clips {
            Clips::One(name) => Play::new(model.clip(name)?),
            Clips::Blend(stops, value) => {
                let stops = stops.iter().map(|&(at, name)| Ok((at, model.clip(name)?)));
                Play::blend(&stops.collect::<Result<Vec<_>, Error>>()?, value)
            }
        };
        let play = play.speed(self.speed).fade(self.fade);
        Ok(match self.repeat {
            Repeat::Loop => play,
            Repeat::Once => play.once(),
            Repeat::PingPong => play.ping_pong(),
        })
    }
}
