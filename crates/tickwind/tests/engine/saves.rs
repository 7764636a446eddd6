//! Saves: what they hold, how they are taken, and what later builds make of them.

use crate::rewind::{churning, step};
use crate::yard::*;
use tickwind::ecs::wire::Bytes;
use tickwind::prelude::*;
use tickwind::sim::files::{self, Playback, Recorder, Replay};
use tickwind::sim::{Assets, Rules, Simulation};

fn saved() -> (Simulation, Vec<u8>) {
    let mut simulation = Simulation::start(churning().into_rules(), Assets::default(), 1);
    (0..150).for_each(|_| _ = step(&mut simulation));
    let file = simulation.save().unwrap();
    (simulation, file)
}

fn save_of(game: Game) -> Vec<u8> {
    Simulation::start(game.into_rules(), Assets::default(), 1).save().unwrap()
}

fn refusal(game: Game, file: &[u8]) -> String {
    Simulation::load(game.into_rules(), file).err().expect("it was loaded").to_string()
}

/// A save as an earlier build wrote it, whose type `from` this program knows as `to`, or not at all.
fn as_if_named(file: &[u8], from: &str, to: &str) -> Vec<u8> {
    use tickwind::ecs::wire::{BitReader, BitWriter, Sink, Source};
    let bits = |bytes: &[u8]| {
        let mut input = BitReader::new(bytes);
        std::iter::from_fn(|| input.flag().ok()).collect::<Vec<_>>()
    };
    let (mut contents, from, to) = (bits(&file[24..]), bits(from.as_bytes()), bits(to.as_bytes()));
    while let Some(at) = contents.windows(from.len()).position(|window| window == from) {
        contents[at..][..to.len()].copy_from_slice(&to);
    }
    // The chunk begins with the build that wrote it.
    contents[0] ^= true;
    let mut out = BitWriter::new();
    contents.into_iter().for_each(|bit| out.flag(bit));
    let check = tickwind::math::Digest::default().bytes(out.as_bytes()).finish() as u32;
    [&file[..20], &check.to_le_bytes(), out.as_bytes()].concat()
}

#[test]
fn a_loaded_save_continues_bit_for_bit() {
    let (mut original, mut file) = saved();
    for _ in 0..6 {
        let mut loaded = Simulation::load(churning().into_rules(), &file).unwrap();
        assert_eq!(loaded.hash(), original.hash());
        (0..47).for_each(|_| assert_eq!(step(&mut loaded), step(&mut original)));
        file = loaded.save().unwrap();
    }
    assert_eq!(files::saved_by(&file).unwrap(), Some(original.rules().build()));
}

