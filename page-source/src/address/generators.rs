//! Each generator's rules for a page's URL, under its default settings.
//!
//! Paths may start at the site's root or inside its content folder, so the folder that a generator
//! reads from is left out wherever it appears.

use std::collections::HashSet;

use shared::policy::{Generator, Site};

use super::{
    file_name::{FileName, split_date, without_date},
    pattern::{self, eleventy_url_pattern, jekyll_url_pattern},
    setting,
    spelling::{ascii_slug, github_slug, hugo_slug, pretty_slug},
    texts,
};
use crate::Page;

/// The URL that the front matter states outright. Only a pattern with `{file}` overrides it.
pub fn stated_url(site: &Site, file: &FileName, page: &Page) -> Option<String> {
    match site.generator {
        Generator::Astro | Generator::Docusaurus => None,
        Generator::Eleventy => pattern::fill(&eleventy_url_pattern(&setting(page, "permalink")?), site, file, page),
        Generator::Hugo => setting(page, "url").map(|url| {
            let prefix = if url.starts_with('/') { "" } else { locale_prefix(site, file) };
            as_folder(format!("{prefix}/{url}"))
        }),
        Generator::Jekyll => pattern::fill(&jekyll_url_pattern(&setting(page, "permalink")?), site, file, page),
        Generator::Zola => setting(page, "path").filter(|_| file.stem != "_index").map(|path| path + "/"),
        Generator::Other => ["permalink", "url", "path"].into_iter().find_map(|key| setting(page, key)),
    }
}

pub fn usual_url(site: &Site, file: &FileName, page: &Page) -> String {
    match site.generator {
        Generator::Astro => astro_status_page(astro(file, page)),
        Generator::Docusaurus => format!("{}/{}", locale_prefix(site, file), docusaurus(file, page)),
        Generator::Eleventy if file.is_index() || file.folders.last() == Some(&file.stem) => {
            file.folders.join("/") + "/"
        }
        Generator::Eleventy => format!("{}/{}/", file.folders.join("/"), file.stem),
        Generator::Hugo | Generator::Zola => {
            let folders = file.folders_without_locale();
            let folders = folders.strip_prefix(&["content"]).unwrap_or(&folders);
            let path = folder_page(site.generator, folders, file, page);
            let path = if site.generator == Generator::Hugo { spell_name(site.generator, &path) } else { path };
            format!("{}/{path}", locale_prefix(site, file))
        }
        Generator::Jekyll => jekyll(site, file, page),
        Generator::Other if file.stem.eq_ignore_ascii_case("readme") => file.folders.join("/") + "/",
        Generator::Other => folder_page(site.generator, &file.folders, file, page),
    }
}

pub fn alias_url(site: &Site, url: &str, alias: &str) -> String {
    match site.generator {
        Generator::Hugo if !alias.starts_with('/') => as_folder(format!("{url}/../{alias}")),
        Generator::Zola if !alias.ends_with(".html") => format!("{alias}/"),
        Generator::Hugo => as_folder(alias.to_owned()),
        _ => alias.to_owned(),
    }
}

/// The last part of the page's URL.
pub fn slug(generator: Generator, file: &FileName, page: &Page) -> String {
    let name = match generator {
        Generator::Docusaurus | Generator::Eleventy | Generator::Jekyll | Generator::Zola => without_date(file.name()),
        Generator::Astro | Generator::Hugo | Generator::Other => file.name(),
    };
    setting(page, "slug").map_or_else(|| spell_name(generator, name), |slug| spell(generator, &slug))
}

/// In a file's name, unlike in a slug or a title, Hugo keeps a hyphen for each space.
pub fn spell_name(generator: Generator, name: &str) -> String {
    if generator == Generator::Hugo { hugo_slug(&name.replace(' ', "-")) } else { spell(generator, name) }
}

pub fn spell(generator: Generator, name: &str) -> String {
    match generator {
        Generator::Astro => github_slug(name),
        Generator::Hugo => hugo_slug(name),
        Generator::Jekyll => pretty_slug(name),
        Generator::Zola => ascii_slug(name),
        Generator::Docusaurus | Generator::Eleventy | Generator::Other => name.to_owned(),
    }
}

/// A Jekyll post's categories: the folders above `_posts`, then those of its front matter.
pub fn categories(file: &FileName, page: &Page) -> String {
    let above = file.folders.iter().position(|folder| *folder == "_posts").unwrap_or(0);
    let listed = match page.text("categories") {
        Some(text) => text.split_whitespace().collect(),
        None => texts(page, "categories"),
    };
    let names = [&file.folders[..above], &listed, &texts(page, "category")].concat().into_iter().map(str::to_lowercase);
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect::<Vec<_>>().join("/")
}

/// The first language is served from the root.
pub fn locale_prefix<'a>(site: &Site, file: &FileName<'a>) -> &'a str {
    file.locale.filter(|locale| site.locales.first() != Some(locale)).map_or("", |locale| locale.as_str())
}

