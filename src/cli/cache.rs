//! `assetc cache`.

use std::io;
use std::io::Write;
use std::path::Path;

use assetc_pipeline::cache;
use assetc_pipeline::hints::counted;
use assetc_runtime::diagnostic::Diagnostic;

use super::args::{CacheArgs, CacheCommand};
use super::{CommandResult, print};

pub fn run(command: &CacheCommand, out: &mut impl Write) -> CommandResult {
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
        let message = format!("cannot change the cache in {}: {error}", folder.display());
        Diagnostic::error("cannot-write", message)
            .hint("make room or allow writing there; deleting the whole folder is always safe")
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
            let printed = if args.json {
                print::json(out, &verified)
            } else {
                let checked = counted(verified.checked, "piece");
                writeln!(out, "Checked {checked}: {} damaged", verified.damaged)
            };
            if verified.damaged == 0 {
                return Ok(printed?);
            }
            let message = format!("the cache had {}", counted(verified.damaged, "damaged piece"));
            let hint = "the damage has been removed, and the next build redoes what was lost";
            Err(Diagnostic::error("damaged-cache", message).hint(hint).into())
        }
    }
}

fn show(
    stats: &cache::Stats,
    folder: &Path,
    args: &CacheArgs,
    out: &mut impl Write,
) -> CommandResult {
    if args.json {
        return Ok(print::json(out, stats)?);
    }
    writeln!(out, "folder    {}", print::path(folder))?;
    writeln!(out, "size      {}", print::bytes(stats.bytes))?;
    writeln!(out, "entries   {}, in {}", stats.entries, counted(stats.packs, "pack"))?;
    Ok(writeln!(out, "projects  {}", stats.projects)?)
}
