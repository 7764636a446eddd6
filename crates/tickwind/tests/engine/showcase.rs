//! Plays the showcase's games off-screen, and checks their pixels and their samples.

#![allow(clippy::disallowed_methods, reason = "nothing here feeds a simulation")]

#[path = "../../examples/showcase/bend.rs"]
pub mod bend;
#[path = "../../examples/showcase/carry.rs"]
pub mod carry;
#[path = "../../examples/showcase/controls.rs"]
mod controls;
#[path = "../../examples/showcase/drive.rs"]
pub mod drive;
#[path = "../../examples/showcase/fireworks.rs"]
mod fireworks;
#[path = "../../examples/showcase/flock.rs"]
mod flock;
#[path = "../../examples/showcase/playground.rs"]
pub mod playground;
#[path = "../../examples/showcase/pond.rs"]
mod pond;
#[path = "../../examples/showcase/sail.rs"]
pub mod sail;
#[path = "../../examples/showcase/smash.rs"]
pub mod smash;
#[path = "../../examples/showcase/sprites.rs"]
mod sprites;
#[path = "../../examples/showcase/tumble.rs"]
pub mod tumble;

use std::time::Duration;
use tickwind::Screen;
use tickwind::assets::Image;
use tickwind::prelude::*;
use tickwind::view::{InputEvent, View};
use tickwind_audio::Mixer;
use tickwind_render::{Quality, Renderer};

const SIZE: Vec2 = vec2(480.0, 300.0);
const FRAME: Duration = Duration::from_millis(20);

/// What a window is to a game, with no window.
struct Booth {
    screen: Screen,
    renderer: Renderer,
    mixer: Mixer,
    view: View,
    now: Duration,
    loudest: f32,
}

impl Booth {
    fn new(game: Game) -> Self {
        let renderer =
            Renderer::offscreen(SIZE.x as u32, SIZE.y as u32, Some(Quality::HIGH)).unwrap();
        let (mut screen, mut view) = (Screen::solo(game, 1).unwrap(), View::default());
        (view.viewport, view.compute.is_supported) = (SIZE, renderer.has_compute());
        screen.input(&InputEvent::Resized(SIZE));
        let mut booth = Self {
            screen,
            renderer,
            mixer: Mixer::offline(8000, 8),
            view,
            now: Duration::ZERO,
            loudest: 0.0,
        };
        booth.run(30);
        booth
    }

    /// Runs frames, and draws the last.
    fn run(&mut self, frames: u32) -> Image {
        for _ in 0..frames {
            self.now += FRAME;
            self.view.clear();
            self.view.seconds = self.now.as_secs_f64();
            assert!(self.screen.frame(self.now, &mut self.renderer, &mut self.view).is_continue());
            self.mixer.update(&self.view, self.now);
            self.loudest =
                self.mixer.render(160).iter().fold(self.loudest, |most, it| most.max(it[0]));
        }
        let picture = self.renderer.capture(&self.view).unwrap();
        assert_eq!([self.renderer.take_warnings(), self.mixer.take_warnings()].concat(), [""; 0]);
        picture
    }

    fn after(&mut self, events: &[InputEvent], frames: u32) -> Image {
        events.iter().for_each(|event| self.screen.input(event));
        self.run(frames)
    }

    fn fact(&self, key: &str) -> &str {
        &self.screen.facts().iter().find(|fact| fact.0 == key).unwrap().1
    }

    fn position(&self) -> Vec<f32> {
        self.fact("position").split(',').map(|part| part.parse().unwrap()).collect()
    }
}

/// How many pixels pass a test, and where their centre is.
fn patch(picture: &Image, test: impl Fn([i32; 3]) -> bool) -> (usize, Vec2) {
    let pixels = (0..)
        .zip(picture.rgba.chunks(4))
        .filter(|(_, it)| test([it[0], it[1], it[2]].map(i32::from)));
    let places: Vec<_> = pixels
        .map(|(at, _)| vec2((at % picture.width) as f32, (at / picture.width) as f32))
        .collect();
    (places.len(), places.iter().sum::<Vec2>() / places.len() as f32)
}

