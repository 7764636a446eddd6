use movers::cargo::Cargo;
use movers::crew::{Controls, Mover};
use movers::job::Job;
use movers::shop::{Buy, Purse, Upgrade, Upgrades};
use movers::van;
use std::time::Duration;
use tickwind::mechanics::{Holding, Limbs, Seated};
use tickwind::prelude::*;
use tickwind::view::{InputEvent, PadButton};

fn bad_link() -> Conditions {
    Conditions::new(Duration::from_millis(150), 0.02)
}

/// A room in which so many people, and a bot, have just started the first job.
fn at_work(people: usize, bots: usize) -> Lab {
    let mut lab = Lab::in_match(movers::game(), movers::MODE, 1);
    lab.add_bots(bots);
    (0..people).for_each(|_| _ = lab.join(bad_link()));
    lab.run_until_playing();
    lab.run(0.5);
    (0..people).for_each(|seat| lab.seat(seat).press("Ready"));
    lab.run(4.0);
    lab
}

fn named(lab: &mut Lab, name: &str) -> Entity {
    lab.world().query::<(Entity, &Cargo)>().iter().find(|it| it.1.name == name).unwrap().0
}

fn place(lab: &mut Lab, entity: Entity) -> DVec3 {
    lab.world().get::<Pose>(entity).unwrap().position
}

fn tap(lab: &mut Lab, seat: usize, button: impl Into<tickwind::view::Button>) {
    let button = button.into();
    lab.seat(seat).input(InputEvent::Pressed(button));
    lab.run(0.05);
    lab.seat(seat).input(InputEvent::Released(button));
    lab.run(0.7);
}

/// Walks straight to a point, given as X and Z.
fn walk_to(lab: &mut Lab, seat: usize, goal: Vec2, seconds: f64) {
    lab.seat(seat).script(move |frame| {
        let at =
            frame.get::<Pose>(frame.me().unwrap()).map_or(Vec3::ZERO, |it| it.position.as_vec3());
        let walk = ((goal - vec2(at.x, at.z)) * 2.0).clamp_length_max(1.0);
        let [grab, act] = ["grab", "act"].map(|action| frame.press(action));
        Controls {
            walk: if walk.length() > 0.2 { walk } else { Vec2::ZERO },
            grab,
            act,
            ..Controls::default()
        }
    });
    lab.run(seconds);
}

#[track_caller]
fn is_told(lab: &mut Lab, seat: usize, words: &str) {
    let texts = lab.seat(seat).texts();
    assert!(texts.iter().any(|text| text.contains(words)), "{words:?} is not among {texts:?}");
}

#[test]
fn a_newcomer_is_taught_each_step_is_paid_and_keeps_a_purchase_through_a_restart() {
    let mut lab = at_work(1, 0);
    is_told(&mut lab, 0, "Walk to the arrow");
    for side in [1.0, -1.0] {
        walk_to(&mut lab, 0, vec2(-3.2, 1.9 * side), 2.5);
        is_told(&mut lab, 0, "Space picks it up");
        tap(&mut lab, 0, Key::Space);
        is_told(&mut lab, 0, "Carry it to the van");
        walk_to(&mut lab, 0, vec2(-2.2, 0.0), 1.5);
        walk_to(&mut lab, 0, vec2(3.0, 0.6 * side), 2.5);
        is_told(&mut lab, 0, "puts it down");
        tap(&mut lab, 0, PadButton::South);
        walk_to(&mut lab, 0, vec2(if side > 0.0 { -2.2 } else { 2.0 }, 0.0), 1.8);
    }
    is_told(&mut lab, 0, "2 of 7 loaded");
    tap(&mut lab, 0, Key::E);
    is_told(&mut lab, 0, "Drive to the new house");
    lab.run(1.0);
    lab.seat(0).script(|frame| {
        let wanted = portable::min(5.0, 54.0 - van::pose(frame).unwrap().position.x as f32);
        Controls {
            stick: vec2(0.0, (wanted - van::speed(frame)).clamp(-1.0, 1.0)),
            ..Controls::default()
        }
    });
    lab.run(16.0);
    is_told(&mut lab, 0, "2 delivered for $40");
    is_told(&mut lab, 0, "Left behind: ");

    let me = lab.seat(0).me();
    let earned = lab.world().get::<Purse>(me).unwrap().dollars;
    lab.seat(0).press("Shop");
    lab.run(0.1);
    lab.seat(0).press("$40");
    lab.run(1.0);
    is_told(&mut lab, 0, "Yours");
    // Neither what is too dear nor a second of a kind is sold.
    lab.seat(0).frame(|frame| [Upgrade::TopHat, Upgrade::HardHat].map(|it| frame.send(Buy(it))));
    lab.run(1.0);
    lab.restart();
    lab.run(5.0);
    lab.run_until_playing();
    let me = lab.seat(0).me();
    assert_eq!(*lab.world().get::<Purse>(me).unwrap(), Purse { dollars: earned - 40, jobs: 1 });
    assert_eq!(lab.world().get::<Upgrades>(me).unwrap().0, [Upgrade::HardHat]);
}

