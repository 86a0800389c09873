//! Hearing of changes in some folders: from the system, or by looking again and again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use assetc_pipeline::disk::Stamp;
use notify::event::{CreateKind, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Only inotify tells when a writer has closed a file.
const HEARS_CLOSES: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Windows will not rename a folder above a watched one, and macOS allows few watches. But both can
/// watch a whole tree for the price of one folder.
const WATCHES_TREES: bool = cfg!(any(windows, target_os = "macos"));

pub enum Signal {
    Path(PathBuf, Change),
    /// Events were dropped, so anything may have changed.
    Lost,
    /// The system will watch no more.
    Limit,
    Stop,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Came,
    /// It came, and is still open for writing.
    Opened,
    Went,
    Writing,
    Written,
}

pub struct Watcher {
    sender: Sender<Signal>,
    receiver: Receiver<Signal>,
    /// Absent when polling.
    native: Option<RecommendedWatcher>,
    /// The folders that are followed, with their last listings when polling.
    folders: BTreeMap<PathBuf, Listing>,
    polled: VecDeque<Signal>,
    interval: Duration,
    next_poll: Instant,
    notice: fn(&str),
}

type Listing = BTreeMap<PathBuf, Option<Look>>;

/// What polling sees of a file or a folder.
#[derive(PartialEq)]
struct Look {
    is_folder: bool,
    size: u64,
    modified: Option<SystemTime>,
    stamp: Option<Stamp>,
    /// When this turns true there is one more build, for a write that the stamp could not show.
    is_settled: bool,
}

impl Watcher {
    pub fn new(poll: bool, notice: fn(&str)) -> Self {
        let (sender, receiver) = mpsc::channel();
        let (folders, polled, interval, next_poll) =
            (BTreeMap::new(), VecDeque::new(), POLL_INTERVAL, Instant::now());
        let mut watcher = Self {
            sender: sender.clone(),
            receiver,
            native: None,
            folders,
            polled,
            interval,
            next_poll,
            notice,
        };
        if !poll {
            // Without the mask, the build's own reads would be events.
            let config = notify::Config::default()
                .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
            match RecommendedWatcher::new(move |event| translate(event, &sender), config) {
                Ok(native) => watcher.native = Some(native),
                Err(error) => watcher.fall_back(&error.to_string()),
            }
        }
        watcher
    }

    /// Something to call, from any thread, to end the watch.
    pub fn stopper(&self) -> impl Fn() + Send + 'static {
        let sender = self.sender.clone();
        move || _ = sender.send(Signal::Stop)
    }

    /// How long there must be no change for a save to count as over.
    pub(super) fn quiet(&self) -> Duration {
        match self.native {
            Some(_) => Duration::from_millis(if HEARS_CLOSES { 8 } else { 50 }),
            None => self.interval + self.interval / 4,
        }
    }

    /// Follows just these folders from now on. Returns whether any is new.
    pub(super) fn follow(&mut self, wanted: &BTreeSet<PathBuf>) -> bool {
        // The folders of a tree that is no longer watched need watches of their own.
        let unwanted =
            Vec::from_iter(self.folders.keys().filter(|folder| !wanted.contains(*folder)).cloned());
        self.drop_folders(|folder| {
            !wanted.contains(folder)
                || WATCHES_TREES && unwanted.iter().any(|outer| folder.starts_with(outer))
        });
        let new: Vec<_> = wanted
            .iter()
            .filter(|folder| !self.folders.contains_key(*folder) && folder.is_dir())
            .collect();
        for folder in &new {
            let is_covered =
                WATCHES_TREES && folder.ancestors().any(|outer| self.folders.contains_key(outer));
            let mode =
                if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            let watched = self
                .native
                .as_mut()
                .filter(|_| !is_covered)
                .map(|native| native.watch(folder, mode));
            match watched {
                Some(Err(_)) if !folder.is_dir() => continue,
                Some(Err(error)) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    self.fall_back("its watch limit was reached")
                }
                Some(Err(error)) => self.fall_back(&error.to_string()),
                _ => {}
            }
            self.folders.insert(
                folder.to_path_buf(),
                if self.native.is_none() { list(folder) } else { Listing::new() },
            );
        }
        !new.is_empty()
    }

    /// The next signal, or none if the deadline comes first.
    pub(super) fn next(&mut self, deadline: Option<Instant>) -> Option<Signal> {
        let signal = loop {
            if let Some(signal) = self.polled.pop_front() {
                return Some(signal);
            }
            let poll = self.native.is_none().then_some(self.next_poll);
            let received = match deadline.into_iter().chain(poll).min() {
                Some(wake) => {
                    self.receiver.recv_timeout(wake.saturating_duration_since(Instant::now())).ok()
                }
                None => self.receiver.recv().ok(),
            };
            match received {
                Some(Signal::Path(path, _))
                    if WATCHES_TREES
                        && !path
                            .ancestors()
                            .take(2)
                            .any(|near| self.folders.contains_key(near)) => {}
                Some(signal) => break signal,
                None if poll
                    .is_some_and(|poll| deadline.is_none_or(|deadline| poll <= deadline)) =>
                {
                    self.poll()
                }
                None => return None,
            }
        };
        // A watch ends with its folder, even when another of the same name takes its place.
        match &signal {
            Signal::Path(path, Change::Came | Change::Went) if self.folders.contains_key(path) => {
                // A tree's watch may go on giving a renamed folder its old name, so that starts afresh.
                self.drop_folders(|folder| WATCHES_TREES || folder.starts_with(path));
            }
            Signal::Lost => self.drop_folders(|_| true),
            Signal::Limit => self.fall_back("its watch limit was reached"),
            _ => {}
        }
        Some(signal)
    }

    fn drop_folders(&mut self, should_go: impl Fn(&Path) -> bool) {
        self.folders.retain(|folder, _| {
            if should_go(folder)
                && let Some(native) = &mut self.native
            {
                let _ = native.unwatch(folder);
            }
            !should_go(folder)
        });
    }

    fn fall_back(&mut self, cause: &str) {
        (self.notice)(&format!(
            "the system cannot watch this project ({cause}), so assetc will poll it instead"
        ));
        self.native = None;
        self.folders.iter_mut().for_each(|(folder, listing)| *listing = list(folder));
        let _ = self.sender.send(Signal::Lost);
    }

    /// notify's own poller goes by modification times alone, which an edit may keep.
    fn poll(&mut self) {
        let began = Instant::now();
        for (folder, before) in &mut self.folders {
            let now = list(folder);
            let change = |path: &PathBuf| match (before.get(path), now.get(path)) {
                (None, _) => Some(Change::Came),
                (_, None) => Some(Change::Went),
                (before, now) if before == now => None,
                // A folder may have gone and come back between two looks, with a build in the gap.
                (_, Some(Some(Look { is_folder: true, .. }))) => Some(Change::Came),
                _ => Some(Change::Written),
            };
            let paths = now.keys().chain(before.keys().filter(|path| !now.contains_key(*path)));
            self.polled
                .extend(paths.filter_map(|path| Some(Signal::Path(path.clone(), change(path)?))));
            *before = now;
        }
        // A large or distant project is looked at less often, so that looking stays a small load.
        self.interval = POLL_INTERVAL.max(10 * began.elapsed());
        self.next_poll = Instant::now() + self.interval;
    }
}

