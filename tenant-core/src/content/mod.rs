//! Items, their immutable versions, and the URLs that lead to them.

pub mod addresses;
mod item;
mod lineage;
pub mod live;
pub mod merging;
mod version;
mod view;

pub use shared::reading::value_as_text;

pub use self::{
    item::{Item, readable_types},
    lineage::Lineage,
    version::{NewVersion, Origin, Text, Version, describe_draft},
    view::{rendered, text_fields},
};
