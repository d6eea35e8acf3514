//! Turns public pages into one segment and its packs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    io,
};

use rustc_hash::FxHashMap;

use super::{
    BlobId, Entry, Facet, Key, PairFilters, Record, Segment,
    inverted::InvertedWriter,
    segment::{Filed, Parts},
    table::Table,
};
use crate::{
    ranking::{Signature, Usage, stable_hash},
    sanitize::{PublicPage, Visible},
    text::{Analyzer, Role, closed_compounds, for_each_token, hyphenated, implied_zeros, spelled},
};

/// The most that a pack holds on average. Smaller packs cost more KV writes, and larger ones more
/// CPU for each hit that is not cached.
const PACK_BYTES: usize = 192 * 1024;
/// With fewer, a search for a phrase can read them all.
const FEWEST_PACKS_WITH_PAIR_FILTERS: usize = 4;
/// How many more times a heading's words count than the others.
const HEADING_REPEATS: usize = 2;
/// Bounds the memo on text that never repeats a word.
const MOST_REMEMBERED_WORDS: usize = 100_000;

/// Takes pages one at a time, so that only their records stay in memory.
#[derive(Default)]
pub struct SegmentBuilder {
    index: InvertedWriter,
    facets: Vec<Facet>,
    entries: Vec<Entry>,
    /// Each page's most frequent topics, with their counts.
    main_topics: Vec<Vec<(u64, u32)>>,
    topic_usage: FxHashMap<u64, Usage>,
    names: Vec<String>,
    keys: Vec<Filed>,
    pair_filters: Vec<Vec<u8>>,
    /// Each with the hash of its page's id.
    records: Vec<(u64, Vec<u8>)>,
    /// Stemming is most of the analyzer's work, and words repeat.
    known_words: FxHashMap<Analyzer, FxHashMap<String, KnownWord>>,
}

struct KnownWord {
    term: Option<String>,
    /// The term's hash, if it says something about a page's topic.
    topic: Option<u64>,
    /// The hash of its spelling.
    spelled: u64,
}

#[derive(Default)]
struct Analyzed {
    /// The hash of each one's spelling.
    words: Vec<u64>,
    topics: FxHashMap<u64, u32>,
}

impl SegmentBuilder {
    /// Returns the page's number in the segment. A segment holds at most 65,535.
    pub fn add(&mut self, page: &PublicPage) -> io::Result<u32> {
        let page = page.visible();
        let number = u16::try_from(self.entries.len() + 1).map_err(io::Error::other)? - 1;
        let (analyzer, mut text) = (Analyzer::of(page.locale()), Analyzed::default());
        self.analyze(analyzer, &page.title, &mut text);
        // The page about `1.20` is also the one about `1.20.0`.
        implied_zeros(&page.title).for_each(|pair| self.index.add(&pair));
        text.topics.values_mut().for_each(|count| *count *= 2);
        let mut cuts = Vec::with_capacity(page.passages.len());
        for passage in &page.passages {
            cuts.push(text.words.len());
            self.index.end_passage();
            self.analyze(analyzer, &passage.text, &mut text);
            if passage.heading_length > 0 {
                let heading = &passage.text[..passage.heading_length];
                let terms = (analyzer.terms(heading) + &analyzer.accented_terms(heading)).repeat(HEADING_REPEATS);
                terms.split_terminator(' ').for_each(|term| self.index.add(term));
            }
        }
        self.index.end_passage();
        self.keys.extend(keys(page).into_iter().map(|key| Filed { key: key.into(), page: number.into() }));
        let group = if page.locale().is_some() { &page.address.translation_key } else { page.id.as_str() };
        let facet = self.facet_of(page);
        self.entries.push(Entry {
            group: stable_hash(group).into(),
            words: (text.words.len() as u32).into(),
            passages: (page.passages.len() as u32 + 1).into(),
            facet: facet.into(),
            pack: 0.into(),
            slot: 0.into(),
        });
        self.pair_filters.push(PairFilters::filter_of(&text.words, &cuts));
        self.add_topics(text.topics.into_iter().collect());
        self.names.extend([page.id.to_string(), page.url.clone(), page.title.clone()]);
        self.records.push((stable_hash(page.id.as_str()), Record::write(page)));
        Ok(number.into())
    }

    fn analyze(&mut self, analyzer: Analyzer, text: &str, analyzed: &mut Analyzed) {
        let known = self.known_words.entry(analyzer).or_default();
        if known.len() > MOST_REMEMBERED_WORDS {
            known.clear();
        }
        for_each_token(text, |token, role| {
            if matches!(role, Role::Pair | Role::Character | Role::Major) {
                return self.index.add(token);
            }
            let word = match known.get(token) {
                Some(word) => word,
                None => known.entry(token.to_owned()).or_insert(KnownWord::of(analyzer, token, role)),
            };
            word.term.iter().for_each(|term| self.index.add(term));
            analyzed.words.extend(role.is_primary().then_some(word.spelled));
            if let Some(topic) = word.topic {
                *analyzed.topics.entry(topic).or_default() += 1;
            }
        });
        closed_compounds(text).for_each(|closed| self.index.add(&hyphenated(&analyzer.term(&closed, Role::Closed))));
    }

