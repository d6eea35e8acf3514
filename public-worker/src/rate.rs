//! Names a caller to the rate limiter without giving it their address.

use std::net::IpAddr;

use shared::network::subscriber;
use siphasher::sip::SipHasher24;

/// The period of `PUBLIC_RATE` in the binding file.
pub const PERIOD_SECONDS: &str = "60";

/// One subscriber has a whole IPv6 /64. Requests without an address share one key.
pub fn key(address: Option<&str>) -> u64 {
    let hasher = SipHasher24::new();
    match address.and_then(subscriber) {
        Some(IpAddr::V4(address)) => hasher.hash(&address.octets()),
        Some(IpAddr::V6(network)) => hasher.hash(&network.octets()),
        None => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_covers_one_subscriber() {
        let key = |address| key(Some(address));
        assert_eq!(key("2001:db8:0:1::1"), key("2001:DB8:0:1:ffff::2"));
        assert_ne!(key("2001:db8:0:1::1"), key("2001:db8:0:2::1"));
        assert_eq!(key("192.0.2.1"), key("::ffff:192.0.2.1"));
        assert_ne!(key("::ffff:192.0.2.1"), key("::ffff:192.0.2.2"));
    }
}
