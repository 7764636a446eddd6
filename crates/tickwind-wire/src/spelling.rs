//! Finding the name that was meant.

/// Only the starts of long names are compared.
const COMPARED: usize = 64;

/// The one of `known` that is most like `name`, and the number of slips between them: letters added, left out,
/// changed or swapped with a neighbour. Letter case does not count.
pub fn nearest_name<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Option<(&'a str, usize)> {
    let scored = known.filter(|other| !other.is_empty()).map(|other| (other, slips(name, other)));
    scored.min_by_key(|scored| scored.1)
}

/// The optimal string alignment distance.
fn slips(a: &str, b: &str) -> usize {
    let letters = |name: &str| name.to_ascii_lowercase().chars().take(COMPARED).collect::<Vec<_>>();
    let (a, b) = (letters(a), letters(b));
    let mut rows = vec![(0..=b.len()).collect::<Vec<_>>()];
    for (y, from) in a.iter().enumerate() {
        let mut row = vec![y + 1];
        for (x, to) in b.iter().enumerate() {
            let best = (rows[y][x] + usize::from(from != to)).min(row[x].min(rows[y][x + 1]) + 1);
            let is_swapped = x > 0 && y > 0 && (*from, a[y - 1]) == (b[x - 1], *to);
            row.push(if is_swapped { best.min(rows[y - 1][x - 1] + 1) } else { best });
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}
