//! Backups, and restoring them into another tenant.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::{access::Channel, command::Operation, policy::Consent, refusal::Code};
use tenant_core::db::Sqlite as _;

use crate::support::{Reply, World, page, says};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone)]
pub struct Backup {
    pub header: Value,
    pub records: Vec<Value>,
}

impl Backup {
    pub fn of(world: &World) -> Self {
        Self::while_doing(world, || {}).unwrap()
    }

    fn while_doing(world: &World, meanwhile: impl FnOnce()) -> Result<Self, shared::refusal::Refusal> {
        let mut part = world.cli("read_backup", json!({}))?;
        let mut backup = Self { header: part["header"].clone(), records: Vec::new() };
        meanwhile();
        loop {
            backup.records.extend(part["records"].as_array().unwrap().clone());
            if part["next_cursor"].is_null() {
                return Ok(backup);
            }
            part = world.cli("read_backup", json!({"cursor": part["next_cursor"]}))?;
        }
    }

    pub fn offer_to(&self, world: &World) -> Reply {
        let mut staged = world.cli("stage_backup", json!({"records": []}))?["digest"].clone();
        for records in self.records.chunks(7) {
            staged = world.cli("stage_backup", json!({"after": staged, "records": records}))?["digest"].clone();
        }
        world.cli("restore_backup", json!({"header": self.header, "staged": staged}))
    }

    /// Into a tenant whose other site has taken the first keys.
    pub fn restored(&self) -> World {
        let world = World::empty();
        world.clock.set(self.header["taken_at"].as_str().unwrap().parse().unwrap());
        world.site.replace("other");
        world.apply(&crate::support::policy());
        world.import(&[("en/other.md", &page("Other", "Another site."))]);
        world.site.replace("default");
        world.wait(HOUR);
        world.confirm(&self.offer_to(&world).unwrap());
        world
    }

    fn without(&self, kinds: &[&str]) -> Vec<&Value> {
        self.records.iter().filter(|record| kinds.iter().all(|kind| record.get(kind).is_none())).collect()
    }

    fn first(&mut self, kind: &str) -> &mut Value {
        self.records.iter_mut().find_map(|record| record.get_mut(kind)).unwrap()
    }
}

/// A site with an edit, a move, a review, an unpublished page and a draft.
pub fn lived_in() -> World {
    let world = World::with(&[
        ("en/green.md", &page("Green", "Steep sencha briefly.\r\n\0\u{1f375}")),
        ("en/black.md", &page("Black", "Assam is malty.")),
        ("en/gone.md", &page("Gone", "Withdrawn oolong.")),
    ]);
    world.amend(|policy| policy.actions.approve = Consent::Client);
    let moves = json!([{"id": world.draft("en/black.md")["id"], "expected_version": 1, "path": "en/red.md"}]);
    let plan = world.call("create_plan", json!({"intent": "Rename", "move": moves}));
    world.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    world.publish("en/red.md");
    world.confirm(&world.call("unpublish_content", json!({"ids": [world.draft("en/gone.md")["id"]], "reason": "Old"})));
    world.replace("editor", "en/green.md", "briefly", "unconfirmedly").unwrap();
    world.call("submit_for_review", json!({"items": [world.draft("en/green.md")]}));
    world.wait(HOUR);
    world
}

#[test]
fn a_restored_site_has_the_same_records_and_gives_the_same_answers() {
    let original = lived_in();
    let backup = Backup::of(&original);
    for kind in ["item", "version", "path", "address", "review", "plan", "plan_step", "audit"] {
        assert!(backup.records.iter().any(|record| record.get(kind).is_some()), "{kind}");
    }
    let restored = backup.restored();
    original.wait(HOUR);
    let again = Backup::of(&restored);
    assert_eq!(again.header["policy"], backup.header["policy"]);
    assert_eq!(again.records[..backup.records.len()], backup.records, "its own audit rows come last");
    for (operation, arguments) in [
        ("search", json!({"query": "sencha assam oolong"})),
        ("fetch", json!({"id": "en/green.md"})),
        ("fetch", json!({"id": "https://tea.example/en/black/"})),
        ("list_content", json!({})),
        ("get_history", json!({})),
        ("read_provenance", json!({})),
    ] {
        assert_eq!(restored.call(operation, arguments.clone()), original.call(operation, arguments), "{operation}");
    }
    restored.wait(HOUR);
    says(restored.kv.text(), &["briefly", "malty", "!unconfirmedly", "!oolong"]);
}

