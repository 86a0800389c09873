//! Building again whenever something that the project refers to changes.

mod batch;
mod interest;
mod watcher;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use assetc_pipeline::build::{Changed, Report, Session};

use self::batch::Batch;
use self::interest::Interest;
pub use self::watcher::Watcher;

/// How long a failure is held back, in case a file was only half saved.
const GRACE: Duration = Duration::from_millis(250);
/// How long failures can be held back while changes keep coming.
const MAX_GRACE: Duration = Duration::from_secs(4);

/// The pause after which a build of only the saved files is followed by one that checks them all.
const BEFORE_CHECKING: Duration = Duration::from_millis(300);

/// Builds until the watcher is stopped or `tell` fails.
///
/// `tell` hears of each build that a user would care about, with the files that led to it.
pub fn watch<E>(
    session: &mut Session,
    watcher: &mut Watcher,
    build: impl Fn(&mut Session) -> Report,
    mut tell: impl FnMut(&Report, &[PathBuf]) -> Result<(), E>,
) -> Result<(), E> {
    // Watching starts before the first build, so that nothing saved during it is missed.
    session.load();
    let mut interest = Interest::new(session);
    watcher.follow(&interest.folders);
    let (mut batch, mut told, mut failing_since) = (Batch::default(), None, None);
    loop {
        let version = session.inputs_version;
        let report = build(session);
        let was_partial = session.saved.take().is_some();
        if session.cancelled.load(Relaxed) {
            return Ok(());
        }
        let mut causes = interest.sources_among(&batch.paths);
        if session.inputs_version != version {
            interest = Interest::new(session);
        }
        causes.extend(interest.sources_among(&batch.paths));
        // Files may have come into a new folder between its listing and its watch.
        let has_new_folders = watcher.follow(&interest.folders);

        let is_young =
            !report.ok && failing_since.get_or_insert_with(Instant::now).elapsed() < MAX_GRACE;
        if is_young && told.is_some() {
            let Some(more) = batch::gather(watcher, &interest, Some(GRACE)) else { return Ok(()) };
            if !more.is_empty() {
                batch.paths.extend(more.paths);
                continue;
            }
        }
        failing_since = None;
        let has_changes =
            report.changed.as_ref().is_some_and(|changed| *changed != Changed::default());
        let is_news = !causes.is_empty() || has_changes || !report.written.is_empty();
        if is_news || told.as_ref() != Some(&report.diagnostics) {
            tell(&report, &Vec::from_iter(causes))?;
        }
        session.rest();

        // What stopped this build, such as a full disk or a missing folder, may fix without an event.
        let may_fix = report.diagnostics.iter().any(|error| {
            ["cannot-write", "no-manifest", "bad-output", "unreadable"].contains(&error.code)
        });
        let patience = [
            (has_new_folders, Duration::ZERO),
            (was_partial, BEFORE_CHECKING),
            (may_fix, Duration::from_secs(1)),
        ];
        let patience = patience.into_iter().find_map(|(applies, pause)| applies.then_some(pause));
        told = Some(report.diagnostics);
        let Some(next) = batch::gather(watcher, &interest, patience) else { return Ok(()) };
        if report.ok && !(next.is_empty() || next.has_gaps || has_new_folders || interest.has_links)
        {
            session.saved =
                Some(next.paths.iter().map(|path| path.as_os_str().to_owned()).collect());
        }
        batch = next;
    }
}
