//! Mailjet and a model, in memory, with faults on demand. tests/editorial has the same over HTTP.

use std::{
    cell::{Cell, RefCell},
    future::pending,
    rc::Rc,
};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tenant_core::outbound::{Method, Pending, Request, Response};

use crate::support::courier::take_turns;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The call is not carried out.
    Status(u16),
    /// Nor is this one, which gets no answer.
    Lost,
    /// These are carried out.
    StatusAfter(u16),
    Timeout,
    Garbled,
    /// It is carried out a minute after the caller has given up.
    Late,
    /// It is carried out, and the answer waits until the caller is dropped.
    Hang,
}

#[derive(Default)]
pub struct Draft {
    pub fields: Value,
    pub content: Value,
    pub date: Option<Timestamp>,
}

#[derive(Default)]
pub struct Providers {
    pub drafts: Vec<Draft>,
    /// Address, list, and whether they have unsubscribed.
    pub contacts: Vec<(String, u64, bool)>,
    /// The name of each call that arrived.
    pub calls: Vec<&'static str>,
    /// Each is used up by the next call of that name.
    pub faults: Vec<(&'static str, Fault)>,
    /// What the model answers, and why it stopped.
    pub completion: (String, &'static str),
    /// The most drafts that were ever scheduled or sent at one time.
    pub most_going_out: usize,
    late: Vec<(Timestamp, &'static str, String, Value)>,
    now: Timestamp,
}

impl Providers {
    pub fn serve(this: &Rc<RefCell<Self>>, clock: &Cell<Timestamp>, request: &Request) -> Pending<Option<Response>> {
        let this = &mut *this.borrow_mut();
        this.catch_up(clock.get());
        let (name, id) = route(request);
        let body = request.body.as_deref().map_or(Value::Null, |body| serde_json::from_str(body).unwrap());
        this.calls.push(name);
        let fault = this.faults.iter().position(|(at, _)| *at == name).map(|index| this.faults.remove(index).1);
        if fault == Some(Fault::Late) {
            this.late.push((this.now + SignedDuration::from_mins(1), name, id.clone(), body.clone()));
        }
        let is_carried_out = !matches!(fault, Some(Fault::Status(_) | Fault::Lost | Fault::Late));
        let (status, json) = if is_carried_out { this.carry_out(name, &id, body) } else { (0, Value::Null) };
        let answer = match fault {
            None => Some((status, json.to_string())),
            Some(Fault::Status(status) | Fault::StatusAfter(status)) => {
                Some((status, json!({"ErrorMessage": "Not for ann@example.org today"}).to_string()))
            }
            Some(Fault::Garbled) => Some((status, "<html>".to_owned())),
            Some(Fault::Hang) => return Box::pin(pending()),
            Some(Fault::Lost | Fault::Timeout | Fault::Late) => {
                clock.set(clock.get() + request.timeout);
                None
            }
        };
        Box::pin(async {
            take_turns().await;
            answer.map(|(status, body)| Response { status, body: Some(body.into()) })
        })
    }

    pub fn catch_up(&mut self, now: Timestamp) {
        self.now = now;
        for (_, name, id, body) in self.late.extract_if(.., |(due, ..)| *due <= now).collect::<Vec<_>>() {
            self.carry_out(name, &id, body);
        }
    }

    pub fn going_out(&self) -> usize {
        self.drafts.iter().filter(|draft| draft.date.is_some()).count()
    }

    fn carry_out(&mut self, name: &str, id: &str, body: Value) -> (u16, Value) {
        let rows = |status, rows: Vec<Value>| (status, json!({"Count": rows.len(), "Data": rows, "Total": rows.len()}));
        let now = self.now;
        let index = || id.parse::<usize>().unwrap() - 100;
        let answer = match name {
            "lists" => {
                let count = self.contacts.iter().filter(|(_, list, has_left)| *list == 1 && !has_left).count();
                rows(200, vec![json!({"ID": 1, "SubscriberCount": count, "IsDeleted": false})])
            }
            "lists_of" => {
                let theirs = self.contacts.iter().filter(|(email, ..)| email.replace('+', "%2B") == id);
                let theirs: Vec<_> =
                    theirs.map(|(_, list, has_left)| json!({"ListID": list, "IsUnsub": has_left})).collect();
                if theirs.is_empty() { (404, json!({})) } else { rows(200, theirs) }
            }
            "manage" => {
                let (email, list) = (body["Email"].as_str().unwrap().to_owned(), id.parse().unwrap());
                let before = self.contacts.extract_if(.., |known| (&known.0, known.1) == (&email, list)).next();
                let stays_away = body["Action"] == "addnoforce" && before.is_some_and(|known| known.2);
                self.contacts.push((email, list, stays_away || body["Action"] == "unsub"));
                rows(201, vec![body])
            }
            "create" => {
                self.drafts.push(Draft { fields: body, ..Draft::default() });
                rows(201, vec![json!({"ID": self.drafts.len() + 99, "Status": 0})])
            }
            "content" => {
                self.drafts[index()].content = body.clone();
                rows(201, vec![body])
            }
            "schedule" => {
                self.drafts[index()].date = body["Date"].as_str().unwrap().parse().ok();
                rows(201, vec![json!({"Status": "programmed"})])
            }
            "status" => {
                let status = self.drafts[index()].date.map_or(0, |date| if date > now { 1 } else { 2 });
                rows(200, vec![json!({"ID": index() + 100, "Status": status})])
            }
            "hook" => (204, Value::Null),
            "cancel" => {
                self.drafts[index()].date.take_if(|date| *date > now);
                (204, Value::Null)
            }
            _ => {
                let (content, reason) = &self.completion;
                (
                    200,
                    json!({"model": "tiny-1", "choices": [{"message": {"content": content}, "finish_reason": reason}]}),
                )
            }
        };
        self.most_going_out = self.most_going_out.max(self.going_out());
        answer
    }
}

fn route(request: &Request) -> (&'static str, String) {
    let parts: Vec<_> = request.url.trim_start_matches("https://api.mailjet.com/v3/REST/").split('/').collect();
    let name = match (request.method, &parts[..]) {
        (Method::Get, ["contactslist?Limit=1000"]) => "lists",
        (Method::Get, ["contact", _, "getcontactslists?Limit=1000"]) => "lists_of",
        (Method::Post, ["contactslist", _, "managecontact"]) => "manage",
        (Method::Post, ["campaigndraft"]) => "create",
        (Method::Post, ["campaigndraft", _, "detailcontent"]) => "content",
        (Method::Post, ["campaigndraft", _, "schedule"]) => "schedule",
        (Method::Get, ["campaigndraft", _]) => "status",
        (Method::Delete, ["campaigndraft", _, "schedule"]) => "cancel",
        (Method::Post, ["https:", "", "models.example.com", "v1", "chat", "completions"]) => "complete",
        (Method::Post, ["https:", "", "build.example.com", "hook"]) => "hook",
        _ => panic!("{} is not on the allowlist", request.url),
    };
    (name, parts.get(1).copied().unwrap_or_default().to_owned())
}
