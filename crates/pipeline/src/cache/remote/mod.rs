//! A cache that machines share, on an HTTP server or in an S3 bucket.
//!
//! It only ever fills or copies the local store. Whatever goes wrong with it, the build does the
//! work itself.

mod absolute_form;
mod client;
pub mod entry;
mod failure;
mod proxy;
mod retry;
mod s3;
mod server;
mod settings;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use assetc_runtime::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use self::entry::Piece;
use self::failure::Failure;
use self::server::Server;
use self::settings::Backend;
pub use self::settings::RemoteCache;
use super::{Digest, Store};
use crate::hints::counted;

/// Transfers mostly wait, so there are more of them than cores.
const TRANSFERS: usize = 16;

/// One build's use of a shared cache.
pub struct Remote {
    server: Server,
    /// Set by the first request that fails for good. No other is then made.
    failure: OnceLock<Failure>,
    requested: Mutex<FxHashSet<Digest>>,
    /// The [ids](Self::entry_id) of the entries that the server is known to have.
    on_server: Mutex<FxHashSet<Digest>>,
    /// An entry that this build has sent, and that the server therefore has.
    first_upload: OnceLock<Digest>,
    pub downloaded: AtomicUsize,
    pub uploaded: AtomicUsize,
    damaged: AtomicUsize,
}

impl Remote {
    /// `on_server` is what [`Self::known_entries`] gave after an earlier build.
    pub fn new(cache: &RemoteCache, on_server: &[Digest]) -> Self {
        Self {
            server: Server::new(cache),
            failure: OnceLock::new(),
            requested: Mutex::default(),
            on_server: Mutex::new(on_server.iter().copied().collect()),
            first_upload: OnceLock::new(),
            downloaded: AtomicUsize::new(0),
            uploaded: AtomicUsize::new(0),
            damaged: AtomicUsize::new(0),
        }
    }

    /// Brings the entries that the store lacks into it, several at a time.
    pub fn download(&self, mut keys: Vec<Digest>, store: &Store) {
        keys.retain(|&key| !store.contains(key) && lock(&self.requested).insert(key));
        self.transfer_all(&keys, |key| {
            if self.download_one(key, store)? {
                self.downloaded.fetch_add(1, Relaxed);
                lock(&self.on_server).insert(self.entry_id(key));
            } else {
                lock(&self.on_server).remove(&self.entry_id(key));
            }
            Ok(())
        });
    }

    fn download_one(&self, key: Digest, store: &Store) -> Result<bool, Failure> {
        let mut first: Option<Piece> = None;
        let mut number = 0;
        let mut size = 0;
        while first.as_ref().is_none_or(|first| number < first.pieces) {
            let Some(bytes) = self.server.get(&entry::name(key, number))? else { return Ok(false) };
            let Some(mut piece) = Piece::read(&bytes, key) else {
                self.damaged.fetch_add(1, Relaxed);
                return Ok(false);
            };
            size += piece.contents.iter().map(|blob| blob.len() as u64).sum::<u64>();
            if size > entry::MAX_ENTRY_SIZE {
                let reason = "it sent an entry of more than 16 GiB";
                return Err(Failure::new(reason, "check the address"));
            }
            for blob in piece.contents.drain(..) {
                store.put(&blob).map_err(|error| {
                    let reason = format!("what it sent cannot be kept: {error}");
                    Failure::new(reason, "check that the local cache can be written")
                })?;
            }
            first.get_or_insert(piece);
            number += 1;
        }
        if let Some(Piece { value, blobs, .. }) = first {
            store.insert(key, value, blobs);
        }
        Ok(store.contains(key))
    }

    /// Sends the entries that the server is not known to have.
    pub fn upload(&self, keys: &[Digest], store: &Store) {
        if self.server.cache.read_only {
            return;
        }
        let wanted: Vec<Digest> =
            keys.iter().copied().filter(|&key| !self.is_on_server(key)).collect();
        // An upload has long to finish, so a quicker request finds out whether the server is dead.
        if !wanted.is_empty() && !self.server.has_answered() {
            self.probe(Digest::of(b""));
        }
        self.transfer_all(&wanted, |key| self.upload_one(key, store));
    }

