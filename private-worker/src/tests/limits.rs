//! The sizes and times of docs/authorization.md, from both sides. `bounds.rs` has the numbers of rows.

use serde_json::json;
use shared::digest::Digest;

use super::world::*;

#[test]
fn a_clients_metadata_has_16_kib() {
    let world = World::empty(&[]);
    let statuses = [16 * 1024, 16 * 1024 + 1].map(|bytes| {
        let url = format!("https://agent.example.org/{bytes}.json");
        let app = App::with_document(&world, &url, json!({}));
        let padded = format!("{:bytes$}", app.registration.to_string());
        world.internet.publish(&url, 200, padded.clone());
        (world.get(&app.authorize_url(&[])).status(), world.call("POST", "/register").bytes(padded).status())
    });
    assert_eq!(statuses, [(200, 201), (400, 400)]);
}

#[test]
fn a_deploy_token_lasts_1_to_366_days() {
    let world = World::new();
    let login = world.login(OWNER);
    let statuses = [0, 1, 366, 367].map(|days| {
        let token = json!({"label": "ci", "digest": Digest::of("secret"), "days": days, "may_publish": false});
        world.admin(&login, "/sites/default/tokens", token).status()
    });
    assert_eq!(statuses, [400, 200, 200, 400]);
}
