//! Which rows a backup carries, and how each is written as a record.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json, value::RawValue};
use shared::{
    access::Channel,
    command::{Operation, Origin, Stage},
    digest::Digest,
    grant::Caller,
    ids::{
        ActorId, CampaignId, CollectionName, ItemId, JobId, ListAlias, Locale, PagePath, PlanId, PluginName, RequestId,
        TypeName,
    },
    limits::PAGE_BYTES,
    plugin::Artifact,
    refusal::Code,
};

use crate::{
    content::{addresses, live::ReleasedBy},
    error::Result,
    generation, newsletter, plugins,
};

pub struct Table {
    /// What the backup calls one of its rows.
    pub record: &'static str,
    pub name: &'static str,
    /// The rows to carry.
    pub condition: &'static str,
    /// A restore inserts them in this order.
    pub order: &'static str,
    /// Set if its rows never change, so that they need no snapshot: about how many bytes one has.
    pub immutable_size: Option<&'static str>,
    pub columns: &'static [Column],
}

pub struct Column {
    pub name: &'static str,
    pub form: Form,
    /// Whether a restore may store this value.
    pub fits: fn(&Value) -> bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// Text in SQLite, and a value of its own in a record.
    Json,
    /// An item's key in SQLite, and its id in a record. Keys differ from one tenant to the next.
    Item,
}

const fn plain<T: DeserializeOwned>(name: &'static str) -> Column {
    Column { name, form: Form::Plain, fits: |value| T::deserialize(value).is_ok() }
}

const fn json<T: DeserializeOwned>(name: &'static str) -> Column {
    Column { form: Form::Json, ..plain::<T>(name) }
}

const fn only(name: &'static str, fits: fn(&Value) -> bool) -> Column {
    Column { name, form: Form::Plain, fits }
}

const fn flag(name: &'static str) -> Column {
    only(name, |value| *value == 0 || *value == 1)
}

const fn time(name: &'static str) -> Column {
    only(name, |value| value.as_i64().is_some_and(|time| jiff::Timestamp::from_millisecond(time).is_ok()))
}

const ITEM: Column = Column { form: Form::Item, ..plain::<ItemId>("item") };
const CALLER: Column = json::<Caller>("caller");

const fn table(record: &'static str, name: &'static str, order: &'static str, columns: &'static [Column]) -> Table {
    Table { record, name, condition: "true", order, immutable_size: None, columns }
}

