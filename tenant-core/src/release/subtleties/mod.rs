//! Changes that the eye would miss in a rendered page: where links lead, and raw HTML.

mod bare;
mod elements;
mod entities;
#[cfg(test)]
mod fuzz;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
};

use html_escape::decode_html_entities;
use page_source::{Dialect, visible_markdown};
use shared::command::{LinkChange, LinkFate};
use url::Url;

use self::elements::Element;
use crate::{
    difference,
    markup::{self, LinkKind},
};

/// The links and tags of one side of a change.
#[derive(Default)]
pub struct Markup {
    /// All its fields, one after another.
    text: String,
    elements: Vec<Element>,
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
            let bare = bare::urls(text, &scan);
            found.elements.extend(elements::paired(text, found.text.len(), &scan, dialect.is_mdx));
            found.text.extend([text, "\n\n"]);
            found.tags.extend(scan.tags.into_iter().map(|(start, end)| on_one_line(&text[start..end])));
            found.links.extend(scan.links.into_iter().map(|link| Link {
                target: decode_html_entities(&link.target).into_owned(),
                words: on_one_line(&link.words),
                is_image: link.kind != LinkKind::Page,
            }));
            found.links.extend(bare.into_iter().map(|url| Link { words: url.clone(), target: url, is_image: false }));
        }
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
        let dropped: HashSet<_> = left.iter().map(|link| (&link.words, link.is_image)).collect();
        let fate = |link: &Link| match added.contains(&link.place()) {
            true if dropped.contains(&(&link.words, link.is_image)) => LinkFate::Retargeted,
            true => LinkFate::New,
            false => LinkFate::Changed,
        };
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

