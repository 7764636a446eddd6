//! The lab, for tests.

use super::components::Slot;
use super::frames::{Connection, Stats};
use super::game::take_game;
use super::input::Input;
use crate::Outcome;
use crate::context::Access;
use crate::script::Script;
use crate::table::functions;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;
use tickwind::net::ServerEvent;
use tickwind::prelude::{Data, Entity};
use tickwind::sim::files::Replay;
use tickwind_ecs::wire::Bytes;

#[derive(Data, Clone)]
struct LabHandle {
    number: u32,
}

/// One player of a lab: a whole client, with a screen that draws on paper.
#[derive(Data, Clone)]
struct Seat {
    lab: LabHandle,
    number: u32,
}

#[derive(Data, Clone)]
struct Conditions {
    /// The round trip.
    lag_ms: f32,
    jitter_ms: f32,
    /// The share of packets that are lost, from 0 to 1.
    loss: f32,
}

fn conditions_of(given: Option<Conditions>) -> tickwind::transport::Conditions {
    let Conditions { lag_ms, jitter_ms, loss } = given.unwrap_or_else(Conditions::blank);
    let time = |ms: f32| Duration::try_from_secs_f32(ms / 1e3).unwrap_or_default();
    let mut conditions = tickwind::transport::Conditions::new(time(lag_ms), loss);
    conditions.jitter = time(jitter_ms);
    conditions
}

thread_local!(static LABS: RefCell<BTreeMap<u32, Rc<RefCell<tickwind::Lab>>>> = const { RefCell::new(BTreeMap::new()) });

impl LabHandle {
    fn with<R>(&self, work: impl FnOnce(&mut tickwind::Lab) -> R) -> Outcome<R> {
        let lab =
            LABS.with_borrow(|labs| labs.get(&self.number).cloned()).ok_or("this lab is gone")?;
        let mut lab = lab
            .try_borrow_mut()
            .map_err(|_| "a lab cannot be used from a function that it is running")?;
        Ok(work(&mut lab))
    }

    fn seat(self, add: impl FnOnce(&mut tickwind::Lab) -> usize) -> Outcome<Seat> {
        Ok(Seat { number: self.with(add)? as u32, lab: self })
    }
}

impl Seat {
    fn with<R>(&self, work: impl FnOnce(&mut tickwind::Seat) -> R) -> Outcome<R> {
        self.lab.with(|lab| work(lab.seat(self.number as usize)))
    }
}

functions! {
    SETUP: "lab", _ = anything;

    fn open(number: u32, seed: u32, mode: Option<String>) {
        let lab = match mode {
            Some(mode) => tickwind::Lab::in_match(take_game()?, &mode, seed.into()),
            None => tickwind::Lab::new(take_game()?, seed.into()),
        };
        _ = LABS.with_borrow_mut(|labs| labs.insert(number, Rc::new(RefCell::new(lab))))
    }
    fn close(number: u32) { drop(LABS.with_borrow_mut(|labs| labs.remove(&number))) }
    fn upgrade(lab: LabHandle) {
        let game = take_game()?;
        lab.with(|lab| lab.upgrade(game))?
    }
    fn look(lab: LabHandle, room: Option<String>, script: Script) {
        lab.with(|lab| {
            let server = match &room {
                Some(name) => lab.room(name).ok_or(format!("no room {name:?} is open"))?,
                None => lab.server(),
            };
            script.run(Access::Observer(server.simulation().observer()), None, Vec::new());
            Outcome::Ok(())
        })??
    }
    fn look_at_frame(seat: Seat, script: Script) {
        _ = seat.with(|seat| seat.frame(|frame| script.run(Access::Frame(frame), None, Vec::new())))?
    }
    fn script(seat: Seat, slot: u32, script: Script) {
        let slot = Slot::numbered(slot)?.own()?;
        seat.with(|seat| seat.packed_script(move |frame| slot.pack(script.run(Access::Input(frame), None, Vec::new()))))?
    }
    fn verify(replay: Bytes) -> String {
        let replay = Replay::open(replay.to_vec()).map_err(|cause| cause.to_string())?;
        format!("{:016x}", replay.verify(&take_game()?.into_rules()).map_err(|cause| cause.to_string())?)
    }
}

