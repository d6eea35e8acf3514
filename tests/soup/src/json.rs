//! JSON that is well formed, and wrong in a few places.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

/// A valid document with a few values removed, copied from elsewhere in it, or replaced by awkward ones.
pub fn altered(valid: Value) -> impl Strategy<Value = Value> {
    let mut places = Vec::new();
    list_places(&valid, "", &mut places);
    let own: Vec<_> = places.iter().filter_map(|place| valid.pointer(place).cloned()).collect();
    let replacement = proptest::option::weighted(0.85, prop_oneof![select(own), awkward()]);
    vec((any::<Index>(), replacement), 1..4).prop_map(move |edits| {
        let mut document = valid.clone();
        for (place, replacement) in edits {
            replace(&mut document, place.get::<String>(&places), replacement);
        }
        document
    })
}

fn awkward() -> impl Strategy<Value = Value> {
    let numbers =
        json!([0, 1, 2, -1, 1.5, 255, 65_536, i32::MAX, u32::MAX, 1_u64 << 53, i64::MIN, i64::MAX, u64::MAX, 1e308]);
    let others = json!([null, true, false, [], {}, [[]], [null], [""], {"": {}}]);
    let texts = json!(["", " ", "0", "-1", "..", "a/", "{", "{{", "%", ":", "0:", "#", "\0", "é", "日".repeat(700)]);
    let all: Vec<_> = [numbers, others, texts].iter().filter_map(Value::as_array).flatten().cloned().collect();
    prop_oneof![9 => select(all), 1 => any::<String>().prop_map(Value::from)]
}

/// As JSON pointers.
fn list_places(value: &Value, place: &str, places: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.replace('/', "~1"), member));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (key, inner) in members.chain(items) {
        let place = format!("{place}/{key}");
        list_places(inner, &place, places);
        places.push(place);
    }
}

fn replace(document: &mut Value, place: &str, replacement: Option<Value>) -> Option<()> {
    let (parent, key) = place.rsplit_once('/')?;
    match replacement {
        Some(value) => *document.pointer_mut(place)? = value,
        None => drop(document.pointer_mut(parent)?.as_object_mut()?.shift_remove(&key.replace("~1", "/"))),
    }
    Some(())
}
