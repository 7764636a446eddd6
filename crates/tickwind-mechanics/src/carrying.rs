//! Picking things up, alone or together.
//!
//! A hand is a force of bounded strength at one point. The thing stays an ordinary body, so it collides, and
//! against a wall it is pressed with a steady force, which the contact holds without jitter.

use crate::free_body::FreeBody;
use tickwind_ecs::{Component, Entity};
use tickwind_math::portable::{atan2, max, min};
use tickwind_math::{DVec3, Pose, Quat, Vec3, vec2};
use tickwind_sim::{
    Audience, Axis, Character, Collider, Filter, Joint, Observer, Phase, Predicted,
};
use tickwind_sim::{Remote, Rules, Share, Walker};

/// The share of a character's height from which it reaches.
const SHOULDER: f32 = 0.75;
/// The radius of what is swept to find a thing, so that aim need not be exact. In metres.
const GRASP: f32 = 0.25;
/// The speed at which a hand closes each metre of its gap, and each radian, in 1/s.
const EAGERNESS: f32 = 12.0;
const MAX_HAND_SPEED: f32 = 8.0;
/// How far a thing may lag behind the hand before its holder has to wait for it, in metres.
const SLACK: f32 = 0.6;
/// How long the arm pushes in a throw, in seconds.
const THROW_TIME: f32 = 0.25;
const ITERATIONS: usize = 8;

/// Adds [`Carrier`].
pub fn carrying(rules: &mut Rules) {
    if !crate::is_added::<Carrier>(rules) {
        rules.share::<Carrier>(Share::to(Audience::Predictors));
        rules.share::<Holding>(Share::default());
        rules.predict(Phase::BeforeCharacters, grab_and_let_go);
        rules.predict(Phase::BeforeCharacters, hold);
        rules.predict_together(|world, entity, found| {
            found.extend(world.get::<Holding>(entity).map(|it| it.thing))
        });
    }
}

/// Lets a [`Character`] carry dynamic bodies. Copy the player's input to the first four fields.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Carrier {
    /// Where it reaches, holds and throws. While this is zero, the way that it faces.
    pub look: Vec3,
    /// While true it holds on, or grabs what it looks at.
    pub grabs: bool,
    /// Throws what it holds. It grabs again only after `grabs` has been false.
    pub throws: bool,
    /// How fast it turns what it holds, in rad/s about its right, up and back.
    pub turn: Vec3,
    /// The most that it lifts with, and pulls level with, in newtons. 600 unless set, which lifts 60 kg.
    pub strength: f32,
    /// The most that it twists with, in N·m. 80 unless set.
    pub wrist: f32,
    /// How far from its shoulder it can grab, in metres. 2.2 unless set.
    pub reach: f32,
    /// How far from there it holds, in metres. 0.9 unless set.
    pub arm: f32,
    /// How fast it throws what is light enough, in m/s. 10 unless set.
    pub throw_speed: f32,
    /// The layers of what it can grab. All unless set.
    pub layers: u32,
    /// Whether it has let go while `grabs` was true.
    is_spent: bool,
}

impl Default for Carrier {
    fn default() -> Self {
        let (look, grabs, throws, turn, is_spent) = Default::default();
        let (strength, wrist, reach, arm, throw_speed, layers) =
            (600.0, 80.0, 2.2, 0.9, 10.0, u32::MAX);
        Self {
            look,
            grabs,
            throws,
            turn,
            strength,
            wrist,
            reach,
            arm,
            throw_speed,
            layers,
            is_spent,
        }
    }
}

/// On a [`Carrier`] while it holds something.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Holding {
    /// What it holds.
    pub thing: Entity,
    /// Where, in the thing's own frame.
    pub grip: Vec3,
    /// How it would have the thing turned, apart from its own heading.
    rotation: Quat,
}

/// Carrying by the game's own rules, such as a click.
pub trait Carry {
    /// Has a [`Carrier`] take hold of a dynamic body at a point. It holds on while its `grabs` is true.
    fn grab(&mut self, holder: Entity, thing: Entity, point: DVec3);

    /// Has it drop what it holds.
    fn let_go(&mut self, holder: Entity);
}

impl Carry for Predicted {
    fn grab(&mut self, holder: Entity, thing: Entity, point: DVec3) {
        self.let_go(holder);
        let pose = self.body(thing).map(|it| it.pose());
        let Some((arm, pose)) = Arm::of(self, holder).zip(pose) else {
            return self
                .fault_once("`grab` needs a character that has a `Carrier`, and a body".into());
        };
        let rotation = arm.heading.conjugate() * pose.rotation;
        self.insert(holder, Holding { thing, grip: pose.to_local(point), rotation });
        self.set(holder, Carrier { grabs: true, is_spent: false, ..arm.carrier });
        if !self.has::<Joint>(holder) {
            self.insert(holder, passage(holder, thing));
        }
    }

