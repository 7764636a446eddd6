//! Title screens, menus and preferences, worked by their labels.

#[path = "../../examples/showcase/widgets.rs"]
mod widgets;

use std::time::Duration;
use tickwind::prelude::*;
use tickwind::view::{Detail, InputEvent};

#[derive(Component, Clone, Default)]
struct Controls {
    jump: bool,
}

#[derive(Component, Clone)]
struct Score(u16);

fn game() -> Game {
    Game::new("screens")
        .title_screen("Gold Rush")
        .settings_page()
        .chat()
        .scoreboard(|score: &Score| score.0.into())
        .bind("walk", Binding::WASD)
        .bind("jump", Key::Space)
        .touch_button("jump", PadButton::South, "Jump")
        .shoulder_camera(vec3(0.5, 1.5, 0.0), 4.0)
        .on_join(|game, player| {
            let seat = game.get::<Player>(player).unwrap().id.0;
            game.insert(player, (Score(seat), Pose::IDENTITY));
        })
        .input(|frame| Controls { jump: frame.action("jump").down })
        .bots(0, |_, _| Controls::default())
}

fn playing(game: Game) -> Lab {
    let mut lab = Lab::new(game, 1);
    lab.join(Conditions::default());
    lab.run_until_playing();
    lab
}

fn press(lab: &mut Lab, labels: &[&str]) {
    for label in labels {
        lab.seat(0).press(label);
        lab.run(0.1);
    }
}

fn send(lab: &mut Lab, events: &[InputEvent]) {
    for &event in events {
        lab.seat(0).input(event);
        lab.run(0.2);
    }
}

fn tap(lab: &mut Lab, button: impl Into<tickwind::view::Button>) {
    let button = button.into();
    send(lab, &[InputEvent::Pressed(button), InputEvent::Released(button)]);
}

fn names(lab: &mut Lab, room: &str) -> Vec<String> {
    let world = lab.room(room).unwrap().simulation().world();
    world.query::<&Player>().iter().map(|player| player.name.clone()).collect()
}

fn is_jumping(lab: &mut Lab) -> bool {
    let me = lab.seat(0).me();
    lab.world().get::<Controls>(me).unwrap().jump
}

#[test]
fn a_player_goes_from_the_title_through_a_name_and_a_room_into_play_and_on_to_another() {
    let mut lab = Lab::new(game(), 1);
    let ann = lab.visit(Conditions::new(Duration::from_millis(150), 0.02));
    lab.run(0.1);
    assert!(lab.seat(ann).texts().contains(&"Gold Rush") && lab.server().players() == 0);
    lab.seat(ann).fill("Name", "山田 😀");
    lab.seat(ann).fill("Room", "our room");
    lab.run(0.1);
    assert!(lab.seat(ann).interface().find("Play").unwrap().is_disabled);
    lab.seat(ann).fill("Room", "ours");
    lab.run(0.1);
    press(&mut lab, &["Play"]);
    assert_eq!(lab.seat(ann).texts(), ["Connecting...", "Cancel"]);
    lab.run_until_playing();
    assert_eq!(names(&mut lab, "ours"), ["山田 😀"]);
    assert!(lab.seat(ann).texts().contains(&"山田 😀"), "the scoreboard has it");

    press(&mut lab, &["Settings", "Leave the game"]);
    lab.run(0.5);
    assert_eq!(
        (names(&mut lab, "ours").len(), lab.seat(ann).connection()),
        (0, ConnectionState::Title)
    );
    lab.seat(ann).fill("Room", "theirs");
    lab.seat(ann).submit("Room");
    lab.run_until_playing();
    assert_eq!(names(&mut lab, "theirs"), ["山田 😀"]);

    press(&mut lab, &["Settings", "Leave the game", "Play solo"]);
    lab.run_until_playing();
    assert_eq!(
        (lab.seat(ann).connection(), names(&mut lab, "theirs").len()),
        (ConnectionState::Playing, 0)
    );
}

#[test]
fn a_gamepad_alone_gets_from_the_title_into_play_and_its_press_is_no_jump() {
    let mut lab = Lab::new(game(), 1);
    lab.visit(Conditions::default());
    lab.run(0.1);
    tap(&mut lab, PadButton::South);
    assert_eq!(lab.seat(0).interface().focused().unwrap().label, "Play");
    send(&mut lab, &[InputEvent::Pressed(PadButton::South.into())]);
    lab.run_until_playing();
    lab.run(0.5);
    assert!(!is_jumping(&mut lab) && !lab.seat(0).interface().takes_keys());
}

#[test]
fn loading_shows_how_much_of_the_files_has_come() {
    let mut lab = crate::levels::files::lab(
        game().starts_in("level.gltf"),
        &crate::levels::files::rubble(1, 20_000),
    );
    lab.join(Conditions::new(Duration::from_millis(100), 0.0));
    let mut shares = Vec::new();
    lab.run_watching(10.0, |lab, _| {
        if let Some(tickwind::ui::Role::Progress(share)) =
            lab.seat(0).interface().find("Loading").map(|it| &it.role)
        {
            shares.push(*share);
        }
    });
    assert!(
        shares.is_sorted() && shares[0] < 0.2 && shares.iter().any(|it| (0.3..0.7).contains(it)),
        "{shares:?}"
    );
    assert_eq!(lab.seat(0).connection(), ConnectionState::Playing);
}

