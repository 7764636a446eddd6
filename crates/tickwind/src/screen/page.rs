//! Typed messages between frames and the scripts of a game's own page, as JSON.

use super::{Frame, Screen};
use serde_json::Value as Json;
use tickwind_ecs::Component;
use tickwind_ecs::wire::Value;
use tickwind_host::{from_json, to_json};

#[derive(Default)]
pub(crate) struct PageMail {
    /// Each with the name of its type, and whether a frame has asked for that.
    inbox: Vec<(String, Json, bool)>,
    pub outbox: Vec<(&'static str, String)>,
}

impl Frame<'_> {
    /// Gives `message` to the page's scripts that listen for the name of its type.
    pub fn tell_page<T: Component>(&mut self, message: &T) {
        self.data.mail.outbox.push((T::NAME, to_json(&Value::of(message)).to_string()));
    }

    /// What the page's scripts have sent under the name of this type since the last frame. One that
    /// does not fit the type is left out, and the console says which field and why.
    pub fn page_messages<T: Component>(&mut self) -> Vec<T> {
        let own = self.data.mail.inbox.iter_mut().filter(|letter| letter.0 == T::NAME);
        let read = own.map(|(_, json, was_asked_for)| {
            *was_asked_for = true;
            from_json(json).to::<T>()
        });
        let read: Vec<_> = read.collect();
        let fault = |cause| format!("the page sent a bad {}: {cause}", T::NAME);
        read.into_iter()
            .filter_map(|it| it.map_err(|cause| self.data.warn(fault(cause))).ok())
            .collect()
    }
}

impl Screen {
    /// Takes in a message from the page, for the next frame: the name of its type, and its JSON.
    pub fn hear_page(&mut self, name: &str, json: &str) {
        match serde_json::from_str(json) {
            Ok(json) => self.data.mail.inbox.push((name.into(), json, false)),
            Err(cause) => self.data.warn(format!("the page sent a bad {name}: {cause}")),
        }
    }

    /// What the last frame [told the page](Frame::tell_page): the name of each type, and its JSON.
    pub fn told_page(&self) -> &[(&'static str, String)] {
        &self.data.mail.outbox
    }

    pub(super) fn empty_inbox(&mut self) {
        for (name, ..) in std::mem::take(&mut self.data.mail.inbox).into_iter().filter(|it| !it.2) {
            let mend = "ask `page_messages` for that type in every frame, from `on_screen`";
            self.data.warn(format!("no frame took the page's {name:?}; {mend}"));
        }
    }
}
