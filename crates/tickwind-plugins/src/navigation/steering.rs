//! Characters that walk to a goal by themselves, and round each other.

use super::{Crossing, Navigate};
use crate::Athlete;
use tickwind_ecs::{Component, Entity};
use tickwind_math::portable::max;
use tickwind_math::{Pose, Vec2, Vec3, vec2, vec3};
use tickwind_nav::{Agent, Mover, NavMesh};
use tickwind_physics::{BodyId, BodyRef};
use tickwind_sim::{Authority, Character, Observer, Walker};
use tickwind_wire::Data;

/// Seconds between one finding of the way and the next.
const REPLAN: f32 = 1.0;
/// It minds the others who are within this many seconds' walk, and at most this many of them.
const NEIGHBOURS: (f32, usize) = (2.0, 10);
/// It steps aside only towards ground that is still there after this many seconds.
const LOOK_AHEAD: f32 = 0.25;
/// A jump rises this many metres over its higher end.
const CLEARANCE: f32 = 0.4;

/// Has the server walk a [`Character`] to a goal, by the navigation mesh for its size.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavAgent {
    /// Where it is going. It can be changed at any time.
    pub goal: Option<Vec3>,
    /// In m/s. 3 unless set.
    pub speed: f32,
    /// It has arrived within this many metres of the goal. 0.3 unless set.
    pub within: f32,
    /// As the [`Agent`]'s.
    pub max_drop: f32,
    /// As the [`Agent`]'s.
    pub max_gap: f32,
    /// As the [`Agent`]'s.
    pub max_jump: f32,
    plan: Plan,
}

/// How a [`NavAgent`] is getting on.
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has no goal.
    #[default]
    Idle,
    /// It is on its way.
    Walking,
    /// It is at its goal.
    Arrived,
    /// There is no way there. It tries again each second.
    Blocked,
}

/// An event: a [`NavAgent`] is starting across a link. It jumps, drops or walks by itself. The game
/// opens a door, and takes it across any [other](Crossing::Other) link.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AtLink {
    /// Who is crossing.
    pub agent: Entity,
    /// The entity with the [`NavLink`](super::NavLink), unless baking found the link.
    pub link: Option<Entity>,
    /// How.
    pub crossing: Crossing,
    /// Where it ends.
    pub to: Vec3,
}

#[derive(Data, Clone, Debug, Default, PartialEq)]
struct Plan {
    goal: Option<Vec3>,
    /// The turns ahead, the next one last.
    turns: Vec<Turn>,
    /// The tick at which it is made again.
    due: u64,
    progress: Progress,
}

#[derive(Data, Clone, Copy, Debug, PartialEq)]
struct Turn {
    at: Vec3,
    /// The link that leads to it, with its id.
    by: Option<(Crossing, Option<u32>)>,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self::new(3.0)
    }
}

impl NavAgent {
    /// One with this speed and no goal.
    pub fn new(speed: f32) -> Self {
        let (max_drop, max_gap, max_jump, plan) = Default::default();
        Self { goal: None, speed, within: 0.3, max_drop, max_gap, max_jump, plan }
    }

    /// Gives it a goal.
    pub fn to(self, goal: Vec3) -> Self {
        Self { goal: Some(goal), ..self }
    }

    /// As [`Agent::leaping`].
    pub fn leaping(self, max_drop: f32, max_gap: f32, max_jump: f32) -> Self {
        Self { max_drop, max_gap, max_jump, ..self }
    }

    /// How it is getting on with its goal.
    pub fn progress(&self) -> Progress {
        match self.goal {
            None => Progress::Idle,
            goal if goal == self.plan.goal => self.plan.progress,
            Some(_) => Progress::Walking,
        }
    }

    /// Who its mesh is for.
    pub fn agent(&self, character: &Character) -> Agent {
        let mut agent = Agent::new(character.radius, character.height);
        (agent.step_height, agent.max_climb) = (character.step_height, character.max_climb);
        agent.leaping(self.max_drop, self.max_gap, self.max_jump)
    }

    fn replan(&mut self, game: &Observer, entity: Entity, feet: Vec3, mesh: &NavMesh) {
        let path = self.goal.and_then(|goal| mesh.path(feet, goal).ok());
        let mut turns: Vec<_> =
            path.iter().flat_map(|path| &path.points).map(|&at| Turn { at, by: None }).collect();
        for (start, link) in path.iter().flat_map(|path| &path.links) {
            turns[start + 1].by = Some((link.kind.into(), link.id));
        }
        turns.reverse();
        // Agents that set off together do not all plan in the same tick again.
        let wait = game.rng(entity, "replan").range(0.75..1.25) * REPLAN / game.dt();
        let progress = if path.is_some() { Progress::Walking } else { Progress::Blocked };
        self.plan = Plan { goal: self.goal, turns, due: game.tick().0 + wait as u64, progress };
    }
}

pub(super) fn steer_agents(game: &mut Authority) {
    for entity in game.query::<&NavAgent>().entities() {
        if game.has::<Athlete>(entity) || !game.has::<Character>(entity) {
            game.fault_once("a `NavAgent` needs a `Character`, and no `Athlete`".into());
        } else {
            steer(game, entity);
        }
    }
}

