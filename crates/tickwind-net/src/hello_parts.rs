//! A hello that is too long for one datagram, as one is with a token from a login service.

use crate::MAX_DATAGRAM;
use crate::protocol::HELLO_PART;

/// The tag, the part's number and how many there are.
const HEADER: usize = 3;
/// Enough for the 8 kB that web servers allow a header, which is what bounds tokens elsewhere.
const MAX_PARTS: usize = 8;

/// The datagrams that carry `hello`. `None` if it is too long even so.
pub(crate) fn split(hello: Vec<u8>) -> Option<Vec<Vec<u8>>> {
    if hello.len() <= MAX_DATAGRAM {
        return Some(vec![hello]);
    }
    let pieces = hello.chunks(MAX_DATAGRAM - HEADER);
    let count = Some(pieces.len()).filter(|&count| count <= MAX_PARTS)? as u8;
    Some((0..).zip(pieces).map(|(at, piece)| [&[HELLO_PART, at, count], piece].concat()).collect())
}

/// What a new link has sent of its hello so far.
#[derive(Default)]
pub struct HelloParts(Vec<Option<Vec<u8>>>);

impl HelloParts {
    /// Takes in a datagram. Gives the whole hello if this was its last missing part, and any other kind
    /// of datagram as it is.
    pub fn add(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        let [HELLO_PART, at, count, piece @ ..] = datagram else { return Some(datagram.into()) };
        self.0.resize(usize::from(*count).min(MAX_PARTS), None);
        *self.0.get_mut(usize::from(*at))? = Some(piece.into());
        let pieces: Option<Vec<&[u8]>> = self.0.iter().map(Option::as_deref).collect();
        pieces.map(|pieces| pieces.concat())
    }
}
