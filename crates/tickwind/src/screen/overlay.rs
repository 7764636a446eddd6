//! What the engine itself draws over a game.

use super::outlines::{character_lines, collider_lines};
use std::fmt::Write;
use std::time::Duration;
use tickwind_math::Pose;
use tickwind_net::{Client, ClientStats};
use tickwind_sim::{Body, Remote};
use tickwind_view::{Anchor, Color, Text, View};

const SHADE: Color = Color::hex(0x101826).with_alpha(0.8);
const GHOST: Color = Color::hex(0x40ffd0);
const RATE_WINDOW: Duration = Duration::from_secs(1);

/// A line at the top of the screen, for the state of the clock.
pub(super) fn banner(view: &mut View, text: &str) {
    view.hud.add(Text::new(text).at(Anchor::Top, 0.0, 16.0).size(15.0).backdrop(SHADE));
}

/// The network overlay: figures, and a ghost where the server last had each predicted thing.
#[derive(Default)]
pub(super) struct Overlay {
    pub shown: bool,
    /// The counts at the start of this second, and the lines made from the second before.
    before: (Duration, ClientStats),
    rates: String,
}

impl Overlay {
    pub fn draw(
        &mut self,
        now: Duration,
        client: &Client,
        link: &str,
        stats: &ClientStats,
        view: &mut View,
    ) {
        if now >= self.before.0 + RATE_WINDOW {
            let (then, before) = std::mem::replace(&mut self.before, (now, stats.clone()));
            self.rates = rates(&before, stats, (now - then).as_secs_f64());
        }
        if !self.shown {
            return;
        }
        let cause = stats.last_correction.as_ref().map_or("none".into(), |last| {
            let (tick, entity, field, size) =
                (last.tick, last.entity, &last.field, last.distance * 100.0);
            format!("tick {tick}, entity {entity}\n  {field}\n  {:?}, {size:.1} cm", last.cause)
        });
        let text = format!(
            "{link}, round trip {} ms\nloss {:.1}%, lead {:.1} ticks\n{}corrections {}, last: {cause}",
            stats.round_trip.as_millis(),
            stats.loss * 100.0,
            stats.lag,
            self.rates,
            stats.corrections,
        );
        view.hud.add(Text::new(text).at(Anchor::Left, 16.0, 0.0).size(13.0).backdrop(SHADE));
        draw_ghosts(client, view);
    }
}

fn rates(before: &ClientStats, after: &ClientStats, seconds: f64) -> String {
    let rate = |before: u64, after: u64| after.saturating_sub(before) as f64 / seconds;
    let (down, up) = (
        rate(before.bytes_received, after.bytes_received),
        rate(before.bytes_sent, after.bytes_sent),
    );
    let mut text = format!("in {:.1} kB/s, out {:.1} kB/s\n", down / 1000.0, up / 1000.0);
    for &(name, bytes) in &after.bytes_by_part {
        let earlier =
            before.bytes_by_part.iter().find(|part| part.0 == name).map_or(0, |part| part.1);
        if bytes > earlier {
            _ = writeln!(text, "  {name} {:.0} B/s", rate(earlier, bytes));
        }
    }
    _ = writeln!(text, "replayed {:.0} ticks/s", rate(before.replayed_ticks, after.replayed_ticks));
    text
}

fn draw_ghosts(client: &Client, view: &mut View) {
    let (Some(simulation), Some(received)) = (client.simulation(), client.received()) else {
        return;
    };
    for entity in simulation.world().query::<&Pose>().without::<Remote>().entities() {
        let Some(pose) = received.get::<Pose>(entity).map(|pose| *pose) else { continue };
        let (solid, eye) =
            (simulation.observer().body(entity), pose.to_local(view.camera.pose.position));
        match (received.get::<Body>(entity), received.get::<tickwind_sim::Character>(entity)) {
            (_, Some(character)) => character_lines(&mut view.lines, &character, pose, GHOST),
            (Some(body), _) => {
                collider_lines(&mut view.lines, (body.collider, solid), pose, eye, GHOST)
            }
            _ => view.lines.cross(pose.position, 0.5, GHOST),
        }
    }
}
