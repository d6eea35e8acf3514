//! Plugins. Their records are reachable from here alone, through an entry that an enabled manifest declares.

mod change;
mod installed;
mod mutation;
pub mod records;
mod shown;

use search_index::{Analyzer, PluginReading, RecordRef};
use shared::{
    command::Operation,
    plugin::{Entry, UsePlugin},
    policy::Allow,
    refusal::parse_arguments,
    refuse,
};

use self::mutation::Mutation;
pub use self::{
    change::PluginChange,
    installed::{Plugin, is_signed, list},
};
use crate::{
    error::Result,
    guard::{Answer, Permit, Routed},
};

/// `operation` is the grant's. The gateway chose it from the manifest, which may have changed since.
pub fn use_entry(permit: &Permit, operation: Operation, call: &UsePlugin) -> Result<Routed> {
    let plugin = Plugin::find(permit.db, permit.site, &call.plugin)?.filter(|plugin| plugin.is_served(permit.policy));
    let found = plugin.as_ref().and_then(|plugin| {
        let entry = plugin.manifest.entry(call)?;
        Some((plugin, entry, plugin.manifest.operation_for(entry)?))
    });
    let Some((plugin, entry, declared)) = found else {
        refuse!(NotFound, "no enabled plugin has the {} {} of {}", call.kind, call.entry, call.plugin);
    };
    if operation != declared {
        refuse!(Forbidden, "the {} {} of {} needs {}", call.kind, call.entry, call.plugin, declared.permission());
    }
    let arguments = call.arguments.get();
    if let Entry::Tool(tool) = entry
        && entry.mutates()
    {
        return Ok(Mutation::prepare(permit, plugin, tool, arguments)?.into());
    }
    let reading = PluginReading {
        manifest: &plugin.manifest,
        provenance: &plugin.provenance(),
        access: Allow::Read,
        analyzer: Analyzer::of(permit.policy.site.locales.first()),
    };
    let records = match parse_arguments::<RecordRef>(arguments) {
        Ok(RecordRef { id }) => Vec::from_iter(records::draft(permit, &call.plugin, &id)?),
        Err(_) => records::outlines(permit, &reading, entry.collections(), &reading.needs(entry, arguments)?)?,
    };
    let whole = |outline: &_| records::whole(permit, &call.plugin, outline);
    let json = serde_json::value::RawValue::from_string(reading.answer_from(entry, arguments, &records, whole)?)?;
    Ok(Answer::touching(&json, format!("{} {} of {}", call.kind, call.entry, call.plugin))?.into())
}
