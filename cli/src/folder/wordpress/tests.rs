use page_source::{Address, Page};

use super::*;
use crate::folder::{SiteFolder, Visibility, policy_file};

const CHANNEL: &str = r#"<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
  xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>Beds &amp;amp; Borders</title><link>https://example.com/blog</link><language>fr-FR</language>
<pubDate>Tue, 05 Mar 2024 10:00:00 +0000</pubDate><wp:wxr_version>1.2</wp:wxr_version>
<wp:author><wp:author_login>head</wp:author_login><wp:author_email>head@example.com</wp:author_email>
<wp:author_display_name>Head Gardener</wp:author_display_name></wp:author>
<wp:author><wp:author_login>help</wp:author_login><wp:author_display_name>help@example.com</wp:author_display_name></wp:author>
"#;

/// A published post, unless `first` says otherwise.
pub fn item(id: u32, first: &str, content: &str) -> String {
    let content = content.replace("]]>", "]]]]><![CDATA[>");
    format!(
        "<item>{first}<title>Post</title><link>https://example.com/blog/post-{id}/</link><guid>{id}</guid>\
        <content:encoded><![CDATA[{content}]]></content:encoded><wp:post_id>{id}</wp:post_id>\
        <wp:post_name>post-{id}</wp:post_name><wp:status>publish</wp:status><wp:post_type>post</wp:post_type></item>\n"
    )
}

pub fn meta(key: &str, value: &str) -> String {
    format!(
        "<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value><![CDATA[{value}]]></wp:meta_value></wp:postmeta>"
    )
}

pub fn export(items: &str) -> String {
    format!("{CHANNEL}{items}</channel></rss>\n")
}

pub fn in_file<T>(contents: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("site.xml"), contents).unwrap();
    read(&folder.path().join("site.xml"))
}

fn read(contents: impl AsRef<[u8]>) -> SiteFolder {
    in_file(contents, |file| SiteFolder::at(file).unwrap())
}

fn texts(folder: &SiteFolder) -> Vec<String> {
    folder.pages().map(|(file, _)| file.text().unwrap()).collect()
}

fn faults(folder: &SiteFolder) -> Vec<String> {
    folder.faults().map(ToString::to_string).collect()
}

fn body_among(others: &str, content: &str) -> String {
    let text = texts(&read(export(&(item(1, "", content) + others)))).remove(0);
    Page::parse(&text).unwrap().body().trim_end().to_owned()
}

fn assert_bodies(cases: &[(&str, &str)]) {
    let bodies: Vec<_> = cases.iter().map(|(content, _)| body_among("", content)).collect();
    let wrong: Vec<_> = cases.iter().zip(&bodies).filter(|((_, markdown), body)| markdown != body).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn visibility(first: &str) -> Visibility {
    read(export(&item(1, first, ""))).pages().next().unwrap().1
}

fn full_post() -> String {
    let fields = [
        "<title>L&#8217;&eacute;t&eacute;: &lt;em&gt;R&amp;amp;D&lt;/em&gt;</title><dc:creator>head</dc:creator>",
        "<excerpt:encoded><![CDATA[<p>In\nshort.</p>]]></excerpt:encoded>",
        "<wp:post_date>2020-03-04 00:30:00</wp:post_date><wp:post_date_gmt>2020-03-03 23:30:00</wp:post_date_gmt>",
        r#"<category domain="category">Beds &amp;amp; soil</category><category domain="post_tag">no</category>"#,
        r#"<category domain="tag">no</category><category domain="workflow">Checked</category>"#,
        r#"<category domain="author">head@example.com</category><wp:post_password></wp:post_password>"#,
        "<wp:comment><wp:comment_author_email>reader@example.com</wp:comment_author_email>",
        "<wp:comment_content>A comment</wp:comment_content></wp:comment>",
        &meta("_wp_old_slug", "older"),
        &meta("notes", "For colleagues"),
    ];
    item(7, &fields.concat(), "Première ligne.\n\nData ends with ]]> here.")
}

#[test]
fn a_post_has_its_url_terms_and_date_and_no_comment_or_address() {
    let folder = read(export(&(full_post() + &item(8, "<dc:creator>help</dc:creator>", "Second."))));
    let first = r#"---
title: "L’été: R&D"
description: In short.
date: 2020-03-04T00:30:00+01:00
author: Head Gardener
categories: ["Beds & soil"]
tags: ["no"]
terms: {"workflow":["Checked"]}
url: "/post-7/"
aliases: ["/older/"]
---
Première ligne.

Data ends with \]\]> here.
"#;
    assert_eq!(texts(&folder), [first, "---\ntitle: Post\nurl: \"/post-8/\"\n---\nSecond.\n"]);
    let Site { title, url, locales, .. } = &folder.policy.site;
    assert_eq!((title.as_str(), url.as_deref()), ("Beds & Borders", Some("https://example.com/blog")));
    assert_eq!((locales[0].as_str(), folder.exported_at), ("fr", "2024-03-05T10:00:00Z".parse().ok()));
}

