//! A steady tick allocates nothing: one in which things move, talk and are lost in the post, but
//! nothing is made, destroyed, woken or corrected. `RUST_BACKTRACE=1` shows where one does.

use crate::yard::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;
use tickwind::net::{Client, ClientSettings, Server, ServerSettings, Transmit};
use tickwind::physics::{Settings, catalogue};
use tickwind::prelude::*;
use tickwind::sim::{Assets, Message, Packed, Simulation};

thread_local! {
    static COUNTING: Cell<bool> = const { Cell::new(false) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static CAUGHT: RefCell<Vec<Backtrace>> = const { RefCell::new(Vec::new()) };
}

struct Counter;

#[global_allocator]
static ALLOCATOR: Counter = Counter;

#[allow(unsafe_code, reason = "an allocator has to be")]
// SAFETY: each call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        if COUNTING.replace(false) {
            CAUGHT.with_borrow_mut(|caught| caught.push(Backtrace::capture()));
            COUNTING.set(true);
        }
        // SAFETY: the caller's promises are the system's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: it came from `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that this thread has allocated, less those that it has freed.
pub fn bytes_held() -> isize {
    HELD.get()
}

/// Where this thread allocates during `work`.
fn allocations_in(work: impl FnOnce()) -> Vec<Backtrace> {
    COUNTING.set(true);
    work();
    COUNTING.set(false);
    CAUGHT.take()
}

#[track_caller]
fn assert_none(caught: &[Backtrace]) {
    let places: std::collections::BTreeSet<_> = caught.iter().map(Backtrace::to_string).collect();
    assert!(
        caught.is_empty(),
        "{} allocations:\n{}",
        caught.len(),
        Vec::from_iter(places).join("\n")
    );
}

#[test]
fn the_counter_sees_a_new_and_a_growing_list() {
    let caught = allocations_in(|| std::hint::black_box(vec![1]).extend([2; 100]));
    assert_eq!(caught.len(), 2);
}

#[test]
fn a_physics_step_allocates_nothing_with_history_rewinds_and_hashes_on_any_threads() {
    for (scene, threads) in [("tower", 1), ("ragdolls", 1), ("pyramids", 2)] {
        let mut settings = Settings::default();
        (settings.threads, settings.sleep) = (threads, false);
        let mut world = catalogue::find(scene).unwrap().build(settings).unwrap();
        world.set_history(2);
        let mut play = |rounds| {
            for _ in 0..rounds {
                for _ in 0..2 {
                    world.step(catalogue::DT).unwrap();
                    world.commit();
                    world.hash();
                }
                world.rewind(1).unwrap();
            }
        };
        play(if threads == 1 { 400 } else { 20 });
        assert_none(&allocations_in(|| play(10)));
    }
}

#[derive(Component, Clone)]
struct Orbit(f32);

/// Things circle in and out of view, and a restless stack stands within the player's reach.
fn busy_yard() -> Game {
    yard()
        .on_start(|game| {
            game.insert_resource(Number(0));
            for k in 0..100 {
                let body = Body::kinematic(Collider::Sphere(0.2));
                game.spawn((Orbit(k as f32), Pose::at(0.0, 20.0, 0.0), body, Number(0)));
            }
            for level in 0..3 {
                let cube = Body::dynamic(Collider::Box(Vec3::splat(0.4)));
                let restless = cube.with(|body| body.can_sleep = false);
                game.spawn((Pose::at(2.0, 0.4 + 0.8 * f64::from(level), 0.0), restless));
            }
        })
        .on_server(|game| {
            let turn = (game.tick().0 % 240) as f32 / 240.0 * std::f32::consts::TAU;
            for (orbit, mut pose) in game.query::<(&Orbit, &mut Pose)>().iter() {
                let (sin, cos) = portable::sin_cos(turn + orbit.0);
                pose.position = vec3(20.0 + 20.0 * cos, 20.0, 20.0 * sin).as_dvec3();
            }
            game.query::<&mut Number>().iter().for_each(|mut number| number.0 ^= 1);
            game.resource_mut::<Number>().unwrap().0 += 1;
        })
        .predict(|game| game.send_event(Note(game.events::<Note>().count() as u32)))
        .on_message(|game, _, note: Note| game.send(To::All, note))
}

