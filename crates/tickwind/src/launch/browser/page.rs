//! What a screen has to say to its page, and hears from it.

use super::{element, show_failure, storage};
use crate::Destination;
use crate::launch::player::Outlet;
use js_sys::{Array, JSON, Reflect};
use web_sys::{CustomEvent, CustomEventInit};

/// The global array in which `tickwind.js` leaves each message's name and then its JSON.
const INBOX: &str = "tickwindInbox";

pub(super) struct Page;

impl Outlet for Page {
    fn fact(&mut self, key: &str, value: &str) {
        element("tickwind").map(|canvas| canvas.set_attribute(&format!("data-{key}"), value));
    }

    fn warn(&mut self, text: &str) {
        web_sys::console::warn_1(&text.into());
    }

    fn tell_page(&mut self, name: &str, json: &str) {
        let init = CustomEventInit::new();
        init.set_detail(&JSON::parse(json).unwrap_or_default());
        let event = CustomEvent::new_with_event_init_dict(&format!("tickwind:{name}"), &init);
        // It fails only for an event that is already being dispatched.
        _ = web_sys::window().zip(event.ok()).map(|(window, event)| window.dispatch_event(&event));
    }

    fn hear_page(&mut self) -> Vec<[String; 2]> {
        let inbox = Reflect::get(&js_sys::global(), &INBOX.into()).ok().filter(Array::is_array);
        let Some(inbox) = inbox.map(web_sys::wasm_bindgen::JsCast::unchecked_into::<Array>) else {
            return Vec::new();
        };
        let texts: Vec<_> = inbox.iter().map(|it| it.as_string().unwrap_or_default()).collect();
        inbox.set_length(0);
        texts.as_chunks().0.to_vec()
    }

    fn resume_at(&mut self, destination: Option<&Destination>, ticket: Option<&str>) {
        storage::keep_destination(destination);
        storage::keep_journey(ticket);
    }

    fn upgrade(&mut self) -> bool {
        web_sys::window().is_some_and(|window| window.location().reload().is_ok())
    }

    fn end(&mut self, result: Result<(), String>) {
        let why = result
            .map_or_else(|it| format!("The game has stopped: {it}."), |()| "You have left.".into());
        storage::keep_destination(None);
        show_failure(&format!("{why}\nReload the page to try again."));
    }
}
