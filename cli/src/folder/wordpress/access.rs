//! Whether an anonymous visitor can read a post, and whether the site keeps it from search.

use page_source::as_flag;

use super::records::Element;

/// Membership plugins' custom fields, each with the values that restrict nothing.
const RESTRICTIONS: [(&str, &[&str]); 8] = [
    ("_jetpack_newsletter_access", &["everybody"]),
    ("_members_access_role", &[]),
    ("_wpmem_block", &["0"]),
    ("s2member_ccaps_req", &["a:0:{}"]),
    // Restrict Content.
    ("_is_paid", &["0"]),
    ("rcp_access_level", &["0", "none"]),
    ("rcp_subscription_level", &["all"]),
    ("rcp_user_level", &["all", "none", r#"a:1:{i:0;s:3:"all";}"#]),
];

/// The post's status, unless anyone can read it. As in WordPress, its parent's does not count.
pub fn why_closed(post: &Element) -> Option<&str> {
    // A password can be spaces. WordPress writes nothing around one.
    let has_password = post.all("wp:post_password").any(|it| !it.text.is_empty() && !is_indentation(&it.text));
    match post.get("wp:status") {
        "" => Some("draft"),
        "publish" if has_password => Some("protected"),
        "publish" => post.meta().any(restricts).then_some("restricted"),
        other => Some(other),
    }
}

fn is_indentation(text: &str) -> bool {
    text.contains('\n') && text.trim().is_empty()
}

fn restricts((key, value): (&str, &str)) -> bool {
    if key == "um_content_restriction" {
        // Ultimate Member's switch, as PHP serializes a yes.
        return ["b:1", "i:1", r#"s:1:"1""#].iter().any(|on| value.contains(&format!("_access_settings\";{on}")));
    }
    let is_open = |open: &[&str]| value.is_empty() || open.iter().any(|it| it.eq_ignore_ascii_case(value));
    RESTRICTIONS.iter().any(|(known, open)| *known == key && !is_open(open))
}

/// Yoast, Genesis, Jetpack and All in One SEO have `noindex` in their keys. Yoast's 2 means "index".
pub fn is_noindex(post: &Element) -> bool {
    post.meta().any(|(key, value)| match key {
        "rank_math_robots" => value.contains("noindex"),
        _ => (key.ends_with("noindex") || key == "_seopress_robots_index") && as_flag(&value.into()) == Some(true),
    })
}
