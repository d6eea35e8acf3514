//! The page where a person decides a request.

use serde_json::{Value, json};
use shared::{
    access::{Channel, Permission, Role},
    command::{LinkChange, LinkFate, Operation, PageChange, Span},
};

use super::world::*;

/// An agent asks to publish. Returns its token and the link that it is given.
fn request(world: &World) -> (String, String) {
    let token = world.connect(OWNER, "/mcp").access;
    let result = world.tool(&token, "publish_content").json();
    (token, result["result"]["structuredContent"]["confirm_url"].as_str().unwrap().to_owned())
}

fn change(text: &str) -> PageChange {
    let text = || text.to_owned();
    PageChange {
        id: "page".parse().unwrap(),
        path: "page.md".parse().unwrap(),
        title: text(),
        url: text(),
        effect: text(),
        authors: vec![text()],
        code: vec![text()],
        warnings: vec![text()],
        links: vec![LinkChange { fate: LinkFate::New, is_image: false, words: text(), target: text(), host: None }],
        html: vec![text()],
        version: Some(2),
        preview: None,
        diff: vec![Span::Folded(3), Span::Same(text()), Span::Removed(text()), Span::Added(text())],
    }
}

#[test]
fn an_answer_is_a_grant_that_decides_that_request_as_it_was_shown() {
    let world = World::new();
    let (_, link) = request(&world);
    let mut browser = world.browser(&world.member(Role::Publisher));
    let page = browser.open(&link).expect(200);
    assert!(page.text().contains(&format!("{OWNER} through Test agent")));
    assert!(page.header("content-security-policy").contains("form-action 'self'"));

    for (decision, allow, heading) in [("deny", false, "Declined"), ("allow", true, "Done")] {
        assert_eq!(browser.allow(&page, &[("decision", decision), ("note", "Thanks ")]).texts("h1"), [heading]);
        let (grant, arguments) = world.tenant.take_calls().pop().unwrap();
        assert!(link.ends_with(grant.decides.unwrap().as_str()));
        assert_eq!((grant.permission, grant.caller.channel), (Permission::ContentPublish, Channel::Browser));
        let expected = json!({"allow": allow, "shown": "0 changes", "note": "Thanks"});
        assert_eq!(serde_json::from_str::<Value>(&arguments).unwrap(), expected);
    }
}

#[test]
fn no_bearer_token_stands_in_for_a_person() {
    let world = World::new();
    let (agent, link) = request(&world);
    let form_token = world.browser(OWNER).open(&link).attributes("[name=form_token]", "value").remove(0);
    for token in [agent, world.login(OWNER), world.deploy_token("default", "ci", true)] {
        world.tenant.take_calls();
        assert!(world.call("GET", &link).bearer(&token).send().header("location").starts_with(ISSUER));
        let form = [("operation", "publish_content"), ("decision", "allow"), ("form_token", &form_token)];
        world.call("POST", &link).bearer(&token).form(&form).expect(401);
        assert_eq!(world.tenant.take_operations(), []);
    }
}

#[test]
fn the_role_is_checked_when_the_answer_arrives() {
    let world = World::new();
    let ((_, link), email) = (request(&world), world.member(Role::Publisher));
    let mut browser = world.browser(&email);
    let page = browser.open(&link);
    world.set_role("default", &email, Some(Role::Editor));
    world.tenant.take_calls();
    browser.allow(&page, &[]).expect(403);
    assert_eq!(world.tenant.take_operations(), [Operation::RecordRefusal]);
    assert!(!browser.open(&link).expect(200).has("[name=decision]"));
}

#[test]
fn a_conflict_shows_the_fresh_difference_to_be_confirmed_anew() {
    let world = World::new();
    let ((_, link), mut browser) = (request(&world), world.browser(OWNER));
    let page = browser.open(&link);
    world.tenant.state().changes = vec![change("newer")];
    let conflict = json!({"code": "CONFLICT", "message": "the live page changed"});
    world.tenant.state().scripted = Some((Operation::PublishContent, 409, conflict.to_string()));
    let fresh = browser.allow(&page, &[]).expect(409);
    assert!(fresh.texts("[role=alert]")[0].contains("The live page changed."));
    assert_eq!(
        (fresh.texts("ins"), fresh.attributes("[name=shown]", "value")),
        (vec!["newer".into()], vec!["1 changes".into()])
    );
}

