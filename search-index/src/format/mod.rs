//! What is in KV.
//!
//! Each site has one manifest, which is rewritten, and many blobs, which never are. A blob is a
//! segment, which indexes up to a few thousand pages, or a pack, which holds a few pages' text.
//! Both are read in place: opening one parses next to nothing. A small segment carries its one pack.

mod bits;
mod builder;
mod excerpt;
mod inverted;
mod keys;
mod manifest;
mod near;
mod pairs;
mod record;
mod segment;
mod table;

pub use self::{
    builder::SegmentBuilder,
    manifest::{BlobId, FORMAT, Generation, Manifest, SegmentRef, SiteProfile, blob_key, manifest_key},
};
pub(crate) use self::{
    inverted::{Inverted, Posting, Postings},
    keys::Key,
    pairs::{PairFilters, WordPair},
    record::Record,
    segment::{Entry, Facet, Segment, Source},
};

/// A blob has not reached this data centre yet, or is not what its manifest says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unreadable;
