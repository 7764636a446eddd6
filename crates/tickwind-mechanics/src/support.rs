//! Waking what has fallen asleep on water or on a soft body, when that goes. The solver knows of no contact there.

use crate::{SoftBody, Water};
use tickwind_ecs::{Component, Entity};
use tickwind_sim::{Audience, Phase, Predicted, Rules, Share};

/// What last held a body up.
#[derive(Component, Clone, Copy, PartialEq)]
struct BorneBy(Entity);

/// On what has held one up.
#[derive(Component, Clone, Copy)]
struct Bears;

pub(crate) fn plugin(rules: &mut Rules) {
    if !crate::is_added::<BorneBy>(rules) {
        rules.share::<BorneBy>(Share::to(Audience::Predictors));
        rules.share::<Bears>(Share::to(Audience::Predictors));
        rules.predict(Phase::BeforeCharacters, wake_the_unsupported);
    }
}

pub(crate) fn note(game: &Predicted, body: Entity, by: Entity) {
    if game.get::<BorneBy>(body).is_none_or(|it| it.0 != by) {
        game.insert_later(body, BorneBy(by));
        game.update_later(by, |held| held.is_none().then_some(Bears));
    }
}

pub(crate) fn wake_those_on(game: &Predicted, support: Entity) {
    for body in game.find(&BorneBy(support)) {
        game.wake(body);
        game.remove_later::<BorneBy>(body);
    }
}

fn wake_the_unsupported(game: &mut Predicted) {
    game.despawned().for_each(|gone| wake_those_on(game, gone));
    for stripped in game.query::<&Bears>().without::<Water>().without::<SoftBody>().entities() {
        wake_those_on(game, stripped);
        game.remove::<Bears>(stripped);
    }
}
