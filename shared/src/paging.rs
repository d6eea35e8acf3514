//! Splits long text into results that a client will not cut.

use crate::{
    digest::Digest,
    limits::RESULT_PAGE_BYTES,
    refusal::{Code, Refusal},
    refuse,
};

/// What a control character counts for, where a letter counts for 1.
const CONTROL_WEIGHT: u8 = 7;
/// Few enough bytes that one byte holds their weight.
const BLOCK: usize = 32;

/// The part of `text` that starts at `cursor`, and the cursor of the part after it.
///
/// `stamp` names this state of the text, so that parts of two versions are never joined.
pub fn part<'a>(text: &'a str, stamp: &str, cursor: Option<&str>) -> Result<(&'a str, Option<String>), Refusal> {
    let start = match cursor.map(|cursor| cursor.rsplit_once('.')) {
        None => Some(0),
        Some(Some((seen, _))) if seen != stamp => {
            refuse!(Conflict, "the text has changed since that cursor was made. Start again without it")
        }
        Some(parts) => parts.and_then(|(_, offset)| offset.parse().ok()),
    };
    let Some((start, rest)) = start.and_then(|start| Some((start, text.get(start..)?))) else {
        return Err(bad_cursor());
    };
    let length = fitting_length(rest);
    let next = (length < rest.len()).then(|| format!("{stamp}.{}", start + length));
    Ok((&rest[..length], next))
}

/// The same for a text that is worked out for each call, and so has no version to name it by.
pub fn part_of_derived<'a>(text: &'a str, cursor: Option<&str>) -> Result<(&'a str, Option<String>), Refusal> {
    part(text, &Digest::of(text).as_str()[..8], cursor)
}

pub fn bad_cursor() -> Refusal {
    Code::InvalidArgument.because("pass `next_cursor` as `cursor`, unchanged")
}

fn fitting_length(text: &str) -> usize {
    if text.len() <= RESULT_PAGE_BYTES / usize::from(CONTROL_WEIGHT) {
        return text.len();
    }
    let end = fitting_bytes(text.as_bytes());
    if end == text.len() {
        return end;
    }
    let end = text.floor_char_boundary(end);
    let line_end = text[..end].rfind('\n').filter(|&newline| newline > end / 2);
    line_end.map_or(end, |newline| newline + 1)
}

/// A result is sent as JSON and again as JSON text, so escaped bytes count for more.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
fn fitting_bytes(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let mut weight = 0;
    for (index, block) in blocks.iter().enumerate() {
        weight += usize::from(block.iter().fold(0, |sum, byte| sum + weight_of(*byte)));
        if weight > RESULT_PAGE_BYTES {
            return index * BLOCK;
        }
    }
    weight += rest.iter().map(|byte| usize::from(weight_of(*byte))).sum::<usize>();
    if weight > RESULT_PAGE_BYTES { blocks.len() * BLOCK } else { text.len() }
}

/// Written without branches, so that a block is weighed at once.
#[inline]
fn weight_of(byte: u8) -> u8 {
    let has_short_escape = (byte == b'"') | (byte == b'\\') | (byte == b'\n') | (byte == b'\r') | (byte == b'\t');
    1 + u8::from(has_short_escape) + u8::from((byte < 0x20) & !has_short_escape) * (CONTROL_WEIGHT - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_join_to_the_whole_and_each_fits_a_result() {
        for unit in ["word ", "line\n", "日本語", "\"", "\u{1}"] {
            let text = unit.repeat(70_000);
            let (mut joined, mut cursor) = (String::new(), None);
            loop {
                let (piece, next) = part(&text, "v1", cursor.as_deref()).unwrap();
                let json = serde_json::to_string(piece).unwrap();
                let sent = json.len() + serde_json::to_string(&json).unwrap().len();
                assert!(sent < crate::limits::TOOL_RESULT_BYTES);
                joined += piece;
                cursor = next;
                if cursor.is_none() {
                    break;
                }
            }
            assert_eq!(joined, text);
        }
    }

    #[test]
    fn a_stale_or_altered_cursor_is_refused() {
        let code = |cursor| part("日本語", "v2", Some(cursor)).unwrap_err().code;
        assert_eq!(code("v1.0"), Code::Conflict);
        for cursor in ["v2.1", "v2.99", "v2.x", "nonsense"] {
            assert_eq!(code(cursor), Code::InvalidArgument);
        }
    }
}