    fn let_go(&mut self, holder: Entity) {
        let Some(Holding { thing, .. }) = self.remove(holder) else { return };
        if self.get::<Joint>(holder).is_some_and(|it| *it == passage(holder, thing)) {
            self.remove::<Joint>(holder);
        }
        if let Some(mut carrier) = self.get_mut::<Carrier>(holder) {
            carrier.is_spent = carrier.grabs;
        }
    }
}

/// Keeps a thing from striking its holder, who could otherwise ride on it.
fn passage(holder: Entity, thing: Entity) -> Joint {
    Joint::fixed(holder, Vec3::ZERO, thing, Vec3::ZERO).distance(Axis::FREE)
}

/// A carrier, as it stands in this tick.
struct Arm {
    carrier: Carrier,
    walker: Walker,
    shoulder: DVec3,
    look: Vec3,
    heading: Quat,
}

impl Arm {
    fn of(game: &Observer, holder: Entity) -> Option<Self> {
        let (carrier, pose) = (*game.get::<Carrier>(holder)?, *game.get::<Pose>(holder)?);
        let shoulder =
            pose.position + DVec3::Y * f64::from(game.get::<Character>(holder)?.height * SHOULDER);
        let look = carrier.look.normalize_or(pose.rotation * Vec3::NEG_Z);
        let heading = Quat::from_rotation_y(atan2(-look.x, -look.z));
        Some(Self { carrier, walker: *game.get::<Walker>(holder)?, shoulder, look, heading })
    }

    fn hand(&self) -> DVec3 {
        self.shoulder + (self.look * self.carrier.arm).as_dvec3()
    }

    /// What it looks at, or else what is nearest to its hand and in plain sight.
    fn find(&self, game: &Observer, holder: Entity) -> Option<(Entity, DVec3)> {
        let can_take = |thing: Entity| {
            let is_loose = game.body(thing).is_some_and(|it| it.mass() > 0.0 && !it.is_character());
            is_loose && self.walker.ground() != Some(thing)
        };
        let (others, reach) = (Filter::ignoring(holder), self.carrier.reach);
        let takeable = others.layers(self.carrier.layers).such_that(&can_take);
        let ahead = game.cast(
            Collider::Sphere(GRASP),
            self.shoulder.into(),
            self.look,
            reach - GRASP,
            &takeable,
        );
        let hit = ahead
            .or_else(|| game.closest_point(self.hand(), reach - self.carrier.arm, &takeable))?;
        let way = (hit.point - self.shoulder).as_vec3();
        let first =
            game.raycast(self.shoulder, way.normalize_or(self.look), way.length(), Some(holder));
        first
            .is_none_or(|it| it.entity == hit.entity || it.distance > way.length() - 0.01)
            .then_some((hit.entity, hit.point))
    }
}

fn grab_and_let_go(game: &mut Predicted) {
    game.query::<&Holding>()
        .without::<Carrier>()
        .entities()
        .into_iter()
        .for_each(|it| game.let_go(it));
    for holder in game.query::<&Carrier>().without::<Remote>().entities() {
        let (arm, holding) = (Arm::of(game, holder), game.get::<Holding>(holder).map(|it| *it));
        let Some(arm) = arm else {
            game.let_go(holder);
            continue;
        };
        let Carrier { grabs, throws, is_spent, reach, .. } = arm.carrier;
        let grip = holding.and_then(|it| {
            Some(game.body(it.thing).filter(|it| it.mass() > 0.0)?.pose().to_world(it.grip))
        });
        let is_in_reach =
            grip.is_some_and(|grip| grip.distance(arm.shoulder) as f32 <= reach + SLACK);
        match holding {
            Some(holding) if throws => throw(game, holder, &arm, holding.thing),
            Some(_) if !grabs || !is_in_reach => game.let_go(holder),
            None if grabs && !is_spent && !throws => {
                arm.find(game, holder)
                    .into_iter()
                    .for_each(|(thing, point)| game.grab(holder, thing, point));
            }
            None if !grabs => game.set(holder, Carrier { is_spent: false, ..arm.carrier }),
            _ => {}
        }
    }
}

fn throw(game: &mut Predicted, holder: Entity, arm: &Arm, thing: Entity) {
    game.let_go(holder);
    if let Some(body) = game.body(thing) {
        let impulse = min(body.mass() * arm.carrier.throw_speed, arm.carrier.strength * THROW_TIME);
        game.apply_impulse_later(thing, arm.look * impulse, body.centre_of_mass());
    }
}

