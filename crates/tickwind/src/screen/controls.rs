//! Actions and on-screen controls, for a game.

use super::Screen;
use crate::{Frame, Game};
use tickwind_input::{Action, Binding, Bindings, Button, PadButton, PadStick};
use tickwind_math::{Vec2, Vec3, vec2};

impl Game {
    /// Adds a way to do an action: a key, a button, a [`PadStick`] or a cross such as
    /// [`Binding::WASD`]. Frames read it with [`Frame::action`].
    pub fn bind(mut self, action: &str, binding: impl Into<Binding>) -> Self {
        self.shell.presets.bindings.bind(action, binding);
        self
    }

    /// Binds a gamepad's stick to an action, and draws that stick on a touch screen.
    pub fn touch_stick(mut self, action: &str, stick: PadStick) -> Self {
        self.shell.presets.touch.add_stick(stick);
        self.bind(action, stick)
    }

    /// Binds a gamepad's button to an action, and draws that button on a touch screen.
    pub fn touch_button(mut self, action: &str, button: PadButton, label: &str) -> Self {
        self.shell.presets.touch.add_button(button, label);
        self.shell.presets.touch_buttons.push((action.into(), label.into()));
        self.bind(action, button)
    }
}

impl Frame<'_> {
    /// How an action stands: since the last frame, or in an [`input`](Game::input) function since
    /// the last tick.
    ///
    /// # Panics
    /// If nothing was ever [bound](Game::bind) to that name.
    #[track_caller]
    pub fn action(&self, name: &str) -> Action {
        let Some(action) = self.data.bindings.read(name, self.devices) else {
            panic!("there is no action {name:?}; add it with Game::bind");
        };
        action
    }

    /// This player's bindings, to show, change, save or load.
    pub fn bindings(&mut self) -> &mut Bindings {
        &mut self.data.bindings
    }

    /// What to call the first key or mouse button that does an action, for help that follows a
    /// rebinding. It is empty if there is none.
    pub fn key_name(&self, action: &str) -> String {
        let bindings = self.data.bindings.iter().filter(|it| it.0 == action).flat_map(|it| it.1);
        bindings.copied().find(|it| !it.is_on_pad()).map(|it| it.name()).unwrap_or_default()
    }

    /// Leaves the on-screen controls out of this frame, and gives their room to widgets.
    pub fn hide_touch_controls(&mut self) {
        self.data.hides_touch = true;
    }

    /// Whether the player is playing by touch, with the on-screen controls shown.
    pub fn is_touch(&self) -> bool {
        self.data.touch.is_shown()
    }

    /// Turns an [action's](Self::action) direction into the world's X and Z, so that up is away from
    /// the camera. That is what [`Walker::walk`](tickwind_sim::Walker::walk) takes.
    pub fn on_ground(&self, direction: Vec2) -> Vec2 {
        let right = (self.view.camera.pose.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
        let way = right * direction.x + Vec3::Y.cross(right) * direction.y;
        vec2(way.x, way.z)
    }
}

impl Screen {
    /// A button on the screen stands for its action, so it follows that to another button of the gamepad.
    pub(super) fn rebind_touch_buttons(&mut self) {
        for (action, label) in &self.game.shell.presets.touch_buttons {
            let bindings =
                self.data.bindings.iter().filter(|it| it.0 == action).flat_map(|it| it.1);
            for binding in bindings {
                if let Binding::Button(Button::Pad(button)) = *binding {
                    self.data.touch.set_button(label, button);
                }
            }
        }
    }
}
