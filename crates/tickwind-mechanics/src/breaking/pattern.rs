//! Cutting a shape into convex pieces: the cells of a Voronoi diagram, within each of its convex parts.

use tickwind_math::{Pose, Rng, Vec3};
use tickwind_physics::{Shape, ShapeKind};
use tickwind_wire::Data;

/// A set of pieces has one bit for each.
pub(super) const MAX_PIECES: usize = 64;
/// Each site is the best of this many tries at being far from the others, which avoids slivers.
const CANDIDATES: usize = 6;
/// How closely a mesh is followed by the hulls that it is first cut into, as a share of its size.
const MESH_TOLERANCE: f32 = 0.03;
const MAX_MESH_PARTS: usize = 16;
/// Lengths under this share of a shape's size are taken for zero.
const EPSILON: f32 = 1e-5;

/// One flat side of a piece, in the frame of the whole.
#[derive(Data, Clone, Debug)]
pub(super) struct Face {
    /// Counter-clockwise, seen from outside.
    pub corners: Vec<Vec3>,
    /// The piece on its other side, if it was inside the whole.
    pub neighbour: Option<usize>,
}

#[derive(Data, Clone)]
pub(super) struct Piece {
    pub faces: Vec<Face>,
    pub centre: Vec3,
    pub volume: f32,
    /// The set of those that it is glued to.
    pub neighbours: u64,
    /// Which of the whole's convex parts it was cut from.
    pub part: usize,
}

#[derive(Data, Clone)]
pub(super) struct Pattern(pub Vec<Piece>);

impl Pattern {
    /// It follows from the shape and the count alone, so every machine makes the same.
    pub fn cut(shape: &Shape, count: usize) -> Self {
        let (low, high) = shape.extent();
        let (size, mut rng) = (low.distance(high), Rng::new(shape.digest()));
        let solid = shape
            .decompose(MESH_TOLERANCE * size, MAX_MESH_PARTS.min(count))
            .unwrap_or_else(|_| shape.clone());
        let mut parts = convex_parts(&solid, Pose::IDENTITY);
        parts.truncate(MAX_PIECES);
        let total: f32 = parts.iter().map(|it| measure(it).0).sum();
        let (mut pieces, spare) = (Vec::new(), count.min(MAX_PIECES).saturating_sub(parts.len()));
        let mut so_far = 0.0;
        for (part, faces) in parts.iter().enumerate() {
            let before = (so_far / total * spare as f32).round() as usize;
            so_far += measure(faces).0;
            let share = 1
                + ((so_far / total * spare as f32).round() as usize)
                    .min(spare)
                    .saturating_sub(before);
            let (sites, first) = (sites_in(faces, share, &mut rng), pieces.len());
            pieces.extend((0..sites.len()).map(|own| {
                let faces = cell(faces, &sites, own, first, EPSILON * size);
                let (volume, centre) = measure(&faces);
                Piece { faces, centre, volume, neighbours: 0, part }
            }));
        }
        let bounds: Vec<_> = pieces.iter().map(Piece::bounds).collect();
        for own in 0..pieces.len() {
            let touches = |other: usize| match pieces[own].part == pieces[other].part {
                true => [(own, other), (other, own)]
                    .iter()
                    .any(|&(a, b)| pieces[a].faces.iter().any(|it| it.neighbour == Some(b))),
                false => {
                    (bounds[own].0 - bounds[other].1)
                        .max(bounds[other].0 - bounds[own].1)
                        .max_element()
                        < 0.01 * size
                }
            };
            pieces[own].neighbours =
                (0..pieces.len()).filter(|&it| it != own && touches(it)).map(|it| 1 << it).sum();
        }
        Self(pieces)
    }

    /// Whether it could have come from [`cut`](Self::cut).
    pub fn is_sound(&self) -> bool {
        let is_flat_side = |face: &Face| {
            face.corners.len() >= 3 && face.neighbour.is_none_or(|it| it < self.0.len())
        };
        self.0.len() <= MAX_PIECES && self.0.iter().all(|it| it.faces.iter().all(is_flat_side))
    }

    pub fn all(&self) -> u64 {
        u64::MAX.checked_shr((MAX_PIECES - self.0.len()) as u32).unwrap_or(0)
    }

    pub fn each(&self, set: u64) -> impl Iterator<Item = (usize, &Piece)> + Clone {
        self.0.iter().enumerate().filter(move |(at, _)| set >> at & 1 == 1)
    }

    pub fn volume(&self, set: u64) -> f32 {
        self.each(set).map(|it| it.1.volume).sum()
    }

    pub fn centre(&self, set: u64) -> Vec3 {
        self.each(set).map(|it| it.1.centre * it.1.volume).sum::<Vec3>() / self.volume(set)
    }

    /// Splits a set into those that hold together.
    pub fn clusters(&self, mut set: u64) -> Vec<u64> {
        let mut clusters = Vec::new();
        while set != 0 {
            let (mut cluster, mut before) = (1 << set.trailing_zeros(), 0);
            while cluster != before {
                before = cluster;
                cluster = self.each(before).fold(before, |all, it| all | it.1.neighbours & set);
            }
            set &= !cluster;
            clusters.push(cluster);
        }
        clusters
    }
}

