//! Links and code in Markdown and MDX.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use satteri_pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use shared::policy::Generator;

use super::{Code, Dialect, Fragment, Link, LinkKind, Scan, html};

/// Once references have given this many bytes, and as many as the text has, the parser takes the rest for text.
/// Other parsers go on making links of them.
const LEAST_REFERENCE_BUDGET: usize = 100_000;

/// Only what every generator has. With maths on, `$ {run()} $` would pass for a formula.
fn options(dialect: Dialect) -> Options {
    let common = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    if dialect.is_mdx { common | Options::ENABLE_MDX } else { common }
}

/// Text of the same length, as the parser should see it.
pub fn prepared(dialect: Dialect, text: &str) -> Cow<'_, str> {
    // The parser would skip a byte-order mark, and so shift every offset.
    let mut text = text.strip_prefix('\u{feff}').map_or(Cow::Borrowed(text), |rest| format!("\n\n\n{rest}").into());
    // In a statement, it would step past the end of the text and panic.
    if let Some(rest) = text.strip_suffix('\\').filter(|_| dialect.is_mdx) {
        text = format!("{rest}.").into();
    }
    if dialect.generator != Generator::Docusaurus {
        return text;
    }
    // Docusaurus takes `{#id}` off headings before it compiles them.
    let without_id = |line: &str| {
        let id = line.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
        match id
            .filter(|(head, id)| head.starts_with('#') && id.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
        {
            Some((head, id)) => format!("{head}(#{id}){}", &line[line.trim_end().len()..]),
            None => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(without_id).collect()
}

/// Each code block or code span, and whether it is a span. They are found in a copy where nothing opens JavaScript.
pub fn samples(dialect: Dialect, text: &str) -> Vec<(Range<usize>, bool)> {
    let inert = text.replace("import", "Import").replace("export", "Export").replace(['{', '<'], "%");
    let events = Parser::new_ext(&inert, options(dialect)).into_offset_iter();
    let samples = events.filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
    samples.map(|(event, span)| (span, matches!(event, Event::Code(_)))).collect()
}

/// Whether the parser would take what follows a blank line for more of this `import` or `export`.
pub fn is_unfinished(statement: &str) -> bool {
    let lines = statement.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let text = lines.chain(["", "more"]).collect::<Vec<_>>().join("\n");
    matches!(Parser::new_ext(&text, Options::ENABLE_MDX).next(), Some(Event::MdxEsm(read)) if read.len() == text.len())
}

pub fn faults(dialect: Dialect, text: &str) -> Vec<(usize, String)> {
    let text = prepared(dialect, text);
    if dialect.is_mdx {
        return satteri_pulldown_cmark::parse_no_positions(&text, options(dialect)).1;
    }
    if !text.contains("```") && !text.contains("~~~") {
        return Vec::new();
    }
    // CommonMark lets such a block run on, while kramdown reads what follows as markup.
    let is_closed = |block: &str| {
        let fence = &block[..block.len() - block.trim_start_matches(['`', '~']).len()];
        block.trim_end().rsplit_once('\n').is_some_and(|(_, last)| {
            last.trim_start_matches([' ', '\t', '>']).starts_with(fence) && last.ends_with(fence)
        })
    };
    let events = Parser::new_ext(&text, options(dialect)).into_offset_iter();
    let fences = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))));
    let unclosed =
        fences.filter(|(_, span)| !text.get(span.clone()).is_some_and(|block| is_closed(block.trim_start())));
    unclosed.map(|(_, span)| (span.start, "a code fence is never closed".to_owned())).collect()
}

