//! Tiles joined into one set of polygons and portals.

use super::Agent;
use super::floors::SIDES;
use super::tile::{Beyond, Exit, RIGHT_CORNERS, Rectangle, TILE, Tile};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use tickwind_math::glam::{DVec2, IVec2};
use tickwind_math::{Vec3, vec3};

/// By place, each with the hash of the triangles that it was baked from.
pub(super) type Tiles = BTreeMap<[i32; 2], (u64, Arc<Tile>)>;

/// A point on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    /// In cells.
    pub at: DVec2,
    pub height: f32,
    /// One that it is in or beside.
    pub polygon: u32,
}

#[derive(Debug)]
pub(super) struct Polygon {
    tile: Arc<Tile>,
    rectangle: u32,
    pub portals: Range<usize>,
    pub region: u32,
}

/// A stretch of a polygon's side that leads into another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    /// Its right and left end, looking out.
    pub ends: [DVec2; 2],
    /// The height of each end that is a corner.
    pub corners: [Option<f32>; 2],
    pub side: usize,
    pub to: u32,
}

#[derive(Debug)]
pub(super) struct Ground {
    pub agent: Agent,
    pub tiles: Tiles,
    /// Each tile's polygons.
    numbers: BTreeMap<[i32; 2], Range<u32>>,
    pub polygons: Vec<Polygon>,
    pub portals: Vec<Portal>,
    /// The polygons of each part that is all joined up, each with the count of cells up to its end.
    pub regions: Vec<Vec<(u32, u32)>>,
}

impl Polygon {
    pub fn shape(&self) -> &Rectangle {
        &self.tile.rectangles[self.rectangle as usize]
    }
}

impl Ground {
    pub fn new(agent: Agent, tiles: Tiles) -> Self {
        let (mut numbers, mut count) = (BTreeMap::new(), 0);
        for (&place, (_, tile)) in &tiles {
            numbers.insert(place, count..count + tile.rectangles.len() as u32);
            count += tile.rectangles.len() as u32;
        }
        let (mut polygons, mut portals) = (Vec::new(), Vec::new());
        for (&place, (_, tile)) in &tiles {
            let own = polygons.len() as u32;
            let neighbours = SIDES.map(|step| {
                let place = (IVec2::from(place) + step).to_array();
                Some((&*tiles.get(&place)?.1, numbers[&place].start))
            });
            for (shape, rectangle) in tile.rectangles.iter().zip(0..) {
                let first = portals.len();
                for exit in &tile.exits[shape.exits.clone()] {
                    match (exit.to, neighbours[exit.side]) {
                        (Beyond::Rectangle(to), _) => {
                            portals.push(portal(exit, 0..exit.length, own + to))
                        }
                        (Beyond::Storey(storey), Some(next)) => {
                            portals.extend(cross(exit, storey, next))
                        }
                        (Beyond::Storey(_), None) => {}
                    }
                }
                polygons.push(Polygon {
                    tile: tile.clone(),
                    rectangle,
                    portals: first..portals.len(),
                    region: u32::MAX,
                });
            }
        }
        let mut ground = Self { agent, tiles, numbers, polygons, portals, regions: Vec::new() };
        ground.find_regions();
        ground
    }

    fn find_regions(&mut self) {
        for seed in 0..self.polygons.len() as u32 {
            let (mut members, mut pending, mut cells) = (Vec::new(), vec![seed], 0);
            while let Some(number) = pending.pop() {
                let polygon = &mut self.polygons[number as usize];
                if polygon.region == u32::MAX {
                    polygon.region = self.regions.len() as u32;
                    cells += polygon.shape().size.element_product() as u32;
                    members.push((number, cells));
                    pending.extend(self.portals[polygon.portals.clone()].iter().map(|it| it.to));
                }
            }
            self.regions.extend((!members.is_empty()).then_some(members));
        }
    }

    pub fn region(&self, place: Place) -> u32 {
        self.polygons[place.polygon as usize].region
    }

