//! What is drawn between ticks.
//!
//! A [`Log`] holds one component's recent values by tick. A [`Blender`] keeps two for each blended
//! component, one fed by the local simulation and one by the network, and reads each at its own
//! clock. Nothing here is ever read by a client's simulation.

mod blender;
mod fade;
mod log;
mod rule;
mod still;

pub(crate) use blender::BlendedType;
pub use blender::{Blender, CLOCKS, Drawn, OnClock, Timeline};
pub(crate) use blender::{MAX_DEPTH, carrier};
pub use log::{Log, Span};
pub use rule::{Blend, BlendRule};
pub use still::Still;
