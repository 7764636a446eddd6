//! The game, played in a lab by bots and through its screens.

mod bots;
mod people;
