//! The analyzer and the published format: the tenant writes it, and the public Worker reads it.
//!
//! A page goes one way. [`PublicPage::sanitize`] keeps what a visitor could see, a
//! [`SegmentBuilder`] turns such pages into blobs, a [`Manifest`] lists the blobs, and a [`Site`]
//! answers from them.

mod format;
mod plugin;
mod ranking;
mod reader;
mod sanitize;
mod text;

pub use self::{
    format::{BlobId, FORMAT, Generation, Manifest, SegmentBuilder, SegmentRef, SiteProfile, blob_key, manifest_key},
    plugin::{Needs, PluginListing, PluginReading, PluginRecord, PublicPlugin, RecordRef},
    reader::{Cache, Content, ListPages, Listed, Listing, PublicResults, Site, Store},
    sanitize::{PublicPage, Published},
    text::{Analyzer, FTS5_TOKENIZER, Passage, Query, best_passage, locales_meant, passages},
};
