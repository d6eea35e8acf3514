//! The least that a tenant could answer to what the console asks.

use serde_json::{Value, json};
use shared::{command::Operation, grant::Caller};

pub fn sample_result(operation: Operation, caller: &Caller) -> Value {
    let now = "2030-03-17T17:46:40Z";
    let entry = json!({"id": "0", "title": "A", "path": "a.md", "version": 1, "state": "draft", "updated_at": now});
    let head = json!({"entry": entry, "disabled": []});
    match operation {
        Operation::GetOverview => json!({
            "now": now, "you": caller.name, "drafts": [], "reviews": [], "to_confirm": [], "scheduled": [],
            "recently_ended": [], "failing_jobs": [], "public_copy": "up to date",
        }),
        Operation::BrowseContent => json!({"types": [], "locales": [], "pages": []}),
        Operation::PreviewContent => {
            json!({"head": head, "version": 1, "title": "A", "url": "/a/", "fields": [], "html": ""})
        }
        Operation::GetHistory => json!({"now": now, "versions": []}),
        Operation::CompareVersions => {
            let change = json!({
                "id": "0", "title": "A", "path": "a.md", "url": "/a/", "effect": "", "authors": [], "code": [],
                "warnings": [], "links": [], "html": [], "diff": [],
            });
            json!({"head": head, "to": 1, "latest": 1, "change": change})
        }
        Operation::RestoreVersion => json!({"id": "0", "version": 3, "path": "a.md", "url": "/a/", "preview_url": ""}),
        Operation::CreatePlan => json!({"plan_id": "1"}),
        Operation::ShowPlan => json!({
            "made_by": caller, "made_at": now, "is_applied": true, "digest": "0", "pages": 0, "live": 0,
            "changes": [], "disabled": [],
        }),
        Operation::ReadProvenance => json!({"plans": []}),
        Operation::ReadAudit => json!({"entries": []}),
        Operation::ListRequests | Operation::CountCalls => json!([]),
        _ => json!({}),
    }
}
