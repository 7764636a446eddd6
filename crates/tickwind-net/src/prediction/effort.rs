//! A bound on what prediction costs the server in one tick, whatever its clients do.

use tickwind_sim::PlayerId;

/// Effort is counted in bodies looked at, which take about 100 ns each in a crowd. These cost about as much.
pub(super) const SEARCH: usize = 20;
pub(super) const SYNCED_ENTITY: usize = 30;
pub(super) const SYNC: usize = 100;

/// Players are served in a ring. When a tick's effort is spent, the next carries on from there.
#[derive(Default)]
pub(super) struct Effort {
    left: usize,
    /// The first seat that had to wait in the last tick, and in this.
    first: u16,
    refused: Option<u16>,
}

impl Effort {
    pub fn begin_tick(&mut self, allowed: usize) {
        (self.left, self.first) = (allowed.max(1), self.refused.take().unwrap_or(0));
    }

    /// Players are to be asked about in order of seat, from this one round to the one before it.
    pub fn first_in_line(&self) -> PlayerId {
        PlayerId(self.first)
    }

    /// Whether `player` may have its set chosen and sent in this tick.
    pub fn admits(&mut self, player: PlayerId) -> bool {
        if self.left == 0 {
            self.refused.get_or_insert(player.0);
        }
        self.left > 0
    }

    pub fn spend(&mut self, effort: usize) {
        self.left = self.left.saturating_sub(effort);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_takes_turns_and_nobody_starves() {
        let (mut effort, mut served) = (Effort::default(), Vec::new());
        for _ in 0..4 {
            effort.begin_tick(250);
            let line =
                (0..7).map(|place| (effort.first_in_line().0 + place) % 7).collect::<Vec<_>>();
            let mut serve = |&seat: &u16| effort.admits(PlayerId(seat)).then(|| effort.spend(100));
            served.push(line.into_iter().filter(|seat| serve(seat).is_some()).collect::<Vec<_>>());
        }
        assert_eq!(served, [vec![0, 1, 2], vec![3, 4, 5], vec![6, 0, 1], vec![2, 3, 4]]);
    }
}
