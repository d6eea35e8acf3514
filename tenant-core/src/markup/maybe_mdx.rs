//! The JavaScript that a `.md` file would run if it were compiled as MDX, as an unknown generator may do.

use shared::policy::Generator;

use super::{Code, Dialect, Fragment, Scan, excess, markdown};

const MDX: Dialect = Dialect { generator: Generator::Other, is_mdx: true };

pub fn scan(text: &str, scan: &mut Scan) {
    let opens_module = |line: &str| line.starts_with("import") || line.starts_with("export");
    if !text.contains('{') && !text.split(['\n', '\r', '\u{feff}']).any(opens_module) {
        return;
    }
    let mut as_mdx = Scan { unread: excess(MDX, text), ..Scan::default() };
    if !as_mdx.is_given_up() {
        markdown::scan(MDX, text, &mut as_mdx);
    }
    // Its links have been read all the same, so the page itself is not given up.
    if let Some(cause) = as_mdx.unread {
        let all = format!("all of it, since its generator may read it as MDX, where {cause}:\n{text}");
        return scan.code.push(Fragment::new(Code::Script, &all, 0..text.len()));
    }
    // Even an import is a script here, which can be removed: it may be a sentence that begins with that word.
    for code in as_mdx
        .code
        .into_iter()
        .filter(|code| code.kind == Code::Structure && is_module(&code.text) || can_act(&code.text))
    {
        scan.add_code(Code::Script, text, code.span);
    }
}

/// Not a sentence: an import has a quoted name, and an export goes on with a sign or one of a few words.
fn is_module(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix("export") else { return text.contains(['"', '\'']) };
    let word = rest.trim_start().split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    ["", "async", "await", "class", "const", "default", "function", "let", "using", "var"].contains(&word)
}

/// A comment, names, numbers, strings and arithmetic call nothing and reach into nothing: `x^{n+1}`, `{ "port": 80 }`.
///
/// Nor may it leave a string or a regular expression open, or MDX would read on past where this seems to end.
fn can_act(code: &str) -> bool {
    let Some((before, expression)) = code.split_once('{') else { return false };
    if expression.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).is_some_and(|(_, rest)| rest == "}") {
        return false;
    }
    // A sum's index is given a value, but nothing that a build depends on has one letter for a name.
    let expression = match expression.as_bytes() {
        [letter, b'=', ..] if letter.is_ascii_lowercase() => &expression[2..],
        _ => expression,
    };
    // In a tag, a string can be a link's target.
    let is_string = |piece: &str| before.is_empty() && !piece.contains(['{', '}', '\\', '\n', '\r']);
    let mut pieces = expression.split('"').enumerate();
    !pieces.all(|(index, piece)| if index % 2 == 0 { is_arithmetic(piece) } else { is_string(piece) })
}

fn is_arithmetic(text: &str) -> bool {
    // After a keyword or a sign, a `/` would open a regular expression.
    let divides = |at: usize| {
        let operand = text[..at].trim_end().rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        (operand.len() == 1 || operand.ends_with(char::is_numeric)) && !text[at + 1..].starts_with(['/', '*'])
    };
    text.char_indices().all(|(at, c)| {
        c.is_alphanumeric() || c.is_whitespace() || "{}+-*^,#_\\:".contains(c) || c == '/' && divides(at)
    })
}
