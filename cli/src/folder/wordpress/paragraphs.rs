//! The classic editor's paragraphs: a blank line starts one, and any other line end is a break.

const BLOCKS: &str = "address article aside blockquote br caption col colgroup dd details div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li nav ol p pre section summary table tbody td \
    tfoot th thead tr ul";
/// Their line ends are their own.
const VERBATIM: [&str; 5] = ["pre", "script", "style", "svg", "textarea"];

/// Only opens each paragraph. An HTML parser closes it.
pub fn mark(html: &str) -> String {
    let (mut marked, mut rest, mut follows_block) = (String::with_capacity(html.len()), html, true);
    while !rest.is_empty() {
        let (text, markup, name) = next_markup(rest);
        let is_block = markup.is_empty() || BLOCKS.split(' ').any(|block| block.eq_ignore_ascii_case(name));
        rest = &rest[text.len() + markup.len()..];
        let text = if follows_block { text.trim_ascii_start() } else { text };
        let text = if is_block { text.trim_ascii_end() } else { text };
        let mut line_ends = 0;
        for line in text.split_inclusive('\n') {
            if !line.trim_ascii().is_empty() {
                marked += gap(std::mem::take(&mut line_ends));
            }
            marked += line.trim_end_matches('\n');
            line_ends += usize::from(line.ends_with('\n'));
        }
        marked.extend([gap(line_ends), markup]);
        follows_block = is_block;
    }
    marked
}

fn gap(line_ends: usize) -> &'static str {
    ["", "<br>", "<p>"][line_ends.min(2)]
}

/// The text before the next tag, that tag or all of a verbatim element, and its name.
fn next_markup(html: &str) -> (&str, &str, &str) {
    let is_tag = |&(at, _): &(usize, _)| html[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
    let (text, rest) = html.split_at(html.match_indices('<').find(is_tag).map_or(html.len(), |(at, _)| at));
    let name = rest.trim_start_matches(['<', '/']).split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or("");
    let is_verbatim = VERBATIM.contains(&name) && !rest.starts_with("</");
    let closer = if is_verbatim { format!("</{name}>") } else { ">".to_owned() };
    (text, &rest[..rest.find(&closer).map_or(rest.len(), |at| at + closer.len())], name)
}
