//! A segment: an inverted index, and all that ranks or lists a page without reading its text.

use std::cell::OnceCell;

use shared::ids::{Locale, TypeName};
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{U16, U32, U64},
};

use super::{BlobId, Inverted, Unreadable, table::Table};
use crate::ranking::Signature;

/// A segment is a table with these rows.
#[derive(Clone, Copy)]
enum Row {
    Packs,
    PairFilters,
    Facets,
    Entries,
    Signatures,
    Names,
    Keys,
    Dictionary,
    Lists,
    /// Both are empty unless the segment is small.
    CarriedPack,
    CarriedPairFilters,
}

pub struct Parts {
    pub packs: Vec<U64>,
    pub pair_filters: Option<U64>,
    /// Its one pack and its pair filters, in place of those blobs.
    pub carried: [Vec<u8>; 2],
    pub facets: Vec<Facet>,
    pub entries: Vec<Entry>,
    pub signatures: Vec<Signature>,
    /// Each page's id, URL and title in turn.
    pub names: Vec<String>,
    pub keys: Vec<Filed>,
    pub index: [Vec<u8>; 2],
}

/// Where a pack is, or a segment's pair filters.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Carried(&'a [u8]),
    Blob(BlobId),
}

impl Source<'_> {
    pub fn blob(self) -> Option<BlobId> {
        if let Self::Blob(blob) = self { Some(blob) } else { None }
    }
}

/// What a search can filter by.
#[derive(Clone, PartialEq)]
pub struct Facet {
    pub type_name: TypeName,
    pub locale: Option<Locale>,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Entry {
    /// Equal for translations of one page.
    pub group: U64,
    pub words: U32,
    pub passages: U32,
    /// Indexes into the segment's lists.
    pub facet: U16,
    pub pack: U16,
    /// Its place in that pack.
    pub slot: U16,
}

/// A page under the hash of one of its keys.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Filed {
    pub key: U64,
    pub page: U16,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub id: &'a str,
    pub url: &'a str,
    pub title: &'a str,
}

pub struct Segment {
    pub facets: Vec<Facet>,
    /// How many pages have each of those.
    pub facet_pages: Vec<usize>,
    /// Each page's length in words, laid out for the scoring loop.
    pub lengths: Vec<f32>,
    pub total_length: f32,
    by_url: OnceCell<Vec<Vec<u32>>>,
    blob: Vec<u8>,
}

impl Segment {
    pub fn write(mut parts: Parts) -> Vec<u8> {
        parts.keys.sort_by_key(|filed| filed.key.get());
        let facets = parts.facets.iter();
        let facets: Vec<&str> = facets
            .flat_map(|facet| [facet.type_name.as_str(), facet.locale.as_ref().map_or("", Locale::as_str)])
            .collect();
        Table::write(&[
            parts.packs.as_bytes(),
            parts.pair_filters.as_slice().as_bytes(),
            &Table::write(&facets),
            parts.entries.as_bytes(),
            parts.signatures.as_bytes(),
            &Table::write(&parts.names),
            parts.keys.as_bytes(),
            &parts.index[0],
            &parts.index[1],
            &parts.carried[0],
            &parts.carried[1],
        ])
    }

    pub fn open(blob: Vec<u8>) -> Result<Self, Unreadable> {
        let rows = Table::read(&blob)?;
        let (stored, mut facets) = (rows.table(Row::Facets as usize)?, Vec::new());
        while let Ok(type_name) = stored.text(2 * facets.len()) {
            let locale = stored.text(2 * facets.len() + 1)?;
            let locale = if locale.is_empty() { None } else { Some(locale.parse().map_err(|_| Unreadable)?) };
            facets.push(Facet { type_name: type_name.parse().map_err(|_| Unreadable)?, locale });
        }
        let entries = <[Entry]>::ref_from_bytes(rows.row(Row::Entries as usize)?).map_err(|_| Unreadable)?;
        let (mut facet_pages, mut lengths) = (vec![0; facets.len()], Vec::with_capacity(entries.len()));
        for entry in entries {
            *facet_pages.get_mut(usize::from(entry.facet.get())).ok_or(Unreadable)? += 1;
            lengths.push(entry.words.get() as f32);
        }
        Ok(Self { facets, facet_pages, total_length: lengths.iter().sum(), lengths, by_url: OnceCell::new(), blob })
    }

