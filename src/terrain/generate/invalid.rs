//! The error of a parameter that cannot be used.

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct Invalid {
    /// The parameter, as a script names it.
    pub key: String,
    cause: String,
}

impl Invalid {
    pub(crate) fn at(key: &str, cause: impl ToString) -> Self {
        Self { key: key.to_owned(), cause: cause.to_string() }
    }
}

pub(crate) fn within(key: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), Invalid> {
    if range.contains(&value) {
        return Ok(());
    }
    let value = format!("{value:?}");
    let (least, most) = range.into_inner();
    Err(Invalid::at(key, format!("must be from {least} to {most}, not {}", value.trim_end_matches(".0"))))
}
