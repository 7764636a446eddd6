//! Baking in steps, which keeps whatever tiles of an earlier mesh are still right.

use super::ground::{Ground, Tiles};
use super::tile::{TILE, Tile};
use super::{Agent, NavMesh};
use crate::{Error, MAX_CELLS, MAX_EXTENT, require};
use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_math::glam::IVec2;
use tickwind_math::{Digest, Vec3};

/// With room for a level of [`MAX_CELLS`] that only grazes many of them.
const MAX_TILES: usize = 2 * MAX_CELLS / (TILE * TILE) as usize;

/// A [`NavMesh`] in the making: [`add`](Self::add) the whole level, and then [`finish`](Self::finish).
/// The mesh follows from the triangles alone, whatever their order and whichever tiles were kept.
pub struct Baking {
    agent: Agent,
    earlier: Option<Arc<Ground>>,
    triangles: Vec<[Vec3; 3]>,
    /// For each tile, the sum of the hashes of the triangles near it, and their numbers.
    waiting: BTreeMap<[i32; 2], (u64, Vec<u32>)>,
    done: Tiles,
}

impl Baking {
    /// Begins one. It takes from `earlier` each tile whose triangles are the same.
    pub fn new(agent: &Agent, earlier: Option<&NavMesh>) -> Result<Self, Error> {
        agent.validate()?;
        let earlier = earlier.map(|mesh| mesh.ground.clone()).filter(|it| it.agent == *agent);
        let (triangles, waiting, done) = Default::default();
        Ok(Self { agent: *agent, earlier, triangles, waiting, done })
    }

    /// Adds triangles, which are solid from both sides.
    ///
    /// # Panics
    /// If a tile has been baked already.
    pub fn add(&mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Result<(), Error> {
        assert!(self.done.is_empty(), "all of a level comes before its first tile");
        let border = f64::from(Tile::border(&self.agent));
        for triangle in triangles {
            let in_range = |corner: &Vec3| corner.abs().cmple(Vec3::splat(MAX_EXTENT)).all();
            require(
                triangle.iter().all(in_range),
                "a level's corners must be finite, and within 1,000 km",
            )?;
            let [a, b, c] = triangle.map(|corner| self.agent.in_cells(corner));
            let [low, high] = [a.min(b).min(c) - border, a.max(b).max(c) + border]
                .map(|at| (at / f64::from(TILE)).floor().as_ivec2());
            let mut digest = Digest::new(0);
            triangle
                .iter()
                .flat_map(Vec3::to_array)
                .for_each(|it| _ = digest.word(it.to_bits().into()));
            for place in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| [x, y])) {
                let (sum, near) = self.waiting.entry(place).or_default();
                *sum = sum.wrapping_add(digest.finish());
                near.push(self.triangles.len() as u32);
                if self.waiting.len() > MAX_TILES {
                    return Err(Error::TooManyCells);
                }
            }
            self.triangles.push(triangle);
        }
        Ok(())
    }

    /// Bakes one tile, which takes about a millisecond. False if none was left.
    pub fn bake_tile(&mut self) -> Result<bool, Error> {
        while let Some((place, (key, near))) = self.waiting.pop_first() {
            let earlier = self.earlier.as_ref().and_then(|ground| ground.tiles.get(&place));
            if let Some(same) = earlier.filter(|earlier| earlier.0 == key) {
                self.done.insert(place, same.clone());
                continue;
            }
            let triangles = near.iter().map(|&number| self.triangles[number as usize]);
            let tile = Tile::bake(IVec2::from(place), triangles, &self.agent)?;
            self.done.insert(place, (key, Arc::new(tile)));
            return Ok(true);
        }
        Ok(false)
    }

    /// Bakes the tiles that are left, and joins them all up.
    pub fn finish(mut self) -> Result<NavMesh, Error> {
        while self.bake_tile()? {}
        Ok(NavMesh::of(Ground::new(self.agent, self.done)))
    }
}
