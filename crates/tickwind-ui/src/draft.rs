//! The tree of the frame that is being described.

use crate::{Act, Layer, Layout, Node, Paint, Role, Theme, Tree, WidgetId};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use tickwind_math::{DVec3, Vec2};
use tickwind_view::Font;

#[derive(Default)]
pub(crate) struct Draft {
    pub tree: Tree,
    /// How many nodes have had each hash, so that alike siblings are told apart by their order.
    uses: BTreeMap<u64, u32>,
    /// The column at each anchor of the screen, once any is used.
    pub cells: Option<[usize; 9]>,
    pub points: Vec<DVec3>,
    /// What the player has done since the last frame.
    pub acts: Vec<(WidgetId, Act)>,
    /// What the frame after that will be given. See [`Draft::queue`].
    pub deferred: Vec<(WidgetId, Act)>,
    /// Where this frame has put the focus, if it has moved it.
    pub wanted_focus: Option<Option<WidgetId>>,
    pub focus: Option<WidgetId>,
    pub carried: Option<WidgetId>,
    /// Which of each set of tabs is open.
    pub open_tabs: BTreeMap<WidgetId, usize>,
}

impl Draft {
    /// Adds a node. Its id follows from its parent's and from `key`.
    pub fn add(&mut self, parent: Option<usize>, key: impl Hash, role: Role, label: &str) -> usize {
        let Tree { nodes, theme, .. } = &mut self.tree;
        let mut hasher = DefaultHasher::new();
        (parent.map(|at| nodes[at].id), key, std::mem::discriminant(&role)).hash(&mut hasher);
        let uses = self.uses.entry(hasher.finish()).or_default();
        *uses += 1;
        uses.hash(&mut hasher);

        let index = nodes.len();
        parent.into_iter().for_each(|parent| nodes[parent].children.push(index));
        let font = Font { size: theme.text_size, bold: false };
        let (ink, font) =
            parent.map_or((theme.ink, font), |at| (nodes[at].paint.ink, nodes[at].paint.font));
        nodes.push(Node {
            id: WidgetId(hasher.finish() >> 12),
            parent,
            children: Vec::new(),
            role,
            label: label.into(),
            tooltip: String::new(),
            is_disabled: false,
            takes_pointer: false,
            is_focusable: false,
            layout: Layout::default(),
            paint: Paint { fill: None, radius: theme.radius, ink, font, has_shadow: true },
        });
        index
    }

    pub fn add_layer(&mut self, key: impl Hash, place: crate::Place, layout: Layout) -> usize {
        let root = self.add(None, key, Role::Group, "");
        self.tree.nodes[root].layout = layout;
        self.tree.layers.push(Layer { root, place });
        root
    }

    /// A press may take away the widget that was changed just before it, as one on a tab does. So it
    /// waits until a frame has read that change.
    pub fn queue(&mut self, id: WidgetId, act: Act) {
        let is_change = |act: &Act| matches!(act, Act::Edited(_) | Act::Slid(_));
        let follows_a_change = self.acts.iter().any(|(other, act)| *other != id && is_change(act));
        let waits = follows_a_change && matches!(act, Act::Pressed | Act::Dismissed);
        if waits { &mut self.deferred } else { &mut self.acts }.push((id, act));
    }

    /// Gives the finished tree, and starts the next.
    pub fn take(&mut self, reserved: [Vec2; 2], viewport: Vec2) -> Tree {
        if let Some(cells) = self.cells.take() {
            self.reserve_corners(&cells, reserved, viewport.x);
            self.share_bands(&cells);
        }
        let theme: Theme = self.tree.theme;
        let mut tree = std::mem::replace(&mut self.tree, Tree { theme, ..Tree::default() });
        tree.layers.sort_by_key(|layer| layer.place);
        inherit(&mut tree.nodes);
        find_controls(&mut tree.nodes);
        self.uses.clear();
        self.acts = std::mem::take(&mut self.deferred);
        tree
    }
}

/// Hands down what follows from a node's ancestors.
fn inherit(nodes: &mut [Node]) {
    for at in 0..nodes.len() {
        let Some(parent) = nodes[at].parent.map(|parent| &nodes[parent]) else { continue };
        let (is_disabled, has_shadow) =
            (parent.is_disabled, parent.paint.has_shadow && parent.paint.fill.is_none());
        if nodes[at].role.is_control() && nodes[at].tooltip.is_empty() {
            let mut outer = std::iter::successors(nodes[at].parent, |&outer| nodes[outer].parent);
            let help = outer.find(|&outer| !nodes[outer].tooltip.is_empty());
            nodes[at].tooltip = help.map(|outer| nodes[outer].tooltip.clone()).unwrap_or_default();
        }
        nodes[at].is_disabled |= is_disabled;
        nodes[at].paint.has_shadow = has_shadow;
    }
}

/// A panel that only shows something lets the pointer through. A list with no controls takes the
/// focus itself, so that keys can scroll it.
fn find_controls(nodes: &mut [Node]) {
    let mut holds_control = vec![false; nodes.len()];
    for (at, node) in nodes.iter_mut().enumerate().rev() {
        let is_list = matches!(node.role, Role::List { .. });
        let is_used = node.role.is_control() || (is_list && !holds_control[at]);
        node.is_focusable = is_used && !node.is_disabled;
        node.takes_pointer |= is_used
            || is_list
            || !node.tooltip.is_empty()
            || (holds_control[at] && node.paint.fill.is_some());
        if let Some(parent) = node.parent {
            holds_control[parent] |= is_used || holds_control[at];
        }
    }
}
