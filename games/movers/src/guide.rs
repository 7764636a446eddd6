//! Teaching by doing: one line that says what to do next, and an arrow over where.

use crate::cargo::{self, Heft};
use crate::crew::Mover;
use crate::hoist::{self, Hoist};
use crate::job::{self, ARRIVAL, Job};
use crate::shop::Purse;
use crate::{hands, only, picture, place, van};
use tickwind::mechanics::{Holding, Seated};
use tickwind::prelude::*;

/// With this many seconds left it is time to leave, whatever is still in the house.
const HURRY: f32 = 45.0;

struct Advice {
    text: String,
    /// Whether even an old hand is told.
    is_urgent: bool,
    at: Option<Vec3>,
}

fn lesson(text: impl Into<String>, at: Option<Vec3>) -> Option<Advice> {
    Some(Advice { text: text.into(), is_urgent: false, at })
}

fn alert(text: impl Into<String>, at: Option<Vec3>) -> Option<Advice> {
    lesson(text, at).map(|advice| Advice { is_urgent: true, ..advice })
}

pub(crate) fn show(frame: &mut Frame) {
    let Some(me) = frame.me().filter(|&me| frame.is_in_round() && frame.has::<Mover>(me)) else {
        return;
    };
    let key = |action, label: &str| {
        if frame.is_touch() { label.to_owned() } else { frame.key_name(action) }
    };
    let keys = [key("grab", "Grab"), key("act", "Act")];
    let Some(advice) = advise(frame, me, &keys) else { return };
    if advice.is_urgent || frame.get::<Purse>(me).is_some_and(|purse| purse.jobs == 0) {
        frame.ui().panel(Anchor::Bottom).max_width(420.0).text(&advice.text).align(Align::Center);
        advice.at.into_iter().for_each(|at| picture::point_at(frame, at));
    }
    // For a page's tests, which play by following the arrow.
    let way = advice.at.zip(place(frame, me)).map(|(at, own)| at - own).unwrap_or_default();
    frame.publish("arrow", format!("{:.2},{:.2}", way.x, way.z));
}

fn advise(world: &Observer, me: Entity, keys @ [grab, act]: &[String; 2]) -> Option<Advice> {
    let (van, own) = (van::pose(world)?, place(world, me)?);
    let in_van = |point: Vec3| Some(van.to_world(point).as_vec3());
    if world.has::<Seated>(me) {
        return match van::driver(world) == Some(me) {
            false => lesson(format!("Hold tight! {act} gets you out."), None),
            true if job::distance_left(world)? < 2.5 * ARRIVAL.0 => {
                alert("Stop on the yellow circle.", job::road_ahead(world, 4))
            }
            true => alert("Drive to the new house. Mind the bumps!", job::road_ahead(world, 3)),
        };
    }
    if let Some(&Holding { thing, .. }) = world.get::<Holding>(me).as_deref() {
        let is_alone = cargo::holders(world, thing).len() < 2;
        return match cargo::heft(world, thing) {
            Heft::Hoist => {
                alert("Drag it to the yellow circle.", place(world, only::<Hoist>(world)?.1.mark?))
            }
            Heft::Two if is_alone => alert("Heavy! Someone should take the other end.", None),
            _ if van::holds(world, thing) => {
                lesson(format!("{grab} puts it down."), in_van(van::LOW.with_x(0.0)))
            }
            _ if van::is_in_lane(van, own) => lesson("Up the ramp.", in_van(van::LOW.with_x(0.0))),
            _ => lesson(
                format!("Carry it to the van. {act} throws it, if you dare."),
                in_van(van::RAMP_FOOT),
            ),
        };
    }
    let mut left = cargo::whole(world);
    left.retain(|&thing| !van::holds(world, thing) || !cargo::holders(world, thing).is_empty());
    if left.is_empty()
        || Job::of(world)?.seconds_left(world) < HURRY
        || van::driver(world).is_some()
    {
        return alert(format!("Time to go! At the van, {act} gets you in."), in_van(Vec3::Y));
    }
    fetch(world, me, &left, keys)
}

fn fetch(
    world: &Observer,
    me: Entity,
    left: &[Entity],
    [grab, act]: &[String; 2],
) -> Option<Advice> {
    let own = place(world, me)?;
    if let Some((winch, _)) = only::<Hoist>(world).filter(|it| it.1.load.is_some()) {
        return alert(format!("At the winch, hold {act}."), place(world, winch));
    }
    if let Some((thing, _)) = hands::within_reach(world, me).filter(|it| left.contains(&it.0)) {
        return lesson(format!("{grab} picks it up."), place(world, thing));
    }
    if let Some(piano) = hoist::awaited(world) {
        return alert("The piano goes first, by the hoist.", place(world, piano));
    }
    let is_wanted = |&thing: &Entity| {
        cargo::holders(world, thing).len() < 1 + usize::from(cargo::heft(world, thing) == Heft::Two)
    };
    let places = left.iter().copied().filter(is_wanted).filter_map(|thing| place(world, thing));
    lesson(
        "Walk to the arrow. Everything goes in the van!",
        places.min_by(|a, b| a.distance(own).total_cmp(&b.distance(own))),
    )
}
