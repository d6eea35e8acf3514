//! Scheduling, following and aborting a campaign.

use jiff::SignedDuration;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use shared::{policy::Consent, refusal::Code};

use super::{Desk, MINUTE, providers::Fault};
use crate::{backup::Backup, support::says};

const TWO_DAYS: SignedDuration = SignedDuration::from_hours(48);

fn desk() -> Desk {
    Desk::with_issue("Garlic", "Plant it now.")
}

fn order(at: &str) -> Value {
    json!({"issue": "ISSUE-001", "list": "weekly", "at": at, "time_zone": "Asia/Tokyo"})
}

fn monday() -> Value {
    order("2031-03-03T09:00")
}

/// Returns the campaign's id, as `get_campaign` takes it.
#[track_caller]
fn schedule(desk: &Desk) -> Value {
    let request = desk.call("schedule_campaign", monday());
    desk.confirm(&request);
    json!({"campaign_id": request["campaign_id"]})
}

fn abort_request(desk: &Desk, campaign: &Value) -> Value {
    desk.call("abort_campaign", json!({"campaign_id": campaign["campaign_id"], "reason": "ann@example.org saw a typo"}))
}

fn state(desk: &Desk, campaign: &Value) -> Value {
    desk.call("get_campaign", campaign.clone())["state"].clone()
}

#[test]
fn a_confirmed_campaign_reaches_mailjet_once_and_is_followed_until_it_is_sent() {
    let desk = desk();
    let request = desk.call("schedule_campaign", monday());
    let campaign = json!({"campaign_id": request["campaign_id"]});
    says(
        desk.show(&request),
        &["to weekly on Monday 2031-03-03 at 09:00 Asia/Tokyo", "Subject: Garlic", "Plant it now."],
    );
    desk.pass(MINUTE);
    desk.refused(Code::NotFound, "get_campaign", campaign.clone());
    desk.confirm(&request);
    assert!(desk.calls().is_empty());
    desk.pass(MINUTE);
    let found = desk.call("get_campaign", campaign.clone());
    assert_eq!(
        json!([found["state"], found["at"], found["job"]["job_id"]]),
        json!(["scheduled", "2031-03-03T09:00:00+09:00[Asia/Tokyo]", request["job_id"]])
    );
    says(&found["job"]["attempts"], &["create_draft", "set_content", "schedule", "succeeded"]);
    {
        let (draft, mail) =
            (&desk.providers.borrow().drafts[0], desk.call("preview_campaign", json!({"issue": "ISSUE-001"})));
        assert_eq!(
            json!([draft.fields["ContactsListID"], draft.fields["Subject"], draft.date]),
            json!([1, "Garlic", "2031-03-03T00:00:00Z"])
        );
        assert_eq!(draft.content, json!({"Html-part": mail["html"], "Text-part": mail["text"]}));
    }

    let again = desk.call("schedule_campaign", monday());
    assert_eq!(json!([again["status"], again["campaign_id"]]), json!(["done", request["campaign_id"]]));
    desk.refused(Code::Conflict, "schedule_campaign", order("2031-03-04T09:00"));
    desk.pass(TWO_DAYS);
    says(desk.call("list_campaigns", json!({})), &["\"state\":\"sent\""]);
    says(desk.refused(Code::Conflict, "schedule_campaign", order("2031-04-01T09:00")), &["only once"]);
    desk.refused(Code::Conflict, "abort_campaign", json!({"campaign_id": campaign["campaign_id"], "reason": "Late"}));
    assert_eq!(desk.calls(), ["create", "content", "schedule", "status"]);
}

#[test]
fn two_requests_for_one_issue_and_list_make_one_campaign() {
    let desk = desk();
    let requests = [("ann", monday()), ("bob", monday()), ("bob", order("2031-03-05T09:00"))];
    let views = requests.map(|(who, order)| desk.show(&desk.ask(who, "schedule_campaign", order).unwrap()));
    let decided = views.map(|view| desk.decide("publisher", &view, true, "").is_ok());
    desk.pass(MINUTE);
    assert_eq!((decided, desk.providers.borrow().drafts.len()), ([true, true, false], 1));
}

