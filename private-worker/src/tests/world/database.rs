//! Real SQLite with the real migrations, driven as D1 drives it.

use std::{
    cell::{Cell, RefCell},
    fs,
    path::PathBuf,
    rc::Rc,
};

use async_trait::async_trait;
use rusqlite::{Connection, params_from_iter, types::Value as Sql};
use serde_json::{Map, Value};

use crate::platform::{Database, Fault, Statement};

#[derive(Clone)]
pub struct Sqlite {
    connection: Rc<Connection>,
    /// Each statement that the gateway has run.
    pub statements: Rc<RefCell<Vec<&'static str>>>,
    pub is_down: Rc<Cell<bool>>,
}

impl Sqlite {
    pub fn migrated() -> Self {
        Self::after(Connection::open_in_memory().unwrap(), 0)
    }

    /// A copy of a database's file, which has had this many migrations.
    pub fn holding(file: &[u8], applied: usize) -> Self {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.deserialize_read_exact("main", file, file.len(), false).unwrap();
        Self::after(connection, applied)
    }

    pub fn migrations() -> Vec<PathBuf> {
        let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../bindings/migrations")).unwrap();
        let mut migrations: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
        migrations.sort();
        migrations
    }

    fn after(connection: Connection, applied: usize) -> Self {
        connection.pragma_update(None, "foreign_keys", true).unwrap();
        for migration in &Self::migrations()[applied..] {
            connection.execute_batch(&fs::read_to_string(migration).unwrap()).unwrap();
        }
        Self { connection: Rc::new(connection), statements: Rc::default(), is_down: Rc::default() }
    }

    /// Writes it to a file, with the smallest pages that SQLite has.
    pub fn write_to(&self, path: &str) {
        fs::write(path, "").unwrap();
        self.connection.execute("VACUUM INTO ?", [path]).unwrap();
        Connection::open(path).unwrap().execute_batch("PRAGMA page_size = 512; VACUUM").unwrap();
    }

    pub fn count(&self, rows: &str) -> usize {
        self.select(&format!("SELECT 1 FROM {rows}")).len()
    }

    /// Parameters, if there are any, are null.
    pub fn select(&self, sql: &str) -> Vec<Value> {
        let unbound = self.connection.prepare(sql).unwrap().parameter_count();
        self.query(sql, &vec![Value::Null; unbound]).unwrap()
    }

    /// Every row of every table, as text.
    pub fn dump(&self) -> String {
        let tables = self.select("SELECT name FROM sqlite_schema WHERE type = 'table'");
        let rows = |table: &Value| self.select(&format!("SELECT * FROM {}", table["name"]));
        Value::from(tables.iter().map(rows).collect::<Vec<_>>()).to_string()
    }

    fn query(&self, sql: &str, parameters: &[Value]) -> rusqlite::Result<Vec<Value>> {
        let mut statement = self.connection.prepare(sql)?;
        let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let rows = statement.query_map(params_from_iter(parameters.iter().map(to_sql)), |row| {
            let columns = names.iter().enumerate().map(|(index, name)| Ok((name.clone(), to_json(row.get(index)?))));
            columns.collect::<rusqlite::Result<Map<_, _>>>().map(Value::Object)
        })?;
        rows.collect()
    }
}

#[async_trait(?Send)]
impl Database for Sqlite {
    async fn run(&self, statements: &[Statement]) -> Result<String, Fault> {
        if self.is_down.get() {
            return Err(Fault("D1 is down".to_owned()));
        }
        let transaction = self.connection.unchecked_transaction().unwrap();
        let mut rows = Vec::new();
        for Statement { sql, parameters } in statements {
            self.statements.borrow_mut().push(sql);
            rows = self.query(sql, parameters).unwrap_or_else(|error| panic!("{error}: {sql}"));
        }
        transaction.commit().unwrap();
        Ok(Value::from(rows).to_string())
    }
}

fn to_sql(value: &Value) -> Sql {
    match value {
        Value::Null => Sql::Null,
        Value::String(text) => Sql::Text(text.clone()),
        // JavaScript has no integers.
        Value::Bool(flag) => Sql::Real(f64::from(*flag)),
        Value::Number(number) => Sql::Real(number.as_f64().unwrap()),
        other => panic!("D1 cannot bind {other}"),
    }
}

fn to_json(value: Sql) -> Value {
    match value {
        Sql::Null => Value::Null,
        Sql::Integer(number) => number.into(),
        Sql::Text(text) => text.into(),
        other => panic!("no column holds {other:?}"),
    }
}
