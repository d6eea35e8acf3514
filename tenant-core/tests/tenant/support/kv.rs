use std::{cell::RefCell, collections::BTreeMap};

use tenant_core::public_copy::PublicStore;

#[derive(Default)]
pub struct Kv {
    pub values: RefCell<BTreeMap<String, Vec<u8>>>,
}

impl Kv {
    pub fn text(&self) -> String {
        self.values.borrow().values().map(|value| String::from_utf8_lossy(value).into_owned()).collect()
    }
}

impl PublicStore for Kv {
    async fn put(&self, key: &str, value: &[u8]) -> Result<(), String> {
        self.values.borrow_mut().insert(key.to_owned(), value.to_vec());
        Ok(())
    }

    async fn delete(&self, key: &str) -> Result<(), String> {
        self.values.borrow_mut().remove(key);
        Ok(())
    }
}
