//! The ready-made screens of a hall and of a match room.

use super::code::Code;
use super::{
    FindRoom, Lobbies, NoRoom, OpenRoom, OpenRooms, Participation, Round, SetReady, Stage,
};
use crate::prelude::*;
use std::sync::Arc;
use tickwind_net::is_entrance;

/// In logical pixels.
const WIDTH: f32 = 400.0;
const LIST_HEIGHT: f32 = 170.0;
const CODE_SIZE: f32 = 28.0;
const COUNTDOWN_SIZE: f32 = 72.0;
/// From a player to the camera of one who watches them, in metres.
const WATCHING_FROM: DVec3 = dvec3(0.0, 7.0, 10.0);

/// What the player has done in the hall's form.
#[derive(Clone, Default)]
struct Form {
    mode: usize,
    code: String,
    refusal: Option<String>,
    is_searching: bool,
}

/// How often one who watches has asked for the next player.
#[derive(Default)]
struct Watched(usize);

pub(super) fn plugin(game: Game, lobbies: Arc<Lobbies>) -> Game {
    game.on_screen(crate::menus::forget_on_joining::<Form>).on_frame(move |frame| {
        let is_in = *frame.connection() == ConnectionState::Playing && !frame.is_replay();
        let (round, own) =
            (frame.round().map(|it| it.clone()), frame.me().and_then(|me| Some(*frame.get(me)?)));
        if frame.me().is_none_or(|me| !frame.has::<Pose>(me)) && !frame.is_in_round() {
            frame.hide_touch_controls();
        }
        match round.zip(own) {
            _ if !is_in => {}
            Some((round, own)) => show_round(frame, &lobbies, &round, own),
            None if is_entrance(frame.room()) && frame.destination().code.is_none() => {
                show_hall(frame, &lobbies)
            }
            None => {}
        }
    })
}

/// Follows an invitation from the hall, and keeps the way back to a match room for after a reload.
pub(super) fn remember_room(frame: &mut Frame) {
    let has_arrived = frame.events().contains(&ClientEvent::Ready);
    let here = frame.round().map(|it| it.code.clone()).filter(|_| !frame.destination().is_solo);
    match frame.destination().code.clone() {
        Some(wanted) if has_arrived && is_entrance(frame.room()) => {
            frame.send(FindRoom::Code(wanted))
        }
        // The player has taken up an earlier seat, and is invited elsewhere.
        Some(wanted)
            if has_arrived && Code::read(&wanted).is_some_and(|it| Some(it.text()) != here) =>
        {
            frame.join(frame.destination().clone());
        }
        _ if has_arrived || !frame.messages::<NoRoom>().is_empty() => {
            frame.data.itinerary.destination.code = here
        }
        _ => {}
    }
}

/// An invitation has been followed once the player is on the way, so a journey that fails is not made again.
pub(super) fn forget_invitation(frame: &mut Frame) {
    if frame.events().iter().any(|it| matches!(it, ClientEvent::Travelled(_))) {
        frame.data.itinerary.destination.code = None;
    }
}

fn show_hall(frame: &mut Frame, lobbies: &Lobbies) {
    let mut form = frame.state::<Form>().clone();
    if let Some(NoRoom(why)) = frame.messages().pop() {
        (form.refusal, form.is_searching) = (Some(why), false);
    }
    let panel = frame.ui().panel(Anchor::Center).width(WIDTH);
    let modes: Vec<&str> = lobbies.modes.iter().map(|it| &*it.name).collect();
    match modes[..] {
        [only] => panel.heading(only),
        _ => panel.choice("Mode", &mut form.mode, &modes),
    };
    let (mode, mut wish) = (modes[form.mode].to_owned(), None);
    let mut offer = |button: Widget, find: FindRoom| {
        if button.disabled(form.is_searching).pressed() {
            wish = Some(find);
        }
    };
    offer(panel.button("Quick play").primary(), FindRoom::QuickPlay(mode.clone()));
    if !frame.destination().is_solo {
        let (new, by_code) = (panel.row(), panel.row());
        offer(new.button("Private room").grow(), FindRoom::Private(mode.clone()));
        offer(new.button("Public room").grow(), FindRoom::Public(mode));
        let field = by_code.text_box("Code", &mut form.code).hint("A friend's code").grow();
        offer(by_code.button("Join").rigid(), FindRoom::Code(form.code.clone()));
        form.refusal.iter().for_each(|why| _ = panel.text(why).color(frame.theme().accent));
        let rooms = frame.query::<&OpenRooms>().iter().next().cloned().unwrap_or_default().0;
        let list = if rooms.is_empty() {
            panel.text("No public room is open.").faint()
        } else {
            panel.list("Open rooms", LIST_HEIGHT)
        };
        rooms
            .iter()
            .for_each(|room| offer(add_room(&list, room), FindRoom::Code(room.code.clone())));
        wish = wish.or(field.submitted().then(|| FindRoom::Code(form.code.clone())));
    }
    lobbies.in_screens.iter().for_each(|add| add(frame, &panel));
    if let Some(wish) = wish {
        (form.refusal, form.is_searching) = (None, true);
        frame.send(wish);
    }
    *frame.state() = form;
}

