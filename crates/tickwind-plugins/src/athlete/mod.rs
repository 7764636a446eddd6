//! Running, ducking, jumping and climbing, on top of the character controller.

mod abilities;
mod air;
mod ground;
mod probes;

pub use abilities::{Abilities, Crouch, Jump, Mantle, Slide, WallJump, WallRun};
pub use probes::{Probe, Probes};

use tickwind_ecs::{Component, Entity};
use tickwind_math::portable::max;
use tickwind_math::{Vec2, Vec3, vec2, vec3};
use tickwind_sim::{Audience, Character, Phase, Predicted, Remote, Rules, Share, Walker};
use tickwind_wire::Data;

pub(crate) fn plugin(rules: &mut Rules) {
    rules.share::<Abilities>(Share::to(Audience::Predictors));
    rules.share::<Athlete>(Share::to(Audience::Predictors));
    rules.predict(Phase::BeforeCharacters, move_athletes);
}

/// What an [`Athlete`] is doing.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Gait {
    /// Standing, or on foot at its usual speed.
    #[default]
    Walk,
    /// On foot at its best speed.
    Sprint,
    /// Ducked, by choice or under a ceiling.
    Crouch,
    /// Ducked, and carried along by its speed.
    Slide,
    /// Jumping or falling.
    Air,
    /// Climbing onto a ledge.
    Mantle,
    /// Hanging from one. It can move along it, jump to climb or leap away, or crouch to drop.
    Hang,
    /// Running along a wall.
    WallRun,
}

/// A kind of jump.
#[derive(Data, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Leap {
    /// From the ground.
    Plain,
    /// From just past an edge.
    Coyote,
    /// On landing, by a press that came just before.
    Buffered,
    /// Off a wall.
    Wall,
}

/// Steers a [`Character`] by what a player presses, in place of writing its [`Walker`]. It has the
/// default [`Abilities`] unless the entity is given its own. The public fields hold until changed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Athlete {
    /// Where it wants to go along the world's X and Z. A length of 1 is full speed.
    pub heading: Vec2,
    /// Whether to sprint.
    pub sprint: bool,
    /// Whether to crouch, slide or let go of a ledge.
    pub crouch: bool,
    /// Whether the jump button is down. Each press is one jump.
    pub jump: bool,
    gait: Gait,
    leap: Option<Leap>,
    /// `jump` and `crouch` as they were a tick ago.
    held: [bool; 2],
    /// Its full height, while it is ducked.
    standing: Option<f32>,
    /// Seconds left in which it may jump from the air, in which a press still counts, and of its
    /// run or climb or, in the air, of keeping its hands off ledges.
    coyote: f32,
    buffer: f32,
    timer: f32,
    /// The normal of the wall that it is on, and the height of the ledge.
    wall: Vec3,
    ledge: f64,
    /// The normals of the last walls that it ran along and jumped off, since it was on the ground.
    spent: [Vec3; 2],
}

impl Athlete {
    /// What it is doing.
    pub fn gait(&self) -> Gait {
        self.gait
    }

    /// The jump that it made in its last move, if any.
    pub fn leap(&self) -> Option<Leap> {
        self.leap
    }

    /// The outward direction of the wall that it runs along, hangs on or climbs.
    pub fn wall(&self) -> Option<Vec3> {
        matches!(self.gait, Gait::Mantle | Gait::Hang | Gait::WallRun).then_some(self.wall)
    }
}

/// One athlete's tick.
struct Move<'a> {
    athlete: Athlete,
    walker: Walker,
    can: Abilities,
    probes: Probes<'a>,
    dt: f32,
    /// Downwards, in m/s².
    gravity: f32,
    heading: Vec3,
    /// Its level velocity, which becomes the walker's `walk`.
    run: Vec3,
    /// Whether jump, and crouch, went down in this tick.
    pressed: [bool; 2],
}

fn move_athletes(game: &mut Predicted) {
    for entity in game.query::<&Athlete>().without::<Remote>().entities() {
        let Some(Move { athlete, walker, probes, .. }) = Move::new(game, entity).map(Move::run)
        else {
            continue;
        };
        let character: Character = probes.character;
        game.set(entity, athlete);
        game.set(entity, walker);
        game.set(entity, character);
    }
}

impl<'a> Move<'a> {
    fn new(game: &'a Predicted, entity: Entity) -> Option<Self> {
        let (athlete, walker) = (*game.get::<Athlete>(entity)?, *game.get::<Walker>(entity)?);
        let heading = Some(athlete.heading.clamp_length_max(1.0))
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        Some(Self {
            athlete,
            walker,
            can: game.get::<Abilities>(entity).map(|can| *can).unwrap_or_default(),
            probes: game.probes(entity)?,
            dt: game.dt(),
            gravity: -game.rules().gravity.y,
            heading: vec3(heading.x, 0.0, heading.y),
            run: walker.walking(),
            pressed: [athlete.jump && !athlete.held[0], athlete.crouch && !athlete.held[1]],
        })
    }

    fn run(mut self) -> Self {
        let athlete = &mut self.athlete;
        for left in [&mut athlete.coyote, &mut athlete.buffer, &mut athlete.timer] {
            *left = max(*left - self.dt, 0.0);
        }
        if self.pressed[0] {
            athlete.buffer = self.can.jump.map_or(0.0, |jump| jump.buffer);
        }
        (athlete.held, athlete.leap) = ([athlete.jump, athlete.crouch], None);
        self.duck();
        match self.athlete.gait {
            Gait::Mantle => self.climb(),
            _ if self.walker.is_grounded() && self.walker.velocity.y <= 0.0 => self.on_ground(),
            Gait::Hang => self.hang(),
            _ => self.in_air(),
        }
        self.walker.walk = vec2(self.run.x, self.run.z);
        self
    }

    fn wants_to_jump(&self) -> bool {
        self.pressed[0] || self.athlete.buffer > 0.0
    }

    fn take_off(&mut self, leap: Leap, speed: f32) {
        let athlete = &mut self.athlete;
        (athlete.gait, athlete.leap, self.walker.velocity.y) = (Gait::Air, Some(leap), speed);
        (athlete.coyote, athlete.buffer, athlete.timer) = (0.0, 0.0, 0.0);
    }

    /// Loses the speed that the last move ran into something with.
    fn glance(&mut self) {
        let wall = self
            .walker
            .hit()
            .and_then(|hit| hit.1.with_y(0.0).try_normalize().filter(|_| hit.1.y.abs() < 0.7));
        self.run += wall.map_or(Vec3::ZERO, |wall| wall * max(-self.run.dot(wall), 0.0));
    }
}
