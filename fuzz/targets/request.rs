//! The parts of an HTTP request that the host reads itself. Their module is private, so it is included.

#![no_main]

#[path = "../../crates/tickwind-transport/src/host/asked.rs"]
mod asked;

use std::path::{Component, Path};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for part in asked::path_parts(text).into_iter().flatten() {
        let steps: Vec<_> = Path::new(&part).components().collect();
        assert!(matches!(steps[..], [Component::Normal(_)]), "{part:?} leaves its folder");
    }
    let lowered = text.to_ascii_lowercase();
    assert!(!asked::accepts(text, "br") || lowered.contains("br"));
    assert!(!asked::is_page_of(text, "a.io") || lowered.ends_with("://a.io"));
});
