//! `assetc cache`.

use std::io;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::cache;
use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::{CacheArgs, CacheCommand};
use super::{Failure, Outcome, print};

pub fn run(command: &CacheCommand, out: &mut impl Write) -> Outcome {
    let (CacheCommand::Stats(args)
    | CacheCommand::Verify(args)
    | CacheCommand::Prune { cache: args, .. }) = command;
    let folder = match &args.cache.cache {
        Some(folder) => folder.clone(),
        None => cache::default_folder(&args.manifest.find()?),
    };
    let before = cache::stats(&folder);
    if before.bytes == 0 {
        print::notice(&format!("there is no cache in {}, or it is empty", print::path(&folder)));
    }
    let failed = |error: io::Error| {
        let error = Diagnostic::error(
            "cannot-write",
            format!("cannot change the cache in {}: {error}", folder.display()),
        );
        error.hint("make room or allow writing there; deleting the whole folder is always safe")
    };
    match *command {
        CacheCommand::Stats(_) => show(&before, &folder, args, out),
        CacheCommand::Prune { max_size, .. } => {
            cache::prune(&folder, max_size).map_err(failed)?;
            let after = cache::stats(&folder);
            if !args.json {
                writeln!(out, "Freed {}", print::bytes(before.bytes.saturating_sub(after.bytes)))?;
            }
            show(&after, &folder, args, out)
        }
        CacheCommand::Verify(_) => {
            let verified = cache::verify(&folder).map_err(failed)?;
            let printed = match args.json {
                true => print::json(out, &verified),
                false => writeln!(
                    out,
                    "Checked {}: {} damaged",
                    counted(verified.checked, "piece"),
                    verified.damaged
                ),
            };
            if verified.damaged == 0 {
                return Ok(printed?);
            }
            let error = Diagnostic::error(
                "damaged-cache",
                format!("the cache had {}", counted(verified.damaged, "damaged piece")),
            );
            Err(Failure::Error(
                error.hint(
                    "the damage has been removed, and the next build makes good what was lost",
                ),
            ))
        }
    }
}

fn show(stats: &cache::Stats, folder: &Path, args: &CacheArgs, out: &mut impl Write) -> Outcome {
    if args.json {
        return Ok(print::json(out, stats)?);
    }
    writeln!(out, "folder    {}", print::path(folder))?;
    writeln!(out, "size      {}", print::bytes(stats.bytes))?;
    writeln!(out, "entries   {}, in {}", stats.entries, counted(stats.packs, "pack"))?;
    Ok(writeln!(out, "projects  {}", stats.projects)?)
}