    /// The polygons of the tiles that have any of the cells from `low` to `high`.
    fn around(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = (u32, &Rectangle)> {
        let [low, high] = [low, high].map(|at| at.div_euclid(IVec2::splat(TILE)));
        let tiles =
            (low.x..=high.x).flat_map(move |x| self.numbers.range([x, low.y]..=[x, high.y]));
        tiles.flat_map(|tile| tile.1.clone()).map(|it| (it, self.polygons[it as usize].shape()))
    }

    /// The middle of the floor of exactly this height over a cell.
    pub fn floor(&self, (at, height): (IVec2, f32)) -> Option<Place> {
        let (polygon, _) =
            self.around(at, at).find(|(_, shape)| shape.holds(at) && shape.height(at) == height)?;
        Some(Place { at: at.as_dvec2() + 0.5, height, polygon })
    }

    /// The nearest place, within the agent's height and four times its radius.
    pub fn locate(&self, point: Vec3) -> Option<Place> {
        let Agent { cell, radius, height, .. } = self.agent;
        let at = Some(self.agent.in_cells(point)).filter(|_| point.is_finite())?;
        let reach = f64::from(4.0 * radius / cell + 2.0);
        let [low, high] = [at - reach, at + reach].map(|corner| corner.floor().as_ivec2());
        let near = self.around(low, high).flat_map(|(polygon, shape)| {
            let (low, high) = (low.max(shape.low), high.min(shape.low + shape.size - 1));
            let cells =
                (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
            cells.filter_map(move |corner| {
                // Just inside the cell, so that the point is on no portal's line.
                let on = at.max(corner.as_dvec2() + 1e-3).min(corner.as_dvec2() + (1.0 - 1e-3));
                let place = Place { at: on, height: shape.height(corner), polygon };
                let gap = self.in_world(place) - point;
                (gap.y.abs() <= height).then_some((gap.length_squared(), place))
            })
        });
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
    }

    /// Whether a floor is over the very cell of `point`, and within `slack` metres of it.
    pub fn has_floor(&self, point: Vec3, slack: f32) -> bool {
        let at = self.agent.in_cells(point).floor().as_ivec2();
        self.around(at, at)
            .any(|(_, shape)| shape.holds(at) && (shape.height(at) - point.y).abs() <= slack)
    }

    pub fn in_world(&self, place: Place) -> Vec3 {
        let level = (place.at * f64::from(self.agent.cell)).as_vec2();
        vec3(level.x, place.height, level.y)
    }
}

/// The portal through some of an exit's cells, counted from its right.
fn portal(exit: &Exit, cells: Range<i32>, to: u32) -> Portal {
    let (right, leftwards) = (exit.first + RIGHT_CORNERS[exit.side], SIDES[(exit.side + 1) % 4]);
    let ends = [cells.start, cells.end].map(|step| (right + leftwards * step).as_dvec2());
    let corners = [
        exit.corners[0].filter(|_| cells.start == 0),
        exit.corners[1].filter(|_| cells.end == exit.length),
    ];
    Portal { ends, corners, side: exit.side, to }
}

/// The portals that an exit has into the next tile, whose polygons are numbered from `first`.
fn cross(exit: &Exit, storey: u32, (next, first): (&Tile, u32)) -> impl Iterator<Item = Portal> {
    let along = 1 - exit.side % 2;
    let (start, ascends) = (exit.first[along], SIDES[(exit.side + 1) % 4][along] > 0);
    let rim = next.rims[(exit.side + 2) % 4].iter().filter(move |run| run.storey == storey);
    rim.filter_map(move |run| {
        let Range { start: low, end: high } = run.cells;
        let [from, to] =
            if ascends { [low - start, high - start] } else { [start + 1 - high, start + 1 - low] };
        let cells = from.max(0)..to.min(exit.length);
        (!cells.is_empty()).then(|| portal(exit, cells, first + run.rectangle))
    })
}
