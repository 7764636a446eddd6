//! One frame's widgets, as plain data.

use crate::Theme;
use tickwind_math::Vec2;
use tickwind_view::{Color, Font, Picture};

/// What a node is known by from frame to frame. It has 52 bits, so a JavaScript number holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WidgetId(pub u64);

/// All the widgets of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tree {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    /// From back to front.
    pub layers: Vec<Layer>,
    /// What the nodes were made with.
    pub theme: Theme,
}

/// A node with no parent, and all under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Its place among the nodes.
    pub root: usize,
    /// Where it is shown.
    pub place: Place,
}

/// Where a [`Layer`] is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// At its own size, standing on the [pin](crate::Interface::pins) with this number.
    Pinned(usize),
    /// Over the whole screen.
    Cover,
    /// The same, and nothing behind it can be used.
    Modal,
}

/// A box, with what it shows and does. A widget such as a toggle is a few of them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// No other in its tree has the same.
    pub id: WidgetId,
    /// Its place among the nodes.
    pub parent: Option<usize>,
    /// Their places among the nodes.
    pub children: Vec<usize>,
    /// What it is.
    pub role: Role,
    /// What a text says, or what anything else is called. It is never markup.
    pub label: String,
    /// Empty if it has none.
    pub tooltip: String,
    /// Whether it is dimmed, and cannot be used.
    pub is_disabled: bool,
    /// Whether a click or a touch on it is kept from the game.
    pub takes_pointer: bool,
    /// Whether the focus can come to it.
    pub is_focusable: bool,
    /// How it is sized, and how it places its children.
    pub layout: Layout,
    /// How it is drawn.
    pub paint: Paint,
}

/// What a [`Node`] is, and how it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// It only holds others, or shows a colour.
    Group,
    /// The frame of a dialog.
    Dialog,
    /// A list that scrolls.
    List {
        /// Whether it stays at its end as it grows, unless the player has scrolled away.
        follows_end: bool,
    },
    /// It shows its label.
    Text,
    /// It shows a picture, as large as fits.
    Image(Picture),
    /// A button.
    Button {
        /// Whether it is the one that is most likely wanted.
        is_primary: bool,
    },
    /// One option of a choice, and whether it is chosen.
    Choice(bool),
    /// One of some tabs, and whether it is open.
    Tab(bool),
    /// A toggle, and whether it is on.
    Toggle(bool),
    /// The track of a slider.
    Slider(Slider),
    /// A line of text to edit.
    Field {
        /// What it holds.
        text: String,
        /// Shown while that is nothing.
        hint: String,
        /// The most characters that it takes.
        max_chars: usize,
    },
    /// A progress bar, from 0 to 1.
    Progress(f32),
    /// A cell of a grid.
    Slot {
        /// What the game knows it by.
        number: usize,
        /// Whether it holds something to drag.
        is_filled: bool,
    },
    /// It takes the next key or button that is pressed, whichever that is.
    Listener,
}

impl Role {
    /// Whether a player can do something to it.
    pub fn is_control(&self) -> bool {
        use Role::{Dialog, Group, Image, List, Progress, Text};
        !matches!(self, Group | Dialog | List { .. } | Text | Image(_) | Progress(_))
    }

    /// Whether it is a text field.
    pub fn is_field(&self) -> bool {
        matches!(self, Self::Field { .. })
    }
}

/// A number between two others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    /// Where it stands.
    pub value: f32,
    /// The least and the greatest.
    pub range: [f32; 2],
    /// It moves by whole numbers of this.
    pub step: f32,
}

impl Slider {
    /// The diameter of the knob, in logical pixels. Its centre keeps half of that from each end.
    pub const KNOB: f32 = 20.0;

    /// How far along it stands, from 0 to 1.
    pub fn share(self) -> f32 {
        let share = (self.value - self.range[0]) / (self.range[1] - self.range[0]);
        if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The value under a pointer that is `x` pixels along a track of this `width`.
    pub fn value_at(self, x: f32, width: f32) -> f32 {
        let share = (x - Self::KNOB / 2.0) / (width - Self::KNOB).max(1.0);
        self.range[0] + share * (self.range[1] - self.range[0])
    }

    /// The nearest value that it can have.
    pub(crate) fn snap(self, value: f32) -> f32 {
        let [least, most] = self.range;
        let stepped = least + ((value - least) / self.step).round() * self.step;
        // A step such as 0.05 is not exact, and would otherwise give 0.15000001.
        let tidy = format!("{stepped:.5e}").parse().unwrap_or(stepped);
        if stepped.is_finite() { tidy } else { value }.max(least).min(most)
    }
}

/// Where children go along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// Across the axis they fill it, and along it they start at its start.
    #[default]
    Stretch,
    /// The left, or the top.
    Start,
    /// The middle.
    Center,
    /// The right, or the bottom.
    End,
}

/// A part of CSS's flexbox, in logical pixels. A box with a width shrinks to fit its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// Whether children go from left to right, and not downwards.
    pub is_row: bool,
    /// Whether those that do not fit start another line.
    pub wraps: bool,
    /// Whether it scrolls when they are too tall.
    pub scrolls: bool,
    /// Whether a text keeps to one line, and is cut short.
    pub is_one_line: bool,
    /// Whether it takes no room and is not shown.
    pub is_hidden: bool,
    /// Where children go along its axis.
    pub along: Align,
    /// Where they go across it. For a text, where its lines go.
    pub across: Align,
    /// Between children.
    pub gap: f32,
    /// Inside its left and right, and its top and bottom.
    pub padding: Vec2,
    /// `None` follows the contents.
    pub width: Option<f32>,
    /// The same.
    pub height: Option<f32>,
    /// `None` keeps it from shrinking below its contents.
    pub min_width: Option<f32>,
    /// The same.
    pub min_height: Option<f32>,
    /// `None` is no limit.
    pub max_width: Option<f32>,
    /// The same.
    pub max_height: Option<f32>,
    /// Its share of the room that its parent has to spare.
    pub grow: f32,
    /// Whether it grows from nothing, and not from the size of its contents.
    pub starts_empty: bool,
    /// Whether it keeps its size when its parent is short of room.
    pub is_rigid: bool,
}

/// How a [`Node`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// Behind it.
    pub fill: Option<Color>,
    /// Of the corners of that, in logical pixels.
    pub radius: f32,
    /// Of its text.
    pub ink: Color,
    /// Of its text.
    pub font: Font,
    /// Whether its text has a shadow, since nothing behind it has a fill.
    pub has_shadow: bool,
}

impl Tree {
    /// The place of the node with this id.
    pub fn index_of(&self, id: WidgetId) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }

    /// A node, its parent, and so on up.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&at| self.nodes[at].parent)
    }

    /// A node and all that is shown under it, in the order of reading and of drawing.
    pub fn descendants(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        let mut pending = vec![node];
        std::iter::from_fn(move || {
            let next = std::iter::from_fn(|| pending.pop())
                .find(|&at| !self.nodes[at].layout.is_hidden)?;
            pending.extend(self.nodes[next].children.iter().rev());
            Some(next)
        })
    }

    /// The root of the dialog that is in front.
    pub fn modal(&self) -> Option<usize> {
        self.layers.last().filter(|layer| layer.place == Place::Modal).map(|layer| layer.root)
    }
}
