//! Made-up names, addresses, cursors and grants. Policies and plugins are tried on a tenant, and MCP on a gateway.

use std::path::{Component, Path};

use proptest::prelude::*;
use serde_json::json;
use soup::{Tokens, altered, mutated, seeded, soup, soup_or_mutated};

use crate::{
    digest::Digest,
    email::{Email, without_addresses},
    grant::DispatchGrant,
    ids::{ItemId, PagePath, SiteName},
    paging,
    spreadsheet::csv_line,
};

const NAMES: Tokens = &["a", "Z", "0", "-", "_", ".", "..", "/", "\\", ":", " ", "\n", "\0", "%2e", "é", "?", "#"];
const MAIL: Tokens = &["ann", "B", "@", "%40", "example.com", ".", "+", " ", "\r\n", "<", ">", ",", "\"", "\u{212a}"];
const CURSORS: Tokens = &["v1", ".", "0", "1", "9", "-", "+", "99999999999999999999"];
const JWS: Tokens = &[".", "=", "A", "e30", "-", "_", " "];
const CELLS: Tokens = &["=", "+", "-", "@", "\"", ",", ";", " ", "\t", "\r", "\n", "a"];

fn grant() -> serde_json::Value {
    json!({
        "jti": "1", "iss": "https://edit.example", "aud": "teas", "exp": 1_930_000_000, "site": "default",
        "caller": {"actor": "ann", "name": "ann@example.com", "client": "Agent", "channel": "mcp"},
        "permission": "content.read", "scope": "site.read", "operation": "search", "arguments": Digest::of("{}"),
    })
}

fn sign(message: &[u8]) -> String {
    Digest::of(message).as_str().to_owned()
}

fn verified(jws: &str) -> Option<DispatchGrant> {
    DispatchGrant::decode(jws, |message, signature| sign(message).as_bytes() == signature)
}

fn signed() -> String {
    serde_json::from_value::<DispatchGrant>(grant()).unwrap().encode(sign).unwrap()
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn a_path_that_is_accepted_stays_in_its_folder(text in soup_or_mutated("blog/thé vert.md", NAMES)) {
        let Ok(path) = text.parse::<PagePath>() else { return Ok(()) };
        prop_assert!(Path::new(path.as_str()).components().all(|part| matches!(part, Component::Normal(_))));
        prop_assert_eq!(Path::new(path.as_str()).components().count(), text.split(['/', '\\', ':']).count());
        prop_assert!(text.starts_with(path.folder()) && text.ends_with(path.extension()));
    }

    #[test]
    fn a_name_that_is_accepted_needs_no_escaping(text in mutated("tea-house", NAMES)) {
        if text.parse::<SiteName>().is_ok() || text.parse::<ItemId>().is_ok() {
            prop_assert!(!text.is_empty() && !text.contains(['/', '\\', '.', '%', '?', '#', ':', ' ']));
            prop_assert_eq!(text.escape_default().to_string(), text);
        }
    }

    #[test]
    fn an_address_has_one_form_and_can_be_kept_from_a_log(text in soup_or_mutated("Ann+tea@Example.com", MAIL)) {
        prop_assert!(!without_addresses(&text).contains('@'));
        let Ok(email) = text.parse::<Email>() else { return Ok(()) };
        prop_assert_eq!(email.as_str().to_ascii_uppercase().parse::<Email>().unwrap(), email.clone());
        prop_assert!(email.as_str().bytes().all(|byte| byte.is_ascii_graphic()) && email.as_str().matches('@').count() == 1);
    }

    #[test]
    fn a_cursor_is_refused_or_leads_to_the_rest_of_the_text(cursor in soup_or_mutated("v1.3", CURSORS)) {
        if let Ok((part, next)) = paging::part("日本語 text", "v1", Some(&cursor)) {
            prop_assert!(cursor.starts_with("v1.") && "日本語 text".ends_with(part) && next.is_none());
        }
    }

    #[test]
    fn a_grant_opens_only_as_it_was_signed(jws in mutated(&signed(), JWS)) {
        prop_assert_eq!(verified(&jws).is_some(), jws == signed());
    }

    #[test]
    fn any_grant_reads_back_as_it_was(claims in altered(grant())) {
        let Ok(grant) = serde_json::from_value::<DispatchGrant>(claims) else { return Ok(()) };
        prop_assert_eq!(verified(&grant.encode(sign).unwrap()), Some(grant));
    }

    #[test]
    fn a_cell_stays_one_cell_of_text(cell in soup(CELLS)) {
        let line = csv_line(&[cell]);
        let inside = line.strip_prefix('"').and_then(|rest| rest.strip_suffix("\"\r\n")).unwrap();
        prop_assert!(!inside.replace("\"\"", "").contains(['"', '\r', '\n']));
        prop_assert!(!inside.trim_start().starts_with(['=', '+', '-', '@']));
    }
}
