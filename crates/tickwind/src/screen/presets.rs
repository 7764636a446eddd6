use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_input::{Bindings, TouchControls};
use tickwind_view::{Emitter, Sheet, Sound, SoundClip};

/// What a game gives each of its screens to start with.
#[derive(Default)]
pub(crate) struct Presets {
    pub(super) bindings: Bindings,
    pub(super) touch: TouchControls,
    /// The action and the label of each button among those.
    pub(super) touch_buttons: Vec<(String, String)>,
    pub theme: tickwind_ui::Theme,
    pub sheets: BTreeMap<String, Sheet>,
    pub emitters: Vec<Arc<Emitter>>,
    pub sounds: BTreeMap<String, (Sound, SoundClip)>,
    /// Each mode of the lobbies, with the name of a room of that mode.
    pub match_rooms: Vec<(String, String)>,
    /// Whether this build has none of the server's functions.
    pub lacks_solo: bool,
}
