//! Reads a file within a size limit, and text in the encodings that editors save.

use std::io::Read;
use std::path::Path;

use super::FileError;

pub(crate) const MEGABYTE: u64 = 1 << 20;

pub(crate) fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let unreadable = |error| FileError::new(path, format!("cannot be read: {error}"));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    read_limited(file, size, limit_bytes).map_err(|cause| FileError::new(path, cause))
}

pub(crate) fn read(path: &Path, limit_bytes: u64) -> Result<String, FileError> {
    decode(read_bytes(path, limit_bytes)?).map_err(|cause| FileError::new(path, cause))
}

/// `expected_bytes` may be zero, as it is for a pipe.
pub(crate) fn read_limited(source: impl Read, expected_bytes: u64, limit_bytes: u64) -> Result<Vec<u8>, String> {
    let too_large = || format!("is larger than the limit of {} MB", limit_bytes / MEGABYTE);
    if expected_bytes > limit_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_bytes as usize);
    source.take(limit_bytes + 1).read_to_end(&mut bytes).map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() as u64 > limit_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// UTF-8 or UTF-16, with or without a byte order mark. Our texts start with ASCII, so a zero among
/// the first two bytes tells UTF-16 and its order.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let (bytes, good) = (error.as_bytes(), error.utf8_error().valid_up_to());
            let line = 1 + bytes[..good].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line}: the byte 0x{:02X} is not UTF-8 text; save the file as UTF-8", bytes[good])
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    // DOS tools end a file with Ctrl+Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for letter in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(letter.map_err(|_| format!("line {}: the UTF-16 text is damaged", text.lines().count().max(1)))?);
    }
    match odd {
        [] => Ok(text),
        _ => Err(format!("line {}: the UTF-16 text is cut short", text.lines().count().max(1))),
    }
}
