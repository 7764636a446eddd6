//! The room that `examples/room.py` has Blender build.

#[path = "../../../examples/room.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod room;

use super::files::lab;
use crate::yard::{faults, link, position};
use std::process::Command;
use tickwind::prelude::*;
use tickwind::view::InputEvent;

fn export() -> Vec<u8> {
    let file = std::env::temp_dir().join(format!("tickwind-room-{}.glb", std::process::id()));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/room.py");
    let mut blender = Command::new("blender");
    blender.args([
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
        script,
        "--",
    ]);
    // Debian's Blender takes the first Python that it finds.
    let output =
        blender.arg(&file).env("PATH", "/usr/bin:/bin").output().expect("Blender is installed");
    assert!(output.status.success(), "{output:?}");
    let bytes = std::fs::read(&file).unwrap();
    std::fs::remove_file(file).unwrap();
    bytes
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Debian's Blender")]
fn a_player_starts_in_a_room_fresh_from_blender_and_opens_its_door() {
    walk_out_of(export());
}

#[test]
fn the_examples_own_export_is_that_room() {
    walk_out_of(include_bytes!("../../../assets/room.glb").to_vec());
}

fn walk_out_of(file: Vec<u8>) {
    let mut lab = lab(room::game(), &[("room.glb".into(), file)].into());
    let seat = lab.join(link(150, 0.02));
    lab.run_until_playing();
    lab.run(2.0);
    let me = lab.seat(seat).me();
    assert!(position(lab.world(), me).distance(dvec3(0.0, 0.0, 2.0)) < 0.05);
    let (lamps, mut worths) = lab.seat(seat).frame(|frame| {
        let lamps: Vec<_> = frame.query::<&Lamp>().iter().map(|lamp| lamp.strength).collect();
        (lamps, frame.query::<&room::Loot>().iter().map(|loot| loot.worth).collect::<Vec<_>>())
    });
    worths.sort_unstable();
    assert_eq!(worths, [5, 5, 40]);
    assert!(lamps.len() == 1 && (2.0..20.0).contains(&lamps[0]), "{lamps:?}");

    let door = lab.world().query::<&Joint>().entities()[0];
    let (hinge, mut widest) = (position(lab.world(), door), 0.0_f32);
    lab.seat(seat).input(InputEvent::Pressed(Key::W.into()));
    lab.run_watching(3.0, |lab, _| {
        let pose = *lab.world().get::<Pose>(door).unwrap();
        assert!(pose.position.distance(hinge) < 0.02);
        widest = portable::max(widest, pose.rotation.angle_between(Quat::IDENTITY).to_degrees());
    });
    assert!((60.0..112.0).contains(&widest), "{widest}°");
    assert!(position(lab.world(), me).z < -5.0, "the player is outside");
    assert_eq!(faults(&mut lab), [""; 0]);
}
