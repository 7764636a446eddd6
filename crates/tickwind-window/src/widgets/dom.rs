//! Widgets in a page: an element for each node, told only of what changes. `native.rs` has the same
//! interface.

use super::css;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_input::{InputEvent, Key, MouseButton};
use tickwind_math::{Vec2, vec2};
use tickwind_render::Renderer;
use tickwind_ui::{Act, Geometry, Interface, KeyPress, Node, Place, Role, Theme, Tree, WidgetId};
use tickwind_view::{Rect, View};
use wasm_bindgen::prelude::*;
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;
use winit::window::Window;

/// Stands for no node, and for the parent of the layers.
const NONE: f64 = -1.0;

#[wasm_bindgen(module = "/src/widgets/dom.js")]
extern "C" {
    fn describe(id: f64, kind: &str, css: &str, texts: Vec<String>, numbers: &[f32], flags: &[u8]);
    #[wasm_bindgen(js_name = setPixels)]
    fn set_pixels(id: f64, rgba: &[u8], width: u32);
    #[wasm_bindgen(js_name = setTheme)]
    fn set_theme(css: &str);
    #[wasm_bindgen(js_name = setLayer)]
    fn set_layer(id: f64, is_pinned: bool, is_covered: bool);
    fn arrange(parent: f64, children: &[f64]);
    fn remove(id: f64);
    fn pin(id: f64, x: f32, y: f32);
    fn settle(focus: f64, is_shown: bool);
    #[wasm_bindgen(js_name = rectOf)]
    fn rect_of(id: f64) -> Vec<f32>;
    fn scroll(id: f64, pixels: f32) -> bool;
    #[wasm_bindgen(js_name = takeEvents)]
    fn take_events() -> Vec<PageEvent>;

    /// Mirrors `WidgetEvent` in `dom.js`.
    type PageEvent;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &PageEvent) -> String;
    #[wasm_bindgen(method, getter)]
    fn id(this: &PageEvent) -> f64;
    #[wasm_bindgen(method, getter)]
    fn numbers(this: &PageEvent) -> Vec<f64>;
    #[wasm_bindgen(method, getter)]
    fn text(this: &PageEvent) -> String;
}

/// What the page has been told.
#[derive(Default)]
pub(crate) struct Widgets {
    revision: u64,
    theme: Option<Theme>,
    nodes: BTreeMap<WidgetId, (Node, Vec<f64>)>,
    /// Fields that the player has edited, whose text the game may not have kept.
    edited: BTreeSet<WidgetId>,
    pins: BTreeMap<WidgetId, Option<Vec2>>,
    focus: Option<(Option<WidgetId>, bool)>,
}

struct Page;

impl Geometry for Page {
    fn rect(&self, id: WidgetId) -> Option<Rect> {
        let [x, y, width, height] = rect_of(number(id)).try_into().ok()?;
        Some(Rect::new(vec2(x, y), vec2(width, height)))
    }

    fn scroll(&mut self, id: WidgetId, pixels: f32) -> bool {
        scroll(number(id), pixels)
    }
}

impl Widgets {
    /// Takes in what was done to the elements, and gives the keys among it that are the game's.
    pub fn poll(&mut self, interface: &mut Interface, seconds: f32) -> Vec<InputEvent> {
        let events = take_events().into_iter().filter_map(|event| self.take(interface, &event));
        let events = events.collect();
        interface.steer(seconds, &mut Page);
        events
    }

    fn take(&mut self, interface: &mut Interface, event: &PageEvent) -> Option<InputEvent> {
        let (id, numbers) = (WidgetId(event.id() as u64), event.numbers());
        let key = || crate::keys::named(event.text().trim_start_matches("Key"));
        match (&*event.kind(), &numbers[..]) {
            ("down", &[shift, is_repeat]) => {
                let press =
                    KeyPress { key: key()?, shift: shift > 0.0, is_repeat: is_repeat > 0.0 };
                let is_games = !self.key(interface, press) && !press.is_repeat;
                return is_games.then_some(InputEvent::Pressed(press.key.into()));
            }
            ("up", _) => return key().map(|key: Key| InputEvent::Released(key.into())),
            ("point", _) => {
                interface.point_at((event.id() != NONE).then_some(id));
                self.focus = None;
            }
            ("press", _) => interface.act(id, Act::Pressed),
            ("edit", _) => {
                interface.act(id, Act::Edited(event.text()));
                self.edited.insert(id);
            }
            ("slide", &[x, width]) => {
                let tree = interface.tree();
                let Role::Slider(slider) = tree.nodes[tree.index_of(id)?].role else { return None };
                interface.act(id, Act::Slid(slider.value_at(x as f32, width as f32)));
            }
            ("drag", &[to]) => interface.drag(id, WidgetId(to as u64)),
            ("hear", &[button]) => {
                let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
                interface.act(id, Act::Heard((*buttons.get(button as usize)?).into()));
            }
            ("dismiss", _) => interface.dismiss(),
            _ => {}
        }
        None
    }

