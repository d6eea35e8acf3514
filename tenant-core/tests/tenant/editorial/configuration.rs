//! What a site must set up, and whose secrets it gets.

use serde_json::json;
use shared::{
    policy::{Allow, Consent, Newsletter, Policy},
    refusal::Code,
};

use super::{Desk, SECRET, policy};
use crate::support::{World, says};

fn channel(policy: &mut Policy) -> &mut Newsletter {
    policy.newsletter.as_mut().unwrap()
}

fn look_up(world: &World) -> Code {
    world.ask("publisher", "get_subscription", json!({"list": "weekly", "email": "a@example.org"})).unwrap_err().code
}

#[test]
fn the_tools_are_offered_only_where_the_policy_enables_them() {
    let tools =
        ["accept_records", "generate_issue", "check_topic", "get_mailing_lists", "schedule_campaign", "abort_campaign"];
    let blog = World::with(&[]);
    says(blog.call("describe_site", json!({})), &tools);
    blog.refused(Code::Forbidden, "generate_issue", json!({"topic": "TOPIC-001"}));
    let desk = Desk::new();
    assert_eq!(desk.call("describe_site", json!({}))["disabled"], json!([]));
    desk.change_policy(|policy| (policy.actions.send, policy.actions.contacts) = (Consent::Off, Consent::Off));
    let disabled = json!(["subscribe_contact", "unsubscribe_contact", "schedule_campaign"]);
    assert_eq!(desk.call("describe_site", json!({}))["disabled"], disabled);
    says(desk.call("get_schema", json!({})), &["TOPIC", "!letter@example.com", "!weekly\""]);
}

#[test]
fn a_missing_channel_list_or_provider_has_its_own_code() {
    assert_eq!(look_up(&World::with(&[])), Code::EmailChannelNotConfigured);
    let desk = Desk::new();
    desk.change_policy(|policy| channel(policy).lists.clear());
    assert_eq!(look_up(&desk), Code::EmailTargetNotConfigured);
    let at = |url: &str| json!({"mailjet": {"api_key": "a", "secret_key": "private-half", "url": url}}).to_string();
    for (secret, code) in [
        ("{}", Code::EmailProviderNotConfigured),
        ("private-half", Code::EmailProviderInvalid),
        (r#"{"mailjet": {"api_key": "private-half"}}"#, Code::EmailProviderInvalid),
        (&at("https://mailjet.example.com"), Code::EmailProviderInvalid),
        (&at("http://127.0.0.1:9000"), Code::EmailProviderInvalid),
    ] {
        let desk = Desk::with_secret("PROVIDERS_TEAS", secret);
        assert_eq!(look_up(&desk), code, "{secret}");
        says(desk.call("get_mailing_lists", json!({})), &["weekly", "unknown", &code.to_string(), "!private-half"]);
        assert!(desk.calls().is_empty());
    }
}

#[test]
fn a_tenant_cannot_use_anothers_secret() {
    for name in ["PROVIDERS_COFFEES", "PROVIDERS_DEFAULT", "PROVIDERS"] {
        assert_eq!(look_up(&Desk::with_secret(name, SECRET)), Code::EmailProviderNotConfigured);
    }
}

#[test]
fn a_policy_that_could_not_work_is_refused_with_its_cause() {
    type Change = fn(&mut Policy);
    fn issue(policy: &mut Policy) -> &mut shared::policy::ContentType {
        policy.types.get_mut("issue").unwrap()
    }
    let cases: [(Change, &str); 10] = [
        (|policy| channel(policy).sender_email.clear(), "EMAIL_CHANNEL_INVALID: newsletter: `sender_email`"),
        (|policy| channel(policy).sender_name.push('\n'), "EMAIL_CHANNEL_INVALID: newsletter: `sender_name`"),
        (|policy| channel(policy).locale = "en".to_owned(), "EMAIL_CHANNEL_INVALID: newsletter: `locale`"),
        (|policy| policy.site.url = None, "EMAIL_CHANNEL_INVALID: newsletter: links"),
        (|policy| policy.actions.abort = Consent::Off, "needs actions.abort"),
        (|policy| issue(policy).allow.retain(|access| *access != Allow::Public), "EMAIL_CHANNEL_INVALID"),
        (|policy| channel(policy).lists.get_mut("staff").unwrap().id = 1, "EMAIL_TARGET_INVALID"),
        (|policy| issue(policy).records.as_mut().unwrap().prefix = "KA".to_owned(), "the same `records.prefix`"),
        (|policy| issue(policy).fields.get_mut("number").unwrap().allow.extend([Allow::Write]), "number_field"),
        (|policy| policy.generation.as_mut().unwrap().sources_field = "title".parse().unwrap(), "sources_field"),
    ];
    let desk = Desk::new();
    for (change, cause) in cases {
        let mut policy = policy();
        change(&mut policy);
        says(desk.cli("apply_policy", json!({"policy": policy})).unwrap_err(), &[cause]);
    }
}
