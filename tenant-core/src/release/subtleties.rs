//! Changes that the eye would miss in a rendered page: where links lead, and raw HTML.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
};

use html_escape::decode_html_entities;
use page_source::{Dialect, visible_markdown};
use shared::{
    command::{LinkChange, LinkFate},
    invisible,
};
use url::Url;

use crate::markup::{self, LinkKind};

/// The links and tags of one side of a change.
#[derive(Default)]
pub struct Markup {
    links: Vec<Link>,
    tags: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Link {
    target: String,
    words: String,
    is_image: bool,
}

impl Markup {
    /// Takes the text of each field that is shown.
    pub fn of(dialect: Dialect, texts: &[String]) -> Self {
        let mut found = Self::default();
        for text in texts {
            let scan = markup::scan(dialect, text).with_doubtful_links(text);
            found.tags.extend(scan.tags.into_iter().map(|(start, end)| on_one_line(&text[start..end])));
            found.links.extend(scan.links.into_iter().map(|link| Link {
                target: decode_html_entities(&link.target).into_owned(),
                words: on_one_line(&link.words),
                is_image: link.kind != LinkKind::Page,
            }));
        }
        let known: HashSet<_> = found.links.iter().map(|link| link.target.clone()).collect();
        let bare = texts.iter().flat_map(|text| bare_urls(text)).filter(|url| !known.contains(url));
        found.links.extend(bare.map(|url| Link { words: url.clone(), target: url, is_image: false }));
        found
    }

    pub fn tags_added_since(&self, old: &Self) -> Vec<String> {
        surplus(&self.tags, &old.tags).into_iter().cloned().collect()
    }

    /// A link is its words with its target, so two that swap targets have both changed.
    pub fn links_changed_since(&self, old: &Self) -> Vec<LinkChange> {
        let (old_targets, new_targets) = (old.targets(), self.targets());
        let [added, gone] = [(&new_targets, &old_targets), (&old_targets, &new_targets)]
            .map(|(these, those)| surplus(these, those).into_iter().copied().collect::<HashSet<_>>());
        let (arrived, left) = (surplus(&self.links, &old.links), surplus(&old.links, &self.links));
        let fate = |link: &Link| if added.contains(&link.place()) { LinkFate::New } else { LinkFate::Changed };
        let present = arrived.iter().map(|&link| (link, fate(link)));
        let reordered = self.reordered(old, &arrived.iter().chain(&left).copied().collect());
        let absent = left.iter().filter(|link| gone.contains(&link.place())).map(|&link| (link, LinkFate::Gone));
        let changes = present.chain(reordered.into_iter().map(|link| (link, LinkFate::Changed))).chain(absent);
        changes.map(|(link, fate)| link.change(fate)).collect()
    }

    fn targets(&self) -> Vec<(&str, bool)> {
        self.links.iter().map(Link::place).collect()
    }

    /// Links with the same words, such as "here", can be told apart only by their order.
    fn reordered(&self, old: &Self, listed: &HashSet<&Link>) -> Vec<&Link> {
        let mut earlier = HashMap::<&str, VecDeque<&Link>>::new();
        for link in old.links.iter().filter(|link| !listed.contains(link)) {
            earlier.entry(&link.words).or_default().push_back(link);
        }
        let kept = self.links.iter().filter(|link| !listed.contains(link));
        kept.filter(|&link| earlier.get_mut(&*link.words).and_then(VecDeque::pop_front) != Some(link)).collect()
    }
}

impl Link {
    fn place(&self) -> (&str, bool) {
        (&self.target, self.is_image)
    }

    fn change(&self, fate: LinkFate) -> LinkChange {
        let Self { target, words, is_image } = self;
        let words = if words == target { String::new() } else { format!("{words:.200}") };
        LinkChange { fate, is_image: *is_image, words, host: host_of(target), target: target.clone() }
    }
}

fn on_one_line(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Generators make links of these, and a theme may of a field's value.
fn bare_urls(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || "<>()[]\"'`".contains(c));
    words.filter_map(|word| {
        let word = decode_html_entities(word.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_']));
        let start = ["https://", "http://"].into_iter().filter_map(|scheme| word.find(scheme)).min();
        start.map(|start| word[start..].to_owned()).or(word.starts_with("www.").then(|| format!("http://{word}")))
    })
}

/// What changes for visitors although the source's difference hardly shows it.
pub fn warnings(dialect: Dialect, old: &[String], new: &[String]) -> Vec<String> {
    let (old, new) = (old.join("\n\n"), new.join("\n\n"));
    let mut warnings = Vec::new();
    let encoded = |text: &str| invisible::count(&decode_html_entities(text)).saturating_sub(invisible::count(text));
    if encoded(&new) > encoded(&old) {
        warnings.push("It adds an invisible or direction-changing character, written as an entity.".to_owned());
    }
    let seen = visible_markdown(&old, dialect);
    let (seen, written): (HashSet<_>, HashSet<_>) =
        (seen.lines().map(str::trim).collect(), old.lines().map(str::trim).collect());
    if seen != written {
        let visible = visible_markdown(&new, dialect);
        let revealed = visible
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && written.contains(line) && !seen.contains(line));
        warnings.extend(revealed.map(|line| format!("Text that was in a comment becomes visible, from: {line:.200}")));
    }
    warnings
}

/// What `these` has more often than `those`, each once and in order.
fn surplus<'a, T: Eq + Hash>(these: &'a [T], those: &[T]) -> Vec<&'a T> {
    let mut balance = HashMap::<&T, isize>::new();
    these.iter().for_each(|item| *balance.entry(item).or_default() += 1);
    those.iter().for_each(|item| *balance.entry(item).or_default() -= 1);
    these.iter().filter(|item| balance.remove(item).is_some_and(|count| count > 0)).collect()
}

