//! Made-up posts and damaged exports.

use page_source::Page;
use proptest::prelude::*;
use soup::{Tokens, assert_linear, mutated, seeded, soup, soup_or_mutated};

use super::{
    tests::{export, in_file, item, meta},
    *,
};

#[rustfmt::skip]
const CONTENT: Tokens = &[
    "a", "é", " ", "\n", "\n\n", "\"", "=", "/", "&", "&amp;", "{{", "{%", "|", "*", "[", "]", "[/", "[a x=", "[members]",
    "[/members]", "[caption title='a']", "[/caption]", "[code]", "[/code]", "[video]", "[/video]", "[vc_row]", "http://a.example",
    "<", ">", "</", "<p>", "<div>", "</div>", "<b>", "<a href=a>", "<h2 id=a>", "<pre>", "</pre>", "<ul>", "<li>", "<blockquote>",
    "<table>", "<tr>", "<td colspan=9>", "<th>", "<span hidden>", "<script>", "<!--", "-->", "<!-- wp:group -->",
    "<!-- /wp:group -->", "<!-- wp:a/b -->", "<!-- wp:block {\"ref\":2} /-->",
];
#[rustfmt::skip]
const XML: Tokens = &[
    "<", ">", "/", "&", "&#0;", "&amp;", "<![CDATA[", "]]>", "<!--", "<item>", "</item>", "<channel>", "<wp:postmeta>",
    "<category domain=\"a\">", "</category>", "\n", "é", "0", "-", "%", "..",
];
const POST: &str = r#"<!-- wp:heading --><h2 id="tea">Thé</h2><!-- /wp:heading -->
[caption title="A pot"]<img src="a.png" alt="">[/caption] [[gallery]]

<table><tr><th>a</th><td>b &amp; {{ c }}</td></tr></table> [code lang="js"]a < b[/code] <span hidden>d</span>"#;

/// Each page's text, and how many posts were refused.
fn converted(xml: &str) -> Option<(Vec<String>, usize)> {
    let Source { files, faults, .. } = in_file(xml, |file| Export::read(file, None, &[])).ok()?.source;
    Some((files.iter().map(|file| file.text().unwrap()).collect(), faults.len()))
}

fn post_with(content: &str) -> Vec<String> {
    let pattern = item(2, "<wp:post_type>wp_block</wp:post_type>", "<p>A pattern</p>");
    converted(&export(&(item(1, "", content) + &pattern))).unwrap().0
}

fn whole_export() -> String {
    let dates =
        "<wp:post_date>2024-03-05 10:00:00</wp:post_date><wp:post_date_gmt>2024-03-05 09:00:00</wp:post_date_gmt>";
    export(&item(1, &format!("{dates}<category>Tea</category>{}", meta("_wp_old_slug", "old")), POST))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_content_becomes_one_page_and_sets_no_field(content in soup_or_mutated(POST, CONTENT)) {
        let pages = post_with(&content);
        let keys: Vec<_> = Page::parse(&pages[0]).unwrap().fields().keys().cloned().collect();
        prop_assert_eq!(keys, ["title", "url"]);
    }

    #[test]
    fn what_is_for_members_stays_out_whatever_is_around_it(before in soup(CONTENT), after in soup(CONTENT)) {
        // Each of these makes a shortcode text for WordPress too, or takes its opening bracket.
        let before = before.replace(['[', '!'], "");
        let shortcode = format!("{before} [members]secret[/members] {after}");
        let block = format!("{before}<!-- wp:a/b -->secret<!-- /wp:a/b -->{after}");
        prop_assert!(![post_with(&shortcode), post_with(&block)].concat().concat().contains("secret"));
    }

    #[test]
    fn a_damaged_export_gives_pages_or_says_why_not(xml in mutated(&whole_export(), XML)) {
        let Some((pages, faults)) = converted(&xml) else { return Ok(()) };
        prop_assert!(pages.len() + faults > 0 && pages.iter().all(|page| Page::parse(page).is_ok()));
    }
}

#[test]
fn a_post_that_is_too_deep_or_too_long_is_refused() {
    let is_converted = |content: String| !post_with(&content).is_empty();
    let nested = |depth: usize| is_converted("<div>".repeat(depth) + "a");
    assert!(nested(190) && !nested(201) && !nested(1_000_000));
    assert!(is_converted("<p>a<br>".repeat(3_000)), "these need no closing tag");
    let commented = |bytes: usize| is_converted(format!("a<!--{}-->", "x".repeat(bytes - 8)));
    assert!(commented(8 << 20) && !commented((8 << 20) + 1));
}

#[test]
#[ignore = "timed"]
fn a_post_is_converted_in_linear_time() {
    assert_linear(CONTENT, |content| drop(post_with(content)));
    assert_linear(XML, |xml| drop(converted(&export(&item(1, xml, "")))));
}
