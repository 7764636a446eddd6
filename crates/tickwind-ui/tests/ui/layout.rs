use crate::bench::Bench;
use tickwind_math::{DVec3, Rng, Vec2, vec2};
use tickwind_ui::{Role, Ui};
use tickwind_view::{Anchor, Rect};

const ANCHORS: [Anchor; 9] = {
    use Anchor::*;
    [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight]
};

fn panels(wanted: &mut Vec<(Anchor, usize)>, ui: &Ui) {
    for &(anchor, words) in &*wanted {
        ui.panel(anchor).text("word ".repeat(words));
    }
}

#[test]
fn panels_stay_on_the_screen_and_clear_of_each_other_and_of_the_touch_controls() {
    let mut rng = Rng::new(1);
    for round in 0..200 {
        let size = Vec2::from([[360.0, 640.0], [640.0, 360.0], [1280.0, 720.0]][round % 3]);
        let count = 1 + rng.below(5);
        let wanted =
            (0..count).map(|_| (ANCHORS[rng.below(9) as usize], 1 + rng.below(12) as usize));
        let mut bench = Bench::new(size.into(), wanted.collect(), panels);
        let [left, right] =
            [vec2(140.0, 140.0), vec2(186.0, 186.0)].map(|it| it * (round % 2) as f32);
        bench.interface.reserved = [left, right];
        bench.frame(0.0);

        let framed = bench.interface.reachable().filter(|node| node.paint.fill.is_some());
        let mut rects: Vec<_> = framed.map(|node| bench.overlay.rect(node.id).unwrap()).collect();
        rects.extend([Rect::new(vec2(0.0, size.y - left.y), left), Rect::new(size - right, right)]);
        for (at, rect) in rects.iter().enumerate() {
            assert_eq!(
                rect.within(Rect::new(Vec2::ZERO, size)),
                *rect,
                "{:?} on {size}",
                bench.state
            );
            let is_clear = |other: &Rect| rect.within(*other).grown(Vec2::splat(-0.1)).is_empty();
            assert!(rects[..at].iter().all(is_clear), "{:?} on {size}: {rects:?}", bench.state);
        }
    }
}

#[test]
fn a_dialog_fits_a_phone_and_the_focus_scrolls_to_what_does_not() {
    let mut bench = Bench::new([320.0, 240.0], (), |(), ui| {
        let dialog = ui.dialog("Many");
        dialog.text("long ".repeat(20));
        (0..10).for_each(|number| _ = dialog.button(format!("Button {number}")));
    });
    let dialog = bench.interface.reachable().find(|node| node.role == Role::Dialog).unwrap().id;
    let dialog = bench.overlay.rect(dialog).unwrap();
    assert_eq!(dialog, Rect { min: vec2(8.0, 8.0), max: vec2(312.0, 232.0) });
    assert_eq!(bench.rect(&"long ".repeat(20)).size(), vec2(272.0, 63.0));
    bench.tap([tickwind_input::Key::ArrowDown; 9]);
    assert_eq!(bench.rect("Button 9").within(dialog).size().y, 44.0);
}

#[test]
fn a_still_screen_is_laid_out_once_and_a_widget_follows_its_point_with_no_more() {
    let mut bench = Bench::new([800.0, 600.0], 0, |score, ui| {
        ui.panel(Anchor::Top).text(format!("Score {score}"));
        ui.follow(DVec3::ZERO).button("Open");
    });
    assert!(
        bench.interface.find("Open").is_none() && bench.drawn() == ["Score 0"],
        "it is behind the camera"
    );
    for step in 0..50 {
        bench.pin = Some(vec2(100.0 + step as f32, 200.0));
        bench.frame(0.1);
    }
    let button = bench.rect("Open");
    assert_eq!((button.center().x, button.max.y, bench.overlay.layouts()), (149.0, 200.0, 1));
    bench.state = 1;
    bench.frame(0.1);
    assert_eq!(bench.overlay.layouts(), 2);
}

#[test]
fn a_log_follows_its_end_until_the_player_scrolls_away() {
    let mut bench = Bench::new([800.0, 600.0], 10, |lines, ui| {
        let list = ui.column(Anchor::Center).list("Log", 50.0).follow_end();
        (0..*lines).for_each(|line| _ = list.text(format!("{line}")));
    });
    bench.state = 20;
    bench.frame(0.0);
    assert_eq!(bench.drawn().last(), Some(&"19"));
    bench.drag(true, bench.rect("Log").center(), bench.rect("Log").center() + Vec2::Y * 100.0);
    bench.state = 30;
    bench.frame(0.0);
    assert_eq!(bench.drawn().last(), Some(&"15"));
}
