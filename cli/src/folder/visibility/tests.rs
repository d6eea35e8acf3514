use super::*;
use crate::folder::test_source;

/// The paths that would be public, and those that would be live but unlisted, on 2030-06-15.
fn sort(files: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
    let (_folder, source) = test_source(files);
    let rules = Rules::of(&source, Generator::Other, "2030-06-15T12:00Z".parse().unwrap()).unwrap();
    let paths = |wanted: fn(Visibility) -> bool| {
        source.files.iter().filter(|file| wanted(rules.visibility(file))).map(|file| file.path.to_string()).collect()
    };
    (paths(|it| it == Visibility::Public), paths(|it| matches!(it, Visibility::Unlisted(_))))
}

/// How many pages are public and unlisted, of one with this YAML.
fn one_page(front_matter: &str) -> (usize, usize) {
    let text = format!("---\n{front_matter}\n---\n");
    page_source::Page::parse(&text).unwrap();
    let (public, unlisted) = sort(&[("a.md", &text)]);
    (public.len(), unlisted.len())
}

const PAGE: &str = "---\ntitle: A\n---\n";
const DRAFT: &str = "---\ndraft: true\n---\n";

#[test]
fn a_draft_is_a_draft_however_it_is_spelt() {
    for front_matter in [
        "draft: true",
        "Draft: Yes",
        "draft: 'true'",
        "draft: 1",
        "draft: maybe",
        "is_draft: on",
        "draft: false\nDRAFT: true",
        "published: false",
        "published: No",
        "published: soon",
        "status: Draft",
        "status: in-review",
        "private: true",
        "visibility: members",
        "password: x",
        "permalink: false",
        "headless: true",
        "_build: {render: never}",
        "extra: {draft: true}",
        "date: 2030-06-16",
        "date: 2030-06-15T06:00:00-07:00",
        "date: 2030-06-15 06:00:00 -0700",
        "pubDate: Jul 08 2030",
        "publishDate: 2031-01-01",
        "published: 2031-01-01",
        "date: 01/02/2030",
        "date: tomorrow",
        "expiryDate: 2030-06-14",
        "expiry_date: never sure",
    ] {
        assert_eq!(one_page(front_matter), (0, 0), "{front_matter}");
    }
}

#[test]
fn an_ordinary_page_is_public() {
    for front_matter in [
        "draft: false",
        "draft: 'no'",
        "draft:",
        "published: true",
        "published: 2020-01-01",
        "status: stable",
        "date: 2030-06-15",
        "date: 2030-06-15 20:00:00 +0900",
        "pubDate: March 3, 2030",
        "date: 01/02/2019",
        "date: Last Modified",
        "date: 2031-01-01\npublishDate: 2030-01-01",
        "expiryDate: 2031-01-01",
        "permalink: /a/",
        "title: draft",
        "sitemap: {priority: 0.5}",
    ] {
        assert_eq!(one_page(front_matter), (1, 0), "{front_matter}");
    }
}

#[test]
fn what_is_hidden_from_search_is_unlisted() {
    for front_matter in [
        "publicDiscovery: false",
        "unlisted: true",
        "noindex: true",
        "robots: NOINDEX, follow",
        "pagefind: false",
        "search: {exclude: true}",
        "in_search_index: false",
        "sitemap: false",
        "build: {list: never}",
        "eleventyExcludeFromCollections: true",
        "head: [{tag: meta, attrs: {name: robots, content: noindex}}]",
    ] {
        assert_eq!(one_page(front_matter), (0, 1), "{front_matter}");
    }
}

#[test]
fn folders_and_names_can_hold_a_page_back() {
    let paths =
        ["Drafts/a.md", "blog/_drafts/a.md", "_partial.md", "2031-01-01-a.md", "2031-01-01-b/index.md", "drafting.md"];
    assert_eq!(sort(&paths.map(|path| (path, PAGE))).0, ["drafting.md"]);
}

#[test]
fn hugo_sections_pass_their_settings_down() {
    let (public, unlisted) = sort(&[
        ("hugo.toml", "ignoreFiles = ['\\.tmp\\.md$']\n[[cascade]]\ndraft = true\ntarget.path = '/next/**'"),
        ("content/a.tmp.md", PAGE),
        ("content/next/a.md", PAGE),
        ("content/broken/_index.md", "---\ncascade: [\n---\n"),
        ("content/broken/a.md", PAGE),
        ("content/bundle/index.md", PAGE),
        ("content/bundle/notes.md", PAGE),
        ("content/later/_index.md", DRAFT),
        ("content/later/a.md", PAGE),
        ("content/quiet/_index.md", "---\ncascade: {build: {list: never}}\n---\n"),
        ("content/soon/_index.md", "---\ncascade: {draft: true}\n---\n"),
        ("content/soon/deep/a.md", PAGE),
        ("content/soon/ready.md", "---\ndraft: false\n---\n"),
    ]);
    assert_eq!(public, ["content/bundle/index.md", "content/soon/ready.md"]);
    assert_eq!(unlisted, ["content/quiet/_index.md"]);
}