#[test]
fn the_bee_is_drawn_where_it_flies_beats_its_wings_and_a_flower_is_pointed_at() {
    let mut booth = Booth::new(sprites::game());
    let yellow = |picture: &Image| patch(picture, |pixel| pixel == [0xff, 0xd0, 0x20]);
    let (count, start) = yellow(&booth.run(1));
    assert!(count > 200 && booth.run(5) != booth.run(5));
    let (_, end) = yellow(&booth.after(&[InputEvent::Pressed(Key::D.into())], 40));
    let flown = booth.position()[0];
    assert!(flown > 2.0 && (end.x - start.x - 30.0 * flown).abs() < 1.5, "{flown} {start} {end}");
    for (x, pointing) in [(240.0, "true"), (270.0, "false")] {
        booth.after(&[InputEvent::Cursor(Some(vec2(x, 70.0)))], 2);
        assert_eq!(booth.fact("pointing"), pointing);
    }
}

#[test]
fn fingers_walk_and_turn_the_camera_and_the_jump_is_rebound() {
    use InputEvent::{Lifted, Pressed, Released, Touched};
    let mut booth = Booth::new(controls::game());
    let orange = |picture: &Image| patch(picture, |[r, g, b]| r > g + 10 && g > b + 40).0;
    let untouched = orange(&booth.run(1));
    let green = |picture: &Image| patch(picture, |[r, g, b]| g > r + 80 && g > b + 40).0;
    let f2 = [Pressed(Key::F2.into()), Released(Key::F2.into())];
    assert!(green(&booth.after(&f2, 1)) > 100 && green(&booth.after(&f2, 1)) == 0, "colliders");
    // A quarter turn to the right, and then forwards.
    let turn = [Touched(1, vec2(50.0, 20.0)), Touched(1, vec2(442.7, 20.0)), Lifted(1)];
    booth.after(&turn, 1);
    let picture = booth.after(&[Touched(2, vec2(84.0, 216.0)), Touched(2, vec2(84.0, 100.0))], 50);
    let [x, _, z] = booth.position()[..] else { panic!() };
    assert!(x > 3.0 && z.abs() < 0.1, "{x} {z}");
    assert!(orange(&picture) > untouched + 1000, "the stick's knob is drawn");

    let tap = |key: Key| [Pressed(key.into()), Released(key.into())];
    for (key, jumps) in [(Key::R, false), (Key::J, false), (Key::Space, false), (Key::J, true)] {
        booth.after(&tap(key), 10);
        if jumps || key == Key::Space {
            assert_eq!(booth.position()[1] > 0.3, jumps, "{key:?}");
        }
        booth.run(70);
    }
}

#[test]
fn a_rocket_is_seen_heard_and_counted_and_a_capture_says_so() {
    let mut booth = Booth::new(fireworks::game().on_frame(|frame| {
        frame.cue(Cue::new("typo"));
        frame.awaits("sky.glb");
    }));
    let bright = |picture: &Image| patch(picture, |pixel| pixel.iter().any(|&part| part > 200)).0;
    let (before, hum) = (bright(&booth.run(1)), booth.loudest);
    booth.run(55);
    let picture = booth.after(&[InputEvent::Pressed(Key::F9.into())], 1);
    assert!(bright(&picture) > before + 1000, "{before} and then {}", bright(&picture));
    assert!(hum > 0.02 && booth.loudest > 2.0 * hum, "{hum} and then {}", booth.loudest);

    booth.run(1);
    let capture = &booth.screen.captures()[0];
    assert!(capture.picture == Ok(picture));
    assert_eq!(capture.pending, ["sky.glb", "emitter or sound \"typo\""]);
    assert_eq!(capture.census.0[0].emitter.name, "burst");
    assert!(capture.to_string().contains("showcase/fireworks.rs:"), "{capture}");
}

#[test]
fn the_pond_shows_its_bed_through_water_and_a_lens() {
    let picture = Booth::new(pond::game()).run(10);
    assert!(patch(&picture, |[r, g, b]| g > r + 10 && b > 100).0 > 60_000, "water");
    assert!(patch(&picture, |[r, g, _]| r > g + 70).0 > 1500, "the lens");
    assert_eq!(patch(&picture, |pixel| pixel.iter().sum::<i32>() < 30).0, 0, "nothing is black");
}

#[test]
fn the_flock_spreads_on_the_gpu_and_is_read_back() {
    let mut booth = Booth::new(flock::game());
    let red = |picture: &Image| patch(picture, |[r, g, _]| r > g + 60).0;
    let huddled = red(&booth.run(1));
    let spread = (0..12).map(|_| red(&booth.run(1))).fold(0, |_, last| last);
    assert!(huddled > 20 && spread > 4 * huddled, "{huddled} and then {spread}");
    assert!(
        (2.0..3.0).contains(&booth.fact("radius").parse::<f32>().unwrap()),
        "{}",
        booth.fact("radius")
    );
}