#[test]
fn a_campaign_needs_a_published_issue_and_an_unmistakable_time() {
    let desk = desk();
    for (at, zone) in [
        ("2031-03-03", "Asia/Tokyo"),
        ("2031-03-03T09:00", "Tokyo"),
        ("2031-03-03T09:00", ""),
        ("2031-03-03T09:00+01:00", "Asia/Tokyo"),
        ("2031-03-30T02:30", "Europe/Paris"),
        ("2031-03-01T12:04", "UTC"),
        ("2030-03-03T09:00", "UTC"),
    ] {
        let order = json!({"issue": "ISSUE-001", "list": "weekly", "at": at, "time_zone": zone});
        desk.refused(Code::InvalidArgument, "schedule_campaign", order);
    }
    let soon = desk.call("schedule_campaign", order("2031-03-01T21:06"));
    desk.pass(MINUTE * 6);
    says(desk.decide("publisher", &desk.show(&soon), true, "").unwrap_err(), &["time has come"]);
    let shown = desk.show(&desk.call("schedule_campaign", monday()));
    desk.import(&[("issues/issue-001.md", "---\ntitle: Other\n---\nOther words.")]);
    assert_eq!(desk.decide("publisher", &shown, true, "").unwrap_err().code, Code::Conflict);
    desk.confirm(&desk.call("unpublish_content", json!({"ids": ["ISSUE-001"], "reason": "Wrong"})));
    says(desk.refused(Code::Conflict, "schedule_campaign", monday()), &["not published"]);
}

#[test]
fn each_fault_at_each_step_ends_scheduled_stopped_or_failed() {
    use Fault::*;
    for step in ["create", "content", "schedule"] {
        let in_doubt = if step == "content" { "scheduled" } else { "stopped" };
        let ambiguous =
            [Lost, Timeout, Late, Hang, Garbled, Status(500), StatusAfter(500), StatusAfter(303), StatusAfter(408)];
        let clear = [(Status(429), "scheduled"), (Status(400), "failed"), (Status(401), "failed")];
        for (fault, expected) in ambiguous.map(|fault| (fault, in_doubt)).into_iter().chain(clear) {
            let desk = desk();
            desk.inject(step, fault);
            let campaign = schedule(&desk);
            desk.pass(MINUTE * 60);
            assert_eq!(state(&desk, &campaign), expected, "{fault:?} at {step}");
            let repeats = desk.calls().iter().filter(|call| **call == step).count();
            assert_eq!(repeats, if expected == "scheduled" { 2 } else { 1 }, "{fault:?} at {step}");
            let overview = desk.call("get_overview", json!({}));
            assert_eq!(overview["needs_attention"].to_string().contains(expected), expected != "scheduled");
            says(desk.sqlite.dump(), &["!example.org"]);
            if expected == "stopped" {
                desk.refused(Code::Conflict, "schedule_campaign", monday());
                desk.confirm(&abort_request(&desk, &campaign));
                desk.pass(MINUTE * 10);
            }
            if expected != "scheduled" {
                assert_eq!(desk.providers.borrow().going_out(), 0);
                schedule(&desk);
                desk.pass(MINUTE);
            }
            let providers = desk.providers.borrow();
            assert_eq!((providers.going_out(), providers.most_going_out), (1, 1), "{fault:?} at {step}");
        }
    }
}

#[test]
fn an_abort_keeps_the_draft_and_its_reason() {
    let desk = desk();
    let campaign = schedule(&desk);
    desk.pass(MINUTE);
    let unpublishing = desk.call("unpublish_content", json!({"ids": ["ISSUE-001"], "reason": "Wrong"}));
    says(desk.show(&unpublishing), &["still go out unless they are aborted"]);
    desk.refused(
        Code::InvalidArgument,
        "abort_campaign",
        json!({"campaign_id": campaign["campaign_id"], "reason": " "}),
    );
    desk.confirm(&abort_request(&desk, &campaign));
    desk.pass(MINUTE);
    says(
        desk.call("get_campaign", campaign),
        &["\"state\":\"aborted\"", "[address] saw a typo", "\"provider_draft_id\":100"],
    );
    assert_eq!(desk.calls()[3..], ["status", "cancel", "status"]);
    assert_eq!(desk.providers.borrow().going_out(), 0);
}

