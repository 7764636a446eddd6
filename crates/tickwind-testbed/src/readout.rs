//! The figures at the right of the screen.

use crate::timeline::Timeline;
use tickwind_physics::BodyKind;
use tickwind_view::{Anchor, Color, Hud, Panel, Text};

/// Logical pixels.
const MARGIN: f32 = 12.0;
const WIDTH: f32 = 230.0;
const ROW: f32 = 19.0;
const BAR: f32 = 80.0;

/// A line of the table.
#[derive(Default)]
pub struct Row {
    label: String,
    value: String,
    /// A share of the step, from 0 to 1.
    bar: f32,
    lit: bool,
}

impl Row {
    fn new(label: &str, value: impl ToString) -> Self {
        Self { label: label.into(), value: value.to_string(), ..Self::default() }
    }

    /// A switch, with the key that flips it.
    pub fn switch(label: &str, on: bool) -> Self {
        Self { lit: on, ..Self::new(label, if on { "on" } else { "off" }) }
    }
}

pub fn show(timeline: &Timeline, switches: impl Iterator<Item = Row>, hud: &mut Hud) {
    let mut rows = counts(timeline);
    rows.push(Row::default());
    rows.extend(times(timeline));
    rows.push(Row::default());
    rows.extend(switches);

    hud.add(Panel::new(WIDTH, rows.len() as f32 * ROW + MARGIN).at(
        Anchor::TopRight,
        MARGIN,
        MARGIN,
    ));
    for (line, row) in rows.into_iter().enumerate() {
        let y = 1.5 * MARGIN + line as f32 * ROW;
        let text = |text| {
            Text::new(text).size(13.0).color(if row.lit { Hud::ACCENT } else { Color::WHITE })
        };
        hud.add(text(row.value).at(Anchor::TopRight, 2.0 * MARGIN, y));
        let mut label = text(row.label).at(Anchor::TopRight, WIDTH, y);
        label.placement.pivot = Anchor::TopLeft;
        hud.add(label);
        let bar = Panel::new(BAR * row.bar, 7.0).color(Hud::ACCENT);
        let mut bar = bar.at(Anchor::TopRight, WIDTH - 62.0, y + 5.0);
        bar.placement.pivot = Anchor::TopLeft;
        hud.add(bar);
    }
}

fn counts(timeline: &Timeline) -> Vec<Row> {
    let world = timeline.world();
    let dynamic = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    let (awake, asleep) = dynamic.fold((0, 0), |(awake, asleep), body| {
        if body.is_asleep() { (awake, asleep + 1) } else { (awake + 1, asleep) }
    });
    vec![
        Row::new("awake", awake),
        Row::new("asleep", asleep),
        Row::new("contact points", world.contacts().count()),
        Row::new("joints", world.joints().len()),
        Row::new("threads × lanes", format!("{} × {}", world.settings().threads, world.lanes())),
        Row::new("journal", format!("{:.1} MB", world.history_bytes() as f32 / 1e6)),
        Row::new("hash", format!("{:016x}", timeline.hash())),
    ]
}

fn times(timeline: &Timeline) -> impl Iterator<Item = Row> {
    let total = timeline.phase_times.values().fold(0.0, |sum, time| sum + time);
    let row = |label: &str, time: f32| Row::new(label, format!("{time:.3} ms"));
    let phases = timeline.phase_times.iter().map(move |(phase, &time)| Row {
        bar: time / total,
        ..row(&format!("{phase:?}").to_lowercase(), time)
    });
    [row("step", total)].into_iter().chain(phases)
}
