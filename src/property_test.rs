//! The settings that every property test runs with.

use proptest::test_runner::{Config, RngSeed};

/// Tries the same `cases` inputs on every run, shrinks a failing one, and writes no files.
pub(crate) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() }
}

/// Runs `test` on `cases` inputs, and reports the smallest input that it still fails on.
pub(crate) fn for_any<S: proptest::strategy::Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let result = proptest::test_runner::TestRunner::new(config(cases)).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
