//! A handle on one widget: what goes inside it, how it looks, and what was done to it.

use crate::{Act, Align, Node, Role, Theme, Ui};
use std::hash::Hash;
use std::panic::Location;
use tickwind_input::Button;
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Color, Picture};

/// How many times the size of ordinary text a heading is.
const HEADING_SCALE: f32 = 1.4;

/// A widget of this frame. Each call that adds another puts it last inside this one, and gives its
/// handle.
///
/// From frame to frame a widget is known by its parent, the line of code that made it and, for a
/// control, its label. In a loop over things that come and go, start each with [`item`](Self::item).
#[derive(Clone)]
pub struct Widget<'a> {
    pub(crate) ui: Ui<'a>,
    /// Its outermost node, and the one that the player works.
    pub(crate) node: usize,
    pub(crate) control: usize,
}

/// What holds or shows other things.
impl Widget<'_> {
    /// Its widgets go downwards, each as wide as it is.
    #[track_caller]
    pub fn column(&self) -> Self {
        self.add((), Role::Group, "").styled(|node, theme| node.layout.gap = theme.gap)
    }

    /// Its widgets go from left to right.
    #[track_caller]
    pub fn row(&self) -> Self {
        self.item(())
    }

    /// A [`row`](Self::row) that is known by `key`, such as a player's id. A press then reaches the
    /// right one even if the rows have changed places.
    #[track_caller]
    pub fn item(&self, key: impl Hash) -> Self {
        self.add(key, Role::Group, "").styled(|node, theme| {
            (node.layout.is_row, node.layout.gap) = (true, theme.gap);
            node.layout.across = Align::Center;
        })
    }

    /// A column that scrolls once it is taller than `height` logical pixels, or than there is room for.
    #[track_caller]
    pub fn list(&self, label: &str, height: f32) -> Self {
        self.add(label, Role::List { follows_end: false }, label).styled(|node, theme| {
            (node.layout.scrolls, node.layout.max_height) =
                (true, Some(height).filter(|it| it.is_finite()));
            (node.layout.gap, node.layout.min_height) = (theme.gap / 2.0, Some(0.0));
        })
    }

    /// Text that wraps, in any script. Nothing in it has a meaning but `\n`.
    #[track_caller]
    pub fn text(&self, text: impl AsRef<str>) -> Self {
        self.add((), Role::Text, text.as_ref())
    }

    /// Larger, bold text.
    #[track_caller]
    pub fn heading(&self, text: impl AsRef<str>) -> Self {
        self.text(text)
            .bold()
            .styled(|node, theme| node.paint.font.size = theme.text_size * HEADING_SCALE)
    }

    /// A picture that is `height` logical pixels tall. `label` describes it to a screen reader.
    #[track_caller]
    pub fn image(&self, label: &str, picture: &Picture, height: f32) -> Self {
        let aspect = picture.image().width as f32 / picture.image().height as f32;
        self.add((), Role::Image(picture.clone()), label).size(height * aspect, height)
    }

    /// A bar that is filled to `share`, from 0 to 1.
    #[track_caller]
    pub fn progress(&self, label: &str, share: f32) -> Self {
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        let bar = self.add((), Role::Progress(share), label).styled(|node, theme| {
            (node.layout.is_row, node.paint.fill) = (true, Some(theme.control));
            (node.layout.height, node.layout.min_width) = (Some(theme.gap), Some(8.0 * theme.gap));
            node.layout.is_rigid = true;
        });
        bar.share_of(share).styled(|node, theme| node.paint.fill = Some(theme.accent));
        bar.share_of(1.0 - share);
        bar
    }

    /// A box of one colour, such as a team's.
    #[track_caller]
    pub fn swatch(&self, color: Color, side: f32) -> Self {
        self.add((), Role::Group, "").size(side, side).fill(color)
    }

    /// Takes the room that is to spare, and so pushes what follows to the far end.
    #[track_caller]
    pub fn spacer(&self) -> Self {
        self.share_of(1.0)
    }

    #[track_caller]
    pub(crate) fn share_of(&self, share: f32) -> Self {
        self.add((), Role::Group, "").styled(|node, _| {
            (node.layout.grow, node.layout.starts_empty) = (share, true);
        })
    }

    #[track_caller]
    pub(crate) fn add(&self, key: impl Hash, role: Role, label: &str) -> Self {
        let is_leaf = |it: &Role| matches!(it, Role::Text | Role::Image(_)) || it.is_field();
        let has_room = !is_leaf(&self.ui.draft.borrow().tree.nodes[self.node].role);
        assert!(has_room, "a text, an image or a text box holds no widgets; add to its parent");
        let key = (Location::caller(), key);
        let node = self.ui.draft.borrow_mut().add(Some(self.node), key, role, label);
        Self { ui: self.ui.clone(), node, control: node }
    }
}