#[test]
fn a_sofa_drags_for_one_and_a_bot_takes_the_other_end() {
    for bots in [0, 1] {
        let mut lab = at_work(1, bots);
        let (sofa, me) = (named(&mut lab, "Sofa"), lab.seat(0).me());
        walk_to(&mut lab, 0, vec2(-7.2, 0.0), 2.0);
        walk_to(&mut lab, 0, vec2(-7.0, -1.6), 1.0);
        tap(&mut lab, 0, Key::Space);
        assert_eq!(lab.world().get::<Holding>(me).unwrap().thing, sofa);
        lab.run(if bots > 0 { 14.0 } else { 1.0 });
        let low = lab.server().simulation().observer().body(sofa).unwrap().bounds().0.y;
        assert_eq!(low > 0.3, bots > 0, "its lowest corner is at {low}");
        if bots > 0 {
            for (x, z) in [(-7.0, 0.0), (-2.5, 0.0), (4.0, 0.0)] {
                walk_to(&mut lab, 0, vec2(x, z), 3.5);
            }
            tap(&mut lab, 0, Key::Space);
            lab.run(1.0);
            assert!(
                van::holds(lab.server().simulation().observer(), sofa),
                "{}",
                place(&mut lab, sofa)
            );
        }
    }
}

#[test]
fn a_thrown_vase_shatters_and_is_worth_nothing() {
    let mut lab = at_work(1, 0);
    let vase = named(&mut lab, "Vase");
    lab.world().insert(vase, Pose::at(-4.9, 0.0, 0.5));
    lab.run(0.5);
    tap(&mut lab, 0, Key::Space);
    // Back along the path, where nothing breaks its fall.
    [4.5, 3.0].into_iter().for_each(|z| walk_to(&mut lab, 0, vec2(-2.4, z), 1.5));
    tap(&mut lab, 0, Key::E);
    lab.run(2.0);
    assert!(lab.world().get::<Cargo>(vase).unwrap().is_broken);
    is_told(&mut lab, 0, "0 of 6 loaded");
}

#[test]
fn a_player_who_is_hit_by_a_wardrobe_goes_limp_and_gets_up() {
    let mut lab = at_work(2, 0);
    // With the van in the bay, the first job is over.
    let van = lab.world().query::<&van::Van>().entities()[0];
    lab.world().insert(van, Pose::at(55.0, 0.0, 0.0));
    lab.run(4.0);
    (0..2).for_each(|seat| lab.seat(seat).press("Again"));
    lab.run(5.0);
    let ([thrower, victim], wardrobe) =
        ([0, 1].map(|seat| lab.seat(seat).me()), named(&mut lab, "Wardrobe"));
    lab.world().insert(wardrobe, Pose::at(0.0, 0.0, 4.2));
    lab.world().insert(thrower, Pose::at(0.0, 0.02, 5.2));
    lab.world().insert(victim, Pose::at(2.0, 0.02, 4.2));
    walk_to(&mut lab, 1, vec2(0.0, 4.2), 1.0);
    assert_eq!(lab.world().get::<Mover>(victim).unwrap().dazed, 0, "walking into it does no harm");
    walk_to(&mut lab, 1, vec2(4.2, 5.2), 2.0);
    lab.world().insert(wardrobe, (Pose::at(0.0, 0.0, 4.2), Velocity::default()));
    lab.run(0.5);
    tap(&mut lab, 0, Key::Space);
    walk_to(&mut lab, 0, vec2(1.9, 5.2), 2.0);
    tap(&mut lab, 0, Key::E);
    lab.run(0.5);
    assert!(lab.world().has::<Limbs>(victim) && !lab.world().has::<Character>(victim));
    assert!(
        lab.seat(1).frame(|frame| frame.scene().bone(victim, "head").unwrap().position.y) < 0.8
    );
    lab.run(3.0);
    assert!(lab.world().has::<Character>(victim) && !lab.world().has::<Limbs>(victim));
}

#[test]
fn a_crew_that_runs_out_of_time_is_paid_nothing_and_goes_on_to_the_next_job() {
    let mut lab = at_work(1, 0);
    walk_to(&mut lab, 0, vec2(2.0, 0.0), 2.0);
    tap(&mut lab, 0, Key::E);
    let me = lab.seat(0).me();
    assert!(lab.world().has::<Seated>(me));
    lab.seat(0).set_frame_rate(4);
    lab.run(180.0);
    lab.seat(0).set_frame_rate(60);
    is_told(&mut lab, 0, "no pay");
    lab.seat(0).press("Again");
    lab.run(5.0);
    let world = lab.server().simulation().observer();
    assert!(
        Job::of(world).unwrap().number == 1 && world.is_in_round() && world.has::<Character>(me)
    );
    assert_eq!(world.get::<Purse>(me).unwrap().dollars, 0);
}