/// One direction of a link that takes three ticks and loses every 20th datagram.
#[derive(Default)]
struct Post {
    bytes: VecDeque<u8>,
    /// The tick of arrival and the length of each datagram.
    datagrams: VecDeque<(u32, usize)>,
    sent: u32,
}

impl Post {
    fn send(&mut self, tick: u32, datagram: &[u8]) {
        self.sent += 1;
        if !self.sent.is_multiple_of(20) {
            self.bytes.extend(datagram);
            self.datagrams.push_back((tick + 3, datagram.len()));
        }
    }

    fn deliver(&mut self, tick: u32, mut receive: impl FnMut(&[u8])) {
        while let Some((_, len)) = self.datagrams.pop_front_if(|next| next.0 <= tick) {
            receive(&self.bytes.make_contiguous()[..len]);
            self.bytes.drain(..len);
        }
    }
}

/// What a server and what its client allocate in four seconds, after twenty.
fn late_allocations(interest: Interest, in_view: Range<usize>) -> [Vec<Backtrace>; 2] {
    let (rules, mut settings) = (busy_yard().into_rules(), ServerSettings::default());
    settings.interest = interest;
    let mut simulation = Simulation::start(rules.clone(), Assets::default(), 1);
    simulation.set_history(8);
    let mut server = Server::new(simulation, settings, [0; 32], Duration::ZERO);
    let peer = server.connect(Duration::ZERO);
    let mut client = Client::new(rules, ClientSettings::default(), Duration::ZERO);
    let (mut up, mut down, mut echoes) = (Post::default(), Post::default(), 0);
    let mut caught = [Vec::new(), Vec::new()];
    for tick in 1..1440 {
        let now = Duration::from_secs(tick.into()) / 60;
        let on_server = allocations_in(|| {
            up.deliver(tick, |datagram| server.receive(peer, now, datagram));
            server.tick(now).unwrap();
            server.last_tick().0.hash();
            server.transmit(|_, transmit| {
                if let Transmit::Datagram(datagram) = transmit {
                    down.send(tick, datagram);
                }
            });
        });
        let on_client = allocations_in(|| {
            down.deliver(tick, |datagram| client.receive(now, datagram));
            let stick = walking(0.0, if tick / 30 % 2 == 0 { 1.0 } else { -1.0 });
            client.send(Message::new(&Note(tick)));
            client.update(now, |_, _, _| Some(Packed::of(&stick)), |bytes| up.send(tick, bytes));
            echoes +=
                client.drain_events().filter(|it| matches!(it, ClientEvent::Message(_))).count();
            if let Some((simulation, blender)) = client.scene() {
                blender.drain_changed(simulation.world(), |_, _, _| {});
            }
        });
        if tick >= 1200 {
            caught[0].extend(on_server);
            caught[1].extend(on_client);
        }
    }
    let world = client.simulation().unwrap().world();
    assert_eq!(world.query::<&Pose>().without::<tickwind::sim::Remote>().count(), 4);
    assert!(in_view.contains(&world.query::<&Number>().count()) && echoes > 1300);
    caught
}

#[test]
fn a_steady_tick_allocates_nothing_on_a_server_or_on_its_client() {
    late_allocations(Interest::default(), 100..101).iter().for_each(|caught| assert_none(caught));
}

/// For the client, those are spawns and despawns.
#[test]
fn things_that_come_into_view_and_leave_it_make_a_server_allocate_nothing() {
    assert_none(&late_allocations(Interest::within(30.0), 10..90)[0]);
}
