//! What a host's name or a caller's address tells.

use std::net::{IpAddr, Ipv6Addr};

pub const LOOPBACK_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const PRIVATE_SUFFIXES: [&str; 11] =
    ["arpa", "corp", "home", "internal", "intranet", "invalid", "lan", "local", "localdomain", "localhost", "onion"];

/// False for a lower-case domain name that only a private network resolves.
pub fn is_public_name(name: &str) -> bool {
    name.trim_end_matches('.').rsplit_once('.').is_some_and(|(_, last)| !PRIVATE_SUFFIXES.contains(&last))
}

/// Whether a browser takes this host for its own machine, as it does all below `localhost` (RFC 6761).
pub fn is_browsers_own(host: &str) -> bool {
    LOOPBACK_HOSTS.contains(&host) || host.ends_with(".localhost")
}

/// What one subscriber holds: an IPv4 address, or a whole IPv6 /64.
pub fn subscriber(address: &str) -> Option<IpAddr> {
    Some(match address.parse::<IpAddr>().ok()?.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    })
}
