//! What a game's world is made of besides bodies: prefabs, wind, and bots that remember.

use crate::{Frame, Game, Sprite};
use std::collections::BTreeMap;
use tickwind_assets::Prefab;
use tickwind_ecs::{Component, Entity};
use tickwind_fluid::Settings;
use tickwind_math::{DVec3, Vec3};
use tickwind_plugins::Weather;
use tickwind_sim::Observer;

#[derive(Default)]
struct BotMemories<M>(BTreeMap<Entity, M>);

impl Game {
    /// Declares a prefab, after any that it is made of. Its file is read from the game's `assets`
    /// folder by the server, which sends it to each client; a page that plays alone downloads it.
    /// One that is missing is reported once, and is a placeholder.
    ///
    /// Use a model as `Figure::new(game.prefab(name))` or `Collider::Model(..)`, and a sheet as
    /// [`Sprite::new(name)`](Sprite::new), at the `pixels_per_metre` of its metadata.
    ///
    /// # Panics
    /// If its name is taken.
    pub fn prefab(self, name: &str, prefab: Prefab) -> Self {
        self.replicate::<Sprite>().rules(|rules| rules.prefab(name, prefab))
    }

    /// Adds the flag `--NAME FILE` to `solo` and `serve`, which makes that model file the prefab
    /// `name`. If the game has declared one, it keeps all but its own model.
    pub fn model_option(mut self, name: &'static str, help: &'static str) -> Self {
        self.shell.model_options.push((name, help));
        self
    }

    /// Gives each player's machine a field of wind about its camera, for [`Frame::wind_at`]. The
    /// static bodies are solid in it, and each [`Fan`](tickwind_plugins::Fan) stirs it.
    ///
    /// # Panics
    /// If the settings are out of range.
    pub fn wind(self, settings: Settings) -> Self {
        settings.check().unwrap_or_else(|error| panic!("{error}"));
        self.on_frame(move |frame| {
            let (world, centre) = (frame.world(), frame.view.camera.pose.position);
            let (seconds, weather) = (frame.seconds(), &mut frame.data.weather);
            *weather = weather.take().or_else(|| Weather::new(settings).ok().map(Box::new));
            weather.iter_mut().for_each(|weather| _ = weather.advance(world, centre, seconds));
        })
    }

    /// Gives the server a field of its own about `centre`, which pushes each
    /// [`Sail`](tickwind_plugins::Sail).
    ///
    /// # Panics
    /// If the settings are out of range.
    pub fn server_wind(
        self,
        settings: Settings,
        centre: impl Fn(&Observer) -> DVec3 + Send + Sync + 'static,
    ) -> Self {
        self.rules(|rules| tickwind_plugins::server_wind(rules, settings, centre))
    }

    /// As [`bots`](Self::bots), with an `M` for each bot to keep its plans in. That is no part of
    /// the simulation: only the input that comes of it is recorded.
    pub fn bots_with_memory<T: Component + Default, M: Default + Send + 'static>(
        self,
        count: usize,
        think: impl Fn(&Observer, Entity, &mut M) -> T + Send + Sync + 'static,
    ) -> Self {
        self.bots(count, move |world, bot| {
            let mut memories = world.cache::<BotMemories<M>>();
            if !memories.0.contains_key(&bot) {
                memories.0.retain(|&known, _| world.contains(known));
            }
            think(world, bot, memories.0.entry(bot).or_default())
        })
    }
}

impl Frame<'_> {
    /// The velocity of this machine's [wind](Game::wind) at `point`, in m/s; zero if there is none.
    pub fn wind_at(&self, point: DVec3) -> Vec3 {
        self.data.weather.as_ref().map_or(Vec3::ZERO, |weather| weather.wind().sample(point))
    }
}
