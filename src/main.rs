//! The `landwright` binary.

fn main() -> std::process::ExitCode {
    landwright::run()
}
