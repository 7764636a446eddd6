//! What a tool's player does, step by step, and what comes of it.

use crate::Screen;
use crate::launch::native::Outcome;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_host::tools::Sight;
use tickwind_input::{Binding, Button, InputEvent};
use tickwind_math::{DVec3, Vec2, portable, vec2};
use tickwind_net::{ClientEvent, Correction};
use tickwind_ui::{Act, Role};
use tickwind_view::{Emitter, View};

/// A player who walks to a point stops this many metres from it.
const ARRIVED: f32 = 0.25;
/// A key of a cross is held while the way to go has this share along it, which gives eight directions.
const LEAN: f32 = 0.38;

#[derive(Deserialize, Clone, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Step {
    hold: Vec<String>,
    walk_to: Option<Target>,
    press: Option<String>,
    fill: Option<[String; 2]>,
    mouse: Option<[f32; 2]>,
    cursor: Option<[f32; 2]>,
    seconds: Option<f32>,
}

/// A point, or an entity.
#[derive(Deserialize, Clone)]
#[serde(untagged, expecting = "expected [x, y, z] or an entity")]
pub(super) enum Target {
    Point([f64; 3]),
    Entity(String),
}

/// The entity of a target, if it is one, and where it was when that was asked.
type Goal = (Option<Entity>, DVec3);

impl Step {
    pub fn seconds(&self) -> f32 {
        self.seconds.unwrap_or(if self.walk_to.is_some() { 3.0 } else { 0.25 })
    }
}

pub(super) struct Script {
    /// Each with where it walks to.
    steps: VecDeque<(Step, Option<Goal>)>,
    /// When the first of those ends, once it has begun.
    until: Option<Duration>,
    held: Vec<Button>,
}

impl Script {
    /// `sight` tells what the steps' names stand for.
    pub fn new(steps: Vec<Step>, most_seconds: f32, sight: &Sight<'_>) -> Outcome<Self> {
        let is_sane = steps.iter().all(|step| step.seconds() >= 0.0);
        if !is_sane || steps.iter().map(Step::seconds).sum::<f32>() > most_seconds {
            return Err(format!("the steps may take from 0 to {most_seconds} seconds in all"));
        }
        let aimed = steps.into_iter().map(|step| {
            let goal = step.walk_to.as_ref().map(|target| target.locate(sight)).transpose()?;
            Ok((step, goal))
        });
        Ok(Self { steps: aimed.collect::<Outcome<_>>()?, until: None, held: Vec::new() })
    }

    pub fn is_done(&self) -> bool {
        self.steps.is_empty()
    }

    /// Call it before each frame. After an error, all has been let go.
    pub fn act(&mut self, screen: &mut Screen, view: &mut View, now: Duration) -> Outcome {
        let wanted = self.wanted(screen, view, now);
        let held = std::mem::replace(&mut self.held, wanted.clone().unwrap_or_default());
        let released =
            held.iter().filter(|it| !self.held.contains(it)).map(|&it| InputEvent::Released(it));
        let pressed =
            self.held.iter().filter(|it| !held.contains(it)).map(|&it| InputEvent::Pressed(it));
        released.chain(pressed).for_each(|event| screen.offer(&event));
        wanted.map(drop)
    }

    /// Nothing is held for a frame between two steps, so that each is a new press.
    fn wanted(
        &mut self,
        screen: &mut Screen,
        view: &mut View,
        now: Duration,
    ) -> Outcome<Vec<Button>> {
        let Some((step, goal)) = self.steps.front() else { return Ok(Vec::new()) };
        let walk = goal.map(|goal| keys_towards(screen, view, goal)).transpose()?;
        let has_arrived = walk.as_ref().is_some_and(Option::is_none);
        if self.until.take_if(|until| now >= *until || has_arrived).is_some() {
            self.steps.pop_front();
            return Ok(Vec::new());
        }
        if self.until.is_none() {
            self.until = Some(now + Duration::from_secs_f32(step.seconds()));
            step.cursor.inspect(|&at| screen.offer(&InputEvent::Cursor(Some(at.into()))));
            step.mouse.inspect(|&by| screen.offer(&InputEvent::MouseMotion(by.into())));
            if let Some([label, text]) = &step.fill {
                screen.work(label, Role::is_field, Act::Edited(text.clone()))?;
            }
            step.press.iter().try_for_each(|label| {
                screen.press(label).or_else(|_| screen.work(label, Role::is_field, Act::Submitted))
            })?;
        }
        let named = step.hold.iter().map(|name| button(screen, name));
        named.chain(walk.flatten().into_iter().flatten().map(Ok)).collect()
    }
}

impl Target {
    pub fn locate(&self, sight: &Sight<'_>) -> Outcome<Goal> {
        match self {
            Self::Point(point) => Ok((None, DVec3::from(*point))),
            Self::Entity(name) => {
                let entity = sight.entity(name)?;
                Ok((
                    Some(entity),
                    sight.pose(entity).ok_or(format!("{name} has no `Pose`"))?.position,
                ))
            }
        }
    }
}

