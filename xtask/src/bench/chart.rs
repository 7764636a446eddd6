//! A suite's figures as bars, in SVG.

use super::{Figures, targets};
use std::fmt::Write;

const WIDTH: f64 = 720.0;
const ROW: f64 = 16.0;
/// Where the bars begin, and the length of the longest in a group.
const LEFT: f64 = 250.0;
const LONGEST: f64 = 330.0;
const OURS: &str = "#1f77d0";
const THEIRS: &str = "#a7adb5";
const MISSED: &str = "#d9482b";

#[derive(Default)]
struct Chart {
    body: String,
    y: f64,
}

/// Each figure against its target, then the times of each case, named `SUITE.CASE.ENGINE_ms`.
pub fn draw(figures: &Figures) -> String {
    let mut chart = Chart::default();
    chart.heading("each figure as a share of its target; shorter is better");
    for (name, value, most) in targets::of(figures) {
        let share = if value == most { 1.0 } else { (value / most).clamp(0.0, 1.1) };
        let colour = if value <= most { OURS } else { MISSED };
        chart.bar(name, 1.0, "#eceef1", "");
        chart.y -= ROW;
        chart.bar("", share, colour, &format!("{} of {most}", rounded(value)));
    }
    let times = figures.iter().filter_map(|(name, &ms)| {
        let (case, engine) = name.split_once('.')?.1.strip_suffix("_ms")?.split_once('.')?;
        Some((case, engine, ms))
    });
    for case in times.collect::<Vec<_>>().chunk_by_mut(|a, b| a.0 == b.0) {
        case.sort_by(|a, b| a.2.total_cmp(&b.2));
        chart.heading(case[0].0);
        for &(_, engine, ms) in &*case {
            let colour = if matches!(engine, "tickwind" | "four_lanes") { OURS } else { THEIRS };
            chart.bar(engine, ms / case[case.len() - 1].2, colour, &format!("{} ms", rounded(ms)));
        }
    }
    let (body, height) = (chart.body, chart.y + ROW);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}

impl Chart {
    fn heading(&mut self, text: &str) {
        self.y += 1.4 * ROW;
        self.text(LEFT, "font-weight='bold'", text);
    }

    fn bar(&mut self, label: &str, share: f64, colour: &str, value: &str) {
        self.y += ROW;
        let (top, length) = (self.y - 10.0, share * LONGEST);
        let size = format!("x='{LEFT}' y='{top:.0}' width='{length:.0}' height='12'");
        _ = writeln!(self.body, "<rect {size} fill='{colour}'/>");
        self.text(LEFT - 8.0, "text-anchor='end'", label);
        self.text(LEFT + length + 6.0, "", value);
    }

    fn text(&mut self, x: f64, style: &str, text: &str) {
        if !text.is_empty() {
            let (y, text) = (self.y, text.replace('&', "&amp;").replace('<', "&lt;"));
            _ = writeln!(self.body, "<text x='{x:.0}' y='{y:.0}' {style}>{text}</text>");
        }
    }
}

/// To about three digits.
fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}
