//! The Durable Object's SQLite.

use serde_json::Value;
use tenant_core::db::{Cell, Sqlite};
use wasm_bindgen::prelude::*;
use worker::js_sys::{Array, Promise};

use crate::message_of;

// The `worker` crate lacks `transactionSync`, and its cursors let exceptions unwind through Rust.
#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type ObjectStorage;
    #[wasm_bindgen(method, catch, js_name = setAlarm)]
    pub fn set_alarm(this: &ObjectStorage, milliseconds: f64) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn sql(this: &ObjectStorage) -> SqlStorage;
    #[wasm_bindgen(method, catch, js_name = transactionSync)]
    fn transaction_sync(this: &ObjectStorage, body: &mut dyn FnMut() -> Result<(), JsValue>) -> Result<(), JsValue>;

    type SqlStorage;
    #[wasm_bindgen(method, catch, variadic)]
    fn exec(this: &SqlStorage, sql: &str, parameters: &Array) -> Result<Cursor, JsValue>;
    #[wasm_bindgen(method, getter, js_name = databaseSize)]
    fn database_size(this: &SqlStorage) -> f64;

    type Cursor;
    #[wasm_bindgen(method, catch)]
    fn raw(this: &Cursor) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter, js_name = rowsWritten)]
    fn rows_written(this: &Cursor) -> f64;

    #[wasm_bindgen(js_name = reportError)]
    fn report_error(thrown: &JsValue);

    #[wasm_bindgen(catch, js_namespace = Array, js_name = from)]
    fn collect(rows: &JsValue) -> Result<Array, JsValue>;
}

pub struct ObjectSqlite {
    storage: ObjectStorage,
    sql: SqlStorage,
}

impl ObjectSqlite {
    pub fn new(storage: &ObjectStorage) -> Self {
        Self { sql: storage.sql(), storage: storage.clone() }
    }

    /// Runs the statement as far as its first row.
    fn start(&self, sql: &str, parameters: &[Cell]) -> Result<Cursor, JsValue> {
        self.sql.exec(sql, &parameters.iter().map(to_js).collect())
    }
}

impl Sqlite for ObjectSqlite {
    fn query(&self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Value>>, String> {
        let rows = self.start(sql, parameters).and_then(|cursor| collect(&cursor.raw()?)).map_err(message_of)?;
        Ok(rows.iter().map(|row| row.unchecked_into::<Array>().iter().map(from_js).collect()).collect())
    }

    fn execute(&self, sql: &str, parameters: &[Cell]) -> Result<bool, String> {
        Ok(self.start(sql, parameters).map_err(message_of)?.rows_written() > 0.0)
    }

    fn script(&self, sql: &str) -> Result<(), String> {
        // The runtime refuses a script that ends in anything but a statement.
        self.query(sql.trim_end(), &[]).map(drop)
    }

    fn size(&self) -> u64 {
        self.sql.database_size() as u64
    }

    fn transaction(&self, body: &mut dyn FnMut() -> bool) -> Result<(), String> {
        // Only an exception rolls a transaction back. Null is ours.
        match self.storage.transaction_sync(&mut || if body() { Ok(()) } else { Err(JsValue::NULL) }) {
            Err(thrown) if !thrown.is_null() => {
                // It may be a trap. `entry.js` then starts the module afresh, once this call is audited.
                report_error(&thrown);
                Err(message_of(thrown))
            }
            _ => Ok(()),
        }
    }
}

fn to_js(cell: &Cell) -> JsValue {
    match cell {
        Cell::Null => JsValue::NULL,
        Cell::Integer(number) => (*number as f64).into(),
        Cell::Real(number) => (*number).into(),
        Cell::Text(text) => text.as_ref().into(),
    }
}

fn from_js(cell: JsValue) -> Value {
    match cell.as_f64() {
        Some(number) if number.fract() == 0.0 => (number as i64).into(),
        Some(number) => number.into(),
        None => cell.as_string().into(),
    }
}