/// Gives its button.
fn add_room<'a>(list: &Widget<'a>, room: &OpenRoom) -> Widget<'a> {
    let row = list.item(&room.code);
    let texts = row.column().grow().gap(0.0);
    texts.text(format!("{}, {} of {}", room.mode, room.players, room.seats)).one_line();
    let details: Vec<_> =
        room.details.iter().map(|(caption, text)| format!("{caption}: {text}")).collect();
    if !details.is_empty() {
        texts.text(details.join(", ")).faint();
    }
    let verb = if room.is_gathering && room.players < room.seats { "Join" } else { "Watch" };
    row.button(format!("{verb} {}", room.code)).rigid()
}

fn show_round(frame: &mut Frame, lobbies: &Lobbies, round: &Round, own: Participation) {
    let seconds_left =
        round.until.map(|until| (until.since(frame.tick()) as f32 * frame.world().dt()).ceil());
    match round.stage {
        Stage::Gathering => show_gathering(frame, lobbies, round, own, seconds_left),
        Stage::Countdown => {
            let count = seconds_left.unwrap_or(1.0).clamp(1.0, f32::MAX).to_string();
            frame.ui().column(Anchor::Center).text(count).text_size(COUNTDOWN_SIZE).bold();
        }
        Stage::Playing if own == Participation::Watching => watch(frame),
        Stage::Playing => {}
        Stage::Results => show_results(frame, lobbies, round, own),
    }
}

fn show_gathering(
    frame: &mut Frame,
    lobbies: &Lobbies,
    round: &Round,
    own: Participation,
    seconds_left: Option<f32>,
) {
    let panel = frame.ui().panel(Anchor::Center).width(WIDTH);
    let head = panel.row();
    head.heading(&round.mode).grow().one_line();
    if let Some(mut link) = frame.invitation() {
        head.text(&round.code).text_size(CODE_SIZE).bold().color(frame.theme().accent).rigid();
        panel.text_field("Invitation link", &mut link);
    }
    let (list, mut seated) = (panel.list("Players", LIST_HEIGHT), 0);
    for (entity, player, &part) in frame.query::<(Entity, &Player, &Participation)>().iter() {
        let row = list.item(entity);
        row.text(&player.name).grow().one_line();
        match part {
            Participation::Ready => row.text("is ready").color(frame.theme().accent),
            Participation::Watching => row.text("watches").faint(),
            _ => row.text("is not ready").faint(),
        };
        seated += u16::from(part != Participation::Watching);
    }
    if seated < round.fewest {
        panel.text(format!("Waiting for {} more to join.", round.fewest - seated)).faint();
    }
    seconds_left
        .inspect(|left| _ = panel.text(format!("Starting in {left} s with those who are ready.")));
    lobbies.in_screens.iter().for_each(|add| add(frame, &panel));
    add_buttons(frame, &panel, own, "Ready");
}

fn show_results(frame: &mut Frame, lobbies: &Lobbies, round: &Round, own: Participation) {
    let dialog = frame.ui().dialog("Results");
    let list = dialog.list("Results", LIST_HEIGHT);
    for (place, (name, points)) in round.results.iter().enumerate() {
        let row = list.item(place);
        row.text((place + 1).to_string()).faint().rigid();
        row.text(name).grow().one_line();
        row.text(points.to_string()).bold().rigid();
    }
    lobbies.in_screens.iter().for_each(|add| add(frame, &dialog));
    add_buttons(frame, &dialog, own, "Again");
}

fn add_buttons(frame: &mut Frame, to: &Widget, own: Participation, label: &str) {
    let (row, is_ready) = (to.row(), own == Participation::Ready);
    if row.button("Leave the room").grow().pressed() {
        frame.join(frame.destination().clone().code(""));
    }
    let button = row.button(if is_ready { "Not ready" } else { label }).primary().grow();
    if button.disabled(own == Participation::Watching).pressed() {
        frame.send(SetReady(!is_ready));
    }
}

/// Follows one of those who play, unless the game has given the watcher a place of their own.
fn watch(frame: &mut Frame) {
    let row = frame.ui().panel(Anchor::Bottom).row().wrap();
    let mut playing = frame.find(&Participation::Playing);
    playing.retain(|&player| frame.pose(player).is_some());
    let turn = frame.state::<Watched>().0;
    let followed = playing
        .get(turn % playing.len().max(1))
        .filter(|_| frame.me().and_then(|me| frame.pose(me)).is_none());
    let name = followed.and_then(|&it| Some(frame.get::<Player>(it)?.name.clone()));
    row.text(
        name.map_or("Watching until the next round".into(), |name| format!("Watching {name}")),
    )
    .one_line();
    if let Some(pose) = followed.and_then(|&player| frame.pose(player)) {
        frame.view.camera = Camera::looking_at(pose.position + WATCHING_FROM, pose.position);
        frame.state::<Watched>().0 += usize::from(row.button("Next").pressed());
    }
    if row.button("Leave the room").pressed() {
        frame.join(frame.destination().clone().code(""));
    }
}