    #[inline(never)]
    fn row(&self, row: Row) -> &[u8] {
        Table::read(&self.blob).and_then(|table| table.row(row as usize)).unwrap_or_default()
    }

    fn list<T: FromBytes + Immutable + Unaligned>(&self, row: Row) -> &[T] {
        FromBytes::ref_from_bytes(self.row(row)).unwrap_or_default()
    }

    pub fn index(&self) -> Result<Inverted<'_>, Unreadable> {
        Inverted::read(self.row(Row::Dictionary), self.row(Row::Lists))
    }

    fn source(&self, blobs: Row, index: u16, carried: Row) -> Option<Source<'_>> {
        match self.list::<U64>(blobs).get(usize::from(index)) {
            Some(blob) => Some(Source::Blob(blob.get())),
            None => Some(self.row(carried)).filter(|bytes| !bytes.is_empty()).map(Source::Carried),
        }
    }

    pub fn pair_filters(&self) -> Option<Source<'_>> {
        self.source(Row::PairFilters, 0, Row::CarriedPairFilters)
    }

    /// Those of its packs and its pair filters.
    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        self.list::<U64>(Row::Packs).iter().chain(self.list(Row::PairFilters)).map(|blob| blob.get())
    }

    pub fn entries(&self) -> &[Entry] {
        self.list(Row::Entries)
    }

    pub fn entry(&self, page: u32) -> Result<&Entry, Unreadable> {
        self.entries().get(page as usize).ok_or(Unreadable)
    }

    pub fn signature(&self, page: u32) -> Result<&Signature, Unreadable> {
        self.list(Row::Signatures).get(page as usize).ok_or(Unreadable)
    }

    pub fn name(&self, page: u32) -> Result<Name<'_>, Unreadable> {
        let [id, url, title] = self.name_in_bytes(page)?;
        let text = |bytes| str::from_utf8(bytes).map_err(|_| Unreadable);
        Ok(Name { id: text(id)?, url: text(url)?, title: text(title)? })
    }

    /// The id, URL and title, for a reply: checking that they are UTF-8 would take as long as writing them.
    pub fn name_in_bytes(&self, page: u32) -> Result<[&[u8]; 3], Unreadable> {
        let (names, first) = (Table::read(self.row(Row::Names))?, 3 * page as usize);
        Ok([names.row(first)?, names.row(first + 1)?, names.row(first + 2)?])
    }

    /// For each facet, its pages in the order of their URLs. They are sorted when they are first listed.
    pub fn by_url(&self) -> Result<&[Vec<u32>], Unreadable> {
        if let Some(sorted) = self.by_url.get() {
            return Ok(sorted);
        }
        let mut named = vec![Vec::new(); self.facets.len()];
        for (page, entry) in (0..).zip(self.entries()) {
            let Name { url, id, .. } = self.name(page)?;
            named.get_mut(usize::from(entry.facet.get())).ok_or(Unreadable)?.push((url, id, page));
        }
        named.iter_mut().for_each(|pages| pages.sort_unstable());
        let numbers = |pages: Vec<_>| pages.into_iter().map(|(_, _, page)| page).collect();
        Ok(self.by_url.get_or_init(|| named.into_iter().map(numbers).collect()))
    }

    pub fn facet(&self, page: u32) -> Result<&Facet, Unreadable> {
        self.facets.get(usize::from(self.entry(page)?.facet.get())).ok_or(Unreadable)
    }

    /// The pack that has the page's record, and its place there.
    pub fn record_place(&self, page: u32) -> Result<(Source<'_>, usize), Unreadable> {
        let entry = self.entry(page)?;
        let pack = self.source(Row::Packs, entry.pack.get(), Row::CarriedPack).ok_or(Unreadable)?;
        Ok((pack, entry.slot.get().into()))
    }

    /// The pages that are filed under a key's hash, in order.
    pub fn pages_named(&self, key: u64) -> impl Iterator<Item = u32> {
        let all = self.list::<Filed>(Row::Keys);
        let from_first = all[all.partition_point(|filed| filed.key.get() < key)..].iter();
        from_first.take_while(move |filed| filed.key.get() == key).map(|filed| filed.page.get().into())
    }
}
