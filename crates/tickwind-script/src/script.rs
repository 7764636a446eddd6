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
        self.run_in(Context { cells, ..Context::new(access) }, entity.map_or(0.0, cell_of))
    }

    pub fn run_in(&self, mut context: Context<'_, '_>, subject: f64) -> Option<Vec<f64>> {
        let has_answered = lend(&mut context, || platform::run_script(self.number, subject));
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
