//! The `assetc` program.

mod cli;
mod hints;
mod init;
mod inspect;
mod preview;
mod watch;
mod world_picture;

// A build makes many small allocations on one thread and frees them on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    exit(cli::main());
}

/// Ends the process without the allocator's clean-up, which would take a tenth of a quick build.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library always runs the C library's exit handlers")]
fn exit(status: i32) {
    // SAFETY: it takes no pointer and never returns. All output has been flushed.
    unsafe { libc::_exit(status) }
}

#[cfg(not(unix))]
fn exit(status: i32) {
    std::process::exit(status);
}
