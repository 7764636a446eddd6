//! `tickwind new`, as far as it goes without building the game.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The error, if it fails.
fn new(folder: &Path, name: &str) -> Result<(), String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwind"));
    let output = command.current_dir(folder).args(["new", "--", name]).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn a_new_game_points_at_this_checkout_and_bans_all_that_the_engine_does() {
    let folder = empty_folder("new-game");
    new(&folder, "Space-Race").unwrap();
    let read = |path: &str| fs::read_to_string(folder.join("Space-Race").join(path)).unwrap();
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    assert!(read("Cargo.toml").contains(&format!("path = {:?}", crates.join("tickwind"))));
    assert!(read("Cargo.toml").contains(r#"name = "space-race""#));
    assert!(read("src/main.rs").contains("space_race::game()"));
    let guide = read("AGENTS.md");
    assert!(Path::new(guide.split('`').nth(3).unwrap()).join("games.md").is_file(), "{guide}");
    assert!(read(".mcp.json").contains(r#""args": ["mcp"]"#));

    let banned = |text: String| -> BTreeSet<String> {
        text.lines().filter_map(|line| Some(line.split('"').nth(1)?.into())).collect()
    };
    let engine = banned(fs::read_to_string(crates.join("../clippy.toml")).unwrap());
    assert!(engine.len() > 50);
    assert_eq!(banned(read("clippy.toml")), engine);
}

#[test]
fn a_name_that_would_not_build_and_a_folder_in_use_are_refused_with_nothing_written() {
    let folder = empty_folder("new-refused");
    for name in ["3d", "a b", "a\"b", "é", "-x", "..", "match", "Test", "tickwind", "tickwind-net"]
    {
        assert!(new(&folder, name).unwrap_err().starts_with("error: "), "{name}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    fs::create_dir(folder.join("mine")).unwrap();
    fs::write(folder.join("mine/README.md"), "mine").unwrap();
    assert!(new(&folder, "mine").unwrap_err().contains("already exists"));
    assert_eq!(fs::read_to_string(folder.join("mine/README.md")).unwrap(), "mine");
}
