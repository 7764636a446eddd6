//! Money, and what it buys. Both are in each player's profile, so they last.

use tickwind::prelude::*;

/// A player's money.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Purse {
    /// To spend.
    pub dollars: u32,
    /// How many jobs they have been paid for.
    pub jobs: u32,
}

/// What a player has bought. It counts from their next job.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Upgrades(pub Vec<Upgrade>);

/// A thing in the shop.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "`WARES` describes each")]
pub enum Upgrade {
    HardHat,
    Trainers,
    Belt,
    BubbleWrap,
    TopHat,
}

/// Each with its name, its use and its price.
pub(crate) const WARES: [(Upgrade, &str, &str, u32); 5] = [
    (Upgrade::HardHat, "Hard hat", "Get up twice as fast", 40),
    (Upgrade::Trainers, "Trainers", "Walk faster", 250),
    (Upgrade::Belt, "Back belt", "Lift and drag more", 400),
    (Upgrade::BubbleWrap, "Bubble wrap", "The whole crew breaks less", 650),
    (Upgrade::TopHat, "Top hat", "Look the part", 1200),
];

/// From a player who wants one.
#[derive(Component, Clone, Copy)]
pub struct Buy(pub Upgrade);

impl Purse {
    pub(crate) fn earn(&mut self, dollars: u32) {
        self.dollars = self.dollars.saturating_add(dollars);
        self.jobs += u32::from(dollars > 0);
    }
}

impl Upgrades {
    /// Whether they have bought it.
    pub fn has(&self, upgrade: Upgrade) -> bool {
        self.0.contains(&upgrade)
    }
}

pub(crate) fn plugin(game: Game) -> Game {
    game.profile::<Purse>()
        .profile::<Upgrades>()
        .replicate_as::<Purse>(Share::to(Audience::Owner))
        .replicate_as::<Upgrades>(Share::to(Audience::Owner))
        .on_message(|game, player, Buy(wanted)| _ = sell(game, player, wanted))
}

fn sell(game: &mut Authority, player: Entity, wanted: Upgrade) -> Option<()> {
    let (mut purse, mut owned) =
        (*game.get::<Purse>(player)?, game.get::<Upgrades>(player)?.clone());
    let (.., price) = WARES.iter().find(|ware| ware.0 == wanted && !owned.has(wanted))?;
    purse.dollars = purse.dollars.checked_sub(*price)?;
    owned.0.push(wanted);
    game.insert(player, (purse, owned));
    let buyer = game.get::<Player>(player)?.id;
    game.cue(To::One(buyer), Cue::new("loaded"));
    Some(())
}
