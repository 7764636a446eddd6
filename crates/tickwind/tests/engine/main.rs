//! The whole engine, through its public API, over simulated links.

mod admission;
mod allocation;
mod athletes;
mod blending;
mod bodies;
mod cues;
mod duel;
mod examples;
mod figures;
mod hostile;
mod prediction;
mod random;
mod rejoining;
mod replays;
mod replication;
mod rewind;
mod rooms;
mod saves;
mod secrets;
mod sessions;
mod showcase;
mod surroundings;
mod timing;
mod yard;
