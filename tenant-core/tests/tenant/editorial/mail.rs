//! An issue as a mail.

use serde_json::{Value, json};
use shared::refusal::Code;

use super::Desk;
use crate::support::says;

fn preview(desk: &Desk) -> Value {
    desk.call("preview_campaign", json!({"issue": "ISSUE-001"}))
}

#[test]
fn the_live_version_is_rendered_with_a_link_to_unsubscribe_and_no_call() {
    let body = "Plant *now*,\r\nsay [we](/about/).<!-- secret -->\r\n\r\n1. Dig\r\n   - deep\r\n2. Wait\r\n\r\n![Bulb](bulb.png)";
    let desk = Desk::with_issue("Garlic & co", body);
    desk.replace("editor", "ISSUE-001", "Dig", "Unfinished").unwrap();
    let mail = preview(&desk);
    assert_eq!(mail["subject"], "Garlic & co");
    assert_eq!(
        mail["text"],
        "Garlic & co\n\nPlant now, say we <https://letter.example.com/about/>.\n\n1. Dig\n  - deep\n2. Wait\n\n\
         Bulb <https://letter.example.com/issues/issue-001/bulb.png>\n\n-- \nhttps://letter.example.com/issues/issue-001/\n\
         You get this because you subscribed to Field Notes.\nUnsubscribe: [[UNSUB_LINK_EN]]\n"
    );
    let links =
        ["<a href=\"https://letter.example.com/about/\">we</a>", "<a href=\"[[UNSUB_LINK_EN]]\">Unsubscribe</a>"];
    says(mail["html"].as_str().unwrap(), &[links[0], links[1], "<em>now</em>", "!secret", "!Unfinished"]);
    assert!(desk.calls().is_empty());
}

#[test]
fn footnotes_tasks_and_heading_ids_read_as_they_do_on_the_site() {
    let mail =
        preview(&Desk::with_issue("Garlic", "## Soil {#soil onclick=run}\n\nDig.[^1]\n\n- [x] Done\n\n[^1]: Deep"));
    says(mail["text"].as_str().unwrap(), &["Soil\n\nDig.[1]\n\n- ☑ Done\n\n[1] Deep\n"]);
    says(&mail["html"], &["<h2>Soil</h2>", "Dig.[1]", "<p>Deep</p>", "!onclick", "!<input"]);
}

#[test]
fn a_link_to_a_file_leads_to_its_page() {
    let desk = Desk::with_issue("Garlic", "See [us](../about.md#how).");
    desk.import(&[("about.md", "# How")]);
    says(&preview(&desk)["text"], &["us <https://letter.example.com/about/#how>"]);
}

#[test]
fn an_issues_words_stay_text_to_mail_clients_and_to_mailjet() {
    let body = "<img src=x onerror=run()>\n\n[[[data:name]]] \\[*[*EMAIL_TO]] `{{var:a}}` {% if %} <b>b</b>\n\n\
        [a](javascript:run()) [b](https://example.com/?to=[[EMAIL_TO]]&b={{mj:contact.email}} '[[EMAIL_TO]]')";
    let mail = preview(&Desk::with_issue("\"<i>Hi</i>\\r\\nBcc: [[EMAIL_TO]]\"", body));
    assert_eq!(mail["subject"], "<i>Hi</i> Bcc: [\u{2060}[EMAIL_TO]]");
    for part in ["html", "text"] {
        says(mail[part].as_str().unwrap().replace("[[UNSUB_LINK_EN]]", ""), &["![[", "!{{", "!{%", "!javascript:"]);
    }
    says(mail["html"].as_str().unwrap(), &["!<img", "!<b>", "!<i>"]);
}

#[test]
fn a_long_mail_comes_in_parts_and_one_that_clients_would_cut_is_refused() {
    let desk = Desk::with_issue("Long", &"A line of text.\n\n".repeat(4_000));
    let (mut text, mut html, mut cursor) = (String::new(), String::new(), None);
    loop {
        let part = desk.call("preview_campaign", json!({"issue": "ISSUE-001", "cursor": cursor}));
        text += part["text"].as_str().unwrap();
        html += part["html"].as_str().unwrap();
        cursor = part.get("next_cursor").cloned();
        if cursor.is_none() {
            break;
        }
    }
    assert_eq!([&text, &html].map(|part| part.matches("A line of text.").count()), [4_000; 2]);
    assert!(text.ends_with("]]\n") && html.starts_with("<!doctype"));
    let desk = Desk::with_issue("Longer", &"A line of text.\n\n".repeat(5_000));
    says(desk.refused(Code::Conflict, "preview_campaign", json!({"issue": "ISSUE-001"})), &["cut one off"]);
}
