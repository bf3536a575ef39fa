//! Keeps a terrain's base64 out of the JSON, so that it is never all in memory. A token stands in for it there.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use crate::grid::paging::locked;

pub(crate) const KEYS: [&str; 2] = ["heights", "layers"];

/// No text of a user's is ever this.
pub(crate) fn new_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// The texts of a file that were left in it.
#[derive(Default)]
pub(crate) struct Bulk {
    file: Option<Mutex<File>>,
    token: String,
    ranges: Vec<Range<u64>>,
    taken: Cell<usize>,
}

/// Base64, wherever it is.
pub(crate) enum Base64Text<'a> {
    Text(&'a str),
    InFile(&'a Mutex<File>, Range<u64>),
}

impl Bulk {
    /// The rest of a file's text, if that is valid text of at most `limit` bytes.
    pub(crate) fn read_without_samples(path: &Path, limit: u64) -> Option<(String, Self)> {
        let file =
            path.metadata().is_ok_and(|it| it.is_file() && it.len() <= limit).then(|| File::open(path).ok())??;
        let mut source = BufReader::with_capacity(1 << 17, file);
        let mut text = Vec::new();
        let mut at = 0;
        let token = new_token();
        let mut ranges = Vec::new();
        while let read @ 1.. = source.read_until(b'"', &mut text).ok()? {
            at += read as u64;
            let before =
                text.strip_suffix(b"\"").and_then(|it| it.trim_ascii_end().strip_suffix(b"\":")).unwrap_or_default();
            if KEYS.iter().any(|key| before.strip_suffix(key.as_bytes()).is_some_and(|it| it.ends_with(b"\""))) {
                let length = skip_past_quote(&mut source)?;
                if length > 0 {
                    text.extend(format!("{token}{}", ranges.len()).bytes());
                    ranges.push(at..at + length);
                }
                text.push(b'"');
                at += length + 1;
            }
        }
        Some((
            super::text::decode(text).ok()?,
            Self { file: Some(source.into_inner().into()), token, ranges, taken: Cell::new(0) },
        ))
    }

    pub(crate) fn base64_text<'a>(&'a self, text: &'a str) -> Base64Text<'a> {
        let range = text
            .strip_prefix(&self.token)
            .and_then(|index| self.ranges.get(index.get(..index.len().min(9))?.parse::<usize>().ok()?));
        match self.file.as_ref().zip(range) {
            Some((file, range)) => {
                self.taken.set(self.taken.get() + 1);
                Base64Text::InFile(file, range.clone())
            }
            None => Base64Text::Text(text),
        }
    }

    /// Otherwise a token was left in the level, under a key that only looked like a terrain's.
    pub(crate) fn is_all_taken(&self) -> bool {
        self.taken.get() == self.ranges.len()
    }
}

/// Returns how many bytes came before it. The standard library's search is several times slower.
fn skip_past_quote(source: &mut impl BufRead) -> Option<u64> {
    let mut skipped = 0;
    loop {
        let bytes = source.fill_buf().ok().filter(|bytes| !bytes.is_empty())?;
        let found = memchr::memchr(b'"', bytes);
        let length = bytes.len();
        source.consume(found.map_or(length, |at| at + 1));
        skipped += found.unwrap_or(length) as u64;
        if found.is_some() {
            return Some(skipped);
        }
    }
}

impl Base64Text<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::InFile(_, range) => (range.end - range.start) as usize,
        }
    }

    /// As much of `part` as there is.
    pub(crate) fn get<'a>(&'a self, part: Range<usize>, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        let part = part.start.min(self.len())..part.end.min(self.len());
        match self {
            Self::Text(text) => Ok(&text.as_bytes()[part]),
            Self::InFile(file, range) => {
                let mut file = locked(file);
                buffer.resize(part.len(), 0);
                file.seek(SeekFrom::Start(range.start + part.start as u64))
                    .and_then(|_| file.read_exact(buffer))
                    .map(|()| &buffer[..])
            }
        }
    }
}
