//! The stored requests, and the commands that read or cancel them.

use jiff::Timestamp;
use serde::Deserialize;
use shared::{
    access::Permission,
    command::{Command, Disclosure, Nothing, Operation, Outcome, RequestRef, RevokeRequests, Status, confirm_path},
    grant::Caller,
    ids::{RequestId, SiteName},
    refuse,
};
use strum::VariantArray as _;

use super::{Action, Answer, Permit};
use crate::{
    db::{self, Db, params},
    error::Result,
    generation,
    jobs::Job,
    newsletter, random,
    retention::{DAY, OPEN_FOR},
};

const OPEN_REQUESTS_PER_ACTOR: usize = 100;
/// On Cloudflare a row holds 2 MB.
const MOST_ARGUMENT_BYTES: usize = 1_900_000;
const COLUMNS: &str = "id, status, operation, title, caller, decider, shown, message, created_at, due_at";
/// Its first part lets SQLite skip the ended requests by their index.
const IS_OPEN: &str = "(status IN ('scheduled', 'pending') AND (status = 'scheduled' OR due_at > ?2))";

#[derive(Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub(super) status: Status,
    pub operation: Operation,
    pub title: String,
    #[serde(deserialize_with = "db::json")]
    pub caller: Caller,
    #[serde(deserialize_with = "db::json")]
    pub(super) decider: Option<Caller>,
    pub(super) shown: Option<String>,
    pub message: String,
    #[serde(deserialize_with = "db::time")]
    pub created_at: Timestamp,
    #[serde(deserialize_with = "db::time")]
    pub due_at: Timestamp,
    /// Empty in lists.
    #[serde(default)]
    pub(super) arguments: String,
}

impl Request {
    pub(super) fn find(db: &Db, site: &SiteName, id: &RequestId) -> Result<Option<Self>> {
        db.row(&format!("SELECT {COLUMNS}, arguments FROM requests WHERE site = ? AND id = ?"), params![site, id])
    }

    pub fn load(permit: &Permit, id: &RequestId) -> Result<Self> {
        match Self::find(permit.db, permit.site, id)? {
            Some(request) => Ok(request),
            None => refuse!(NotFound, "this site has no such request. get_overview lists them"),
        }
    }

    /// Stores a command, or returns the caller's open request for the very same one.
    pub(super) fn open(permit: &Permit, command: &Command, action: &dyn Action) -> Result<Self> {
        let Permit { db, site, caller, now, .. } = *permit;
        let arguments = command.arguments()?;
        if arguments.len() > MOST_ARGUMENT_BYTES {
            refuse!(InvalidArgument, "this is too large for one request. Name fewer files at once");
        }
        let open: Vec<(RequestId, u8)> = db.rows(
            &format!(
                "SELECT id, operation = ?4 AND arguments = ?5 FROM requests
                 WHERE site = ?1 AND {IS_OPEN} AND caller ->> 'actor' = ?3"
            ),
            params![site, now.as_millisecond(), caller.actor, command.operation(), arguments],
        )?;
        if let Some((id, _)) = open.iter().find(|(_, is_same)| *is_same == 1) {
            return Self::load(permit, id);
        }
        if open.len() >= OPEN_REQUESTS_PER_ACTOR {
            refuse!(QuotaExceeded, "you have {} open requests. Have some decided, or use cancel_request", open.len());
        }
        let id = random::id::<RequestId, 26>()?;
        db.run(
            "INSERT INTO requests VALUES (?, ?, 'pending', ?, ?, ?, NULL, NULL, '', ?, ?, ?)",
            params![
                site,
                id,
                command.operation(),
                action.title(),
                caller,
                now.as_millisecond(),
                (now + OPEN_FOR).as_millisecond(),
                arguments
            ],
        )?;
        Self::load(permit, &id)
    }

    /// Requests that every member may know of and that are open or ended in the last week, open ones first.
    pub fn recent(permit: &Permit, limit: usize) -> Result<Vec<Self>> {
        permit.db.rows(
            &format!(
                "SELECT {COLUMNS} FROM requests
                 WHERE site = ?1 AND due_at > ?3 AND operation IN (SELECT value FROM json_each(?4))
                 ORDER BY {IS_OPEN} DESC, abs(due_at - ?2) LIMIT ?5"
            ),
            params![
                permit.site,
                permit.now.as_millisecond(),
                (permit.now - DAY * 7).as_millisecond(),
                disclosed_operations(),
                limit
            ],
        )
    }

    /// Newest first.
    pub fn open_for(permit: &Permit, operations: &[Operation], limit: usize) -> Result<Vec<Self>> {
        permit.db.rows(
            &format!(
                "SELECT {COLUMNS} FROM requests
                 WHERE site = ?1 AND {IS_OPEN} AND operation IN (SELECT value FROM json_each(?3))
                 ORDER BY due_at DESC LIMIT ?4"
            ),
            params![permit.site, permit.now.as_millisecond(), operations, limit],
        )
    }

