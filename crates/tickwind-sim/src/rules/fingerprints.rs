//! Telling one build of a game from another.

use super::Rules;
use std::collections::BTreeSet;
use tickwind_ecs::Linked;
use tickwind_math::Digest;
use tickwind_wire::Data;

impl Rules {
    /// All that a server and a client must agree on, as named hashes.
    pub fn fingerprints(&self) -> Vec<(String, u64)> {
        let constants = tickwind_wire::digest(&(self.tick_rate, self.gravity));
        let solver = (self.substeps, self.sleep, self.bounce_threshold);
        let states: Vec<String> = self.states.iter().map(|(_, new)| new().id().into()).collect();
        let mut parts = vec![
            ("the tick rate or gravity".into(), constants),
            ("the solver's settings".into(), tickwind_wire::digest(&solver)),
            ("the plugins' state".into(), tickwind_wire::digest(&states)),
            ("the messages".into(), self.message_layouts),
        ];
        for shared in &self.shared {
            let mut digest = Digest::new(shared.schema().fingerprint());
            (shared.share().audience as u8).write(&mut digest);
            parts.push((format!("the component `{}`", shared.name()), digest.finish()));
        }
        parts.push(match &self.version {
            Some(version) => ("the game's version".into(), tickwind_wire::digest(version)),
            None => ("the game's code".into(), hash_of_sources(&self.sources)),
        });
        parts
    }

    /// Counts code that is not Rust, by a hash of it, towards what tells one build from another.
    pub fn add_source(&mut self, hash: u64) {
        self.sources.insert(hash);
    }

    /// What tells this build from another: a hash of the source of each crate that defines a
    /// component, of the declared components and of the engine's version.
    pub fn build(&self) -> u64 {
        let all = self.sources.iter().copied().chain(Linked::all().map(Linked::source_hash));
        let all = all.chain(self.declared.iter().map(|it| it.schema().fingerprint()));
        hash_of_sources(&all.collect())
    }
}

fn hash_of_sources(sources: &BTreeSet<u64>) -> u64 {
    let mut digest = Digest::default();
    sources.iter().for_each(|&source| _ = digest.word(source));
    digest.bytes(env!("CARGO_PKG_VERSION").as_bytes()).finish()
}
