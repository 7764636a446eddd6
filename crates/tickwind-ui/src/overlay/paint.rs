//! Turns placed nodes into the HUD's panels, text and pictures.

use super::Overlay;
use super::editor::Editor;
use super::pointer::TOOLTIP_DELAY;
use crate::{Align, Interface, Node, Role, Theme};
use std::ops::Range;
use tickwind_math::{Vec2, vec2};
use tickwind_view::{Anchor, Color, Grapheme, Hud, HudItem, Panel, Rect, Ruler, Text};

/// These are in logical pixels.
const FOCUS_RING: f32 = 2.0;
const CARET_WIDTH: f32 = 1.5;
const SCROLL_BAR: Vec2 = vec2(4.0, 24.0);
const TOOLTIP_WIDTH: f32 = 260.0;
/// The opacity of what is disabled, and of the ink over what is under the pointer and what is pressed.
const DIMMED: f32 = 0.45;
const HOVER: [f32; 2] = [0.1, 0.2];
const BLINK_SECONDS: f32 = 1.0;

/// Adds to a HUD, and changes its clip only when it must.
struct Brush<'a> {
    hud: &'a mut Hud,
    ruler: &'a mut dyn Ruler,
    theme: &'a Theme,
    clip: Option<Rect>,
}

impl Overlay {
    /// Gives where the caret is.
    pub(super) fn paint(
        &mut self,
        interface: &Interface,
        ruler: &mut dyn Ruler,
        hud: &mut Hud,
        viewport: Vec2,
    ) -> Option<Rect> {
        let (tree, Self { placement, pointer, editor, .. }) = (interface.tree(), self);
        let brush = &mut Brush { hud, ruler, theme: &tree.theme, clip: None };
        let focus = interface.focused().filter(|_| interface.shows_focus()).map(|node| node.id);
        let mut caret = None;
        for layer in &tree.layers {
            let shown = |&at: &usize| !placement.rects[at].within(placement.clips[at]).is_empty();
            let nodes: Vec<_> = tree.descendants(layer.root).filter(shown).collect();
            for &at in &nodes {
                let (node, rect, clip) =
                    (&tree.nodes[at], placement.rects[at], placement.clips[at]);
                brush.node(node, rect, clip, editor.as_ref().is_some_and(|it| it.field == node.id));
                if let Some(editor) = editor.as_mut().filter(|it| it.field == node.id) {
                    caret = Some(brush.editor(node, rect, clip, editor));
                }
            }
            for at in nodes {
                let (node, rect) = (&tree.nodes[at], placement.rects[at]);
                let scroll = placement.scrolls.get(&node.id).filter(|scroll| scroll.most > 0.0);
                let is_lit = pointer.over == Some(node.id)
                    && node.is_focusable
                    && node.role.is_control()
                    && node.paint.fill.is_some();
                if scroll.is_some() || is_lit || focus == Some(node.id) {
                    brush.clip(Some(placement.clips[at]));
                }
                if let Some(scroll) = scroll {
                    brush.scroll_bar(rect, scroll.offset, scroll.most);
                }
                if is_lit {
                    let opacity = HOVER[usize::from(pointer.press.is_some())];
                    brush.panel(rect, node.paint.radius, 0.0, tree.theme.ink.with_alpha(opacity));
                }
                if focus == Some(node.id) {
                    brush.panel(rect, node.paint.radius, FOCUS_RING, tree.theme.ink);
                }
            }
        }

        let dragged = pointer.press.filter(|press| press.is_drag).zip(pointer.at);
        let dragged =
            dragged.and_then(|(press, at)| Some((tree.index_of(press.widget)?, at - press.from)));
        let is_filled =
            |slot: usize| matches!(tree.nodes[slot].role, Role::Slot { is_filled: true, .. });
        if let Some((slot, by)) = dragged.filter(|it| is_filled(it.0)) {
            for at in tree.descendants(slot) {
                let rect = Rect::new(placement.rects[at].min + by, placement.rects[at].size());
                brush.node(&tree.nodes[at], rect, Rect::new(Vec2::ZERO, viewport), false);
            }
        }
        brush.clip(None);
        let rested = pointer.over.filter(|_| pointer.rest > TOOLTIP_DELAY && dragged.is_none());
        let mut explained = [rested, focus].into_iter().filter_map(|id| tree.index_of(id?));
        if let Some(at) = explained.find(|&at| !tree.nodes[at].tooltip.is_empty()) {
            brush.tooltip(&tree.nodes[at].tooltip, placement.rects[at], viewport);
        }
        caret
    }
}