#[test]
fn jekyll_settings_hold_pages_back() {
    let settings = "exclude: [notes/]\ncollections: {recipes: {output: true}, staff: {}}\n\
        defaults: [{scope: {path: team}, values: {published: false}}]";
    let pages = [
        "_posts/2020-1-5-a.md",
        "_posts/undated.md",
        "_recipes/a.md",
        "_staff/a.md",
        "notes/a.md",
        "team/a.md",
        "vendor/bundle/theme/_posts/2020-01-05-a.md",
    ];
    let files = [&pages.map(|path| (path, PAGE))[..], &[("_config.yml", settings), ("README.md", "Hello")]].concat();
    assert_eq!(sort(&files).0, ["_posts/2020-1-5-a.md", "_recipes/a.md"]);
}

#[test]
fn eleventy_data_files_hold_pages_back() {
    let (public, _) = sort(&[
        (".eleventyignore", "# Not pages\nREADME.md\n"),
        ("README.md", PAGE),
        ("a/a.json", r#"{"permalink": false}"#),
        ("a/page.md", PAGE),
        ("b/b.11tydata.js", "export default { draft: true };"),
        ("b/page.md", PAGE),
        ("c/one.11tydata.json", r#"{"draft": true}"#),
        ("c/one.md", PAGE),
        ("c/two.md", PAGE),
        ("d/d.json", "{"),
        ("d/page.md", PAGE),
    ]);
    assert_eq!(public, ["c/two.md"]);
}

#[test]
fn each_way_in_which_a_generator_leaves_a_file_out_is_honoured() {
    let (cascade, future) =
        ("---\ncascade: {draft: true}\n---\n", "---\ndate: 2099-01-01\npublished_at: 2020-01-01\n---\n");
    let hugo = ("hugo.toml", "");
    let sites: [&[(&str, &str)]; 15] = [
        &[(".eleventy.js", "config.ignores.add(\"content/inner/**\");"), ("content/inner/a.md", PAGE)],
        &[("zola.toml", ""), ("content/a/_index.md", "+++\nredirect_to = 'kept'\n+++\n")],
        &[
            ("mkdocs.yml", "docs_dir: content\nexclude_docs: |\n  inner/  # Ours\n  *.md\n  !/kept.md"),
            ("content/a/kept.md", PAGE),
            ("README.md", PAGE),
        ],
        &[
            ("mkdocs.yml", "docs_dir: content\ndraft_docs: wip*"),
            ("content/templates/a.md", PAGE),
            ("content/wip.md", PAGE),
            ("content/a/.meta.yml", "draft: true"),
            ("content/a/b.md", PAGE),
        ],
        &[(".eleventy.js", ""), (".gitignore", "notes/"), ("content/notes/a.md", PAGE)],
        &[(".eleventy.js", ""), ("src/.eleventyignore", "./a.md"), ("src/a.md", PAGE)],
        &[("_config.yml", "exclude: [internal, TODO]"), ("internal-notes.md", PAGE), ("TODO.md", PAGE)],
        &[("_config.yml", "source: ./content"), ("adr/b.md", PAGE)],
        &[("_config.yml", "title: A"), ("a.md", future)],
        &[
            ("hugo.toml", "disableLanguages = ['fr']\nlanguages.de.disabled = true"),
            ("content/a.fr.md", PAGE),
            ("content/a.de.md", PAGE),
        ],
        &[
            ("hugo.toml", "[[module.mounts]]\nsource = 'content'\nexcludeFiles = 'inner/*'"),
            ("content/inner/a.md", PAGE),
        ],
        &[hugo, ("config/production/hugo.toml", "ignoreFiles = ['inner']"), ("content/inner/a.md", PAGE)],
        &[("config.toml", "ignoreFiles = ['inner']"), ("content/inner/a.md", PAGE)],
        &[hugo, ("content/inner/_index.html", cascade), ("content/inner/a.md", PAGE)],
        &[hugo, ("content/inner/index.html", PAGE), ("content/inner/notes.md", PAGE)],
    ];
    for files in sites {
        assert_eq!(sort(&[files, &[("content/kept.md", PAGE)]].concat()).0, ["content/kept.md"], "{files:?}");
    }
}

#[test]
fn mkdocs_builds_a_readme_only_without_an_index_page() {
    let pages = ["docs/README.md", "docs/a/README.md", "docs/index.md"].map(|path| (path, PAGE));
    assert_eq!(sort(&[&pages[..], &[("mkdocs.yml", "")]].concat()).0, ["docs/a/README.md", "docs/index.md"]);
}

#[test]
fn a_folder_imported_alone_is_still_governed_by_those_above_it() {
    for above in [("content/a/_index.md", "---\ncascade: {draft: true}\n---\n"), ("content/a/b/c/d/index.md", DRAFT)] {
        let (folder, _) = test_source(&[("hugo.toml", ""), above, ("content/a/b/c/d/page.md", PAGE)]);
        let part = crate::folder::SiteFolder::around(&folder.path().join("content/a/b/c/d")).unwrap();
        assert!(part.pages().count() > 0 && part.pages().all(|(_, visibility)| !visibility.is_live()), "{above:?}");
    }
}

#[test]
fn dates_are_read_as_the_sites_settings_say() {
    let (west, east) = ("timeZone = 'America/Los_Angeles'", "timezone = 'Asia/Tokyo'");
    let keys = "[frontmatter]\npublishDate = ['go_live', ':filename', ':default']\nexpirydate = ['Take_Down']";
    for (file, settings, name, front_matter, is_public) in [
        ("hugo.toml", west, "a", "date: 2030-06-15T05:30:00", false),
        ("hugo.toml", west, "a", "date: 2030-06-15T04:30:00", true),
        ("hugo.toml", west, "a", "date: 2030-06-15T10:00:00Z", true),
        ("hugo.toml", east, "a", "date: 2030-06-15T20:00:00", true),
        ("hugo.toml", east, "a", "expiryDate: 2030-06-15T20:00:00", false),
        ("hugo.toml", "languages.en.timeZone = 'America/Lima'", "a", "date: 2030-06-15T10:00:00", false),
        ("hugo.toml", "timeZone = 'Local'", "a", "date: 2030-06-15T01:00:00", false),
        ("hugo.toml", "timeZone = 'Local'", "a", "date: 2030-06-14", true),
        ("hugo.toml", "timeZone = 'Pacific/Auckland'", "2030-06-16-a", "", true),
        ("hugo.toml", keys, "a", "go_live: 2031-01-01", false),
        ("hugo.toml", keys, "a", "take_down: 2030-01-01", false),
        ("hugo.toml", keys, "2031-01-01-a", "date: 2030-01-01", false),
        ("hugo.toml", keys, "a", "go_live: 2030-01-01\ntake_down: 2031-01-01", true),
        ("hugo.toml", "", "a", "date: 2031-01-01\npublished_at: 2030-01-01", false),
        ("_config.yml", "timezone: America/Los_Angeles", "a", "date: 2030-06-15 10:00", false),
        ("_config.yml", "timezone: Asia/Tokyo", "a", "date: 2030-06-15 20:00:00", false),
    ] {
        let (path, text) = (format!("content/{name}.md"), format!("---\n{front_matter}\n---\n"));
        assert_eq!(sort(&[(file, settings), (&path, &text)]).0.len() == 1, is_public, "{settings} {front_matter}");
    }
}

#[test]
fn an_editors_backup_is_no_page() {
    let pages = ["content/#a.md", "content/#b/a.md", "content/c~/a.md", "content/~d.md"].map(|path| (path, PAGE));
    assert_eq!(sort(&[&pages[..], &[("hugo.toml", "")]].concat()).0, ["content/~d.md"]);
    assert!(sort(&[&pages[..], &[("_config.yml", "")]].concat()).0.is_empty());
}

#[test]
fn docusaurus_builds_what_its_plugins_are_set_to() {
    let pages = [
        "blog/a.md",
        "docs/a.md",
        "docs/inner/a.md",
        "i18n/fr/docusaurus-plugin-content-docs/current/inner/a.md",
        "src/pages/a.md",
        "versioned_docs/version-1/inner/a.md",
    ];
    let cases: [(&str, &[usize]); 8] = [
        ("docs: { versions: { current: { path: 'next' } } }, blog: {}", &[0, 1, 2, 3, 4, 5]),
        ("docs: { versions: { a: {} }, exclude: [\n'[x]', \"inner/**\",\n] }, blog: false", &[1, 4]),
        ("docs: /** @type {Options} */ ({ include: ['*.{md,mdx}'] }), pages: { exclude: ['a.md'] }", &[0, 1]),
        ("docs: false, pages: false", &[0]),
        ("docs: { includeCurrentVersion: false }, blog: { path: 'news' }", &[4, 5]),
        ("docs: { onlyIncludeVersions: ['current'] }", &[0, 1, 2, 3, 4]),
        ("docs: false, plugins: [['@docusaurus/plugin-content-docs', { exclude: ['inner'] }]]", &[0, 1, 4]),
        ("docs: false, plugins: [['@docusaurus/plugin-content-docs', { path: 'api' }]]", &[0, 4]),
    ];
    for (settings, built) in cases {
        let set_up = [("docusaurus.config.js", settings), ("versions.json", r#"["1"]"#)];
        let public = sort(&[&pages.map(|path| (path, PAGE))[..], &set_up].concat()).0;
        assert_eq!(public, built.iter().map(|&index| pages[index]).collect::<Vec<_>>(), "{settings}");
    }
}
