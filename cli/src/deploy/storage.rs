//! Makes KV, D1 and the dispatch namespace, or finds those that an earlier run made.

use anyhow::{Context as _, Result};
use regex_lite::Regex;
use serde_json::Value;

use super::{binding_file::place, environment::Environment, wrangler::Wrangler};

struct Kind {
    title: &'static str,
    list: &'static [&'static str],
    create: &'static [&'static str],
    /// The keys of each entry that `list` prints.
    name_key: &'static str,
    id_key: &'static str,
}

const KV: Kind = Kind {
    title: "KV namespace",
    list: &["kv", "namespace", "list"],
    create: &["kv", "namespace", "create"],
    name_key: "title",
    id_key: "id",
};

const D1: Kind = Kind {
    title: "D1 database",
    list: &["d1", "list", "--json"],
    create: &["d1", "create"],
    name_key: "name",
    id_key: "uuid",
};

/// Until storage is made, its name stands in a file where its id will.
pub fn is_id(text: &str) -> bool {
    let digits = text.replace('-', "");
    digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn provide_kv(environment: &mut Environment, wrangler: &Wrangler) -> Result<()> {
    let id = match environment.files().map(|file| file.text(place::KV_ID)).find(|id| is_id(id)) {
        Some(id) => id.to_owned(),
        None => KV.find_or_make(environment.public.text(place::KV_ID), wrangler)?,
    };
    environment.kv_holders().try_for_each(|file| file.set(place::KV_ID, &id))?;
    environment.save()
}

pub fn provide_d1(environment: &mut Environment, wrangler: &Wrangler) -> Result<()> {
    let gateway = &mut environment.private;
    if !is_id(gateway.text(place::D1_ID)) {
        gateway.set(place::D1_ID, D1.find_or_make(gateway.text(place::D1_NAME), wrangler)?)?;
        gateway.save()?;
    }
    note!("Migrating the D1 database…");
    wrangler.run(&["d1", "migrations", "apply", "CONTROL", "--remote"]).map(drop)
}

pub fn provide_dispatch_namespace(name: &str, wrangler: &Wrangler) -> Result<()> {
    if !wrangler.has_dispatch_namespace(name) {
        note!("Making the dispatch namespace {name}…");
        wrangler.run(&["dispatch-namespace", "create", name])?;
    }
    Ok(())
}

impl Kind {
    fn find_or_make(&self, name: &str, wrangler: &Wrangler) -> Result<String> {
        let all: Vec<Value> = serde_json::from_str(&wrangler.run(self.list)?)?;
        if let Some(id) =
            all.iter().find(|entry| entry[self.name_key] == name).and_then(|entry| entry[self.id_key].as_str())
        {
            note!("Using the {} {name}, which exists", self.title);
            return Ok(id.to_owned());
        }
        note!("Making the {} {name}…", self.title);
        let printed = wrangler.run(&[self.create, &[name, "--update-config=false"]].concat())?;
        let id = Regex::new(r#"id = "([^"]+)""#)?.captures(&printed).map(|found| found[1].to_owned());
        id.filter(|id| is_id(id)).with_context(|| format!("wrangler printed no id for {name}"))
    }
}
