//! The widgets that a player works, each made of plain boxes.

use crate::{Act, Align, Node, Role, Slider, Theme, Widget};
use std::ops::RangeInclusive;
use tickwind_math::{Vec2, vec2};
use tickwind_view::Picture;

/// These are in logical pixels.
const SWITCH: Vec2 = vec2(46.0, 26.0);
const SWITCH_INSET: f32 = 3.0;
const TRACK_THICKNESS: f32 = 6.0;
const SLOT_SIDE: f32 = 64.0;
/// These are in sizes of text.
const CAPTION_WIDTH: f32 = 6.0;
const READOUT_WIDTH: f32 = 2.6;
const FIELD_WIDTH: f32 = 12.0;
const SLOT_TEXT: f32 = 0.75;
/// What a text field takes unless it is told otherwise.
const MAX_CHARS: usize = 200;

impl Widget<'_> {
    /// A button. Ask whether it was [`pressed`](Self::pressed).
    #[track_caller]
    pub fn button(&self, label: impl AsRef<str>) -> Self {
        self.labelled_button(label.as_ref(), Role::Button { is_primary: false })
    }

    /// A button that shows only what is put in it, as a column. `label` names it to a screen reader and a test.
    #[track_caller]
    pub fn pressable(&self, label: &str) -> Self {
        self.add(label, Role::Button { is_primary: false }, label).styled(|node, theme| {
            (node.layout.min_height, node.layout.gap) = (Some(theme.control_height), theme.gap);
        })
    }

    /// Makes a button the one that is most likely wanted. It stands out, and a dialog opens with the
    /// focus on it.
    ///
    /// # Panics
    /// If it is not a button.
    #[track_caller]
    #[allow(clippy::return_self_not_must_use, reason = "it changes the widget")]
    pub fn primary(self) -> Self {
        assert!(matches!(self.role(), Role::Button { .. }), "only a button can be primary");
        self.styled(|node, _| node.role = Role::Button { is_primary: true }).accented().bold()
    }

    /// A switch, which the player turns `on` and off.
    #[track_caller]
    pub fn toggle(&self, label: &str, on: &mut bool) -> Self {
        let row = self.add(label, Role::Toggle(false), label).styled(control_row);
        *on ^= row.acts().iter().filter(|&act| *act == Act::Pressed).count() % 2 == 1;
        let (on, theme) = (*on, self.theme());
        row.text(label).grow();
        let switch = row.swatch(if on { theme.accent } else { theme.control }, 0.0);
        let switch = switch.size(SWITCH.x, SWITCH.y).padding(SWITCH_INSET, SWITCH_INSET).round();
        let knob = if on { theme.on_accent } else { theme.ink };
        switch.swatch(knob, SWITCH.y - 2.0 * SWITCH_INSET).round();
        switch.align(if on { Align::End } else { Align::Start });
        row.styled(|node, _| node.role = Role::Toggle(on))
    }

    /// A slider, which moves `value` within `range` by whole numbers of `step`.
    #[track_caller]
    pub fn slider(
        &self,
        label: &str,
        value: &mut f32,
        range: RangeInclusive<f32>,
        step: f32,
    ) -> Self {
        let (row, theme) = (self.captioned(label), self.theme());
        let mut slider = Slider { value: *value, range: range.into_inner().into(), step };
        let track = row.add((), Role::Slider(slider), label).styled(control_row).gap(0.0);
        for act in track.acts() {
            if let Act::Slid(to) = act {
                *value = slider.snap(to);
                slider.value = *value;
            }
        }
        let bar = |share, color| {
            let bar = track.share_of(share).fill(color);
            bar.styled(|node, _| node.layout.height = Some(TRACK_THICKNESS))
        };
        bar(slider.share(), theme.accent);
        track.swatch(theme.ink, Slider::KNOB).round();
        bar(1.0 - slider.share(), theme.control);
        let is_whole = |decimals: &usize| {
            let scaled = step * [1.0, 10.0, 100.0][*decimals];
            (scaled - scaled.round()).abs() < 1e-4
        };
        let decimals = (0..3).find(is_whole).unwrap_or(3);
        row.text(format!("{value:.decimals$}")).align(Align::End).styled(|node, theme| {
            (node.layout.min_width, node.layout.is_rigid) =
                (Some(READOUT_WIDTH * theme.text_size), true);
        });
        let track = track.grow().styled(|node, theme| {
            (node.role, node.layout.min_width) =
                (Role::Slider(slider), Some(2.0 * theme.control_height));
        });
        Self { control: track.node, ..row }
    }

    /// Some options, of which the one with the number `chosen` is lit.
    #[track_caller]
    pub fn choice(&self, label: &str, chosen: &mut usize, options: &[impl AsRef<str>]) -> Self {
        let row = self.captioned(label).wrap();
        row.options(chosen, options, Role::Choice).grow();
        row
    }

    /// A row of tabs. It gives the number of the open one, which it remembers.
    #[track_caller]
    pub fn tabs(&self, labels: &[impl AsRef<str>]) -> usize {
        let holder = self.column();
        let id = self.ui.draft.borrow().tree.nodes[holder.node].id;
        let known = self.ui.draft.borrow().open_tabs.get(&id).copied();
        let mut open = known.filter(|&open| open < labels.len()).unwrap_or(0);
        holder.options(&mut open, labels, Role::Tab);
        self.ui.draft.borrow_mut().open_tabs.insert(id, open);
        open
    }

    /// A line of `text` to edit, of at most 200 characters. Ask whether it was [`submitted`](Self::submitted).
    #[track_caller]
    pub fn text_field(&self, label: &str, text: &mut String) -> Self {
        let row = self.captioned(label);
        Self { control: row.text_box(label, text).hint("").node, ..row }
    }

    /// The same with no caption. Its label shows inside it while it is empty.
    #[track_caller]
    pub fn text_box(&self, label: &str, text: &mut String) -> Self {
        let role = |text| Role::Field { text, hint: label.into(), max_chars: MAX_CHARS };
        let field = self.add(label, role(String::new()), label);
        for act in field.acts() {
            if let Act::Edited(edited) = act {
                *text = edited;
            }
        }
        let is_in_row = self.ui.draft.borrow().tree.nodes[self.node].layout.is_row;
        field.styled(|node, theme| {
            (node.role, node.paint.fill) = (role(text.clone()), Some(theme.field));
            (node.layout.height, node.layout.padding.x) =
                (Some(theme.control_height), 1.5 * theme.gap);
            node.layout.min_width = Some(2.0 * theme.control_height);
            node.layout.width = is_in_row.then_some(FIELD_WIDTH * theme.text_size);
            (node.layout.grow, node.layout.is_rigid) = (is_in_row.into(), !is_in_row);
        })
    }

    /// Sets what a text field shows while it is empty.
    ///
    /// # Panics
    /// If it is not a text field.
    #[track_caller]
    #[allow(clippy::return_self_not_must_use, reason = "it changes the widget")]
    pub fn hint(self, text: &str) -> Self {
        self.with_field(|hint, _| *hint = text.into())
    }

    /// Sets how many characters a text field takes.
    ///
    /// # Panics
    /// If it is not a text field.
    #[track_caller]
    #[allow(clippy::return_self_not_must_use, reason = "it changes the widget")]
    pub fn max_chars(self, count: usize) -> Self {
        self.with_field(|_, max_chars| *max_chars = count)
    }

    /// Holds [`slot`](Self::slot)s, in this many columns or as many as fit.
    #[track_caller]
    pub fn grid(&self, columns: usize) -> Self {
        let gap = self.theme().gap;
        self.row().wrap().width(columns.max(1) as f32 * (SLOT_SIDE + gap) - gap)
    }

    /// A cell that holds something, unless `label` is empty. The player moves that to any other slot
    /// by dragging it, or by pressing one and then the other, and [`dropped`](Self::dropped) gives
    /// their `number`s. The game makes the move, or does not.
    #[track_caller]
    pub fn slot(&self, number: usize, label: &str, picture: Option<&Picture>) -> Self {
        let slot = self.add(number, Role::Slot { number, is_filled: !label.is_empty() }, label);
        let slot = slot.size(SLOT_SIDE, SLOT_SIDE).styled(|node, theme| {
            (node.paint.fill, node.layout.padding) =
                (Some(theme.control), Vec2::splat(theme.gap / 2.0));
            (node.layout.along, node.layout.across) = (Align::Center, Align::Center);
            node.paint.font.size *= SLOT_TEXT;
        });
        picture.inspect(|picture| _ = slot.image("", picture, 0.55 * SLOT_SIDE));
        slot.text(label).one_line();
        let draft = self.ui.draft.borrow();
        let is_carried = draft.carried == Some(draft.tree.nodes[slot.node].id);
        drop(draft);
        if is_carried { slot.accented() } else { slot }
    }

    /// A box that takes the next key, gamepad's button or click on it, as for rebinding. Put it in a
    /// dialog, and ask what it has [`heard`](Self::heard). Esc is not heard.
    #[track_caller]
    pub fn listener(&self, label: &str) -> Self {
        let listener = self.labelled_button(label, Role::Listener).styled(|node, theme| {
            (node.paint.fill, node.layout.min_height) =
                (Some(theme.field), Some(2.0 * theme.control_height));
        });
        if listener.has_focus() { listener } else { listener.focus() }
    }

    #[track_caller]
    fn labelled_button(&self, label: &str, role: Role) -> Self {
        let button = self.add(label, role, label).styled(control_row).styled(|node, theme| {
            (node.paint.fill, node.layout.along) = (Some(theme.control), Align::Center);
            node.layout.padding = vec2(1.5, 0.5) * theme.gap;
        });
        button.text(label).align(Align::Center);
        button
    }

    #[track_caller]
    fn captioned(&self, label: &str) -> Self {
        let row = self.item(label);
        row.text(label).styled(|node, theme| {
            (node.layout.width, node.layout.is_rigid) =
                (Some(CAPTION_WIDTH * theme.text_size), true);
        });
        row
    }

    fn options(
        &self,
        chosen: &mut usize,
        labels: &[impl AsRef<str>],
        role: fn(bool) -> Role,
    ) -> Self {
        let row = self.row().wrap().gap(self.theme().gap / 2.0);
        let options: Vec<_> =
            labels.iter().map(|it| row.labelled_button(it.as_ref(), role(false)).grow()).collect();
        *chosen = options.iter().rposition(Self::pressed).unwrap_or(*chosen);
        if let Some(option) = options.into_iter().nth(*chosen) {
            option.styled(|node, _| node.role = role(true)).accented();
        }
        row
    }

    #[track_caller]
    fn with_field(self, change: impl FnOnce(&mut String, &mut usize)) -> Self {
        let mut draft = self.ui.draft.borrow_mut();
        let Role::Field { hint, max_chars, .. } = &mut draft.tree.nodes[self.control].role else {
            panic!("only a text field has a hint and a length");
        };
        change(hint, max_chars);
        drop(draft);
        self
    }

    fn accented(self) -> Self {
        let theme = self.theme();
        self.fill(theme.accent).color(theme.on_accent)
    }

    fn round(self) -> Self {
        self.styled(|node, _| node.paint.radius = node.layout.height.unwrap_or(0.0))
    }
}

fn control_row(node: &mut Node, theme: &Theme) {
    (node.layout.is_row, node.layout.across) = (true, Align::Center);
    (node.layout.gap, node.layout.min_height) = (theme.gap, Some(theme.control_height));
}
