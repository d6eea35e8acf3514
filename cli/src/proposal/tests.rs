use super::*;
use crate::folder::{policy_file, test_source};

const PAGE: &str = "---\ntitle: A\ndate: 2024-05-17\n---\n";

/// The policy as `init` writes it, and each page's type, locale and URL under it.
fn propose(files: &[(&str, &str)]) -> (Policy, Vec<String>) {
    let (_folder, source) = test_source(files);
    let proposal = Proposal::of(&source, Editing::Allowed).unwrap();
    let policy = policy_file::parse(&proposal.to_toml(), "proposal").unwrap();
    assert_eq!(policy, proposal.policy);
    let describe = |file: &SourceFile| {
        let address = Address::of(&policy, &file.path, &Page::parse(&file.text().unwrap()).unwrap())?;
        let locale = address.locale.map(|locale| format!(" {locale}")).unwrap_or_default();
        Some(format!(
            "{}{locale} {}",
            policy.place(&file.path)?.type_name,
            Address::on_site(&policy.site, &address.url)
        ))
    };
    let pages = source.files.iter().filter_map(describe).collect();
    (policy, pages)
}

#[test]
fn hugo_settings_give_the_base_url_languages_and_permalinks() {
    let settings = "baseURL = 'https://example.com/'\ntitle = 'A \"B\"'\n[permalinks]\nposts = '/:year/:slug'\n\
        [languages.en]\n[languages.fr]";
    let pages = ["README.md", "content/about/index.md", "content/posts/one.fr.md"].map(|path| (path, PAGE));
    let (policy, pages) = propose(&[&pages[..], &[("hugo.toml", settings)]].concat());
    assert_eq!(pages, ["page en https://example.com/about/", "posts fr https://example.com/fr/2024/a/"]);
    assert_eq!(policy.site.title, "A \"B\"");
}

#[test]
fn hugo_can_keep_its_content_in_another_folder() {
    let files =
        [("hugo.toml", "contentDir = 'pages'"), ("README.md", PAGE), ("pages/a/b.md", PAGE), ("pages/_index.md", PAGE)];
    assert_eq!(propose(&files).1, ["page /", "a /a/b/"]);
}

#[test]
fn jekyll_settings_give_pretty_urls() {
    let settings = "url: https://example.com\nbaseurl: /blog\npermalink: pretty";
    let (_, pages) = propose(&[
        ("_config.yml", settings),
        ("_posts/2024-05-17-one.md", PAGE),
        ("about.md", PAGE),
        ("index.md", PAGE),
    ]);
    let urls = [
        "posts https://example.com/blog/2024/05/17/one/",
        "page https://example.com/blog/about/",
        "page https://example.com/blog/",
    ];
    assert_eq!(pages, urls);
}

#[test]
fn starlight_keeps_its_main_language_at_the_root() {
    let paths = ["astro.config.mjs", "src/content/docs/fr/guides/a.md", "src/content/docs/guides/a.md"];
    assert_eq!(propose(&paths.map(|path| (path, PAGE))).1, ["translation fr /fr/guides/a/", "guides en /guides/a/"]);
}

#[test]
fn astros_settings_are_read_without_being_run() {
    let settings = "export default defineConfig({\n  // site: 'https://old.example',\n  site: 'https://example.com', // Ours\n  base: \"/docs\"\n});";
    let pages = propose(&[("astro.config.mjs", settings), ("src/content/docs/a.md", PAGE)]).1;
    assert_eq!(pages, ["page https://example.com/docs/a/"]);
    let computed = "export default { site: 'https://' + host }";
    assert_eq!(propose(&[("astro.config.mjs", computed), ("src/content/docs/a.md", PAGE)]).0.site.url, None);
}

