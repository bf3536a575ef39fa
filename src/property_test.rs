//! The settings that every property test runs with.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Tries the same `cases` inputs on every run, shrinks a failing one, and writes no files.
pub(crate) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() }
}

/// Runs `property` on `cases` inputs. If it panics for one, this panics with the simplest such input that it finds.
///
/// Unlike `proptest!`, it lets a test build its fixtures once, and check afterwards what the inputs covered.
#[track_caller]
pub(crate) fn check<Inputs: Strategy>(cases: u32, inputs: Inputs, property: impl Fn(Inputs::Value)) {
    let result = TestRunner::new(config(cases)).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
}
