//! The command line. Results go to standard output; progress and diagnostics to standard error.

mod args;
mod build;
mod cache;
mod depfile;
mod destination;
mod diff;
mod github;
mod init;
mod lock;
mod package;
mod print;
mod progress;
mod render;
mod report;
mod summary;
mod timings;
mod watch;
mod world;

use std::io;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use assetc_pipeline::build::Mode;
use assetc_pipeline::project;
use assetc_runtime::diagnostic::Diagnostic;
use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, ManifestArg, SchemaOf};

/// Why a command did not succeed.
enum Failure {
    Error(Diagnostic),
    /// The command has already printed what is wrong.
    Reported,
    /// Standard output could not be written.
    Output(io::Error),
}

type CommandResult = Result<(), Failure>;

/// Runs the program with the arguments of this process, and returns its exit status.
pub fn main() -> i32 {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = run(parse().command, &mut out);
    let flushed = out.flush();
    match outcome.and_then(|()| Ok(flushed?)) {
        Ok(()) => return 0,
        // The reader closed the pipe early, as `head` does.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return 0;
        }
        Err(Failure::Output(error)) => print::diagnostic(&Diagnostic::error(
            "cannot-write",
            format!("cannot print the result: {error}"),
        )),
        Err(Failure::Error(diagnostic)) => print::diagnostic(&diagnostic),
        Err(Failure::Reported) => {}
    }
    1
}

/// Parses the arguments. A usage error never quotes a URL, because that may hold a password.
fn parse() -> Cli {
    let error = match Cli::try_parse() {
        Ok(cli) => return cli,
        Err(error) => error,
    };
    let mut text = error.to_string();
    for argument in std::env::args_os() {
        if let Some(argument) = argument.to_str()
            && let Some((_, rest)) = argument.split_once("://")
            && !rest.is_empty()
        {
            text = text.replace(rest, "…");
        }
    }
    if !error.use_stderr() || text == error.to_string() {
        error.exit();
    }
    let _ = write!(io::stderr(), "{text}");
    std::process::exit(error.exit_code())
}

fn run(command: Command, out: &mut impl Write) -> CommandResult {
    match command {
        Command::Init { folder } => init::run(folder.as_deref(), out),
        Command::Build { args, shard } => build::run(&args, shard.unwrap_or(Mode::Build), out),
        Command::Check(args) => build::run(&args, Mode::Check, out),
        Command::Package(args) => package::run(&args, out),
        Command::Lock(args) => lock::run(&args, out),
        Command::Report(args) => report::run(&args, out),
        Command::Diff(args) => diff::run(&args, out),
        Command::Watch(args) => watch::run(&args, out),
        Command::Render(args) => render::run(&args, out),
        Command::World(command) => world::run(&command, out),
        Command::Cache(command) => cache::run(&command, out),
        Command::Schema { of: SchemaOf::Manifest } => {
            Ok(writeln!(out, "{:#}", assetc_pipeline::manifest::schema())?)
        }
        Command::Schema { of: SchemaOf::Index } => {
            Ok(writeln!(out, "{:#}", assetc_runtime::index::schema())?)
        }
        Command::Completions { shell } => {
            // clap panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "assetc", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}

impl ManifestArg {
    fn find(&self) -> Result<PathBuf, Diagnostic> {
        match &self.manifest {
            Some(folder) if folder.is_dir() => Ok(folder.join(project::MANIFEST_NAME)),
            Some(manifest) => Ok(manifest.clone()),
            None => project::find_manifest(&std::env::current_dir().unwrap_or_default()),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
