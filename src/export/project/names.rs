//! Names for files, and hashes that tell when a file's inputs have changed.

use std::fmt::Debug;

use xxhash_rust::xxh3::xxh3_64;

/// The ASCII letters and digits of a user's name, which are safe in any path, script or engine.
pub(super) fn slug(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = Vec::from_iter(words).join("_").to_ascii_lowercase().chars().take(32).collect();
    if slug.is_empty() { "unnamed".into() } else { slug }
}

/// A name for files that stays the same as long as `identity` does, and that nothing else has.
pub(super) fn stem(name: &str, identity: impl Debug) -> String {
    format!("{}_{:010x}", slug(name), digest(identity) >> 24)
}

/// A hash of a small value.
pub(super) fn digest(value: impl Debug) -> u64 {
    xxh3_64(format!("{value:?}").as_bytes())
}

pub(super) fn digest_of_slice<T: bytemuck::Pod>(values: &[T]) -> u64 {
    xxh3_64(bytemuck::cast_slice(values))
}

#[test]
fn a_slug_is_never_a_path_or_code() {
    assert_eq!(["../Old \"Oak\"; 2", "樹", "C:\\x"].map(slug), ["old_oak_2", "unnamed", "c_x"]);
}
