//! The short code of a match room. Its first symbol tells the mode and whether the room is private, so
//! that a room knows both from its name as it opens. The rest are random.

use tickwind_math::Rng;

/// With no vowels, to spell no words, and nothing that looks like another symbol.
const SYMBOLS: &[u8; 28] = b"BCDFGHJKLMNPQRSTVWXZ23456789";
pub(super) const LENGTH: usize = 6;
pub(super) const MAX_MODES: usize = SYMBOLS.len() / 2;
const ROOM_PREFIX: &str = "match-";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Code(String);

impl Code {
    pub fn draw(mode: usize, is_private: bool, rng: &mut Rng) -> Self {
        let random = (1..LENGTH).map(|_| rng.below(SYMBOLS.len() as u32) as usize);
        let numbers = std::iter::once(2 * mode + usize::from(is_private)).chain(random);
        Self(numbers.map(|at| char::from(SYMBOLS[at])).collect())
    }

    /// As a person gives it: in either case, with spaces or a dash, or as the whole invitation link.
    pub fn read(text: &str) -> Option<Self> {
        let text = text
            .split_once("code=")
            .map_or(text, |(_, rest)| rest.split(['&', '#']).next().unwrap_or(rest));
        let symbols = text.chars().filter(|it| !it.is_whitespace() && *it != '-');
        let code: String = symbols.map(|it| it.to_ascii_uppercase()).collect();
        (code.len() == LENGTH && code.bytes().all(|it| SYMBOLS.contains(&it))).then_some(Self(code))
    }

    pub fn of_room(room: &str) -> Option<Self> {
        Self::read(room.strip_prefix(ROOM_PREFIX)?).filter(|code| code.room() == room)
    }

    pub fn room(&self) -> String {
        format!("{ROOM_PREFIX}{}", self.0)
    }

    pub fn text(&self) -> String {
        self.0.clone()
    }

    /// The number of its mode, and whether it is private.
    pub fn kind(&self) -> (usize, bool) {
        let first =
            SYMBOLS.iter().position(|it| self.0.as_bytes().first() == Some(it)).unwrap_or(0);
        (first / 2, first % 2 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_however_it_is_passed_on() {
        let code = Code::draw(13, true, &mut Rng::new(1));
        let (text, lower) = (code.text(), code.text().to_lowercase());
        let spaced = format!(" {} {}\n", &lower[..3], &lower[3..]);
        for given in [lower, spaced, format!("https://example.com/?code={text}&name=A#top")] {
            assert_eq!(Code::read(&given).as_ref(), Some(&code), "{given}");
        }
        assert_eq!((code.kind(), Code::of_room(&code.room())), ((13, true), Some(code)));
        assert!(["", "BCDFG", "BCDFGA", "BCDFé"].iter().all(|it| Code::read(it).is_none()));
    }
}
