//! Fills in a prompt.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shared::{
    limits::PROMPT_ARGUMENT_BYTES,
    plugin::PromptEntry,
    refusal::{Refusal, parse_arguments},
    refuse,
};

pub fn render(prompt: &PromptEntry, arguments: &str) -> Result<Value, Refusal> {
    let mut given: BTreeMap<String, String> = parse_arguments(arguments)?;
    let mut values = BTreeMap::new();
    for (name, declared) in &prompt.arguments {
        // Clients send an empty text for a box that was left empty.
        let typed = given.remove(name.as_str()).filter(|value| !value.trim().is_empty());
        if typed.as_ref().is_some_and(|value| value.len() > PROMPT_ARGUMENT_BYTES || value.contains(char::is_control)) {
            refuse!(InvalidArgument, "`{name}` is one line of at most {PROMPT_ARGUMENT_BYTES} bytes");
        }
        match typed.or_else(|| declared.default.clone()) {
            Some(value) => values.insert(name.as_str(), value),
            None => refuse!(InvalidArgument, "`{name}` is required"),
        };
    }
    if let Some(unknown) = given.keys().next() {
        refuse!(InvalidArgument, "this prompt has no such argument.\nIt was given `{unknown:.64}`");
    }
    // One pass, so that a value is never read as a placeholder.
    let value_of = |name: Option<&str>| name.and_then(|name| values.get(name)).map_or("", String::as_str);
    let text: String = prompt.parts().flat_map(|(words, name)| [words, value_of(name)]).collect();
    let message = json!({"role": "user", "content": {"type": "text", "text": text}});
    Ok(json!({"description": prompt.description, "messages": [message]}))
}