/// Items come first, since others refer to them.
pub const TABLES: &[Table] = &[
    table(
        "item",
        "items",
        "key",
        &[
            plain::<ItemId>("id"),
            plain::<Option<TypeName>>("type"),
            plain::<u32>("draft"),
            plain::<Option<u32>>("live"),
            plain::<u32>("releases"),
            plain::<Option<ReleasedBy>>("released_by"),
            flag("conflicted"),
            plain::<Option<u32>>("imported"),
            plain::<Option<i64>>("committed_at"),
            plain::<Option<u32>>("withheld_since"),
            plain::<Option<u32>>("taken_down"),
            plain::<PagePath>("path"),
            plain::<String>("title"),
            plain::<String>("url"),
            plain::<Option<Locale>>("locale"),
            plain::<String>("translation_key"),
            time("updated_at"),
        ],
    ),
    table("imported_part", "imported_parts", "part", &[plain::<String>("part"), time("committed_at")]),
    table("path", "paths", "path", &[ITEM, plain::<String>("path")]),
    table(
        "address",
        "addresses",
        "lookup, item, kind",
        &[ITEM, plain::<String>("lookup"), plain::<addresses::Kind>("kind"), flag("is_alias"), plain::<String>("url")],
    ),
    table(
        "review",
        "reviews",
        "item, version",
        &[
            ITEM,
            plain::<u32>("version"),
            plain::<Stage>("verdict"),
            CALLER,
            plain::<String>("note"),
            time("created_at"),
        ],
    ),
    Table {
        condition: "applied_at IS NOT NULL",
        ..table(
            "plan",
            "plans",
            "rowid",
            &[
                plain::<PlanId>("id"),
                CALLER,
                plain::<String>("intent"),
                plain::<Option<String>>("model"),
                plain::<Digest>("digest"),
                plain::<Digest>("policy_digest"),
                time("created_at"),
                time("applied_at"),
                flag("is_quick_fix"),
            ],
        )
    },
    Table {
        condition: "saved IS NOT NULL",
        ..table(
            "plan_step",
            "plan_steps",
            "rowid",
            &[
                plain::<PlanId>("plan"),
                plain::<ItemId>("item_id"),
                plain::<Option<u32>>("base"),
                plain::<u32>("saved"),
                flag("is_authored"),
                json::<Option<Vec<u32>>>("revived"),
                plain::<PagePath>("path"),
            ],
        )
    },
    Table {
        condition: "status = 'scheduled'",
        ..table(
            "schedule",
            "requests",
            "rowid",
            &[
                plain::<RequestId>("id"),
                only("status", |status| status == "scheduled"),
                only("operation", |name| Operation::deserialize(name).is_ok_and(|it| it == Operation::PublishContent)),
                plain::<String>("title"),
                CALLER,
                plain::<String>("message"),
                time("created_at"),
                time("due_at"),
                json::<Map<String, Value>>("arguments"),
            ],
        )
    },
    table(
        "plugin",
        "plugins",
        "name",
        &[
            plain::<PluginName>("name"),
            flag("is_enabled"),
            Column {
                form: Form::Json,
                ..only("artifact", |value| {
                    Artifact::deserialize(value)
                        .is_ok_and(|it| plugins::is_signed(&it) && it.checked_manifest().is_ok())
                })
            },
        ],
    ),
    table(
        "plugin_record",
        "plugin_records",
        "rowid",
        &[
            plain::<PluginName>("plugin"),
            plain::<CollectionName>("collection"),
            plain::<ItemId>("id"),
            plain::<u32>("version"),
            plain::<u32>("number"),
            flag("is_draft"),
            flag("is_live"),
            CALLER,
            time("created_at"),
            json::<Map<String, Value>>("fields"),
        ],
    ),
    table("serial", "serials", "prefix", &[plain::<String>("prefix"), plain::<u32>("last")]),
    table(
        "generation",
        "generations",
        "rowid",
        &[
            plain::<JobId>("id"),
            plain::<ItemId>("topic"),
            plain::<generation::RunStatus>("status"),
            CALLER,
            time("created_at"),
            plain::<u32>("attempts"),
            plain::<Option<String>>("problem"),
            plain::<Option<ItemId>>("issue"),
            json::<Option<generation::Provenance>>("provenance"),
        ],
    ),
    table(
        "campaign",
        "campaigns",
        "rowid",
        &[
            plain::<CampaignId>("id"),
            plain::<ItemId>("issue"),
            plain::<u32>("version"),
            plain::<ListAlias>("list"),
            plain::<u64>("list_id"),
            time("send_at"),
            plain::<String>("time_zone"),
            plain::<ActorId>("asker"),
            CALLER,
            plain::<newsletter::State>("state"),
            plain::<newsletter::Step>("step"),
            plain::<Option<u64>>("draft_id"),
            plain::<Option<i64>>("unsure_until"),
            plain::<u32>("retries"),
            plain::<Option<String>>("problem"),
            plain::<Option<String>>("abort_reason"),
        ],
    ),
    table(
        "campaign_attempt",
        "campaign_attempts",
        "campaign, number",
        &[
            plain::<CampaignId>("campaign"),
            plain::<u32>("number"),
            plain::<newsletter::Step>("step"),
            time("at"),
            plain::<Option<String>>("outcome"),
            plain::<Option<String>>("problem"),
        ],
    ),
    Table {
        immutable_size: Some("octet_length(source) + 400"),
        ..table(
            "version",
            "versions",
            "rowid",
            &[
                ITEM,
                plain::<u32>("number"),
                json::<Vec<u32>>("parents"),
                plain::<Origin>("origin"),
                plain::<Option<PlanId>>("plan"),
                plain::<Option<u32>>("restored"),
                CALLER,
                time("created_at"),
                plain::<PagePath>("path"),
                flag("discoverable"),
                plain::<Digest>("digest"),
                only("source", |source| {
                    source
                        .as_str()
                        .is_some_and(|text| text.len() <= PAGE_BYTES && page_source::Page::parse(text).is_ok())
                }),
            ],
        )
    },
    AUDIT,
];

