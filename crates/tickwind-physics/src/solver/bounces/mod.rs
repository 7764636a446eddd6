//! Restitution, which is applied after the substeps have stopped every hit dead.
//!
//! Each island's hits are first tried out on the velocities with which the step began. In a round,
//! all bouncy contacts that are closing are reflected together, while joints and dull contacts hold.
//! That may set others closing, which are reflected in the next round, as along a Newton's cradle.
//! This is "generalised reflections" (Smith et al., 2012), with each contact's own restitution.
//!
//! The real velocities are then given the parting speeds that the trial found. So they keep what
//! friction, motors and gravity did during the step.

mod network;

use super::Timing;
use super::batch::{ContactRef, Loaded};
use super::bodies::{Table, Tables};
use super::colouring::Link;
use super::contacts::TOUCHING;
use super::joints::{Anchors, JointWork};
use super::twelve::{Mobility, Twelve};
use crate::contact::Contact;
use crate::joint::JointState;
use crate::sort::CompactSort;
use crate::store::{Slot, Store};
use network::{Constraint, Line, Network, Velocities};
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

/// A bounce that would rise for fewer seconds than this may be left out.
const SHORTEST_HOP: f32 = 0.1;
/// The most rounds in a step. What is still closing after them stays stopped.
const MAX_ROUNDS: usize = 64;
/// An island's trial, and then its real solve, may each visit this many constraints, and so many
/// more for each hit.
const VISITS: [usize; 2] = [2048, 32];

/// A contact that has restitution, as it was when the step began.
#[derive(Clone, Copy)]
struct Bouncy {
    /// Its place among the batch's contacts.
    link: u32,
    separations: [f32; 4],
    /// In newtons.
    load: f32,
}

#[derive(Clone, Copy)]
enum Source {
    Contact(u32, Option<Bouncy>),
    Joint(u32),
}

#[derive(Default)]
pub(super) struct Bounces {
    bouncy: Vec<Bouncy>,
    /// Each with its island, and its place among `bouncy` and then in the network.
    hits: Vec<(u32, u32)>,
    trial: Velocities,
    real: Velocities,
    network: Network<Source>,
    /// Contacts, what their bounce adds to their impulse, and the most force that they may keep.
    impulses: Vec<(u32, f32, f32)>,
}

impl Bounces {
    pub fn clear(&mut self) {
        self.bouncy.clear();
    }

    /// Remembers a contact that has restitution, before it is solved.
    pub fn note(&mut self, link: usize, contact: &Contact) {
        let separations = contact.points.map(|point| point.separation);
        let load = contact.points().iter().map(|point| point.force).sum();
        self.bouncy.push(Bouncy { link: link as u32, separations, load });
    }

    /// Remembers the velocities, before they are solved.
    pub fn begin(&mut self, tables: Tables) {
        if !self.bouncy.is_empty() {
            self.trial.read(tables);
        }
    }

    pub fn apply(&mut self, batch: &Solved, islands: &[u32]) {
        self.impulses.clear();
        self.hits.clear();
        for (index, bouncy) in (0..).zip(&self.bouncy) {
            let link = &batch.loaded.colours.contacts.links[bouncy.link as usize];
            if batch.is_hit(link, bouncy, &self.trial) {
                let owner = batch.contacts[link.item as usize].pair.slots[0];
                self.hits.push((islands[batch.store.broad[owner].row as usize], index));
            }
        }
        if self.hits.is_empty() {
            return;
        }
        self.connect(batch);
        self.real.read(batch.tables);
        let mut hits = std::mem::take(&mut self.hits);
        hits.compact_sort();
        for hits in hits.chunk_by(|a, b| a.0 == b.0) {
            let visits = VISITS[0] + VISITS[1] * hits.len();
            hits.iter().for_each(|&(_, hit)| self.network.enqueue(hit));
            self.try_out(batch, visits);
            self.carry_out(batch, visits);
        }
        self.hits = hits;
        self.real.write(batch.tables);
    }

    /// Adds the bounces to the impulses that their contacts report. The force that stopped a hit is
    /// dropped, since the next step would begin by applying it again.
    pub fn report(&self, contacts: &mut [ContactRef]) {
        for &(index, impulse, load) in &self.impulses {
            let contact: &mut Contact = &mut contacts[index as usize];
            let force: f32 = contact.points().iter().map(|point| point.force).sum();
            contact.total_impulse =
                max(contact.total_impulse + impulse, contact.total_impulse * 1e-3);
            if force > load {
                contact.points.iter_mut().for_each(|point| point.force *= load / force);
                (contact.drag, contact.roll, contact.twist) = (Vec3::ZERO, Vec3::ZERO, 0.0);
            }
        }
    }

