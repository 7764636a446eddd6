//! Widgets, which a script holds by number until its frame ends.

use super::frames::needs_renderer;
use crate::Outcome;
use crate::context::{Access, Context};
use crate::named::Named;
use crate::table::functions;
use tickwind::prelude::{Align, Anchor, Color, DVec3, Data};
use tickwind::ui::{Ui, Widget as Real};

#[derive(Data, Clone)]
struct Widget {
    handle: u32,
}

/// A text field, and the text that it now holds.
#[derive(Data, Clone)]
struct Typed {
    text: String,
    widget: Widget,
}

impl<'f> Context<'_, 'f> {
    fn begin(&mut self, make: impl FnOnce(Ui<'f>) -> Real<'f>) -> Outcome<Widget> {
        needs_renderer("widgets")?;
        if matches!(self.access, Access::Input(_)) {
            return Err("an input function cannot show widgets; use `onFrame`".into());
        }
        let made = make(self.frame()?.ui());
        Ok(Widget { handle: self.widgets.add((made, true)) })
    }

    /// One that can hold others.
    fn parent(&mut self, widget: &Widget) -> Outcome<Real<'f>> {
        let (parent, has_room) = self.widgets.get(widget.handle)?;
        has_room
            .then(|| parent.clone())
            .ok_or_else(|| "a text or a field holds no widgets; add to its parent".into())
    }

    fn add(&mut self, to: &Widget, make: impl FnOnce(&Real<'f>) -> Real<'f>) -> Outcome<Widget> {
        let made = make(&self.parent(to)?);
        Ok(Widget { handle: self.widgets.add((made, true)) })
    }

    fn add_leaf(
        &mut self,
        to: &Widget,
        make: impl FnOnce(&Real<'f>) -> Real<'f>,
    ) -> Outcome<Widget> {
        let made = make(&self.parent(to)?);
        Ok(Widget { handle: self.widgets.add((made, false)) })
    }

    fn widget(&mut self, widget: &Widget) -> Outcome<Real<'f>> {
        Ok(self.widgets.get(widget.handle)?.0.clone())
    }

    fn style(
        &mut self,
        widget: Widget,
        change: impl FnOnce(Real<'f>) -> Real<'f>,
    ) -> Outcome<Widget> {
        change(self.widget(&widget)?);
        Ok(widget)
    }
}

functions! {
    FRAME: "Frame", context = anything;

    /// A column of widgets with a backdrop, at a corner, a side or the middle.
    fn panel(anchor: Named<Anchor>) -> Widget { context.begin(|ui| ui.panel(anchor.0))? }
    /// The same with no backdrop.
    fn column(anchor: Named<Anchor>) -> Widget { context.begin(|ui| ui.column(anchor.0))? }
    /// A column that stands on a point of the world.
    fn follow(point: DVec3) -> Widget { context.begin(|ui| ui.follow(point))? }
    /// A panel in the middle, over the others.
    fn notice() -> Widget { context.begin(|ui| ui.notice())? }
    /// A modal dialog. Stop describing it once it is `dismissed`.
    fn dialog(title: String) -> Widget { context.begin(|ui| ui.dialog(&title))? }
}

functions! {
    WIDGET: "Widget", context = anything;

    /// Adds a column.
    fn column(this: Widget) -> Widget { context.add(&this, |it| it.column())? }
    /// Adds a row. In a loop over things that come and go, give each a key, so that a press reaches the right one.
    fn row(this: Widget, key: Option<String>) -> Widget { context.add(&this, |it| it.item(key))? }
    /// Adds a column that scrolls beyond this height.
    fn list(this: Widget, label: String, height: f32) -> Widget { context.add(&this, |it| it.list(&label, height))? }
    /// Adds a grid.
    fn grid(this: Widget, columns: u8) -> Widget { context.add(&this, |it| it.grid(columns.into()))? }
    /// Adds a gap that takes up the room that is left.
    fn spacer(this: Widget) -> Widget { context.add(&this, |it| it.spacer())? }
    /// Adds text that wraps.
    fn text(this: Widget, text: String) -> Widget { context.add_leaf(&this, |it| it.text(text))? }
    /// Adds larger text.
    fn heading(this: Widget, text: String) -> Widget { context.add_leaf(&this, |it| it.heading(text))? }
    /// Adds a square of colour.
    fn swatch(this: Widget, rgb: u32, side: f32) -> Widget { context.add(&this, |it| it.swatch(Color::hex(rgb), side))? }
    /// Adds a bar that is filled to `share`, from 0 to 1.
    fn progress(this: Widget, label: String, share: f32) -> Widget { context.add(&this, |it| it.progress(&label, share))? }
    /// Adds a button.
    fn button(this: Widget, label: String) -> Widget { context.add(&this, |it| it.button(label))? }
    /// Adds a button that shows what is put in it.
    fn pressable(this: Widget, label: String) -> Widget { context.add(&this, |it| it.pressable(&label))? }
    /// Adds a switch, and gives how it now stands.
    fn toggle(this: Widget, label: String, on: bool) -> bool {
        let mut on = on;
        context.parent(&this)?.toggle(&label, &mut on);
        on
    }
    /// Adds a slider, and gives its value now.
    fn slider(this: Widget, label: String, value: f32, low: f32, high: f32, step: f32) -> f32 {
        let mut value = value;
        context.parent(&this)?.slider(&label, &mut value, low..=high, step);
        value
    }
    /// Adds a choice of a few options, and gives the index of the chosen.
    fn choice(this: Widget, label: String, chosen: u16, options: Vec<String>) -> u16 {
        let mut chosen = chosen.into();
        context.parent(&this)?.choice(&label, &mut chosen, &options);
        chosen as u16
    }
    /// Adds tabs, and gives the index of the open one.
    fn tabs(this: Widget, labels: Vec<String>) -> u16 { context.parent(&this)?.tabs(&labels) as u16 }
    /// Adds a line of text to edit, with a caption.
    fn text_field(this: Widget, label: String, text: String) -> Typed {
        let mut text = text;
        let widget = context.add_leaf(&this, |it| it.text_field(&label, &mut text))?;
        Typed { text, widget }
    }
    /// Whether it has been pressed since the last frame.
    fn pressed(this: Widget) -> bool { context.widget(&this)?.pressed() }
    /// Whether Enter has been pressed in it.
    fn submitted(this: Widget) -> bool { context.widget(&this)?.submitted() }
    /// Whether the player has asked to close this dialog.
    fn dismissed(this: Widget) -> bool { context.widget(&this)?.dismissed() }
    /// Sets its width, in logical pixels.
    fn width(this: Widget, width: f32) -> Widget { context.style(this, |it| it.width(width))? }
    /// Has it take up the room that is left.
    fn grow(this: Widget) -> Widget { context.style(this, Real::grow)? }
    /// Places it across its parent.
    fn align(this: Widget, side: Named<Align>) -> Widget { context.style(this, |it| it.align(side.0))? }
    /// Sets the gap between what it holds.
    fn gap(this: Widget, gap: f32) -> Widget { context.style(this, |it| it.gap(gap))? }
    /// Sets the room inside its edges.
    fn padding(this: Widget, x: f32, y: f32) -> Widget { context.style(this, |it| it.padding(x, y))? }
    /// Sets the colour behind it.
    fn fill(this: Widget, rgb: u32) -> Widget { context.style(this, |it| it.fill(Color::hex(rgb)))? }
    /// Sets the colour of its text.
    fn color(this: Widget, rgb: u32) -> Widget { context.style(this, |it| it.color(Color::hex(rgb)))? }
    /// Sets the size of its text.
    fn text_size(this: Widget, size: f32) -> Widget { context.style(this, |it| it.text_size(size))? }
    /// Makes its text bold.
    fn bold(this: Widget) -> Widget { context.style(this, Real::bold)? }
    /// Makes its text faint.
    fn faint(this: Widget) -> Widget { context.style(this, Real::faint)? }
    /// Marks a button as the main one.
    fn primary(this: Widget) -> Widget { context.style(this, Real::primary)? }
    /// Sets what an empty field shows.
    fn hint(this: Widget, text: String) -> Widget { context.style(this, |it| it.hint(&text))? }
    /// Sets how much a field can hold.
    fn max_chars(this: Widget, count: u16) -> Widget { context.style(this, |it| it.max_chars(count.into()))? }
    /// Sets what is shown while the pointer rests on it.
    fn tooltip(this: Widget, text: String) -> Widget { context.style(this, |it| it.tooltip(text))? }
    /// Greys it out, if that is true.
    fn disabled(this: Widget, is_disabled: bool) -> Widget { context.style(this, |it| it.disabled(is_disabled))? }
    /// Gives it the focus.
    fn focus(this: Widget) -> Widget { context.style(this, Real::focus)? }
}
