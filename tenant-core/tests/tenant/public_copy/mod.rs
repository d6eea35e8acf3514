//! The writer and the public Worker's reader, with a KV between them that behaves as Cloudflare's may.

mod faults;
mod model;
mod network;
mod upgrades;
mod writes;
