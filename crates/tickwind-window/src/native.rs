//! What differs on a desktop. `web.rs` has the same functions.

use crate::shell::Shell;
use crate::{Error, WindowSettings};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use winit::dpi::LogicalSize;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;
use winit::window::{CursorGrabMode, Window, WindowAttributes};

/// How long a frame lasts while the window is hidden, when there is no screen to wait for.
const HIDDEN_FRAME: Duration = Duration::from_millis(16);
/// X11 holds a window's sides in 16 bits.
const LONGEST_SIDE: u32 = 16_384;

pub(crate) fn run(mut shell: Shell) -> Result<(), Error> {
    let event_loop = EventLoop::new().map_err(|cause| match cause {
        EventLoopError::Os(_) | EventLoopError::NotSupported(_) if cfg!(target_os = "linux") => {
            Error::Window("no X11 display answers; check DISPLAY, or run under xvfb-run".into())
        }
        other => Error::Window(other.to_string()),
    })?;
    event_loop.run_app(&mut shell).map_err(|cause| Error::Window(cause.to_string()))?;
    shell.failure.map_or(Ok(()), Err)
}

pub(crate) fn attributes(settings: &WindowSettings) -> Result<WindowAttributes, Error> {
    let [width, height] = settings.size;
    if width.min(height) == 0 || width.max(height) > LONGEST_SIDE {
        let cause = format!("its size is {width}x{height}; each side must be 1 to {LONGEST_SIDE}");
        return Err(Error::Window(cause));
    }
    let title = settings.title.replace(char::is_control, " ");
    Ok(Window::default_attributes()
        .with_title(title)
        .with_inner_size(LogicalSize::new(width, height)))
}

pub(crate) fn physical_size(window: &Window) -> [u32; 2] {
    window.inner_size().into()
}

/// wgpu reports every way in which a desktop's device goes.
pub(crate) fn watch_graphics(_: &Window, _withdrawn: &Rc<Cell<bool>>) {}

pub(crate) fn spawn(task: impl Future<Output = ()> + 'static) {
    pollster::block_on(task);
}

pub(crate) fn quality_name() -> Option<String> {
    std::env::var_os("TICKWIND_QUALITY").map(|name| name.to_string_lossy().into_owned())
}

/// X11 can only confine the cursor, and macOS can only lock it.
pub(crate) fn grab(window: &Window) -> bool {
    let modes = [CursorGrabMode::Locked, CursorGrabMode::Confined];
    modes.into_iter().any(|mode| window.set_cursor_grab(mode).is_ok())
}

/// A desktop's grab lasts until it is released.
pub(crate) fn grab_holds() -> bool {
    true
}

pub(crate) fn idle() {
    std::thread::sleep(HIDDEN_FRAME);
}

pub(crate) fn warn(warning: &str) {
    eprintln!("warning: {warning}");
}

/// The window is its own sign of being ready.
pub(crate) fn show_ready(_: &Window, _backend: &str) {}

/// `run` returns the error, and its caller shows it.
pub(crate) fn show_error(_: &Error) {}

/// Nothing else waits for this thread, so there is no need to put it off.
pub(crate) fn request_frame_later(window: &Window) {
    window.request_redraw();
}

/// A window is taken to have a keyboard until it is touched.
pub(crate) fn is_touch_device() -> bool {
    false
}

/// A window's widgets are inside it, so it has the focus whenever they do.
pub(crate) fn page_has_focus() -> bool {
    false
}

/// A desktop allows sound at any time.
pub(crate) fn on_gesture(_: impl Fn() + Clone + 'static) {}

/// A surface has to be as large as its window.
pub(crate) const CAN_STRETCH: bool = false;
