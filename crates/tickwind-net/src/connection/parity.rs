//! An erasure code: any `n` of a block's `n` pieces and its parity pieces give back the rest.
//!
//! It is a Reed–Solomon code over GF(256) with a Cauchy matrix (Blömer et al., 1995), scaled so that the
//! first parity piece is a plain XOR.

/// The most pieces of data in a block, and the most parity pieces.
pub(super) const BLOCK: usize = 64;

/// The powers of the field's generator, twice over, and their logarithms.
const TABLES: ([u8; 510], [u8; 256]) = {
    let (mut powers, mut logs, mut value, mut power) = ([0; 510], [0; 256], 1_usize, 0);
    while power < 255 {
        (powers[power], powers[power + 255], logs[value]) = (value as u8, value as u8, power as u8);
        value = (value << 1) ^ if value >= 0x80 { 0x11d } else { 0 };
        power += 1;
    }
    (powers, logs)
};
static POWERS: [u8; 510] = TABLES.0;
static LOGS: [u8; 256] = TABLES.1;

fn log(value: u8) -> usize {
    LOGS[usize::from(value)].into()
}

fn product(a: u8, b: u8) -> u8 {
    if a == 0 || b == 0 { 0 } else { POWERS[log(a) + log(b)] }
}

fn reciprocal(value: u8) -> u8 {
    POWERS[255 - log(value)]
}

/// What the piece of data in `column` is multiplied by in the parity piece of `row`.
fn coefficient(row: usize, column: usize) -> u8 {
    let y = (BLOCK + column) as u8;
    product(y, reciprocal(row as u8 ^ y))
}

fn add_multiple(sum: &mut [u8], piece: &[u8], factor: u8) {
    if factor == 1 {
        return sum.iter_mut().zip(piece).for_each(|(sum, byte)| *sum ^= byte);
    }
    let multiples: [u8; 256] = std::array::from_fn(|byte| product(byte as u8, factor));
    sum.iter_mut().zip(piece).for_each(|(sum, &byte)| *sum ^= multiples[usize::from(byte)]);
}

/// Adds the parity piece of `row` to `sum`. Pieces that are shorter end in zeros.
pub(super) fn add_row<'a>(
    row: usize,
    pieces: impl Iterator<Item = (usize, &'a [u8])>,
    sum: &mut [u8],
) {
    pieces.for_each(|(column, piece)| add_multiple(sum, piece, coefficient(row, column)));
}

/// Fills in the missing `pieces` of a block, each of `size` bytes, from as many `parity` pieces, which
/// are given with their different rows.
pub(super) fn recover(pieces: &mut [Option<Vec<u8>>], parity: &[(usize, Vec<u8>)], size: usize) {
    let missing: Vec<usize> = (0..pieces.len()).filter(|&at| pieces[at].is_none()).collect();
    // Each equation is its coefficients, and then what the missing pieces come to under them.
    let equations = parity.iter().take(missing.len()).map(|(row, piece)| {
        let mut equation: Vec<u8> = missing.iter().map(|&at| coefficient(*row, at)).collect();
        equation.extend(piece);
        equation.resize(missing.len() + size, 0);
        let known = pieces.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_deref()?)));
        add_row(*row, known, &mut equation[missing.len()..]);
        equation
    });
    let mut equations: Vec<Vec<u8>> = equations.collect();
    // No square part of a Cauchy matrix is singular, so no pivot is zero.
    for at in 0..missing.len() {
        let mut pivot = vec![0; missing.len() + size];
        add_multiple(&mut pivot, &equations[at], reciprocal(equations[at][at]));
        for equation in &mut equations {
            let factor = equation[at];
            add_multiple(equation, &pivot, factor);
        }
        equations[at] = pivot;
    }
    for (&at, equation) in missing.iter().zip(equations) {
        pieces[at] = Some(equation[missing.len()..].into());
    }
}
