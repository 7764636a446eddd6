//! Calling one of the game's functions.

use crate::cells::cell_of;
use crate::context::{Access, Context, lend};
use crate::platform;
use tickwind::prelude::*;

/// A function in JavaScript. Every thread that has loaded the game gives it the same number.
#[derive(Data, Clone)]
pub(crate) struct Script {
    number: u32,
    pub name: String,
}

impl Script {
    /// Gives what it answers. JavaScript reports whatever it throws, and it then answers nothing.
    ///
    /// # Panics
    /// If it was stopped for never returning, which ends its room.
    pub fn run(
        &self,
        access: Access<'_, '_>,
        entity: Option<Entity>,
        cells: Vec<f64>,
    ) -> Option<Vec<f64>> {
        let mut context = Context { cells, ..Context::new(access) };
        // Most scripts ask for the tick, and this spares them a call.
        let tick = context.observer().map_or(0.0, |game| game.tick().0 as f64);
        let given = [self.number.into(), entity.map_or(0.0, cell_of), tick];
        let has_answered = lend(&mut context, || platform::run_script(given));
        let has_answered =
            has_answered.unwrap_or_else(|| panic!("the script `{}` never returned", self.name));
        has_answered.then_some(context.cells)
    }

    pub fn on_server(&self, game: &mut Authority, entity: Option<Entity>, cells: Vec<f64>) {
        self.run(Access::Authority(game), entity, cells);
    }

    pub fn on_frame(self) -> impl Fn(&mut Frame<'_>) + Send + Sync + 'static {
        move |frame| _ = self.run(Access::Frame(frame), None, Vec::new())
    }
}
