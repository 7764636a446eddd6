use crate::bench::Bench;
use tickwind_input::{InputEvent, Key, MouseButton, PadButton, PadStick};
use tickwind_math::{Vec2, vec2};
use tickwind_ui::Ui;
use tickwind_view::{Anchor, HudItem};

#[derive(Clone, Debug, Default, PartialEq)]
struct Form {
    is_open: bool,
    tab: usize,
    presses: u32,
    is_on: bool,
    level: f32,
    chosen: usize,
    moved: Option<(usize, usize)>,
}

fn form(form: &mut Form, ui: &Ui) {
    form.is_open |= ui.panel(Anchor::TopLeft).button("Open").tooltip("Opens it").pressed();
    if form.is_open {
        let dialog = ui.dialog("Form");
        form.tab = dialog.tabs(&["One", "Two"]);
        form.presses += u32::from(dialog.button("Count").pressed());
        form.presses += 100 * u32::from(dialog.button("Locked").disabled(true).pressed());
        dialog.toggle("Lamp", &mut form.is_on);
        dialog.slider("Level", &mut form.level, 0.0..=1.0, 0.05);
        dialog.choice("Size", &mut form.chosen, &["Small", "Large"]);
        let grid = dialog.grid(2);
        ["Apple", "", "", "Rope"]
            .iter()
            .enumerate()
            .for_each(|(at, item)| _ = grid.slot(at, item, None));
        form.moved = grid.dropped().or(form.moved);
        form.is_open = !dialog.dismissed();
    }
}

const WORKED: Form = Form {
    is_open: false,
    tab: 1,
    presses: 1,
    is_on: true,
    level: 0.15,
    chosen: 1,
    moved: Some((0, 3)),
};

fn bench() -> Bench<Form> {
    Bench::new([800.0, 600.0], Form::default(), form)
}

#[test]
fn a_mouse_and_a_finger_each_work_every_widget_and_the_game_gets_none_of_it() {
    for is_finger in [false, true] {
        let mut bench = bench();
        for label in ["Open", "Two", "Count", "Locked", "Lamp", "Large"] {
            bench.click(is_finger, label);
        }
        let track = bench.rect("Level").grown(vec2(-10.0, 0.0));
        bench.drag(
            is_finger,
            track.center(),
            track.center().with_x(track.min.x + 0.15 * track.size().x),
        );
        bench.drag(is_finger, bench.rect("Apple").center(), bench.rect("Rope").center());
        assert!(!bench.interface.shows_focus());
        bench.drag(is_finger, vec2(5.0, 590.0), vec2(5.0, 590.0));
        assert_eq!((&bench.state, bench.presses_that_reached_the_game()), (&WORKED, 0));
        assert!(!bench.interface.takes_keys(), "a click leaves the keys to the game");
    }
}

#[test]
fn keys_and_a_gamepad_each_work_every_widget_and_the_game_gets_none_of_it() {
    let keys = [Key::Tab, Key::Enter, Key::ArrowRight, Key::ArrowDown, Key::ArrowLeft, Key::Escape]
        .map(Into::into);
    let pad = [
        PadButton::Select,
        PadButton::South,
        PadButton::Right,
        PadButton::Down,
        PadButton::Left,
        PadButton::East,
    ];
    for [enter, press, right, down, left, back] in [keys, pad.map(tickwind_input::Button::from)] {
        let mut bench = bench();
        bench.tap([enter, press, right, press, down, press, down]);
        assert_eq!(bench.focus(), Some("Lamp"), "what is disabled is passed over");
        let ring = |it: &HudItem| matches!(it, HudItem::Panel(it) if it.outline > 0.0 && it.placement.offset == bench.rect("Lamp").min);
        assert!(bench.hud.items().iter().any(ring));
        bench.tap([
            press, down, right, right, right, down, right, press, down, left, press, down, right,
            press, back,
        ]);
        assert_eq!((&bench.state, bench.presses_that_reached_the_game()), (&WORKED, 0));
        assert_eq!(bench.focus(), Some("Open"), "the dialog gives the focus back");
        bench.tap([back, down]);
        assert_eq!(bench.presses_that_reached_the_game(), 1);
    }
}

#[test]
fn a_group_hands_its_focus_and_its_tooltip_to_its_controls_and_a_trigger_stays_with_them() {
    let mut bench = Bench::new([800.0, 600.0], true, |is_first, ui| {
        let choice = ui.panel(Anchor::Center).choice("Size", &mut 0, &["Small"]).tooltip("How big");
        std::mem::take(is_first).then(|| choice.focus());
    });
    bench.send(
        [0.3, 0.6, 0.0].map(|pressure| InputEvent::Squeezed(PadButton::RightTrigger, pressure)),
    );
    assert_eq!((bench.focus(), bench.drawn().last()), (Some("Small"), Some(&"How big")));
    assert_eq!(bench.games_events, [InputEvent::Squeezed(PadButton::RightTrigger, 0.0)]);
}

