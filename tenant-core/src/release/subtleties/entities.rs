//! Invisible characters that are written as entities, which a difference draws as harmless text.

use html_escape::decode_html_entities;
use shared::invisible;

use super::surplus;
use crate::difference::Change;

/// Whether any word that changed holds one.
pub fn are_in_changes(old: &str, new: &str, changes: &[Change]) -> bool {
    let (is_space, mut read_to) = (|c: char| c.is_ascii_whitespace(), 0);
    changes.iter().any(|change| {
        let (removed, added) = (&old[change.old.clone()], &new[change.new.clone()]);
        let is_respacing = !added.is_empty() && added.trim_ascii().is_empty() && removed.trim_ascii().is_empty();
        if is_respacing || change.new.end < read_to {
            return false;
        }
        let before = &new[read_to..change.new.start.max(read_to)];
        let start = read_to + before.rfind(is_space).unwrap_or(0);
        read_to = new[change.new.end..].find(is_space).map_or(new.len(), |length| change.new.end + length);
        are_in(&new[start..read_to])
    })
}

pub fn are_in(text: &str) -> bool {
    let names = |text: &str| invisible::pieces(text).into_iter().filter_map(|(_, name)| name).collect::<Vec<_>>();
    text.contains('&') && !surplus(&names(&decode_html_entities(&terminated(text))), &names(text)).is_empty()
}

/// In raw HTML, a browser needs no semicolon after a number or `&shy`.
fn terminated(text: &str) -> String {
    let terminate = |part: &str| {
        let rest = match part.as_bytes() {
            [b'#', b'x' | b'X', ..] => part[2..].trim_start_matches(|c: char| c.is_ascii_hexdigit()),
            [b'#', ..] => part[1..].trim_start_matches(|c: char| c.is_ascii_digit()),
            [b's', b'h', b'y', ..] => &part[3..],
            _ => return part.to_owned(),
        };
        format!("{};{}", &part[..part.len() - rest.len()], rest.strip_prefix(';').unwrap_or(rest))
    };
    text.split_inclusive('&').map(terminate).collect()
}
