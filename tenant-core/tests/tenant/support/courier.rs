use std::{
    cell::{Cell, RefCell},
    future::{poll_fn, ready},
    rc::Rc,
    task::Poll,
};

use jiff::{SignedDuration, Timestamp};
use tenant_core::outbound::{Courier, Pending, Request, Response};

type Server = Box<dyn Fn(&Request) -> Pending<Option<Response>>>;

/// Keeps what is sent. Until it is given a status or a server, nobody answers.
#[derive(Clone, Default)]
pub struct Mailbox {
    pub deliveries: Rc<RefCell<Vec<Request>>>,
    pub status: Rc<Cell<Option<u16>>>,
    pub server: Rc<RefCell<Option<Server>>>,
    pub clock: Rc<Cell<Timestamp>>,
}

impl Courier for Mailbox {
    fn send(&self, request: Request) -> Pending<Option<Response>> {
        let answer = self.server.borrow().as_ref().map(|server| server(&request));
        self.deliveries.borrow_mut().push(request);
        answer.unwrap_or_else(|| Box::pin(ready(self.status.get().map(|status| Response { status, body: None }))))
    }

    fn pause(&self, time: SignedDuration) -> Pending<()> {
        self.clock.set(self.clock.get() + time);
        Box::pin(take_turns())
    }
}

/// Lets whatever else is under way go on.
pub fn take_turns() -> impl Future<Output = ()> {
    let mut has_waited = false;
    poll_fn(move |context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}
