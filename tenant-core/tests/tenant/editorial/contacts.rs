//! Mailing lists, and one reader's subscription.

use futures_util::future::join;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, policy::Consent, refusal::Code};

use super::{Desk, providers::Fault};
use crate::support::says;

const READER: &str = "ann+news@example.org";

fn change(key: &str) -> Value {
    json!({"list": "weekly", "email": " Ann+News@Example.org", "idempotency_key": key})
}

fn look_up() -> Value {
    json!({"list": "weekly", "email": READER})
}

fn unconfirmed() -> Desk {
    let desk = Desk::new();
    desk.change_policy(|policy| policy.actions.contacts = Consent::Client);
    desk
}

#[test]
fn a_change_waits_for_a_person_who_alone_sees_the_address() {
    let desk = Desk::new();
    let request = desk.call("subscribe_contact", change("a"));
    assert!(desk.calls().is_empty());
    says(desk.show(&request), &[READER]);
    let results = [
        desk.call("get_overview", json!({})),
        desk.confirm(&request),
        desk.call("subscribe_contact", change("a")),
        desk.call("get_subscription", look_up()),
        desk.call("get_mailing_lists", json!({})),
        request,
    ];
    assert_eq!(json!([results[2]["status"], results[3]["subscription"]]), json!(["done", "subscribed"]));
    assert_eq!(desk.calls(), ["lists_of", "manage", "lists_of", "lists"]);
    says(
        json!(results).to_string().to_lowercase() + &desk.sqlite.dump().to_lowercase(),
        &["!example.org", "!private-half"],
    );
}

#[test]
fn neither_a_refusal_nor_an_expired_request_keeps_an_address() {
    let desk = Desk::new();
    desk.inject("lists_of", Fault::Status(400));
    for (tool, arguments) in [
        ("get_subscription", look_up()),
        ("get_subscription", json!({"list": READER, "email": READER})),
        ("get_subscription", json!({"list": "weekly", "email": "a b@example.org"})),
        ("get_subscription", json!({READER: true})),
        ("subscribe_contact", json!({"resubscribe": READER})),
    ] {
        says(desk.ask("publisher", tool, arguments).unwrap_err(), &["!example.org"]);
    }
    let declined = desk.show(&desk.call("subscribe_contact", change("b")));
    desk.decide("publisher", &declined, false, &format!("{READER} never asked")).unwrap();
    desk.call("unsubscribe_contact", change(READER));
    desk.pass(SignedDuration::from_hours(49));
    says(desk.sqlite.dump().to_lowercase(), &["!example.org"]);
}

#[test]
fn a_key_makes_one_change_even_while_that_is_under_way() {
    let desk = unconfirmed();
    let arguments = change("a").to_string();
    let signed = [(); 2]
        .map(|()| desk.sign(&desk.grant("ann", Channel::Mcp, "unsubscribe_contact".parse().unwrap(), &arguments)));
    let (first, second) =
        pollster::block_on(join(desk.tenant.call(&signed[0], &arguments), desk.tenant.call(&signed[1], &arguments)));
    assert_eq!(first.unwrap(), second.unwrap());
    assert_eq!(desk.calls(), ["manage"]);
    assert_eq!(desk.ask("ann", "subscribe_contact", change("a")).unwrap_err().code, Code::Conflict);
    desk.refused(Code::InvalidArgument, "subscribe_contact", look_up());
}

#[test]
fn a_reader_who_left_comes_back_only_on_purpose() {
    let desk = unconfirmed();
    let subscription = || desk.call("get_subscription", look_up())["subscription"].clone();
    assert_eq!(subscription(), "not_on_the_list");
    desk.call("unsubscribe_contact", change("a"));
    says(desk.refused(Code::Conflict, "subscribe_contact", change("b")), &["resubscribe"]);
    assert_eq!(subscription(), "unsubscribed");
    let mut again = change("c");
    again["resubscribe"] = true.into();
    desk.call("subscribe_contact", again);
    assert_eq!(subscription(), "subscribed");
}

#[test]
fn a_list_is_an_alias_and_there_is_no_default() {
    let desk = Desk::new();
    for (list, code) in [
        (json!("1"), Code::InvalidArgument),
        (json!(1), Code::InvalidArgument),
        (Value::Null, Code::InvalidArgument),
        (json!("all"), Code::NotFound),
    ] {
        desk.refused(code, "get_subscription", json!({"list": list, "email": READER}));
    }
    desk.refused(Code::InvalidArgument, "get_subscription", json!({"email": READER}));
    assert!(desk.calls().is_empty());
}

#[test]
fn the_overview_shows_the_configuration_whatever_mailjet_does() {
    let desk = Desk::new();
    let overview = desk.call("get_mailing_lists", json!({}));
    says(&overview["lists"][0], &["staff", "unknown", "\"actions\":[]", "EMAIL_TARGET_INVALID"]);
    says(&overview["lists"][1], &["weekly", "\"subscribers\":0", "schedule_campaign", "!\"id\""]);
    for fault in [Fault::Lost, Fault::Status(500), Fault::Status(401), Fault::Garbled] {
        desk.providers.borrow_mut().faults = vec![("lists", fault); 2];
        let overview = desk.call("get_mailing_lists", json!({}));
        let description = "Everyone who subscribed.";
        let unknown = json!({"list": "weekly", "description": description, "subscribers": "unknown", "actions": []});
        assert_eq!(overview["lists"][1], unknown);
        says(&overview["problem"], &["Mailjet"]);
    }
}

#[test]
fn a_read_is_retried_once_and_a_write_never() {
    for (fault, code, reads) in [
        (Fault::Lost, Code::Unavailable, 2),
        (Fault::Status(429), Code::Unavailable, 2),
        (Fault::Status(503), Code::Unavailable, 2),
        (Fault::Status(302), Code::UpstreamContractError, 1),
        (Fault::Status(202), Code::UpstreamContractError, 1),
        (Fault::Status(418), Code::UpstreamContractError, 1),
        (Fault::Garbled, Code::UpstreamContractError, 1),
        (Fault::Status(401), Code::EmailProviderInvalid, 1),
    ] {
        let desk = unconfirmed();
        desk.call("subscribe_contact", change("a"));
        desk.calls();
        desk.providers.borrow_mut().faults = vec![("lists_of", fault), ("lists_of", fault), ("manage", fault)];
        desk.refused(code, "get_subscription", look_up());
        assert_eq!(desk.calls().len(), reads, "{fault:?}");
        desk.refused(code, "unsubscribe_contact", change("b"));
        assert_eq!(desk.calls(), ["manage"]);
        says(desk.cli("read_audit", json!({"limit": 2})).unwrap(), &["asking Mailjet", &code.to_string()]);
        assert_eq!(desk.call("unsubscribe_contact", change("b"))["status"], "done");
    }
}

#[test]
fn a_tool_gives_up_within_twelve_seconds() {
    let desk = unconfirmed();
    let server = desk.mailbox.server.take().unwrap();
    let clock = desk.clock.clone();
    desk.mailbox.server.replace(Some(Box::new(move |request| {
        let (start, answer) = (clock.get(), server(request));
        clock.set(start + request.timeout);
        answer
    })));
    desk.providers.borrow_mut().faults = vec![("lists_of", Fault::Lost), ("manage", Fault::Lost)];
    let start = desk.clock.get();
    says(desk.refused(Code::Unavailable, "subscribe_contact", change("a")), &["may have been made"]);
    assert_eq!((desk.calls().len(), start.duration_until(desk.clock.get())), (3, SignedDuration::from_secs(12)));
}
