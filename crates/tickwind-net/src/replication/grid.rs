//! Entities by where they are, for finding what comes into view and leaves it when a player moves.

use super::each_bit;
use super::points::{Ball, BallTest, Points};
use super::replicated_world::Key;
use std::collections::BTreeMap;
use tickwind_math::DVec3;

/// `None` is where everything is kept that distance does not hide.
type Address = Option<[i32; 3]>;

/// Where an entity is in a [`Grid`].
#[derive(Clone, Copy)]
pub(super) struct Filed {
    address: Address,
    place: u32,
}

#[derive(Default)]
struct Cell {
    keys: Vec<Key>,
    points: Points,
}

pub(super) struct Grid {
    /// The side of a cell, in metres.
    side: f64,
    cells: BTreeMap<Address, Cell>,
    /// How many cells are empty. They are kept while few, since things tend to come back.
    empty: usize,
}

impl Grid {
    pub fn new(side: f64) -> Self {
        Self { side, cells: BTreeMap::new(), empty: 0 }
    }

    fn cell_at(&self, position: DVec3) -> [i32; 3] {
        (position / self.side).floor().as_ivec3().to_array()
    }

    /// Files `key` at `position`, or else everywhere.
    pub fn insert(&mut self, key: Key, position: Option<DVec3>) -> Filed {
        let address = position.map(|position| self.cell_at(position));
        let cell = self.cells.entry(address);
        let cell = cell.and_modify(|it| self.empty -= usize::from(it.keys.is_empty())).or_default();
        cell.points.set(cell.keys.len(), position.unwrap_or_default());
        cell.keys.push(key);
        Filed { address, place: cell.keys.len() as u32 - 1 }
    }

    /// Moves an entity to `position`, if that is in the same cell, and says whether it was.
    pub fn nudge(&mut self, filed: Filed, position: Option<DVec3>) -> bool {
        let stays = filed.address == position.map(|position| self.cell_at(position));
        if let Some(position) = position.filter(|_| stays) {
            self.cell(filed).points.set(filed.place as usize, position);
        }
        stays
    }

    /// Returns the key that is now `filed` there instead, if any is.
    pub fn remove(&mut self, filed: Filed) -> Option<Key> {
        let (cell, place) = (self.cell(filed), filed.place as usize);
        cell.keys.swap_remove(place);
        cell.points.shift(cell.keys.len(), place);
        let moved = cell.keys.get(place).copied();
        self.empty += usize::from(cell.keys.is_empty());
        if self.empty > 256 + self.cells.len() / 2 {
            self.cells.retain(|_, cell| !cell.keys.is_empty());
            self.empty = 0;
        }
        moved
    }

    fn cell(&mut self, filed: Filed) -> &mut Cell {
        self.cells.get_mut(&filed.address).expect("a cell is kept while anything is in it")
    }

    pub fn everywhere(&self) -> &[Key] {
        self.cells.get(&None).map_or(&[], |cell| &cell.keys)
    }

    /// Adds to `found` at least all that is in `ball`, `except` what passes that test.
    pub fn find(&self, ball: Option<Ball>, except: Option<BallTest>, found: &mut Vec<Key>) {
        let Some(ball) = ball else { return };
        let test = ball.at_least();
        for Cell { keys, points } in self.cells_around(ball) {
            for (word, keys) in keys.chunks(64).enumerate() {
                let inside = points.passing(word, test);
                let excepted =
                    except.filter(|_| inside != 0).map_or(0, |it| points.passing(word, it));
                found.extend(each_bit(inside & !excepted).map(|at| keys[at]));
            }
        }
    }

    fn cells_around(&self, ball: Ball) -> impl Iterator<Item = &Cell> {
        let [low, high] = [-ball.radius, ball.radius].map(|it| self.cell_at(ball.centre + it));
        let row = move |x, y| self.cells.range(Some([x, y, low[2]])..=Some([x, y, high[2]]));
        let slab = move |x| (low[1]..=high[1]).flat_map(move |y| row(x, y));
        (low[0]..=high[0]).flat_map(slab).map(|(_, cell)| cell)
    }
}
