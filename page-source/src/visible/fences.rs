//! MDX's fenced code. It can have any indentation and lie inside components, where CommonMark would not see it.

/// Is shown each line that starts outside code, in order.
#[derive(Default)]
pub struct Fences {
    /// The column at which the content of each open list item starts.
    items: Vec<usize>,
    /// Searching the rest again for each later fence would be quadratic.
    has_met_unclosed: bool,
}

impl Fences {
    /// The length of the fenced code that the text starts with.
    pub fn length_of(&mut self, text: &str) -> Option<usize> {
        let mut lines = text.split_inclusive('\n');
        let first = lines.next()?;
        let is_quoted = |line: &str| line.trim_start().starts_with('>');
        let in_quote = is_quoted(first);
        let margin: &[char] = if in_quote { &[' ', '\t', '>'] } else { &[' ', '\t'] };
        self.follow_items(indented(first, margin)?);
        let content = first.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
        let fence = opening_fence(content).filter(|_| !self.has_met_unclosed)?;
        let (column, mut length) = (self.items.last().copied().unwrap_or(0), first.len());
        for line in lines {
            // The end of its list item or quote closes it too.
            let is_outdented = indented(line, margin).is_some_and(|(indentation, _)| indentation < column);
            if is_outdented || in_quote && !is_quoted(line) {
                return Some(length);
            }
            length += line.len();
            let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
            if line.starts_with(fence) && line.bytes().all(|byte| fence.as_bytes()[0] == byte) {
                return Some(length);
            }
        }
        self.has_met_unclosed = true;
        None
    }

    fn follow_items(&mut self, (indentation, content): (usize, &str)) {
        self.items.truncate(self.items.partition_point(|column| *column <= indentation));
        let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
        let marks: &[char] = if after_number.len() < content.len() { &['.', ')'] } else { &['-', '*', '+'] };
        let item = after_number.strip_prefix(marks).and_then(|rest| rest.strip_prefix(' '));
        self.items.extend(item.map(|item| indentation + content.len() - item.len()));
    }
}

/// The width of a line's margin, and what follows. `None` if it is blank.
fn indented<'a>(line: &'a str, margin: &[char]) -> Option<(usize, &'a str)> {
    let content = Some(line.trim_start_matches(margin)).filter(|content| !content.trim().is_empty())?;
    let blanks = line[..line.len() - content.len()].bytes();
    Some((blanks.fold(0, |column, byte| if byte == b'\t' { column / 4 * 4 + 4 } else { column + 1 }), content))
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some(fence)
}
