//! Where on the screen widgets can start.

use crate::draft::Draft;
use crate::{Align, Layout, Place, Role, Widget};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;
use std::rc::Rc;
use tickwind_math::{DVec3, Vec2};
use tickwind_view::Anchor;

/// The width of a dialog, in logical pixels, where the screen has room for it.
const DIALOG_WIDTH: f32 = 420.0;
/// A panel needs this many logical pixels to stand between the touch controls.
const LEAST_BETWEEN_CORNERS: f32 = 240.0;
const SIDES: [Align; 3] = [Align::Start, Align::Center, Align::End];

/// The screen of one frame, on which to put panels and dialogs. What is not described again in the
/// next frame goes.
#[derive(Clone)]
pub struct Ui<'a> {
    pub(crate) draft: Rc<RefCell<Draft>>,
    pub(crate) frame: PhantomData<&'a ()>,
}

impl<'a> Ui<'a> {
    /// A column on a backdrop, at a corner, a side or the middle of the screen. Those at one anchor
    /// are stacked, and none overlaps another: when room is short they shrink, and then scroll.
    #[track_caller]
    pub fn panel(&self, anchor: Anchor) -> Widget<'a> {
        self.column(anchor).framed()
    }

    /// The same with no backdrop.
    #[track_caller]
    pub fn column(&self, anchor: Anchor) -> Widget<'a> {
        let cell = self.draft.borrow_mut().cells()[anchor as usize];
        self.widget(cell).column().styled(|node, _| {
            (node.layout.min_width, node.layout.min_height) = (Some(0.0), Some(0.0));
        })
    }

    /// A column that stands on a point of the world, and is hidden while that is behind the camera.
    #[track_caller]
    pub fn follow(&self, point: DVec3) -> Widget<'a> {
        let mut draft = self.draft.borrow_mut();
        let layout =
            Layout { across: Align::Center, gap: draft.tree.theme.gap, ..Layout::default() };
        let place = Place::Pinned(draft.points.len());
        draft.points.push(point);
        self.widget(draft.add_layer(Location::caller(), place, layout))
    }

    /// A panel in the middle, over all others. The game still gets the player's input.
    #[track_caller]
    pub fn notice(&self) -> Widget<'a> {
        self.centred(Place::Cover).column().framed().styled(|node, theme| {
            (node.paint.fill, node.layout.padding) =
                (Some(theme.dialog), Vec2::splat(2.0 * theme.gap));
        })
    }

    /// A dialog. While it is described, the mouse is free, and neither the game nor any widget behind
    /// it gets input. Ask [`dismissed`](Widget::dismissed) for when to stop.
    #[track_caller]
    pub fn dialog(&self, title: &str) -> Widget<'a> {
        let scrim = self.centred(Place::Modal).styled(|node, theme| {
            (node.paint.fill, node.paint.radius) = (Some(theme.scrim), 0.0);
            node.takes_pointer = true;
        });
        let dialog = scrim.add((), Role::Dialog, title).framed().width(DIALOG_WIDTH);
        let dialog = dialog.styled(|node, theme| {
            (node.paint.fill, node.takes_pointer) = (Some(theme.dialog), true);
            (node.layout.padding, node.layout.gap) = (Vec2::splat(2.0 * theme.gap), theme.gap);
        });
        dialog.heading(title);
        dialog
    }

    /// Takes the focus from whichever widget has it, which gives the keys back to the game.
    pub fn clear_focus(&self) {
        self.draft.borrow_mut().wanted_focus = Some(None);
    }

    #[track_caller]
    fn centred(&self, place: Place) -> Widget<'a> {
        let mut draft = self.draft.borrow_mut();
        // So that the screen's own layer is behind this one.
        draft.cells();
        let (padding, middle) = (Vec2::splat(draft.tree.theme.gap), Align::Center);
        let layout = Layout { padding, along: middle, across: middle, ..Layout::default() };
        self.widget(draft.add_layer(Location::caller(), place, layout))
    }

    fn widget(&self, node: usize) -> Widget<'a> {
        Widget { ui: self.clone(), node, control: node }
    }
}

impl Draft {
    /// The screen is three bands, one above another, of three cells each.
    fn cells(&mut self) -> [usize; 9] {
        if let Some(cells) = self.cells {
            return cells;
        }
        let gap = self.tree.theme.gap;
        let shrinking =
            Layout { gap, min_width: Some(0.0), min_height: Some(0.0), ..Layout::default() };
        let screen =
            self.add_layer((), Place::Cover, Layout { padding: Vec2::splat(gap), ..shrinking });
        let mut cells = [0; 9];
        for (row, along) in SIDES.into_iter().enumerate() {
            let band = self.add(Some(screen), row, Role::Group, "");
            let grow = if along == Align::Center { 0.0 } else { 1.0 };
            self.tree.nodes[band].layout = Layout { is_row: true, grow, ..shrinking };
            for (column, across) in SIDES.into_iter().enumerate() {
                let cell = self.add(Some(band), column, Role::Group, "");
                self.tree.nodes[cell].layout = Layout { along, across, grow: 1.0, ..shrinking };
                cells[3 * row + column] = cell;
            }
        }
        *self.cells.insert(cells)
    }

    /// Keeps this much of each bottom corner clear. What is at the bottom's middle goes between
    /// them, or above them if the screen is too narrow for that.
    pub(crate) fn reserve_corners(&mut self, cells: &[usize; 9], corners: [Vec2; 2], width: f32) {
        let [left, right] = corners.map(|size| (size - self.tree.theme.gap).max(Vec2::ZERO));
        let (most, [.., left_cell, middle_cell, right_cell]) = (left.max(right), *cells);
        if most == Vec2::ZERO {
            return;
        }
        let has_middle = !self.tree.nodes[middle_cell].children.is_empty();
        let is_lifted = has_middle && width - 2.0 * most.x < LEAST_BETWEEN_CORNERS;
        for (cell, size) in [(left_cell, left), (middle_cell, most), (right_cell, right)] {
            let is_needed = match is_lifted {
                true => !self.tree.nodes[cell].children.is_empty(),
                false => cell != middle_cell,
            };
            if is_needed {
                let (spacer, height) = (self.add(Some(cell), (), Role::Group, ""), Some(size.y));
                self.tree.nodes[spacer].layout =
                    Layout { height, is_rigid: true, ..Layout::default() };
            }
            if cell != middle_cell && !is_lifted {
                self.tree.nodes[cell].layout.min_width =
                    Some(if has_middle { most.x } else { size.x });
            }
        }
        if let Some(band) = self.tree.nodes[left_cell].parent {
            self.tree.nodes[band].layout.min_height = Some(most.y);
        }
    }

    /// Shares each band out among those of its cells that are in use.
    pub(crate) fn share_bands(&mut self, cells: &[usize; 9]) {
        for (row, band) in cells.as_chunks::<3>().0.iter().enumerate() {
            let [left, middle, right] = band.map(|cell| !self.tree.nodes[cell].children.is_empty());
            // The top and the bottom band stay, to hold the others in their places.
            if let Some(whole) = self.tree.nodes[band[0]].parent.filter(|_| row == 1) {
                self.tree.nodes[whole].layout.is_hidden = !(left || middle || right);
            }
            // The middle is centred only between equal sides.
            let is_in_thirds = middle && (left || right);
            for (&cell, is_used) in band.iter().zip([left, middle, right]) {
                let layout = &mut self.tree.nodes[cell].layout;
                (layout.starts_empty, layout.is_hidden) = (is_in_thirds, !is_used && !is_in_thirds);
            }
        }
    }
}