    /// The open request to publish a plan, if any.
    pub fn open_for_plan(permit: &Permit, plan: &shared::ids::PlanId) -> Result<Option<Self>> {
        permit.db.row(
            &format!("SELECT {COLUMNS} FROM requests WHERE site = ?1 AND {IS_OPEN} AND arguments ->> 'plan_id' = ?3"),
            params![permit.site, permit.now.as_millisecond(), plan],
        )
    }

    pub fn status_at(&self, now: Timestamp) -> Status {
        if self.status == Status::Pending && self.due_at <= now { Status::Expired } else { self.status }
    }

    pub fn is_open(&self, now: Timestamp) -> bool {
        matches!(self.status_at(now), Status::Pending | Status::Scheduled)
    }

    pub fn outcome(&self, permit: &Permit) -> Outcome {
        let status = self.status_at(permit.now);
        let advice = match status {
            Status::Pending => {
                &format!("Nothing has changed yet. Give confirm_url to a person, who must confirm: {}.", self.title)
            }
            Status::Expired => "Nobody confirmed it in time. Ask again if it is still wanted.",
            _ => "",
        };
        Outcome {
            status,
            message: format!("{} {advice}", self.message).trim().to_owned(),
            request_id: Some(self.id.clone()),
            confirm_url: (status == Status::Pending)
                .then(|| [permit.console, &confirm_path(permit.site, &self.id)].concat()),
            access: None,
        }
    }

    pub(super) fn schedule(&mut self, permit: &Permit, due: Timestamp, state: String) -> Result<()> {
        self.shown = Some(state);
        self.update(permit, Status::Scheduled, due, &format!("Scheduled for {due}."))?;
        self.job(permit).queue(permit.db, due)
    }

    /// Turns a schedule back into a request that waits for a person.
    pub(super) fn hold(&mut self, permit: &Permit, expires: Timestamp, reason: &str) -> Result<()> {
        self.update(permit, Status::Pending, expires, reason)
    }

    pub(super) fn end(&mut self, permit: &Permit, status: Status, message: &str) -> Result<()> {
        self.update(permit, status, permit.now, message)?;
        self.job(permit).cancel(permit.db)
    }

    fn update(&mut self, permit: &Permit, status: Status, due: Timestamp, message: &str) -> Result<()> {
        (self.status, self.due_at, self.message) = (status, due, message.to_owned());
        // An ended request is never prepared again, so its arguments go.
        permit.db.run(
            "UPDATE requests SET status = ?1, due_at = ?2, message = ?3, shown = ?4, decider = ?5,
                 arguments = iif(?1 IN ('pending', 'scheduled'), arguments, '{}')
             WHERE site = ?6 AND id = ?7",
            params![status, due.as_millisecond(), message, self.shown, permit.caller, permit.site, self.id],
        )
    }

    fn job(&self, permit: &Permit) -> Job {
        Job::RunSchedule { site: permit.site.clone(), request: self.id.clone() }
    }
}

fn disclosed_operations() -> Vec<Operation> {
    Operation::VARIANTS.iter().copied().filter(|operation| operation.disclosure() != Disclosure::Nothing).collect()
}

pub(super) fn get(permit: &Permit, call: &RequestRef) -> Result<Answer> {
    Answer::touching(&Request::load(permit, &call.request_id)?.outcome(permit), &call.request_id)
}

pub(super) fn cancel(permit: &Permit, call: &RequestRef) -> Result<Answer> {
    let mut request = Request::load(permit, &call.request_id)?;
    let is_own = Operation::PLUGIN_USES.contains(&request.operation) && request.caller.actor == permit.caller.actor;
    if request.operation.disclosure() == Disclosure::Nothing && !is_own {
        refuse!(Forbidden, "this request can only be declined on its page");
    }
    match request.status_at(permit.now) {
        Status::Pending | Status::Scheduled => {
            request.end(
                permit,
                Status::Cancelled,
                &format!("{} cancelled it. The drafts remain.", permit.caller.name),
            )?;
        }
        Status::Cancelled => {}
        status => refuse!(Conflict, "this request is already {status}"),
    }
    Answer::touching(&request.outcome(permit), &request.id)
}

pub(super) fn revoke(permit: &Permit, call: &RevokeRequests) -> Result<Answer> {
    let open: Vec<Request> = permit.db.rows(
        &format!(
            "SELECT {COLUMNS} FROM requests
             WHERE site = ?1 AND {IS_OPEN} AND ?3 IN (caller ->> 'actor', decider ->> 'actor')"
        ),
        params![permit.site, permit.now.as_millisecond(), call.actor],
    )?;
    let has_lost = |permission| !call.role.is_some_and(|role| role.holds(permission));
    let mut cancelled = 0;
    if has_lost(Permission::CampaignSchedule) {
        cancelled += newsletter::abort_those_of(permit, &call.actor)?;
    }
    if has_lost(Permission::GenerationRequest) {
        cancelled += generation::cancel_those_of(permit, &call.actor)?;
    }
    for mut request in open {
        if has_lost(request.operation.permission()) {
            request.end(
                permit,
                Status::Cancelled,
                "Cancelled: someone who stood behind it has lost the role for it.",
            )?;
            cancelled += 1;
        }
    }
    Answer::touching(&Nothing {}, format!("cancelled {cancelled} of the requests of {}", call.actor))
}
