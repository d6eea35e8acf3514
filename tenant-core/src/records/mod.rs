//! Records: pages whose ids the server gives out in order, and which may have to be accepted.

mod lifecycle;
mod serial;

pub use self::{
    lifecycle::{Lifecycle, PROPOSAL_NOTE, Standing},
    serial::{christen, file_of, imported_id, placeholder, vet_imported_number},
};
