//! Shortcodes: `[name key="value"]`, alone or with text and `[/name]`.
//!
//! An export does not list the names that the site knows, so brackets are a shortcode only where
//! they could hardly be prose or code: `[sic]`, `[Smith p=0.05]` and `list[i]` stay.

use std::collections::HashMap;

use quick_xml::escape::escape;

use super::plugins::{Omission, Plugins};

const MEDIA: [&str; 5] = ["audio", "embed", "gallery", "playlist", "video"];
/// How far to look for a sign that brackets are a shortcode. Many can share one `]`.
const NEAR_BYTES: usize = 2_000;
const CODE: [&str; 2] = ["code", "sourcecode"];

struct Shortcode<'a> {
    name: &'a str,
    attributes: &'a str,
    /// Just after its `]`.
    end: usize,
    /// Where its `[/name]` starts.
    closer: Option<usize>,
}

pub fn render(html: &str, plugins: &mut Plugins) -> String {
    let scanner = Scanner::new(html);
    let (mut rendered, mut at) = (String::with_capacity(html.len()), 0);
    while let Some(start) = html[at..].find('[').map(|offset| at + offset) {
        rendered += &html[at..start];
        at = match (scanner.shortcode_at(start, plugins), scanner.closer_at(start)) {
            (Some(code), _) if rendered.ends_with('[') && html[code.whole_end()..].starts_with(']') => {
                // Doubled brackets show a shortcode as it is written.
                rendered += &html[start + 1..code.whole_end()];
                code.whole_end() + 1
            }
            (Some(code), _) if code.closer.is_none() && plugins.ends_free_part(code.name) => html.len(),
            (Some(code), _) => code.render(&scanner, plugins, &mut rendered),
            (None, Some(name)) if plugins.is_layout(name) || MEDIA.contains(&name) => {
                rendered += gap_around(name);
                start + closer_length(name)
            }
            (None, _) => {
                rendered.push('[');
                start + 1
            }
        };
    }
    rendered + &html[at..]
}

impl Shortcode<'_> {
    /// Returns where to read on.
    fn render(&self, scanner: &Scanner, plugins: &mut Plugins, rendered: &mut String) -> usize {
        let enclosed = self.closer.map(|closer| &scanner.html[self.end..closer]);
        match enclosed {
            Some(code) if CODE.contains(&self.name) => {
                let language = ["language", "lang"].into_iter().find_map(|key| self.attribute(key)).unwrap_or("text");
                // The visual editor has escaped it already, and the text editor has not.
                let code = if code.contains('<') { escape(code.trim()) } else { code.trim().into() };
                *rendered += &format!("<pre><code class=\"language-{}\">{code}</code></pre>", escape(language));
            }
            _ if MEDIA.contains(&self.name) => {
                let enclosed = enclosed.filter(|url| url.len() <= NEAR_BYTES).map(str::trim);
                let stated =
                    ["src", "mp3", "mp4", "m4a", "ogg", "webm"].into_iter().find_map(|key| self.attribute(key));
                let url = stated.or(enclosed).filter(|url| url.starts_with("http") && !url.contains([' ', '"', '[']));
                rendered.extend(url.map(|url| format!("<a href=\"{url}\">{url}</a>")));
                plugins.left_out.extend(url.is_none().then(|| Omission::Shortcode(self.name.to_owned())));
                return if url.is_some() && url == enclosed { self.whole_end() } else { self.end };
            }
            Some(_) if !plugins.shows(self.name, self.attributes) => return scanner.end_of_nest(self),
            _ => {
                // An old caption, and the heading of a builder's tab or toggle, are attributes.
                let label =
                    ["caption", "title"].into_iter().find_map(|key| self.attribute(key)).filter(|_| enclosed.is_some());
                rendered.extend(label.map(|label| format!("<p>{label}</p>")));
                plugins.left_out.extend(enclosed.is_none().then(|| Omission::Shortcode(self.name.to_owned())));
                *rendered += gap_around(self.name);
                return self.end;
            }
        }
        self.whole_end()
    }

    fn whole_end(&self) -> usize {
        self.closer.map_or(self.end, |closer| closer + closer_length(self.name))
    }

    fn attribute(&self, key: &str) -> Option<&str> {
        let value = self.attributes.split_once(&format!(" {key}="))?.1;
        match value.chars().next()? {
            quote @ ('"' | '\'') => value[1..].split(quote).next(),
            _ => value.split_whitespace().next(),
        }
    }
}

/// Most are blocks, whose words must not run into their neighbours'.
fn gap_around(name: &str) -> &'static str {
    if ["button", "dropcap", "highlight"].contains(&name) { "" } else { "\n\n" }
}

