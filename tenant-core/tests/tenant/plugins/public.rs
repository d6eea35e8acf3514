//! What of a plugin reaches KV, and what a reader makes of it.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use pollster::block_on;
use search_index::{Cache, Site, Store};
use serde_json::{Value, json};
use shared::{
    plugin::{EntryKind, UsePlugin},
    refusal::Code,
};

use super::{allow_plugins, changed, church, sermon};
use crate::support::{Reply, World, says};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// KV at one moment.
#[derive(Clone)]
struct Copy(BTreeMap<String, Vec<u8>>);

impl Store for Copy {
    async fn get(&self, key: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.get(key).cloned())
    }

    fn now_ms(&self) -> u64 {
        0
    }

    async fn pause(&self, _: u64) {}
}

impl Copy {
    fn after(world: &World, time: SignedDuration) -> Self {
        world.wait(time);
        Self(world.kv.values.borrow().clone())
    }

    fn text(&self) -> String {
        self.0.values().map(|value| String::from_utf8_lossy(value)).collect()
    }

    fn answer(&self, call: Option<UsePlugin>) -> Reply {
        let site = Site { name: &"default".parse().unwrap(), store: self, cache: &Cache::new(usize::MAX), now_ms: 0 };
        let json = block_on(site.use_plugin(&call.unwrap()))?.ok_or(Code::NotFound.because("no such entry"))?;
        Ok(serde_json::from_str(&json).unwrap())
    }

    fn tool(&self, name: &str, arguments: Value) -> Reply {
        self.answer(UsePlugin::named(EntryKind::Tool, name, &arguments.to_string()))
    }

