//! Where a post goes in a site: its file's path, and the front matter that gives it its URL.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use shared::{
    digest::Digest,
    policy::{ContentType, Generator, Policy},
};
use url::Url;

use super::{markdown::plain_text, records::Element};

const NAME_BYTES: usize = 100;

pub struct Places {
    posts: String,
    pages: String,
    generator: Generator,
    /// The path of `site.url`, which a page's own path leaves out.
    base: String,
}

impl Places {
    /// Pages go to the site's most general type, and posts to its type for posts or else below that.
    pub fn in_site(policy: &Policy) -> Self {
        let locale = policy.site.locales.first().map_or("", |locale| locale.as_str());
        let folder_of = |it: &ContentType| it.folder.replace("{locale}", locale).trim_matches('/').to_owned();
        let types = || policy.types.iter().filter(|(_, it)| it.extensions.iter().any(|known| known == "md"));
        let named = |names: &[&str]| types().find(|(name, _)| names.contains(&name.as_str())).map(|it| folder_of(it.1));
        let general = || types().map(|(_, it)| folder_of(it)).min_by_key(String::len).unwrap_or_default();
        let pages = named(&["page", "pages"]).unwrap_or_else(general);
        let base = policy.site.url.as_deref().and_then(|url| Url::parse(url).ok());
        Self {
            posts: named(&["blog", "post", "posts"]).unwrap_or_else(|| format!("{pages}/posts")),
            pages,
            generator: policy.site.generator,
            base: base.map(|url| url.path().trim_end_matches('/').to_owned()).unwrap_or_default(),
        }
    }

    /// `posts/hello-wp12-9f2c.md`, where the ending is the post's [`mark`].
    pub fn path(&self, post: &Element) -> String {
        let folder = if post.get("wp:post_type") == "post" { &self.posts } else { &self.pages };
        let slug = percent_decode_str(post.get("wp:post_name").trim_end_matches("__trashed")).decode_utf8_lossy();
        let slug = if slug.is_empty() { plain_text(post.get("title")) } else { slug.into_owned() }.to_lowercase();
        // Jekyll takes only a dated file for a post.
        let date = if folder.ends_with("_posts") { post.get("wp:post_date").get(..10).unwrap_or("") } else { "" };
        let words = [date, &slug].map(|text| text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()));
        let name = words.into_iter().flatten().collect::<Vec<_>>().join("-");
        let name = if name.is_empty() { "untitled" } else { &name[..name.floor_char_boundary(NAME_BYTES)] };
        format!("{folder}/{name}-wp{}.md", mark(post)).trim_start_matches('/').to_owned()
    }

    /// The fields that state the post's URL, and those that it had before.
    pub fn url_fields(&self, post: &Element) -> Vec<(&'static str, Value)> {
        let Ok(link) = Url::parse(post.get("link")) else { return Vec::new() };
        let path = link.path().strip_prefix(&self.base).filter(|rest| rest.starts_with('/')).unwrap_or(link.path());
        let url = match link.query().filter(|query| page_source::is_plain_permalink(query)) {
            // Every draft has such a link, and no generator can serve one.
            Some(_) if post.get("wp:status") != "publish" || self.generator != Generator::Other => return Vec::new(),
            Some(query) => format!("{path}?{query}"),
            None => path.to_owned(),
        };
        let around_slug = path.rsplit_once(&format!("/{}", post.get("wp:post_name"))).filter(|_| url == path);
        let old_slugs = post.meta().filter(|(key, slug)| *key == "_wp_old_slug" && !slug.is_empty());
        let aliases = old_slugs.filter_map(|(_, old)| around_slug.map(|(start, end)| format!("{start}/{old}{end}")));
        let (key, url) = match self.generator {
            Generator::Hugo | Generator::Other => ("url", url.as_str()),
            Generator::Eleventy | Generator::Jekyll => ("permalink", url.as_str()),
            Generator::Zola => ("path", url.as_str()),
            Generator::Docusaurus => ("slug", url.as_str()),
            Generator::Astro => ("slug", url.trim_matches('/')),
        };
        vec![(key, json!(url)), ("aliases", aliases.collect())]
    }
}

/// What outlasts a change of slug: the post's id, and enough of its GUID to tell two blogs apart.
fn mark(post: &Element) -> String {
    let digest = |names: &[&str]| Digest::of(names.iter().map(|name| post.get(name)).collect::<String>());
    match post.get("wp:post_id").parse::<u64>() {
        Ok(id) => format!("{id}-{:.4}", digest(&["guid"]).as_str()),
        Err(_) => format!("0-{:.16}", digest(&["guid", "link", "title"]).as_str()),
    }
}

/// The [`mark`] in the path of a page that came from WordPress.
pub fn mark_in(path: &str) -> Option<&str> {
    let mark = path.strip_suffix(".md")?.rsplit_once("-wp")?.1;
    let (id, digest) = mark.split_once('-')?;
    (id.parse::<u64>().is_ok() && digest.len() >= 4 && u64::from_str_radix(digest, 16).is_ok()).then_some(mark)
}