#[test]
fn a_player_who_is_dropped_is_told_why_and_can_come_back_or_go() {
    let mut lab = playing(game());
    for way_on in ["Try again", "Back"] {
        let player = lab.seat(0).client().player().unwrap();
        let now = lab.now();
        lab.server().kick(player, now, "<b>no</b> cheating");
        lab.run(0.5);
        let told =
            ["You are out of the game", "Disconnected: <b>no</b> cheating.", "Try again", "Back"];
        assert_eq!(lab.seat(0).texts(), told);
        press(&mut lab, &[way_on]);
        lab.run_until_playing();
    }
    assert!(lab.seat(0).texts().contains(&"Gold Rush"));
}

#[test]
fn a_game_can_replace_what_is_shown_of_the_connection() {
    let mut lab = playing(Game::new("own").connection_screen(|frame| {
        frame.ui().panel(Anchor::Top).text(format!("Hold on! {}", frame.connection()));
    }));
    lab.seat(0).cut();
    lab.run(4.0);
    assert_eq!(lab.seat(0).texts(), ["Hold on! Connection lost. Trying again..."]);
}

#[test]
fn typing_a_line_of_chat_neither_jumps_nor_turns_the_camera() {
    let mut lab = playing(game());
    let friend = lab.join(Conditions::default());
    lab.run_until_playing();
    send(&mut lab, &[InputEvent::Pressed(Key::Space.into())]);
    assert!(is_jumping(&mut lab));
    tap(&mut lab, Key::Enter);
    assert!(!is_jumping(&mut lab), "what was held is let go");
    send(
        &mut lab,
        &[
            InputEvent::Text('<'),
            InputEvent::Pressed(Key::Space.into()),
            InputEvent::Text(' '),
            InputEvent::Text('あ'),
        ],
    );
    send(&mut lab, &[InputEvent::MouseMotion(Vec2::X * 100.0)]);
    assert!(!is_jumping(&mut lab) && lab.seat(0).frame(|frame| frame.gaze().yaw) == 0.0);
    tap(&mut lab, Key::Enter);
    assert!(lab.seat(friend).texts().contains(&"< あ"), "{:?}", lab.seat(friend).texts());

    send(
        &mut lab,
        &[InputEvent::MouseMotion(Vec2::X * 100.0), InputEvent::Pressed(Key::Space.into())],
    );
    assert!(
        is_jumping(&mut lab) && (lab.seat(0).frame(|frame| frame.gaze().yaw) + 0.25).abs() < 1e-5
    );
}

#[test]
fn a_last_word_arrives_before_its_sender_leaves_and_stays_in_its_own_room() {
    let mut lab = Lab::new(game(), 1);
    let [ann, bo] = [(); 2].map(|()| lab.join(Conditions::new(Duration::from_millis(150), 0.05)));
    lab.run_until_playing();
    lab.run(1.0);
    lab.seat(ann).frame(|frame| {
        frame.send(tickwind::menus::Say("Bye".into()));
        frame.join(Destination::online().room("ours"));
    });
    lab.run(3.0);
    assert_eq!(names(&mut lab, "ours").len(), 1);
    assert!(lab.seat(bo).texts().contains(&"Bye") && !lab.seat(ann).texts().contains(&"Bye"));

    for key in [Key::Enter, Key::ArrowUp] {
        lab.seat(bo).input(InputEvent::Pressed(key.into()));
        lab.run(0.2);
    }
    assert_eq!(lab.seat(bo).interface().focused().unwrap().label, "Chat history");
}

#[test]
fn a_token_is_shown_to_no_server_but_the_games_own() {
    let token = tickwind::net::sign_token(b"key", "screens", "Ann", None, Duration::from_secs(99));
    let game = game().server(|it| it.token_key = Some(b"key".into()));
    let mut lab = playing(game.client(|it| it.token = Some(token)));
    lab.seat(0).frame(|frame| frame.join(Destination::online().server("https://other.example")));
    lab.run(1.0);
    assert_eq!(lab.seat(0).connection().final_reason(), Some("this server needs a connect token"));
}

#[test]
fn a_gamepad_alone_chats() {
    use PadButton::{Down, RightBumper, Select, South};
    let mut lab = playing(game());
    for button in [Select, Down, South, South, Down, Down] {
        tap(&mut lab, button);
    }
    while lab.seat(0).interface().focused().unwrap().label != "Done" {
        tap(&mut lab, RightBumper);
    }
    tap(&mut lab, South);
    assert!(lab.seat(0).take_events().iter().any(|event| {
        matches!(event, ClientEvent::Message(it) if it.open::<tickwind::menus::Said>().is_some_and(|it| it.text == "1"))
    }));
    assert!(!lab.seat(0).interface().takes_keys() && !is_jumping(&mut lab));
}

