//! What the cron trigger does each minute.

use crate::{authority::delivery, control, gateway::Gateway};

/// Each step logs its own failure, and is tried again next time. What waits for tenants comes last.
pub async fn run(gateway: &Gateway) {
    let _logged = control::sweep(gateway).await;
    delivery::run(gateway, None).await;
}
