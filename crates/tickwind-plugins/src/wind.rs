//! Wind in a game.
//!
//! A field is too large to rewind, so it is kept outside the simulation. A client's own drives its
//! particles. A server's reaches the tick only as an order, which is recorded, and reaches
//! clients as a component, from which they predict the push exactly.

use crate::PresentScene;
use tickwind_ecs::{Component, Entity};
use tickwind_fluid::{Error, Settings, Source, Wind};
use tickwind_math::{DVec3, Vec3};
use tickwind_physics::{BodyKind, Filter};
use tickwind_sim::{Audience, Character, Observer, Phase, Predicted, Remote, Rules, Share, Walker};

/// How often a field steps. Air has no sharp moves to miss.
const STEPS_A_SECOND: f32 = 20.0;
/// How often it looks for static bodies that have changed, in steps.
const SURVEY_EVERY: u32 = 20;
/// A cell is tested this share of its side off centre, so that a surface which lies exactly
/// between two cells makes one of them solid.
const BIAS: f64 = 0.02;
/// A gust is given in steps of this many m/s, and only once it is out by one, since each change
/// corrects those who predict the body.
const GUST_STEP: f32 = 0.5;
/// In kg/m³.
const AIR_DENSITY: f32 = 1.2;
/// A body that is slower than this many m/s is not stirred by less than this share of its weight,
/// so that it can sleep in a breeze.
const AT_REST: (f32, f32) = (0.1, 0.2);

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Fan>(Share::default());
    rules.share::<Sail>(Share::to(Audience::Predictors));
    rules.predict(Phase::BeforeCharacters, fill_sails);
    rules.on_order(|game, Gusts(gusts)| {
        for (entity, gust) in gusts {
            game.get_mut::<Sail>(entity).into_iter().for_each(|mut sail| sail.gust = gust);
        }
    });
}

/// Gives the server a field of wind about `centre`, which pushes each [`Sail`].
///
/// # Panics
/// If the settings are out of range.
pub fn server_wind(
    rules: &mut Rules,
    settings: Settings,
    centre: impl Fn(&Observer) -> DVec3 + Send + Sync + 'static,
) {
    settings.check().unwrap_or_else(|error| panic!("{error}"));
    rules.before_tick(move |game| {
        let mut weather = game.cache::<Option<Weather>>();
        *weather = weather.take().or_else(|| Weather::new(settings).ok());
        let weather = weather.as_mut()?;
        weather.advance(game, centre(game), game.dt()).then(|| weather.gusts(game))?
    });
}

/// An order: what the server's wind is at each of these [`Sail`]s.
#[derive(Component, Clone)]
struct Gusts(Vec<(Entity, Vec3)>);

/// Stirs the wind in a ball about its entity.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fan {
    /// In metres.
    pub radius: f32,
    /// What it drives the air towards, in m/s along the entity's own axes.
    pub velocity: Vec3,
}

impl Fan {
    /// A fan of this size and strength.
    pub const fn new(radius: f32, velocity: Vec3) -> Self {
        Self { radius, velocity }
    }
}

/// Has the air drag a dynamic body, or a character in flight.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sail {
    /// Its area times its drag coefficient, in m².
    pub area: f32,
    /// The air's velocity where it is, in m/s. A server that has wind sets it.
    pub gust: Vec3,
}

impl Sail {
    /// A sail of this area, in still air.
    pub const fn new(area: f32) -> Self {
        Self { area, gust: Vec3::ZERO }
    }
}

/// A field of wind that keeps up with a world: its static bodies are solid, and its [`Fan`]s blow.
pub struct Weather {
    wind: Wind,
    /// Seconds that have yet to be stepped.
    owed: f32,
    steps: u32,
    scenery: Option<u64>,
}

impl Weather {
    /// The breeze, in a field that has not yet seen a world.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Ok(Self { wind: Wind::new(settings)?, owed: 0.0, steps: 0, scenery: None })
    }

    /// The field.
    pub fn wind(&self) -> &Wind {
        &self.wind
    }

    /// Lets `seconds` pass, with the field about `centre`. Says whether it has changed.
    pub fn advance(&mut self, game: &Observer, centre: DVec3, seconds: f32) -> bool {
        self.owed += seconds;
        if self.owed * STEPS_A_SECOND < 0.99 {
            return false;
        }
        let cell = self.wind.settings().cell;
        let fixed = Filter::default().without(BodyKind::Dynamic).without(BodyKind::Kinematic);
        let is_solid = |at: DVec3| {
            game.physics()
                .closest_point(at + BIAS * f64::from(cell), cell / 2.0)
                .filter(&fixed)
                .any()
        };
        self.wind.follow(centre, is_solid);
        if self.steps.is_multiple_of(SURVEY_EVERY) {
            let scenery = game.scenery_version();
            if self.scenery.replace(scenery) != Some(scenery) {
                self.wind.set_solids(is_solid);
            }
        }
        let mut fans = game.query::<(Entity, &Fan)>();
        let sources = fans.iter().filter_map(|(entity, fan)| {
            let pose = game.scene().pose(entity)?;
            Some(Source::new(pose.position, fan.radius, pose.rotation * fan.velocity))
        });
        self.wind.step(std::mem::take(&mut self.owed), &sources.collect::<Vec<_>>());
        self.steps = self.steps.wrapping_add(1);
        true
    }

    /// The order that brings each [`Sail`] up to date, if any is not.
    fn gusts(&self, game: &Observer) -> Option<Gusts> {
        let mut sails = game.query::<(Entity, &Sail)>();
        let gusts = sails.iter().filter_map(|(entity, sail)| {
            let (low, high) = game.body(entity)?.bounds();
            let air = self.wind.sample(low.midpoint(high));
            let stale = !air.abs_diff_eq(sail.gust, GUST_STEP);
            stale.then(|| (entity, (air / GUST_STEP).round() * GUST_STEP))
        });
        let gusts: Vec<_> = gusts.collect();
        (!gusts.is_empty()).then_some(Gusts(gusts))
    }
}

/// Pushes each sail by the square of the air's speed past it.
fn fill_sails(game: &mut Predicted) {
    let dt = game.dt();
    for entity in game.query::<&Sail>().without::<Remote>().entities() {
        let sail = game.get::<Sail>(entity).map(|sail| *sail);
        let Some((sail, body)) = sail.zip(game.body(entity)) else { continue };
        // It can at most bring a thing to the air's own speed.
        let drag = |velocity: Vec3, mass: f32| {
            let past = sail.gust - velocity;
            (past * (0.5 * AIR_DENSITY * sail.area * past.length()))
                .clamp_length_max(past.length() * mass / dt)
        };
        if let Some(mass) = game.get::<Character>(entity).map(|character| character.mass) {
            if let Some(mut walker) = game.get_mut::<Walker>(entity).filter(|it| !it.is_grounded())
            {
                let force = drag(walker.velocity + walker.walking(), mass);
                walker.velocity += force / mass * dt;
            }
            continue;
        }
        let linear = drag(body.velocity(), body.mass());
        let weight = body.mass() * body.def().gravity_scale * game.rules().gravity.length();
        if body.velocity().length() > AT_REST.0 || linear.length() > AT_REST.1 * weight {
            game.apply_force(entity, linear, body.centre_of_mass());
        }
    }
}