impl Piece {
    /// Drawn towards its centre by this share.
    pub fn corners(&self, shrink: f32) -> Vec<Vec3> {
        let mut corners: Vec<Vec3> = Vec::new();
        let least = 1e-3 * tickwind_math::portable::cbrt(self.volume);
        for corner in
            self.faces.iter().flat_map(|it| &it.corners).map(|it| it.lerp(self.centre, shrink))
        {
            if corners.iter().all(|other| other.distance(corner) > least) {
                corners.push(corner);
            }
        }
        corners
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.faces
            .iter()
            .flat_map(|it| &it.corners)
            .fold((self.centre, self.centre), |(low, high), &it| (low.min(it), high.max(it)))
    }
}

fn convex_parts(shape: &Shape, pose: Pose) -> Vec<Vec<Face>> {
    if let ShapeKind::Compound(parts) = shape.kind() {
        return parts.iter().flat_map(|(part, at)| convex_parts(part, pose * *at)).collect();
    }
    let face = |corners: [Vec3; 3]| Face {
        corners: corners.map(|it| pose.to_world(it).as_vec3()).into(),
        neighbour: None,
    };
    vec![shape.triangles().into_iter().map(face).collect()]
}

/// The tetrahedra from one corner to every face, each with its volume.
fn tetrahedra(faces: &[Face]) -> impl Iterator<Item = ([Vec3; 4], f32)> {
    let apex = faces.first().map_or(Vec3::ZERO, |it| it.corners[0]);
    let fans = faces.iter().flat_map(|face| {
        face.corners[1..].windows(2).map(|edge| [face.corners[0], edge[0], edge[1]])
    });
    fans.map(move |[a, b, c]| ([apex, a, b, c], (a - apex).dot((b - apex).cross(c - apex)) / 6.0))
}

/// The volume and its centre.
fn measure(faces: &[Face]) -> (f32, Vec3) {
    let sum = |(volume, moment): (f32, Vec3), (corners, own): ([Vec3; 4], f32)| {
        (volume + own, moment + corners.iter().sum::<Vec3>() * (own / 4.0))
    };
    let (volume, moment) = tetrahedra(faces).fold((0.0, Vec3::ZERO), sum);
    (volume, if volume > 0.0 { moment / volume } else { moment })
}

fn sites_in(faces: &[Face], count: usize, rng: &mut Rng) -> Vec<Vec3> {
    let ((volume, centre), mut sites) = (measure(faces), Vec::<Vec3>::new());
    // Across a thin side all are level, so that cuts go straight through, and a freed piece is not locked in.
    let corners = || faces.iter().flat_map(|it| it.corners.iter().copied());
    let size = corners().fold(Vec3::MIN, Vec3::max) - corners().fold(Vec3::MAX, Vec3::min);
    let is_thin = size.cmplt(Vec3::splat(tickwind_math::portable::cbrt(volume / count as f32)));
    let is_inside = |point: &Vec3| {
        let below = |[a, b, c]: [Vec3; 3]| (point - a).dot((b - a).cross(c - a)) <= 0.0;
        faces.iter().all(|it| below([it.corners[0], it.corners[1], it.corners[2]]))
    };
    let level =
        |point: Vec3| Some(Vec3::select(is_thin, centre, point)).filter(is_inside).unwrap_or(point);
    let mut random_point = || {
        let mut left = rng.unit() * volume;
        let chosen = tetrahedra(faces).find(|it| {
            left -= it.1;
            left < 0.0
        });
        // Exponential weights make a point that is uniform in the tetrahedron.
        let weights = [(); 4].map(|()| -tickwind_math::portable::ln(1.0 - rng.unit()) + 1e-6);
        chosen.map_or(centre, |it| {
            it.0.iter().zip(weights).map(|(at, weight)| at * weight).sum::<Vec3>()
                / weights.iter().sum::<f32>()
        })
    };
    for _ in 0..count {
        let room = |point: &Vec3| {
            sites
                .iter()
                .map(|it| it.distance_squared(*point))
                .fold(f32::MAX, tickwind_math::portable::min)
        };
        let best = std::iter::repeat_with(&mut random_point)
            .map(level)
            .take(CANDIDATES)
            .max_by(|a, b| room(a).total_cmp(&room(b)));
        sites.extend(best.filter(|it| room(it) > 0.0));
    }
    sites
}

/// What is nearer to one site than to any other. The sites' pieces are numbered from `first`.
fn cell(part: &[Face], sites: &[Vec3], own: usize, first: usize, epsilon: f32) -> Vec<Face> {
    let mut faces = part.to_vec();
    for (other, &site) in sites.iter().enumerate().filter(|it| it.0 != own) {
        let (normal, on_plane) = ((site - sites[own]).normalize(), site.midpoint(sites[own]));
        let (beyond, mut rim) = (|point: Vec3| (point - on_plane).dot(normal), Vec::<Vec3>::new());
        faces.retain_mut(|face| {
            let corners = std::mem::take(&mut face.corners);
            for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                face.corners.extend((beyond(a) <= 0.0).then_some(a));
                if (beyond(a) <= 0.0) != (beyond(b) <= 0.0) {
                    let crossing = a.lerp(b, beyond(a) / (beyond(a) - beyond(b)));
                    face.corners.push(crossing);
                    rim.extend(
                        rim.iter().all(|it| it.distance(crossing) > epsilon).then_some(crossing),
                    );
                }
            }
            face.corners.len() >= 3
        });
        if rim.len() >= 3 {
            let (middle, (x, y)) =
                (rim.iter().sum::<Vec3>() / rim.len() as f32, normal.any_orthonormal_pair());
            let angle = |point: &Vec3| {
                tickwind_math::portable::atan2((point - middle).dot(y), (point - middle).dot(x))
            };
            rim.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
            faces.push(Face { corners: rim, neighbour: Some(first + other) });
        }
    }
    faces
}
