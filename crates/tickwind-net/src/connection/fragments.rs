//! Packets too large for one datagram.
//!
//! A packet is cut into equal pieces, and each block of those is followed by enough [`parity`] pieces
//! to make up for the link's losses.

use super::parity::{self, BLOCK};
use tickwind_wire::DecodeError;

/// The most bytes of a packet in a fragment, which leaves room for the fragment's own header.
const MAX_PIECE: usize = 1120;
/// How many packets can be half assembled at once.
const MAX_PARTIAL: usize = 4;
/// The accepted odds that a packet cannot be put together, and the least and most loss allowed for.
const FAILURE_ODDS: f32 = 0.01;
const LOSS: (f32, f32) = (0.01, 0.4);

/// How many pieces a packet of `length` bytes has, and their size. The last may be shorter.
fn layout(length: usize) -> (usize, usize) {
    let count = length.div_ceil(MAX_PIECE).max(1);
    (count, length.div_ceil(count))
}

/// The fewest parity pieces with which a block of `count` pieces fails at no more than these `odds`.
fn parity_count(count: usize, loss: f32, odds: f32) -> usize {
    // The odds that the last piece needed arrives after exactly `spare` losses.
    let mut exactly = (0..count).fold(1.0, |all, _| all * (1.0 - loss));
    let mut failure = 1.0 - exactly;
    let enough = (1..BLOCK).find(|&spare| {
        exactly *= loss * (count + spare - 1) as f32 / spare as f32;
        failure -= exactly;
        failure <= odds
    });
    enough.unwrap_or(BLOCK)
}

/// Calls `each` with the index and bytes of every fragment, for a link that loses the share `loss`.
/// The indices after the data's are for parity, [`BLOCK`] to a block.
pub(super) fn split(packet: &[u8], loss: f32, mut each: impl FnMut(usize, &[u8])) {
    let (count, size) = layout(packet.len());
    let odds = FAILURE_ODDS / count.div_ceil(BLOCK) as f32;
    for (first, block) in (0..).step_by(BLOCK).zip(packet.chunks(BLOCK * size)) {
        let pieces = block.chunks(size).enumerate();
        pieces.clone().for_each(|(at, piece)| each(first + at, piece));
        for row in 0..parity_count(pieces.len(), loss.clamp(LOSS.0, LOSS.1), odds) {
            let sum = &mut [0; MAX_PIECE][..size];
            parity::add_row(row, pieces.clone(), sum);
            each(count + first + row, sum);
        }
    }
}

#[derive(Debug)]
struct Partial {
    sequence: u64,
    length: usize,
    pieces: Vec<Option<Vec<u8>>>,
    /// For each block, the parity pieces that have come, with their rows.
    parity: Vec<Vec<(usize, Vec<u8>)>>,
}

#[derive(Debug, Default)]
pub(super) struct Assembler(Vec<Partial>);

impl Assembler {
    /// Takes in a fragment of a packet of `length` bytes, which the caller has bounded, and returns
    /// the packet if that completes it.
    pub fn add(
        &mut self,
        sequence: u64,
        length: usize,
        index: usize,
        piece: &[u8],
    ) -> Result<Option<Vec<u8>>, DecodeError> {
        let (count, size) = layout(length);
        if index >= count + count.next_multiple_of(BLOCK) || piece.len() > size {
            return Err(DecodeError::Invalid("an impossible fragment"));
        }
        let found = self.0.iter().position(|it| (it.sequence, it.length) == (sequence, length));
        let at = found.unwrap_or_else(|| {
            self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_PARTIAL));
            let (pieces, parity) = (vec![None; count], vec![Vec::new(); count.div_ceil(BLOCK)]);
            self.0.push(Partial { sequence, length, pieces, parity });
            self.0.len() - 1
        });

        let Partial { pieces, parity, .. } = &mut self.0[at];
        let place = index.checked_sub(count).unwrap_or(index);
        let (rows, row) = (&mut parity[place / BLOCK], place % BLOCK);
        let block = pieces.chunks_mut(BLOCK).nth(place / BLOCK).expect("the index is in range");
        if index < count {
            block[row] = Some(piece.into());
        } else if rows.iter().all(|held| held.0 != row) {
            rows.push((row, piece.into()));
        }
        if block.iter().flatten().count() + rows.len() < block.len() {
            return Ok(None);
        }
        parity::recover(block, &std::mem::take(rows), size);
        if pieces.contains(&None) {
            return Ok(None);
        }

        let mut packet = Vec::with_capacity(count * size);
        for piece in self.0.remove(at).pieces.into_iter().flatten() {
            let end = packet.len() + size;
            packet.extend(piece);
            packet.resize(end, 0);
        }
        packet.truncate(length);
        Ok(Some(packet))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickwind_math::Rng;

    #[test]
    fn a_packet_of_any_size_nearly_always_survives_its_links_losses() {
        let mut rng = Rng::new(1);
        for (length, loss, tries) in
            [(1151, 0.05, 400), (9000, 0.2, 200), (60_000, 0.05, 60), (160_001, 0.1, 20)]
        {
            let packet: Vec<u8> = (0..length).map(|_| rng.below(256) as u8).collect();
            let mut fragments = Vec::new();
            split(&packet, loss, |index, piece| fragments.push((index, piece.to_vec())));
            let failures = (0..tries).filter(|_| {
                let mut assembler = Assembler::default();
                fragments.rotate_left(1);
                let mut arrivals = fragments.iter().filter(|_| !rng.chance(loss));
                let whole = arrivals
                    .find_map(|(index, piece)| assembler.add(1, length, *index, piece).unwrap());
                whole.inspect(|whole| assert!(*whole == packet)).is_none()
            });
            assert!(failures.count() <= 1 + tries / 50, "{length} bytes");
            let sent: usize = fragments.iter().map(|fragment| fragment.1.len()).sum();
            assert!(
                sent as f32 <= length as f32 * (1.0 + 2.5 * loss) + 3400.0,
                "{sent} for {length}"
            );
        }
    }
}
