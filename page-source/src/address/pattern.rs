//! A type's `url` pattern, such as `/{year}/{month}/{slug}/`.

use shared::policy::{Generator, Site};

use super::{
    LONGEST_URL_BYTES,
    file_name::{FileName, split_date, without_date},
    generators::{categories, docusaurus_post, locale_prefix, slug, spell, spell_name, usual_url},
    spelling::ascii_slug,
};
use crate::Page;

const PLACEHOLDERS: [&str; 11] =
    ["locale", "path", "file", "slug", "name", "title", "slug_or_title", "categories", "year", "month", "day"];

/// What is wrong with a pattern, if anything.
pub fn fault_in_url_pattern(pattern: &str) -> Option<String> {
    let is_known = |piece: &str| piece.split_once('}').is_some_and(|(name, _)| PLACEHOLDERS.contains(&name));
    let is_valid = pattern.starts_with('/') && !pattern.contains(':') && pattern.split('{').skip(1).all(is_known);
    (!is_valid).then(|| format!("a URL pattern starts with / and can use {{{}}}", PLACEHOLDERS.join("}, {")))
}

/// Rewrites a Jekyll permalink as a pattern.
pub fn jekyll_url_pattern(permalink: &str) -> String {
    let same = ["categories", "year", "month", "day", "slug", "path"].map(|name| (name, format!("{{{name}}}")));
    let renamed = [("title", "{slug}"), ("name", "{name}"), ("output_ext", ".html")].map(|(a, b)| (a, b.to_owned()));
    same.iter().chain(&renamed).fold(permalink.to_owned(), |text, (name, new)| text.replace(&format!(":{name}"), new))
}

/// The same for Eleventy's, as far as its template has an equal here.
pub fn eleventy_url_pattern(permalink: &str) -> String {
    let mut pieces = permalink.trim_start_matches('/').split("{{");
    let start = format!("/{}", pieces.next().unwrap_or_default());
    pieces.fold(start, |pattern, piece| {
        let (expression, text) = piece.split_once("}}").unwrap_or((piece, ""));
        let name = match expression.replace(' ', "").as_str() {
            "page.fileSlug" => "name",
            "slug" => "slug",
            "title|slug" | "title|slugify" => "title",
            _ => expression,
        };
        format!("{pattern}{{{name}}}{text}")
    })
}

/// `None` where the pattern does not apply: the page lacks a part that it names, or lists a section.
pub fn fill(pattern: &str, site: &Site, file: &FileName, page: &Page) -> Option<String> {
    // A page's own permalink is a pattern too, and could name a long title a thousand times.
    if file.stem == "_index" && !pattern.contains("{path}") || pattern.matches('{').count() > 2 * PLACEHOLDERS.len() {
        return None;
    }
    let date = || Some(page.text("date").and_then(split_date).or_else(|| split_date(file.name()))?.0);
    let mut pieces = pattern.split('{');
    let is_prefixed =
        matches!(site.generator, Generator::Hugo | Generator::Docusaurus) && !pattern.contains("{locale}");
    let mut url = [if is_prefixed { locale_prefix(site, file) } else { "" }, "/", pieces.next()?].concat();
    for piece in pieces {
        let (name, text) = piece.split_once('}')?;
        url += &match name {
            "locale" => file.locale.or(site.locales.first())?.to_string(),
            "path" => inner_path(site, file, page),
            "file" => written_path(&file.within_type()),
            "slug" => slug(site.generator, file, page),
            "name" if site.generator == Generator::Eleventy => without_date(file.name()).to_owned(),
            "name" => spell_name(site.generator, file.name()),
            "slug_or_title" if page.field("slug").is_some() => slug(site.generator, file, page),
            "title" | "slug_or_title" if site.generator == Generator::Eleventy => ascii_slug(page.text("title")?),
            "title" | "slug_or_title" => spell(site.generator, page.text("title")?),
            "categories" => categories(file, page),
            "year" => date()?[0].clone(),
            "month" => date()?[1].clone(),
            "day" => date()?[2].clone(),
            _ => return None,
        };
        url += text;
    }
    (url.len() <= LONGEST_URL_BYTES).then_some(url)
}

/// An index page and a README stand for their folder.
fn written_path(file: &FileName) -> String {
    let is_folder = file.is_index() || file.stem.eq_ignore_ascii_case("readme");
    file.folders.iter().copied().chain((!is_folder).then_some(file.stem)).collect::<Vec<_>>().join("/")
}

/// The page's usual path below its type's folder, without an ending.
fn inner_path(site: &Site, file: &FileName, page: &Page) -> String {
    let inner = file.within_type();
    let url = match site.generator {
        Generator::Docusaurus if file.folders_without_locale().starts_with(&["blog"]) => {
            docusaurus_post(&inner.folders, file, page)
        }
        // The type's own folder gives its name to its index page too.
        Generator::Eleventy if inner.folders.is_empty() && file.folders.last() == Some(&file.stem) => String::new(),
        _ => usual_url(site, &inner, page),
    };
    match site.generator {
        // Its URLs end in a slash only for a folder's own page.
        Generator::Docusaurus => url.trim_start_matches('/'),
        Generator::Jekyll => url.trim_end_matches(".html").trim_matches('/'),
        _ => url.trim_matches('/'),
    }
    .to_owned()
}
