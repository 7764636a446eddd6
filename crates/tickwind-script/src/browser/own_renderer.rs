//! A screen whose frames, devices and picture are the script's.

use super::stage::{ChangeStage, Changes};
use crate::Outcome;
use crate::api::{Input, take_game};
use crate::context::Access;
use crate::script::Script;
use crate::table::functions;
use std::cell::RefCell;
use std::time::Duration;
use tickwind::binding::EmbeddedScreen;
use tickwind::prelude::*;
use tickwind::view::View;

struct Page {
    screen: EmbeddedScreen,
    stage: ChangeStage,
    view: View,
}

thread_local!(static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) });

fn with_page<R>(work: impl FnOnce(&mut Page) -> R) -> Outcome<R> {
    let done = PAGE.with(|page| page.try_borrow_mut().ok()?.as_mut().map(work));
    done.ok_or_else(|| "the game has not started, or is in the middle of a frame".into())
}

fn time(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

functions! {
    FUNCTIONS: "screen", _ = anything;

    /// Starts the game that has been described.
    fn open() {
        let (stage, view) = Default::default();
        PAGE.set(Some(Page { screen: EmbeddedScreen::new(take_game()?)?, stage, view }))
    }
    /// Takes in something that the player did.
    fn input(event: Input) { with_page(|page| page.screen.screen().input(&event.into()))? }
    /// Stands in for frames while the tab is hidden.
    fn keep_alive(seconds: f64) { with_page(|page| page.screen.keep_alive(time(seconds)))? }
    /// Runs a frame, and gives what it has changed, unless the game is over.
    fn frame(seconds: f64, viewport: Vec2) -> Option<Changes> {
        with_page(|Page { screen, stage, view }| {
            view.clear();
            view.viewport = viewport;
            let goes_on = screen.frame(time(seconds), stage, view);
            goes_on.then(|| stage.take_changes(screen.screen().changed_instances(), &view.clocks))
        })?
    }
    /// Calls a script with that frame.
    fn look(script: Script) {
        with_page(|page| {
            page.screen.screen().with_any_frame(&mut page.view, |frame| script.run(Access::Frame(frame), None, Vec::new()));
        })?
    }
}
