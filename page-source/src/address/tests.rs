use super::*;

/// `rules` is the rest of the one type's table.
fn address(generator: &str, rules: &str, path: &str, front_matter: &str) -> Address {
    let site = format!("[site]\ngenerator = '{generator}'\nlocales = ['en', 'fr']");
    let policy: Policy = toml::from_str(&format!("{site}\n[types.page]\nextensions = ['md', 'mdx']\n{rules}")).unwrap();
    let source = format!("---\n{front_matter}\n---\n");
    Address::of(&policy, &path.parse().unwrap(), &Page::parse(&source).unwrap()).unwrap()
}

#[test]
fn each_generator_has_its_own_rules() {
    for (generator, path, front_matter, url) in [
        ("astro", "en/guides/My Guide.mdx", "", "/en/guides/my-guide/"),
        ("astro", "src/content/docs/tutorial/index.mdx", "", "/tutorial/"),
        ("astro", "src/content/blog/v1.2.md", "", "/blog/v12/"),
        ("astro", "src/content/blog/a.md", "slug: b/c", "/blog/b/c/"),
        ("astro", "src/pages/About.md", "slug: ignored", "/About/"),
        ("astro", "src/pages/404.md", "", "/404.html"),
        ("astro", "src/content/docs/500.md", "", "/500.html"),
        ("astro", "src/content/docs/fr/404.md", "", "/fr/404/"),
        ("astro", "src/content/docs/Caps/Index.md", "", "/caps/"),
        ("astro", "src/content/docs/a.md", "slug: b/index", "/b/"),
        ("docusaurus", "blog/news/2021-8-2-a.md", "", "/blog/2021/8/2/news/a"),
        ("docusaurus", "docs/01-a/02-b.md", "parse_number_prefixes: false", "/docs/01-a/02-b"),
        ("eleventy", "2020-01-02-a.md", "permalink: '{{ page.fileSlug }}/{{title|slugify}}/'\ntitle: B c", "/a/b-c/"),
        ("eleventy", "a.md", "permalink: '/{{ page.date | year }}/'", "/a/"),
        ("other", "a.md", "url: /?p=12", "/?p=12"),
        ("docusaurus", "docs/01-start/02-install.md", "", "/docs/start/install"),
        ("docusaurus", "docs/1.2-notes.md", "", "/docs/1.2-notes"),
        ("docusaurus", "docs/guides/README.md", "", "/docs/guides/"),
        ("docusaurus", "docs/guides/a.md", "id: b", "/docs/guides/b"),
        ("docusaurus", "docs/guides/a.md", "slug: /b", "/docs/b"),
        ("docusaurus", "blog/2021-08-26-welcome/index.md", "", "/blog/2021/08/26/welcome"),
        ("eleventy", "notes/First.md", "", "/notes/First/"),
        ("eleventy", "about/about.md", "", "/about/"),
        ("eleventy", "a.md", "permalink: b/index.html", "/b/"),
        ("hugo", "content/Posts/Hello, World.md", "", "/posts/hello-world/"),
        ("hugo", "posts/2024-05-17-a/index.md", "", "/posts/2024-05-17-a/"),
        ("hugo", "posts/a/index.fr.md", "slug: Été", "/fr/posts/%C3%A9t%C3%A9/"),
        ("hugo", "It's - (ok)!.md", "", "/its---ok/"),
        ("jekyll", "_posts/2024-5-7-a.md", "", "/2024/05/07/a.html"),
        ("hugo", "content/_index.md", "", "/"),
        ("hugo", "a.md", "slug: 404", "/404/"),
        ("hugo", "a.fr.md", "URL: b", "/fr/b/"),
        ("hugo", "a.fr.md", "url: /b.html", "/b.html"),
        ("jekyll", "_posts/2024-05-17-Hello.md", "categories: News Rust", "/news/rust/2024/05/17/Hello.html"),
        ("jekyll", "blog/_posts/2024-05-17-a.md", "date: 2024-06-01 10:00:00", "/blog/2024/06/01/a.html"),
        ("jekyll", "_posts/2024-05-17-a.md", "permalink: /:year/:title/", "/2024/a/"),
        ("jekyll", "docs/index.md", "", "/docs/"),
        ("jekyll", "_recipes/soup.md", "", "/recipes/soup.html"),
        ("zola", "Rust-1.85.0.md", "path: 2025/02/20/Rust-1.85.0", "/2025/02/20/Rust-1.85.0/"),
        ("zola", "content/Blog/2018-10-10_Été 2.0.md", "", "/Blog/ete-2-0/"),
        ("zola", "blog/_index.fr.md", "", "/fr/blog/"),
        ("other", "guide/README.md", "", "/guide/"),
        ("other", "my notes/a#b.md", "", "/my%20notes/a%23b/"),
        ("other", "link.md", "url: https://example.org/a", "/link/"),
    ] {
        assert_eq!(address(generator, "", path, front_matter).url, url, "{generator}: {path}");
    }
}

