//! What differs in a browser. `native.rs` has the same functions.

use crate::page::{self, document, element};
use crate::shell::Shell;
use crate::{Error, WindowSettings};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget, HtmlCanvasElement, KeyboardEvent, Worker};
use winit::event_loop::{EventLoop, EventLoopProxy};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys, WindowExtWebSys};
use winit::window::{Window, WindowAttributes};

/// Ample for the packets of one slow frame to be handed over.
const BREATH_MS: i32 = 4;
/// How often the event loop is woken, whether or not it gets frames.
const WAKE_MS: i32 = 100;

#[wasm_bindgen]
extern "C" {
    /// web-sys has this call without its result, which is a promise in most browsers.
    type Lockable;

    #[wasm_bindgen(method, catch, js_name = requestPointerLock)]
    fn request_pointer_lock(this: &Lockable) -> Result<JsValue, JsValue>;
}

pub(crate) fn run(shell: Shell) -> Result<(), Error> {
    leave_shortcuts_to_the_browser();
    // Without this, a browser never gives back a WebGL context that it has taken.
    listen(canvas()?.as_ref(), "webglcontextlost", |event| event.prevent_default());
    let event_loop = EventLoop::new().map_err(|cause| Error::Window(cause.to_string()))?;
    keep_waking(event_loop.create_proxy());
    event_loop.spawn_app(shell);
    Ok(())
}

/// A hidden tab gets no frames, and its timers may run only once a minute. A worker's timers are
/// not slowed. The page's own is for where a content security policy forbids the worker.
fn keep_waking(event_loop: EventLoopProxy<()>) {
    let wake = Closure::<dyn Fn()>::new(move || _ = event_loop.send_event(())).into_js_value();
    let script = format!("data:text/javascript,setInterval(()=>postMessage(0),{WAKE_MS})");
    if let Ok(worker) = Worker::new(&script) {
        worker.set_onmessage(Some(wake.unchecked_ref()));
        // The worker is kept for as long as the page lives.
        std::mem::forget(worker);
    }
    if let Some(page) = web_sys::window() {
        // It fails only for a handler that is not a function.
        let _ = page
            .set_interval_with_callback_and_timeout_and_arguments_0(wake.unchecked_ref(), WAKE_MS);
    }
}

pub(crate) fn attributes(_: &WindowSettings) -> Result<WindowAttributes, Error> {
    Ok(Window::default_attributes().with_canvas(Some(canvas()?)))
}

/// winit's size is exact, except that Chromium gives it in CSS pixels while it emulates another
/// device's pixel ratio. It is used wherever it agrees with the layout.
pub(crate) fn physical_size(window: &Window) -> [u32; 2] {
    let exact: [u32; 2] = window.inner_size().into();
    let Some(canvas) = window.canvas() else { return exact };
    let ratio = window.scale_factor();
    let laid_out =
        [canvas.client_width(), canvas.client_height()].map(|css| f64::from(css) * ratio);
    let agrees = (laid_out[0] - f64::from(exact[0])).abs() <= ratio + 1.0;
    if agrees { exact } else { laid_out.map(|side| side.round() as u32) }
}

/// Keeps `withdrawn` set while the browser has taken the WebGL context, which wgpu does not report.
pub(crate) fn watch_graphics(window: &Window, withdrawn: &Rc<Cell<bool>>) {
    let Some(canvas) = window.canvas() else { return };
    for (event, state) in [("webglcontextlost", true), ("webglcontextrestored", false)] {
        let withdrawn = withdrawn.clone();
        listen(&canvas, event, move |_| withdrawn.set(state));
    }
}

pub(crate) fn spawn(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(task);
}

pub(crate) fn quality_name() -> Option<String> {
    let query = web_sys::window()?.location().search().ok()?;
    query.split(['?', '&']).find_map(|pair| pair.strip_prefix("quality=")).map(String::from)
}

/// Asks for the pointer lock. A browser refuses it for a second or so after Esc, and a phone's may
/// have none. Dragging then turns the view, and the next click asks again.
pub(crate) fn grab(window: &Window) -> bool {
    let request =
        |canvas: HtmlCanvasElement| canvas.unchecked_ref::<Lockable>().request_pointer_lock();
    let Some(Ok(answer)) = window.canvas().map(request) else { return false };
    // Awaited, so that a refusal is no unhandled rejection.
    let answer = wasm_bindgen_futures::JsFuture::from(js_sys::Promise::resolve(&answer));
    spawn(async { _ = answer.await });
    true
}

