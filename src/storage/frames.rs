//! The checksummed records that patches and journals are made of.
//!
//! A frame is its kind in a byte, its length as a little-endian u32, that many bytes of Zstandard, and the
//! XXH3 of those, seeded with the kind.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::text::{ReadError, read_limited};

/// Of a frame, packed or not.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Begins a change, with its entities.
    Head = 1,
    Tiles,
    /// The change is whole.
    End,
    /// In a journal: a file holds the level as it is here.
    Mark,
}

pub(crate) fn write(out: &mut dyn Write, kind: Kind, contents: &[u8]) -> io::Result<()> {
    let packed = zstd::bulk::compress(contents, 1)?;
    let length = (packed.len() as u32).to_le_bytes();
    let sum = xxh3_64_with_seed(&packed, kind as u64).to_le_bytes();
    out.write_all(&[&[kind as u8][..], &length, &packed, &sum].concat())
}

/// A frame whose checksum is right.
pub(crate) struct Frame {
    pub kind: Kind,
    packed: Vec<u8>,
}

impl Frame {
    /// `None` at the end, and where the rest is torn or damaged.
    pub(crate) fn read(source: &mut dyn Read) -> Option<Self> {
        let mut head = [0; 5];
        let mut sum = [0; 8];
        let mut packed = Vec::new();
        source.read_exact(&mut head).ok()?;
        let [kind, length @ ..] = head;
        let kind = [Kind::Head, Kind::Tiles, Kind::End, Kind::Mark].into_iter().find(|&it| it as u8 == kind)?;
        source.take(MOST_BYTES.min(u32::from_le_bytes(length).into())).read_to_end(&mut packed).ok()?;
        source.read_exact(&mut sum).ok()?;
        (u64::from_le_bytes(sum) == xxh3_64_with_seed(&packed, kind as u64)).then_some(Self { kind, packed })
    }

    pub(crate) fn contents(&self) -> Result<Vec<u8>, ReadError> {
        read_limited(zstd::Decoder::new(&self.packed[..])?, 0, MOST_BYTES)
    }
}

/// Why a file does not begin as the named format does.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("has had its line ends converted, which damages it; it must be copied as binary")]
    ConvertedLineEnds,
    #[error("is a {0} of a newer version than 1")]
    Newer(&'static str),
    #[error("is not a {0}")]
    OtherFormat(&'static str),
}

/// Reads the first line, which names the format and its version.
pub(crate) fn check_start(source: &mut dyn Read, name: &'static str) -> Result<(), StartError> {
    let mut line = vec![0; name.len() + 3];
    match source.read_exact(&mut line).ok().and_then(|()| line.strip_prefix(name.as_bytes())) {
        Some(b" 1\n") => Ok(()),
        Some(b" 1\r") => Err(StartError::ConvertedLineEnds),
        Some(_) => Err(StartError::Newer(name)),
        None => Err(StartError::OtherFormat(name)),
    }
}