#[test]
fn docusaurus_has_versions_translations_and_routes() {
    let settings = "const config = {\n  url: 'https://example.com',\n  baseUrl: '/site/',\n  presets: [['classic', \
        { docs: { routeBasePath: '/' }, blog: { routeBasePath: 'news' } }]],\n};";
    let pages = [
        "blog/2021-08-26-a.md",
        "docs/01-start/index.md",
        "i18n/fr/docusaurus-plugin-content-docs/version-1.0/a.md",
        "i18n/fr/docusaurus-plugin-content-pages/a.md",
        "versioned_docs/version-1.0/a.md",
        "versioned_docs/version-2.0/a.md",
    ];
    let set_up = [("docusaurus.config.js", settings), ("versions.json", r#"["2.0", "1.0"]"#)];
    let urls = propose(&[&set_up[..], &pages.map(|path| (path, PAGE))].concat()).1;
    let urls: Vec<_> = urls.iter().map(|it| it.split_once("https://example.com/site").unwrap().1).collect();
    assert_eq!(urls, ["/news/2021/08/26/a", "/next/start/", "/fr/1.0/a", "/fr/a", "/1.0/a", "/a"]);
}

#[test]
fn eleventy_takes_a_folders_permalink_from_its_data_file() {
    let set_up = [
        ("eleventy.config.js", "export const config = { dir: { input: './site' } };"),
        ("site/log/log.11tydata.js", "export default { permalink: '/diary/{{ page.fileSlug }}/index.html' };"),
    ];
    let pages = ["README.md", "site/a/a.md", "site/log/2020-01-02-b.md"].map(|path| (path, PAGE));
    assert_eq!(propose(&[&set_up[..], &pages].concat()).1, ["a /a/", "log /diary/b/"]);
}

#[test]
fn mkdocs_serves_its_docs_folder_from_the_root() {
    let settings = "site_name: A\nsite_url: https://example.com/a/\nextra: {b: !ENV [B, c], d: !!python/name:e.f ''}";
    let pages =
        propose(&[("mkdocs.yml", settings), ("README.md", PAGE), ("docs/b/README.md", PAGE), ("docs/c.md", PAGE)]).1;
    assert_eq!(pages, ["b https://example.com/a/b/", "page https://example.com/a/c/"]);
}

#[test]
fn a_setting_that_urls_do_not_follow_is_named() {
    let (_folder, source) = test_source(&[("zola.toml", "[slugify]\npaths = 'safe'"), ("content/a.md", PAGE)]);
    assert!(Proposal::of(&source, Editing::Allowed).unwrap().assumptions[1].starts_with("URLs do not follow slugify"));
}

#[test]
fn folders_named_like_languages_can_be_departments() {
    assert_eq!(propose(&[("hr/leave.md", PAGE), ("it/vpn.md", PAGE)]).1, ["hr /hr/leave/", "it /it/vpn/"]);
}

#[test]
fn only_plainly_public_fields_are_proposed_as_public() {
    let page = "---\ntitle: A\ntags: [a]\nauthor: A <a@example.com>\nreviewer: B\nnotes: {a: 1}\n---\n";
    let (policy, _) = propose(&[("a.md", page)]);
    let allowing =
        |access| policy.types["page"].fields_that_allow(access).map(|(name, _)| name.as_str()).collect::<Vec<_>>();
    assert_eq!(allowing(Allow::Public), ["body", "description", "tags", "title"]);
    assert_eq!(allowing(Allow::Write), ["body", "description", "title"]);
}

#[test]
fn the_rest_of_a_repository_is_not_the_site() {
    let others = ["AGENTS.md", "README.md", "notes/todo.md", "src/components/Card.md"].map(|path| (path, PAGE));
    let astro =
        [("astro.config.mjs", ""), ("src/blog/one.md", PAGE), ("src/lib/README.md", ""), ("src/pages/a.md", "")];
    assert_eq!(propose(&[&others[..], &astro].concat()).1, ["blog /blog/one/", "pages /a/"]);

    let names = ["astro.config.mjs", "docusaurus.config.js", "hugo.toml", "mkdocs.yml", "zola.toml"];
    for settings in names.map(|name| (name, "")).into_iter().chain([(".eleventy.js", "dir: { input: 'site' }")]) {
        let files = [&others[..], &[settings]].concat();
        assert!(propose(&files).0.types.is_empty(), "{settings:?}");
        let proposal = Proposal::of(&test_source(&files).1, Editing::Allowed).unwrap();
        assert!(proposal.assumptions.iter().any(|it| it == NO_TYPE), "{settings:?}");
    }
}

#[test]
fn no_front_matter_moves_a_mkdocs_page() {
    let pages =
        [("docs/a/b/c.md", "---\nslug: x\n---\n"), ("docs/d.md", "---\nurl: /x/\n---\n"), ("docs/index.md", "")];
    assert_eq!(propose(&[&pages[..], &[("mkdocs.yml", "")]].concat()).1, ["a /a/b/c/", "page /d/", "page /"]);
}
