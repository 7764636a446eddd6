//! Letting a client simulate what it can touch, with the server's bits.
//!
//! The server chooses each client's *predicted set* ([`reach`]) and sends its exact state in a
//! *sync* ([`sync`]). The client simulates onwards from there ([`Predictor`]) and sends a hash of
//! the set with each input. The server gets that hash before it runs the same tick, compares the
//! two straight afterwards ([`PredictionChecker`]), and sends another sync only if they differ or the set has
//! changed. While they agree nothing is sent and nothing is replayed.
//!
//! In a heap that others are shoving, the state is too large to send at each of their turns. So the client
//! is sent the whole [`area`] once, and then only the players' [`writes`], with which it stays exact. Where that cannot be
//! done either, it predicts only what is [`nearby`], from a stream of small, rough syncs.

mod area;
mod checker;
mod correction;
mod effects;
mod effort;
mod hasher;
mod nearby;
mod pacing;
mod passing;
mod predictor;
mod reach;
mod relay_sender;
mod search;
mod sync;
mod sync_reader;
mod sync_writer;
mod writes;

pub(crate) use checker::{CheckContext, PredictionChecker, SharedChecking};
pub use correction::{Cause, Correction};
pub(crate) use predictor::Predictor;
pub use search::AlwaysPredicted;
pub(crate) use sync::Place;
pub(crate) use sync_reader::Opened;
