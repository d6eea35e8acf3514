//! Changes between made-up pages, as a person is shown them and as they are merged.

use proptest::prelude::*;
use soup::{assert_linear, markdown, mutated, seeded};

use super::*;
use crate::difference::{changes, for_agents, for_people, merge};

fn versions() -> impl Strategy<Value = [String; 3]> {
    let edited = |base: &str| mutated(base, markdown::TOKENS);
    markdown::text().prop_flat_map(move |base| (edited(&base), edited(&base), Just(base))).prop_map(Into::into)
}

fn pointed_out(is_mdx: bool, old: &str, new: &str) -> (Vec<LinkChange>, Vec<String>) {
    let dialect = Dialect { is_mdx, ..Dialect::default() };
    let [old, new] = [old, new].map(|text| Markup::of(dialect, &[text.to_owned()]));
    (new.links_changed_since(&old), [new.tags_added_since(&old), warnings(dialect, &old, &new)].concat())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn each_new_target_is_listed_and_no_change_raises_no_alarm([new, _, old] in versions(), is_mdx: bool) {
        let (links, alarms) = pointed_out(is_mdx, &old, &old);
        prop_assert!(links.is_empty() && alarms.is_empty(), "{:?}", alarms);
        let targets = |text| {
            let links = markup::scan(Dialect { is_mdx, ..Dialect::default() }, text).links;
            links.iter().map(|link| decode_html_entities(&link.target).into_owned()).collect::<Vec<_>>()
        };
        let ((listed, _), known) = (pointed_out(is_mdx, &old, &new), pointed_out(is_mdx, "", &old).0);
        for target in targets(&new) {
            prop_assert!(listed.iter().chain(&known).any(|link| link.target == target), "{}", target);
        }
    }

    #[test]
    fn the_changes_turn_one_text_into_the_other([new, _, old] in versions()) {
        let mut changed = old.clone();
        changes(&old, &new).into_iter().rev().for_each(|change| changed.replace_range(change.old, &new[change.new]));
        prop_assert_eq!(&changed, &new);
        prop_assert_eq!(for_agents(&old, &new).is_empty(), old == new);
    }

    #[test]
    fn a_merge_favours_neither_side_and_makes_no_change_twice([ours, theirs, base] in versions()) {
        let merged = merge(&base, &ours, &theirs);
        prop_assert_eq!(&merged, &merge(&base, &theirs, &ours));
        prop_assert_eq!(merge(&base, &ours, &base), Some(ours.clone()));
        prop_assert_eq!(merge(&base, &ours, &ours), Some(ours));
    }
}

#[test]
#[ignore = "timed"]
fn a_change_is_described_in_linear_time() {
    assert_linear(markdown::TOKENS, |text| {
        let backwards: String = text.chars().rev().collect();
        drop((pointed_out(false, &text.replace('a', "b"), text), for_people(&backwards, text)));
    });
}