    fn add_topics(&mut self, mut topics: Vec<(u64, u32)>) {
        for &(topic, count) in &topics {
            let usage = self.topic_usage.entry(topic).or_default();
            usage.pages += 1;
            usage.occurrences += count as usize;
        }
        topics.sort_unstable_by_key(|&(topic, count)| Reverse((count, topic)));
        self.main_topics.push(topics[..topics.len().min(Signature::TERMS)].to_vec());
    }

    /// A topic's weight is judged within the segment, which a sweep makes large enough to tell.
    fn signatures(&self) -> Vec<Signature> {
        let weigh = |&(topic, count): &(u64, u32)| {
            let usage = self.topic_usage[&topic];
            (topic, (1.0 + (count as f32).ln()) * usage.rarity(self.entries.len()) * usage.burstiness())
        };
        self.main_topics.iter().map(|topics| Signature::of(&topics.iter().map(weigh).collect::<Vec<_>>())).collect()
    }

    fn facet_of(&mut self, page: &Visible) -> u16 {
        let facet = Facet { type_name: page.type_name.clone(), locale: page.locale().cloned() };
        let known = self.facets.iter().position(|known| *known == facet);
        known.unwrap_or_else(|| {
            self.facets.push(facet);
            self.facets.len() - 1
        }) as u16
    }

    /// Stores each pack with `store_pack`, then returns the segment. If the pages' text takes at
    /// most `carried_bytes`, the segment carries it and nothing is stored.
    ///
    /// A page's id decides its pack, so a segment that is built again with one page changed has
    /// the same packs but one, byte for byte, and the writer need not store those again.
    pub async fn finish<E: From<io::Error>>(
        mut self,
        carried_bytes: usize,
        mut store_pack: impl AsyncFnMut(Vec<u8>) -> Result<BlobId, E>,
    ) -> Result<Vec<u8>, E> {
        let signatures = self.signatures();
        drop((self.known_words, self.topic_usage));
        let index = self.index.finish(&self.entries)?;
        let bytes: usize = self.records.iter().map(|(_, record)| record.len()).sum();
        let is_carried = bytes <= carried_bytes;
        let buckets = if is_carried { 1 } else { bytes.div_ceil(PACK_BYTES).next_power_of_two() as u64 };
        let mut packs = BTreeMap::<u64, Vec<_>>::new();
        for (page, (hash, record)) in self.records.into_iter().enumerate() {
            packs.entry(hash % buckets).or_default().push((hash, page, record));
        }
        let (mut stored, mut carried) = (Vec::new(), [Vec::new(), Vec::new()]);
        for mut members in packs.into_values() {
            members.sort_unstable_by_key(|(hash, ..)| *hash);
            for (slot, (_, page, _)) in members.iter().enumerate() {
                self.entries[*page].pack = (stored.len() as u16).into();
                self.entries[*page].slot = (slot as u16).into();
            }
            let pack = Table::write(&members.into_iter().map(|(.., record)| record).collect::<Vec<_>>());
            if is_carried {
                carried = [pack, PairFilters::write(&self.pair_filters)];
            } else {
                stored.push(store_pack(pack).await?.into());
            }
        }
        let mut pair_filters = None;
        if stored.len() >= FEWEST_PACKS_WITH_PAIR_FILTERS {
            pair_filters = Some(store_pack(PairFilters::write(&self.pair_filters)).await?.into());
        }
        let Self { facets, entries, names, keys, .. } = self;
        Ok(Segment::write(Parts {
            packs: stored,
            pair_filters,
            carried,
            facets,
            entries,
            signatures,
            names,
            keys,
            index,
        }))
    }
}

impl KnownWord {
    fn of(analyzer: Analyzer, token: &str, role: Role) -> Self {
        if role == Role::Accented {
            return Self { term: analyzer.accented_term(token), topic: None, spelled: 0 };
        }
        let term = analyzer.term(token, role).into_owned();
        let is_topic = token.len() > 2 && token.contains(char::is_alphabetic) && !analyzer.is_stop_word(token);
        Self { topic: is_topic.then(|| stable_hash(&term)), term: Some(term), spelled: stable_hash(spelled(token)) }
    }
}

fn keys(page: &Visible) -> BTreeSet<u64> {
    let own = [Key::Id(page.id.as_str()), Key::Url(&page.address.url), Key::Title(&page.title)];
    own.into_iter().chain(page.address.aliases.iter().map(|alias| Key::Alias(alias))).filter_map(Key::hash).collect()
}
