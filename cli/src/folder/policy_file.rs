//! Reads `pressgate.toml`.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use page_source::fault_in_url_pattern;
use serde::de::DeserializeOwned;
use shared::{line_ends::line_at, policy::Policy};

use super::read_text;

pub const NAME: &str = "pressgate.toml";

pub fn read(path: &Path) -> Result<Policy> {
    parse(&read_text(path)?, &path.display().to_string())
}

pub fn in_folder(folder: &Path) -> Result<Option<Policy>> {
    let file = folder.join(NAME);
    file.exists().then(|| read(&file)).transpose()
}

pub fn parse(text: &str, name: &str) -> Result<Policy> {
    let policy: Policy = parse_toml(text, name)?;
    policy.check().map_err(|refusal| anyhow!("{name}: {}", refusal.message))?;
    for (type_name, content_type) in &policy.types {
        if let Some(fault) = content_type.url.as_deref().and_then(fault_in_url_pattern) {
            bail!("{name}: types.{type_name}.url: {fault}");
        }
    }
    Ok(policy)
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        anyhow!("{name}:{line}: {}", error.message())
    })
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let page = "[site]\ntitle = 'A'\n\n[types.page]\nextensions = ['md']\n";
    for (mistake, start) in [
        ("alow = ['read']", "p:6: unknown field `alow`"),
        ("allow = ['raed']", "p:6: unknown variant `raed`"),
        ("\n[types.page.fields]\nbody = { kind = 'markdown', public = true }", "p:8: unknown field `public`"),
        ("[action]", "p:6: unknown field `action`"),
        ("url = '/{yaer}/'", "p: types.page.url: a URL pattern"),
        ("allow = ['write']", "p: types.page: what agents can create or write"),
    ] {
        let error = parse(&format!("{page}{mistake}"), "p").unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}
