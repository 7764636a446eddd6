//! Clips, the poses that they give, and two ways to play them: by seconds and by frames.

mod bake;
mod clip;
mod cursor;
mod frames;
mod ik;
mod library;
mod play;
mod pose;
mod root;
mod track;

pub use clip::{Channel, Clip, ClipId, Interpolation, Marker, Property};
pub use cursor::{ClipEvent, Cursor};
pub use frames::{FrameAnimator, FrameMode};
pub use library::Clips;
pub use play::{Play, Repeat};
pub use pose::{Mask, ModelPose};
pub use root::RootBone;
