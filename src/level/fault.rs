//! The error of a level or an edit that is not valid.

use crate::grid::LayoutError;
use crate::jobs::{Cancelled, Stopped};
use crate::terrain::generate::erosion::ErosionError;
use crate::terrain::generate::invalid::Invalid;
use crate::terrain::stream::areas::AreaError;

/// What is wrong, and where in the level or command.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{cause}", if place.is_empty() { String::new() } else { format!("{place}: ") })]
pub(crate) struct Fault {
    place: String,
    cause: String,
}

impl Fault {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self::at("", cause)
    }

    pub(crate) fn at(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn inside(self, outer: impl std::fmt::Display) -> Self {
        let place = if self.place.is_empty() { outer.to_string() } else { format!("{outer} > {}", self.place) };
        Self { place, ..self }
    }
}

/// Lets `?` turn each of these errors into a fault with no place.
macro_rules! fault_from {
    ($($error:ty),+) => {
        $(impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                Self::new(error)
            }
        })+
    };
}

fault_from!(AreaError, Cancelled, ErosionError, LayoutError, Stopped);

impl From<Invalid> for Fault {
    fn from(invalid: Invalid) -> Self {
        Self::at(&invalid.key, &invalid)
    }
}
