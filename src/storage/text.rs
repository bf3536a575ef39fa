//! Reads a file within a size limit, and turns bytes into text.
//!
//! Text is UTF-8, or UTF-16 if a byte order mark says so.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::FileError;

pub(crate) const MEGABYTE: u64 = 1 << 20;

/// The end-of-file character that DOS tools leave.
const CONTROL_Z: char = '\u{1a}';

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is larger than the limit of {} MB", limit_bytes / MEGABYTE)]
    TooLarge { limit_bytes: u64 },
    #[error("line {line}: the byte 0x{byte:02X} is not UTF-8 text; save the file as UTF-8")]
    NotUtf8 { line: usize, byte: u8 },
    #[error("line {line}: the UTF-16 text is damaged")]
    NotUtf16 { line: usize },
}

pub(crate) fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let read = || {
        let file = std::fs::File::open(path)?;
        read_limited(&file, file.metadata()?.len(), limit_bytes)
    };
    read().map_err(|error| FileError::new(path, error))
}

pub(crate) fn read(path: &Path, limit_bytes: u64) -> Result<String, FileError> {
    decode(read_bytes(path, limit_bytes)?).map_err(|error| FileError::new(path, error))
}

/// `expected_bytes` may be zero where the length is unknown, as it is for a pipe.
pub(crate) fn read_limited(source: impl Read, expected_bytes: u64, limit_bytes: u64) -> Result<Vec<u8>, ReadError> {
    if expected_bytes > limit_bytes {
        return Err(ReadError::TooLarge { limit_bytes });
    }
    let mut bytes = Vec::with_capacity(expected_bytes as usize);
    source.take(limit_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit_bytes { Err(ReadError::TooLarge { limit_bytes }) } else { Ok(bytes) }
}

/// Refuses malformed text, with the line that it is on.
pub(crate) fn decode(bytes: impl AsRef<[u8]>) -> Result<String, ReadError> {
    let bytes = bytes.as_ref();
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text.trim_end_matches(CONTROL_Z).to_owned());
    }
    let line = 1 + text.chars().take_while(|&it| it != char::REPLACEMENT_CHARACTER).filter(|&it| it == '\n').count();
    if encoding == UTF_8 {
        Err(ReadError::NotUtf8 { line, byte: bytes[Encoding::utf8_valid_up_to(bytes)] })
    } else {
        Err(ReadError::NotUtf16 { line })
    }
}

/// Replaces what is malformed. It suits the start of a file, which may end in the middle of a character.
pub(crate) fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}