    /// Lists the contacts that touch and the joints, and finds the hits among them.
    fn connect(&mut self, Solved { contacts, loaded, tables, .. }: &Solved) {
        self.network.reset(tables.stride);
        let (mut bouncy, mut hits) =
            ((0..).zip(&self.bouncy).peekable(), self.hits.iter_mut().peekable());
        for (place, link) in (0..).zip(&loaded.colours.contacts.links) {
            let contact = &contacts[link.item as usize];
            let bouncy = bouncy.next_if(|(_, bouncy)| bouncy.link == place);
            if contact.total_impulse > 0.0 || lowest(contact) < TOUCHING {
                let source = Source::Contact(link.item, bouncy.map(|(_, bouncy)| *bouncy));
                let number = self.network.add(link, source);
                if let Some(hit) = hits.next_if(|hit| bouncy.is_some_and(|it| it.0 == hit.1)) {
                    hit.1 = number;
                }
            }
        }
        let links = loaded.colours.of_joints().into_iter().flat_map(|kind| &kind.links);
        for (place, link) in (0..).zip(links) {
            self.network.add(link, Source::Joint(place));
        }
    }

    /// Reflects the queued hits, and those that follow from them, in the trial velocities.
    fn try_out(&mut self, batch: &Solved, mut visits: usize) {
        for round in 0..MAX_ROUNDS {
            self.network.solve(&mut self.trial, &mut visits, batch.measurer(), |lines, speed| {
                let mut is_struck = false;
                for line in lines.iter_mut() {
                    let speed = speed(line);
                    line.target = match line.bounce {
                        _ if line.least < 0.0 => speed,
                        Some(bounce) if speed < -bounce.threshold => {
                            is_struck = true;
                            bounce.parting_speed(speed, round == 0, batch.timing.h)
                        }
                        // What was parting may close as fast, so that holding it gives no energy.
                        _ => -speed.abs(),
                    };
                }
                is_struck || lines.iter().all(|line| line.bounce.is_none())
            });
            let is_closing =
                |line: &Line, speed| line.bounce.is_some_and(|it| speed < -it.threshold);
            if visits == 0 || !self.network.enqueue_where(&self.trial, is_closing) {
                break;
            }
        }
    }

    /// Gives the real velocities the parting speeds of the trial.
    fn carry_out(&mut self, batch: &Solved, mut visits: usize) {
        let dt = batch.timing.h * batch.timing.substeps as f32;
        self.network.conclude(|constraint, lines| {
            let Source::Contact(index, Some(Bouncy { load, .. })) = constraint.source else {
                return false;
            };
            // A lone point can take back exactly what stopped it.
            let stopped = batch.contacts[index as usize].total_impulse - load * dt;
            let stopped = if lines.len() == 1 { max(stopped, 0.0) } else { 0.0 };
            let is_lone = lines.len() == 1;
            for line in lines.iter_mut().filter(|line| line.bounce.is_some()) {
                if line.total > 0.0 || stopped > 0.0 {
                    line.goal = Some(max(self.trial.speed(constraint, line), 0.0));
                    (line.least, line.impulse) =
                        (-stopped, if is_lone { line.total - stopped } else { 0.0 });
                    self.real.push(constraint, line, line.impulse);
                }
            }
            lines.iter().any(|line| line.goal.is_some())
        });
        self.network.solve(&mut self.real, &mut visits, batch.measurer(), |lines, speed| {
            for line in lines {
                let held = if line.least == f32::MIN { 0.0 } else { min(speed(line), 0.0) };
                line.target = line.goal.unwrap_or(held);
            }
            true
        });
        self.network.conclude(|constraint, lines| {
            if let Source::Contact(index, bouncy) = constraint.source {
                let bounced = bouncy.filter(|_| lines.iter().any(|line| line.goal.is_some()));
                let load = bounced.map_or(f32::MAX, |bouncy| bouncy.load);
                self.impulses.push((index, lines.iter().map(|line| line.total).sum(), load));
            }
            false
        });
    }
}

/// How one point of a contact bounces.
#[derive(Clone, Copy)]
struct Bounce {
    restitution: f32,
    /// Slower hits do not bounce, in m/s.
    threshold: f32,
    /// The acceleration with which the surfaces part, from gravity and forces.
    pull: f32,
    /// How far they have parted in the step.
    parted: f32,
}