#[test]
fn a_panel_of_text_that_does_not_fit_is_scrolled_by_a_finger() {
    let mut bench = Bench::new([300.0, 100.0], (), |(), ui| {
        let panel = ui.panel(Anchor::Center);
        (0..6).for_each(|line| _ = panel.text(format!("line {line}")));
    });
    bench.drag(true, vec2(150.0, 70.0), vec2(150.0, -60.0));
    assert_eq!(bench.drawn().last(), Some(&"line 5"));
}

#[test]
fn a_held_stick_repeats() {
    let mut bench = bench();
    bench.click(false, "Open");
    bench.click(false, "Level");
    bench.send([InputEvent::Tilted(PadStick::Left, Vec2::X)]);
    (0..9).for_each(|_| bench.frame(0.1));
    assert!((0.8..=0.9).contains(&bench.state.level), "{}", bench.state.level);
}

#[test]
fn a_panel_of_text_and_a_drag_that_began_on_the_game_leave_the_pointer_to_it() {
    let mut bench = Bench::new([800.0, 600.0], 0, |presses, ui| {
        ui.panel(Anchor::TopRight).text("Score");
        *presses += u32::from(ui.panel(Anchor::TopLeft).button("Open").pressed());
    });
    bench.click(false, "Score");
    assert_eq!(bench.presses_that_reached_the_game(), 1);
    bench.drag(true, vec2(400.0, 300.0), bench.rect("Open").center());
    assert_eq!((bench.presses_that_reached_the_game(), bench.state), (4, 0));

    bench.send([
        InputEvent::Cursor(Some(bench.rect("Open").center())),
        InputEvent::MouseCaptured(true),
    ]);
    bench.tap([MouseButton::Left]);
    assert_eq!(
        (bench.presses_that_reached_the_game(), bench.state),
        (5, 0),
        "a captured mouse points at nothing"
    );
}

#[test]
fn a_tooltip_shows_under_a_resting_mouse_a_held_finger_and_the_focus() {
    let at = bench().rect("Open").center();
    for event in [
        InputEvent::Cursor(Some(at)),
        InputEvent::Touched(1, at),
        InputEvent::Pressed(Key::Tab.into()),
    ] {
        let mut bench = bench();
        assert_eq!(bench.drawn(), ["Open"]);
        bench.send([event]);
        bench.frame(0.6);
        assert_eq!(bench.drawn(), ["Open", "Opens it"]);
        bench.send([InputEvent::Lifted(1)]);
        assert!(!bench.state.is_open);
    }
}

#[test]
fn a_list_scrolls_by_every_device_and_draws_only_what_is_in_view() {
    let ways: [fn(&mut Bench<()>, Vec2); 4] = [
        |bench, at| bench.send([InputEvent::Cursor(Some(at)), InputEvent::Wheel(-2.0)]),
        |bench, at| bench.drag(true, at, at - Vec2::Y * 110.0),
        |bench, _| bench.tap([Key::Tab, Key::ArrowDown, Key::ArrowDown, Key::ArrowDown]),
        |bench, _| {
            bench.tap([PadButton::Select, PadButton::Down, PadButton::Down, PadButton::Down])
        },
    ];
    for scroll in ways {
        let mut bench = Bench::new([800.0, 600.0], (), |(), ui| {
            let list = ui.column(Anchor::Center).list("Lines", 100.0);
            (0..1000).for_each(|line| _ = list.text(format!("line {line}")));
        });
        assert_eq!(bench.drawn(), ["line 0", "line 1", "line 2", "line 3"]);
        let at = bench.rect("Lines").center();
        scroll(&mut bench, at);
        assert!(
            bench.drawn().contains(&"line 6") && !bench.drawn().contains(&"line 3"),
            "{:?}",
            bench.drawn()
        );
    }
}

#[test]
fn a_press_reaches_its_own_row_though_the_rows_have_changed_places() {
    let mut bench = Bench::new([800.0, 600.0], (vec![1, 2, 3], None), |(players, kicked), ui| {
        let panel = ui.panel(Anchor::Center);
        for &player in &*players {
            *kicked = panel.item(player).button("Kick").pressed().then_some(player).or(*kicked);
        }
    });
    bench.interface.act(bench.interface.find("Kick").unwrap().id, tickwind_ui::Act::Pressed);
    bench.state.0.reverse();
    bench.frame(0.0);
    assert_eq!(bench.state.1, Some(1));
}

#[test]
fn the_focus_stays_on_a_button_whose_label_changes() {
    let mut bench = Bench::new([800.0, 600.0], false, |is_ready, ui| {
        let panel = ui.panel(Anchor::Center);
        panel.button("Other");
        *is_ready ^= panel.button(if *is_ready { "Not ready" } else { "Ready" }).pressed();
    });
    bench.tap([Key::Tab, Key::Tab, Key::Space]);
    assert_eq!(bench.focus(), Some("Not ready"));
}
