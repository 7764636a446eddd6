//! Shortest paths across a mesh, by searching over the stretches of portals that can be seen from
//! the last turn (Cui, Harabor and Grastien, "Compromise-free Pathfinding on a Navigation Mesh",
//! 2017). The start of a link is looked for as the goal is, and its end is a new root.

use super::ground::{Ground, Place, Portal};
use super::links::Links;
use crate::open::Open;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_math::glam::DVec2;
use tickwind_math::portable::{max, min};

/// Lengths in cells, and areas, that differ by less than this are equal.
const SLACK: f64 = 1e-7;

/// A corner's place, and the bits of its height.
type Corner = ([i32; 2], u32);

/// The start, a corner that a path turns at, or an end of a link.
#[derive(Clone, Copy)]
struct Root {
    place: Place,
    corner: Option<Corner>,
    /// The link that it is the far end of.
    link: Option<usize>,
    cost: f64,
    parent: u32,
}

/// What can be done next from a root.
#[derive(Clone, Copy)]
enum Step {
    /// Looking through the part of a portal that is in sight, from right to left.
    Window(usize, [DVec2; 2]),
    /// Looking round from the end of this link.
    Land(usize),
    Arrive,
}

struct Search<'a> {
    mesh: &'a Ground,
    links: &'a Links,
    goal: Place,
    roots: Vec<Root>,
    /// The best root at each corner, and at the end of each link.
    best: BTreeMap<Corner, u32>,
    landings: BTreeMap<usize, u32>,
    /// The polygons that have been looked over whole from a root on their edge.
    surveyed: BTreeSet<(u32, u32)>,
    /// Equally short ways to a corner share its root, and must not repeat its windows.
    offered: BTreeSet<(u32, usize, [u64; 2])>,
    open: Open<(u32, Step)>,
}

/// The turns of the shortest path, with its ends. Each has the link that leads to it, if one does.
pub(super) fn search(
    mesh: &Ground,
    links: &Links,
    start: Place,
    goal: Place,
) -> Option<Vec<(Place, Option<usize>)>> {
    let roots = vec![Root { place: start, corner: None, link: None, cost: 0.0, parent: 0 }];
    let (best, landings, surveyed, offered) = Default::default();
    let mut search =
        Search { mesh, links, goal, roots, best, landings, surveyed, offered, open: Open::new() };
    search.survey(0, start.polygon);
    loop {
        let (root, step) = search.open.pop()?;
        let Root { corner, place, .. } = search.roots[root as usize];
        match step {
            Step::Arrive => return Some(search.trace(root)),
            Step::Land(link) if search.landings[&link] == root => {
                search.survey(root, place.polygon)
            }
            Step::Window(portal, ends) if corner.is_none_or(|it| search.best[&it] == root) => {
                search.look_through(root, &mesh.portals[portal], ends);
            }
            Step::Land(_) | Step::Window(..) => {}
        }
    }
}

