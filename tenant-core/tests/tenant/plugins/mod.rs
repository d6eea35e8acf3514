//! Plugins, on the church template's own manifest. Each test breaks one rule.

mod fuzz;
mod installing;
mod limits;
mod private;
mod public;

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::signature::KeyPair as _;
use serde_json::{Value, json};
use shared::{
    plugin::{Artifact, EntryKind, UsePlugin},
    policy::{Consent, Policy},
};

use crate::support::{Reply, World, key};

const TRUSTED: u8 = 7;
const ALSO_TRUSTED: u8 = 8;

fn sermons() -> Value {
    toml::from_str(include_str!("../../../../cli/templates/church/plugins/sermons.toml")).unwrap()
}

fn signed_by(seed: u8, manifest: Value) -> Artifact {
    let publisher = URL_SAFE_NO_PAD.encode(key(seed).public_key()).parse().unwrap();
    let unsigned = Artifact { format: 1, publisher, signature: String::new(), manifest };
    Artifact { signature: URL_SAFE_NO_PAD.encode(key(seed).sign(unsigned.message().as_bytes())), ..unsigned }
}

/// The sermons plugin with a change, signed by a trusted publisher.
fn changed(change: impl FnOnce(&mut Value)) -> Artifact {
    let mut manifest = sermons();
    change(&mut manifest);
    signed_by(TRUSTED, manifest)
}

pub fn allow_plugins(policy: &mut Policy) {
    policy.actions.plugin = Consent::Person;
    for (name, seed) in [("parish", TRUSTED), ("diocese", ALSO_TRUSTED)] {
        policy.plugins.publishers.insert(name.parse().unwrap(), signed_by(seed, Value::Null).publisher);
    }
}

/// A site that trusts two publishers, and has no plugin yet.
fn trusting() -> World {
    let world = World::with(&[]);
    world.amend(allow_plugins);
    world
}

fn church() -> World {
    let world = World::with(&[]);
    install_sermons(&world);
    world
}

pub fn install_sermons(world: &World) {
    world.amend(allow_plugins);
    world.change_plugin(json!({"install": changed(|_| {})}));
}

pub fn sermon(title: &str) -> Value {
    json!({"title": title, "passage": ["John 3:16"], "speaker": "John Wesley", "body": "Grace.", "staff_notes": "Microphone hummed"})
}

impl World {
    #[track_caller]
    fn change_plugin(&self, change: Value) {
        let outcome = self.cli("change_plugin", change).unwrap();
        if outcome["status"] != "done" {
            self.confirm(&outcome);
        }
    }

    /// Calls a tool with the grant that the gateway makes for `role`, whatever the manifest asks for.
    pub fn use_as(&self, role: &str, tool: &str, arguments: Value) -> Reply {
        let call = UsePlugin::named(EntryKind::Tool, tool, &arguments.to_string()).unwrap();
        self.ask(role, &format!("use_plugin_as_{role}"), json!(call))
    }

    fn read_as(&self, role: &str, uri: &str) -> Reply {
        self.ask(role, &format!("use_plugin_as_{role}"), json!(UsePlugin::at(uri).unwrap()))
    }

    /// Makes a change and confirms it. Returns the record's id.
    #[track_caller]
    fn save_as(&self, role: &str, tool: &str, arguments: Value) -> Value {
        let outcome = self.use_as(role, tool, arguments).unwrap();
        self.confirm(&outcome);
        outcome["id"].clone()
    }

    #[track_caller]
    fn draft_sermon(&self, title: &str) -> Value {
        self.save_as("editor", "sermons__create", json!({"fields": sermon(title), "idempotency_key": title}))
    }

    #[track_caller]
    pub fn publish_sermon(&self, fields: Value) -> Value {
        let arguments = json!({"fields": fields, "idempotency_key": fields["title"], "published": true});
        self.save_as("publisher", "sermons__add", arguments)
    }

    #[track_caller]
    pub fn respond(&self, message: &str) -> Value {
        let fields = json!({"sermon": "any", "email": "listener@example.com", "message": message});
        self.save_as("owner", "sermons__record_response", json!({"fields": fields, "idempotency_key": "response"}))
    }
}
