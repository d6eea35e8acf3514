//! Has `entry.js` wait for a request's promises. Most requests wait for none, and a new isolate
//! spends a tenth of its first search on compiling the usual bridge from futures to promises.

use std::{
    cell::{Cell, RefCell},
    future::poll_fn,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, Promise};

#[wasm_bindgen]
extern "C" {
    /// As `Promise.allSettled` gives it.
    pub type Outcome;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Outcome) -> JsValue;
}

/// What one request is waiting for.
#[derive(Default)]
pub struct Waits(RefCell<Vec<Wait>>);

struct Wait {
    promise: Promise,
    value: Rc<Cell<Option<JsValue>>>,
    waker: Waker,
}

impl Waits {
    /// `undefined` if the promise is rejected.
    pub async fn value_of(&self, promise: Promise) -> JsValue {
        let (value, mut promise) = (Rc::new(Cell::new(None)), Some(promise));
        poll_fn(|context| {
            if let Some(promise) = promise.take() {
                self.0.borrow_mut().push(Wait { promise, value: value.clone(), waker: context.waker().clone() });
            }
            value.take().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

/// A request that has yet to be answered.
#[wasm_bindgen]
pub struct Waiting {
    response: Pin<Box<dyn Future<Output = Result<JsValue, JsValue>>>>,
    waits: Rc<Waits>,
}

impl Waiting {
    /// Returns the response, or else a `Waiting`.
    pub fn start(
        waits: Rc<Waits>,
        response: impl Future<Output = Result<JsValue, JsValue>> + 'static,
    ) -> Result<JsValue, JsValue> {
        Self { response: Box::pin(response), waits }.run()
    }

    fn run(mut self) -> Result<JsValue, JsValue> {
        match self.response.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(response) => response,
            Poll::Pending => Ok(self.into()),
        }
    }
}

#[wasm_bindgen]
impl Waiting {
    pub fn promises(&self) -> Array {
        self.waits.0.borrow().iter().map(|wait| &wait.promise).collect()
    }

    /// Takes the outcomes of its promises, in their order.
    pub fn resume(self, outcomes: Vec<Outcome>) -> Result<JsValue, JsValue> {
        for (wait, outcome) in self.waits.0.take().into_iter().zip(outcomes) {
            wait.value.set(Some(outcome.value()));
            wait.waker.wake();
        }
        self.run()
    }
}
