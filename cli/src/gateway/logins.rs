//! The stored logins, one for each [`Resource`].

use std::{fs::File, io::ErrorKind};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::{Authority, Login, Origin, Resource};
use crate::{home, private_file};

/// The number is the format's version.
const FILE: &str = "logins-1.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Logins {
    /// Where commands go unless they name another installation.
    pub latest: Option<Origin>,
    logins: Vec<Login>,
}

impl Logins {
    pub fn read() -> Result<Self> {
        let path = home::folder()?.join(FILE);
        let logins = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        logins.with_context(|| format!("cannot read {}. Delete it and run `pressgate login URL`", path.display()))
    }

    pub fn get(&self, resource: &Resource) -> Option<&Login> {
        self.logins.iter().find(|login| login.resource == *resource)
    }

    pub fn add(login: Login) -> Result<()> {
        Self::change(|stored| {
            stored.latest = Some(login.resource.origin.clone());
            stored.logins.retain(|other| other.resource != login.resource);
            stored.logins.push(login);
            Ok(())
        })
    }

    /// Takes out every login at an installation.
    pub fn remove(origin: &Origin) -> Result<Vec<Login>> {
        Self::change(|stored| {
            stored.latest.take_if(|latest| latest == origin);
            Ok(stored.logins.extract_if(.., |login| login.resource.origin == *origin).collect())
        })
    }

    /// The stored login's, refreshed if it must be.
    pub fn access_token(resource: &Resource) -> Result<Option<String>> {
        match Self::read()?.get(resource) {
            Some(login) if !login.is_fresh() => Self::change(|stored| stored.refresh(resource)),
            login => Ok(login.map(|login| login.access_token.clone())),
        }
    }

    fn refresh(&mut self, resource: &Resource) -> Result<Option<String>> {
        let Some(login) = self.logins.iter_mut().find(|login| login.resource == *resource) else { return Ok(None) };
        // Another command may have just done it, and a second use of a refresh token can revoke the grant.
        if !login.is_fresh() {
            *login = Authority::discover(&resource.origin)?.refresh(login).with_context(|| has_ended(resource))?;
        }
        Ok(Some(login.access_token.clone()))
    }

    /// One command at a time, so that none loses another's change.
    fn change<T>(edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let folder = home::folder()?;
        home::create_private_folder(&folder)?;
        let lock = File::create(folder.join("logins.lock"))?;
        lock.lock()?;
        let mut logins = Self::read()?;
        let result = edit(&mut logins)?;
        private_file::replace(&folder.join(FILE), |file| Ok(serde_json::to_writer_pretty(file, &logins)?))?;
        Ok(result)
    }
}

pub fn has_ended(resource: &Resource) -> String {
    format!("the login has ended. {}", resource.advice())
}
