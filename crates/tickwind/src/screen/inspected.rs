//! A screen that a tool has taken over: its camera, and the tick that it shows.

use super::{Exhibit, Screen, Source};
use std::any::Any;
use std::time::Duration;
use tickwind_ecs::Entity;
use tickwind_ecs::wire::DecodeError;
use tickwind_sim::blend::{Blender, Still};
use tickwind_sim::{Assets, Player, Simulation};
use tickwind_view::{Camera, Color, Stage, View};

#[derive(Default)]
pub(crate) struct Inspection {
    /// Takes the place of the game's.
    pub camera: Option<Camera>,
    /// Has a line drawn round it.
    pub selected: Option<Entity>,
    /// The game's camera, and the one that was put in its place.
    replaced: Option<[Camera; 2]>,
}

pub(super) struct Stilled {
    pub still: Still,
    /// What was being shown, and will be again.
    pub behind: Source,
    me: Option<Entity>,
}

impl Exhibit for Stilled {
    fn advance(&mut self, now: Duration) {
        if let Source::Live(live) = &mut self.behind {
            live.uplink.update(now, |_, _, _| None);
        }
    }

    fn me(&self) -> Option<Entity> {
        self.me
    }

    fn scene(&mut self) -> (&Simulation, &mut Blender) {
        self.still.scene()
    }
}

impl Screen {
    pub(crate) fn inspection(&mut self) -> &mut Inspection {
        self.data.state()
    }

    pub(super) fn apply_inspection(&mut self, view: &mut View) {
        let inspection = self.inspection();
        // A game need not set its camera in every frame.
        let kept = inspection.replaced.take().filter(|[_, put]| *put == view.camera);
        let games = kept.map_or(view.camera, |[games, _]| games);
        view.camera = inspection.camera.unwrap_or(games);
        inspection.replaced = inspection.camera.map(|put| [games, put]);
        if let Some(entity) = inspection.selected {
            self.with_frame(view, |frame| frame.highlight(entity, Color::hex(0x40e0ff)));
        }
    }

    pub(super) fn stilled(&mut self) -> Option<&mut Stilled> {
        let Source::Exhibit(exhibit) = &mut self.source else { return None };
        (&mut **exhibit as &mut dyn Any).downcast_mut()
    }

    /// Shows a [patch](Still::patch) in place of its own match. `assets` count only for the first.
    pub(crate) fn show_still(
        &mut self,
        patch: &[u8],
        assets: Assets,
        stage: &mut dyn Stage,
    ) -> Result<(), DecodeError> {
        if self.stilled().is_none() {
            self.forget_world(stage);
            let (still, behind) = (
                Still::new(self.game.rules.clone(), assets),
                std::mem::replace(&mut self.source, Source::Title),
            );
            self.source = Source::Exhibit(Box::new(Stilled { still, behind, me: None }));
        }
        let Some(Stilled { still, behind, me }) = self.stilled() else { return Ok(()) };
        still.apply(patch)?;
        // Bots take the lowest seats.
        let players = still.scene().0.world().query::<&Player>().entities();
        *me = behind.me().filter(|own| players.contains(own)).or(players.last().copied());
        Ok(())
    }
}
