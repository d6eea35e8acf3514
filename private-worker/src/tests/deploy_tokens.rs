use serde_json::json;
use shared::{
    access::{Channel, Role},
    command::{NewToken, Operation},
    digest::Digest,
};

use super::world::*;
use crate::control::deploy_tokens;

fn import(world: &World, token: &str, site: &str) -> u16 {
    world.admin(token, &format!("/sites/{site}/commands/import_pages"), json!({})).status()
}

#[test]
fn a_deploy_token_calls_as_itself_and_only_on_its_own_site() {
    let world = World::new();
    world.create_site("docs", "default");
    let token = world.deploy_token("default", "ci", false);
    assert_eq!(import(&world, &token, "docs"), 403);
    let (record, _) = world.tenant.take_calls().pop().unwrap();
    assert_eq!((record.operation, record.site.as_str()), (Operation::RecordRefusal, "default"));
    assert_eq!(import(&world, &token, "default"), 200);
    let caller = world.tenant.take_calls().pop().unwrap().0.caller;
    assert_eq!((&*caller.name, caller.channel), ("ci", Channel::Deploy));

    let list = world.call("GET", "/admin/sites").bearer(&token).send().json();
    assert_eq!(list, json!({"caller": "ci", "sites": [{"name": "default", "tenant": "default", "role": null}]}));
}

#[test]
fn a_deploy_token_ends_by_expiry_revocation_or_replacement() {
    let world = World::new();
    let [expiring, revoked, replaced] = ["a", "b", "c"].map(|label| world.deploy_token("default", label, true));
    let revoke = || world.call("DELETE", "/admin/sites/default/tokens/b").bearer(&world.login(OWNER)).send().status();
    assert_eq!([revoke(), revoke()], [200, 404]);
    let successor = world.deploy_token("default", "c", true);
    let statuses = [&expiring, &revoked, &replaced, &successor].map(|token| import(&world, token, "default"));
    assert_eq!(statuses, [200, 401, 401, 200]);
    world.wait(30 * DAY);
    assert_eq!(import(&world, &expiring, "default"), 401);
}

#[test]
fn a_deploy_token_ends_with_its_makers_ownership() {
    let world = World::new();
    let token = world.deploy_token("default", "ci", true);
    world.set_role("default", "second@example.com", Some(Role::Owner));
    let second = world.login("second@example.com");
    let tokens = || world.call("GET", "/admin/sites/default/access").bearer(&second).send().json()["tokens"].take();
    assert_eq!((&tokens()[0]["label"], &tokens()[0]["created_by"]), (&json!("ci"), &json!(OWNER)));
    world.set_role("default", OWNER, Some(Role::Publisher));
    assert_eq!((import(&world, &token, "default"), tokens()), (401, json!([])));
}

#[test]
fn a_known_digest_is_no_token_and_cannot_take_a_token_from_another_site() {
    let world = World::new();
    world.create_site("other", "other");
    let token = world.deploy_token("default", "ci", true);
    let digest = Digest::of(&token);
    assert_eq!(import(&world, &format!("pgd_{}", digest.as_str()), "default"), 401);

    let copy = json!({"label": "copy", "digest": digest, "days": 1, "may_publish": true});
    let outcome = world.admin(&world.login(OWNER), "/sites/other/tokens", copy).json();
    world.browser(OWNER).allow_all(outcome["confirm_url"].as_str().unwrap()).expect(409);
    assert_eq!([import(&world, &token, "default"), import(&world, &token, "other")], [200, 403]);
}

#[test]
fn a_deploy_token_needs_a_real_digest_and_an_end() {
    let world = World::new();
    let (login, digest) = (world.login(OWNER), Digest::of("secret"));
    for (digest, days) in [("pgd_the-secret-itself", 30), (digest.as_str(), 0), (digest.as_str(), 367)] {
        let token = json!({"label": "ci", "digest": digest, "days": days, "may_publish": false});
        world.admin(&login, "/sites/default/tokens", token).expect(400);
    }
}

#[test]
fn no_token_works_or_is_made_for_someone_who_is_no_owner_by_that_moment() {
    let world = World::new();
    let token = world.deploy_token("default", "ci", true);
    let maker = world.database.select("SELECT id FROM people")[0]["id"].as_str().unwrap().parse().unwrap();
    world.database.select("UPDATE members SET role = 'publisher'");
    assert_eq!(import(&world, &token, "default"), 401);

    let late = NewToken {
        label: "late".parse().unwrap(),
        digest: Digest::of("late"),
        days: 1,
        may_publish: false,
        may_export_drafts: false,
    };
    let site = "default".parse().unwrap();
    assert_eq!(pollster::block_on(deploy_tokens::create(&world.gateway, &site, &late, &maker)), Ok(false));
}
