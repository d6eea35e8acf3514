//! Seeded, so that a failure can be repeated.

use std::collections::BTreeMap;

use pollster::block_on;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use shared::{access::Role, command::AccessChange};
use strum::VariantArray;

use super::world::*;
use crate::{
    control::{members, notices::Record},
    oauth::AccessToken,
};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn a_token_with_any_character_changed_or_cut_does_not_open() {
    let world = World::new();
    let token = world.connect(OWNER, "/mcp").access;
    assert!(world.gateway.open::<AccessToken>(&token).is_some());
    for (at, character) in token.char_indices() {
        let changed = format!("{}{}{}", &token[..at], if character == 'A' { 'B' } else { 'A' }, &token[at + 1..]);
        assert!([&changed, &token[..at]].iter().all(|token| world.gateway.open::<AccessToken>(token).is_none()));
    }
}

#[test]
fn any_changes_of_role_agree_with_a_model_and_leave_an_owner() {
    let emails = [OWNER, "a@example.com", "b@example.com"];
    let step = (select(emails.to_vec()), proptest::option::of(select(Role::VARIANTS)), any::<bool>(), any::<bool>());
    proptest!(seeded(40), |(steps in proptest::collection::vec(step, 1..30))| {
        let (world, site) = (World::empty(&[]), "default".parse().unwrap());
        world.create_site("default", "default");
        let record = Record::new(&world.tenant.take_calls()[0].0.caller, &AccessChange::CreateSite {}).unwrap();
        let mut model = BTreeMap::from([(OWNER, (Role::Owner, true))]);
        for (email, role, raises, signs_in) in steps {
            let (held, joined) = model.get(email).map_or((None, false), |&(role, joined)| (Some(role), joined));
            let has_other_owner = model.iter().any(|(other, seat)| *other != email && *seat == (Role::Owner, true));
            let (is_made, is_allowed) = match role {
                Some(to) if raises => (block_on(members::raise(&world.gateway, &site, email, to)), held <= role),
                _ => (block_on(members::reduce(&world.gateway, &site, email, role, &record)), role < held && has_other_owner),
            };
            prop_assert_eq!(is_made, Ok(is_allowed));
            match role {
                Some(role) if is_allowed => drop(model.insert(email, (role, joined))),
                None if is_allowed => drop(model.remove(email)),
                _ => {}
            }
            if let Some((_, joined)) = model.get_mut(email).filter(|_| signs_in) {
                world.browser(email).sign_in().expect(200);
                *joined = true;
            }
            let stored = block_on(members::list(&world.gateway, &site)).unwrap();
            let stored: BTreeMap<_, _> = stored.iter().map(|member| (&*member.email, (member.role, member.joined))).collect();
            prop_assert_eq!(&stored, &model);
            prop_assert!(stored.values().any(|seat| *seat == (Role::Owner, true)));
        }
    });
}

#[test]
fn any_order_of_refreshes_agrees_with_a_model() {
    let step = (0..4_usize, select(vec![0, 1, 30, 60, 61]));
    proptest!(seeded(40), |(steps in proptest::collection::vec(step, 1..20))| {
        let world = World::new();
        let app = App::register(&world);
        // Each refresh token so far, and when it was spent.
        let mut chain = vec![(app.connect(&mut world.browser(OWNER), &[]).refresh, None)];
        let mut is_revoked = false;
        for (age, wait) in steps {
            world.wait(wait);
            let (now, index) = (world.gateway.now(), (chain.len() - 1).saturating_sub(age));
            let reply = app.refresh(&chain[index].0, &[]);
            is_revoked |= chain[index].1.is_some_and(|spent_at| now - spent_at > 60);
            prop_assert_eq!(reply.status(), if is_revoked { 400 } else { 200 });
            if is_revoked {
                continue;
            }
            let successor = Tokens::from(reply).refresh;
            if chain[index].1.is_none() {
                prop_assert!(chain.iter().all(|(earlier, _)| *earlier != successor));
                chain[index].1 = Some(now);
                chain.push((successor, None));
            } else {
                prop_assert_eq!(&successor, &chain[chain.len() - 1].0);
            }
        }
    });
}

#[test]
fn whatever_redirect_is_asked_for_the_browser_goes_only_to_the_registered_place() {
    let world = World::empty(&[]);
    let app = App::register_with(&world, serde_json::json!({"redirect_uris": ["http://localhost/cb"]}));
    let uris = r"http://localhost(:[0-9]{0,6})?(|@x\.org|\.x\.org|\\|:|/\.\.|//|#|\t)(/cb|cb|/cb/|/cb\?|)";
    proptest!(seeded(1_000), |(uri in uris)| {
        let reply = world.get(&app.authorize_url(&[("redirect_uri", &uri), ("response_type", "token")]));
        if reply.status() == 303 {
            let to = url::Url::parse(reply.header("location")).unwrap();
            prop_assert_eq!((to.host_str(), to.path()), (Some("localhost"), "/cb"), "{}", uri);
        }
    });
}

#[test]
fn no_input_makes_an_endpoint_fail() {
    let world = World::new();
    let token = world.login(OWNER);
    let paths =
        ["/authorize", "/callback", "/token", "/register", "/revoke", "/sign-in", "/admin/sites", "/sites/", "/"];
    let text = r"((state|code|client_id|token|grant_type|return_to|code_verifier)=(\PC{0,12}|%[0-9a-f]{2}|pg[acr]_\w{0,40})&){0,4}";
    proptest!(seeded(500), |(method in select(vec!["GET", "POST"]), path in select(paths.to_vec()), text in text)| {
        let reply = world.call(method, &format!("{path}?{text}")).bearer(&token).header("cookie", &text).bytes(text);
        prop_assert!(reply.status() < 500);
        prop_assert!(reply.0.headers.iter().all(|(_, value)| http::HeaderValue::from_str(value).is_ok()));
    });
}