    fn upload_one(&self, key: Digest, store: &Store) -> Result<(), Failure> {
        // The first piece goes last, so that nobody finds an entry before it is whole.
        for (number, piece) in entry::pieces(key, store).into_iter().flatten().rev() {
            let Some(piece) = piece else { return Ok(()) };
            self.server.put(&entry::name(key, number), &piece)?;
            if number == 0 {
                self.uploaded.fetch_add(1, Relaxed);
                self.first_upload.get_or_init(|| key);
                lock(&self.on_server).insert(self.entry_id(key));
            }
        }
        Ok(())
    }

    /// Finds out whether S3's denials were only misses, by asking for an entry that it should have.
    pub fn check_denials(&self, keys: &[Digest]) {
        if self.server.unexplained_denials() == 0 {
            return;
        }
        if let Some(&key) = self.first_upload.get() {
            self.transfer_all(&[key], |key| self.read_back(key));
        } else if let Some(&key) = keys.iter().find(|&&key| self.is_on_server(key)) {
            // It may have expired since, so one more denial proves nothing.
            self.probe(key);
        }
    }

    /// Asks for an object, only to see how the server answers.
    fn probe(&self, key: Digest) {
        self.transfer_all(&[key], |key| self.server.get(&entry::name(key, 0)).map(drop));
    }

    /// Fails if S3 will not give an entry that this build has sent it.
    fn read_back(&self, key: Digest) -> Result<(), Failure> {
        match (self.server.get(&entry::name(key, 0))?, &self.server.cache.backend) {
            (None, Backend::S3(folder)) => Err(Failure::new(
                "reading is denied, even of an object that it had just taken",
                folder.read_hint(),
            )),
            _ => Ok(()),
        }
    }

    fn is_on_server(&self, key: Digest) -> bool {
        lock(&self.on_server).contains(&self.entry_id(key))
    }

    /// Runs `transfer` on each key, on several threads, until one fails.
    fn transfer_all(
        &self,
        keys: &[Digest],
        transfer: impl Fn(Digest) -> Result<(), Failure> + Sync,
    ) {
        let next = AtomicUsize::new(0);
        let work = || {
            while !self.has_failed()
                && let Some(&key) = keys.get(next.fetch_add(1, Relaxed))
            {
                if let Err(failure) = transfer(key) {
                    let _ = self.failure.set(failure);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..TRANSFERS.min(keys.len()) {
                // If a thread cannot be started, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    /// Stands for an entry on this server, so that a change of server sends everything again.
    fn entry_id(&self, key: Digest) -> Digest {
        Digest::of(&[self.server.cache.address.as_bytes(), &key.0].concat())
    }

    /// The ids of those of these entries that the server is known to have, for the next build.
    pub fn known_entries(&self, keys: &[Digest]) -> Vec<Digest> {
        let on_server = lock(&self.on_server);
        keys.iter().map(|&key| self.entry_id(key)).filter(|id| on_server.contains(id)).collect()
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let cache = &self.server.cache;
        let mut name = format!("the remote cache {}", cache.address);
        let mut proxy_hint = "";
        if let Ok(Some(proxy)) = &cache.proxy {
            name += &format!(", through {proxy},");
            proxy_hint = "; to bypass the proxy, list the cache's host in `no_proxy`";
        }
        let mut warnings = Vec::new();
        let mut warn = |what: String, hint: &str| {
            warnings.push(Diagnostic::warning(WARNING, format!("{name} {what}")).hint(hint));
        };
        let denials = self.server.unexplained_denials();
        if let Some(Failure { reason, hint }) = self.failure.get() {
            let hint = format!("the output is right without it; {hint}{proxy_hint}");
            warn(format!("was given up on: {reason}"), &hint);
        } else if let Backend::S3(folder) = &cache.backend
            && denials > 0
        {
            let reads = counted(denials, "read");
            let what = format!("denied {reads}: the objects are absent, or may not be read");
            warn(what, &folder.read_hint());
        } else if let Some(skew) = self.server.clock_skew() {
            let minutes = (skew.as_secs() + 30) / 60;
            let what = format!("has a clock that is {minutes} minutes from this machine's");
            warn(what, "requests were signed with the server's time; set the clock that is wrong");
        }
        let damaged = self.damaged.load(Relaxed);
        if damaged > 0 {
            let hint = "they were built here, and a build that may write replaces them";
            warn(format!("had {}", counted(damaged, "damaged object")), hint);
        }
        warnings
    }
}

/// The code of the warnings that never fail a build, even when warnings are denied.
pub const WARNING: &str = "remote-cache";

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with the lock")
}