#[test]
fn content_stays_text_and_invisible_characters_are_named() {
    let world = World::new();
    world.tenant.state().changes = vec![change("<script>a\u{202e}b\u{200b}\u{e0041}\r\né")];
    let page = world.browser(OWNER).open(&request(&world).1);
    assert!(!page.has("script") && !page.0.body.contains(['\u{202e}', '\u{200b}', '\u{e0041}']));
    assert_eq!(page.texts("ins, del"), ["<script>aU+202EbU+200BU+E0041\né"; 2]);
    assert_eq!(page.texts("mark").len(), 12 * 3, "each of the twelve places shows all three");
    assert!(page.texts(".tag.danger").contains(&"3 invisible characters".to_owned()));
    assert_eq!(page.texts(".fold"), ["3 unchanged lines"]);
}

#[test]
fn only_an_owner_sees_a_request_about_the_site_itself() {
    let world = World::new();
    let invitation = json!({"email": "new@example.com", "role": "viewer"});
    let outcome = world.admin(&world.login(OWNER), "/sites/default/members", invitation).json();
    world.browser(&world.member(Role::Publisher)).open(outcome["confirm_url"].as_str().unwrap()).expect(403);
}

#[test]
fn only_an_owner_decides_an_import_since_only_an_owner_is_shown_it() {
    let world = World::new();
    let (_, link) = request(&world);
    for (email, status) in [(&*world.member(Role::Publisher), 403), (OWNER, 200)] {
        let mut browser = world.browser(email);
        let page = browser.open(&link);
        world.tenant.take_calls();
        browser.allow(&page, &[("operation", "publish_import"), ("decision", "deny")]).expect(status);
        assert_eq!(world.tenant.take_operations().contains(&Operation::PublishImport), status == 200);
    }
}

#[test]
fn changed_white_space_is_shown_and_raises_no_alarm() {
    let world = World::new();
    let diff = [" \t", "\u{a0}", "\r", "\n"].map(|text| Span::Added(text.to_owned())).to_vec();
    world.tenant.state().changes = vec![PageChange { diff, code: Vec::new(), ..change("a") }];
    let page = world.browser(OWNER).open(&request(&world).1);
    assert_eq!(page.texts("ins"), ["·→", "[U+00A0]", "[U+000D]", "¶\n"]);
    assert!(!page.has(".tag.danger"));
}

#[test]
fn a_page_whose_text_is_left_out_keeps_its_counts_and_flags() {
    let world = World::new();
    let link = |fate, target: &str| LinkChange { fate, target: target.to_owned(), ..change("a").links.remove(0) };
    let links = vec![
        link(LinkFate::Retargeted, "MAILTO:a@b.example"),
        link(LinkFate::Retargeted, "/b/"),
        link(LinkFate::New, "tel:1"),
    ];
    let diff = vec![Span::LeftOut(shared::command::Extent { added_words: 7, removed_words: 2, invisible: 1 })];
    world.tenant.state().changes =
        vec![PageChange { diff, links, code: Vec::new(), html: Vec::new(), warnings: Vec::new(), ..change("a") }];
    let page = world.browser(OWNER).open(&request(&world).1);
    assert_eq!(
        page.texts("p.meta .tag")[1..],
        ["1 invisible character", "2 new outside links", "2 changed links", "1 page not shown"]
    );
    assert_eq!(page.texts(".count"), ["+7 −2 words"]);
}

#[test]
fn a_person_is_not_told_to_call_a_tool() {
    let world = World::new();
    let (_, link) = request(&world);
    let advice = "It is off the site. To stop a release, use cancel_request.";
    for (status, answer) in
        [(200, json!({"status": "done", "message": advice})), (403, json!({"code": "FORBIDDEN", "message": advice}))]
    {
        world.tenant.state().scripted = Some((Operation::PublishContent, status, answer.to_string()));
        let mut browser = world.browser(OWNER);
        let page = browser.open(&link);
        assert_eq!(browser.allow(&page, &[]).expect(status).texts(".lead"), ["It is off the site."]);
    }
}

#[test]
fn only_a_change_of_access_can_change_access() {
    let world = World::new();
    let (_, link) = request(&world);
    let access = json!({"grant_role": {"email": "new@example.com", "role": "owner"}});
    let outcome = json!({"status": "done", "message": "", "access": access});
    world.tenant.state().scripted = Some((Operation::PublishContent, 200, outcome.to_string()));
    world.browser(OWNER).allow_all(&link).expect(200);
    assert_eq!(world.database.count("members"), 1);
}