fn as_folder(url: String) -> String {
    let has_extension = url.rsplit('/').next().is_some_and(|name| name.contains('.'));
    if has_extension { url } else { url + "/" }
}

/// `a/b.md` and `a/b/index.md` are both `a/b/`, and `_index.md` is its folder.
fn folder_page(generator: Generator, folders: &[&str], file: &FileName, page: &Page) -> String {
    let above = match (file.stem, folders) {
        ("_index", _) | ("index", []) => return folders.join("/") + "/",
        ("index", [above @ .., _]) => above,
        _ => folders,
    };
    format!("{}/{}/", above.join("/"), slug(generator, file, page))
}

fn astro(file: &FileName, page: &Page) -> String {
    let name = if file.stem == "index" { "" } else { file.stem };
    let (collection, folders) = match file.folders.as_slice() {
        ["src", "pages", folders @ ..] => return format!("{}/{name}/", folders.join("/")),
        // Starlight serves its collection from the root.
        ["src", "content", "docs", folders @ ..] | ["content", "docs", folders @ ..] => ("", folders),
        ["src", "content", collection, folders @ ..] => (*collection, folders),
        ["src", collection, folders @ ..] => (*collection, folders),
        ["content", folders @ ..] | folders => ("", folders),
    };
    let from_path = || folders.iter().chain([&name]).map(|part| github_slug(part)).collect::<Vec<_>>().join("/");
    let slug = format!("/{}", setting(page, "slug").unwrap_or_else(from_path));
    format!("{collection}{}/", slug.strip_suffix("/index").unwrap_or(&slug))
}

/// Hosts look for these two as files, so at the site's root Astro makes no folder of them.
fn astro_status_page(url: String) -> String {
    match url.trim_matches('/') {
        status @ ("404" | "500") => format!("{status}.html"),
        _ => url,
    }
}

fn docusaurus(file: &FileName, page: &Page) -> String {
    let slug = setting(page, "slug");
    let all = file.folders_without_locale();
    let (root, folders) = match all.as_slice() {
        ["blog", folders @ ..] => return format!("blog/{}", docusaurus_post(folders, file, page)),
        ["src", "pages", folders @ ..] => {
            let name = if file.is_index() { "" } else { file.stem };
            return slug.unwrap_or_else(|| format!("{}/{name}", folders.join("/")));
        }
        ["docs", folders @ ..] => ("docs", folders),
        folders => ("", folders),
    };
    let without_number =
        |name| if page.flag("parse_number_prefixes") == Some(false) { name } else { without_number(name) };
    let is_named = |name: &str| file.stem.eq_ignore_ascii_case(name);
    let name = match slug {
        Some(slug) if slug.starts_with('/') => return format!("{root}{slug}"),
        Some(slug) => slug,
        None if is_named("index") || is_named("readme") || folders.last().is_some_and(|it| is_named(it)) => {
            String::new()
        }
        None => setting(page, "id").unwrap_or_else(|| without_number(file.stem).to_owned()),
    };
    format!("{root}/{}/{name}", folders.iter().map(|folder| without_number(folder)).collect::<Vec<_>>().join("/"))
}

/// Below the blog's own URL. A date in the path comes first, as it is written.
pub fn docusaurus_post(folders: &[&str], file: &FileName, page: &Page) -> String {
    let (mut date, mut parts) = (String::new(), folders.to_vec());
    parts.extend(Some(file.stem).filter(|_| !file.is_index()));
    if let Some((part, rest)) = parts.iter_mut().rev().find_map(|part| split_date(part).map(|(_, rest)| (part, rest))) {
        date = part[..part.len() - rest.len()].replace('-', "/");
        *part = rest.strip_prefix('-').unwrap_or(rest);
    }
    setting(page, "slug").unwrap_or_else(|| format!("{date}/{}", parts.join("/")))
}

/// `02-setup` is `setup`, but `1.2-notes` and `2021-11-news` keep their numbers.
fn without_number(name: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let after = name.trim_start_matches(is_digit).trim_start();
    let rest = after.trim_start_matches(['-', '_', '.']);
    let is_prefixed = name.starts_with(is_digit) && rest.len() < after.len() && !rest.starts_with(is_digit);
    if is_prefixed && !rest.trim().is_empty() { rest.trim_start() } else { name }
}

fn jekyll(site: &Site, file: &FileName, page: &Page) -> String {
    let is_post = file.folders.iter().any(|folder| matches!(*folder, "_posts" | "_drafts"));
    let as_post = || pattern::fill("/{categories}/{year}/{month}/{day}/{slug}.html", site, file, page);
    // A collection's folder is its name after an underscore.
    let folders = file.folders.join("/");
    let name = if file.stem == "index" { String::new() } else { format!("{}.html", file.stem) };
    is_post.then(as_post).flatten().unwrap_or_else(|| format!("{}/{name}", folders.trim_start_matches('_')))
}
