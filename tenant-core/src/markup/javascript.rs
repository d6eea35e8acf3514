//! What the JavaScript in MDX would cost the parser, which has no bounds of its own.
//!
//! This goes where the parser would go, but builds nothing. It counts how deep the syntax tree would be, and how much
//! of the text would be read again. It knows less of Markdown and of JavaScript than the parser, so a page can be
//! contrived to mislead it.

use std::ops::Range;

use super::{Dialect, bounds::paragraphs, markdown};

/// The parser calls itself for each. An operator is one level, and a pair of brackets two.
const MOST_LEVELS: usize = 500;
/// The parser holds the whole tree of an expression or a statement, and an error for each byte at worst.
const MOST_BYTES: usize = 64 * 1024;
const MOST_BYTES_READ_AGAIN: usize = 1024 * 1024;
/// In a paragraph, the parser looks through all of it for each `{`, and back along the line for each `<`.
const MOST_BYTES_SEARCHED: u64 = 50_000_000;
/// Within JavaScript, the parser takes an element that lies deeper for text.
const DEEPEST_ELEMENTS: usize = 32;
/// Text that the parser only glances at counts this many times less.
const GLANCE: usize = 16;
/// The words that an operand or a statement follows.
const KEYWORDS: &str = "await case default delete do else extends in instanceof new of return throw typeof void yield";

enum Stop {
    /// It is not what it seemed to be, so the parser tries it as something else.
    Misread,
    TooDeep,
    TooLong,
    TooMuchReadAgain,
    TooMuchSearched,
}

impl Stop {
    fn cause(self) -> Option<String> {
        Some(match self {
            Self::Misread => return None,
            Self::TooDeep => format!("has more than {MOST_LEVELS} operators and brackets in a row"),
            Self::TooLong => "is never closed, or is longer than 64 KiB".to_owned(),
            Self::TooMuchSearched => {
                "is one of too many between two blank lines. Split that paragraph, list or table".to_owned()
            }
            Self::TooMuchReadAgain => {
                "would have the parser read more than 1 MiB again. Close what it leaves open, or shorten it".to_owned()
            }
        })
    }
}

/// The levels of what was read.
type Levels = Result<usize, Stop>;

/// The first JavaScript or tag that is past a bound: where it starts, and what is wrong with it.
pub fn excess(dialect: Dialect, text: &str) -> Option<(usize, String)> {
    let text = &markdown::prepared(dialect, text);
    let mut reader = Reader { text, ..Reader::default() };
    let (mut samples, paragraphs) = (markdown::samples(dialect, text).into_iter().peekable(), paragraphs(text));
    let may_open = |&at: &usize| match text.as_bytes()[at] {
        b'i' | b'e' => at == 0 || b"\n\r".contains(&text.as_bytes()[at - 1]),
        byte => b"{<\\".contains(&byte),
    };
    while let Some(start) = (reader.at..text.len()).find(may_open) {
        let paragraph = paragraphs.get(paragraphs.partition_point(|paragraph| paragraph.end <= start))?;
        while samples.next_if(|(sample, _)| sample.end <= start).is_some() {}
        // A fence or a backtick within JavaScript opens no sample.
        let sample = samples.next_if(|(sample, _)| (reader.at..=start).contains(&sample.start));
        reader.at = sample.as_ref().map_or(start, |(sample, _)| sample.end);
        let read = match sample {
            Some((_, true)) => reader.search(start, paragraph),
            Some((_, false)) => Ok(()),
            None => reader.markup(paragraph),
        };
        if let Some(cause) = read.err().and_then(Stop::cause) {
            return Some((start, cause));
        }
    }
    None
}

/// Whether it has its lines to itself, and so is no part of a paragraph.
fn stands_alone(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (text[..span.start].trim_end_matches(' '), text[span.end..].trim_start_matches(' '));
    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with(['\n', '\r']))
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Where the JavaScript that is being read starts.
    start: usize,
    /// Whether it is an `import` or an `export`.
    is_statement: bool,
    /// How many elements are open.
    elements: usize,
    read_again: usize,
    searched: u64,
}

impl<'a> Reader<'a> {
    /// Reads whatever starts here, in Markdown.
    fn markup(&mut self, paragraph: &Range<usize>) -> Result<(), Stop> {
        if self.eat("import") || self.eat("export") {
            let is_keyword = self.rest().starts_with([' ', '\t', '\n', '\r', '{', '*']);
            return if is_keyword { self.attempt(Self::statement).map(drop) } else { Ok(()) };
        }
        let (text, start) = (self.text, self.at);
        let read: fn(&mut Self) -> Levels = match self.next()? {
            '{' => |reader| reader.group(Some('}'), 0),
            '<' => |reader| reader.tag(0),
            '\\' if self.rest().starts_with(['{', '<', '\\']) => return self.next().map(drop),
            _ => return Ok(()),
        };
        if self.attempt(read)?.is_some() && stands_alone(text, start..self.at) {
            return Ok(());
        }
        // It is then part of a paragraph, and is read again as far as that goes.
        let end = self.at;
        (self.text, self.at) = (&text[..paragraph.end], start + 1);
        self.attempt(read)?;
        (self.text, self.at) = (text, end);
        self.search(start, paragraph)
    }

