use std::rc::Rc;

use rusqlite::{Connection, StatementStatus, types::ValueRef};
use serde_json::Value;
use tenant_core::db::{Cell, Sqlite};

thread_local! {
    /// How many instructions SQLite has run for this test. Unlike time, it is the same on every run.
    pub static STEPS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
    /// What this test's databases seem to hold besides their rows.
    pub static BALLAST: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

#[derive(Clone)]
pub struct Memory(pub Rc<Connection>);

impl Memory {
    pub fn new() -> Self {
        Self(Rc::new(Connection::open_in_memory().unwrap()))
    }

    /// A copy of a database's file.
    pub fn holding(file: &[u8]) -> Self {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.deserialize_read_exact("main", file, file.len(), false).unwrap();
        Self(Rc::new(connection))
    }

    /// Writes it to a file, with the smallest pages that SQLite has.
    pub fn write_to(&self, path: &str) {
        std::fs::write(path, "").unwrap();
        self.0.execute("VACUUM INTO ?", [path]).unwrap();
        Connection::open(path).unwrap().execute_batch("PRAGMA page_size = 512; VACUUM").unwrap();
    }

    /// `rows` is a table's name, and may go on with a condition.
    pub fn count(&self, rows: &str) -> usize {
        self.query(&format!("SELECT 1 FROM {rows}"), &[]).unwrap().len()
    }

    /// Adds rows more quickly than calls could. `columns` can use each row's number, `n`, which starts at 1.
    pub fn fill(&self, table: &str, rows: usize, columns: &str) {
        let numbers =
            format!("WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {rows})");
        self.script(&format!("{numbers} INSERT INTO {table} SELECT {columns} FROM numbers")).unwrap();
    }

    /// Every cell of every table, FTS5's own included.
    pub fn dump(&self) -> String {
        let tables = self.query("SELECT name FROM sqlite_schema WHERE type = 'table'", &[]).unwrap();
        let rows = tables.iter().map(|table| self.query(&format!("SELECT * FROM {}", table[0]), &[]).unwrap());
        rows.flatten().flatten().map(|cell| cell.as_str().map_or(cell.to_string(), str::to_owned) + "\n").collect()
    }
}

impl Sqlite for Memory {
    fn query(&self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Value>>, String> {
        let parameters = parameters.iter().map(|cell| match cell {
            Cell::Null => rusqlite::types::Value::Null,
            // A Durable Object binds every number as a float.
            Cell::Integer(number) => (*number as f64).into(),
            Cell::Real(number) => (*number).into(),
            Cell::Text(text) => {
                assert!(text.len() <= 2_000_000, "a Durable Object refuses a value over 2 MB");
                text.to_string().into()
            }
        });
        let run = || {
            let mut statement = self.0.prepare(sql)?;
            let columns = statement.column_count();
            let read =
                |row: &rusqlite::Row| Ok((0..columns).map(|column| to_json(row.get_ref_unwrap(column))).collect());
            let rows = statement.query_map(rusqlite::params_from_iter(parameters), read)?.collect::<Result<_, _>>();
            STEPS.set(STEPS.get() + statement.get_status(StatementStatus::VmStep) as u64);
            rows
        };
        run().map_err(|error| error.to_string()).inspect_err(|error| eprintln!("{error}: {sql}"))
    }

    fn execute(&self, sql: &str, parameters: &[Cell]) -> Result<bool, String> {
        let before = self.0.total_changes();
        assert_eq!(self.query(sql, parameters)?.len(), 0, "a Durable Object would leave this unfinished: {sql}");
        Ok(self.0.total_changes() > before)
    }

    fn script(&self, sql: &str) -> Result<(), String> {
        self.0.execute_batch(sql).map_err(|error| error.to_string())
    }

    fn size(&self) -> u64 {
        let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        BALLAST.get() + self.0.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap() as u64
    }

    fn transaction(&self, body: &mut dyn FnMut() -> bool) -> Result<(), String> {
        self.script("SAVEPOINT nested")?;
        self.script(if body() { "RELEASE nested" } else { "ROLLBACK TO nested; RELEASE nested" })
    }
}

fn to_json(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.fract() == 0.0 => (number as i64).into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
