//! Detecting changes in a set of folders, through the system's notifications or by polling.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::poll::{Listing, changes_between, list};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Only inotify reports when a writer closes a file.
const REPORTS_CLOSES: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Windows will not rename a folder above a watched one, and macOS allows few watches. But both can
/// watch a whole tree for the price of one folder.
const WATCHES_TREES: bool = cfg!(any(windows, target_os = "macos"));

pub enum Signal {
    Path(PathBuf, Change),
    /// Events were dropped, so anything may have changed.
    Lost,
    /// The system's limit on watches was reached.
    Limit,
    Stop,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Created,
    /// The file was created, and is still open for writing.
    Opened,
    Removed,
    Writing,
    Written,
}

pub struct Watcher {
    sender: Sender<Signal>,
    receiver: Receiver<Signal>,
    /// Absent when polling.
    native: Option<RecommendedWatcher>,
    /// The watched folders, with their last listings when polling.
    folders: BTreeMap<PathBuf, Listing>,
    polled: VecDeque<Signal>,
    interval: Duration,
    next_poll: Instant,
    notice: fn(&str),
}

impl Watcher {
    pub fn new(poll: bool, notice: fn(&str)) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut watcher = Self {
            sender: sender.clone(),
            receiver,
            native: None,
            folders: BTreeMap::new(),
            polled: VecDeque::new(),
            interval: POLL_INTERVAL,
            next_poll: Instant::now(),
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

    /// Returns a function that ends the watch, and can be called from any thread.
    pub fn stopper(&self) -> impl Fn() + Send + 'static {
        let sender = self.sender.clone();
        move || _ = sender.send(Signal::Stop)
    }

    /// Returns how long there must be no changes before a save counts as finished.
    pub(super) fn quiet_period(&self) -> Duration {
        match self.native {
            Some(_) => Duration::from_millis(if REPORTS_CLOSES { 8 } else { 50 }),
            None => self.interval + self.interval / 4,
        }
    }

    /// Watches exactly these folders from now on. Returns true if any of them is new.
    pub(super) fn set_folders(&mut self, wanted: &BTreeSet<PathBuf>) -> bool {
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
            if !is_covered
                && let Some(native) = &mut self.native
                && let Err(error) = native.watch(folder, mode)
            {
                if !folder.is_dir() {
                    continue;
                }
                match error.kind {
                    notify::ErrorKind::MaxFilesWatch => {
                        self.fall_back("its watch limit was reached")
                    }
                    _ => self.fall_back(&error.to_string()),
                }
            }
            let listing = if self.native.is_none() { list(folder) } else { Listing::new() };
            self.folders.insert(folder.to_path_buf(), listing);
        }
        !new.is_empty()
    }

    /// Returns the next signal, or `None` if the deadline comes first.
    pub(super) fn next(&mut self, deadline: Option<Instant>) -> Option<Signal> {
        let signal = loop {
            if let Some(signal) = self.polled.pop_front() {
                return Some(signal);
            }
            let poll = if self.native.is_none() { Some(self.next_poll) } else { None };
            let received = match deadline.into_iter().chain(poll).min() {
                Some(wake) => {
                    self.receiver.recv_timeout(wake.saturating_duration_since(Instant::now())).ok()
                }
                None => self.receiver.recv().ok(),
            };
            let is_poll_due =
                poll.is_some_and(|poll| deadline.is_none_or(|deadline| poll <= deadline));
            match received {
                // A recursive watch also reports changes in folders that we do not need.
                Some(Signal::Path(path, _)) if WATCHES_TREES && !self.is_watched(&path) => {}
                Some(signal) => break signal,
                None if is_poll_due => self.poll(),
                None => return None,
            }
        };
        // A watch ends with its folder, even when another of the same name takes its place.
        match &signal {
            Signal::Path(path, Change::Created | Change::Removed)
                if self.folders.contains_key(path) =>
            {
                // A recursive watch may keep using a renamed folder's old name, so restart it.
                self.drop_folders(|folder| WATCHES_TREES || folder.starts_with(path));
            }
            Signal::Lost => self.drop_folders(|_| true),
            Signal::Limit => self.fall_back("its watch limit was reached"),
            _ => {}
        }
        Some(signal)
    }

    /// Whether a path is a watched folder, or is directly inside one.
    fn is_watched(&self, path: &Path) -> bool {
        path.ancestors().take(2).any(|folder| self.folders.contains_key(folder))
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
        for (folder, listing) in &mut self.folders {
            *listing = list(folder);
        }
        let _ = self.sender.send(Signal::Lost);
    }

    fn poll(&mut self) {
        let began = Instant::now();
        for (folder, before) in &mut self.folders {
            let now = list(folder);
            for (path, change) in changes_between(before, &now) {
                self.polled.push_back(Signal::Path(path, change));
            }
            *before = now;
        }
        // Poll a large or remote project less often, so that polling stays a small load.
        self.interval = POLL_INTERVAL.max(10 * began.elapsed());
        self.next_poll = Instant::now() + self.interval;
    }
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
                if REPORTS_CLOSES && metadata().is_ok_and(|metadata| metadata.len() == 0) =>
            {
                Change::Opened
            }
            EventKind::Modify(ModifyKind::Data(_)) if REPORTS_CLOSES => Change::Writing,
            EventKind::Access(_)
            | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any) => {
                Change::Written
            }
            _ if metadata().is_ok() => Change::Created,
            _ => Change::Removed,
        };
        send(Signal::Path(path, change));
    }
}