fn list(folder: &Path) -> Listing {
    let look = |path: &Path, metadata: fs::Metadata| {
        let stamp = Stamp::of(path);
        let is_settled = stamp.as_ref().is_none_or(|stamp| stamp.settles() < SystemTime::now());
        Look {
            is_folder: metadata.is_dir(),
            size: metadata.len(),
            modified: metadata.modified().ok(),
            stamp,
            is_settled,
        }
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .map(|path| (path.clone(), fs::metadata(&path).ok().map(|metadata| look(&path, metadata))))
        .collect()
}

fn translate(event: notify::Result<notify::Event>, sender: &Sender<Signal>) {
    let send = |signal| _ = sender.send(signal);
    let event = match event {
        Ok(event) if !event.need_rescan() => event,
        Err(notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. }) => {
            return send(Signal::Limit);
        }
        _ => return send(Signal::Lost),
    };
    for path in event.paths {
        let metadata = || path.symlink_metadata();
        let change = match event.kind {
            EventKind::Create(CreateKind::File)
                if HEARS_CLOSES && metadata().is_ok_and(|metadata| metadata.len() == 0) =>
            {
                Change::Opened
            }
            EventKind::Modify(ModifyKind::Data(_)) if HEARS_CLOSES => Change::Writing,
            EventKind::Access(_)
            | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any) => {
                Change::Written
            }
            _ if metadata().is_ok() => Change::Came,
            _ => Change::Went,
        };
        send(Signal::Path(path, change));
    }
}
