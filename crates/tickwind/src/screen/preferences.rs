//! What a player sets once and finds again at the next visit: a name, volumes, bindings and the like.

use super::{Frame, Screen};
use serde_json::{Map, Value, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::str::FromStr;
use tickwind_input::{Binding, Bindings};
use tickwind_math::vec2;
use tickwind_view::{Bus, Detail, View};

const VERSION: u64 = 1;

/// The keys that the engine acts on.
pub(crate) const NAME: &str = "name";
pub(crate) const VOLUME: &str = "volume";
/// In the order of [`Bus::ALL`].
pub(crate) const BUS_VOLUMES: [&str; Bus::ALL.len()] =
    ["volume.effects", "volume.music", "volume.speech", "volume.interface"];
pub(crate) const SENSITIVITY: &str = "sensitivity";
pub(crate) const INVERT_Y: &str = "invert_y";
pub(crate) const QUALITY: &str = "quality";
/// Before the name of an action.
const BINDING: &str = "binding.";

/// Where one game's preferences are kept, as one text.
pub(crate) trait Store {
    /// What messages call it.
    fn name(&self) -> String;
    /// `None` if nothing has been kept.
    fn read(&self) -> Result<Option<String>, String>;
    fn write(&self, text: &str) -> Result<(), String>;
}

/// A store that lasts as long as its clones do.
#[derive(Clone, Default)]
pub(crate) struct Memory(Rc<RefCell<Option<String>>>);

impl Store for Memory {
    fn name(&self) -> String {
        "memory".into()
    }

    fn read(&self) -> Result<Option<String>, String> {
        Ok(self.0.borrow().clone())
    }

    fn write(&self, text: &str) -> Result<(), String> {
        self.0.replace(Some(text.into()));
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Preferences {
    values: BTreeMap<String, String>,
    /// What has been set, or with `None` removed, since the store was last written.
    changes: BTreeMap<String, Option<String>>,
}

impl Preferences {
    pub fn load(store: &dyn Store) -> Result<Self, String> {
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let values = stored(store)?.into_iter().map(|(key, value)| (key, text(value))).collect();
        Ok(Self { values, changes: BTreeMap::new() })
    }

    pub fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.values.get(key)?.parse().ok()
    }

    /// The value that this or another tab has kept, or else `fresh`, and whether it is now in the store.
    pub(super) fn get_or_keep(
        &mut self,
        key: &str,
        fresh: String,
        store: &dyn Store,
    ) -> (String, Result<(), String>) {
        let elsewhere = Self::load(store).ok().and_then(|it| it.get(key));
        if let Some(kept) = elsewhere {
            return (kept, Ok(()));
        }
        let value = self.values.remove(key).unwrap_or(fresh);
        self.set(key, Some(value.clone()));
        (value, self.save(store))
    }

    fn set(&mut self, key: &str, value: Option<String>) {
        let before = match value.clone() {
            Some(value) => self.values.insert(key.into(), value),
            None => self.values.remove(key),
        };
        if before != value {
            self.changes.insert(key.into(), value);
        }
    }

    /// Writes only the changes, over what the store holds now, since another tab or window may have
    /// made its own. A store that cannot be read is left as it is.
    fn save(&mut self, store: &dyn Store) -> Result<(), String> {
        let changes = std::mem::take(&mut self.changes);
        let mut values = stored(store)?;
        for (key, value) in changes {
            match value {
                Some(value) => values.insert(key, value.into()),
                None => values.remove(&key),
            };
        }
        let written =
            store.write(&format!("{:#}\n", json!({ "version": VERSION, "values": values })));
        written.map_err(|cause| format!("cannot keep the preferences in {}: {cause}", store.name()))
    }

    fn number(&self, key: &str, range: std::ops::RangeInclusive<f32>) -> f32 {
        let number = self.get(key).filter(|it: &f32| it.is_finite());
        number.unwrap_or(1.0).clamp(*range.start(), *range.end())
    }
}

fn stored(store: &dyn Store) -> Result<Map<String, Value>, String> {
    let parse = |text: String| {
        let mut whole: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|it| it.to_string())?;
        match (whole["version"].as_u64(), whole.get_mut("values").map(Value::take)) {
            (Some(VERSION), Some(Value::Object(values))) => Ok(values),
            (Some(VERSION..), Some(Value::Object(_))) => Err("a later version wrote them".into()),
            _ => Err(r#"there is no "version" of 1, with an object of "values""#.to_owned()),
        }
    };
    store.read().and_then(|text| text.map_or(Ok(Map::new()), parse)).map_err(|cause| {
        let mend = "none will be kept until that is mended or removed";
        format!("cannot read the preferences in {}: {cause}; {mend}", store.name())
    })
}

impl Frame<'_> {
    /// What was [kept](Self::set_preference) under this key, in this visit or an earlier one.
    pub fn preference<T: FromStr>(&self, key: &str) -> Option<T> {
        self.data.preferences.get(key)
    }

    /// Keeps a value on the player's machine.
    pub fn set_preference(&mut self, key: &str, value: impl ToString) {
        self.data.preferences.set(key, Some(value.to_string()));
    }

    /// Keeps the player's [bindings](Self::bindings) for the next visit. Only those that differ from
    /// the game's are kept, so the others follow an update.
    pub fn keep_bindings(&mut self) {
        let (data, defaults) = (&mut *self.data, &self.presets.bindings);
        for (action, bindings) in data.bindings.iter() {
            let is_default = defaults.iter().any(|default| default == (action, bindings));
            let names: Vec<_> = bindings.iter().map(Binding::to_string).collect();
            data.preferences
                .set(&format!("{BINDING}{action}"), (!is_default).then(|| names.join(", ")));
        }
    }

    /// The bindings that the game was described with.
    pub fn default_bindings(&self) -> &Bindings {
        &self.presets.bindings
    }
}

impl Screen {
    pub(super) fn load_preferences(&mut self) {
        match Preferences::load(&*self.store) {
            Ok(preferences) => self.data.preferences = preferences,
            Err(fault) => self.data.warn(fault),
        }
        let values = self.data.preferences.values.clone();
        for (action, list) in
            values.iter().filter_map(|(key, it)| Some((key.strip_prefix(BINDING)?, it)))
        {
            if let Err(fault) = self.data.bindings.load(&format!("{action} = {list}")) {
                self.data.warn(format!("the kept binding of {action:?} is not used: {fault}"));
            }
        }
    }

    /// Keeps what this frame has set, and acts on the engine's own keys.
    pub(super) fn apply_preferences(&mut self, view: &mut View) {
        if !self.data.preferences.changes.is_empty()
            && let Err(fault) = self.data.preferences.save(&*self.store)
        {
            self.data.warn(fault);
        }
        let preferences = &self.data.preferences;
        let volume = |key| preferences.number(key, 0.0..=1.0);
        view.sounds.player_volumes = BUS_VOLUMES.map(|bus| volume(VOLUME) * volume(bus));
        view.detail = match preferences.values.get(QUALITY).map(String::as_str) {
            Some("low") => Detail::Low,
            Some("high") => Detail::High,
            _ => Detail::Automatic,
        };
        let upright = if preferences.get(INVERT_Y) == Some(true) { -1.0 } else { 1.0 };
        let sensitivity = vec2(1.0, upright) * preferences.number(SENSITIVITY, 0.01..=100.0);
        self.frame_devices.set_sensitivity(sensitivity);
        self.tick_devices.set_sensitivity(sensitivity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the release that introduced the format wrote it. It is never made again.
    const VERSION_1: &str = include_str!("../../tests/fixtures/preferences-1.json");

    fn holding(text: &str) -> Memory {
        Memory(Rc::new(RefCell::new(Some(text.into()))))
    }

    #[test]
    fn every_version_opens_whole_however_an_editor_has_saved_it() {
        let by_hand = VERSION_1.replace("\"0.25\"", "0.25").replace('\n', "\r\n");
        for text in [VERSION_1.into(), format!("\u{feff}{by_hand}")] {
            let kept = Preferences::load(&holding(&text)).unwrap();
            assert_eq!(kept.get::<String>(NAME).unwrap(), "山田 😀");
            assert_eq!((kept.get("volume.music"), kept.get(INVERT_Y)), (Some(0.25), Some(true)));
            assert_eq!(kept.get::<String>("binding.jump").unwrap(), "J, PadSouth");
        }
    }

    #[test]
    fn two_windows_keep_each_others_changes() {
        let store = Memory::default();
        let mut windows = [(); 2].map(|()| Preferences::load(&store).unwrap());
        for (window, key) in windows.iter_mut().zip([VOLUME, SENSITIVITY]) {
            window.set(key, Some("0.5".into()));
            window.save(&store).unwrap();
        }
        assert_eq!(Preferences::load(&store).unwrap().values.len(), 2);
    }

    #[test]
    fn a_store_that_cannot_be_read_is_named_and_never_written_over() {
        let later = r#"{"version": 2, "values": {}}"#;
        for (text, cause) in
            [("{\"version\": 1,", "line 1"), (later, "a later version"), ("[]", "values")]
        {
            let (store, mut preferences) = (holding(text), Preferences::default());
            preferences.set(VOLUME, Some("0".into()));
            assert!(preferences.save(&store).unwrap_err().contains(cause));
            assert_eq!(store.read().unwrap().unwrap(), text);
        }
    }
}
