//! The files that describe a heightmap from beside it: GDAL's `.aux.xml`, a `.prj` and a world file.

use std::path::{Path, PathBuf};

use super::length::metres_in;
use super::system::System;
use crate::level::Fault;
use crate::storage::text;

/// The endings of all such files, but for world files.
pub(super) const EXTENSIONS: &[&str] = &["xml", "prj", "wld", "msk", "json"];

/// What a file declares about its numbers. A height in metres is (value x scale + offset) x unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Declared {
    pub no_data: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit_m: Option<f64>,
    pub is_depth: bool,
}

impl Declared {
    /// Takes from `other` what this leaves unsaid.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            no_data: self.no_data.or(other.no_data),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit_m: self.unit_m.or(other.unit_m),
            is_depth: self.is_depth || other.is_depth,
        }
    }

    /// The scale, the offset and the unit, which is negative for depths. It is `None` if they change nothing.
    pub(super) fn conversion(self) -> Option<[f64; 3]> {
        let unit_m = self.unit_m.unwrap_or(1.0) * if self.is_depth { -1.0 } else { 1.0 };
        Some([self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0), unit_m]).filter(|&it| it != [1.0, 0.0, 1.0])
    }

    /// From a stored value to a height, or to NaN for no-data.
    pub(super) fn converter(self) -> impl Fn(f64) -> f32 {
        let conversion = self.conversion();
        move |stored| match (self.no_data, conversion) {
            // A float file often declares the value with more digits than it stores.
            (Some(none), _) if stored == none || stored == f64::from(none as f32) => f32::NAN,
            (_, Some([scale, offset, unit_m])) => ((stored * scale + offset) * unit_m) as f32,
            _ => stored as f32,
        }
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok()
}

/// What an `.aux.xml` holds. As in GDAL, it wins over what the file itself says.
#[derive(Default)]
pub(super) struct Auxiliary {
    pub transform: Option<[f64; 6]>,
    pub system: Option<System>,
    pub declared: Declared,
}

impl Auxiliary {
    /// `band` counts from 1.
    pub(super) fn beside(file: &Path, band: usize) -> Result<Self, Fault> {
        let path = file.with_added_extension("aux.xml");
        let text = if path.is_file() { text::read(&path, 16 * text::MEGABYTE)? } else { return Ok(Self::default()) };
        let damaged = |cause: &dyn std::fmt::Display| Fault::new(format!("its .aux.xml is damaged: {cause}"));
        let document = roxmltree::Document::parse(&text).map_err(|error| damaged(&error))?;
        let root = document.root_element();
        let band = root
            .children()
            .find(|it| it.has_tag_name("PAMRasterBand") && it.attribute("band") == Some(&band.to_string()));
        let text_of = |parent: Option<roxmltree::Node<'_, '_>>, name: &str| {
            Some(parent?.children().find(|it| it.has_tag_name(name))?.text()?.to_owned())
        };
        let six_numbers = |list: String| {
            let numbers: Option<Vec<_>> = list.split(',').map(number).collect();
            numbers.and_then(|it| it.try_into().ok()).ok_or_else(|| damaged(&"GeoTransform does not hold six numbers"))
        };
        let [no_data, scale, offset] = ["NoDataValue", "Scale", "Offset"].map(|name| number(&text_of(band, name)?));
        let unit_m = text_of(band, "UnitType").and_then(|name| metres_in(&name));
        Ok(Self {
            transform: text_of(Some(root), "GeoTransform").map(six_numbers).transpose()?,
            system: text_of(Some(root), "SRS").and_then(|text| System::described(&text)),
            declared: Declared { no_data, scale, offset, unit_m, is_depth: false },
        })
    }
}

/// The file of the same name with one of these extensions, in small letters or in capitals.
fn sibling(file: &Path, extensions: &[String]) -> Option<PathBuf> {
    let spellings = extensions.iter().flat_map(|it| [it.to_lowercase(), it.to_uppercase()]);
    spellings.map(|extension| file.with_extension(extension)).find(|path| path.is_file())
}

/// The system that a `.prj` names.
pub(super) fn system_beside(file: &Path) -> Result<Option<System>, Fault> {
    let Some(path) = sibling(file, &["prj".into()]) else { return Ok(None) };
    let text = text::decode_lossy(&text::read_bytes(&path, text::MEGABYTE)?).into_owned();
    match System::described(&text) {
        None if text.contains('[') => {
            Err(Fault::new("its .prj is damaged, or describes no coordinate system; mend it or take it away"))
        }
        system => Ok(system),
    }
}

/// The transform in a world file, such as the `.pgw` or `.pngw` of a `.png`, and that file's name.
pub(super) fn world_file(file: &Path) -> Result<Option<([f64; 6], String)>, Fault> {
    let own = file.extension().unwrap_or_default().to_string_lossy();
    let short: String = own.chars().take(1).chain(own.chars().last()).chain(['w']).collect();
    let Some(path) = sibling(file, &[short, format!("{own}w"), "wld".into()]) else { return Ok(None) };
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let numbers: Option<Vec<f64>> = text::read(&path, text::MEGABYTE)?.split_whitespace().map(number).collect();
    let Some(&[xx, yx, xy, yy, x, y]) = numbers.as_deref() else {
        return Err(Fault::new(format!("its world file {name} does not hold six numbers")));
    };
    // A world file gives the first pixel's centre.
    Ok(Some(([x - (xx + xy) / 2.0, xx, xy, y - (yx + yy) / 2.0, yx, yy], name)))
}
