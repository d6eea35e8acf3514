//! A rate limiter that admits everything until a test gives it a limit.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use async_trait::async_trait;

use crate::platform::{Fault, Limiter};

#[derive(Clone, Default)]
pub struct FakeLimiter {
    limit: Rc<Cell<Option<u32>>>,
    pub counts: Rc<RefCell<HashMap<String, u32>>>,
    pub is_down: Rc<Cell<bool>>,
}

impl FakeLimiter {
    /// Starts a new period.
    pub fn allow(&self, limit: u32) {
        self.limit.set(Some(limit));
        self.counts.take();
    }
}

#[async_trait(?Send)]
impl Limiter for FakeLimiter {
    async fn admits(&self, key: &str) -> Result<bool, Fault> {
        if self.is_down.get() {
            return Err(Fault("the limiter is down".to_owned()));
        }
        let count = *self.counts.borrow_mut().entry(key.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        Ok(self.limit.get().is_none_or(|limit| count <= limit))
    }
}