/// Read as a browser reads it, so that a user name, a backslash or a look-alike letter hides nothing.
fn host_of(target: &str) -> Option<String> {
    let resolved = |base| Some(Url::parse(base).ok()?.join(target).ok()?.host_str()?.to_owned());
    // Only a host that the target itself names is the same from both.
    resolved("https://one.invalid").filter(|host| resolved("https://other.invalid").as_ref() == Some(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markup(is_mdx: bool, text: &str) -> Markup {
        Markup::of(Dialect { is_mdx, ..Dialect::default() }, &[text.to_owned()])
    }

    fn links(old: &str, new: &str) -> Vec<String> {
        let changes = markup(false, new).links_changed_since(&markup(false, old));
        changes.iter().map(|link| format!("{} {}: {}", link.fate, link.words, link.target)).collect()
    }

    #[test]
    fn a_link_is_shown_with_the_host_that_it_really_leads_to() {
        for (target, host) in [
            ("https://example.com@evil.example/", Some("evil.example")),
            ("/\\evil.example/", Some("evil.example")),
            ("https://ex\u{430}mple.com/", Some("xn--exmple-4nf.com")),
            ("../about/#team", None),
        ] {
            assert_eq!(host_of(target).as_deref(), host, "{target}");
        }
    }

    #[test]
    fn a_bare_or_encoded_link_is_listed_with_its_host() {
        let new = "Pay at https://example.com@evil.example/ or www.evil.example. <a href=\"/&sol;evil.example/\">x</a>";
        let changes = markup(false, new).links_changed_since(&Markup::default());
        let hosts: Vec<_> = changes.into_iter().filter_map(|link| link.host).collect();
        assert_eq!(hosts, ["evil.example", "evil.example", "www.evil.example"]);
    }

    #[test]
    fn uncommented_text_and_an_encoded_control_are_pointed_out() {
        let warned = |old: &str, new: &str| warnings(Dialect::default(), &[old.to_owned()], &[new.to_owned()]).concat();
        assert!(warned("<!--\nSoon\n-->\nNow", "Soon\nNow").ends_with("visible, from: Soon"));
        for entity in ["&#x202E;", "&#x61c;", "&shy;", "&#xE0041;"] {
            assert!(warned("pay $100", &format!("pay {entity}001$")).contains("entity"), "{entity}");
        }
        assert_eq!(warned("<!--\nSoon\n-->\nNow", "<!--\nSoon\n-->\nToday &amp;&nbsp;on"), "");
    }

    #[test]
    fn only_links_and_tags_that_changed_are_listed() {
        let old = "[a](/a) [b][b] <kbd>k</kbd>\n\n[b]: /b";
        let new = "[b][b] [a](/a) <kbd>k</kbd> <span hidden>x</span> `<i>`\n\n[b]: /c";
        assert_eq!(links(old, new), ["New b: /c", "Gone b: /b"]);
        assert_eq!(markup(false, new).tags_added_since(&markup(false, old)), ["<span hidden>"]);
    }

    #[test]
    fn links_that_swap_targets_are_listed() {
        for (page, listed) in [
            ("[Give](X) or [*read* on](Y)", ["Changed Give: /b", "Changed read on: /a"]),
            ("[Give][1] or [read][2]\n\n[1]: X\n[2]: Y", ["Changed Give: /b", "Changed read: /a"]),
            ("Give [here](X), read [here](Y)", ["Changed here: /b", "Changed here: /a"]),
            ("<a href=\"X\">Give</a> <a href=\"Y\"><b>read</b></a>", ["Changed Give: /b", "Changed : /a"]),
            ("![Before](X) ![After](Y)", ["Changed Before: /b", "Changed After: /a"]),
        ] {
            let with = |first, second| page.replace('X', first).replace('Y', second);
            assert_eq!(links(&with("/a", "/b"), &with("/b", "/a")), listed);
        }
        assert_eq!(links("[Give](/a) [read](/b)", "[Give now](/b)"), ["Changed Give now: /b", "Gone Give: /a"]);
    }

    #[test]
    fn all_that_a_tag_loads_is_listed() {
        let new = "<video src=\"/film\"\n  poster=\"//one.example/\"></video>\n\n\
                   <source srcset=\"/a,b 1x,//two.example/, /c 2x&#44;//three.example/ 3x\">";
        let targets = ["/film", "//one.example/", "/a,b", "//two.example/", "/c", "//three.example/"];
        assert_eq!(links("", new), targets.map(|target| format!("New : {target}")));
        assert_eq!(links("", "<audio\n  src=\"//one.example/\"\n></audio>"), ["New : //one.example/"]);
    }

    #[test]
    fn a_tag_or_comment_is_quoted_whole_however_it_is_laid_out() {
        for (is_mdx, old, new, quoted) in [
            (false, "<div\n  id=\"a\"\n>\nx</div>", "<div\n  id=\"a\"\n  hidden\n>\nx</div>", "<div id=\"a\" hidden >"),
            (false, "<!--\na\n-->\nb", "<!--\na\nb\n-->", "<!-- a b -->"),
            (
                true,
                "<A>\n\n    <B title=\"x\" />\n\n</A>",
                "<A>\n\n    <B\n title=\"y\" />\n\n</A>",
                "<B title=\"y\" />",
            ),
        ] {
            assert_eq!(markup(is_mdx, new).tags_added_since(&markup(is_mdx, old)), [quoted]);
        }
    }
}