#[test]
fn only_a_person_aborts_a_stopped_campaign_and_a_late_call_is_waited_for() {
    let desk = desk();
    desk.change_policy(|policy| policy.actions.abort = Consent::Client);
    desk.inject("schedule", Fault::Late);
    let campaign = schedule(&desk);
    desk.pass(SignedDuration::from_secs(10));
    desk.confirm(&abort_request(&desk, &campaign));
    desk.pass(MINUTE / 2);
    assert_eq!(state(&desk, &campaign), "aborting");
    desk.pass(MINUTE * 5);
    assert_eq!((state(&desk, &campaign), desk.providers.borrow().going_out()), (json!("aborted"), 0));
    assert_eq!(abort_request(&desk, &schedule(&desk))["status"], "done");
}

#[test]
fn aborting_a_stopped_campaign_that_went_out_does_not_allow_another() {
    let desk = desk();
    desk.inject("schedule", Fault::Timeout);
    let campaign = schedule(&desk);
    desk.pass(TWO_DAYS);
    desk.confirm(&abort_request(&desk, &campaign));
    desk.pass(MINUTE);
    assert_eq!(state(&desk, &campaign), "sent");
}

#[test]
fn nothing_goes_out_once_its_grounds_have_gone() {
    let changes: [fn(&Desk); 4] = [
        |desk| desk.demote("publisher", "editor"),
        |desk| desk.change_policy(|policy| policy.actions.send = Consent::Off),
        |desk| desk.change_policy(|policy| policy.newsletter.as_mut().unwrap().lists.get_mut("weekly").unwrap().id = 9),
        |desk| desk.import(&[("issues/issue-001.md", "---\ntitle: Other\n---\nOther words.")]),
    ];
    for change in changes {
        let desk = desk();
        schedule(&desk);
        change(&desk);
        desk.pass(MINUTE);
        assert!(desk.calls().is_empty());
    }
    let desk = desk();
    let campaign = schedule(&desk);
    desk.pass(MINUTE);
    desk.demote("publisher", "editor");
    desk.pass(MINUTE);
    assert_eq!((state(&desk, &campaign), desk.providers.borrow().going_out()), (json!("aborted"), 0));
}

#[test]
fn a_stopped_campaign_stays_abortable_and_ends_with_its_askers_role() {
    let desk = desk();
    desk.inject("schedule", Fault::Timeout);
    schedule(&desk);
    desk.pass(MINUTE);
    let (mut without_aborts, mut without_newsletter) = (super::policy(), super::policy());
    (without_aborts.actions.send, without_aborts.actions.abort) = (Consent::Off, Consent::Off);
    without_newsletter.newsletter = None;
    for policy in [&without_aborts, &without_newsletter] {
        says(desk.cli("apply_policy", json!({"policy": policy})).unwrap_err(), &["CONFLICT", "ISSUE-001 to weekly"]);
    }
    desk.demote("publisher", "editor");
    desk.pass(MINUTE);
    assert_eq!(desk.providers.borrow().going_out(), 0);
    desk.apply(&without_newsletter);
}

#[test]
fn a_draft_that_mailjet_does_not_know_is_left_to_a_person() {
    let desk = desk();
    let campaign = schedule(&desk);
    desk.pass(MINUTE);
    desk.inject("status", Fault::Status(404));
    desk.confirm(&abort_request(&desk, &campaign));
    desk.pass(MINUTE * 10);
    says(desk.call("get_campaign", campaign.clone()), &["\"state\":\"stopped\"", "has no draft 100"]);
    says(desk.confirm(&abort_request(&desk, &campaign)), &["aborted here", "Look for it"]);
    assert_eq!(desk.call("schedule_campaign", monday())["status"], "pending");
}