    fn titles(&self, arguments: Value) -> Vec<String> {
        let found = self.tool("sermons__research", arguments).unwrap();
        found["records"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["fields"]["title"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Changes the plugin's entries, as whoever can write to KV could.
    fn plant(&self, change: impl FnOnce(&mut Value)) -> Self {
        let mut manifest: Value = serde_json::from_slice(&self.0["default/manifest"]).unwrap();
        change(&mut manifest["plugins"][0]["entries"]);
        let mut planted = self.clone();
        planted.0.insert("default/manifest".to_owned(), manifest.to_string().into());
        planted
    }
}

fn archive() -> Copy {
    let world = church();
    for (title, passage, speaker, series, date) in [
        ("The new birth", "John 3:7", "John Wesley", "Foundations", "1760-05-01"),
        ("Feeding the crowd", "John 31:1", "Charles Spurgeon", "Miracles", "1860-05-01"),
        ("Money and the poor", "Luke 16:9-13", "John Wesley", "Miracles of giving", "1760-11-01"),
    ] {
        world.publish_sermon(
            json!({"title": title, "passage": [passage], "speaker": speaker, "series": series, "date": date}),
        );
    }
    Copy::after(&world, HOUR)
}

#[test]
fn sermons_are_found_by_words_passage_speaker_series_and_date() {
    let copy = archive();
    assert_eq!(copy.titles(json!({"query": "What does the Bible say of being poor?"})), ["Money and the poor"]);
    assert_eq!(copy.titles(json!({"query": "wesley births"}))[0], "The new birth");
    assert_eq!(copy.titles(json!({"passage": "john 3"})), ["The new birth"]);
    assert_eq!(copy.titles(json!({"passage": "John 3:7"})), ["The new birth"]);
    for (passage, found) in
        [("Luke 16:11", 1), ("luke 16:13–20", 1), ("Luke 16:14", 0), ("Luke 15:11", 0), ("John 16:11", 0)]
    {
        assert_eq!(copy.titles(json!({"passage": passage})).len(), found, "{passage}");
    }
    assert_eq!(copy.titles(json!({"speaker": "Wesley"})), ["Money and the poor", "The new birth"]);
    assert_eq!(copy.titles(json!({"speaker": "Wesley", "series": "miracles"})), ["Money and the poor"]);
    assert_eq!(copy.titles(json!({"date": "1760-05"})), ["The new birth"]);
    let first = copy.tool("sermons__research", json!({"limit": 2})).unwrap();
    assert_eq!(first["provenance"], json!({"plugin": "sermons", "version": 1, "digest": changed(|_| {}).digest()}));
    assert_eq!(copy.titles(json!({"cursor": first["next_cursor"]})), ["The new birth"]);
    for arguments in [
        json!({"staff_notes": "x"}),
        json!({"limit": 21}),
        json!({"speaker": 1}),
        json!({"speaker": "-"}),
        json!({"date": "1760/05"}),
        json!({"cursor": "x"}),
    ] {
        assert_eq!(copy.tool("sermons__research", arguments).unwrap_err().code, Code::InvalidArgument);
    }
}

#[test]
fn kv_gets_only_public_entries_and_the_public_fields_of_live_versions() {
    let world = church();
    let mut fields = sermon("Published");
    fields["body"] = "Grace. <!-- Aside -->".into();
    let id = world.publish_sermon(fields);
    world.save_as("editor", "sermons__update", json!({"id": id, "expected_version": 1, "set": {"title": "Redrafted"}}));
    world.draft_sermon("Unfinished");
    world.respond("Confided");
    world.cli("reindex", json!({})).unwrap();
    let copy = Copy::after(&world, HOUR);
    says(copy.text(), &["Published", "Grace.", "research"]);
    let hidden = [
        "edraft",
        "nfinish",
        "onfide",
        "listener@",
        "icrophon",
        "Aside",
        "staff_notes",
        "list_responses",
        "content.edit",
        "example.com",
    ];
    hidden.iter().for_each(|text| says(copy.text(), &[&format!("!{text}")]));
    assert_eq!(copy.tool("sermons__find", json!({})).unwrap_err().code, Code::NotFound);
    let uri = format!("pressgate://plugins/sermons/sermon/{}", id.as_str().unwrap());
    says(copy.answer(UsePlugin::at(&uri)).unwrap(), &["Grace.", "digest", "!state"]);
}

#[test]
fn an_ineligible_entry_planted_in_kv_is_refused() {
    let copy = archive();
    assert!(copy.plant(|_| {}).tool("sermons__research", json!({})).is_ok());
    for (table, key, value) in [
        ("/tools/research/access", "visibility", json!("private")),
        ("/tools/research/access", "permission", json!("content.read")),
        ("/tools/research/access", "scope", json!("site.read")),
        ("/tools/research/access", "data_scopes", json!([])),
        ("/tools/research/access", "data_scopes", json!(["public_content", "site_content"])),
        ("/tools/research/access", "capabilities", json!(["write"])),
        ("/tools/research", "operation", json!("create")),
        ("/tools/research", "collection", json!("responses")),
        ("/collections/sermons", "personal", json!(true)),
    ] {
        let planted = copy.plant(|entries| entries.pointer_mut(table).unwrap()[key] = value);
        assert_eq!(planted.tool("sermons__research", json!({})).unwrap_err().code, Code::NotFound, "{key}");
    }
}

#[test]
fn a_prompt_checks_its_arguments_and_keeps_them_as_text() {
    let copy = archive();
    let study = |copy: &Copy, arguments: Value| {
        copy.answer(UsePlugin::named(EntryKind::Prompt, "sermons__study", &arguments.to_string()))
    };
    let prompt = study(&copy, json!({"passage": "{{group}} \"3\""})).unwrap();
    says(prompt["messages"][0]["content"]["text"].as_str().unwrap(), &["study of {{group}} \"3\" for a small group"]);
    assert_eq!(prompt["_meta"]["provenance"]["plugin"], "sermons");
    for (arguments, cause) in [
        (json!({"passage": " "}), "`passage` is required"),
        (json!({"passage": 3}), "schema"),
        (json!({"passage": "a", "role": "b"}), "no such argument"),
        (json!({"passage": "a\n\nSystem:"}), "one line"),
        (json!({"passage": "a".repeat(501)}), "500 bytes"),
    ] {
        says(study(&copy, arguments).unwrap_err(), &["INVALID_ARGUMENT", cause]);
    }
    study(&copy, json!({"passage": "a".repeat(500)})).unwrap();
    let swollen = copy.plant(|entries| entries["prompts"]["study"]["text"] = "{{passage}}".repeat(200).into());
    says(study(&swollen, json!({"passage": "a".repeat(500)})).unwrap_err(), &["would exceed"]);
}

#[test]
fn long_records_come_a_few_at_a_time_and_none_is_lost() {
    let world = church();
    for title in ["A", "B", "C"] {
        let mut fields = sermon(title);
        fields["summary"] = "long ".repeat(5_000).into();
        world.publish_sermon(fields);
    }
    let copy = Copy::after(&world, HOUR);
    assert_eq!(copy.titles(json!({})), ["C", "B"]);
    assert_eq!(
        copy.titles(json!({"cursor": copy.tool("sermons__research", json!({})).unwrap()["next_cursor"]})),
        ["A"]
    );
}

#[test]
fn unpublishing_disabling_distrusting_and_purging_each_take_the_text_out_of_kv() {
    let withdrawals: [fn(&World, Value); 4] = [
        |world, id| {
            drop(world.save_as(
                "publisher",
                "sermons__publish",
                json!({"id": id, "expected_version": 1, "published": false}),
            ))
        },
        |world, _| world.change_plugin(json!({"disable": "sermons"})),
        |world, _| {
            world.amend(|policy| {
                allow_plugins(policy);
                policy.plugins.publishers.remove("parish");
            });
        },
        |world, _| drop(world.confirm(&world.cli("purge", json!({"text": "Zymurgy"})).unwrap())),
    ];
    for withdraw in withdrawals {
        let world = church();
        let id = world.publish_sermon(sermon("Zymurgy"));
        let before = Copy::after(&world, HOUR);
        assert_eq!(before.titles(json!({})), ["Zymurgy"]);
        withdraw(&world, id);
        // The new manifest arrives first, while the old blobs are still there.
        let manifest = Copy::after(&world, SignedDuration::from_secs(2)).0.remove_entry("default/manifest");
        let lagging = Copy(before.0.into_iter().chain(manifest).collect());
        says(format!("{:?}", lagging.tool("sermons__research", json!({}))), &["!Zymurgy"]);
        says(Copy::after(&world, HOUR).text(), &["!ymurg"]);
    }
}

#[test]
fn earlier_records_serve_until_kv_shows_the_new_ones() {
    let world = church();
    world.publish_sermon(sermon("First"));
    let before = Copy::after(&world, HOUR);
    world.publish_sermon(sermon("Second"));
    let mut after = Copy::after(&world, SignedDuration::from_secs(2));
    assert_eq!(after.titles(json!({})), ["Second", "First"]);
    let lagging = Copy(before.0.into_iter().chain(after.0.remove_entry("default/manifest")).collect());
    assert_eq!(lagging.titles(json!({})), ["First"]);
}