/// One hand on a thing, for one tick.
struct Hand {
    holder: Entity,
    arm: Arm,
    /// Of the grip, from the thing's centre of mass.
    offset: Vec3,
    gap: Vec3,
    spin: Vec3,
    impulse: Vec3,
    moment: Vec3,
}

/// All the hands on one thing are solved together, or each would make up for the whole of its weight.
fn hold(game: &mut Predicted) {
    let mut holders = game.query::<(Entity, &Holding)>().without::<Remote>();
    let mut holds: Vec<_> = holders.iter().map(|(holder, it)| (it.thing, holder)).collect();
    drop(holders);
    holds.sort_unstable();
    for group in holds.chunk_by(|a, b| a.0 == b.0) {
        let (thing, dt) = (group[0].0, game.dt());
        let Some(mut body) = FreeBody::of(game, thing).filter(|it| it.inverse_mass > 0.0) else {
            continue;
        };
        let hands =
            group.iter().filter_map(|&(_, holder)| Hand::on(game, holder, &body, group.len() == 1));
        let mut hands: Vec<Hand> = hands.collect();
        hands.iter().for_each(|hand| hand.wait_for(game, &body));
        body = body.falling(dt);
        (0..ITERATIONS).for_each(|_| hands.iter_mut().for_each(|hand| hand.solve(&mut body, dt)));
        game.wake(thing);
        body.apply(game, thing);
        // So that nobody lifts themselves by way of what they stand on.
        for Hand { arm, impulse, .. } in &hands {
            arm.walker
                .ground()
                .inspect(|&ground| game.apply_force(ground, -*impulse / dt, arm.shoulder));
        }
    }
}

impl Hand {
    /// Two who hold one thing only damp its turning, since they would never agree on how it should lie.
    fn on(game: &mut Predicted, holder: Entity, body: &FreeBody, is_alone: bool) -> Option<Self> {
        let (arm, mut holding) = (Arm::of(game, holder)?, *game.get::<Holding>(holder)?);
        let pose = game.body(holding.thing)?.pose();
        if arm.carrier.turn != Vec3::ZERO {
            holding.rotation = (Quat::from_scaled_axis(arm.carrier.turn * game.dt())
                * holding.rotation)
                .normalize();
            game.set(holder, holding);
        }
        let (grip, turn) = (
            pose.to_world(holding.grip),
            arm.heading * holding.rotation * pose.rotation.conjugate(),
        );
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let inertia = 1.0
            / max(
                turn.normalize_or_zero().dot(body.inverse_inertia * turn.normalize_or_zero()),
                1e-9,
            );
        let spin = if is_alone { approach(turn, arm.carrier.wrist / inertia) } else { Vec3::ZERO };
        let (offset, gap, [impulse, moment]) =
            (body.arm(grip), (arm.hand() - grip).as_vec3(), [Vec3::ZERO; 2]);
        Some(Self { holder, arm, offset, gap, spin, impulse, moment })
    }

    /// Slows the holder to the pace of what they drag.
    fn wait_for(&self, game: &mut Predicted, body: &FreeBody) {
        let (lag, speed) = (vec2(self.gap.x, self.gap.z), body.velocity_at(self.offset));
        let Some(away) = lag.try_normalize() else { return };
        let allowed =
            max(vec2(speed.x, speed.z).dot(away) + (SLACK - lag.length()) * EAGERNESS, 0.0);
        let mut walker = self.arm.walker;
        walker.walk -= away * max(walker.walk.dot(away) - allowed, 0.0);
        game.set(self.holder, walker);
    }

    fn solve(&mut self, body: &mut FreeBody, dt: f32) {
        let Carrier { strength, wrist, .. } = self.arm.carrier;
        let wanted =
            self.arm.walker.actual_velocity() + approach(self.gap, strength * body.inverse_mass);
        let total =
            self.impulse + body.impulse_for(self.offset, wanted - body.velocity_at(self.offset));
        // Bounded apart, so that two who pull against each other can still lift.
        let most = max(strength, 0.0) * dt;
        let total = total.with_y(0.0).clamp_length_max(most).with_y(total.y.clamp(-most, most));
        body.push(self.offset, total - std::mem::replace(&mut self.impulse, total));

        let change = self.spin - body.angular;
        let along = change.normalize_or_zero();
        let moment = change / max(along.dot(body.inverse_inertia * along), 1e-9);
        let total = (self.moment + moment).clamp_length_max(max(wrist, 0.0) * dt);
        body.twist(total - std::mem::replace(&mut self.moment, total));
    }
}

/// The velocity that closes a gap, and from which half of `acceleration` can still stop in time.
fn approach(gap: Vec3, acceleration: f32) -> Vec3 {
    (gap * EAGERNESS)
        .clamp_length_max(min((max(acceleration, 0.0) * gap.length()).sqrt(), MAX_HAND_SPEED))
}
