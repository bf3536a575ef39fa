//! Why a project was not exported.

use crate::export::presets::TooLarge;
use crate::jobs::Cancelled;
use crate::level::Fault;
use crate::storage::FileError;

#[derive(Debug, thiserror::Error)]
pub(super) enum ProjectError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Level(#[from] Fault),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("was not written: {0}")]
    Io(#[from] std::io::Error),
    #[error("was not written: {0}")]
    Json(#[from] serde_json::Error),
    #[error("Terrain3D takes {0}; the godot target has no such limit")]
    PastTerrain3d(String),
    #[error("holds {0}; choose another folder")]
    Taken(String),
}

pub(super) type Result<T> = std::result::Result<T, ProjectError>;
