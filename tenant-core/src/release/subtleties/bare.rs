//! URLs and mail addresses outside any link. Generators make links of them, and a theme may of a field's value.

use std::{collections::HashSet, ops::Range};

use html_escape::decode_html_entities;

use super::host_of;
use crate::markup::Scan;

/// Generators differ on where a URL ends, so each is given once for every host that it could name.
pub fn urls(text: &str, scan: &Scan) -> Vec<String> {
    let (mut is_in_link, mut is_in_tag) = (covers(links(scan)), covers(tags(scan)));
    // The scan lists no target for `<name@host>`.
    let is_mail_autolink = |link: &str| link.starts_with('<') && !link.contains(':');
    let listed = links(scan).filter(|span| !text.get(span.clone()).is_some_and(is_mail_autolink));
    let mut is_markup = covers(listed.chain(tags(scan)));
    let known: HashSet<_> = scan.links.iter().map(|link| decode_html_entities(&link.target)).collect();
    let (mut urls, mut offset) = (Vec::new(), 0);
    for word in text.split(|c: char| c.is_ascii_whitespace() || c == '<') {
        let starts: Vec<_> = (0..word.len()).filter(|&at| starts_url(word, at) && !is_in_link(offset + at)).collect();
        // An at sign within a URL is the URL's.
        let before_urls = &word[..starts.first().map_or(word.len(), |&first| first)];
        if before_urls.contains(['@', '&']) {
            let prose = before_urls.char_indices().map(|(at, c)| if is_markup(offset + at) { ' ' } else { c });
            urls.extend(mail_links(&prose.collect::<String>()));
        }
        for (index, &start) in starts.iter().enumerate() {
            // Only the first runs on through the others, which keeps the work linear.
            let end = starts.get(index + 1).filter(|_| index > 0).map_or(word.len(), |&next| next);
            let is_attribute = is_in_tag(offset + start);
            let found = readings(&word[start..end], is_attribute);
            urls.extend(found.filter(|url| !is_attribute || !known.contains(url.as_str())));
        }
        offset += word.len() + 1;
    }
    urls
}

fn links(scan: &Scan) -> impl Iterator<Item = Range<usize>> {
    scan.written_links.iter().cloned().chain(scan.links.iter().filter_map(|link| link.span.clone()))
}

fn tags(scan: &Scan) -> impl Iterator<Item = Range<usize>> {
    scan.edges.iter().map(|(&start, &end)| start..end)
}

/// GFM looks for addresses once entities and backslashes are read, so neither hides one.
fn mail_links(prose: &str) -> Vec<String> {
    let prose = decode_html_entities(prose).replace('\\', "");
    let is_in_domain = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
    let sides = prose.split('@').zip(prose.split('@').skip(1));
    let links = sides.filter_map(|(before, after)| {
        let name = before.rsplit(|c| !is_in_domain(c) && c != '+').next().filter(|name| !name.is_empty())?;
        let domain = after.split(|c| !is_in_domain(c)).next()?.trim_end_matches(['.', '-', '_']);
        // `astro@4.2.0` is a version.
        let is_domain = domain.contains('.') && domain.ends_with(|c: char| c.is_ascii_alphabetic());
        is_domain.then(|| format!("mailto:{name}@{domain}"))
    });
    links.collect()
}

/// Whether any span holds a position. Positions must be asked for in order.
fn covers(spans: impl Iterator<Item = Range<usize>>) -> impl FnMut(usize) -> bool {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_unstable_by_key(|span| span.start);
    let mut spans = spans.into_iter().peekable();
    move |at| {
        while spans.next_if(|span| span.end <= at).is_some() {}
        spans.peek().is_some_and(|span| span.start <= at)
    }
}

fn starts_url(word: &str, at: usize) -> bool {
    let (before, rest) = word.as_bytes().split_at(at);
    let has = |prefix: &[u8]| rest.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let is_apart = || before.last().is_none_or(|last| !last.is_ascii_alphanumeric() && !b"/@.-".contains(last));
    has(b"https://") || has(b"http://") || has(b"www.") && is_apart()
}

/// The likeliest reading first: in prose that is GFM's, which stops at no quote or bracket.
fn readings(written: &str, is_attribute: bool) -> impl Iterator<Item = String> {
    let long = if written.starts_with(['w', 'W']) { format!("http://{written}") } else { written.to_owned() };
    let decoded = decode_html_entities(&long);
    let short = decoded.split(|c: char| c.is_whitespace() || "<>()[]\"'`".contains(c)).next().unwrap_or_default();
    let readings = if is_attribute { [short, &decoded, &long] } else { [&long, &*decoded, short] };
    let mut hosts = HashSet::new();
    let readings = readings.map(|url| without_punctuation(url).to_owned()).into_iter();
    readings.filter(move |url| host_of(url).is_some_and(|host| hosts.insert(host)))
}

fn without_punctuation(url: &str) -> &str {
    let mut unbalanced = url.matches(')').count().saturating_sub(url.matches('(').count());
    url.trim_end_matches(|last| match last {
        ')' if unbalanced > 0 => {
            unbalanced -= 1;
            true
        }
        _ => ".,;:!?*_~'\"`]>".contains(last),
    })
}