    pub fn show(
        &mut self,
        interface: &mut Interface,
        _: (&Window, &mut Renderer, &mut View),
        _seconds: f32,
    ) {
        let tree = interface.tree();
        let has_changed =
            std::mem::replace(&mut self.revision, interface.revision()) != interface.revision();
        if has_changed {
            self.update(tree);
        }
        for layer in &tree.layers {
            let Place::Pinned(at) = layer.place else { continue };
            let (id, point) = (tree.nodes[layer.root].id, interface.pins()[at]);
            if self.pins.insert(id, point) != Some(point) {
                let point = point.unwrap_or(Vec2::NAN);
                pin(number(id), point.x, point.y);
            }
        }
        let focus = (interface.focused().map(|node| node.id), interface.shows_focus());
        if self.focus.replace(focus) != Some(focus) || has_changed {
            settle(focus.0.map_or(NONE, number), focus.1);
        }
    }

    fn update(&mut self, tree: &Tree) {
        if self.theme.replace(tree.theme) != Some(tree.theme) {
            set_theme(&css::of_theme(&tree.theme));
        }
        let (mut gone, mut rearranged) = (std::mem::take(&mut self.nodes), Vec::new());
        for node in &tree.nodes {
            let children: Vec<_> =
                node.children.iter().map(|&at| number(tree.nodes[at].id)).collect();
            let before = gone.remove(&node.id);
            if before.as_ref().map_or(!children.is_empty(), |before| before.1 != children) {
                rearranged.push(node.id);
            }
            let before = before.map(|before| before.0);
            let is_stale =
                |before: &Node| !look_alike(before, node) || self.edited.contains(&node.id);
            if before.as_ref().is_none_or(is_stale) {
                send(node, before.as_ref());
            }
            self.nodes.insert(node.id, (node.clone(), children));
        }
        self.edited.clear();
        for id in gone.into_keys() {
            self.pins.remove(&id);
            remove(number(id));
        }
        rearranged.into_iter().for_each(|id| arrange(number(id), &self.nodes[&id].1));
        let roots: Vec<_> = tree.layers.iter().map(|it| number(tree.nodes[it.root].id)).collect();
        for (layer, &root) in tree.layers.iter().zip(&roots) {
            let is_covered = tree.modal().is_some_and(|modal| modal != layer.root);
            set_layer(root, matches!(layer.place, Place::Pinned(_)), is_covered);
        }
        arrange(NONE, &roots);
    }

    /// True if the game is not to get the event. One that reaches the canvas has hit no widget.
    pub fn input(
        &mut self,
        interface: &mut Interface,
        _: &mut Renderer,
        event: &InputEvent,
    ) -> bool {
        interface.input(event, &mut Page)
    }

    /// The same for a key that may be repeating.
    pub fn key(&mut self, interface: &mut Interface, press: KeyPress) -> bool {
        interface.key(press, &mut Page)
    }

    /// The browser edits its own text fields.
    pub fn edit(&mut self, _: &mut Interface, _: &WindowEvent, _: ModifiersState) {}
}

fn number(id: WidgetId) -> f64 {
    id.0 as f64
}

fn flags(node: &Node) -> [u8; 3] {
    [node.is_disabled, node.takes_pointer, node.is_focusable].map(u8::from)
}

/// Whether they are the same but for their places in their trees.
fn look_alike(a: &Node, b: &Node) -> bool {
    (&a.role, &a.label, &a.tooltip, a.layout, a.paint, flags(a))
        == (&b.role, &b.label, &b.tooltip, b.layout, b.paint, flags(b))
}

fn send(node: &Node, before: Option<&Node>) {
    let mut texts = vec![node.label.clone(), node.tooltip.clone()];
    let (kind, numbers) = match node.role {
        Role::Text => ("text", vec![]),
        Role::Dialog => ("dialog", vec![]),
        Role::List { follows_end } => ("list", vec![follows_end.into()]),
        Role::Image(_) => ("img", vec![]),
        Role::Button { .. } => ("button", vec![]),
        Role::Choice(is_chosen) => ("radio", vec![is_chosen.into()]),
        Role::Tab(is_open) => ("tab", vec![is_open.into()]),
        Role::Toggle(is_on) => ("switch", vec![is_on.into()]),
        Role::Slider(it) => ("slider", vec![it.value, it.range[0], it.range[1]]),
        Role::Progress(share) => ("progressbar", vec![share, 0.0, 1.0]),
        Role::Slot { is_filled, .. } => ("slot", vec![is_filled.into()]),
        Role::Listener => ("listener", vec![]),
        Role::Field { ref text, ref hint, .. } => {
            texts.extend([text.clone(), hint.clone()]);
            ("field", vec![])
        }
        _ => ("group", vec![]),
    };
    describe(number(node.id), kind, &css::of_node(node), texts, &numbers, &flags(node));
    if let Role::Image(picture) = &node.role
        && before.is_none_or(|before| before.role != node.role)
    {
        set_pixels(number(node.id), &picture.image().rgba, picture.image().width);
    }
}
