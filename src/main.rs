//! The `assetc` program.

mod cli;
mod hints;
mod init;
mod inspect;
mod preview;
mod watch;

// A build makes many small allocations on one thread and frees them on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
