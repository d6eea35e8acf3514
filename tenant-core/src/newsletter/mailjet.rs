//! The bodies of Mailjet's REST API, version 3.

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use shared::{email::Email, policy::Newsletter};

use super::mail::Mail;
use crate::outbound::{Call, Failure, Route};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct List {
    #[serde(rename = "ID")]
    pub id: u64,
    pub subscriber_count: u64,
    pub is_deleted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Membership {
    #[serde(rename = "ListID")]
    pub list_id: u64,
    pub is_unsub: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Draft {
    #[serde(rename = "ID")]
    pub id: u64,
    status: i8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DraftStatus {
    /// Archived or deleted, which Mailjet allows both before and after sending.
    PutAway,
    Draft,
    Programmed,
    Sent,
}

impl Draft {
    pub fn status(&self) -> DraftStatus {
        match self.status {
            ..0 => DraftStatus::PutAway,
            0 => DraftStatus::Draft,
            1 => DraftStatus::Programmed,
            2.. => DraftStatus::Sent,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Schedule {
    status: String,
}

impl Schedule {
    /// The guide spells it in lower case, and the SDK with a capital.
    pub fn is_programmed(&self) -> bool {
        self.status.eq_ignore_ascii_case("programmed")
    }
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ContactAction {
    /// Leaves someone who unsubscribed as they are.
    AddNoForce,
    AddForce,
    Unsub,
}

pub fn manage_contact(list: u64, email: &Email, action: ContactAction) -> Call {
    Call { route: Route::ManageContact { list }, body: Some(json!({"Email": email, "Action": action})) }
}

/// `title` is seen only in Mailjet's own pages.
pub fn create_draft(channel: &Newsletter, list: u64, subject: &str, title: &str) -> Call {
    let body = json!({
        "Locale": channel.locale,
        "Sender": channel.sender_name,
        "SenderName": channel.sender_name,
        "SenderEmail": channel.sender_email.trim(),
        "Subject": subject,
        "ContactsListID": list,
        "Title": title,
    });
    Call { route: Route::CreateDraft, body: Some(body) }
}

pub fn set_content(draft: u64, mail: &Mail) -> Call {
    Call { route: Route::SetContent(draft), body: Some(json!({"Html-part": mail.html, "Text-part": mail.text})) }
}

pub fn schedule(draft: u64, at: Timestamp) -> Call {
    Call { route: Route::Schedule(draft), body: Some(json!({"Date": format!("{at:.0}")})) }
}

pub fn rows<T: DeserializeOwned>(mut answer: Value) -> Result<Vec<T>, Failure> {
    let data = answer.get_mut("Data").map(Value::take).unwrap_or_default();
    serde_json::from_value(data).map_err(|_| malformed())
}

pub fn only_row<T: DeserializeOwned>(answer: Value) -> Result<T, Failure> {
    <[T; 1]>::try_from(rows(answer)?).map(|[row]| row).map_err(|_| malformed())
}

pub fn malformed() -> Failure {
    Route::Lists.malformed()
}
