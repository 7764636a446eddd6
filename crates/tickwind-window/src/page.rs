//! The page's `#status` element, which tells the player why the game is not running.

use wasm_bindgen::JsCast;
use web_sys::{Document, HtmlElement};

/// Shows `text`, or with `None` hides the element. It does nothing once a failure is shown.
pub(crate) fn show_status(text: Option<&str>) {
    let has_not_failed = |it: &HtmlElement| it.get_attribute("role").as_deref() != Some("alert");
    let Some(status) = element("status").filter(has_not_failed) else { return };
    status.set_text_content(text);
    status.set_hidden(text.is_none());
    // `hidden` alone loses to any `display` in the page's CSS. An empty value removes the property.
    // It cannot fail on an element that is in the page.
    let _ = status.style().set_property("display", text.map_or("none", |_| ""));
}

/// Shows `text` for good, and gives the element the role `alert`. The first failure is the cause of
/// any others, so only that one is shown.
pub fn show_failure(text: &str) {
    show_status(Some(text));
    if let Some(status) = element::<HtmlElement>("status") {
        let _ = status.set_attribute("role", "alert");
    }
}

pub(crate) fn element<T: JsCast>(id: &str) -> Option<T> {
    document()?.get_element_by_id(id)?.dyn_into().ok()
}

pub(crate) fn document() -> Option<Document> {
    web_sys::window()?.document()
}
