//! The arena, played in a lab.

mod course;
mod wandering;

use arena::{Controls, Crate, Score};
use std::time::Duration;
use tickwind::menus::{Said, Say};
use tickwind::prelude::*;
use tickwind::sim::files::{Playback, Replay};
use tickwind::sim::{Assets, Simulation};

fn bad_link() -> Conditions {
    Conditions::new(Duration::from_millis(150), 0.05)
}

fn fallen(world: &Observer) -> usize {
    world.query::<(&Crate, &Pose)>().iter().filter(|(piece, pose)| piece.has_fallen(pose)).count()
}

fn poses(world: &tickwind::ecs::World) -> Vec<(Entity, Pose)> {
    world
        .query::<(Entity, &Pose)>()
        .with::<Crate>()
        .iter()
        .map(|(entity, pose)| (entity, *pose))
        .collect()
}

#[test]
fn eight_players_on_a_bad_link_all_see_one_tower_fall_the_same_way() {
    let mut lab = Lab::new(arena::game(), 1);
    let seats = [(); 8].map(|()| (lab.join(bad_link()), lab.run_until_playing()).0);
    assert_eq!(fallen(lab.server().simulation().observer()), 0, "the towers stand by themselves");
    lab.seat(0).script(|_| Controls { walk: Vec2::Y, ..Controls::default() });
    lab.run(2.0);
    lab.seat(0).script(|_| Controls::default());
    lab.run(12.0);
    let server = poses(lab.world());
    for seat in seats {
        assert!(lab.seat(seat).frame(|frame| fallen(frame)) >= 3);
        assert_eq!(poses(lab.seat(seat).client().simulation().unwrap().world()), server);
    }
}

#[test]
fn a_tower_lies_for_45_seconds_whenever_it_fell() {
    let mut lab = Lab::new(arena::game(), 1);
    lab.run(43.0);
    let (piece, _) = poses(lab.world())[0];
    lab.world().insert(piece, Pose::at(-16.0, 0.5, 19.0));
    lab.run(44.0);
    assert!(fallen(lab.server().simulation().observer()) > 0);
    lab.run(4.0);
    assert_eq!(fallen(lab.server().simulation().observer()), 0);
}

#[test]
fn a_running_player_is_hit_where_the_shooter_saw_it() {
    let mut lab = Lab::new(arena::game(), 2);
    let [shooter, runner] = [(); 2].map(|()| (lab.join(bad_link()), lab.run_until_playing()).0);
    let (me, target) = (lab.seat(shooter).me(), lab.seat(runner).me());
    lab.world().insert(me, Pose::at(-16.0, 0.05, 19.0));
    lab.world().insert(target, Pose::at(-22.0, 0.05, -3.0));
    lab.run(2.0);
    lab.seat(runner).script(|_| Controls { walk: Vec2::X, ..Controls::default() });
    lab.run(0.8);
    let mut loaded = true;
    lab.seat(shooter).script(move |frame| {
        let eye = frame.get::<Pose>(me).unwrap().position + DVec3::Y * 2.25;
        let aim = (frame.pose(target).unwrap().position + DVec3::Y - eye).as_vec3().normalize();
        let (yaw, pitch) = (portable::atan2(-aim.x, -aim.z), portable::asin(aim.y));
        Controls { yaw, pitch, fire: std::mem::take(&mut loaded), ..Controls::default() }
    });
    lab.run(1.5);
    assert_eq!(lab.seat(runner).frame(|frame| *frame.get::<Score>(me).unwrap()), Score(1));
}

#[test]
fn names_and_chat_reach_others_as_plain_text() {
    let mut lab = Lab::new(arena::game(), 3);
    let speaker = lab.join_with(
        arena::game().client(|client| client.name = "<b>\u{1b}[31mRed\n".into()),
        bad_link(),
    );
    let listener = lab.join(bad_link());
    lab.run_until_playing();
    lab.seat(speaker)
        .frame(|frame| frame.send(Say(format!("hi\r\nBot 1: \u{202e}{}", "x".repeat(200)))));
    lab.run(2.0);
    let open = |event| {
        if let ClientEvent::Message(message) = event { message.open::<Said>() } else { None }
    };
    let heard: Vec<_> = lab.seat(listener).take_events().into_iter().filter_map(open).collect();
    assert_eq!(
        heard,
        [Said { name: "<b>[31mRed".into(), text: format!("hiBot 1: {}", "x".repeat(91)) }]
    );
}