fn closer_length(name: &str) -> usize {
    name.len() + "[/]".len()
}

/// Knows where every bracket and closer is, so that no search runs through the text twice.
struct Scanner<'a> {
    html: &'a str,
    brackets: Vec<usize>,
    closers: HashMap<&'a str, Vec<usize>>,
    /// Where each `pre` or `code` element starts, and where each ends.
    code_tags: [Vec<usize>; 2],
}

impl<'a> Scanner<'a> {
    fn new(html: &'a str) -> Self {
        let brackets = html.match_indices(']').map(|(at, _)| at).collect();
        let code_tags = ["<", "</"].map(|start| {
            let is_code = |(name, _): (&str, _)| ["pre", "code"].iter().any(|tag| name.eq_ignore_ascii_case(tag));
            let tags = html.match_indices(start).map(|(at, _)| at);
            tags.filter(|at| split_name(&html[at + start.len()..]).is_some_and(is_code)).collect()
        });
        let mut scanner = Self { html, brackets, closers: HashMap::new(), code_tags };
        for (at, _) in html.match_indices("[/") {
            scanner.closer_at(at).into_iter().for_each(|name| scanner.closers.entry(name).or_default().push(at));
        }
        scanner
    }

    fn closer_at(&self, at: usize) -> Option<&'a str> {
        let (name, rest) = split_name(self.html[at..].strip_prefix("[/")?)?;
        rest.starts_with(']').then_some(name)
    }

    fn shortcode_at(&self, at: usize, plugins: &Plugins) -> Option<Shortcode<'a>> {
        let (name, _) = split_name(&self.html[at + 1..])?;
        let bracket = first_after(&self.brackets, at)?;
        let attributes = &self.html[at + 1 + name.len()..bracket];
        let closer = self.closers.get(name).and_then(|all| first_after(all, bracket));
        let closer = closer.filter(|_| !attributes.ends_with('/'));
        let code = Shortcode { name, attributes, end: bracket + 1, closer };
        let is_known = name.contains("paywall") || name.contains('_') && plugins.is_layout(name);
        (closer.is_some() || is_known || self.is_shortcode_alone(at, &code)).then_some(code)
    }

    /// For brackets that have no closer.
    fn is_shortcode_alone(&self, at: usize, code: &Shortcode) -> bool {
        let Shortcode { name, attributes, end, .. } = *code;
        let first_key = attributes.strip_prefix(char::is_whitespace).and_then(|rest| split_name(rest.trim_start()));
        let setting = first_key.and_then(|(key, rest)| Some((key, rest.strip_prefix('=')?)));
        let [opened, closed] = self.code_tags.each_ref().map(|tags| tags.partition_point(|&tag| tag < at));
        let (before, after) = (&self.html[..at], near(&self.html[end..]));
        let is_in_code = opened > closed;
        let stands_apart = || {
            before.trim_end_matches(' ').chars().next_back().is_none_or(|c| "\n>]".contains(c))
                && after.trim_start_matches(' ').chars().next().is_none_or(|c| "\r\n<[".contains(c))
        };
        if MEDIA.contains(&name) {
            let is_doubled = before.ends_with('[') && after.starts_with(']');
            return setting.is_some() || is_doubled || !is_in_code && stands_apart();
        }
        setting.filter(|_| !is_in_code).is_some_and(|(key, _)| {
            let is_compound = name.starts_with(char::is_lowercase) && name.contains(['_', '-']);
            is_compound || key == "id" || near(attributes).contains(['"', '\'', '@']) || stands_apart()
        })
    }

    /// Just after the closer that balances this shortcode, or else after the last of its name.
    fn end_of_nest(&self, code: &Shortcode) -> usize {
        let last = self.closers.get(code.name).and_then(|all| all.last()).map_or(code.end, |&last| last);
        let mut depth = 1_usize;
        let balancing = self.html[code.end..last].match_indices('[').map(|(at, _)| code.end + at).find(|&at| {
            let is_named = split_name(&self.html[at + 1..]).is_some_and(|(name, _)| name == code.name);
            let closes_itself = first_after(&self.brackets, at).is_some_and(|end| self.html[..end].ends_with('/'));
            depth += usize::from(is_named && !closes_itself);
            depth -= usize::from(self.closer_at(at) == Some(code.name));
            depth == 0
        });
        balancing.unwrap_or(last) + closer_length(code.name)
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-'));
    (rest.len() < text.len()).then(|| text.split_at(text.len() - rest.len()))
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(NEAR_BYTES)]
}

fn first_after(sorted: &[usize], at: usize) -> Option<usize> {
    sorted.get(sorted.partition_point(|&position| position <= at)).copied()
}