#[test]
fn a_damaged_cut_foreign_or_newer_save_is_refused_with_the_reason() {
    let (simulation, file) = saved();
    let cause =
        |file: &[u8]| Simulation::load(simulation.rules().clone(), file).err().unwrap().to_string();
    for at in (12..file.len()).step_by(97) {
        let mut damaged = file.clone();
        damaged[at] ^= 4;
        assert_eq!(cause(&damaged), "it is damaged at byte 12: the checksum does not match");
        assert_eq!(cause(&file[..at]), "it is cut short");
    }
    assert_eq!(cause(b"{}"), "it is not a Tickwind save");
    assert_eq!(
        cause(&[&file[..8], &[9], &file[9..]].concat()),
        "it has format version 9, and this build reads up to 2; update the game"
    );
    assert_eq!(refusal(Game::new("chess"), &file), r#"it is of the game "yard", not "chess""#);
}

#[test]
fn whatever_is_in_the_world_is_saved_with_no_registration() {
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Stray(f32, String);

    let game = || {
        void().on_start(|game| {
            game.spawn((Stray(1.0, "held".into()), Tag::new("sound")));
            game.spawn((
                Stray(f32::NAN, String::new()),
                Pose::at(f64::NAN, 0.0, 0.0),
                Tag::new("odd"),
            ));
            game.insert_resource(Stray(2.0, "kept".into()));
            game.send_event(Stray(3.0, "sent".into()));
        })
    };
    let mut original = Simulation::start(game().into_rules(), Assets::default(), 1);
    // The type is not met between these two loads.
    let unread = Simulation::load(game().into_rules(), &original.save().unwrap()).unwrap();
    let mut loaded = Simulation::load(game().into_rules(), &unread.save().unwrap()).unwrap();
    assert_eq!(loaded.hash(), original.hash());

    let world = loaded.world();
    let stray = |tag| world.get::<Stray>(world.tagged(tag)[0]).unwrap().clone();
    assert_eq!(stray("sound"), Stray(1.0, "held".into()));
    assert!(stray("odd").0.is_nan());
    assert_eq!(*world.resource::<Stray>().unwrap(), Stray(2.0, "kept".into()));
    assert_eq!(world.events::<Stray>().collect::<Vec<_>>(), [Stray(3.0, "sent".into())]);
    assert_eq!(loaded.hash(), original.hash());
}

#[derive(Component, Clone)]
struct Purse {
    coins: u32,
    debt: u32,
}

fn with_purse() -> Vec<u8> {
    save_of(void().on_start(|game| {
        game.spawn((Purse { coins: 7, debt: 2 }, Tag::new("hero")));
        game.insert_resource(Purse { coins: 900, debt: 0 });
    }))
}

#[test]
fn a_renamed_field_is_refused_by_name_until_the_game_says_so() {
    #[derive(Component, Clone)]
    #[data(dropped = "debt")]
    struct Pouch {
        gold: u32,
    }
    #[derive(Component, Clone, Debug, PartialEq)]
    #[data(dropped = "debt")]
    struct Chest {
        #[data(was = "coins")]
        gold: u64,
        #[data(default = 100)]
        limit: u8,
    }

    let file = as_if_named(&with_purse(), "Purse", "Pouch");
    for game in [void(), void().replicate::<Pouch>()] {
        let cause = refusal(game, &file);
        assert!(cause.contains(r#"`Pouch` no longer has the field "coins""#), "{cause}");
    }
    let file = as_if_named(&with_purse(), "Purse", "Chest");
    for game in [void(), void().replicate::<Chest>()] {
        let mut loaded = Simulation::load(game.into_rules(), &file).unwrap();
        let (before, world) = (loaded.hash(), loaded.world());
        let hero = world.tagged("hero")[0];
        assert_eq!(*world.get::<Chest>(hero).unwrap(), Chest { gold: 7, limit: 100 });
        assert_eq!(*world.resource::<Chest>().unwrap(), Chest { gold: 900, limit: 100 });
        assert_eq!(loaded.hash(), before, "reading a type changes nothing");
    }
}

#[test]
fn a_lost_type_is_refused_by_name_until_it_is_renamed_or_dropped() {
    #[derive(Component, Clone)]
    #[data(was = "Funds", dropped = "debt")]
    struct Wallet {
        coins: u32,
    }

    let file = as_if_named(&with_purse(), "Purse", "Money");
    let cause = refusal(void(), &file);
    assert!(cause.starts_with(r#"it holds "Money", which this build does not have"#), "{cause}");
    let dropped = Simulation::load(void().drop_saved("Money").into_rules(), &file).unwrap();
    assert_eq!(dropped.world().tagged("hero").len(), 1);
    assert_eq!(dropped.world().unknown_types(&dropped.world().image()), [""; 0]);

    let file = as_if_named(&with_purse(), "Purse", "Funds");
    for game in [void(), void().replicate::<Wallet>()] {
        let loaded = Simulation::load(game.into_rules(), &file).unwrap();
        let world = loaded.world();
        assert_eq!(world.get::<Wallet>(world.tagged("hero")[0]).unwrap().coins, 7);
        assert_eq!(world.resource::<Wallet>().unwrap().coins, 900);
    }
}

#[test]
fn a_games_types_may_have_the_names_of_the_engines() {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    struct Solid(u8);
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    struct Team(bool);

    let game = || {
        let game = yard().replicate::<Solid>().replicate::<Team>();
        game.on_join(|game, player| game.insert(player, (Solid(4), Team(true))))
    };
    let mut lab = Lab::new(game(), 1);
    let seat = lab.join(link(50, 0.0));
    lab.run(1.0);
    assert_client_has_the_servers::<Solid>(&mut lab, seat);
    assert_client_has_the_servers::<Team>(&mut lab, seat);
    let file = lab.server().simulation().save().unwrap();
    let loaded = Simulation::load(game().into_rules(), &file).unwrap();
    let mut players = loaded.world().query::<(&Solid, &Team, &Character)>();
    let own: Vec<_> = players.iter().map(|(solid, team, _)| (*solid, *team)).collect();
    assert_eq!(own, [(Solid(4), Team(true))]);
}

/// A churning yard beside a field of sleeping crates, which lies in one wide sensor.
fn crowded() -> Game {
    churning().on_start(|game| {
        let zone = Body::fixed(Collider::Box(vec3(200.0, 2.0, 200.0))).sensor();
        game.spawn((Pose::IDENTITY, zone));
        for place in 0..1500 {
            let (x, z) = (f64::from(place % 40) * 2.0, f64::from(place / 40) * 2.0);
            let body = Body::dynamic(Collider::Box(Vec3::splat(0.4)));
            game.spawn((Pose::at(10.0 + x, 0.4, 10.0 + z), body));
        }
    })
}

#[test]
fn a_save_in_slices_equals_one_taken_at_once() {
    let mut simulation = Simulation::start(crowded().into_rules(), Assets::default(), 1);
    assert!(simulation.poll_save().is_none());
    for round in 0..16 {
        simulation.set_sync_test(round == 9);
        simulation.begin_save();
        let mut ticks = 0;
        let snapshot = loop {
            (_, ticks) = (step(&mut simulation), ticks + 1);
            if let Some(snapshot) = simulation.poll_save() {
                break snapshot;
            }
        };
        assert!(ticks >= 6, "1,500 bodies were copied in {ticks} ticks");
        let file = std::thread::spawn(|| snapshot.into_bytes()).join().unwrap().unwrap();
        assert!(file == simulation.save().unwrap(), "round {round}");
    }
}

#[test]
fn no_tick_of_a_recording_holds_the_whole_world() {
    let game = || {
        void()
            .replicate::<Cargo>()
            .on_start(|game| {
                let mut rng = game.world_rng("cargo");
                for number in 0..3000 {
                    let cargo: Vec<u8> = (0..40).map(|_| rng.bits() as u8).collect();
                    game.spawn((Number(number), Pose::IDENTITY, Cargo(cargo.into())));
                }
            })
            .on_server(|game| {
                let all = game.query::<&Number>().entities();
                let mut rng = game.world_rng("edits");
                let [changed, gone, loaded] =
                    [(); 3].map(|()| all[rng.below(all.len() as u32) as usize]);
                game.insert(changed, Number(rng.bits()));
                game.insert(loaded, Cargo(vec![0; 100].into()));
                game.insert(all[0], Cargo(vec![rng.bits() as u8; 20_000].into()));
                game.despawn(gone);
                game.spawn(Number(rng.bits()));
            })
    };
    #[derive(Component, Clone)]
    struct Cargo(Bytes);

    let mut simulation = Simulation::start(game().into_rules(), Assets::default(), 1);
    let mut recorder = Recorder::new(&mut simulation, None);
    let (mut file, mut ticks, mut states) = (recorder.take(), Vec::new(), Vec::new());
    let whole = file.len();
    let state = |it: &Simulation| (bits_of::<Number>(it.world()), bits_of::<Cargo>(it.world()));
    for _ in 0..150 {
        simulation.step(&[]).unwrap();
        recorder.record(&mut simulation, &[]);
        ticks.push(recorder.take());
        states.push(state(&simulation));
    }
    let largest = ticks.iter().map(Vec::len).max().unwrap();
    let with_slices = ticks.iter().filter(|tick| tick.len() > 25_000).count();
    assert!(largest < whole / 2 && with_slices > 20, "{largest} of {whole}; {with_slices}");
    file.extend(ticks.concat());
    let mut playback = Playback::new(Replay::open(file).unwrap(), game().into_rules()).unwrap();
    for (run, expected) in states.iter().enumerate().rev().step_by(7) {
        playback.seek(run as f64 + 2.0).unwrap();
        assert!(state(playback.simulation()) == *expected, "after {run} ticks");
    }
}

#[test]
fn a_save_takes_on_updated_models_and_a_recording_of_it_verifies() {
    let rules = || {
        let game = Game::new("yard").prefab("slab", Prefab::model("slab.glb"));
        game.on_start(|game| {
            game.spawn((Pose::IDENTITY, Body::fixed(Collider::Model(game.prefab("slab")))));
        })
        .into_rules()
    };
    let assets = |rules: &Rules, height: f32| {
        let files = std::collections::BTreeMap::from([("slab.glb".to_owned(), slab(height))]);
        Assets::gather(rules, &files)
    };
    let top = |simulation: &Simulation| {
        let hit = simulation.observer().raycast(dvec3(0.2, 9.0, 0.1), -Vec3::Y, 20.0, None);
        hit.unwrap().point.y.round()
    };
    let rules = rules();
    let file = Simulation::start(rules.clone(), assets(&rules, 1.0), 1).save().unwrap();
    assert_eq!(top(&Simulation::load(rules.clone(), &file).unwrap()), 1.0);
    let without_files = Assets::gather(&rules, &std::collections::BTreeMap::new());
    assert_eq!(top(&Simulation::load_with(rules.clone(), &file, without_files).unwrap()), 1.0);

    let mut updated = Simulation::load_with(rules.clone(), &file, assets(&rules, 3.0)).unwrap();
    assert_eq!(top(&updated), 3.0);
    assert!(updated.observer().assets().files() == assets(&rules, 3.0).files());
    let mut recorder = Recorder::new(&mut updated, Some(file.into()));
    updated.step(&[]).unwrap();
    recorder.record(&mut updated, &[]);
    assert_eq!(Replay::open(recorder.take()).unwrap().verify(&rules).unwrap(), updated.hash());
}

/// A binary glTF file of one level triangle, which faces up.
fn slab(height: f32) -> Vec<u8> {
    let corners = [[-5.0, height, -5.0], [0.0, height, 5.0], [5.0, height, -5.0f32]];
    let bytes: Vec<u8> = corners.iter().flatten().flat_map(|part| part.to_le_bytes()).collect();
    let json = r#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"byteLength":36}],
        "bufferViews":[{"buffer":0,"byteLength":36}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}]}"#;
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let word = |number: usize| (number as u32).to_le_bytes();
    let head = [*b"glTF", word(2), word(28 + json.len() + bytes.len()), word(json.len()), *b"JSON"];
    [head.as_flattened(), json.as_bytes(), &word(bytes.len()), b"BIN\0", &bytes].concat()
}