#[test]
fn a_pattern_yields_to_a_stated_url_and_skips_sections() {
    let rules = "folder = 'posts'\nurl = '/{year}/{month}/{slug}/'";
    let url = |path, front_matter| address("hugo", rules, path, front_matter).url;
    assert_eq!(url("posts/a/index.md", "date: 2024-05-17T10:00:00Z"), "/2024/05/a/");
    assert_eq!(url("posts/a.md", "date: 2024-05-17\nurl: /b/"), "/b/");
    assert_eq!(url("posts/_index.md", "date: 2024-05-17"), "/posts/");
    assert_eq!(address("eleventy", "folder = 'src'\nurl = '/{path}/'", "src/a/b.md", "").url, "/a/b/");
}

#[test]
fn aliases_are_paths_on_this_site() {
    let aliases = |generator, list| address(generator, "", "posts/a.md", &format!("aliases: {list}")).aliases;
    assert_eq!(aliases("hugo", "[old, /b.html, 'https://example.org/']"), ["/posts/old/", "/b.html"]);
    assert_eq!(aliases("zola", "[releases/1.85.0, b.html]"), ["/releases/1.85.0/", "/b.html"]);
}

#[test]
fn translations_share_a_key() {
    let [english, french] = ["en/a/b.mdx", "fr/a/b.md"].map(|path| address("astro", "folder = '{locale}'", path, ""));
    assert_eq!((english.translation_key.as_str(), french.translation_key.as_str()), ("a/b", "a/b"));
    assert_eq!((french.url.as_str(), french.locale.unwrap().as_str()), ("/fr/a/b/", "fr"));

    let [english, french] = ["a.md", "a.fr.md"].map(|path| address("zola", "", path, ""));
    assert_eq!(english.translation_key, french.translation_key);
    assert_eq!(english.locale.unwrap().as_str(), "en");
}

#[test]
fn a_url_and_the_aliases_may_be_as_long_as_their_limits() {
    let url = |front_matter: String| address("jekyll", "", "a.md", &front_matter).url;
    let stated = |bytes: usize| url(format!("permalink: {}", "x".repeat(bytes - 1)));
    assert_eq!((stated(2_000).len(), stated(2_001).as_str()), (2_000, "/a.html"));
    assert_eq!(url(format!("permalink: /{}\ncategories: {}", ":categories".repeat(99), "b ".repeat(9_999))), "/a.html");

    let aliases =
        |count: usize| format!("aliases: {}", Value::from_iter((0..count).map(|number| format!("/{number}"))));
    assert_eq!(address("hugo", "", "a.md", &aliases(250)).aliases.len(), 250);
    assert!(Page::parse(&format!("---\n{}\n---\n", aliases(251))).unwrap_err().cause.contains("250 aliases"));
}
