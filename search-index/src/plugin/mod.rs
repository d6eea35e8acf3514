//! Answers the entries of a plugin that only read, for both gateways alike.

mod prompt;
mod public;
mod select;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use shared::{
    command::State,
    ids::{CollectionName, FieldName, ItemId},
    limits::RESULT_PAGE_BYTES,
    plugin::{Entry, PluginManifest, Provenance, RecordOperation},
    policy::Allow,
    refusal::{Refusal, parse_arguments},
    refuse,
};

pub use self::public::{PluginListing, PublicPlugin};
use self::select::Selection;
use crate::text::Analyzer;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginRecord {
    pub collection: CollectionName,
    pub id: ItemId,
    pub fields: Map<String, Value>,
    /// From [`PluginReading::terms_of`]. A search finds no record that lacks them.
    pub terms: Option<String>,
    /// Only members are told.
    #[serde(skip)]
    pub version: Option<(u32, State)>,
}

/// A plugin, as one kind of caller may read it.
pub struct PluginReading<'a> {
    pub manifest: &'a PluginManifest,
    pub provenance: &'a Provenance,
    /// What a field must allow to be shown, searched or filtered by.
    pub access: Allow,
    pub analyzer: Analyzer,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordRef {
    pub id: ItemId,
}

/// What it takes to know of each record, to choose those that an entry shows.
#[derive(Default)]
pub struct Needs {
    pub fields: Vec<String>,
    pub terms: bool,
}

impl PluginReading<'_> {
    pub fn needs(&self, entry: Entry, arguments: &str) -> Result<Needs, Refusal> {
        Ok(self.selection(entry, arguments)?.map(|selection| selection.needs()).unwrap_or_default())
    }

    /// `records` are newest first. The result is JSON.
    pub fn answer(&self, entry: Entry, arguments: &str, records: &[PluginRecord]) -> Result<String, Refusal> {
        self.answer_from(entry, arguments, records, Ok)
    }

    /// As [`Self::answer`], from records that have only what [`Self::needs`] names. `whole` gives the rest of one.
    pub fn answer_from<'r, R: Borrow<PluginRecord>, E: From<Refusal>>(
        &self,
        entry: Entry,
        arguments: &str,
        records: &'r [PluginRecord],
        whole: impl Fn(&'r PluginRecord) -> Result<R, E>,
    ) -> Result<String, E> {
        let mut named = records.iter().filter(|record| entry.collections().contains(&record.collection));
        let shown = |record, with_body| whole(record).map(|record| self.shown(record.borrow(), with_body));
        let mut result = match (entry, self.selection(entry, arguments)?) {
            (Entry::Prompt(prompt), _) => prompt::render(prompt, arguments)?,
            (_, Some(selection)) => {
                let found = selection.apply(self, named);
                let wanted = found.iter().skip(selection.offset).take(selection.limit);
                page(&selection, wanted.map(|record| shown(record, false)).collect::<Result<_, E>>()?, found.len())
            }
            (_, None) => {
                let RecordRef { id } = parse_arguments(arguments)?;
                match named.find(|record| record.id == id) {
                    Some(record) => shown(record, true)?,
                    None => refuse!(NotFound, "no record here has the id {id}"),
                }
            }
        };
        // MCP fixes the shape of a prompt, and leaves only `_meta` free.
        let holder = if matches!(entry, Entry::Prompt(_)) { &mut result["_meta"] } else { &mut result };
        holder["provenance"] = json!(self.provenance);
        match result.to_string() {
            json if json.len() <= RESULT_PAGE_BYTES => Ok(json),
            _ => refuse!(InvalidArgument, "the result would exceed {RESULT_PAGE_BYTES} bytes"),
        }
    }

    /// `None` for an entry that lists no records.
    fn selection(&self, entry: Entry, arguments: &str) -> Result<Option<Selection>, Refusal> {
        Ok(match entry {
            Entry::Resource(_) => Some(Selection::NEWEST),
            Entry::Tool(tool) if matches!(tool.operation, RecordOperation::Search | RecordOperation::List) => {
                Some(Selection::parse(self, tool, arguments)?)
            }
            _ => None,
        })
    }

    /// A list leaves out each record's body.
    fn shown(&self, record: &PluginRecord, with_body: bool) -> Value {
        let fields = self.visible_fields(record).filter(|(name, _)| with_body || *name != FieldName::BODY);
        let fields: Map<_, _> = fields.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut shown = json!({"id": record.id, "collection": record.collection, "fields": fields});
        if let Some((version, state)) = record.version {
            (shown["version"], shown["state"]) = (version.into(), json!(state));
        }
        shown
    }

    fn visible_fields<'r>(&self, record: &'r PluginRecord) -> impl Iterator<Item = (&'r String, &'r Value)> {
        let collection = self.manifest.collections.get(&record.collection);
        record
            .fields
            .iter()
            .filter(move |(name, _)| collection.is_some_and(|known| known.allowing(name, self.access).is_some()))
    }
}

/// As many of the wanted records as fit a result.
fn page(selection: &Selection, wanted: Vec<Value>, total: usize) -> Value {
    /// What the rest of a result may take.
    const FRAME_BYTES: usize = 1_000;
    let mut bytes = FRAME_BYTES;
    let fits = |(index, record): &(usize, Value)| {
        bytes += record.to_string().len();
        *index == 0 || bytes <= RESULT_PAGE_BYTES
    };
    let records: Vec<Value> = wanted.into_iter().enumerate().take_while(fits).map(|(_, record)| record).collect();
    let end = selection.offset.saturating_add(records.len());
    let mut page = json!({"records": records, "total": total});
    if selection.has_cursor && end < total {
        page["next_cursor"] = end.to_string().into();
    }
    page
}
