//! Answers the entries of a plugin that only read, for both gateways alike.

mod prompt;
mod public;
mod select;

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
    /// The public copy has them ready. Otherwise a search works them out.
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

impl PluginReading<'_> {
    /// `records` are newest first. The result is JSON.
    pub fn answer(&self, entry: Entry, arguments: &str, records: &[PluginRecord]) -> Result<String, Refusal> {
        let mut named = records.iter().filter(|record| entry.collections().contains(&record.collection));
        let mut result = match entry {
            Entry::Prompt(prompt) => prompt::render(prompt, arguments)?,
            Entry::Resource(_) => self.page(&Selection::NEWEST, named),
            Entry::Tool(tool) if matches!(tool.operation, RecordOperation::Search | RecordOperation::List) => {
                self.page(&Selection::parse(self, tool, arguments)?, named)
            }
            Entry::Tool(_) | Entry::ResourceTemplate(_) => {
                let RecordRef { id } = parse_arguments(arguments)?;
                match named.find(|record| record.id == id) {
                    Some(record) => self.shown(record, true),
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

    fn page<'r>(&self, selection: &Selection, records: impl Iterator<Item = &'r PluginRecord>) -> Value {
        /// What the rest of a result may take.
        const FRAME_BYTES: usize = 1_000;
        let (found, mut bytes) = (selection.apply(self, records), FRAME_BYTES);
        let wanted = found.iter().skip(selection.offset).take(selection.limit).map(|record| self.shown(record, false));
        let fits = |(index, record): &(usize, Value)| {
            bytes += record.to_string().len();
            *index == 0 || bytes <= RESULT_PAGE_BYTES
        };
        let records: Vec<Value> = wanted.enumerate().take_while(fits).map(|(_, record)| record).collect();
        let end = selection.offset.saturating_add(records.len());
        let mut page = json!({"records": records, "total": found.len()});
        if selection.has_cursor && end < found.len() {
            page["next_cursor"] = end.to_string().into();
        }
        page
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