    /// Counts what the parser searches for the part of a paragraph from `start` to here.
    fn search(&mut self, start: usize, paragraph: &Range<usize>) -> Result<(), Stop> {
        let column = self.text[..start].bytes().rev().take_while(|&byte| byte != b'\n').count();
        let braces = self.text[start..self.at].matches('{').count();
        self.searched += column as u64 + braces as u64 * paragraph.len() as u64;
        if self.searched > MOST_BYTES_SEARCHED { Err(Stop::TooMuchSearched) } else { Ok(()) }
    }

    /// An `import` or an `export` runs to the first blank line at which it is finished.
    fn statement(&mut self) -> Levels {
        let (start, mut levels) = (self.at - "import".len(), 0);
        self.is_statement = true;
        let ended = loop {
            match self.group(None, levels) {
                Ok(more) if !self.rest().is_empty() && markdown::is_unfinished(&self.text[start..self.at]) => {
                    levels += more
                }
                ended => break ended,
            }
        };
        self.is_statement = false;
        ended
    }

    /// Reads JavaScript through `closer`, or without one to a blank line. It lies `above` levels deep.
    fn group(&mut self, closer: Option<char>, above: usize) -> Levels {
        let (mut run, mut longest_run, mut operators, mut inner) = (0, 0, 0, 0);
        let (mut may_divide, mut has_else) = (false, false);
        if above == 0 {
            self.start = self.at;
        }
        loop {
            // A comma or a semicolon ends a run, but an `else` takes it up again.
            let own = 1 + if has_else { operators } else { longest_run };
            if above + own + inner > MOST_LEVELS {
                return Err(Stop::TooDeep);
            } else if self.at - self.start > MOST_BYTES {
                return Err(Stop::TooLong);
            }
            if (self.space()? || self.rest().is_empty()) && closer.is_none() {
                return Ok(own + inner);
            }
            let (start, depth) = (self.at, above + own + 1);
            let (levels, is_operator, ends_operand) = match self.next()? {
                found if Some(found) == closer => return Ok(own + inner),
                // Only braces decide where an expression ends.
                '}' if closer.is_some() => {
                    self.at = start;
                    return Ok(own + inner);
                }
                '/' if self.eat("/") => {
                    self.take_while(|c| !"\n\r".contains(c));
                    continue;
                }
                '/' if self.eat("*") => {
                    self.skip_past("*/")?;
                    continue;
                }
                ',' | ';' => {
                    run = 0;
                    (0, false, false)
                }
                // If this is a division after all, each byte could be an operator.
                '/' if !may_divide => (self.literal('/').len(), false, true),
                // An apostrophe opens no string, and what follows a backslash ends no run.
                '\'' if self.text[..start].ends_with(is_in_name) => (0, true, true),
                '\\' if self.eat(",") || self.eat(";") => (0, true, true),
                quote @ ('"' | '\'') => {
                    self.literal(quote);
                    (0, false, true)
                }
                '`' => (self.template(depth)?, true, true),
                '{' => (self.group(Some('}'), depth)?, true, true),
                '[' => (self.group(Some(']'), depth)?, true, true),
                '(' => {
                    let levels = self.group(Some(')'), depth)?;
                    // It is first tried as the parameters of a function, after a copy is made of the errors so far.
                    self.read_again(self.at - start + (start - self.start) / GLANCE)?;
                    (levels, true, true)
                }
                '<' => match self.attempt(|reader| reader.element(depth))? {
                    Some(levels) => (levels, true, true),
                    None => (0, true, false),
                },
                letter if is_in_name(letter) => {
                    self.at = start;
                    let word = self.take_while(is_in_name);
                    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == word);
                    has_else |= word == "else";
                    (0, is_keyword, word != "return")
                }
                // Where a `/` could be either, it is safer to measure what follows than to pass over it.
                other => (0, true, "+-)]}".contains(other)),
            };
            (run, operators) = (run + usize::from(is_operator), operators + usize::from(is_operator));
            (longest_run, inner, may_divide) = (longest_run.max(run), inner.max(levels), ends_operand);
        }
    }

    /// A string or a regular expression, which a line's end also ends.
    fn literal(&mut self, closer: char) -> &'a str {
        let (start, mut in_class) = (self.at, false);
        while let Ok(found) = self.next() {
            match found {
                '\\' if !self.eat("\r\n") => drop(self.next()),
                '[' | ']' if closer == '/' => in_class = found == '[',
                _ if found == closer && !in_class || "\n\r".contains(found) => break,
                _ => {}
            }
        }
        &self.text[start..self.at]
    }

    fn template(&mut self, above: usize) -> Levels {
        let mut levels = 0;
        loop {
            match self.next()? {
                '`' => return Ok(levels),
                '\\' => drop(self.next()?),
                '$' if self.eat("{") => levels = levels.max(self.group(Some('}'), above)?),
                _ => {}
            }
        }
    }

    /// Reads on from a `<` within JavaScript, through the element's closing tag.
    fn element(&mut self, above: usize) -> Levels {
        if self.elements > DEEPEST_ELEMENTS {
            return Err(Stop::Misread);
        }
        self.elements += 1;
        let is_closing = self.rest().starts_with('/');
        let mut levels = self.tag(above + 1)?;
        let mut is_open = !is_closing && !self.text[..self.at].ends_with("/>");
        while is_open {
            self.space()?;
            levels = levels.max(match self.next()? {
                '{' => self.group(Some('}'), above + 1)?,
                '<' if self.rest().starts_with('/') => {
                    is_open = false;
                    self.tag(above + 1)?
                }
                '<' => self.attempt(|reader| reader.element(above + 1))?.unwrap_or(0),
                _ => 0,
            });
        }
        self.elements -= 1;
        Ok(levels + 1)
    }

    /// Reads on from a `<`, through its `>`.
    fn tag(&mut self, above: usize) -> Levels {
        let name = self.rest().strip_prefix('/').map_or(self.rest(), str::trim_start);
        if !name.starts_with(|c: char| c.is_alphabetic() || "_$>".contains(c)) {
            return Err(Stop::Misread);
        }
        let (mut members, mut levels, mut previous) = (0, 0, '<');
        while above + members <= MOST_LEVELS {
            self.space()?;
            let found = self.next()?;
            match found {
                '>' if previous != '=' => return Ok(members + levels),
                '{' if previous == '=' || self.rest().trim_start().starts_with("...") => {
                    levels = levels.max(self.group(Some('}'), above)?);
                }
                '"' if previous == '=' => self.skip_past("\"")?,
                '\'' if previous == '=' => self.skip_past("'")?,
                _ if previous == '=' => return Err(Stop::Misread),
                '.' => members += 1,
                // These end a sentence such as `a<b 时，`, and the parser's reading of it as a tag.
                '，' | '。' | '、' | '；' | '：' | '？' | '！' => return Err(Stop::Misread),
                // For each such letter, the parser checks that the rest of the page is UTF-8.
                _ if !found.is_ascii() => self.read_again(self.rest().len() / GLANCE)?,
                _ if is_in_name(found) || "-:=/".contains(found) => {}
                _ => return Err(Stop::Misread),
            }
            previous = found;
        }
        Err(Stop::TooDeep)
    }

    /// Skips white space, and tells whether it has a blank line. At each, the parser reads an open statement again.
    fn space(&mut self) -> Result<bool, Stop> {
        let space = self.take_while(|c| c.is_ascii_whitespace());
        let has_blank_line = space.len() > 1 && space.replace("\r\n", "\n").matches(['\n', '\r']).count() > 1;
        if has_blank_line && self.is_statement {
            self.read_again(self.at - self.start)?;
        }
        Ok(has_blank_line)
    }

    /// Goes back to here if it is a misreading.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Levels) -> Result<Option<usize>, Stop> {
        let (start, elements) = (self.at, self.elements);
        match read(self) {
            Err(Stop::Misread) => {
                self.read_again(self.at - start)?;
                (self.at, self.elements) = (start, elements);
                Ok(None)
            }
            levels => levels.map(Some),
        }
    }

    fn read_again(&mut self, bytes: usize) -> Result<(), Stop> {
        self.read_again += bytes;
        if self.read_again > MOST_BYTES_READ_AGAIN { Err(Stop::TooMuchReadAgain) } else { Ok(()) }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn next(&mut self) -> Result<char, Stop> {
        self.rest().chars().next().inspect(|found| self.at += found.len_utf8()).ok_or(Stop::Misread)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.rest().strip_prefix(wanted).inspect(|_| self.at += wanted.len()).is_some()
    }

    fn take_while(&mut self, is_wanted: fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches(is_wanted).len();
        &self.text[start..self.at]
    }

    fn skip_past(&mut self, closer: &str) -> Result<(), Stop> {
        self.at = self.rest().find(closer).map_or(self.text.len(), |length| self.at + length);
        if self.eat(closer) { Ok(()) } else { Err(Stop::Misread) }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_$".contains(letter)
}