impl Search<'_> {
    /// Looks all round a polygon from a root that is in it or on its edge.
    fn survey(&mut self, root: u32, polygon: u32) {
        if self.surveyed.insert((root, polygon)) {
            self.offer_ends(polygon, |_| Some(root));
            for index in self.mesh.polygons[polygon as usize].portals.clone() {
                self.offer(root, index, self.mesh.portals[index].ends);
            }
        }
    }

    fn look_through(&mut self, root: u32, entry: &Portal, ends: [DVec2; 2]) {
        let eye = self.roots[root as usize].place.at;
        if (ends[0] - eye).perp_dot(ends[1] - eye).abs() < SLACK {
            // The portal is seen edge on: from on it, or else from beyond its nearer end.
            let nearer = usize::from(eye.distance(ends[1]) < eye.distance(ends[0]));
            let on_it = (ends[0] - eye).dot(ends[1] - eye) < SLACK;
            let root = if on_it { Some(root) } else { self.turn(root, entry, ends, nearer) };
            return root.into_iter().for_each(|root| self.survey(root, entry.to));
        }
        // How far a point is inside the right and the left edge of the view.
        let inside =
            |at: DVec2| [(ends[0] - eye).perp_dot(at - eye), (at - eye).perp_dot(ends[1] - eye)];
        let turns = [0, 1].map(|end| self.turn(root, entry, ends, end));
        self.offer_ends(entry.to, |at| {
            let hidden = inside(at).iter().position(|&depth| depth < -SLACK);
            hidden.map_or(Some(root), |end| turns[end])
        });

        for index in self.mesh.polygons[entry.to as usize].portals.clone() {
            let Portal { ends: [a, b], side, .. } = self.mesh.portals[index];
            let back = side == (entry.side + 2) % 4;
            let (at_a, at_b, mut seen) = (inside(a), inside(b), [0.0, 1.0]);
            for end in 0..2 {
                let crossing = at_a[end] / (at_a[end] - at_b[end]);
                let beyond = match (at_a[end] < -SLACK, at_b[end] < -SLACK) {
                    (false, false) => continue,
                    (true, true) => [0.0, 1.0],
                    (true, false) => [0.0, min(crossing, 1.0)],
                    (false, true) => [max(crossing, 0.0), 1.0],
                };
                seen = if beyond[0] == 0.0 && at_a[end] < -SLACK {
                    [max(seen[0], beyond[1]), seen[1]]
                } else {
                    [seen[0], min(seen[1], beyond[0])]
                };
                turns[end]
                    .inspect(|&root| self.offer(root, index, beyond.map(|t| a + (b - a) * t)));
            }
            if !back && seen[1] - seen[0] > SLACK {
                self.offer(root, index, seen.map(|t| a + (b - a) * t));
            }
        }
    }

    /// The root for turning round one end of a view, if that is a corner and no shorter way to it
    /// is known.
    fn turn(&mut self, parent: u32, entry: &Portal, ends: [DVec2; 2], end: usize) -> Option<u32> {
        let (from, at) = (self.roots[parent as usize], entry.ends[end]);
        let height = entry.corners[end].filter(|_| ends[end].abs_diff_eq(at, SLACK))?;
        let (corner, place) =
            ((at.as_ivec2().to_array(), height.to_bits()), Place { at, height, polygon: entry.to });
        let cost = from.cost + from.place.at.distance(at);
        if let Some(&best) = self.best.get(&corner) {
            let known = self.roots[best as usize].cost;
            if cost > known - SLACK {
                return (cost < known + SLACK).then_some(best);
            }
        }
        self.roots.push(Root { place, corner: Some(corner), link: None, cost, parent });
        self.best.insert(corner, self.roots.len() as u32 - 1);
        Some(self.roots.len() as u32 - 1)
    }

    /// Offers the goal and each link that is in a polygon, from the root that sees it.
    fn offer_ends(&mut self, polygon: u32, root_for: impl Fn(DVec2) -> Option<u32>) {
        let cost_to = |roots: &[Root], at: DVec2| {
            let root = root_for(at)?;
            Some((root, roots[root as usize].cost + roots[root as usize].place.at.distance(at)))
        };
        if polygon == self.goal.polygon
            && let Some((root, cost)) = cost_to(&self.roots, self.goal.at)
        {
            self.open.push(cost, (root, Step::Arrive));
        }
        for link in self.links.out_of(polygon) {
            let [start, end] = self.links.all[link].ends;
            let Some((parent, cost)) = cost_to(&self.roots, start.at) else { continue };
            let (total, takeoff) = (cost + self.links.all[link].cost, self.roots.len() as u32);
            if self
                .landings
                .get(&link)
                .is_none_or(|&known| total < self.roots[known as usize].cost - SLACK)
            {
                self.roots.push(Root { place: start, corner: None, link: None, cost, parent });
                self.roots.push(Root {
                    place: end,
                    corner: None,
                    link: Some(link),
                    cost: total,
                    parent: takeoff,
                });
                self.landings.insert(link, takeoff + 1);
                self.open
                    .push(total + end.at.distance(self.goal.at), (takeoff + 1, Step::Land(link)));
            }
        }
    }

    fn offer(&mut self, root: u32, portal: usize, ends: [DVec2; 2]) {
        let (Root { cost, place: Place { at: eye, .. }, .. }, [right, left]) =
            (self.roots[root as usize], ends);
        let across = self.mesh.portals[portal].side % 2;
        // A goal on the root's side of the portal is as far as its mirror image.
        let (mut goal, line) = (self.goal.at, right[across]);
        if (goal[across] - line) * (eye[across] - line) > 0.0 {
            goal[across] = 2.0 * line - goal[across];
        }
        let share = (line - eye[across]) / (goal[across] - eye[across]);
        let via = eye.lerp(goal, if share.is_finite() { share } else { 0.0 });
        let via = via.clamp(right.min(left), right.max(left));
        let estimate = cost + eye.distance(via) + via.distance(goal);
        let key = (root, portal, ends.map(|end| end[1 - across].to_bits()));
        if root == 0 || self.offered.insert(key) {
            self.open.push(estimate, (root, Step::Window(portal, ends)));
        }
    }

    fn trace(&self, last: u32) -> Vec<(Place, Option<usize>)> {
        let parent = |&root: &u32| (root != 0).then(|| self.roots[root as usize].parent);
        let roots = std::iter::successors(Some(last), parent).map(|at| &self.roots[at as usize]);
        let turns = roots.map(|root| (root.place, root.link));
        let mut places: Vec<_> = [(self.goal, None)].into_iter().chain(turns).collect();
        places.reverse();
        places
    }
}
