//! The names of players and of rooms.

/// The room that a host opens first.
pub const MAIN_ROOM: &str = "main";
/// Begins the name of a party's own copy of `main`. No room that a game names has a dot.
const PARTY_PREFIX: &str = "main.";
const MAX_ROOM_NAME: usize = 32;
/// The most characters of a name that players choose for themselves.
const MAX_GUEST_NAME: usize = 24;
/// The most bytes of a name that a token or the game gives, so that a hello fits in a datagram.
pub(crate) const MAX_NAME_BYTES: usize = 128;

/// Checks that a room can be called this. The name is then safe in a path, a URL and a log.
///
/// # Errors
/// Unless it is 1 to 32 ASCII letters, digits, `-` and `_`, perhaps after `main.`.
pub fn check_room_name(name: &str) -> Result<(), String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let own = name.strip_prefix(PARTY_PREFIX).unwrap_or(name);
    if (1..=MAX_ROOM_NAME).contains(&own.len()) && own.bytes().all(allowed) {
        return Ok(());
    }
    let name = plain_text(name, 40);
    Err(format!("{name:?} is not a room name; use 1 to {MAX_ROOM_NAME} letters, digits, - and _"))
}

/// Whether it is `main`, `main-2` and so on, or a party's own copy of `main`: a room that is open to all.
pub fn is_entrance(name: &str) -> bool {
    let is_number = |text: &str| text.parse::<u16>().is_ok_and(|it| it.to_string() == text);
    name == MAIN_ROOM
        || name.starts_with(PARTY_PREFIX)
        || name.strip_prefix("main-").is_some_and(is_number)
}

/// The copy of `main` that is shared by those who ask for `name`. An entrance stands for itself.
pub(crate) fn entrance(name: &str) -> String {
    if is_entrance(name) { name.into() } else { format!("{PARTY_PREFIX}{name}") }
}

/// A name that a player chose, as plain text of at most 24 characters.
pub(crate) fn guest_name(asked: &str) -> String {
    shorten(asked, |name| name.chars().count() <= MAX_GUEST_NAME)
}

/// A name that the game gave, as plain text that fits in a ticket.
pub(crate) fn given_name(name: &str) -> String {
    shorten(name, |name| name.len() <= MAX_NAME_BYTES)
}

/// One that does not fit ends in a hash of the whole, so that two that differ stay apart.
fn shorten(name: &str, fits: impl Fn(&str) -> bool) -> String {
    let whole = plain_text(name, usize::MAX);
    if fits(&whole) {
        return whole;
    }
    let suffix = format!("~{:06x}", tickwind_wire::digest(&whole) >> 40);
    let candidates = whole.char_indices().map(|(end, _)| format!("{}{suffix}", &whole[..end]));
    candidates.take_while(|short| fits(short)).last().unwrap_or(suffix)
}

/// At most `limit` characters of `text`, without any that a terminal, a log or a line of text
/// would act on: control characters, line separators and changes of writing direction.
pub fn plain_text(text: &str, limit: usize) -> String {
    let acts = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().filter(|&c| !acts(c)).take(limit).collect::<String>().trim().into()
}