#[test]
fn settings_take_effect_and_are_there_at_the_next_visit() {
    let mut lab = playing(game());
    tap(&mut lab, Key::Escape);
    lab.seat(0).slide("Volume", 50.0);
    lab.seat(0).slide("Music", 40.0);
    press(&mut lab, &["Picture", "Low", "Controls", "Invert up and down"]);
    lab.seat(0).slide("Sensitivity", 200.0);
    press(&mut lab, &["Space"]);
    tap(&mut lab, Key::W);
    press(&mut lab, &["South"]);
    tap(&mut lab, PadButton::North);

    lab.revisit(0);
    lab.run(0.1);
    press(&mut lab, &["Play"]);
    lab.run_until_playing();
    send(&mut lab, &[InputEvent::MouseMotion(Vec2::splat(100.0))]);
    lab.seat(0).frame(|frame| {
        assert_eq!(
            (frame.view.sounds.player_volumes, frame.view.detail),
            ([0.5, 0.2, 0.5, 0.5], Detail::Low)
        );
        assert!(vec2(frame.gaze().yaw, frame.gaze().pitch).abs_diff_eq(vec2(-0.5, 0.5), 1e-5));
        assert_eq!(frame.bindings().to_string(), "jump = W, PadNorth\nwalk = Space/A/S/D\n");
    });
    send(
        &mut lab,
        &[InputEvent::Resized(vec2(800.0, 400.0)), InputEvent::Touched(1, vec2(650.0, 336.0))],
    );
    assert!(is_jumping(&mut lab), "the button on the screen has followed its action");
    assert_eq!(lab.seat(0).take_warnings(), [""; 0]);
}

#[test]
fn the_scoreboard_holds_hundreds_and_always_shows_the_player() {
    let mut lab = playing(game().server(|server| server.max_players = 400));
    lab.add_bots(300);
    lab.run(3.0);
    let texts = lab.seat(0).texts();
    assert_eq!(
        (&texts[1..2], texts[3], texts[16], texts[18]),
        (&["1"][..], "300", "301", "0"),
        "{texts:?}"
    );
    press(&mut lab, &["All scores", "Previous"]);
    let texts = lab.seat(0).texts();
    assert_eq!((texts[1], texts[148], texts.len()), ("251", "300", 1 + 50 * 3 + 3));
}

#[test]
fn a_page_and_its_game_exchange_typed_messages_and_a_bad_one_is_named() {
    let mut lab = playing(widgets::game());
    lab.seat(0).hear_page("Gift", r#"{"item": "Key"}"#);
    lab.seat(0).hear_page("Gift", r#"{"item": 5}"#);
    lab.seat(0).hear_page("Gfit", "{}");
    lab.run(0.1);
    press(&mut lab, &["Open the chest"]);
    lab.seat(0).drag(0, 7);
    lab.run(0.1);
    let told: Vec<_> = lab
        .seat(0)
        .take_told_page()
        .into_iter()
        .map(|(name, json)| format!("{name} {json}"))
        .collect();
    assert_eq!(
        told,
        [
            r#"Contents ["Apple","Rope","Key","","","","",""]"#,
            r#"Contents ["","Rope","Key","","","","","Apple"]"#
        ]
    );
    let warnings = lab.seat(0).take_warnings();
    assert!(
        warnings[0].contains("bad Gift: in `item`, expected text")
            && warnings[1].contains("\"Gfit\""),
        "{warnings:?}"
    );
}

#[test]
fn a_first_person_camera_is_at_the_eyes_and_hides_only_the_players_own_figure() {
    let mut lab = playing(widgets::game());
    lab.join(Conditions::default());
    lab.run(2.0);
    let eye = lab.seat(0).frame(|frame| {
        frame.view.camera.pose.position.y - frame.pose(frame.me().unwrap()).unwrap().position.y
    });
    assert!((eye - f64::from(Character::default().height) * 0.92).abs() < 1e-3);
    let mut figures: Vec<_> =
        lab.seat(0).picture().filter(|it| it.0.color.g == 0.0).map(|it| it.0.color.a).collect();
    figures.sort_by(f32::total_cmp);
    assert_eq!(figures, [0.0, 1.0]);
}

#[test]
fn a_shoulder_camera_stands_beside_and_behind_until_a_wall_is_in_the_way() {
    let mut lab = playing(game());
    let eye = |lab: &mut Lab| {
        (lab.run(1.0), lab.seat(0).frame(|frame| frame.view.camera.pose.position)).1
    };
    assert!(eye(&mut lab).distance(dvec3(0.5, 1.5, 4.0)) < 1e-4);
    lab.world().spawn((Body::fixed(Collider::Box(vec3(5.0, 5.0, 0.5))), Pose::at(0.0, 0.0, 2.5)));
    assert!(eye(&mut lab).distance(dvec3(0.5, 1.5, 1.75)) < 1e-3);
}

#[test]
#[should_panic(expected = "use `on_frame`")]
fn widgets_in_an_input_function_say_where_they_belong() {
    playing(
        Game::new("misplaced")
            .input(|frame| Controls { jump: frame.ui().panel(Anchor::Top).pressed() }),
    )
    .run(1.0);
}
