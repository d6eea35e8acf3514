//! The limits of campaigns and of generation, from both sides.

use serde_json::{Value, json};
use shared::policy::MailingList;

use super::{Desk, MINUTE, policy, providers::Fault, topic_plan};
use crate::support::{assert_limit, page, says};

#[test]
fn a_site_has_50_lists() {
    let desk = Desk::new();
    assert_limit(50, "at most 50", |count| {
        let mut policy = policy();
        let list = |id| (format!("list{id}").parse().unwrap(), MailingList { id, description: String::new() });
        policy.newsletter.as_mut().unwrap().lists = (1..=count as u64).map(list).collect();
        desk.cli("apply_policy", json!({"policy": policy}))
    });
}

#[test]
fn a_mail_has_a_subject_of_250_characters_and_100_kb() {
    let preview = |title: &str, body: &str| {
        Desk::with_issue(title, body).ask("ann", "preview_campaign", json!({"issue": "ISSUE-001"}))
    };
    assert_limit(250, "250 characters", |length| preview(&"é".repeat(length), "Text."));
    let others = preview("A", "x").unwrap()["html"].as_str().unwrap().len() - 1;
    assert_limit(100_000, "past 100000", |bytes| preview("A", &"x".repeat(bytes - others)));
}

#[test]
fn a_campaign_is_five_minutes_to_five_years_ahead() {
    let desk = Desk::with_issue("Garlic", "Plant it now.");
    let schedule = |minutes: usize| {
        let at = (desk.clock.get() + MINUTE * minutes as i32).strftime("%FT%R").to_string();
        desk.ask(
            "ann",
            "schedule_campaign",
            json!({"issue": "ISSUE-001", "list": "weekly", "at": at, "time_zone": "UTC"}),
        )
    };
    assert_limit(5 * 366 * 24 * 60, "five years", schedule);
    says(schedule(4).unwrap_err(), &["five minutes"]);
    schedule(5).unwrap();
}

#[test]
fn an_issue_is_written_from_100_records_and_200_kb() {
    let generate = |sources: usize, body: &str| {
        let (desk, ids) = (Desk::new(), (1..=sources).map(|number| format!("KA-{number:03}")));
        let mut files: Vec<_> =
            ids.clone().map(|id| (format!("assets/{}.md", id.to_lowercase()), page("A", body))).collect();
        files.push((
            "topics/topic-001.md".to_owned(),
            page(&format!("T\nassets: {}", Value::from_iter(ids.clone())), "t"),
        ));
        desk.import_drafts(&files.iter().map(|(path, source)| (path.as_str(), source.as_str())).collect::<Vec<_>>());
        let items: Value = ids.chain(["TOPIC-001".to_owned()]).map(|id| json!({"id": id, "version": 1})).collect();
        desk.confirm(&desk.call("accept_records", json!({"items": items})));
        desk.ask("editor", "generate_issue", json!({"topic": "TOPIC-001"}))
    };
    assert_limit(100, "Split it", |sources| generate(sources, "a"));
    let others = "title: T\nt\ntitle: A\n\n".len();
    assert_limit(200_000, "Split it", |bytes| generate(1, &"x".repeat(bytes - others)));
}

#[test]
fn only_a_topics_latest_failure_is_kept() {
    let desk = Desk::new();
    desk.confirm(&desk.call("accept_records", json!({"plan_id": desk.propose(topic_plan())["plan_id"]})));
    let jobs = [(); 3].map(|()| {
        desk.inject("complete", Fault::Status(400));
        let job = desk.ask("editor", "generate_issue", json!({"topic": "TOPIC-001"})).unwrap()["job_id"].clone();
        desk.pass(MINUTE * 60);
        job
    });
    assert_eq!(desk.sqlite.count("generations"), 1);
    says(desk.call("check_topic", json!({"topic": "TOPIC-001"})), &[jobs[2].as_str().unwrap(), "failed"]);
}
