//! For clients without MCP: `llms.txt`, and each page as Markdown or JSON.

use search_index::{Content, ListPages, Listed, Manifest, Site, Store};
use shared::{digest::Digest, ids::SiteName, refusal::Refusal, refuse};

use crate::exchange::{JSON, Response};

const MOST_INDEXED_PAGES: usize = 5_000;
const MOST_INDEX_BYTES: usize = 1024 * 1024;

/// `base` is the URL in front of `path`.
pub async fn get(
    site: &Site<'_, impl Store>,
    base: &str,
    path: &str,
    if_none_match: Option<String>,
) -> Result<Response, Refusal> {
    let page = path.strip_prefix("/pages/").and_then(|file| file.rsplit_once('.'));
    let (content_type, body) = match (path, page) {
        ("/llms.txt", _) => ("text/plain; charset=utf-8", index(site, base).await?.into()),
        (_, Some((page, "md"))) => {
            ("text/markdown; charset=utf-8", site.with_content(page, None, markdown).await?.into())
        }
        (_, Some((page, "json"))) => (JSON, site.with_content(page, None, |content| content.to_json()).await?),
        _ => refuse!(NotFound, "this gateway has /mcp, /llms.txt, /pages/{{id}}.md and /pages/{{id}}.json"),
    };
    let tag = format!("\"{:.24}\"", Digest::of(&body).as_str());
    // Compression on the way makes a tag weak, so it comes back with `W/` in front.
    let is_known = |known: &str| known == "*" || known.trim_start_matches("W/") == tag;
    let is_unchanged = if_none_match.is_some_and(|tags| tags.split(',').map(str::trim).any(is_known));
    let (status, body) = if is_unchanged { (304, Vec::new()) } else { (200, body) };
    Ok(Response { status, content_type, headers: Vec::new(), body }
        .with_header("etag", tag)
        // A cache must ask again each time, or it would outlive an unpublish.
        .with_header("cache-control", "public, no-cache")
        .with_header("x-content-type-options", "nosniff"))
}

pub fn title<'a>(manifest: &'a Manifest, name: &'a SiteName) -> &'a str {
    if manifest.site.title.is_empty() { name.as_str() } else { &manifest.site.title }
}

/// The page with its title as a heading, unless it begins with one.
pub fn markdown(content: Content) -> String {
    let (title, text) = (content.title(), content.markdown());
    if text.starts_with("# ") { text.into_owned() } else { format!("# {}\n\n{text}", inert(&title)) }
}

/// Laid out as llmstxt.org describes: a title, a summary, notes, then lists of links under headings.
async fn index(site: &Site<'_, impl Store>, base: &str) -> Result<String, Refusal> {
    let mut listing = site.list_up_to(&ListPages::default(), MOST_INDEXED_PAGES, MOST_INDEX_BYTES).await?;
    let heading = |manifest: &Manifest| {
        let summary = Some(&manifest.site.description).filter(|description| !description.is_empty());
        let summary = summary.map(|description| format!("> {}\n\n", inert(description))).unwrap_or_default();
        format!("# {}\n\n{summary}Search this site over MCP at {base}/mcp.\n", inert(title(manifest, site.name)))
    };
    let mut text = site.with_manifest(heading).await?;
    if listing.next_cursor.is_some() {
        let (shown, total) = (listing.pages.len(), listing.total);
        text += &format!("These are the first {shown} of {total} pages. The `list_pages` tool has them all.\n");
    }
    let group = |page: &Listed| (page.locale.clone(), page.type_name.clone());
    listing.pages.sort_by_cached_key(group);
    for pages in listing.pages.chunk_by(|a, b| (&a.locale, &a.type_name) == (&b.locale, &b.type_name)) {
        let locale = pages[0].locale.as_ref().map(|locale| format!(" ({locale})")).unwrap_or_default();
        text += &format!("\n## {}{locale}\n\n", pages[0].type_name);
        text.extend(
            pages.iter().map(|page| format!("- [{}]({base}/pages/{}.md): {}\n", inert(&page.title), page.id, page.url)),
        );
    }
    Ok(text)
}

/// Keeps a title from starting a line, a link or a tag.
fn inert(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        escaped.extend(matches!(c, '\\' | '[' | ']' | '<').then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
