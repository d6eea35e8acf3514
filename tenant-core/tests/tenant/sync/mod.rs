//! Files and pages that both change: import's conflicts, and what an export may replace.

mod conflicts;
mod export;
mod line_ends;
mod model;
mod paths;
mod visibility;

use serde_json::{Value, json};
use shared::{access::Channel, digest::Digest};

use crate::support::{World, listing, page};

const A: &str = "en/a.md";
const B: &str = "en/b.md";

fn text(body: &str) -> String {
    page("A", &body.replace(' ', "\n\n"))
}

fn prefer(side: &str) -> Value {
    json!({"prefer": side})
}

fn commit(day: u8) -> Value {
    json!({"committed_at": format!("2031-02-{day:02}T00:00:00Z"), "is_from_git": true})
}

impl World {
    #[track_caller]
    fn deploy(&self, operation: &str, arguments: Value) -> Value {
        self.through(Channel::Deploy, "ci", operation, arguments).unwrap()
    }

    /// Imports a file, and publishes it if it was taken. Returns what was refused or held.
    fn push(&self, path: &str, source: &str, checkout: Value) -> Value {
        self.push_renamed(None, path, source, checkout)
    }

    fn push_renamed(&self, from: Option<&str>, path: &str, source: &str, checkout: Value) -> Value {
        let page = json!({"path": path, "source": source, "discoverable": true, "renamed_from": from});
        let report = self.deploy("import_pages", json!({"pages": [page], "checkout": checkout}));
        if report["refused"] != json!([]) {
            return report["refused"].clone();
        }
        self.release(json!({"files": listing(&[(path, source)], true)["files"], "checkout": checkout, "part": ""}))
    }

    fn prune(&self, path: &str, checkout: Value) -> Value {
        self.release(json!({"files": [], "removed": [path], "checkout": checkout}))
    }

    fn release(&self, listing: Value) -> Value {
        let comparison = self.deploy("compare_import", listing.clone());
        if comparison["needed"] == json!([]) {
            self.deploy("publish_import", listing);
        }
        comparison["held"].clone()
    }

    fn publish_edit(&self, path: &str, old: &str, new: &str) {
        self.replace("ann", path, old, new).unwrap();
        self.publish(path);
    }

    fn draft_move(&self, from: &str, to: &str) {
        let draft = self.draft(from);
        let step = json!({"id": draft["id"], "expected_version": draft["version"], "path": to});
        let plan = self.call("create_plan", json!({"intent": "Move", "move": [step]}));
        self.call("apply_plan", json!({"plan_id": plan["plan_id"], "digest": plan["digest"]}));
    }

    fn take_down(&self, path: &str) {
        self.confirm(&self.call("unpublish_content", json!({"ids": [self.draft(path)["id"]], "reason": "Old"})));
    }

    /// The site's first page, as an export lists it.
    fn listed(&self, drafts: bool) -> Value {
        self.deploy("list_files", json!({"drafts": drafts}))["pages"][0].clone()
    }

    /// How a file of the first page stands to its live version.
    fn state_of(&self, source: &str) -> Value {
        let (page, alike) = (self.listed(false), shared::line_ends::digests(source));
        let file = json!({"id": page["id"], "digest": Digest::of(source), "alike": alike, "exported": page["exported"]["version"]});
        self.deploy("compare_export", json!({"files": [file]}))["files"][0].clone()
    }
}
