//! Solves the locked axes of a whole tree of joints at once, whatever the masses in it.
//!
//! Joints are eliminated from the leaves inwards. Each makes the body that is left a little harder
//! to move, just as a measurement narrows a Kalman filter's covariance, so the cost is linear in the
//! joints. That takes differences of very unequal masses, and is done in `f64`.

mod survey;

pub(super) use survey::Survey;

use super::Softness;
use super::bodies::{Table, Tables};
use super::joints::JointWork;
use super::rows::Row;
use super::twelve::{Mobility, Twelve};
use arrayvec::ArrayVec;
use tickwind_math::{Mat3, Vec3, vec3};

/// A line that has lost all but this share of its response to those before it repeats them.
const REDUNDANT: f64 = 1e-10;
/// The most locked axes that one joint can have without repeating itself.
const MAX_LOCKED: usize = 6;

/// A linear and an angular part.
type Six = [f64; 6];

struct Node {
    row: u32,
    moves: bool,
    /// The inverse inertia that it has of itself, if that is the same however it turns.
    even: Option<Mat3>,
    /// The inertia that the tension in its joints adds.
    stiffening: f32,
    /// Its response to an impulse, with the joints that have been eliminated so far.
    compliance: [Six; 6],
    /// Working values of a solve: a change of velocity, and then an impulse.
    sum: Six,
    applied: Six,
}

/// A locked axis, made orthogonal to those of its joint that come before it.
struct Line {
    gradient: [Six; 2],
    effect: [Six; 2],
    mass: f64,
    /// How much of each of those was taken out.
    shares: [f64; MAX_LOCKED],
    impulse: f64,
}

struct Edge {
    joint: usize,
    nodes: [usize; 2],
    lines: ArrayVec<Line, MAX_LOCKED>,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// In an order in which one body of each is in no later joint.
    edges: Vec<Edge>,
}