fn red(picture: &Image) -> (usize, Vec2) {
    patch(picture, |[r, g, b]| r > 2 * g && r > 2 * b)
}

#[test]
fn a_car_is_drawn_on_wheels_with_its_driver_and_the_camera_goes_along() {
    let mut booth = Booth::new(drive::game());
    let picture = booth.after(&[Key::F, Key::W].map(|it| InputEvent::Pressed(it.into())), 60);
    let (tyres, car) = (
        patch(&picture, |it| it.iter().all(|&part| part < 60)),
        patch(&picture, |[r, _, b]| b > r + 120),
    );
    assert!(
        tyres.0 > 60 && car.0 > 2000 && (tyres.1.x - car.1.x).abs() < 30.0,
        "{tyres:?} {car:?}"
    );
    assert!(
        red(&picture).0 > 200 && red(&picture).1.distance(SIZE / 2.0) < 30.0,
        "{:?}",
        red(&picture)
    );
}

#[test]
fn a_limp_figure_is_drawn_lying_down_and_its_limbs_do_not_crowd_the_camera() {
    let mut booth = Booth::new(tumble::game());
    let standing = red(&booth.run(1));
    let wobbly = red(&booth.after(&[Key::F, Key::D].map(|it| InputEvent::Pressed(it.into())), 40));
    let lying = red(&booth.after(&[InputEvent::Pressed(Key::E.into())], 100));
    assert!(
        wobbly.0 < 2 * standing.0 && (wobbly.1.y - standing.1.y).abs() < 8.0,
        "{standing:?} {wobbly:?}"
    );
    assert!(lying.0 > 100 && lying.1.y > standing.1.y + 15.0, "{standing:?} {lying:?}");
}

#[test]
fn a_blast_leaves_a_hole_in_the_wall() {
    let mut booth = Booth::new(smash::game());
    let brick =
        |picture: &Image| patch(picture, |[r, g, b]| r > g + 50 && r < 2 * g && g > b + 15).0;
    let (before, after) =
        (brick(&booth.run(1)), brick(&booth.after(&[InputEvent::Pressed(Key::F.into())], 100)));
    assert!(after + 250 < before && after > before / 2, "{before} {after}");
}

#[test]
fn a_curtain_and_a_jelly_are_drawn_and_not_their_sensors() {
    let picture = Booth::new(bend::game()).run(1);
    let (curtain, jelly) = (
        patch(&picture, |[r, g, b]| r > g + 30 && b > g + 70),
        patch(&picture, |[r, g, b]| g > r + 50 && g > b + 25),
    );
    assert!(
        (1800..3000).contains(&curtain.0) && (450..900).contains(&jelly.0),
        "{curtain:?} {jelly:?}"
    );
}

/// A red strip of sea, against the sky.
#[test]
fn waves_are_drawn_where_things_float() {
    use tickwind::mechanics::{self, Water};
    let sea = Water::new(DVec3::ZERO, vec2(8.0, 0.3), 3.0).waves(2.0, vec2(9.0, 0.0));
    let game = Game::new("sea")
        .with(mechanics::water)
        .on_start(move |game| _ = game.spawn((sea, Look::new(0xff0000))))
        .on_frame(move |frame| {
            frame.view.camera = Camera::looking_at(dvec3(0.0, 8.0, 8.0), DVec3::ZERO);
            let spots = [-4.0, -2.0, 0.0, 2.0, 4.0].map(|x| {
                let height = sea.depth_at(dvec3(x, 0.0, 0.0), frame.match_seconds()).unwrap();
                let at =
                    frame.view.camera.world_to_screen(dvec3(x, height.into(), 0.0), SIZE).unwrap();
                (4 * (at.y as usize * SIZE.x as usize + at.x as usize)).to_string()
            });
            frame.publish("spots", spots.join(" "));
        });
    let mut booth = Booth::new(game);
    for _ in 0..3 {
        let (picture, row) = (booth.run(17), 4 * SIZE.x as usize);
        let is_sea = |at: usize| i32::from(picture.rgba[at]) > i32::from(picture.rgba[at + 2]) + 20;
        for spot in booth.fact("spots").split(' ').map(|it| it.parse::<usize>().unwrap()) {
            assert_eq!([spot - 12 * row, spot, spot + 12 * row].map(is_sea), [false, true, false]);
        }
    }
}