/// By its own name, or by that of an action which it does.
fn button(screen: &Screen, name: &str) -> Outcome<Button> {
    let bindings = screen.data.bindings.iter().filter(|it| it.0 == name).flat_map(|it| it.1);
    let of_action = bindings
        .filter_map(|it| if let Binding::Button(button) = it { Some(*button) } else { None })
        .next();
    of_action.or_else(|| Button::all().find(|it| it.to_string().eq_ignore_ascii_case(name))).ok_or_else(|| {
        let bindings = screen.data.bindings.to_string().trim().replace('\n', "; ");
        format!("{name:?} is no key, such as W, Space or MouseLeft, and no action with one; the game has: {bindings}")
    })
}

/// The keys of the game's first cross that lead there, as seen from its camera. `None` on arriving.
fn keys_towards(
    screen: &mut Screen,
    view: &mut View,
    (entity, point): Goal,
) -> Outcome<Option<Vec<Button>>> {
    let cross = screen
        .data
        .bindings
        .iter()
        .flat_map(|it| it.1)
        .find_map(|it| if let Binding::Cross(keys) = it { Some(*keys) } else { None });
    let cross = cross.ok_or("`walk_to` needs an action that is bound to four keys; use `hold`")?;
    let way = screen.with_frame(view, |frame| {
        let goal = entity.and_then(|it| frame.pose(it)).map_or(point, |pose| pose.position);
        let way = (goal - frame.pose(frame.me()?)?.position).as_vec3();
        let way = vec2(way.x, way.z);
        Some(vec2(way.dot(frame.on_ground(Vec2::X)), way.dot(frame.on_ground(Vec2::Y))))
    });
    let Some(way) = way.flatten() else { return Ok(Some(Vec::new())) };
    let keys = cross.into_iter().zip([Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X]);
    let keys = keys.filter(|(_, along)| along.dot(way) > LEAN * way.length());
    Ok((way.length() > ARRIVED).then(|| keys.map(|(key, _)| key).collect()))
}

/// By where it is defined: the most of the screen that an emitter has covered, and the emitter.
#[derive(Default)]
pub(super) struct Effects(BTreeMap<String, (f32, Arc<Emitter>)>);

impl Effects {
    /// Takes in the census of a screen's last seconds.
    pub fn note(&mut self, screen: &mut Screen, view: &mut View) {
        let census = screen.with_frame(view, |frame| frame.particles().census());
        for row in census.into_iter().flat_map(|census| census.0) {
            let key = format!("{} at {}", row.emitter.name, row.emitter.defined_at);
            let peak = &mut self.0.entry(key).or_insert((0.0, row.emitter)).0;
            *peak = portable::max(*peak, row.peak_share);
        }
    }

    /// The largest first, without those that can hardly be seen.
    pub fn report(&self) -> Json {
        let mut all: Vec<_> = self.0.iter().filter(|it| it.1.0 >= 0.0005).collect();
        all.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        let told = all.into_iter().take(5).map(|(name, (share, emitter))| {
            let (percent, size) = (100.0 * share, emitter.peak_size());
            format!("{name}: up to {percent:.1}% of the screen, with particles of up to {size} m")
        });
        told.collect()
    }
}

/// What a client has had to say over some frames.
#[derive(Default)]
pub(super) struct Diary {
    /// By cause and field: how many, and the one that moved things furthest.
    corrections: BTreeMap<(String, String), (u64, Correction)>,
    warnings: Vec<String>,
    effects: Effects,
}

impl Diary {
    /// Call it after each frame.
    pub fn note(&mut self, screen: &mut Screen, view: &mut View) {
        for event in screen.events() {
            match event {
                ClientEvent::Reconciled(it) => {
                    let input = screen.game.shell.input_types[0];
                    let is_late = input.is_some() && it.field.split('.').next() == input;
                    let cause =
                        if is_late { "LateInput".into() } else { format!("{:?}", it.cause) };
                    let key = (cause, it.field.clone());
                    let (count, worst) = self.corrections.entry(key).or_insert((0, it.clone()));
                    *count += 1;
                    if it.distance > worst.distance {
                        worst.clone_from(it);
                    }
                }
                ClientEvent::Error(text) | ClientEvent::Closed(text) => {
                    self.warnings.push(text.clone())
                }
                _ => {}
            }
        }
        self.warnings.extend(screen.take_warnings());
        self.warnings.dedup();
        self.warnings.truncate(10);
        self.effects.note(screen, view);
    }

    /// The commonest first.
    pub fn corrections(&self) -> Json {
        let mut all: Vec<_> = self.corrections.iter().collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.1.0));
        let told = all.into_iter().take(5).map(|((cause, field), (count, it))| {
            let example = json!({"tick": it.tick.0, "entity": it.entity.to_string(), "predicted": it.predicted, "server_had": it.actual});
            json!({"count": count, "cause": cause, "field": field, "moved_things_by_cm": (it.distance * 100.0).round() as u32, "example": example})
        });
        told.collect()
    }

    /// That, with how the screen now stands. What is empty is left out.
    pub fn report(&self, screen: &Screen) -> Json {
        let missing = screen.missing().map(|asset| format!("the game has no {asset}"));
        let parts = [
            ("corrections", self.corrections()),
            ("warnings", self.warnings.iter().cloned().chain(missing).collect()),
            ("largest_effects", self.effects.report()),
            ("widgets", screen.texts().into_iter().take(40).collect()),
            ("connection", json!(screen.notice())),
        ];
        parts.into_iter().filter(|it| !it.1.is_null() && it.1 != json!([])).collect()
    }
}
