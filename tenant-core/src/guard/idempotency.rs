//! Makes a repeated call return its first result instead of running again.

use shared::{
    command::{Command, Outcome, Status},
    digest::Digest,
    refuse,
};

use super::{Answer, Permit, requests::Request};
use crate::{db::params, error::Result};

pub fn once(permit: &Permit, command: &Command, run: impl FnOnce() -> Result<Answer>) -> Result<Answer> {
    let Some(key) = command.idempotency_key() else { return run() };
    // An agent may make its key from what it sends, such as a reader's address.
    let key = Digest::of(key.as_str());
    // A client that retries may put the keys of an object in another order.
    let mut arguments: serde_json::Value = serde_json::from_str(&command.arguments()?)?;
    arguments.sort_all_objects();
    let call = Digest::of(format!("{} {arguments}", command.operation()));
    let Permit { db, site, caller, now, .. } = permit;
    let earlier: Option<(Digest, String)> = db.row(
        "SELECT call, result FROM idempotency_keys WHERE site = ? AND actor = ? AND key = ?",
        params![site, caller.actor, key],
    )?;
    match earlier {
        Some((first, json)) if first == call => {
            Ok(Answer { json: up_to_date(permit, json)?, touched: "repeated; nothing changed".to_owned() })
        }
        Some(_) => refuse!(Conflict, "that idempotency_key was used for a different call. Use a new key"),
        None => {
            let answer = run()?;
            db.run(
                "INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?, ?)",
                params![site, caller.actor, key, call, answer.json, now.as_millisecond()],
            )?;
            Ok(answer)
        }
    }
}

/// A result that was a request for a person has moved on with that request.
fn up_to_date(permit: &Permit, json: String) -> Result<String> {
    let Ok(Outcome { status: Status::Pending, request_id: Some(id), .. }) = serde_json::from_str(&json) else {
        return Ok(json);
    };
    let outcome = Request::find(permit.db, permit.site, &id)?.map(|request| request.outcome(permit));
    let Some(outcome) = outcome.filter(|now| now.status != Status::Pending) else { return Ok(json) };
    // The rest of the first result, such as a new record's id, still holds.
    let mut result: serde_json::Map<_, _> = serde_json::from_str(&json)?;
    result.shift_remove("confirm_url");
    result.extend(serde_json::from_value::<serde_json::Map<_, _>>(serde_json::to_value(outcome)?)?);
    Ok(serde_json::to_string(&result)?)
}
