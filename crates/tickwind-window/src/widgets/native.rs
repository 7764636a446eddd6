//! Widgets in a window: an overlay, with the system's clipboard and input method. `dom.rs` has the
//! same interface.

use tickwind_input::{InputEvent, Key};
use tickwind_render::Renderer;
use tickwind_ui::{Edit, Interface, KeyPress, Motion, Overlay};
use tickwind_view::{Rect, View};
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::{Ime, KeyEvent, WindowEvent};
use winit::keyboard::{self, ModifiersState, NamedKey, PhysicalKey};
use winit::window::Window;

const IS_MAC: bool = cfg!(target_os = "macos");

#[derive(Default)]
pub(crate) struct Widgets {
    overlay: Overlay,
    /// Kept, since under X11 what was copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
    /// Where the input method was last told that the caret is.
    caret: Option<Rect>,
}

impl Widgets {
    /// A window's events all come through winit, so there are no others to give the game.
    pub fn poll(&mut self, _: &mut Interface, _seconds: f32) -> Vec<InputEvent> {
        Vec::new()
    }

    pub fn show(
        &mut self,
        interface: &mut Interface,
        (window, renderer, view): (&Window, &mut Renderer, &mut View),
        seconds: f32,
    ) {
        self.overlay.show(interface, renderer, (&mut view.hud, view.viewport), seconds);
        let before = std::mem::replace(&mut self.caret, self.overlay.caret());
        if before.is_some() != self.caret.is_some() {
            window.set_ime_allowed(self.caret.is_some());
        }
        if let Some(caret) = self.caret.filter(|_| self.caret != before) {
            let ([x, y], [width, height]) = (caret.min.to_array(), caret.size().to_array());
            window.set_ime_cursor_area(LogicalPosition::new(x, y), LogicalSize::new(width, height));
        }
    }

    /// True if the game is not to get the event.
    pub fn input(
        &mut self,
        interface: &mut Interface,
        renderer: &mut Renderer,
        event: &InputEvent,
    ) -> bool {
        self.overlay.input(interface, renderer, event)
    }

    /// The same for a key that may be repeating.
    pub fn key(&mut self, interface: &mut Interface, press: KeyPress) -> bool {
        self.overlay.key(interface, press)
    }

    /// Edits the text field that has the focus, by an input method or a key that types nothing.
    pub fn edit(&mut self, interface: &mut Interface, event: &WindowEvent, held: ModifiersState) {
        let edit = match event {
            _ if !interface.focused().is_some_and(|node| node.role.is_field()) => None,
            WindowEvent::Ime(Ime::Preedit(text, _)) => Some(Edit::Compose(text.clone())),
            WindowEvent::Ime(Ime::Commit(text)) => Some(Edit::Insert(text.clone())),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() =>
            {
                editing_key(event, held).or_else(|| self.shortcut(interface, event, held))
            }
            _ => None,
        };
        edit.into_iter().for_each(|edit| self.overlay.edit(interface, edit));
    }

    fn shortcut(
        &mut self,
        interface: &Interface,
        event: &KeyEvent,
        held: ModifiersState,
    ) -> Option<Edit> {
        let is_command =
            if IS_MAC { held.super_key() } else { held.control_key() && !held.alt_key() };
        let key = match event.logical_key {
            keyboard::Key::Named(NamedKey::Insert) if held.shift_key() => Key::V,
            _ => letter_of(event).filter(|_| is_command)?,
        };
        let done = match key {
            Key::A => return Some(Edit::SelectAll),
            Key::V => {
                self.clipboard().and_then(|it| it.get_text()).map(|text| Some(Edit::Insert(text)))
            }
            Key::C | Key::X => {
                let selection = self.overlay.selection(interface)?.to_owned();
                let cut = (key == Key::X).then_some(Edit::Insert(String::new()));
                self.clipboard().and_then(|it| it.set_text(selection)).map(|()| cut)
            }
            _ => return None,
        };
        done.unwrap_or_else(|error| {
            if !matches!(error, arboard::Error::ContentNotAvailable) {
                crate::platform::warn(&format!("cannot use the clipboard: {error}"));
            }
            None
        })
    }

    fn clipboard(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.clipboard.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.clipboard.insert(clipboard))
    }
}

fn editing_key(event: &KeyEvent, held: ModifiersState) -> Option<Edit> {
    let keyboard::Key::Named(key) = event.logical_key else { return None };
    let by_word = if IS_MAC { held.alt_key() } else { held.control_key() };
    let to = match key {
        NamedKey::ArrowLeft | NamedKey::Backspace if IS_MAC && held.super_key() => Motion::Start,
        NamedKey::ArrowRight if IS_MAC && held.super_key() => Motion::End,
        NamedKey::ArrowLeft | NamedKey::Backspace if by_word => Motion::WordBack,
        NamedKey::ArrowRight | NamedKey::Delete if by_word => Motion::WordForward,
        NamedKey::ArrowLeft => Motion::Left,
        NamedKey::ArrowRight => Motion::Right,
        NamedKey::Backspace => Motion::Back,
        NamedKey::Delete => Motion::Forward,
        NamedKey::Home => Motion::Start,
        NamedKey::End => Motion::End,
        _ => return None,
    };
    let deletes = matches!(key, NamedKey::Backspace | NamedKey::Delete);
    Some(if deletes { Edit::Delete(to) } else { Edit::Move { to, select: held.shift_key() } })
}

/// The letter of a shortcut: as the layout has it, or by its position on a layout with no Latin letters.
fn letter_of(event: &KeyEvent) -> Option<Key> {
    match (event.logical_key.to_text(), event.physical_key) {
        (Some(text), _) if text.is_ascii() => crate::keys::named(&text.to_ascii_uppercase()),
        (_, PhysicalKey::Code(code)) => crate::keys::key_at(code),
        _ => None,
    }
}