impl Bounce {
    /// `is_first` if the speed is that with which the step began.
    fn parting_speed(&self, speed: f32, is_first: bool, h: f32) -> f32 {
        // Velocities lag positions by half a substep, and gravity worked on while the gap closed.
        let (lag, gained) = if is_first {
            (0.5 * h * self.pull, 2.0 * self.pull * self.parted)
        } else {
            (0.0, 0.0)
        };
        max(self.restitution * max((speed + lag) * (speed + lag) + gained, 0.0).sqrt() - lag, 0.0)
    }
}

/// A batch whose substeps are done.
pub(super) struct Solved<'a> {
    pub store: &'a Store,
    pub contacts: &'a [ContactRef<'a>],
    /// In the order of their links.
    pub joints: &'a [(Slot, JointState)],
    pub loaded: &'a Loaded,
    pub tables: Tables<'a>,
    pub timing: &'a Timing,
}

impl Solved<'_> {
    fn is_hit(&self, link: &Link, bouncy: &Bouncy, before: &Velocities) -> bool {
        let (contact, velocity) = (&self.contacts[link.item as usize], before.of(link.rows));
        let closing = |point| -gradient(contact, point).dot(&velocity);
        contact.total_impulse > 0.0
            && (0..contact.points().len()).any(|point| {
                closing(point) > self.bounce(link.rows, contact, bouncy, point).threshold
            })
    }

    fn bounce(&self, rows: [u32; 2], contact: &Contact, bouncy: &Bouncy, point: usize) -> Bounce {
        let [a, b] =
            rows.map(|row| Vec3::from_slice(&self.tables.of(Table::Push)[row as usize].get().0));
        let (pull, most) =
            (contact.normal.dot(a - b) * self.timing.inverse_h, self.timing.bounce_threshold);
        Bounce {
            restitution: contact.restitution,
            // The threshold is there to end the hops that gravity feeds. Level impacts need less of it.
            threshold: min(max(pull.abs() * SHORTEST_HOP, most * 0.1), most),
            pull,
            parted: contact.points[point].separation - bouncy.separations[point],
        }
    }

    /// What makes a constraint's lines, given the velocities as they were.
    fn measurer(&self) -> impl Fn(&Constraint<Source>, &Twelve, &mut Vec<Line>) {
        |&Constraint { source, rows, moves, .. }, velocity, lines| match source {
            Source::Joint(place) => {
                let (slot, state) = self.joints[place as usize];
                let joint = &self.store.joints[slot];
                let anchors = Anchors::new(joint, joint.slots.map(|it| &self.store.bodies[it]));
                let mut work = JointWork::new(joint, anchors, rows, moves);
                work.state = state;
                work.measure(self.tables);
                let mobility = joint.slots.map(|slot| Mobility::of(&self.store.bodies[slot]));
                let held = work.taut().map(|line| Line::new(line.gradient, &mobility));
                lines.extend(held.map(|line| Line { least: f32::MIN, ..line }));
            }
            Source::Contact(index, bouncy) => {
                let contact = &self.contacts[index as usize];
                let mobility =
                    contact.pair.slots.map(|slot| Mobility::of(&self.store.bodies[slot]));
                for (i, point) in contact.points().iter().enumerate() {
                    let gradient = gradient(contact, i);
                    let closing = max(-gradient.dot(velocity), 0.0);
                    let bounce = bouncy.and_then(|bouncy| {
                        // What lies on the ground passes a blow on to it, and stays there.
                        let bounce = self.bounce(rows, contact, &bouncy, i);
                        let lies = !moves[1] && bouncy.load > 0.0 && closing <= bounce.threshold;
                        (!lies).then_some(bounce)
                    });
                    if point.separation < lowest(contact) + TOUCHING + closing * 2.0 * self.timing.h
                    {
                        lines.push(Line { bounce, ..Line::new(gradient, &mobility) });
                    }
                }
            }
        }
    }
}

/// Of the speed with which the surfaces part at one point.
fn gradient(contact: &Contact, point: usize) -> Twelve {
    let (arm, normal) = (contact.points[point].arm, contact.normal);
    Twelve([normal, arm.cross(normal), -normal, normal.cross(arm + contact.offset)])
}

fn lowest(contact: &Contact) -> f32 {
    contact.points().iter().map(|point| point.separation).fold(f32::MAX, min)
}