impl Brush<'_> {
    fn clip(&mut self, clip: Option<Rect>) {
        if std::mem::replace(&mut self.clip, clip) != clip {
            self.hud.add(HudItem::Clip(clip));
        }
    }

    fn panel(&mut self, rect: Rect, radius: f32, outline: f32, color: Color) {
        let mut panel = Panel::new(rect.size().x, rect.size().y).radius(radius).color(color);
        panel.outline = outline;
        self.hud.add(panel.pinned(Anchor::TopLeft, rect.min));
    }

    fn node(&mut self, node: &Node, rect: Rect, clip: Rect, is_edited: bool) {
        if let Some(fill) = node.paint.fill {
            self.clip(Some(clip));
            self.panel(rect, node.paint.radius, 0.0, dimmed(node, fill));
        }
        let inside = rect.grown(-node.layout.padding);
        match &node.role {
            Role::Text => {
                self.clip(Some(if node.layout.is_one_line { clip.within(inside) } else { clip }));
                let (pivot, x) = match node.layout.across {
                    Align::Center => (Anchor::Top, inside.center().x),
                    Align::End => (Anchor::TopRight, inside.max.x),
                    _ => (Anchor::TopLeft, inside.min.x),
                };
                // With some slack, so that what was measured to fit is not broken by rounding.
                let width =
                    if node.layout.is_one_line { f32::INFINITY } else { inside.size().x + 0.5 };
                self.hud.add(
                    text(node, &node.label).pinned(pivot, inside.min.with_x(x)).max_width(width),
                );
            }
            Role::Image(picture) => {
                let natural = vec2(picture.image().width as f32, picture.image().height as f32);
                let size = natural * (inside.size() / natural).min_element();
                self.clip(Some(clip));
                self.hud.add(HudItem::Picture(
                    picture.clone(),
                    Rect::new(inside.center() - size / 2.0, size),
                ));
            }
            Role::Field { text: held, hint, .. } if !is_edited => {
                let hint = text(node, hint).color(self.theme.faint_ink());
                let line = if held.is_empty() { hint } else { text(node, held) };
                self.clip(Some(clip.within(inside)));
                self.hud.add(line.pinned(Anchor::Left, inside.center().with_x(inside.min.x)));
            }
            _ => {}
        }
    }

    /// Draws the field that has the focus, scrolled to its caret, and gives where that is.
    fn editor(&mut self, node: &Node, rect: Rect, clip: Rect, editor: &mut Editor) -> Rect {
        let (mut line, inside) = (editor.text.clone(), rect.grown(-node.layout.padding));
        line.insert_str(editor.caret, &editor.composing);
        let composed = editor.caret..editor.caret + editor.composing.len();
        let graphemes = self.ruler.graphemes(&line, node.paint.font);
        editor.is_rtl = graphemes.first().is_some_and(|it| it.edges[0] > it.edges[1]);
        let before =
            graphemes.iter().rfind(|it| it.bytes.end <= composed.end).map(|it| it.edges[1]);
        let x = before.or(graphemes.first().map(|it| it.edges[0])).unwrap_or(0.0);
        let width = graphemes.iter().flat_map(|it| it.edges).fold(0.0, f32::max);
        let room = (inside.size().x - CARET_WIDTH).max(0.0);
        editor.shift = editor.shift.min(width - room).max(0.0).clamp(x - room, x);

        let height = node.paint.font.size * Text::LINE_HEIGHT;
        let origin = vec2(inside.min.x - editor.shift, inside.center().y - height / 2.0);
        let band = |[left, right]: [f32; 2], top: f32| Rect {
            min: origin + vec2(left, top),
            max: origin + vec2(right, height),
        };
        self.clip(Some(clip.within(inside)));
        for span in spans(&graphemes, editor.selection()) {
            self.panel(band(span, 0.0), 0.0, 0.0, self.theme.accent.with_alpha(0.45));
        }
        for span in spans(&graphemes, composed) {
            self.panel(band(span, height - 1.0), 0.0, 0.0, node.paint.ink);
        }
        let shown = match &node.role {
            Role::Field { hint, .. } if line.is_empty() => {
                text(node, hint).color(self.theme.faint_ink())
            }
            _ => text(node, &line),
        };
        self.hud.add(shown.pinned(Anchor::TopLeft, origin));
        let caret = band([x, x + CARET_WIDTH], 0.0);
        if (editor.idle / BLINK_SECONDS).fract() < 0.6 {
            self.panel(caret, 0.0, 0.0, node.paint.ink);
        }
        caret
    }

    fn scroll_bar(&mut self, list: Rect, offset: f32, most: f32) {
        let height = list.size().y;
        let length = (height * height / (height + most)).max(SCROLL_BAR.y).min(height);
        let corner =
            vec2(list.max.x - SCROLL_BAR.x - 1.0, list.min.y + (height - length) * offset / most);
        let bar = Rect::new(corner, vec2(SCROLL_BAR.x, length));
        self.panel(bar, SCROLL_BAR.x, 0.0, self.theme.ink.with_alpha(0.35));
    }

    /// Above what it explains, or below if there is no room, and always on the screen.
    fn tooltip(&mut self, words: &str, subject: Rect, viewport: Vec2) {
        let Theme { gap, text_size, ink, dialog, radius, .. } = *self.theme;
        let mut line = Text::new(words).size(0.875 * text_size).color(dialog);
        (line.shadow, line.max_width) = (false, TOOLTIP_WIDTH.min(viewport.x) - 2.0 * gap);
        let font = tickwind_view::Font { size: line.size, bold: false };
        let padding = vec2(gap, gap / 2.0);
        let size = self.ruler.size(words, font, line.max_width) + 2.0 * padding;
        let above = subject.min.y - padding.y - size.y;
        let y = if above < 0.0 { subject.max.y + padding.y } else { above };
        let corner =
            vec2(subject.center().x - size.x / 2.0, y).min(viewport - size).max(Vec2::ZERO);
        self.panel(Rect::new(corner, size), radius / 2.0, 0.0, ink);
        self.hud.add(line.pinned(Anchor::TopLeft, corner + padding));
    }
}

fn dimmed(node: &Node, color: Color) -> Color {
    if node.is_disabled { color.with_alpha(color.a * DIMMED) } else { color }
}

fn text(node: &Node, words: &str) -> Text {
    let mut text = Text::new(words).size(node.paint.font.size).color(dimmed(node, node.paint.ink));
    text.bold = node.paint.font.bold;
    text.shadow = node.paint.has_shadow && node.paint.fill.is_none();
    text
}

/// The left and right of each grapheme among some bytes, with those that touch joined.
fn spans(graphemes: &[Grapheme], bytes: Range<usize>) -> Vec<[f32; 2]> {
    let mut spans: Vec<[f32; 2]> = Vec::new();
    for Grapheme { edges: [a, b], .. } in
        graphemes.iter().filter(|it| bytes.contains(&it.bytes.start))
    {
        let [left, right] = [a.min(*b), a.max(*b)];
        match spans.last_mut().filter(|last| left < last[1] + 0.5 && right > last[0] - 0.5) {
            Some(last) => *last = [last[0].min(left), last[1].max(right)],
            None => spans.push([left, right]),
        }
    }
    spans
}
