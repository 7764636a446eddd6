//! The worlds and shapes that JavaScript holds by number.

use crate::numbers::Input;
use crate::refusal::Result;
use crate::simulation::Simulation;
use tickwind_physics::Shape;

#[derive(Default)]
pub struct Module {
    pub worlds: Table<Simulation>,
    pub shapes: Table<Shape>,
    /// A saved world on its way in or out, or the reason for a refusal.
    pub bytes: Vec<u8>,
}

/// Places are used again, so the caller must forget one that it frees.
pub struct Table<T> {
    places: Vec<Option<Box<T>>>,
    vacant: Vec<usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { places: Vec::new(), vacant: Vec::new() }
    }
}

impl<T> Table<T> {
    pub fn insert(&mut self, value: T) -> f64 {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        self.places[place] = Some(Box::new(value));
        place as f64
    }

    /// The entry that the next number names.
    pub fn find(&mut self, input: &mut Input) -> Result<&mut T> {
        let entry = self.places.get_mut(input.index()).and_then(Option::as_deref_mut);
        entry.ok_or_else(|| "that world or shape has been freed".into())
    }

    /// Frees the entry that the next number names.
    pub fn free(&mut self, input: &mut Input) {
        let place = input.index();
        if self.places.get_mut(place).and_then(Option::take).is_some() {
            self.vacant.push(place);
        }
    }
}
