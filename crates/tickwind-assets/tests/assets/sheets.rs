use crate::fixtures::*;
use serde_json::{Value, json};
use tickwind_assets::{Asset, Cursor, Error, Grid, Image, SpriteSheet};
use tickwind_math::{glam::UVec2, vec2};

fn load(text: &str) -> Result<SpriteSheet, Error> {
    let picture = png(8, png::ColorType::Grayscale, &[0; 32]);
    match read(&[("art/hero.json", text.as_bytes()), ("art/hero.png", &picture)])? {
        Asset::Sheet(sheet) => Ok(sheet),
        other => panic!("{other:?} is not a sheet"),
    }
}

fn cell(x: u32) -> Value {
    json!({"frame": {"x": x, "y": 0, "w": 2, "h": 2}, "duration": 100 * (x + 1)})
}

/// Four frames of 0.1, 0.2, 0.3 and 0.4 s, and one tag over them.
pub fn tagged(direction: &str, to: usize) -> Result<SpriteSheet, Error> {
    let tags = json!([{"name": "walk", "from": 0, "to": to, "direction": direction}]);
    load(&json!({"frames": ([0, 1, 2, 3].map(cell)), "meta": {"frameTags": tags}}).to_string())
}

#[test]
fn the_hash_form_keeps_the_files_order_and_equals_the_array_form() {
    let rest = r#""animations": {"hop": ["b 10", "b 9"]}, "meta": {"image": "C:\\me\\Hero.png"}"#;
    let hash =
        load(&format!(r#"{{"frames": {{"b 9": {}, "b 10": {}}}, {rest}}}"#, cell(0), cell(2)));
    let mut list = [cell(0), cell(2)];
    (list[0]["filename"], list[1]["filename"]) = ("b 9".into(), "b 10".into());
    assert_eq!(hash, load(&format!("\u{feff}{{\"frames\": {}, {rest}}}", json!(list))));
    let sheet = hash.unwrap();
    assert_eq!((sheet.frame("b 10"), sheet.frames[1].seconds), (Ok(1), 0.3));
    assert_eq!((sheet.size, &sheet.clips[0].frames[..]), (UVec2::new(8, 4), &[1, 0][..]));
    assert!(sheet.warnings.is_empty());
}

#[test]
fn tags_over_keys_that_a_tool_has_sorted_are_warned_of() {
    let meta = json!({"frameTags": [{"name": "all", "from": 0, "to": 1}]});
    let sheet = |last: &str| json!({"frames": {"a 10.ase": cell(0), last: cell(2)}, "meta": meta});
    let warnings = |last| load(&sheet(last).to_string()).unwrap().warnings.len();
    assert_eq!(["a 2.ase", "a 11.ase", "b 2.ase"].map(warnings), [1, 0, 0]);
}

#[test]
fn a_tag_is_one_cycle_in_its_direction() {
    for (direction, to, frames) in [
        ("forward", 3, &[0, 1, 2, 3][..]),
        ("reverse", 3, &[3, 2, 1, 0]),
        ("pingpong", 3, &[0, 1, 2, 3, 2, 1]),
        ("pingpong_reverse", 3, &[3, 2, 1, 0, 1, 2]),
        ("pingpong", 0, &[0]),
    ] {
        assert_eq!(tagged(direction, to).unwrap().clips[0].frames, frames);
    }
}

#[test]
fn a_quad_undoes_rotation_and_trim() {
    let frame = json!({
        "frame": {"x": 2, "y": 1, "w": 2, "h": 4},
        "rotated": true,
        "spriteSourceSize": {"x": 1, "y": 3, "w": 2, "h": 4},
        "sourceSize": {"w": 10, "h": 10},
        "pivot": {"x": 0.5, "y": 1},
    });
    let sheet = load(&json!({"frames": [frame]}).to_string()).unwrap();
    // Turned clockwise, the sprite's top left lies at the top right of a patch 4 wide and 2 high.
    let want = [
        ([-4., 7.], [6., 1.]),
        ([-4., 3.], [2., 1.]),
        ([-2., 3.], [2., 3.]),
        ([-2., 7.], [6., 3.]),
    ];
    let got = sheet
        .quad(&sheet.frames[0])
        .map(|(at, uv)| (at.to_array(), (uv * vec2(8.0, 4.0)).to_array()));
    assert_eq!(got, want);
}

#[test]
fn a_grid_counts_whole_cells_inside_its_margin() {
    let mut grid = Grid::new(4, 5);
    (grid.margin, grid.spacing) = (1, 1);
    let mut sheet = SpriteSheet::from_grid(Image::placeholder(), grid).unwrap();
    let corners: Vec<_> = sheet.frames.iter().map(|frame| frame.corner.to_array()).collect();
    assert_eq!(corners, [[1, 1], [6, 1], [11, 1], [1, 7], [6, 7], [11, 7]]);
    assert_eq!(sheet.add_clip("run", 3..6), sheet.clip("run"));
    assert_refused(sheet.add_clip("far", 3..), "there is no frame 6");
    assert_refused(sheet.clip("rnu"), "did you mean \"run\"?");
    assert_refused(SpriteSheet::from_grid(Image::placeholder(), Grid::new(17, 1)), "no cell");
    assert_refused(SpriteSheet::from_grid(Image::placeholder(), Grid::new(0, 1)), "empty");
}

#[test]
fn a_fault_is_named_with_its_frame_or_tag() {
    assert_refused(
        tagged("forward", 4),
        "art/hero.json: tag \"walk\": it runs from frame 0 to 4, of 4",
    );
    assert_refused(tagged("sideways", 1), "\"sideways\" is not a direction");
    assert_refused(
        load(&json!({"frames": {"a": cell(7)}}).to_string()),
        "frame \"a\" reaches [9, 2]",
    );
    assert_refused(load(r#"{"frames": [{"frame": {"w": -1"#), "line 1 column");
    assert_refused(load(r#"{"name": "a package"}"#), "neither");
}

#[test]
fn a_tag_with_a_repeat_count_stops_after_it() {
    let repeated = |direction: &str, repeat: serde_json::Value| {
        let tag =
            json!({"name": "hop", "from": 0, "to": 2, "direction": direction, "repeat": repeat});
        load(&json!({"frames": ([0, 1, 2].map(cell)), "meta": {"frameTags": [tag]}}).to_string())
    };
    for (direction, repeat, frames) in [
        ("forward", json!("2"), &[0, 1, 2, 0, 1, 2][..]),
        ("pingpong", json!(3), &[0, 1, 2, 1, 0, 1, 2]),
        ("pingpong_reverse", json!("1"), &[2, 1, 0]),
    ] {
        let (sheet, mut cursor) = (repeated(direction, repeat).unwrap(), Cursor::default());
        assert_eq!(sheet.clips[0].run().collect::<Vec<_>>(), frames);
        cursor.play(sheet.play("hop").unwrap());
        cursor.advance(&sheet, 60.0);
        assert_eq!(cursor.sprite(&sheet), Some(&sheet.frames[frames[frames.len() - 1]]));
        assert!(!cursor.is_playing());
    }
    assert_refused(repeated("forward", json!("many")), "\"many\" is not a repeat count");
}

#[test]
fn phasers_pages_become_one_sheet() {
    let page = |x| json!({"image": "hero.png", "frames": [cell(x)]});
    let sheet = load(&json!({"textures": [page(0), page(3)]}).to_string()).unwrap();
    let corners: Vec<_> = sheet.frames.iter().map(|frame| frame.corner.to_array()).collect();
    assert_eq!((corners, sheet.size), (vec![[0, 0], [3, 5]], UVec2::new(8, 9)));
}

#[test]
fn a_sheet_packed_at_half_size_is_shown_at_the_size_of_its_art() {
    for scale in [json!(0.5), json!("0.5")] {
        let sheet =
            load(&json!({"frames": [cell(0)], "meta": {"scale": scale}}).to_string()).unwrap();
        assert_eq!(sheet.quad(&sheet.frames[0])[0].0, vec2(-2.0, 2.0));
    }
    assert_refused(
        load(r#"{"frames":[{"frame":{"w":1,"h":1}}],"meta":{"scale":0}}"#),
        "is not a scale",
    );
}