#[test]
fn quick_chat_lines_all_arrive_and_the_sender_of_a_flood_is_told_of_each_that_did_not() {
    let mut lab = Lab::new(arena::game(), 3);
    let [speaker, listener] = [(); 2].map(|()| lab.join(Conditions::default()));
    lab.run_until_playing();
    lab.seat(speaker).frame(|frame| (1..=7).for_each(|line| frame.send(Say(line.to_string()))));
    lab.run(1.0);
    lab.seat(speaker).frame(|frame| frame.send(Say("8".into())));
    lab.run(1.0);
    let [own, heard] = [speaker, listener].map(|seat| {
        let lines = lab.seat(seat).take_events().into_iter().filter_map(|event| match event {
            ClientEvent::Message(message) => message.open::<Said>(),
            _ => None,
        });
        let mark = |said: Said| said.text + if said.name.contains("not sent") { "!" } else { "" };
        lines.map(mark).collect::<Vec<_>>().join(" ")
    });
    assert_eq!([own, heard], ["1 2 3 4 5 6! 7! 8", "1 2 3 4 5 8"]);
}

#[test]
fn bots_knock_things_over_under_the_sync_test() {
    let mut lab = Lab::with(arena::game(), |rules| {
        Simulation::start_after(Tick(1500), rules, Assets::default(), 4)
    });
    lab.server().last_tick().0.set_sync_test(true);
    lab.add_bots(8);
    lab.run(12.0);
    assert!(fallen(lab.server().simulation().observer()) > 3);
}

/// One file of each format version, as the release that introduced it wrote it. They are never
/// made again.
const SAVES: [&[u8]; 2] =
    [include_bytes!("../fixtures/version-1.save"), include_bytes!("../fixtures/version-2.save")];
const REPLAYS: [&[u8]; 3] = [
    include_bytes!("../fixtures/version-1.replay"),
    include_bytes!("../fixtures/version-2.replay"),
    include_bytes!("../fixtures/version-3.replay"),
];

#[test]
fn every_version_of_the_save_format_opens_whole_and_runs() {
    for save in SAVES {
        let mut simulation = Simulation::load(arena::game().into_rules(), save).unwrap();
        let world = simulation.world();
        assert_eq!(world.query::<&Crate>().count(), 49);
        assert_eq!(world.query::<&Player>().count(), 2);
        assert_eq!(world.tagged("ball").len(), 1);
        (0..120).for_each(|_| simulation.step(&[]).unwrap());
        assert!(
            poses(simulation.world()).iter().all(|(_, pose)| pose.position.y > 0.4),
            "the floor is solid"
        );
    }
}

#[test]
fn every_version_of_the_replay_format_can_be_watched() {
    for replay in REPLAYS {
        let replay = Replay::open(replay.to_vec()).unwrap();
        let (first, last) = replay.ticks().into_inner();
        let mut playback = Playback::new(replay, arena::game().into_rules()).unwrap();
        let places = [first + 5, last - 5].map(|tick| {
            playback.seek(tick.0 as f64).unwrap();
            assert_eq!(poses(playback.simulation().world()).len(), 49);
            let bot = playback.simulation().observer().player(PlayerId(0)).unwrap();
            playback.simulation().world().get::<Pose>(bot).unwrap().position
        });
        assert!(places[0].distance(places[1]) > 1.0, "the bot walks");
    }
}

/// A glTF file of a slab 30 m across: its top at y = 0, and its underside, which faces down, below.
fn slab() -> Vec<u8> {
    let corners = [[-15.0, -15.0], [-15.0, 15.0], [15.0, 15.0], [15.0, -15.0f32]];
    let face =
        |y: f32, order: [usize; 6]| order.map(|corner| [corners[corner][0], y, corners[corner][1]]);
    let vertices = [face(0.0, [0, 1, 2, 0, 2, 3]), face(-9.0, [0, 2, 1, 0, 3, 2])];
    let bytes: Vec<u8> =
        vertices.iter().flatten().flatten().flat_map(|part| part.to_le_bytes()).collect();
    let mut json =
        r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"byteLength":144}],
        "bufferViews":[{"buffer":0,"byteLength":144}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":12,"type":"VEC3"}]}"#
            .to_owned();
    json += &" ".repeat(json.len().wrapping_neg() % 4);
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + 144), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(144), b"BIN\0", &bytes].concat()
}

#[test]
fn a_loaded_level_reaches_clients_and_everything_starts_on_top_of_it() {
    let mut assets = Assets::default();
    assets.add_model("level", "slab.glb", slab().into()).unwrap();
    let mut lab = Lab::with(arena::game(), |rules| Simulation::start(rules, assets, 5));
    let seat = lab.join(bad_link());
    lab.run_until_playing();
    lab.run(3.0);
    let client = lab.seat(seat).client();
    let world = client.simulation().unwrap().world();
    assert!(
        world.query::<&Crate>().count() > 0
            && world.query::<&Pose>().iter().all(|pose| pose.position.y >= 0.0)
    );
    assert!(world.get::<Walker>(client.me().unwrap()).unwrap().is_grounded());
    assert_eq!(client.stats().corrections, 0);
}