pub fn scan(dialect: Dialect, text: &str, scan: &mut Scan) {
    let prepared = prepared(dialect, text);
    let mut events = Parser::new_ext(&prepared, options(dialect)).into_offset_iter();
    let (mut in_code_block, mut open_image, mut open_link) = (false, None, None);
    // Many links can share one long definition.
    let (mut targets, mut referred_bytes) = (HashMap::new(), 0);
    while let Some((event, span)) = events.next() {
        let Some(source) = prepared.get(span.clone()) else { continue };
        if let Event::Text(words) | Event::Code(words) = &event {
            add_words(scan, [open_link, open_image], words);
        } else if event == Event::SoftBreak {
            add_words(scan, [open_link, open_image], " ");
        }
        match &event {
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code_block = true;
                scan_code_block(dialect, text, kind, span, scan);
            }
            Event::End(TagEnd::CodeBlock) => in_code_block = false,
            Event::End(TagEnd::Image) => open_image = None,
            Event::End(TagEnd::Link) => open_link = None,
            Event::Start(
                tag @ (Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }),
            ) => {
                let is_image = matches!(tag, Tag::Image { .. });
                scan.written_links.push(span.clone());
                let written_in = match link_type {
                    LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut => {
                        referred_bytes += dest_url.len() + title.len();
                        let definition = events.reference_definitions().get(id);
                        definition.map_or(span.clone(), |definition| definition.span.clone())
                    }
                    _ => span.clone(),
                };
                if html::runs_when_followed(dest_url) {
                    scan.code.push(Fragment::new(Code::Script, dest_url, span.clone()));
                }
                if *link_type != LinkType::Email {
                    *(if is_image { &mut open_image } else { &mut open_link }) = Some(scan.links.len());
                    scan.links.push(Link {
                        target: dest_url.to_string(),
                        words: String::new(),
                        offset: span.start,
                        span: targets
                            .entry(written_in.clone())
                            .or_insert_with(|| find_target(text, written_in, dest_url))
                            .clone(),
                        kind: if is_image { LinkKind::ImageWithoutAlt } else { LinkKind::Page },
                    });
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => html::scan(text, span, scan, html::Links::Collect),
            Event::Start(Tag::MdxJsxFlowElement(_) | Tag::MdxJsxTextElement(_)) => html::scan_jsx(text, span, scan),
            Event::End(TagEnd::MdxJsxFlowElement | TagEnd::MdxJsxTextElement) if source.starts_with("</") => {
                scan.edges.insert(span.start, span.end);
            }
            Event::MdxFlowExpression(_) | Event::MdxTextExpression(_) => scan.add_code(Code::Script, text, span),
            Event::MdxEsm(_) => scan.add_code(Code::Structure, text, span),
            // Left as text by this parser, but another version of MDX may read it as code.
            Event::Text(_) if dialect.is_mdx && !in_code_block && opens_mdx(&prepared, source, &span) => {
                let rest = text[span.end..text.floor_char_boundary(span.end + 200)].split('\n').next();
                scan.add_code(Code::Script, text, span.start..span.end + rest.map_or(0, str::len));
            }
            Event::Text(_) if !dialect.is_mdx && !in_code_block => {
                unescaped(&prepared, source, &span)
                    .filter(|&at| opens_tag(&prepared[at..]))
                    .for_each(|at| html::scan_doubtful(text, at, scan));
                let lists = unescaped(&prepared, source, &span).filter_map(|at| attribute_list(text, at));
                lists
                    .filter(|_| dialect.generator != Generator::Astro)
                    .for_each(|list| scan.add_code(Code::Script, text, list));
            }
            _ => {}
        }
    }
    if referred_bytes >= prepared.len().max(LEAST_REFERENCE_BUDGET) {
        scan.give_up("the targets of its reference links add up to more than its length");
    }
}

fn add_words(scan: &mut Scan, open: [Option<usize>; 2], words: &str) {
    for index in open.into_iter().flatten() {
        let link = &mut scan.links[index];
        link.words += words;
        if link.kind == LinkKind::ImageWithoutAlt && !words.trim().is_empty() {
            link.kind = LinkKind::Image;
        }
    }
}

/// Two kinds of block are not samples to every generator.
fn scan_code_block(dialect: Dialect, text: &str, kind: &CodeBlockKind, span: Range<usize>, scan: &mut Scan) {
    let block = &text[span.clone()];
    match dialect.generator {
        // It takes this fence off, wherever it finds it, and compiles what is inside.
        Generator::Docusaurus if block.contains("mdx-code-block") => scan.add_code(Code::Structure, text, span),
        // Eleventy has indented code turned off.
        Generator::Eleventy | Generator::Other if *kind == CodeBlockKind::Indented => {
            let lines: String =
                block.split_inclusive('\n').map(|line| line.trim_start_matches([' ', '\t', '>'])).collect();
            html::scan(text, span.clone(), scan, html::Links::Ignore);
            scan.add_code_of(dialect, &lines, span);
        }
        _ => {}
    }
}

/// `{name="value"}` at the end of a line sets HTML attributes on its heading or paragraph.
fn attribute_list(text: &str, start: usize) -> Option<Range<usize>> {
    let inside = text[start..].strip_prefix('{').filter(|inside| !inside.starts_with(['{', '%', '<']))?;
    let line = inside[..inside.floor_char_boundary(html::LONGEST_DOUBTFUL_TAG)].lines().next()?.trim_end();
    let is_list = line.contains('=') && (line.ends_with('}') || line.len() + 4 > html::LONGEST_DOUBTFUL_TAG);
    (is_list && !text[..start].ends_with('{')).then_some(start..start + 1 + line.len())
}

fn opens_mdx(text: &str, source: &str, span: &Range<usize>) -> bool {
    unescaped(text, source, span).any(|at| text[at..].starts_with('{') || opens_tag(&text[at..]))
}

fn opens_tag(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// Where `source`, which is `text[span]`, has a `{` or a `<` without a backslash before it.
fn unescaped(text: &str, source: &str, span: &Range<usize>) -> impl Iterator<Item = usize> {
    let marks = source.match_indices(['{', '<']).map(|(index, _)| span.start + index);
    marks.filter(|&at| text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0)
}

/// Finds the target after the last `](` or `]:`, since the link's words or title may repeat it.
fn find_target(text: &str, within: Range<usize>, target: &str) -> Option<Range<usize>> {
    let source = text.get(within.clone())?;
    let from = source.rfind("](").or_else(|| source.find("]:")).unwrap_or(0);
    let start = within.start + from + source[from..].find(target)?;
    Some(start..start + target.len())
}