/// How it looks. Sizes are in logical pixels.
#[allow(
    clippy::return_self_not_must_use,
    reason = "each changes the widget, and a chain may end there"
)]
impl Widget<'_> {
    /// Sets its width, which gives way on a screen that is too narrow.
    pub fn width(self, width: f32) -> Self {
        self.styled(|node, _| node.layout.width = Some(width))
    }

    /// Keeps it from being wider than this. It still follows what is in it.
    pub fn max_width(self, width: f32) -> Self {
        self.styled(|node, _| node.layout.max_width = Some(width))
    }

    /// Keeps it from shrinking when its parent is short of room.
    pub fn rigid(self) -> Self {
        self.styled(|node, _| node.layout.is_rigid = true)
    }

    /// Sets a width and a height that it keeps.
    pub fn size(self, width: f32, height: f32) -> Self {
        self.width(width).styled(|node, _| {
            (node.layout.height, node.layout.is_rigid) = (Some(height), true);
        })
    }

    /// Has it take the room that its parent has to spare.
    pub fn grow(self) -> Self {
        self.styled(|node, _| node.layout.grow = 1.0)
    }

    /// Has a row go on in another line when it is full.
    pub fn wrap(self) -> Self {
        self.styled(|node, _| node.layout.wraps = true)
    }

    /// Puts the lines of a text, or what is in a row or a column, to the left, the middle or the right.
    pub fn align(self, side: Align) -> Self {
        self.styled(|Node { layout, .. }, _| {
            *if layout.is_row { &mut layout.along } else { &mut layout.across } = side;
        })
    }

    /// Sets the space between what is in it.
    pub fn gap(self, gap: f32) -> Self {
        self.styled(|node, _| node.layout.gap = gap)
    }

    /// Sets the space inside its sides, and inside its top and bottom.
    pub fn padding(self, x: f32, y: f32) -> Self {
        self.styled(|node, _| node.layout.padding = vec2(x, y))
    }

    /// Puts a panel's backdrop behind it.
    pub fn framed(self) -> Self {
        self.styled(|node, theme| {
            (node.paint.fill, node.layout.scrolls) = (Some(theme.panel), true);
            node.layout.padding = Vec2::new(1.5, 1.0) * theme.gap;
        })
    }

    /// Sets the colour behind it.
    pub fn fill(self, color: Color) -> Self {
        self.styled(|node, _| node.paint.fill = Some(color))
    }

    /// Sets the colour of its text, and of all the text inside it.
    pub fn color(self, color: Color) -> Self {
        self.throughout(|node| node.paint.ink = color)
    }

    /// Makes that text fainter.
    pub fn faint(self) -> Self {
        let ink = self.theme().faint_ink();
        self.color(ink)
    }

    /// Sets the size of that text.
    pub fn text_size(self, size: f32) -> Self {
        self.throughout(|node| node.paint.font.size = size)
    }

    /// Makes that text bold.
    pub fn bold(self) -> Self {
        self.throughout(|node| node.paint.font.bold = true)
    }

    /// Keeps that text to one line, which is cut short if it does not fit.
    pub fn one_line(self) -> Self {
        self.throughout(|node| {
            if node.role == Role::Text {
                (node.layout.is_one_line, node.layout.min_width) = (true, Some(0.0));
            }
        })
    }

    /// Has a [`list`](Self::list) stay at its end as it grows, unless the player has scrolled away.
    ///
    /// # Panics
    /// If it is not a list.
    #[track_caller]
    pub fn follow_end(self) -> Self {
        assert!(matches!(self.role(), Role::List { .. }), "only a list can follow its end");
        self.styled(|node, _| node.role = Role::List { follows_end: true })
    }

    /// Gives it a line of help, which shows under the mouse, a held finger or the focus.
    pub fn tooltip(self, text: impl Into<String>) -> Self {
        self.ui.draft.borrow_mut().tree.nodes[self.control].tooltip = text.into();
        self
    }

    /// Dims it and all that is inside it, and keeps them from being used.
    pub fn disabled(self, is_disabled: bool) -> Self {
        self.styled(|node, _| node.is_disabled = is_disabled)
    }

    /// Moves the focus to it, or to the first control inside it. Call this once, and not in every frame.
    pub fn focus(self) -> Self {
        let mut draft = self.ui.draft.borrow_mut();
        draft.wanted_focus = Some(Some(draft.tree.nodes[self.control].id));
        drop(draft);
        self
    }

    pub(crate) fn styled(self, change: impl FnOnce(&mut Node, &Theme)) -> Self {
        let mut draft = self.ui.draft.borrow_mut();
        let tree = &mut draft.tree;
        change(&mut tree.nodes[self.node], &tree.theme);
        drop(draft);
        self
    }

    fn throughout(self, change: impl Fn(&mut Node)) -> Self {
        let mut draft = self.ui.draft.borrow_mut();
        let inside: Vec<_> = draft.tree.descendants(self.node).collect();
        inside.into_iter().for_each(|at| change(&mut draft.tree.nodes[at]));
        drop(draft);
        self
    }

    pub(crate) fn theme(&self) -> Theme {
        self.ui.draft.borrow().tree.theme
    }

    pub(crate) fn role(&self) -> Role {
        self.ui.draft.borrow().tree.nodes[self.control].role.clone()
    }
}

