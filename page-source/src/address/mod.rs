//! Where a site's generator serves a page.

mod file_name;
mod generators;
mod pattern;
pub(crate) mod spelling;
#[cfg(test)]
mod tests;

use serde_json::Value;
use shared::{
    ids::{Locale, PagePath},
    policy::{Generator, Policy, Site},
};

pub use self::pattern::{eleventy_url_pattern, fault_in_url_pattern, jekyll_url_pattern};
use self::{file_name::FileName, spelling::url_path};
use crate::{Page, SourceError};

/// Servers and browsers refuse much longer ones. A value that would make one is not taken for a URL.
const LONGEST_URL_BYTES: usize = 2_000;
const MOST_ALIASES: usize = 250;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// A percent-encoded path that starts with `/`. The site's base URL is not in it, and no query
    /// is but a [plain permalink](is_plain_permalink).
    pub url: String,
    /// Such paths, which redirect to `url`.
    pub aliases: Vec<String>,
    pub locale: Option<Locale>,
    /// Equal for translations of one page.
    pub translation_key: String,
}

impl Address {
    /// The front matter keys whose purpose is to move a page. A URL pattern can also read its
    /// `date`, `title` and `categories`.
    pub const KEYS: &[&str] = &["aliases", "id", "path", "permalink", "redirect_from", "slug", "url"];

    /// `None` if no type holds the file.
    pub fn of(policy: &Policy, path: &PagePath, page: &Page) -> Option<Self> {
        let placement = policy.place(path)?;
        let site = &policy.site;
        let file = FileName::of(site, path, &placement);
        let pattern = placement.content_type.url.as_deref();
        let is_movable = pattern.is_none_or(|pattern| !pattern.contains("{file}"));
        let url = generators::stated_url(site, &file, page)
            .filter(|_| is_movable)
            .or_else(|| pattern::fill(pattern?, site, &file, page))
            .unwrap_or_else(|| generators::usual_url(site, &file, page));
        let url = match url.split_once('?').filter(|(_, query)| is_plain_permalink(query)) {
            Some((path, query)) if site.generator == Generator::Other => format!("{}?{query}", url_path(path)),
            _ => url_path(&url),
        };
        let aliases = stated_aliases(page)
            .filter(|alias| is_on_this_site(alias))
            .map(|alias| url_path(&generators::alias_url(site, &url, alias)))
            .filter(|alias| *alias != url && alias.len() <= LONGEST_URL_BYTES)
            .collect();
        let translation_key = page.text("translationKey").map_or_else(|| file.without_locale(), str::to_owned);
        Some(Self { url, aliases, locale: file.locale.or(site.locales.first()).cloned(), translation_key })
    }

    /// The same for `/a/`, `/a`, `/a.html` and `/a/index.html`, however they are percent-encoded.
    pub fn comparable(url: &str) -> String {
        let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let url = url.strip_suffix(".html").unwrap_or(&url);
        url.strip_suffix("/index").unwrap_or(url).trim_matches('/').to_owned()
    }

    /// Joins a path such as [`Address::url`] to `site.url`. Without that, it stays a path.
    pub fn on_site(site: &Site, path: &str) -> String {
        [site.url.as_deref().unwrap_or_default().trim_end_matches('/'), path].concat()
    }
}

/// Whether a URL's query is how WordPress names a page without pretty permalinks: `p=12`.
pub fn is_plain_permalink(query: &str) -> bool {
    matches!(query.split_once('='), Some(("p" | "page_id", id)) if id.parse::<u64>().is_ok())
}

pub(crate) fn check_aliases(page: &Page) -> Result<(), SourceError> {
    match stated_aliases(page).nth(MOST_ALIASES) {
        Some(_) => Err(SourceError { line: 1, cause: format!("a page has at most {MOST_ALIASES} aliases") }),
        None => Ok(()),
    }
}

fn stated_aliases<'a>(page: &'a Page) -> impl Iterator<Item = &'a str> {
    ["aliases", "redirect_from"].into_iter().flat_map(|key| texts(page, key))
}

/// A front matter value that is one text or a list of them.
fn texts<'a>(page: &'a Page, key: &str) -> Vec<&'a str> {
    match page.field(key) {
        Some(Value::Array(values)) => values.iter().filter_map(Value::as_str).collect(),
        value => value.and_then(Value::as_str).into_iter().collect(),
    }
}

fn is_on_this_site(url: &str) -> bool {
    (1..=LONGEST_URL_BYTES).contains(&url.trim().len()) && !url.contains("://") && !url.trim().starts_with("//")
}

/// A front matter value that can be part of a URL. YAML reads `slug: 404` as a number.
fn setting(page: &Page, key: &str) -> Option<String> {
    match page.field(key)? {
        Value::String(text) if is_on_this_site(text) => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