functions! {
    LAB: "Lab", _ = anything;

    /// Adds a player, over a link with these conditions.
    fn join(this: LabHandle, conditions: Option<Conditions>) -> Seat { this.seat(|lab| lab.join(conditions_of(conditions)))? }
    /// The same for one who asks for a room.
    fn join_room(this: LabHandle, room: String, conditions: Option<Conditions>) -> Seat {
        this.seat(|lab| lab.join_room(&room, conditions_of(conditions)))?
    }
    /// The same for one who starts at the title screen.
    fn visit(this: LabHandle, conditions: Option<Conditions>) -> Seat { this.seat(|lab| lab.visit(conditions_of(conditions)))? }
    /// Seats bots.
    fn add_bots(this: LabHandle, count: u16) { this.with(|lab| lab.add_bots(count.into()))? }
    /// Lets this many seconds pass.
    fn run(this: LabHandle, seconds: f64) { this.with(|lab| lab.run(seconds))? }
    /// Runs until every seat is playing, but for those that stay at the title screen.
    fn run_until_playing(this: LabHandle) { this.with(tickwind::Lab::run_until_playing)? }
    /// Stops the server cleanly, and starts another on the same store.
    fn restart(this: LabHandle) { this.with(tickwind::Lab::restart)? }
    /// The same with no warning.
    fn crash(this: LabHandle) { this.with(tickwind::Lab::crash)? }
    /// Starts to record the match. Call it before the first `run`.
    fn record(this: LabHandle) { this.with(tickwind::Lab::record)? }
    /// Takes the bytes of the recording since the last call.
    fn take_recording(this: LabHandle) -> Bytes { this.with(|lab| lab.take_recording().into())? }
    /// A hash of the server's whole world.
    fn hash(this: LabHandle) -> String { this.with(|lab| format!("{:016x}", lab.server().last_tick().0.hash()))? }
    /// Has every tick run twice, and throw at the first difference.
    fn set_sync_test(this: LabHandle, on: bool) { this.with(|lab| lab.server().last_tick().0.set_sync_test(on))? }
    /// Takes the mistakes of the game's that the server has reported since the last call.
    fn take_faults(this: LabHandle) -> Vec<String> {
        let fault = |event| if let ServerEvent::Error(text) = event { Some(text) } else { None };
        this.with(|lab| lab.take_events().into_iter().filter_map(fault).collect())?
    }
}

functions! {
    SEAT: "Seat", _ = anything;

    /// Its player's entity.
    fn me(this: Seat) -> Entity { this.with(|seat| seat.me())? }
    /// How it stands with the server.
    fn connection(this: Seat) -> Connection { this.with(|seat| (&seat.connection()).into())? }
    /// Its corrections, its round trip and more.
    fn stats(this: Seat) -> Stats { this.with(|seat| (&seat.client().stats()).into())? }
    /// Presses a key, moves the mouse or the like.
    fn input(this: Seat, event: Input) { this.with(|seat| seat.input(event.into()))? }
    /// Clicks the widget that has this label.
    fn press(this: Seat, label: String) { this.with(|seat| seat.press(&label))? }
    /// Clicks a text field, and leaves this text in it.
    fn fill(this: Seat, label: String, text: String) { this.with(|seat| seat.fill(&label, &text))? }
    /// Presses Enter in a text field.
    fn submit(this: Seat, label: String) { this.with(|seat| seat.submit(&label))? }
    /// Moves a slider.
    fn slide(this: Seat, label: String, value: f32) { this.with(|seat| seat.slide(&label, value))? }
    /// All the text that its widgets show, in the order of reading.
    fn texts(this: Seat) -> Vec<String> { this.with(|seat| seat.texts().into_iter().map(String::from).collect())? }
    /// Kills its link without a word to either end.
    fn cut(this: Seat) { this.with(tickwind::Seat::cut)? }
    /// Lets it make a new link.
    fn mend(this: Seat) { this.with(tickwind::Seat::mend)? }
    /// Starts its page again.
    fn reload(this: Seat) { this.lab.with(|lab| lab.reload(this.number as usize))? }
}
