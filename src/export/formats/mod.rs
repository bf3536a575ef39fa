//! The export formats, one to a file.
//!
//! To add one, write a file like `r32.rs` and declare and list it below. The dialog and the command line follow.

mod ascii;
mod csv;
mod exr;
mod glb;
mod obj;
pub(super) mod png;
mod r16;
mod r32;
mod spec;
mod tiff;

use std::path::Path;

use spec::FormatSpec;
pub(super) use spec::Writer;

/// Declares the enum over the formats. Each module has a constant `SPEC`.
macro_rules! formats {
    ($($format:ident => $module:ident,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Format {
            $($format,)+
        }

        impl Format {
            pub(crate) const ALL: [Self; [$(Self::$format),+].len()] = [$(Self::$format),+];

            pub(crate) fn spec(self) -> &'static FormatSpec {
                match self {
                    $(Self::$format => &$module::SPEC,)+
                }
            }
        }
    };
}

formats! {
    Png => png,
    R16 => r16,
    R32 => r32,
    Exr => exr,
    Tiff => tiff,
    Ascii => ascii,
    Glb => glb,
    Obj => obj,
    Csv => csv,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the extension picks the format, and must be one of {}", Vec::from_iter(Format::all_extensions()).join(", "))]
pub(super) struct UnknownExtension;

impl Format {
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        self.spec().extensions
    }

    pub(crate) fn all_extensions() -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().flat_map(Self::extensions).copied()
    }

    pub(super) fn of(path: &Path) -> Result<Self, UnknownExtension> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Self::ALL.into_iter().find(|format| format.extensions().contains(&extension.as_str())).ok_or(UnknownExtension)
    }

    /// Whether it is a heightmap of whole numbers over a range of heights.
    pub(crate) fn holds_codes(self) -> bool {
        matches!(self.spec().writer, Writer::Heightmap { holds_codes: true, .. })
    }

    pub(crate) fn is_mesh(self) -> bool {
        matches!(self.spec().writer, Writer::Mesh { .. })
    }

    /// Whether it can hold the scatter's and the props' meshes.
    pub(crate) fn holds_models(self) -> bool {
        matches!(self.spec().writer, Writer::Mesh { holds_models: true, .. })
    }

    pub(crate) fn is_table(self) -> bool {
        matches!(self.spec().writer, Writer::Table(_))
    }
}
