//! What it takes to read saves and replays of format version 1.

/// The engine's components, which version 1 stored under their bare names.
const ENGINE_TYPES: &str = "Abilities AlwaysPredicted AlwaysVisible Animated Animator Athlete Body \
    Broke Character Cue Fan Figure Force Held Holder Joint Look Obstacle OnBone OnClock Owner \
    Parent PastAnimators Player Pose Remote Route Sail Sight Solid Sprite Tag Team TeamOnly \
    Teleports Touch Travel Velocity Walker Zone";

/// The id that the engine's type of this name now has, if the engine had one.
pub(super) fn engine_id(name: &str) -> Option<String> {
    ENGINE_TYPES.split(' ').any(|known| known == name).then(|| format!("tickwind::{name}"))
}
