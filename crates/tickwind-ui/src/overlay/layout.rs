//! Flexbox, by taffy, so that a window places widgets as a browser does.

use crate::{Align, Layer, Layout, Node, Place, Role, Tree};
use taffy::prelude::{auto, length, percent};
use taffy::{
    AlignItems, AvailableSpace, Display, FlexDirection, FlexWrap, JustifyContent, NodeId, Overflow,
    Point, Size, Style, TaffyTree, compute_leaf_layout,
};
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Rect, Ruler};

/// Each node's box, from its parent's top left corner, before any scrolling.
pub(super) fn lay_out(tree: &Tree, ruler: &mut dyn Ruler, viewport: Vec2) -> Vec<Rect> {
    const OWN: &str = "taffy is given only its own nodes";
    let mut taffy = TaffyTree::<usize>::with_capacity(tree.nodes.len());
    // The renderer rounds to its own pixels.
    taffy.disable_rounding();
    let mut ids: Vec<NodeId> = Vec::new();
    for (at, node) in tree.nodes.iter().enumerate() {
        let mut style = style_of(&node.layout);
        let is_pinned = |layer: &Layer| layer.root == at && matches!(layer.place, Place::Pinned(_));
        if node.parent.is_none() && !tree.layers.iter().any(is_pinned) {
            style.size = Size { width: length(viewport.x), height: length(viewport.y) };
        }
        ids.push(taffy.new_leaf_with_context(style, at).expect(OWN));
        node.parent.inspect(|&parent| taffy.add_child(ids[parent], ids[at]).expect(OWN));
    }
    let room = Size { width: viewport.x, height: viewport.y }.map(AvailableSpace::Definite);
    for layer in &tree.layers {
        let laid =
            taffy.compute_layout_with_measure(ids[layer.root], room, |inputs, _, at, style| {
                let node = at.map(|at| &tree.nodes[*at]);
                let measure = |_, room: Size<AvailableSpace>| {
                    let size = node.map_or(Vec2::ZERO, |node| measure(node, room.width, ruler));
                    Size { width: size.x, height: size.y }
                };
                compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
            });
        laid.expect(OWN);
    }
    let rect = |id: NodeId| {
        let laid = taffy.layout(id).expect(OWN);
        Rect::new(vec2(laid.location.x, laid.location.y), vec2(laid.size.width, laid.size.height))
    };
    ids.into_iter().map(rect).collect()
}

/// A text may break anywhere if it must, so its least width is about a letter's.
fn measure(node: &Node, width: AvailableSpace, ruler: &mut dyn Ruler) -> Vec2 {
    if node.role != Role::Text {
        return Vec2::ZERO;
    }
    let (text, font) = (&node.label, node.paint.font);
    let whole = ruler.size(text, font, f32::INFINITY);
    match width {
        AvailableSpace::MaxContent => whole,
        AvailableSpace::MinContent => whole.with_x(whole.x.min(font.size)),
        AvailableSpace::Definite(width) if node.layout.is_one_line || whole.x <= width + 0.01 => {
            whole.with_x(whole.x.min(width))
        }
        AvailableSpace::Definite(width) => ruler.size(text, font, width).with_x(width),
    }
}

fn style_of(layout: &Layout) -> Style {
    let overflow =
        if layout.scrolls || layout.is_one_line { Overflow::Hidden } else { Overflow::Visible };
    let [x, y] = [layout.padding.x, layout.padding.y].map(length);
    Style {
        display: if layout.is_hidden { Display::None } else { Display::Flex },
        flex_direction: if layout.is_row { FlexDirection::Row } else { FlexDirection::Column },
        flex_wrap: if layout.wraps { FlexWrap::Wrap } else { FlexWrap::NoWrap },
        overflow: Point { x: overflow, y: overflow },
        justify_content: match layout.along {
            Align::Stretch | Align::Start => JustifyContent::START,
            Align::Center => JustifyContent::SAFE_CENTER,
            Align::End => JustifyContent::SAFE_END,
        },
        align_items: match layout.across {
            Align::Stretch => AlignItems::STRETCH,
            Align::Start => AlignItems::START,
            Align::Center => AlignItems::CENTER,
            Align::End => AlignItems::END,
        },
        gap: length(layout.gap),
        padding: taffy::Rect { left: x, right: x, top: y, bottom: y },
        size: Size { width: layout.width, height: layout.height }
            .map(|it| it.map_or(auto(), length)),
        min_size: Size { width: layout.min_width, height: layout.min_height }
            .map(|it| it.map_or(auto(), length)),
        max_size: Size {
            width: layout.max_width.map_or(percent(1.0), length),
            height: layout.max_height.map_or(auto(), length),
        },
        flex_grow: layout.grow,
        flex_shrink: f32::from(!layout.is_rigid),
        flex_basis: if layout.starts_empty { length(0.0) } else { auto() },
        ..Style::default()
    }
}
