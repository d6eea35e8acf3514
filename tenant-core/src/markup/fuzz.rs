//! Made-up Markdown and MDX, in each generator's reading.

use proptest::{prelude::*, sample::select};
use soup::{assert_linear, markdown, seeded};

use super::*;

const GENERATORS: [Generator; 5] =
    [Generator::Astro, Generator::Docusaurus, Generator::Hugo, Generator::Zola, Generator::Other];

fn dialect() -> impl Strategy<Value = Dialect> {
    (select(&GENERATORS), any::<bool>()).prop_map(|(generator, is_mdx)| Dialect { generator, is_mdx })
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn every_span_is_a_part_of_the_text(text in markdown::text(), dialect in dialect()) {
        for found in [scan(dialect, &text).with_doubtful_links(&text), scan_plain(dialect, &text)] {
            let tags = found.tags.iter().chain(&found.edges).map(|(&start, &end)| start..end);
            let code = found.code.iter().flat_map(|code| code.fixed_parts.iter().chain([&code.span])).cloned();
            for span in tags.chain(code).chain(found.written_links.clone()) {
                prop_assert!(text.get(span.clone()).is_some(), "{:?}", span);
            }
            for link in &found.links {
                prop_assert!(link.span.clone().is_none_or(|span| text[span] == link.target), "{}", link.target);
            }
            prop_assert!(changed_code(&found.code, &found.code).is_empty());
        }
        prop_assert!(faults(dialect, &text).iter().all(|(offset, _)| *offset <= text.len()));
    }

    /// Judged by another parser's HTML.
    #[test]
    fn markdown_that_would_become_a_script_is_code(text in markdown::text(), generator in select(&GENERATORS)) {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&text));
        if html.contains("<script>") || html.contains("<a href=\"javascript:") {
            prop_assert!(!scan(Dialect { generator, is_mdx: false }, &text).code.is_empty(), "{}", html);
        }
    }
}

#[test]
fn a_lone_carriage_return_makes_no_sample_of_code() {
    for text in ["```<script>\r`", "```[a](javascript:b)\r`"] {
        assert!(!scan(Dialect::default(), text).code.is_empty(), "{text:?}");
    }
}

#[test]
#[ignore = "timed"]
fn markdown_is_scanned_in_linear_time() {
    assert_linear(markdown::TOKENS, |text| {
        let dialect = Dialect::default();
        drop((scan(dialect, text), scan_plain(dialect, text), faults(dialect, text)));
    });
}
