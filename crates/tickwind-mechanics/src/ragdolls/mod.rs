//! Characters who go limp, reel and get up again.

mod limbs;
mod skeleton;

use tickwind_ecs::{Component, Entity};
use tickwind_plugins::Puppet;
use tickwind_sim::{Audience, Authority, Character, Owner, Phase, Predicted, Remote, Rules, Share};
use tickwind_wire::Data;

/// Adds [`Ragdoll`].
pub fn ragdolls(rules: &mut Rules) {
    if !crate::is_added::<Ragdoll>(rules) {
        rules.share::<Ragdoll>(Share::default());
        rules.share::<Limbs>(Share::to(Audience::Predictors));
        rules.share::<Puppet>(Share::default());
        rules.predict(Phase::BeforeCharacters, change_players_stances);
        rules.on_server(Phase::BeforeCharacters, change_other_stances);
        rules.predict(Phase::BeforeBodies, limbs::follow_clips);
        rules.predict(Phase::AfterBodies, limbs::follow_bodies);
        rules.predict_together(|world, entity, found| {
            found.extend(
                world
                    .get::<Limbs>(entity)
                    .iter()
                    .flat_map(|it| it.bodies.iter().copied().chain([it.guide])),
            );
        });
    }
}

/// Lets an entity with a [`Figure`](tickwind_plugins::Figure) be moved by a body for each of its larger bones. Their
/// shapes are fitted to the model's skin, and their joints' limits to what its clips do. Set the `stance`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ragdoll {
    /// What moves it.
    pub stance: Stance,
    /// How firmly its joints follow the clip that it plays, when they do. 1 unless set; 0.3 is drunk.
    pub muscle: f32,
    /// The seconds over which it blends back to its clip as it stands up. 0.6 unless set.
    pub rise_time: f32,
}

impl Default for Ragdoll {
    fn default() -> Self {
        Self { stance: Stance::Standing, muscle: 1.0, rise_time: 0.6 }
    }
}

/// What moves a [`Ragdoll`].
#[derive(Data, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stance {
    /// Its [`Character`] and its clips. It has no limbs, and costs nothing.
    #[default]
    Standing,
    /// Its character, which pulls the limbs along on springs while their muscles follow the clip.
    Wobbly,
    /// The muscles alone, so it falls, and acts out its clip as it does.
    Reeling,
    /// Nothing. Its [`Character`] is taken away, as when reeling, and its pose is on the ground under its hips.
    Limp,
}

/// On a [`Ragdoll`] that is not standing.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limbs {
    /// Each is a child of the ragdoll, with a body. The hips are first.
    pub bodies: Vec<Entity>,
    /// What the hips are tied to while it is wobbly.
    guide: Entity,
    /// What the bodies have been set up for.
    set_up: Ragdoll,
    /// What it is again when it stands up.
    character: Option<Character>,
}

fn due(game: &Predicted, is_players: bool) -> Vec<(Entity, Ragdoll)> {
    let is_due = |entity, ragdoll: &Ragdoll| match game.get::<Limbs>(entity) {
        Some(limbs) => limbs.set_up != *ragdoll,
        None => ragdoll.stance != Stance::Standing,
    };
    let mut ragdolls = game.query::<(Entity, &Ragdoll)>().without::<Remote>();
    let due = ragdolls
        .iter()
        .filter(|&(entity, it)| game.has::<Owner>(entity) == is_players && is_due(entity, it));
    let bereft = game.query::<&Limbs>().without::<Ragdoll>().without::<Remote>().entities();
    due.map(|(entity, it)| (entity, *it))
        .chain(bereft.into_iter().map(|it| (it, Ragdoll::default())))
        .collect()
}

/// A player's limbs are spawned for them, so their own client has them at once.
fn change_players_stances(game: &mut Predicted) {
    for (entity, ragdoll) in due(game, true) {
        let Some(Owner(player)) = game.get(entity).map(|it| *it) else { continue };
        let wanted = limbs::entities_needed(game, entity);
        let spawned: Vec<_> = (0..wanted).map_while(|_| game.spawn_for(player, ())).collect();
        match spawned.len() == wanted {
            true => limbs::change_stance(game, entity, ragdoll, spawned),
            false => spawned.into_iter().for_each(|it| game.despawn(it)),
        }
    }
}

fn change_other_stances(game: &mut Authority) {
    for (entity, ragdoll) in due(game, false) {
        let spawned = (0..limbs::entities_needed(game, entity)).map(|_| game.spawn(())).collect();
        limbs::change_stance(game, entity, ragdoll, spawned);
    }
}
