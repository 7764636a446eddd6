//! Where each node is on the screen, once it is laid out, pinned and scrolled.

use super::layout::lay_out;
use crate::{Geometry, Interface, Place, Role, Tree, WidgetId};
use std::collections::BTreeMap;
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Rect, Ruler};

/// Left round the focus when it is scrolled to, in logical pixels.
const REVEAL_MARGIN: f32 = 8.0;

/// How far down a node is scrolled, and how far it can be.
#[derive(Clone, Copy, Default)]
pub(super) struct Scroll {
    pub offset: f32,
    pub most: f32,
}

#[derive(Default)]
pub(super) struct Placement {
    /// The revision and the viewport that were laid out.
    laid_out: (u64, Vec2),
    pub layouts: u64,
    boxes: Vec<Rect>,
    indices: BTreeMap<WidgetId, usize>,
    pub scrolls: BTreeMap<WidgetId, Scroll>,
    /// Each node's rectangle, and the part of the screen in which it may show.
    pub rects: Vec<Rect>,
    pub clips: Vec<Rect>,
    revealed: Option<WidgetId>,
}

impl Placement {
    pub fn update(&mut self, interface: &Interface, ruler: &mut dyn Ruler, viewport: Vec2) {
        let (tree, wanted) = (interface.tree(), (interface.revision(), viewport));
        if std::mem::replace(&mut self.laid_out, wanted) != wanted {
            (self.boxes, self.layouts) = (lay_out(tree, ruler, viewport), self.layouts + 1);
            self.indices = tree.nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
            self.fit_scrolls(tree);
        }
        self.place(interface);
        let focus = interface.focused().map(|node| node.id).filter(|_| interface.shows_focus());
        if let Some(focus) = focus.filter(|_| self.revealed != focus) {
            self.reveal(interface, focus);
        }
        self.revealed = focus;
    }

    fn fit_scrolls(&mut self, tree: &Tree) {
        let old = std::mem::take(&mut self.scrolls);
        for (at, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.layout.scrolls) {
            let bottom = node.children.iter().map(|&it| self.boxes[it].max.y).fold(0.0, f32::max);
            let excess = bottom + node.layout.padding.y - self.boxes[at].size().y;
            let most = if excess > 0.5 { excess } else { 0.0 };
            let before = old.get(&node.id).copied().unwrap_or_default();
            let follows =
                node.role == Role::List { follows_end: true } && before.offset >= before.most;
            let offset = if follows { most } else { before.offset.min(most) };
            self.scrolls.insert(node.id, Scroll { offset, most });
        }
    }

    pub fn place(&mut self, interface: &Interface) {
        let (tree, screen) = (interface.tree(), Rect::new(Vec2::ZERO, self.laid_out.1));
        self.rects.clone_from(&self.boxes);
        self.clips = vec![screen; self.boxes.len()];
        for layer in &tree.layers {
            let Place::Pinned(pin) = layer.place else { continue };
            let size = self.boxes[layer.root].size();
            match interface.pins()[pin] {
                Some(foot) => {
                    self.rects[layer.root] = Rect::new(foot - size * vec2(0.5, 1.0), size)
                }
                None => self.clips[layer.root] = Rect::default(),
            }
        }
        for (at, node) in tree.nodes.iter().enumerate() {
            let Some(parent) = node.parent else { continue };
            let (outer, scroll) = (self.rects[parent], self.scrolls.get(&tree.nodes[parent].id));
            let corner =
                outer.min + self.boxes[at].min - Vec2::Y * scroll.map_or(0.0, |it| it.offset);
            self.rects[at] = Rect::new(corner, self.boxes[at].size());
            self.clips[at] =
                scroll.map_or(self.clips[parent], |_| self.clips[parent].within(outer));
        }
    }

    /// Scrolls each node round `id` just far enough to show it.
    fn reveal(&mut self, interface: &Interface, id: WidgetId) {
        let (tree, at) = (interface.tree(), self.indices[&id]);
        for outer in tree.ancestors(at).skip(1) {
            let (inner, window) =
                (self.rects[at].grown(Vec2::splat(REVEAL_MARGIN)), self.rects[outer]);
            let by = (inner.max.y - window.max.y).max(0.0).min(inner.min.y - window.min.y);
            if self.scroll(tree.nodes[outer].id, by) {
                self.place(interface);
            }
        }
    }

    /// The frontmost node under a point that takes the pointer, as any does while it can be scrolled.
    pub fn hit(&self, tree: &Tree, point: Vec2) -> Option<usize> {
        let is_hit = |&at: &usize| {
            let overflows = || self.scrolls.get(&tree.nodes[at].id).is_some_and(|it| it.most > 0.0);
            (tree.nodes[at].takes_pointer || overflows())
                && self.rects[at].within(self.clips[at]).contains(point)
        };
        tree.layers
            .iter()
            .rev()
            .find_map(|layer| tree.descendants(layer.root).filter(is_hit).last())
    }
}

impl Geometry for Placement {
    fn rect(&self, id: WidgetId) -> Option<Rect> {
        Some(self.rects[*self.indices.get(&id)?])
    }

    fn scroll(&mut self, id: WidgetId, pixels: f32) -> bool {
        self.scrolls.get_mut(&id).is_some_and(|scroll| {
            let offset = (scroll.offset + pixels).clamp(0.0, scroll.most);
            std::mem::replace(&mut scroll.offset, offset) != offset
        })
    }
}
