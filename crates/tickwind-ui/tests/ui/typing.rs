use crate::bench::Bench;
use tickwind_input::{InputEvent, Key};
use tickwind_math::{Rng, vec2};
use tickwind_ui::{Edit, Motion};
use tickwind_view::Anchor;

type Typist = Bench<(String, Vec<String>)>;

/// A field of at most 12 characters, which holds `text` and has the focus.
fn field(text: &str) -> Typist {
    let mut bench =
        Bench::new([800.0, 600.0], (text.to_owned(), Vec::new()), |(text, sent), ui| {
            if ui.panel(Anchor::Center).width(300.0).text_box("Say", text).max_chars(12).submitted()
            {
                sent.push(std::mem::take(text));
            }
        });
    bench.tap([Key::Tab]);
    bench
}

fn edit(bench: &mut Typist, edits: impl IntoIterator<Item = Edit>) -> String {
    edits.into_iter().for_each(|edit| bench.overlay.edit(&mut bench.interface, edit));
    bench.frame(0.0);
    bench.state.0.clone()
}

fn go(to: Motion, select: bool) -> Edit {
    Edit::Move { to, select }
}

#[test]
fn typing_moves_no_camera_and_presses_no_key_of_the_game() {
    let mut bench = field("");
    bench.send([
        InputEvent::MouseCaptured(true),
        InputEvent::Pressed(Key::W.into()),
        InputEvent::Text('w'),
    ]);
    bench.send([
        InputEvent::MouseMotion(vec2(5.0, 0.0)),
        InputEvent::Pressed(Key::Space.into()),
        InputEvent::Text(' '),
    ]);
    bench.tap([Key::Enter]);
    assert_eq!(
        (&bench.state.1[..], bench.presses_that_reached_the_game()),
        (&["w ".to_owned()][..], 0)
    );
    assert!(
        bench.games_events.contains(&InputEvent::Released(Key::Enter.into())),
        "nothing stays held"
    );
}

#[test]
fn a_gamepad_types_on_a_keyboard_on_the_screen() {
    use tickwind_input::PadButton::{Down, East, Right, South};
    let mut bench = field("x");
    bench.tap([South, Down, South, Right, South, South, Down, Down, Down]);
    assert_eq!((&*bench.state.0, bench.focus()), ("xqww", Some("Shift")));
    bench.tap([Right, Right, South, East]);
    assert_eq!((&*bench.state.0, bench.focus()), ("xqw", Some("Say")));
    bench.tap([South, Down, Down, Down, Down, Right, Right, Right, South]);
    assert_eq!(
        (&bench.state.1[..], bench.presses_that_reached_the_game()),
        (&["xqw".to_owned()][..], 0)
    );
}

#[test]
fn the_caret_moves_and_deletes_by_what_a_reader_takes_for_a_letter() {
    let bench = &mut field("e\u{301}👨‍👩‍👧 山田");
    assert_eq!(edit(bench, [go(Motion::End, false), Edit::Delete(Motion::Back)]), "e\u{301}👨‍👩‍👧 山");
    assert_eq!(
        edit(
            bench,
            [go(Motion::Start, false), go(Motion::Right, false), Edit::Delete(Motion::Forward)]
        ),
        "e\u{301} 山"
    );
    assert_eq!(edit(bench, [Edit::Delete(Motion::Back)]), " 山");
}

#[test]
fn a_selection_is_copied_and_typed_over() {
    let bench = &mut field("one two");
    assert_eq!(bench.overlay.selection(&bench.interface), Some("one two"));
    edit(bench, [go(Motion::End, false), go(Motion::WordBack, true)]);
    assert_eq!(bench.overlay.selection(&bench.interface), Some("two"));
    assert_eq!(edit(bench, [Edit::Insert("six".into())]), "one six");
    let letter = |number: f32| vec2(bench.rect("Say").min.x + 12.0 + 8.0 * number, 300.0);
    bench.drag(false, letter(1.0), letter(5.0));
    assert_eq!(bench.overlay.selection(&bench.interface), Some("ne s"));
}

#[test]
fn a_paste_is_one_line_and_stops_at_the_limit_between_letters() {
    let bench = &mut field("ab");
    assert_eq!(
        edit(bench, [go(Motion::Start, false), Edit::Insert("1\r\n2\u{1b}345 👨‍👩‍👧\n".into())]),
        "1 2345 ab"
    );
}

#[test]
fn an_input_methods_text_is_shown_and_is_the_games_only_once_it_is_committed() {
    let bench = &mut field("");
    assert_eq!(edit(bench, [Edit::Compose("やまだ".into())]), "");
    assert_eq!(bench.drawn(), ["やまだ"]);
    assert_eq!(bench.overlay.caret().unwrap().min.x, bench.rect("Say").min.x + 12.0 + 3.0 * 8.0);
    assert_eq!(edit(bench, [Edit::Compose(String::new()), Edit::Insert("山田".into())]), "山田");
    assert_eq!(bench.drawn(), ["山田"]);
}

#[test]
fn no_run_of_edits_and_rewrites_by_the_game_breaks_a_field() {
    use Motion::*;
    let (mut rng, bench) = (Rng::new(2), &mut field(""));
    for _ in 0..3000 {
        let text =
            ["a", "\u{301}", "山 ", "👨‍👩‍👧", "مر", "\u{200d}", ""][rng.below(7) as usize].to_owned();
        let to = [Back, Right, WordBack, WordForward, Start, End, Byte(rng.below(30) as usize)]
            [rng.below(7) as usize];
        let edits = [
            Edit::Insert(text.clone()),
            Edit::Compose(text.clone()),
            go(to, true),
            go(to, false),
            Edit::Delete(to),
            Edit::SelectWord,
        ];
        match edits.into_iter().nth(rng.below(7) as usize) {
            Some(next) => assert!(edit(bench, [next]).chars().count() <= 12),
            None => bench.state.0 = text,
        }
    }
}