pub const AUDIT: Table = Table {
    immutable_size: Some("400"),
    ..table(
        "audit",
        "audit",
        "number",
        &[
            only("number", |number| i32::deserialize(number).is_ok_and(|number| number > 0)),
            time("at"),
            plain::<ActorId>("actor"),
            plain::<String>("name"),
            plain::<String>("client"),
            plain::<Channel>("channel"),
            plain::<String>("operation"),
            plain::<Option<Code>>("refused"),
            plain::<String>("detail"),
        ],
    )
};

impl Table {
    pub fn of_record(record: &str) -> Option<&'static Self> {
        TABLES.iter().find(|table| table.record == record)
    }

    /// The rest of a query for the rows of the site `?1`.
    pub fn rows(&self) -> String {
        format!("FROM {} WHERE site = ?1 AND {}", self.name, self.condition)
    }

    /// The expressions whose values [`Self::record_of`] takes.
    pub fn selection(&self) -> String {
        self.list(|_, column| match column.form {
            Form::Item => format!("(SELECT id FROM items WHERE key = {}.{})", self.name, column.name),
            Form::Plain | Form::Json => column.name.to_owned(),
        })
    }

    /// Takes the site, then a record's values. It returns no row if they break a constraint.
    pub fn insertion(&self) -> String {
        let values = self.list(|index, column| match column.form {
            Form::Item => format!("(SELECT key FROM items WHERE site = ?1 AND id = ?{})", index + 2),
            Form::Plain | Form::Json => format!("?{}", index + 2),
        });
        format!("INSERT OR IGNORE INTO {} (site, {}) VALUES (?1, {values}) RETURNING 1", self.name, self.column_names())
    }

    pub fn column_names(&self) -> String {
        self.list(|_, column| column.name.to_owned())
    }

    pub fn record_of(&self, cells: Vec<Value>) -> Result<Box<RawValue>> {
        let fields = self.columns.iter().zip(cells).map(|(column, cell)| {
            let value = match cell {
                Value::String(text) if column.form == Form::Json => serde_json::from_str(&text)?,
                cell => cell,
            };
            Ok((column.name.to_owned(), value))
        });
        Ok(serde_json::value::to_raw_value(&json!({self.record: fields.collect::<Result<Map<_, _>>>()?}))?)
    }

    fn list(&self, spell: impl Fn(usize, &Column) -> String) -> String {
        self.columns.iter().enumerate().map(|(index, column)| spell(index, column)).collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn every_stored_column_is_carried_or_left_out_on_purpose() {
    let rebuilt = [
        "sqlite_",
        "sites",
        "items.key",
        "revisions",
        "draft_",
        "unindexed_drafts",
        "plugin_records.terms",
        "public_",
        "audit_",
    ];
    let under_way = [
        "backup",
        "restores",
        "spent_grants",
        "quotas",
        "idempotency_keys",
        "jobs",
        "requests.decider",
        "requests.shown",
        "plan_steps.source",
    ];
    let left_out = [&rebuilt[..], &under_way, &["webhook_secrets"]].concat();
    let sqlite = rusqlite::Connection::open_in_memory().unwrap();
    sqlite.execute_batch(&crate::db::MIGRATIONS.concat()).unwrap();
    let sql = "SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND columns.name <> 'site'";
    let mut columns = sqlite.prepare(sql).unwrap();
    for row in columns.query_map([], |row| <(String, String)>::try_from(row)).unwrap() {
        let (table, column) = row.unwrap();
        let is_carried = TABLES.iter().any(|it| it.name == table && it.columns.iter().any(|it| it.name == column));
        let name = format!("{table}.{column}");
        assert!(is_carried || left_out.iter().any(|start| name.starts_with(start)), "{name}");
    }
}
