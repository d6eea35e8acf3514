//! Where one of MDX's imports or exports ends.

/// It starts a block, and runs to a blank line that is outside all brackets.
pub fn module_length(before: &str, text: &str) -> Option<usize> {
    let rest = text.strip_prefix("import").or_else(|| text.strip_prefix("export"))?;
    let previous = before.strip_suffix('\n').unwrap_or(before).rsplit('\n').next().unwrap_or_default().trim();
    let starts_block = previous.is_empty()
        || previous.starts_with('#')
        || previous.ends_with(['>', '}'])
        || previous.ends_with("```")
        || ["---", "***", "===", "___"].iter().any(|rule| previous.starts_with(rule));
    if !starts_block || !rest.starts_with([' ', '{', '*', '\n', '\r']) {
        return None;
    }
    let (mut length, mut depth, mut in_template) = (0, 0_isize, false);
    for line in text.split_inclusive('\n') {
        if depth <= 0 && !in_template && line.trim().is_empty() {
            break;
        }
        length += line.len();
        let (mut quote, mut bytes) = (None, line.bytes());
        while let Some(byte) = bytes.next() {
            match byte {
                b'\\' => drop(bytes.next()),
                b'`' if quote.is_none() => in_template = !in_template,
                _ if in_template => {}
                // An apostrophe in JSX text opens no string, so a string must close on its line.
                b'"' | b'\'' if quote.is_none() => quote = bytes.clone().find(|later| *later == byte),
                _ if quote.is_some() => quote = quote.filter(|quote| *quote != byte),
                b'/' => {
                    let (before, after) = line.split_at(line.len() - bytes.len());
                    bytes = after[comment_or_pattern_length(&before[..before.len() - 1], after)..].bytes();
                }
                b'{' | b'[' | b'(' => depth += 1,
                b'}' | b']' | b')' => depth -= 1,
                _ => {}
            }
        }
    }
    Some(length)
}

/// How much of a line after a `/` is a comment or a regular expression, where brackets do not count.
fn comment_or_pattern_length(before: &str, after: &str) -> usize {
    if after.starts_with('/') {
        // In the text of a tag, `https://` opens none.
        return if before.ends_with(|c: char| c == ':' || c.is_alphabetic()) { 0 } else { after.len() };
    } else if before.trim_end().ends_with(|c| !"=(,:;[{!&|?".contains(c)) || after.starts_with(['>', '*']) {
        return 0;
    }
    // Only one that closes soon counts, which keeps this linear.
    let (mut bytes, mut in_class, mut groups) = (after.bytes().enumerate().take(200), false, 0);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => in_class = byte == b'[',
            _ if in_class => {}
            b'(' => groups += 1,
            // It is then a tag's text: `Price (/month)`.
            b')' if groups == 0 => return 0,
            b')' => groups -= 1,
            b'/' => return if groups == 0 && !after[..at].ends_with('<') { at + 1 } else { 0 },
            _ => {}
        }
    }
    0
}