#[test]
fn only_what_an_anonymous_visitor_can_read_is_live() {
    let statuses = ["draft", "pending", "future", "private", "trash", "inherit", "pitch", ""];
    let others = [
        "<wp:post_password>sesame</wp:post_password>".to_owned(),
        "<wp:post_password><![CDATA[ ]]></wp:post_password>".to_owned(),
        "<wp:post_date>2999-01-01 00:00:00</wp:post_date>".to_owned(),
        meta("_members_access_role", "subscriber"),
        meta("_jetpack_newsletter_access", "paid_subscribers"),
        meta("s2member_ccaps_req", r#"a:1:{i:0;s:3:"pro";}"#),
        meta("um_content_restriction", r#"a:1:{s:26:"_um_custom_access_settings";b:1;}"#),
    ];
    for first in statuses.map(|status| format!("<wp:status>{status}</wp:status>")).iter().chain(&others) {
        assert!(!visibility(first).is_live(), "{first}");
    }
    assert!(!texts(&read(export(&item(1, &others[0], ""))))[0].contains("sesame"));
    for first in [
        "<wp:post_parent>2</wp:post_parent><wp:post_password>\n  </wp:post_password>".to_owned(),
        meta("_jetpack_newsletter_access", "everybody") + &meta("rcp_user_level", "All"),
        meta("_yoast_wpseo_meta-robots-noindex", "2"),
    ] {
        assert_eq!(visibility(&first), Visibility::Public, "{first}");
    }
}

#[test]
fn a_noindex_post_is_hidden_from_public_search() {
    for (key, value) in [
        ("_yoast_wpseo_meta-robots-noindex", "1"),
        ("rank_math_robots", r#"a:1:{i:0;s:7:"noindex";}"#),
        ("_seopress_robots_index", "yes"),
        ("_aioseop_noindex", "on"),
    ] {
        assert!(matches!(visibility(&meta(key, value)), Visibility::Unlisted(_)), "{key}");
    }
}

#[test]
fn what_is_left_out_is_reported() {
    let kinds = ["attachment", "attachment", "shop_order"].map(|kind| format!("<wp:post_type>{kind}</wp:post_type>"));
    let items = kinds.map(|kind| item(2, &kind, "Other.")).concat() + &item(1, "", "[box]Boxed.[/box]");
    let read = |unwrapped: &[String]| in_file(export(&items), |file| Export::read(file, None, unwrapped).unwrap());
    let Export { source, omissions, .. } = read(&[]);
    assert_eq!(source.files.len(), 1);
    assert!(omissions[0].ends_with("2 attachment, 1 shop_order"), "{omissions:?}");
    assert!(omissions[1].contains("within box, in 1 page such as posts/post-1-wp1-"), "{omissions:?}");
    assert!(read(&["bo*".to_owned()]).source.files[0].text().unwrap().ends_with("\nBoxed.\n"));
}

#[test]
fn the_classic_editors_line_ends_are_paragraphs_and_breaks() {
    assert_bodies(&[
        ("One\r\ntwo\r\n \r\n<em>Three</em>\n<b>four</b>", "One  \ntwo\n\n*Three*  \n**four**"),
        (
            "<h2 id=\"a\">A</h2>\nText<br />\nmore\n<ul>\n<li>b</li>\n<li>c</li>\n</ul>",
            "## A {#a}\n\nText  \nmore\n\n- b\n- c",
        ),
        ("Run:\n<pre>a\n\n  b &lt; c</pre>\nDone<!--more-->\n\nEnd", "Run:\n\n```\na\n\n  b < c\n```\n\nDone\n\nEnd"),
        ("<a\nhref=\"/a\">Link</a> 1 < 2", "[Link](/a) 1 < 2"),
        ("<blockquote>One\n\nTwo</blockquote>", "> One\n> \n> Two"),
    ]);
}

#[test]
fn html_keeps_its_meaning_and_text_stays_text() {
    assert_bodies(&[
        ("<table><tr><td>a</td><td>b</td></tr></table>", "| | |\n| - | - |\n| a | b |"),
        (
            "<table><tr><th colspan=2>a</th></tr><tr><th>b</th><td>c<br>d|e</td></tr></table>",
            "| a | |\n| - | - |\n| b | c d&#124;e |",
        ),
        ("<table><thead><tr><th>a</th></tr></thead><tr><td>b</td></tr></table>", "| a |\n| - |\n| b |"),
        ("<del>9</del> 10<sup>2</sup>", "<del>9</del> 10<sup>2</sup>"),
        ("<video><source src=\"https://example.com/a.mp4\"></video>", "<https://example.com/a.mp4>"),
        ("A<script>run()</script><!-- a note --> &lt;b&gt; *b*", r"A \<b> \*b\*"),
        ("{{ site.key }} {% raw %} <code>{{ a }}</code>", r"{\{ site.key }} {\% raw %} `{{ a }}`"),
    ]);
}

#[test]
fn shortcodes_give_what_every_visitor_sees() {
    assert_bodies(&[
        ("[caption id=\"a\"]<img src=\"/a.jpg\" alt=\"A\"> Leeks[/caption]After", "![A](/a.jpg) Leeks\n\nAfter"),
        ("[caption caption=\"Old leeks\"]<img src=\"/a.jpg\">[/caption]", "Old leeks\n\n![](/a.jpg)"),
        ("[gallery][contact-form to=\"head@example.com\"]Text", "Text"),
        ("[embed]https://example.com/v[/embed]", "<https://example.com/v>"),
        ("[video mp4=\"https://example.com/a.mp4\"][/video]", "<https://example.com/a.mp4>"),
        ("[code lang=\"c\"]\na[i] < b;\n\nc\n[/code]", "```c\na[i] < b;\n\nc\n```"),
        ("[vc_row][vc_column_text]A[/vc_column_text][vc_column_text]B[/vc_column_text][/vc_row]", "A\n\nB"),
        ("Free [members level=2]paid [b]text[/b][/members]again", "Free again"),
        ("[et_pb_text disabled=\"on\"]Hidden[/et_pb_text]Shown", "Shown"),
        ("Free [paywall] paid", "Free"),
        ("A [club a=1]one [club]two[/club] three [club /][/club]B [club]four[/club]C", "A B C"),
        ("A [club][club][club]one[/club] two[/club]B", "A B"),
        ("[sic] a[i] [1] [[gallery]] [é", r"\[sic\] a\[i\] \[1\] \[gallery\] \[é"),
    ]);
}

#[test]
fn brackets_in_prose_and_code_stay() {
    assert_bodies(&[
        ("See [Smith p=0.05] and [0 x=1].", r"See \[Smith p=0.05\] and \[0 x=1\]."),
        ("The [video] was good", r"The \[video\] was good"),
        (
            "<pre>arr[mask idx=2]\n[Service Name=\"a\"]</pre>[form to=\"a\"]",
            "```\narr[mask idx=2]\n[Service Name=\"a\"]\n```",
        ),
        ("<code>[video]</code> <CODE>[[audio]]</CODE>", "`[video]` `[audio]`"),
    ]);
}

#[test]
fn each_shortcode_and_element_that_is_dropped_is_reported() {
    let content = "A [form id=2] b [mail to=head@example.com]\n[gallery]\n[map zoom=2]\n<p hidden>Note</p>";
    let Export { source, omissions, .. } =
        in_file(export(&item(1, "", content)), |file| Export::read(file, None, &[]).unwrap());
    assert!(source.files[0].text().unwrap().ends_with("---\nA\n\nb\n"));
    let names = ["a hidden <p>", "[form]", "[gallery]", "[mail]", "[map]"];
    assert!(names.iter().all(|name| omissions.iter().any(|it| it.contains(name))), "{omissions:?}");
    assert_eq!(omissions.len(), names.len(), "--unwrap would take none of them in");
}

#[test]
fn hidden_elements_stay_out() {
    assert_bodies(&[
        ("One &lt;b&gt;<br>two\n\nThree<p hidden>A <b>note</b></p>", "One \\<b>  \ntwo\n\nThree"),
        ("A<span style='color:red; DISPLAY : none !important'>one\n\ntwo</span>B", "AB"),
        ("<table><tr hidden><td>a</td></tr><tr><th>b</th></tr></table>", "| b |\n| - |"),
        ("<pre>a<i style=visibility:hidden>b</i> &amp;amp; c</pre>", "```\na &amp; c\n```"),
        ("<p hidden=until-found>A</p><p aria-hidden=true style=display:block>B</p>", "A\n\nB"),
    ]);
    assert_eq!(plain_text("A<b hidden>note</b>"), "A");
}

#[test]
fn blocks_give_what_every_visitor_sees() {
    let block = |opener: &str, html: &str| format!("<!-- wp:{opener} -->\n{html}\n<!-- /wp:any -->\n\n");
    let [free, paid] = ["<p>Free\ntext</p>", "<p>Paid</p>"].map(|html| block("paragraph", html));
    for rest in [
        block("premium-content/container", &(paid.clone() + "<p>Paid</p>")),
        block(r#"group {"metadata":{"blockVisibility":false}}"#, &paid),
        block(r#"group {"editorskit":{"loggedin":true,"loggedout":false}}"#, &paid),
        block(r#"group {"editorskit":{"logic":"is_user_logged_in()"}}"#, &paid),
        block(r#"group {"blockOpts":{"state":"in"}}"#, &paid),
        format!("<!-- wp:latest-posts /--><!-- wp:jetpack/paywall /-->{paid}"),
    ] {
        assert_eq!(body_among("", &format!("{free}{rest}")), "Free text", "{rest}");
    }

    let used = |id| format!(r#"<!-- wp:block {{"ref":{id}}} /-->"#);
    let pattern = "<wp:post_type>wp_block</wp:post_type>";
    let patterns =
        item(2, pattern, &(free + &used(2))) + &item(3, &format!("{pattern}<wp:status>draft</wp:status>"), &paid);
    assert_eq!(body_among(&patterns, &[2, 3, 4].map(used).concat()), "Free text");

    let notes = meta("footnotes", r#"[{"id":"a","content":"Cited"},{"id":"b","content":"Paid"}]"#);
    let post = item(1, &notes, &block("paragraph", r#"<p>A<sup data-fn="a">1</sup></p>"#));
    assert!(texts(&read(export(&post)))[0].ends_with("\nA<sup>1</sup>\n\n1. Cited\n"));
}

#[test]
fn a_post_goes_where_the_sites_policy_has_a_place_for_it() {
    let place = |site: &str, folder: &str, first: &str| {
        let policy = format!("[site]\n{site}\n[types.posts]\nfolder = '{folder}'\nextensions = ['md']");
        let policy = policy_file::parse(&policy, "policy").unwrap();
        let post = item(1, &format!("{first}<wp:post_date>2020-03-04 10:00:00</wp:post_date>"), "");
        let file =
            in_file(export(&post), |file| Export::read(file, Some(&policy), &[])).unwrap().source.files.remove(0);
        let address = Address::of(&policy, &file.path, &Page::parse(&file.text().unwrap()).unwrap()).unwrap();
        format!("{} {}", file.path, address.url)
    };
    assert_eq!(place("generator = 'zola'", "content/news", ""), "content/news/post-1-wp1-6b86.md /blog/post-1/");
    assert_eq!(place("generator = 'jekyll'", "_posts", ""), "_posts/2020-03-04-post-1-wp1-6b86.md /blog/post-1/");
    assert_eq!(place("url = 'https://example.org/blog/'", "", ""), "post-1-wp1-6b86.md /post-1/");
    assert_eq!(place("", "", "<link>https://example.com/?p=1</link>"), "post-1-wp1-6b86.md /?p=1");
    assert_eq!(place("", "", "<wp:post_name>../%c3%a9t%C3%A9</wp:post_name>"), "été-wp1-6b86.md /blog/post-1/");
}

#[test]
fn an_export_reads_the_same_however_it_was_saved() {
    let clean = export(&full_post());
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts_as_saved = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\n<br />\n<b>Warning</b>: a plugin printed this\n{clean}"),
        clean.replace("wp:", "ns1:").replace("xmlns:wp", "xmlns:ns1").replace("export/1.2", "export/1.0"),
        clean.replace("<![CDATA[<p>In\nshort.</p>]]>", "<p>In\nshort.</p>"),
    ];
    for (index, saved) in texts_as_saved.map(String::into_bytes).into_iter().chain([utf16]).enumerate() {
        let folder = read(saved);
        assert_eq!((texts(&folder), faults(&folder)), (texts(&read(&clean)), Vec::new()), "{index}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_gives_only_whole_posts_and_says_so() {
    let whole = export(
        &(item(1, "", "Open.")
            + &item(2, "", "Closed.").replace("</item>", "<wp:post_password>a</wp:post_password></item>")),
    );
    let first_end = whole.find("</item>").unwrap() + "</item>".len();
    for end in (first_end..whole.trim_end().len()).step_by(7) {
        let folder = read(&whole[..end]);
        assert_eq!(folder.pages().filter(|(_, visibility)| visibility.is_live()).count(), 1, "{end}");
        assert_eq!(faults(&folder).len(), 1, "{end}");
    }
}

#[test]
fn a_bad_post_is_named_with_its_line_and_the_rest_go_on() {
    let doubling = |id: u32| format!(r#"<!-- wp:block {{"ref":{}}} /-->"#, id + 1).repeat(9) + &" ".repeat(9_000);
    let patterns: String =
        (10..20).map(|id| item(id, "<wp:post_type>wp_block</wp:post_type>", &doubling(id))).collect();
    let posts = [item(1, "", &"<div>".repeat(300)), item(2, "", "Good."), item(2, "", ""), item(3, "", &doubling(9))];
    let folder = read(export(&(posts.concat() + &patterns + "<item></title>")));
    assert_eq!(folder.pages().count(), 1);
    let starts = [
        "site.xml:10: “Post”: its HTML is nested",
        "site.xml:12: “Post”: the post at line 11 has the same id",
        "site.xml:13: “Post”: a post's HTML can be 8 MiB",
        "site.xml:24: invalid XML: expected `</item>`",
    ];
    let faults = faults(&folder);
    assert!(
        faults.len() == 4 && faults.iter().zip(starts).all(|(fault, start)| fault.starts_with(start)),
        "{faults:#?}"
    );

    let feed = "<rss><channel><item><title>A feed</title></item></channel></rss>";
    assert!(
        in_file(feed, |file| SiteFolder::at(file).err().unwrap().to_string()).contains("is not a WordPress export")
    );
}
