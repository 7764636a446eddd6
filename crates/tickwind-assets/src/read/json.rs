//! JSON as editors save it.

use crate::error::{Error, Result};
use std::borrow::Cow;

/// What may follow a number.
const SEPARATORS: &str = ",:[]{} \t\r\n";

/// The text of a file in UTF-8 or, by its byte order mark, UTF-16. What is neither is replaced, so
/// that one name in a legacy encoding does not stop a load.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Reads JSON in any encoding that an editor gives it.
///
/// # Errors
/// With the line and column.
pub fn read_json<T: serde::de::DeserializeOwned>(file: &[u8]) -> Result<T> {
    parse(&text(file))
}

/// Errors give the line and column. Some exporters pad with zeros, and DOS ended text with Ctrl-Z.
pub(super) fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_end_matches(['\0', '\x1a']);
    let parsed =
        serde_json::from_str(text).or_else(|_| serde_json::from_str(&with_plain_numbers(text)));
    parsed.map_err(|error| {
        let hint = if error.is_eof() { "; is the file cut short?" } else { "" };
        Error::new(format_args!("JSON: {error}{hint}"))
    })
}

/// glTF allows an integer to be written as `3.0` or `3e2`, which serde refuses. This rewrites each
/// such number, padded so that later columns stay where they were. Python's `NaN` and `Infinity` become `null`.
fn with_plain_numbers(text: &str) -> String {
    let (mut plain, mut in_string, mut escaped) = (String::new(), false, false);
    let is_separator = |letter| {
        let was_in_string = in_string;
        in_string ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        !was_in_string && SEPARATORS.contains(letter)
    };
    for piece in text.split_inclusive(is_separator) {
        let token = piece.trim_end_matches(|letter| SEPARATORS.contains(letter));
        match token.parse::<f64>() {
            Ok(number) if f64::from(number as u32).to_bits() == number.to_bits() => {
                plain += &format!("{:1$}{2}", number as u32, token.len(), &piece[token.len()..]);
            }
            _ if matches!(token, "NaN" | "Infinity" | "-Infinity") => {
                plain += &piece.replace(token, "null")
            }
            _ => plain += piece,
        }
    }
    plain
}
