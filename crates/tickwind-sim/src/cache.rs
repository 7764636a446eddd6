//! What plugins keep that is no part of the state: it is not rewound, hashed, saved or sent.

use crate::{Observer, Rules};
use std::any::Any;
use std::cell::{OnceCell, RefCell, RefMut};
use std::sync::{Arc, Mutex, PoisonError};

/// One world's caches, as a list that can grow while others in it are borrowed.
#[derive(Default)]
pub(crate) struct Caches(OnceCell<Box<(Box<dyn Any + Send>, Caches)>>);

/// The caches that all the worlds of a game share.
#[derive(Default)]
pub(crate) struct SharedCaches(Mutex<Vec<Arc<dyn Any + Send + Sync>>>);

impl Observer {
    /// This world's one `T`, which lasts between ticks. No rewind undoes it and no save holds it, so
    /// a system may use it only to spare work whose result follows from the world.
    ///
    /// # Panics
    /// If the same `T` is still borrowed.
    #[track_caller]
    pub fn cache<T: Default + Send + 'static>(&self) -> RefMut<'_, T> {
        let mut list = &self.caches;
        loop {
            let new = || Box::new((Box::new(RefCell::<T>::default()) as _, Caches::default()));
            let (first, rest) = &**list.0.get_or_init(new);
            match first.downcast_ref::<RefCell<T>>() {
                Some(found) => return found.borrow_mut(),
                None => list = rest,
            }
        }
    }
}

impl Rules {
    /// As [`Observer::cache`], with one `T` for all the worlds that run these rules.
    pub fn cache<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut all = self.caches.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().find_map(|held| held.clone().downcast().ok()).unwrap_or_else(|| {
            let new = Arc::<T>::default();
            all.push(new.clone());
            new
        })
    }
}