fn steer(game: &mut Authority, entity: Entity) -> Option<()> {
    let (mut agent, mut walker) =
        (game.get::<NavAgent>(entity)?.clone(), *game.get::<Walker>(entity)?);
    let (character, feet) =
        (*game.get::<Character>(entity)?, game.get::<Pose>(entity)?.position.as_vec3());
    if agent.goal.is_none() && agent.plan.goal.is_none() {
        return None;
    }
    let mesh = game.nav_mesh(&agent.agent(&character));
    let mesh =
        mesh.map_err(|error| game.fault_once(format!("a `NavAgent` has no mesh: {error}"))).ok()?;
    let is_crossing = agent.plan.turns.last().is_some_and(|turn| turn.by.is_some());
    // One who is held up on a link gives it another while, and then thinks again.
    let due = agent.plan.due + if is_crossing { (2.0 * REPLAN / game.dt()) as u64 } else { 0 };
    let is_new = agent.goal != agent.plan.goal && (!is_crossing || agent.goal.is_none());
    if walker.is_grounded() && (is_new || game.tick().0 >= due) {
        agent.replan(game, entity, feet, &mesh);
    }
    if walker.is_grounded() {
        advance(game, entity, &mut agent, &mut walker, (feet, character), &mesh);
    } else if let Some(Turn { at, by: Some(_) }) = agent.plan.turns.last() {
        // It comes down on the end of its link, and not beyond.
        let gap = level(*at - feet);
        walker.walk = (gap / game.dt()).clamp_length_max(walker.walk.length());
    }
    game.set(entity, walker);
    game.set(entity, agent);
    Some(())
}

/// Passes the turns that it has reached, and heads for the next.
fn advance(
    game: &Authority,
    entity: Entity,
    agent: &mut NavAgent,
    walker: &mut Walker,
    (feet, character): (Vec3, Character),
    mesh: &NavMesh,
) {
    let (plan, stride) = (&mut agent.plan, agent.speed * game.dt());
    while let Some(&turn) = plan.turns.last() {
        let next = plan.turns.len().checked_sub(2).map(|next| plan.turns[next]);
        let near = match next {
            None => agent.within,
            Some(Turn { by: Some(_), .. }) => character.radius / 2.0,
            Some(_) => character.radius,
        };
        let is_level = (turn.at.y - feet.y).abs() <= character.step_height + character.radius;
        if !is_level || level(turn.at - feet).length() > max(near, stride) {
            break;
        }
        plan.turns.pop();
        let Some(Turn { at: to, by: Some((crossing, id)) }) = next else { continue };
        let link = id.and_then(|id| game.entity_of(BodyId(id.into())));
        game.send_event(AtLink { agent: entity, link, crossing, to });
        if crossing == Crossing::Jump {
            (walker.velocity.y, walker.walk) =
                jump(to - feet, -game.rules().gravity.y, agent.speed);
            return;
        }
    }
    walker.walk = match plan.turns.last() {
        None | Some(Turn { by: Some((Crossing::Other, _)), .. }) => Vec2::ZERO,
        Some(turn) => {
            let wanted = (level(turn.at - feet) / game.dt()).clamp_length_max(agent.speed);
            if matches!(turn.by, Some((Crossing::Drop, _))) {
                wanted
            } else {
                avoid(game, entity, wanted, mesh)
            }
        }
    };
    if plan.turns.is_empty() && plan.progress == Progress::Walking {
        plan.progress = Progress::Arrived;
    }
}

/// The speed upwards and over the ground that carry it by `way`, at no more than `speed`.
fn jump(way: Vec3, gravity: f32, speed: f32) -> (f32, Vec2) {
    let fall = |height: f32| (2.0 * height / gravity).sqrt();
    let top = max(way.y, 0.0) + CLEARANCE;
    let seconds = max(fall(top) + fall(top - way.y), level(way).length() / speed);
    if seconds.is_finite() {
        (way.y / seconds + gravity * seconds / 2.0, level(way) / seconds)
    } else {
        (0.0, Vec2::ZERO)
    }
}

pub(super) fn avoid(game: &Observer, entity: Entity, wanted: Vec2, mesh: &NavMesh) -> Vec2 {
    let (Some(body), Some(character)) = (game.body(entity), game.get::<Character>(entity)) else {
        return wanted;
    };
    let (feet, reach) = (body.pose().position, NEIGHBOURS.0 * wanted.length() + character.radius);
    let mover = |body: BodyRef| {
        let entity = game.entity_of(body.id())?;
        let (radius, walker) = (game.get::<Character>(entity)?.radius, game.get::<Walker>(entity));
        let velocity = level(walker.map_or(body.velocity(), |walker| walker.actual_velocity()));
        Some(Mover { position: level((body.pose().position - feet).as_vec3()), velocity, radius })
    };
    let (mut near, [low, high]) =
        (Vec::new(), [vec3(-reach, 0.0, -reach), vec3(reach, character.height, reach)]);
    game.physics().bodies_in_box(
        feet + low.as_dvec3(),
        feet + high.as_dvec3(),
        &Default::default(),
        |other| {
            if other.id() != body.id() && other.collides_with(body) {
                near.extend(
                    mover(other).map(|mover| {
                        (mover.position.length_squared().to_bits(), other.id(), mover)
                    }),
                );
            }
        },
    );
    near.sort_unstable_by_key(|near| (near.0, near.1));
    let others: Vec<_> = near.iter().take(NEIGHBOURS.1).map(|near| near.2).collect();
    let is_open = |way: Vec2| mesh.contains(feet.as_vec3() + vec3(way.x, 0.0, way.y) * LOOK_AHEAD);
    mover(body).map_or(wanted, |own| own.avoid(wanted, &others, is_open))
}

fn level(vector: Vec3) -> Vec2 {
    vec2(vector.x, vector.z)
}