/// What the player has done to it since the last frame.
impl Widget<'_> {
    /// Whether it was clicked, tapped, or worked by a key or a gamepad.
    pub fn pressed(&self) -> bool {
        self.acts().contains(&Act::Pressed)
    }

    /// Whether a toggle, slider, choice or text field has changed its value.
    pub fn changed(&self) -> bool {
        let draft = self.ui.draft.borrow();
        let changes = |at: usize| {
            let node = &draft.tree.nodes[at];
            draft.acts.iter().filter(|(id, _)| *id == node.id).any(|(_, act)| match act {
                Act::Pressed => {
                    matches!(node.role, Role::Toggle(_) | Role::Choice(_) | Role::Tab(_))
                }
                act => matches!(act, Act::Slid(_) | Act::Edited(_)),
            })
        };
        !draft.acts.is_empty() && draft.tree.descendants(self.node).any(changes)
    }

    /// Whether Enter was pressed in a text field.
    pub fn submitted(&self) -> bool {
        self.acts().contains(&Act::Submitted)
    }

    /// Whether the player wants a dialog closed: by Esc, a gamepad's east button, or a press beside it.
    pub fn dismissed(&self) -> bool {
        self.acts().contains(&Act::Dismissed)
    }

    /// What a [`listener`](Self::listener) has heard.
    pub fn heard(&self) -> Option<Button> {
        self.acts()
            .into_iter()
            .find_map(|act| if let Act::Heard(it) = act { Some(it) } else { None })
    }

    /// The numbers of the [`slot`](Self::slot) that something was moved from, and of the one inside
    /// this widget that it was moved to. Ask after adding the slots.
    pub fn dropped(&self) -> Option<(usize, usize)> {
        let draft = self.ui.draft.borrow();
        draft.acts.iter().find_map(|(id, act)| {
            let &Act::Dropped(from) = act else { return None };
            let mut inside = draft.tree.descendants(self.node).map(|at| &draft.tree.nodes[at]);
            match inside.find(|node| node.id == *id)?.role {
                Role::Slot { number, .. } => Some((from, number)),
                _ => None,
            }
        })
    }

    /// Whether it has the focus, or something inside it has.
    pub fn has_focus(&self) -> bool {
        let draft = self.ui.draft.borrow();
        let focus = draft.wanted_focus.unwrap_or(draft.focus);
        draft.tree.descendants(self.control).any(|at| Some(draft.tree.nodes[at].id) == focus)
    }

    pub(crate) fn acts(&self) -> Vec<Act> {
        let draft = self.ui.draft.borrow();
        let id = draft.tree.nodes[self.control].id;
        let is_off =
            || draft.tree.ancestors(self.control).any(|at| draft.tree.nodes[at].is_disabled);
        let own = draft.acts.iter().filter(|(to, _)| *to == id && !is_off());
        own.map(|(_, act)| act.clone()).collect()
    }
}
