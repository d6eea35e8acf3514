//! The ways in which a command can fail.

use shared::refusal::{Code, Refusal};

use crate::outbound::{Call, Failure};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller asked for something that cannot be done, and is told why.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Storage failed, or holds something unexpected. Only the log is told why.
    #[error("{0}")]
    Fault(String),
    /// The command cannot be decided without this call's answer. Only the guard sees it.
    #[error("a job waited for a provider within a transaction")]
    Waits(Box<Call>),
}

impl Error {
    pub fn fault(cause: impl Into<String>) -> Self {
        Self::Fault(cause.into())
    }

    pub fn into_refusal(self) -> Refusal {
        match self {
            Self::Refused(refusal) => refusal,
            fault => {
                tracing::error!(cause = fault.to_string(), "storage fault");
                Code::Unavailable.because("the site's storage failed, and nothing was changed. Try again")
            }
        }
    }

    /// Says which page a refusal is about.
    #[must_use]
    pub fn about(self, page: impl std::fmt::Display) -> Self {
        match self {
            Self::Refused(Refusal { code, message }) => code.because(format!("{page}: {message}")).into(),
            other => other,
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // Its message could quote content, which must stay out of the log.
        Self::Fault(format!("a stored value does not fit its type ({:?})", error.classify()))
    }
}

impl From<shared::ids::InvalidName> for Error {
    fn from(error: shared::ids::InvalidName) -> Self {
        Self::Refused(error.into())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Refused(failure.refusal)
    }
}

impl From<page_source::SourceError> for Error {
    fn from(error: page_source::SourceError) -> Self {
        Code::InvalidArgument.because(error.to_string()).into()
    }
}
