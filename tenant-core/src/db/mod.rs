//! The tenant's SQLite database, behind the few calls that a Durable Object offers.
//!
//! Its SQLite plans a statement anew on each run if a parameter meets only the start of an index.
//! On the path of every call, such a parameter is written `+?`, which hides its value from the planner.

mod migrations;

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

pub use migrations::{FORMAT_VERSION, MIGRATIONS};

use crate::error::{Error, Result};

/// A value as SQLite binds and returns it.
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(std::borrow::Cow<'a, str>),
}

impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Integer(i64::from(*flag)),
            Value::Number(number) => {
                number.as_i64().map_or_else(|| Self::Real(number.as_f64().unwrap_or(0.0)), Self::Integer)
            }
            Value::String(text) => Self::Text(text.into()),
            Value::Array(_) | Value::Object(_) => Self::Text(value.to_string().into()),
        }
    }
}

pub trait Sqlite {
    /// Runs one statement. Each cell of the result is null, a number or a string.
    fn query(&self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Value>>, String>;
    /// Runs one statement that returns nothing, and says whether it wrote any row.
    fn execute(&self, sql: &str, parameters: &[Cell]) -> Result<bool, String>;
    /// Runs several statements, without parameters.
    fn script(&self, sql: &str) -> Result<(), String>;
    /// The bytes that it holds, without those that deleting has freed.
    fn size(&self) -> u64;
    /// Keeps what `body` wrote if it returns true, and else rolls it back. Transactions nest.
    fn transaction(&self, body: &mut dyn FnMut() -> bool) -> Result<(), String>;
}

/// Parameters for a statement. Lists and structs are bound as JSON text, flags as 0 or 1.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$(serde_json::to_value(&$value)?),*] };
}
pub(crate) use params;

pub struct Db(Box<dyn Sqlite>);

impl Db {
    pub fn new(sqlite: impl Sqlite + 'static) -> Self {
        Self(Box::new(sqlite))
    }

    pub fn run(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.writes(sql, parameters).map(drop)
    }

    /// Whether the statement wrote any row. `RETURNING` would build a table to tell.
    pub fn writes(&self, sql: &str, parameters: &[Value]) -> Result<bool> {
        self.0.execute(sql, &bound(parameters)).map_err(Error::Fault)
    }

    /// Reads each row into a tuple or a struct, column by column.
    pub fn rows<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
        self.cells(sql, parameters)?.into_iter().map(|row| Ok(serde_json::from_value(row.into())?)).collect()
    }

    pub fn row<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<Option<T>> {
        Ok(self.rows(sql, parameters)?.into_iter().next())
    }

    /// The first column of each row.
    pub fn values<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
        Ok(self.rows::<(T,)>(sql, parameters)?.into_iter().map(|(value,)| value).collect())
    }

    /// The one value of a statement that always has one, such as a count.
    pub fn value<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value]) -> Result<T> {
        self.values(sql, parameters)?.into_iter().next().ok_or_else(|| Error::fault("a row is missing"))
    }

    pub fn exists(&self, sql: &str, parameters: &[Value]) -> Result<bool> {
        Ok(!self.cells(sql, parameters)?.is_empty())
    }

    pub fn size(&self) -> u64 {
        self.0.size()
    }

    /// Rolls back if `body` returns an error, a refusal included.
    pub fn transaction<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut body, mut result) = (Some(body), Err(Error::fault("the transaction did not run")));
        self.0
            .transaction(&mut || {
                if let Some(body) = body.take() {
                    result = body();
                }
                result.is_ok()
            })
            .map_err(Error::Fault)?;
        result
    }

    fn cells(&self, sql: &str, parameters: &[Value]) -> Result<Vec<Vec<Value>>> {
        self.0.query(sql, &bound(parameters)).map_err(Error::Fault)
    }
}

fn bound(parameters: &[Value]) -> Vec<Cell<'_>> {
    parameters.iter().map(Cell::from).collect()
}

/// For `deserialize_with`: a column that holds 0 or 1.
pub fn flag<'de, D: Deserializer<'de>>(column: D) -> Result<bool, D::Error> {
    Ok(i64::deserialize(column)? != 0)
}

/// For `deserialize_with`: a column that holds JSON text, or null.
pub fn json<'de, D: Deserializer<'de>, T: DeserializeOwned>(column: D) -> Result<T, D::Error> {
    let text = Option::<String>::deserialize(column)?;
    serde_json::from_str(text.as_deref().unwrap_or("null")).map_err(serde::de::Error::custom)
}

/// For `deserialize_with`: a column that holds milliseconds since the Unix epoch.
pub fn time<'de, D: Deserializer<'de>>(column: D) -> Result<jiff::Timestamp, D::Error> {
    jiff::Timestamp::from_millisecond(i64::deserialize(column)?).map_err(serde::de::Error::custom)
}