/// A browser grants the lock later or never, and ends it on Esc without passing the key on.
pub(crate) fn grab_holds() -> bool {
    document().and_then(|document| document.pointer_lock_element()).is_some()
}

/// Asks for the next frame once the page's other tasks have had a turn.
///
/// After a key or a click, Chromium holds those back for as long as a frame is due. With slow frames
/// and a key that repeats, that would be for ever, and no packet would reach the game.
pub(crate) fn request_frame_later(window: &Arc<Window>) {
    let window = window.clone();
    // The first timer ends with the present frame, however long the browser takes over that.
    after(0, move || after(BREATH_MS, move || window.request_redraw()));
}

fn after(milliseconds: i32, then: impl FnOnce() + 'static) {
    let (Some(page), then) = (web_sys::window(), Closure::once_into_js(then)) else { return };
    // It fails only for a handler that is not a function.
    let _ = page
        .set_timeout_with_callback_and_timeout_and_arguments_0(then.unchecked_ref(), milliseconds);
}

/// `requestAnimationFrame` paces every frame, drawn or not.
pub(crate) fn idle() {}

pub(crate) fn warn(warning: &str) {
    web_sys::console::warn_1(&warning.into());
}

pub(crate) fn show_ready(window: &Window, backend: &str) {
    if let Some(canvas) = window.canvas() {
        // Neither can fail on an element that is in the page.
        let _ = canvas.set_attribute("data-backend", backend);
        let _ = canvas.focus();
    }
    page::show_status(None);
}

pub(crate) fn show_error(error: &Error) {
    let message = format!("Cannot show the game: {error}.");
    web_sys::console::error_1(&message.as_str().into());
    page::show_failure(&message);
    if let (Error::Render(_), Ok(canvas), Ok(event)) =
        (error, canvas(), Event::new("graphicsfailed"))
    {
        // It fails only for an event that is already being dispatched.
        let _ = canvas.dispatch_event(&event);
    }
}

/// Whether the main pointer is a finger.
pub(crate) fn is_touch_device() -> bool {
    let query = web_sys::window().and_then(|page| page.match_media("(pointer: coarse)").ok()?);
    query.is_some_and(|query| query.matches())
}

/// Whether the keyboard is on any of the page, such as a widget, though the canvas may have lost it.
pub(crate) fn page_has_focus() -> bool {
    document().is_some_and(|document| document.has_focus().unwrap_or(false))
}

/// Calls `allowed` during each event in which a browser lets sound start, anywhere on the page.
pub(crate) fn on_gesture(allowed: impl Fn() + Clone + 'static) {
    let Some(document) = document() else { return };
    for event in ["keydown", "mousedown", "pointerup", "touchend"] {
        let allowed = allowed.clone();
        listen(&document, event, move |_| allowed());
    }
}

/// A canvas is stretched to the size that its CSS gives it.
pub(crate) const CAN_STRETCH: bool = true;

/// winit swallows every key that reaches the canvas, so these are stopped before they do.
fn leave_shortcuts_to_the_browser() {
    let Some(document) = document() else { return };
    listen(&document, "keydown", |event| {
        let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
        let with_control = ["KeyR", "KeyL", "KeyI", "Equal", "Minus", "Digit0"];
        if ["F5", "F11", "F12"].contains(&&*key.code())
            || key.meta_key()
            || (key.ctrl_key() && with_control.contains(&&*key.code()))
        {
            event.stop_propagation();
        }
    });
}

/// Hears an event on its way down to its target, for as long as the page lives.
fn listen(target: &EventTarget, event: &str, handler: impl Fn(Event) + 'static) {
    let handler = Closure::<dyn Fn(Event)>::new(handler).into_js_value();
    // It fails only for a handler that is not a function.
    let _ = target.add_event_listener_with_callback_and_bool(event, handler.unchecked_ref(), true);
}

fn canvas() -> Result<HtmlCanvasElement, Error> {
    element("tickwind")
        .ok_or_else(|| Error::Window(r#"the page has no <canvas id="tickwind">"#.into()))
}
