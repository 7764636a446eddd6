//! Breaking a line of text into rows.

use std::ops::Range;

/// The rows of a line, as places among its letters. `edges` has where each letter starts, and then
/// where the last one ends. Rows break at spaces, and within a word that is wider than `limit` by itself.
pub(super) fn rows(is_space: &[bool], edges: &[f32], limit: f32) -> Vec<Range<usize>> {
    let (mut rows, mut start, len) = (Vec::new(), 0, is_space.len());
    loop {
        let fitting = (start..len).take_while(|&at| edges[at + 1] - edges[start] <= limit).count();
        let most = start + fitting.max(1);
        if most >= len {
            rows.push(start..len);
            return rows;
        }
        let ends_a_word = |&at: &usize| is_space[at] && !is_space[at - 1];
        let end = (start + 1..=most).rfind(ends_a_word).unwrap_or(most);
        rows.push(start..end);
        let Some(next) = (end..len).find(|&at| !is_space[at]) else { return rows };
        start = next;
    }
}

#[cfg(test)]
mod tests {
    fn wrapped(line: &str, limit: f32) -> Vec<&str> {
        let is_space: Vec<_> = line.chars().map(char::is_whitespace).collect();
        let edges: Vec<_> = (0..=line.len()).map(|at| at as f32).collect();
        super::rows(&is_space, &edges, limit).into_iter().map(|row| &line[row]).collect()
    }

    #[test]
    fn rows_break_at_spaces_and_within_a_word_only_if_they_must() {
        assert_eq!(wrapped("one two   three ", 7.0), ["one two", "three "]);
        assert_eq!(wrapped("a lengthyword  ", 4.0), ["a", "leng", "thyw", "ord"]);
        assert_eq!(wrapped(" as is ", f32::INFINITY), [" as is "]);
        assert_eq!(wrapped("", 1.0), [""]);
        for limit in [0.0, -1.0, f32::NAN] {
            assert_eq!(wrapped("ab c", limit), ["a", "b", "c"]);
        }
    }
}