#[test]
fn a_long_outage_fails_the_campaign_and_keeps_its_history_short() {
    let desk = desk();
    desk.providers.borrow_mut().faults = vec![("schedule", Fault::Status(429)); 1_000];
    let campaign = schedule(&desk);
    desk.pass(TWO_DAYS);
    let found = desk.call("get_campaign", campaign);
    says(&found, &["failed", "its time came", "create_draft"]);
    assert_eq!(found["job"]["attempts"].as_array().unwrap().len(), 50);
}

#[test]
fn a_restore_keeps_the_numbering_and_resumes_no_job() {
    let desk = desk();
    desk.confirm(&desk.call("accept_records", json!({"plan_id": desk.propose(super::topic_plan())["plan_id"]})));
    desk.call("generate_issue", json!({"topic": "TOPIC-001"}));
    let campaign = schedule(&desk);
    let restored = Backup::of(&desk).restored();
    restored.wait(TWO_DAYS);
    assert_eq!(restored.call("get_campaign", campaign.clone())["state"], "stopped");
    let abort = restored.call("abort_campaign", json!({"campaign_id": campaign["campaign_id"], "reason": "Restored"}));
    for said in [restored.show(&abort), restored.confirm(&abort), restored.call("get_campaign", campaign)] {
        says(said, &["nor tell whether it goes out", "!will not go out", "!Nothing will go out"]);
    }
    says(restored.call("check_topic", json!({"topic": "TOPIC-001"})), &["accepted", "restored from a backup"]);
    let next = restored.call("create_draft", json!({"type": "issue", "fields": {}, "idempotency_key": "a"}));
    assert_eq!(next["id"], "ISSUE-002");
}

#[derive(Clone, Copy, Debug)]
enum Move {
    Inject(&'static str, Fault),
    Schedule,
    Abort,
    /// Aborts while a call hangs.
    AbortMidCall,
    Ring,
    Pass(i64),
}

fn moves() -> impl Strategy<Value = Move> {
    use Fault::*;
    let calls = select(&["create", "content", "schedule", "schedule", "status", "cancel"][..]);
    let faults =
        select(&[Status(429), Status(500), Status(400), StatusAfter(500), Lost, Timeout, Garbled, Late, Hang][..]);
    prop_oneof![
        (calls, faults).prop_map(|(call, fault)| Move::Inject(call, fault)),
        select(&[Move::Schedule, Move::Schedule, Move::Abort, Move::AbortMidCall, Move::Ring][..]),
        select(&[1, 10, 70, 600][..]).prop_map(Move::Pass),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_happens_an_issue_never_goes_out_twice(moves in prop::collection::vec(moves(), 1..40)) {
        let desk = desk();
        let latest = || desk.call("list_campaigns", json!({}))["campaigns"][0].clone();
        let confirm = |tool, arguments| {
            if let Ok(asked) = desk.ask("publisher", tool, arguments) && asked["status"] == "pending" {
                desk.confirm(&asked);
            }
        };
        let abort = || confirm("abort_campaign", json!({"campaign_id": latest()["campaign_id"], "reason": "Stop"}));
        for next in moves {
            match next {
                Move::Inject(call, fault) => desk.inject(call, fault),
                Move::Schedule => confirm("schedule_campaign", monday()),
                Move::Abort => abort(),
                Move::AbortMidCall => desk.ring(abort),
                Move::Ring => desk.ring(|| ()),
                Move::Pass(seconds) => desk.pass(SignedDuration::from_secs(seconds)),
            }
        }
        desk.pass(TWO_DAYS);
        let (state, providers) = (latest()["state"].clone(), desk.providers.borrow());
        prop_assert!(providers.most_going_out <= 1);
        prop_assert!(state == "stopped" || providers.going_out() == usize::from(state == "sent"), "{}", state);
    }
}