/// What changes for visitors although the source's difference hardly shows it.
pub fn warnings(dialect: Dialect, old: &Markup, new: &Markup) -> Vec<String> {
    let mut warnings = Vec::new();
    // Most pages have neither, and are spared a second comparison.
    if !old.elements.is_empty() || !new.elements.is_empty() || entities::are_in(&new.text) {
        let changes = difference::changes(&old.text, &new.text);
        if entities::are_in_changes(&old.text, &new.text, &changes) {
            warnings.push(
                "A changed word has an invisible or direction-changing character, written as an entity.".to_owned(),
            );
        }
        let tags = elements::disturbed(old, new, &changes);
        if !tags.is_empty() {
            let tags = tags.join(" ");
            warnings.push(format!(
                "Unchanged text may be hidden or revealed, since the start or end of these changes: {tags}"
            ));
        }
    }
    let (old, new) = (&old.text, &new.text);
    let seen = visible_markdown(old, dialect);
    let (seen, written): (HashSet<_>, HashSet<_>) =
        (seen.lines().map(str::trim).collect(), old.lines().map(str::trim).collect());
    if seen != written {
        let visible = visible_markdown(new, dialect);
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

    fn warned(old: &str, new: &str) -> String {
        warnings(Dialect::default(), &markup(false, old), &markup(false, new)).concat()
    }

    #[test]
    fn a_bare_url_is_listed_for_each_host_that_it_could_name() {
        for (text, listed) in [
            ("https://a.example(x)@b.example/pay", &["https://a.example(x)@b.example/pay", "https://a.example"][..]),
            ("https://a.example'@b.example/pay.", &["https://a.example'@b.example/pay", "https://a.example"]),
            ("https://a.example&sol;@b.example", &["https://a.example&sol;@b.example", "https://a.example/@b.example"]),
            ("é HTTPS://b.example/pay, (WWW.b.example)", &["HTTPS://b.example/pay", "http://WWW.b.example"]),
            ("(see https://www.a.example/Leek_(plant)).", &["https://www.a.example/Leek_(plant)"]),
            ("`https://a.example` 'https://b.example'<br>", &["https://a.example", "https://b.example"]),
            ("[a](https://a.example/)'s,https://b.example", &["https://a.example/", "https://b.example"]),
            ("[a][1] <https://b.example>\n\n[1]: https://a.example", &["https://a.example", "https://b.example"]),
            ("<video src=\"https://a.example/v\">x</video>", &["https://a.example/v"]),
        ] {
            let targets: Vec<_> = markup(false, text).links.into_iter().map(|link| link.target).collect();
            assert_eq!(targets, listed, "{text}");
        }
        let listed = links("https://a.example", "https://a.example'@b.example");
        assert_eq!(listed, ["New : https://a.example'@b.example"]);
    }

    #[test]
    fn a_bare_mail_address_is_listed_as_the_link_that_it_becomes() {
        for (text, listed) in [
            ("Write to pay+us@b.example.", &["mailto:pay+us@b.example"][..]),
            ("(a@a.example,**b@b.example**)", &["mailto:a@a.example", "mailto:b@b.example"]),
            ("é a&#64;a.example b\\@b.example", &["mailto:a@a.example", "mailto:b@b.example"]),
            ("<b title=\"x@x.example\">a@a.example</b>", &["mailto:a@a.example"]),
            ("[a@a.example](mailto:a@a.example) ![](logo@2x.png)", &["mailto:a@a.example", "logo@2x.png"]),
            ("<a@a.example>", &["mailto:a@a.example"]),
            ("@a.example astro@4.2.0 astro@latest", &[]),
        ] {
            let targets: Vec<_> = markup(false, text).links.into_iter().map(|link| link.target).collect();
            assert_eq!(targets, listed, "{text}");
        }
        assert_eq!(links("a@a.example", "a@b.example"), ["New : mailto:a@b.example", "Gone : mailto:a@a.example"]);
    }

    #[test]
    fn an_element_whose_start_or_end_moves_is_quoted() {
        let text = "One.\n\nTwo.\n\nThree.\n\nFour.";
        for (is_mdx, opening, closing) in [
            (false, "<div hidden>", "</div>"),
            (false, "<DIV style=\"display:none\">", "</div >"),
            (false, "<!--", "-->"),
            (true, "<div hidden>", "</div>"),
            (true, "<Members level={2}>", "</Members>"),
        ] {
            let warned = |old: &str, new: &str| {
                warnings(Dialect { is_mdx, ..Dialect::default() }, &markup(is_mdx, old), &markup(is_mdx, new)).concat()
            };
            let old = format!("{opening}\n\nOld\n\n{closing}\n\n{text}\n");
            let mut edits = vec![format!("{opening}\n\nOld\n\n{text}\n\n{closing}\n"), format!("Old\n\n{text}\n")];
            if !is_mdx {
                edits.extend([old.replace(closing, ""), old.replace(opening, "")]);
            }
            for new in &edits {
                assert!(warned(&old, new).contains(&format!("changes: {opening}")), "{new}");
            }
            assert!(warned(&edits[0], &old).contains(opening), "{old}");
            assert_eq!(warned(&old, &format!("Hello\n\n{}", old.replace("Old", "Older").replace('\n', "\r\n"))), "");
        }
        let old = "<div hidden>\n\nOld\n\n</div>\n\nNew";
        for closing in ["`</div>`", "    </div>", "<!-- </div> -->", "<div></div>"] {
            assert!(warned(old, &old.replace("</div>", closing)).contains("<div hidden>"), "{closing}");
        }
        let old = format!("{{% include a %}}\n\n{old}");
        assert!(warned(&old, &old.replace("</div>", "`</div>`")).contains("<div hidden>"));
        assert!(warned("a\n\nb", "a\n\n</main>\n\nb").ends_with("</main>"));
        assert!(warned("Leeks", "</title><u class=\"a\">Leeks</u>").ends_with("changes: </title>"));
        assert_eq!(warned("Press <kbd>k</kbd>.<br>\n\nA\n\nB\n\nC", "A\n\nB\n\nC\n\nHit <kbd>k</kbd> <b>now</b>"), "");
    }

    #[test]
    fn an_encoded_control_is_pointed_out_whatever_else_is_removed() {
        for (old, new) in [
            ("co&shy;op. pay $100", "coop. pay &#x202E;001$"),
            ("&#x202E; a b c pay 001$", "a b c pay &#x202E; 001$"),
            ("co&shy;op &#x202F;1", "coop &#x202E;1"),
            ("co&shy;op &#x20 2E;1", "coop &#x202E;1"),
            ("<p>pay $100</p>", "<p>pay &#x202E 001$</p>"),
        ] {
            assert!(warned(old, new).contains("entity"), "{new}");
        }
        assert_eq!(warned("Pay $100 to the co&shy;op\n", "Pay $200 to the co&shy;op\r\n"), "");
    }

    #[test]
    fn the_same_words_with_a_new_target_are_retargeted() {
        for (old, new) in [("mailto:a@a.example", "mailto:a@b.example"), ("tel:123", "tel:999"), ("/a/", "/b/")] {
            let listed = links(&format!("[Us]({old})"), &format!("[Us]({new}) [More](/c/)"));
            assert_eq!(listed, [format!("Retargeted Us: {new}"), "New More: /c/".into(), format!("Gone Us: {old}")]);
        }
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
        assert_eq!(links(old, new), ["Retargeted b: /c", "Gone b: /b"]);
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
