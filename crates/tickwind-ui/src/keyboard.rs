//! A keyboard on the screen, by which a gamepad types in a text field.

use crate::{Act, Align, Interface, Role, WidgetId};

/// Each row without and with Shift.
const ROWS: [[&str; 2]; 4] = [
    ["1234567890", "!?@#%&*()+"],
    ["qwertyuiop", "QWERTYUIOP"],
    ["asdfghjkl-", "ASDFGHJKL_"],
    ["zxcvbnm,./", "ZXCVBNM;:'"],
];

/// The field that is being typed in.
#[derive(Clone, Copy)]
pub(crate) struct Keyboard {
    pub field: WidgetId,
    pub is_shifted: bool,
}

impl Interface {
    /// Adds the keyboard to the frame that is being finished. The field hears of its keys in the next.
    pub(crate) fn describe_keyboard(&mut self) {
        let Some(Keyboard { field, mut is_shifted }) = self.keyboard.take() else { return };
        let draft = self.draft.borrow();
        let node = draft.tree.index_of(field).map(|at| draft.tree.nodes[at].clone());
        drop(draft);
        let Some((label, Role::Field { text, max_chars, .. })) = node.map(|it| (it.label, it.role))
        else {
            return;
        };

        let (dialog, mut edited) = (self.ui().dialog(&label).gap(4.0), text.clone());
        dialog.text(format!("{text}|")).align(Align::Center);
        for row in ROWS {
            let keys = dialog.row().gap(4.0);
            for letter in row[usize::from(is_shifted)].chars() {
                let key = keys.button(letter.to_string()).padding(0.0, 0.0).grow();
                let key = key.styled(|node, _| node.layout.starts_empty = true);
                edited.extend(key.pressed().then_some(letter));
            }
        }
        let keys = dialog.row().gap(4.0);
        is_shifted ^= keys.button("Shift").grow().pressed();
        edited.extend(keys.button("Space").grow().pressed().then_some(' '));
        if keys.button("Erase").grow().pressed() {
            edited.pop();
        }
        let is_done = keys.button("Done").grow().pressed();
        let is_open = !is_done && !dialog.dismissed();

        let is_edited =
            edited != text && edited.chars().count() <= max_chars.max(text.chars().count());
        let acts = [is_edited.then_some(Act::Edited(edited)), is_done.then_some(Act::Submitted)];
        self.draft.borrow_mut().deferred.extend(acts.into_iter().flatten().map(|act| (field, act)));
        self.keyboard = is_open.then_some(Keyboard { field, is_shifted });
    }
}
