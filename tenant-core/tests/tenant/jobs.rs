//! The runner against what Cloudflare allows one alarm.

use std::cell::Cell;

use pollster::block_on;
use tenant_core::{db::Sqlite as _, public_copy::PublicStore};

use crate::support::World;

#[derive(Default)]
struct Invocation {
    operations: Cell<usize>,
}

impl PublicStore for Invocation {
    async fn put(&self, key: &str, _: &[u8]) -> Result<(), String> {
        self.delete(key).await
    }

    async fn delete(&self, _: &str) -> Result<(), String> {
        self.operations.update(|count| count + 1);
        Ok(())
    }
}

#[test]
fn many_sites_work_is_spread_over_alarms_that_each_keep_to_kvs_thousand_operations() {
    let world = World::with(&[]);
    let many_sites = "WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 1999)
         INSERT INTO public_blobs (site, id, delete_at) SELECT 'site-' || (n % 10), n, 0 FROM up;
         INSERT INTO jobs (job, due_at) SELECT DISTINCT json_object('kind', 'sync_public_copy', 'site', site), 0
         FROM public_blobs WHERE site <> 'default'";
    world.sqlite.script(many_sites).unwrap();
    for _ in 0..3 {
        let invocation = Invocation::default();
        block_on(world.tenant.run_due_jobs(&invocation)).unwrap();
        assert!(invocation.operations.get() <= 1_000);
    }
    assert!(world.sqlite.query("SELECT 1 FROM public_blobs WHERE site <> 'default'", &[]).unwrap().is_empty());
}