/// If this fails, people's backups would too: raise the format, read both, and check in a sample of the new one.
#[test]
fn a_backup_of_format_1_opens_whole() {
    let mut lines = include_str!("backup_format_1.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let stored = Backup { header: lines.next().unwrap(), records: lines.collect() };
    let world = stored.restored();
    assert_eq!(Backup::of(&world).records[..stored.records.len()], stored.records);
    says(world.fetch("en/green.md"), &["unconfirmedly"]);
    world.wait(HOUR);
    says(world.kv.text(), &["malty", "Carried"]);
}

#[test]
#[ignore = "writes the sample of a new format"]
fn write_a_sample() {
    let world = lived_in();
    crate::plugins::install_sermons(&world);
    world.publish_sermon(json!({"title": "Carried", "passage": ["John 1"], "speaker": "John Wesley"}));
    let Backup { header, records } = Backup::of(&world);
    let lines: String = [header].iter().chain(&records).map(|line| format!("{line}\n")).collect();
    std::fs::write(format!("tests/tenant/backup_format_{}.jsonl", shared::command::BACKUP_FORMAT), lines).unwrap();
}

#[test]
fn a_backup_is_of_one_moment_whatever_happens_while_it_is_read() {
    let world = lived_in();
    let before = Backup::of(&world);
    let during = Backup::while_doing(&world, || {
        world.publish("en/green.md");
        world.replace("editor", "en/red.md", "malty", "brisk").unwrap();
        world.import(&[("en/new.md", &page("New", "Later."))]);
    });
    assert_eq!(during.unwrap().without(&["audit"]), before.without(&["audit"]));
    assert_eq!(world.sqlite.query("SELECT 1 FROM backup_rows", &[]).unwrap().len(), 0);
}

#[test]
fn a_purge_ends_a_backup_that_holds_the_text() {
    let world = lived_in();
    let ended = Backup::while_doing(&world, || {
        world.confirm(&world.cli("purge", json!({"page": "en/gone.md"})).unwrap());
        says(world.sqlite.dump(), &["!gone.md"]);
    });
    assert_eq!(ended.err().unwrap().code, Code::Conflict);
}

#[test]
fn large_pages_come_in_parts_of_bounded_size() {
    let source = page("Long", &"word ".repeat(200_000));
    let paths: Vec<_> = (0..7).map(|number| format!("en/{number}.md")).collect();
    let world = World::with(&paths.iter().map(|path| (path.as_str(), source.as_str())).collect::<Vec<_>>());
    let (mut cursor, mut versions) = (Value::Null, 0);
    while versions < 7 {
        let part = world.cli("read_backup", json!({"cursor": cursor})).unwrap();
        assert!(part.to_string().len() < 3_200_000);
        versions +=
            part["records"].as_array().unwrap().iter().filter(|record| record["version"]["source"] == source).count();
        cursor = part["next_cursor"].clone();
    }
}

#[test]
fn nothing_shows_or_runs_until_an_owner_has_confirmed() {
    let mut backup = Backup::of(&lived_in());
    backup.header["members"] = json!([{"email": "editor@example.com", "role": "editor"}]);
    backup.header["policy"]["webhook"] = json!({"url": "https://build.example/hook"});
    let world = World::with(&[]);
    let request = backup.offer_to(&world).unwrap();
    world.wait(HOUR);
    says(world.call("list_content", json!({})), &["!green"]);
    says(world.call("get_history", json!({})), &["!green"]);
    says(world.cli("read_audit", json!({})).unwrap(), &["!edit_content"]);
    says(world.kv.text(), &["!sencha"]);
    assert_eq!(request["access"], Value::Null);
    says(
        &world.show(&request)["details"],
        &[
            "Pages: 3",
            "since: 2.",
            "en/red.md",
            "!en/gone.md",
            "editor@example.com gets the role editor",
            "build.example",
        ],
    );

    assert_eq!(world.confirm(&request)["access"], json!({"grant_roles": backup.header["members"]}));
    world.wait(HOUR);
    says(world.kv.text(), &["sencha"]);
    assert!(world.mailbox.deliveries.borrow().is_empty());
}

#[test]
fn confirmations_are_void_and_schedules_wait_to_be_confirmed_again() {
    let original = lived_in();
    let items = json!([original.draft("en/green.md")]);
    let scheduled =
        original.confirm(&original.call("publish_content", json!({"items": items, "at": "2031-03-01T13:30:00Z"})));
    let pending = original.call("publish_content", json!({"items": [original.draft("en/gone.md")]}));
    let world = Backup::of(&original).restored();
    world.wait(HOUR);
    says(world.kv.text(), &["!unconfirmedly"]);
    for request in [scheduled, pending] {
        world.refused(Code::NotFound, "get_request", json!({"request_id": request["request_id"]}));
    }
    let requests = world.call("get_overview", json!({}))["to_confirm"].clone();
    assert_eq!(requests.as_array().unwrap().len(), 1);
    says(&requests, &["restored from a backup"]);
    world.confirm(&requests[0]);
    says(world.stored("live", "en/green.md").unwrap(), &["unconfirmedly"]);
}

#[test]
fn a_confirmation_covers_only_the_records_that_were_staged_for_it() {
    let (backup, world) = (Backup::of(&lived_in()), World::empty());
    let view = world.show(&backup.offer_to(&world).unwrap());
    let mut swapped = backup.clone();
    swapped.first("version")["source"] = page("Green", "Swapped.").into();
    swapped.offer_to(&world).unwrap();
    assert_eq!(world.decide("owner", &view, true, "").unwrap_err().code, Code::Conflict);
    world.wait(HOUR * 60);
    says(world.sqlite.dump(), &["!Swapped"]);
}

#[test]
fn a_restore_overwrites_nothing() {
    let (backup, world) = (Backup::of(&lived_in()), World::with(&[]));
    let view = world.show(&backup.offer_to(&world).unwrap());
    world.import(&[("en/mine.md", &page("Mine", "Here first."))]);
    says(world.decide("owner", &view, true, "").unwrap_err(), &["CONFLICT", "has content"]);
    says(backup.offer_to(&world).unwrap_err(), &["CONFLICT", "has content"]);
}

#[test]
fn a_bad_record_is_refused_with_its_number_and_cause() {
    let backup = Backup::of(&lived_in());
    let refusal = |change: &dyn Fn(&mut Backup)| {
        let mut changed = backup.clone();
        change(&mut changed);
        let refusal = changed.offer_to(&World::empty()).unwrap_err();
        assert_eq!(refusal.code, Code::InvalidArgument);
        refusal.message
    };
    says(refusal(&|backup| backup.first("item")["path"] = "../x.md".into()), &["record 1:", "`path`"]);
    says(refusal(&|backup| backup.first("item")["colour"] = "red".into()), &["record 1:", "`colour`"]);
    says(refusal(&|backup| backup.first("item")["live"] = 9.into()), &["lacks a version"]);
    says(refusal(&|backup| backup.first("version")["item"] = "none".into()), &["item that the backup lacks"]);
    says(refusal(&|backup| backup.first("version")["source"] = "---\n[\n---\n".into()), &["`source`"]);
    says(refusal(&|backup| backup.records.insert(8, backup.records[0].clone())), &["record 9:", "twice"]);
    says(refusal(&|backup| backup.records.push(json!({"jobs": {}}))), &["kind `jobs`"]);
    says(refusal(&|backup| backup.header["pressgate_backup"] = 2.into()), &["format 1"]);
}

#[test]
fn the_two_audit_logs_are_merged_in_order_of_time() {
    let (backup, world) = (Backup::of(&lived_in()), World::empty());
    world.clock.set("2031-03-01T12:30:00Z".parse().unwrap());
    world.cli("describe_site", json!({})).unwrap();
    world.wait(HOUR);
    world.confirm(&backup.offer_to(&world).unwrap());
    let log = world.cli("read_audit", json!({"limit": 1000})).unwrap();
    let times: Vec<_> = log["entries"].as_array().unwrap().iter().map(|entry| entry["at"].as_str()).collect();
    assert!(times.iter().rev().is_sorted());
    says(log, &["edit_content", "describe_site", "restore_backup"]);
}

#[test]
fn an_author_is_no_second_person_under_a_new_id() {
    let original = lived_in();
    original.amend(|policy| (policy.actions.approve, policy.review.second_person) = (Consent::Client, true));
    let world = Backup::of(&original).restored();
    let arguments = json!({"items": [world.draft("en/green.md")], "decision": "approve"}).to_string();
    let mut grant = world.grant("editor", Channel::Mcp, Operation::ReviewContent, &arguments);
    grant.caller.actor = "new_id".parse().unwrap();
    says(world.send(&grant, &arguments).unwrap_err(), &["second person"]);
}
