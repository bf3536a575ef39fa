//! The settings that every property test runs with.

use proptest::test_runner::{Config, RngSeed};

/// Tries the same `cases` inputs on every run, shrinks a failing one, and writes no files.
pub(crate) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() }
}