/// Lends one of a tree's joints, by its place among the batch's.
pub(super) type Joints<'a> = &'a dyn Fn(usize, &mut dyn FnMut(&mut JointWork));

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
    }

    /// `node_of_row` is working memory, and may hold anything.
    pub fn add(
        &mut self,
        joint: usize,
        work: &JointWork,
        tables: Tables,
        node_of_row: &mut [usize],
    ) {
        let nodes = [0, 1].map(|side| {
            let (row, moves) = (work.rows[side], work.moves[side]);
            let place = &mut node_of_row[row as usize];
            if self.nodes.get(*place).is_none_or(|node| node.row != row) {
                let is_even = tables.of(Table::LocalInertia)[row as usize].get().0[6] == 0.0;
                let even = is_even.then(|| Mobility::read(tables, row).inverse_inertia);
                let (stiffening, compliance, sum, applied) = Default::default();
                *place = self.nodes.len();
                self.nodes.push(Node { row, moves, even, stiffening, compliance, sum, applied });
            }
            *place
        });
        self.edges.push(Edge { joint, nodes, lines: ArrayVec::new() });
    }

    /// A light link under great tension would swing across the line of force faster than a substep
    /// can follow. This gives it the inertia that just prevents that (Andrews et al., 2017).
    pub fn stiffen(&mut self, tables: Tables, joints: Joints, h: f32) {
        for edge in &self.edges {
            joints(edge.joint, &mut |joint| {
                for (node, moment) in edge.nodes.into_iter().zip(joint.leverage(h)) {
                    self.nodes[node].stiffening += moment * h;
                }
            });
        }
        for node in self.nodes.iter_mut().filter(|node| node.moves) {
            let own = node.even.unwrap_or_else(|| Mobility::read(tables, node.row).inverse_inertia);
            let added = Mat3::IDENTITY + own * std::mem::take(&mut node.stiffening);
            let inverse = (added.as_dmat3().inverse() * own.as_dmat3()).as_mat3();
            tables.of(Table::InverseInertia)[node.row as usize]
                .set(super::bodies::symmetric(&inverse, 0.0));
        }
    }

    /// Eliminates the joints, as they have just been measured.
    pub fn factor(&mut self, tables: Tables, joints: Joints) {
        for node in &mut self.nodes {
            let Mobility { inverse_mass, inverse_inertia } = Mobility::read(tables, node.row);
            for i in 0..3 {
                node.compliance[i] = six(Vec3::AXES[i] * inverse_mass, Vec3::ZERO);
                node.compliance[i + 3] = six(Vec3::ZERO, inverse_inertia.col(i));
            }
        }
        for Edge { joint, nodes, lines } in &mut self.edges {
            lines.clear();
            joints(*joint, &mut |joint| {
                for locked in joint.locked().iter().take(MAX_LOCKED) {
                    let gradient = halves(&locked.gradient);
                    let effect = [0, 1].map(|side| {
                        self.nodes[nodes[side]].compliance.map(|row| dot(&row, &gradient[side]))
                    });
                    let mut line = Line {
                        gradient,
                        effect,
                        mass: 0.0,
                        shares: [0.0; MAX_LOCKED],
                        impulse: 0.0,
                    };
                    for (earlier, share) in lines.iter().zip(&mut line.shares) {
                        *share = dot_both(&line.gradient, &earlier.effect) * earlier.mass;
                        for side in 0..2 {
                            add(&mut line.gradient[side], &earlier.gradient[side], -*share);
                            add(&mut line.effect[side], &earlier.effect[side], -*share);
                        }
                    }
                    let response = dot_both(&line.gradient, &line.effect);
                    line.mass = if response * f64::from(locked.mass) > REDUNDANT {
                        1.0 / response
                    } else {
                        0.0
                    };
                    lines.push(line);
                }
            });
            for line in lines {
                for (&node, effect) in nodes.iter().zip(&line.effect) {
                    for (row, factor) in self.nodes[node].compliance.iter_mut().zip(effect) {
                        add(row, effect, -factor * line.mass);
                    }
                }
            }
        }
    }

    /// Stops all motion along the locked axes, or corrects their errors as `soft` says.
    pub fn solve(&mut self, tables: Tables, joints: Joints, soft: Softness) {
        self.nodes.iter_mut().for_each(|node| (node.sum, node.applied) = Default::default());
        for Edge { joint, nodes, lines } in &mut self.edges {
            joints(*joint, &mut |joint| {
                let (velocity, mut wanted) = (joint.velocities(tables), [0.0; MAX_LOCKED]);
                for (i, (line, locked)) in lines.iter_mut().zip(joint.locked()).enumerate() {
                    let excess = locked.gradient.dot(&velocity) + soft.rate * locked.value;
                    wanted[i] = f64::from(-soft.keep * excess) - dot(&line.shares, &wanted);
                    let gained = dot_both(&line.gradient, &nodes.map(|node| self.nodes[node].sum));
                    line.impulse = line.mass * (wanted[i] - gained);
                    (0..2).for_each(|side| {
                        add(&mut self.nodes[nodes[side]].sum, &line.effect[side], line.impulse)
                    });
                }
            });
        }
        // On the way back out, each joint answers the impulses of those that came after it.
        self.nodes.iter_mut().for_each(|node| node.sum = Six::default());
        for Edge { joint, nodes, lines } in self.edges.iter().rev() {
            let (later, mut impulses) = (nodes.map(|node| self.nodes[node].sum), [0.0; MAX_LOCKED]);
            for (i, line) in lines.iter().enumerate().rev() {
                let impulse = line.impulse - line.mass * dot_both(&line.effect, &later);
                (0..2).for_each(|side| {
                    add(&mut self.nodes[nodes[side]].sum, &line.gradient[side], impulse)
                });
                impulses[i] += impulse;
                let own = impulses[i];
                add(&mut impulses, &line.shares, -own);
            }
            joints(*joint, &mut |joint| {
                for (i, impulse) in impulses.into_iter().enumerate().take(lines.len()) {
                    let (axis, gradient) =
                        (joint.locked()[i].axis, halves(&joint.locked()[i].gradient));
                    let held = &mut joint.state.efforts[axis][0];
                    let change = impulse - f64::from(soft.leak * *held);
                    *held += change as f32;
                    (0..2).for_each(|side| {
                        add(&mut self.nodes[nodes[side]].applied, &gradient[side], change)
                    });
                }
            });
        }
        for node in self.nodes.iter().filter(|node| node.moves) {
            let Mobility { inverse_mass, inverse_inertia } = Mobility::read(tables, node.row);
            let [x, y, z, p, q, r] = node.applied.map(|part| part as f32);
            tables.of(Table::Velocity)[node.row as usize].update(|Row(row)| {
                let v = Vec3::from_slice(&row) + inverse_mass * vec3(x, y, z);
                let w = Vec3::from_slice(&row[4..]) + inverse_inertia * vec3(p, q, r);
                Row([v.x, v.y, v.z, 0.0, w.x, w.y, w.z, 0.0])
            });
        }
    }
}

fn six(linear: Vec3, angular: Vec3) -> Six {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z].map(f64::from)
}

fn halves(&Twelve([p, q, r, s]): &Twelve) -> [Six; 2] {
    [six(p, q), six(r, s)]
}

#[inline]
fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5])
}

#[inline]
fn dot_both(a: &[Six; 2], b: &[Six; 2]) -> f64 {
    dot(&a[0], &b[0]) + dot(&a[1], &b[1])
}

#[inline]
fn add(to: &mut Six, other: &Six, factor: f64) {
    (0..6).for_each(|i| to[i] += other[i] * factor);
}
