//! The `assetc` program.

fn main() -> std::process::ExitCode {
    assetc::cli::main()
}
