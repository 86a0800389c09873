//! The live preview: a web page that follows the builds, and a renderer that needs no browser.

mod http;
pub mod light;
mod quads;
pub mod render;
mod routes;
mod worlds;

use std::collections::{BTreeSet, VecDeque};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, mpsc};

use assetc_pipeline::build::Report;
use assetc_pipeline::build::engine::history::{MAX_REPAINTS, OnRepaint, Repaint, Texels};
use assetc_pipeline::build::output::names::is_output_name;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::DrawList;
use assetc_runtime::index::Index;
use serde_json::json;

const DEFAULT_PORTS: std::ops::Range<u16> = 7420..7440;
/// The most memory that the texels of past repaints may take.
const MAX_REPAINT_BYTES: usize = 64 << 20;
/// A listener that falls this far behind is dropped. A browser then connects again.
const BACKLOG: usize = 4 * MAX_REPAINTS;

#[derive(Clone)]
pub struct Preview {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    output: Option<Arc<Output>>,
    /// The event of the latest build.
    status: Option<Arc<str>>,
    /// The latest repaint of each recently repainted sprite, newest first.
    repaints: VecDeque<Arc<Repaint>>,
    /// The ids of the repaints that are not on a published page yet.
    unpublished: BTreeSet<String>,
    listeners: Vec<SyncSender<Arc<str>>>,
}

/// The output of the last successful build.
struct Output {
    folder: PathBuf,
    json: Vec<u8>,
    /// Parsed lazily, so that announcing a build does not wait for it.
    index: OnceLock<Option<Index>>,
    draw_list: OnceLock<Mutex<DrawList>>,
}

impl Preview {
    /// Starts serving, on threads that last as long as the process.
    pub fn serve(host: IpAddr, port: Option<u16>, names: Vec<String>) -> Result<Self, Diagnostic> {
        let ports: Vec<u16> = match port {
            Some(port) => vec![port],
            None => DEFAULT_PORTS.collect(),
        };
        let addresses: Vec<_> = ports.into_iter().map(|port| SocketAddr::new(host, port)).collect();
        let bound = TcpListener::bind(&addresses[..])
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(|error| {
            let message = format!("cannot listen on {}: {error}", addresses[0]);
            Diagnostic::error("cannot-serve", message)
                .hint("choose another port with `--serve PORT`, or 0 for any")
        })?;
        let preview = Self { address, state: Arc::default() };
        let shared = preview.clone();
        let hosts = http::Hosts { any_address: !host.is_loopback(), names };
        std::thread::spawn(move || {
            http::serve(&listener, &hosts, &|target| routes::route(&shared, target))
        });
        Ok(preview)
    }

    pub fn url(&self) -> String {
        if self.address.ip().is_unspecified() {
            format!("http://localhost:{}/", self.address.port())
        } else {
            format!("http://{}/", self.address)
        }
    }

    /// Announces a finished build to the browsers.
    pub fn announce_build(&self, report: &Report) {
        let output = report.out.as_deref().and_then(Output::open).map(Arc::new);
        let status = event("build", report);
        let mut state = self.state();
        if let Some(output) = &output {
            state.output = Some(output.clone());
        }
        if let Some(changed) = &report.changed {
            // A sprite that changed without a repaint of its own has no previous save to compare with.
            let unpublished = std::mem::take(&mut state.unpublished);
            state.repaints.retain(|repaint| {
                unpublished.contains(&repaint.id)
                    || changed.sprites.binary_search(&repaint.id).is_err()
            });
        }
        state.status = Some(status.clone());
        state.announce(&status);
        drop(state);
        // Parse the index now, after the announcement, so that the next repaint need not wait.
        if let Some(output) = output {
            output.index();
        }
    }

    pub fn on_repaint(&self) -> OnRepaint {
        let preview = self.clone();
        Box::new(move |repaint| preview.repainted(repaint))
    }

    /// Announces a repainted sprite before its page has been rebuilt.
    fn repainted(&self, repaint: Repaint) {
        // The page cannot decode a new material layout until a build has published it.
        let output = self.state().output.clone();
        let index = output.as_deref().and_then(Output::index);
        if index.is_none_or(|index| index.material != repaint.material) {
            return;
        }
        let message = repaint_event("sprite", &repaint);
        let mut state = self.state();
        state.unpublished.insert(repaint.id.clone());
        state.repaints.retain(|earlier| earlier.id != repaint.id);
        state.repaints.push_front(repaint.into());
        state.drop_old_repaints();
        state.announce(&message);
    }

    /// Returns a stream of events that starts with the current state.
    fn listen(&self) -> Receiver<Arc<str>> {
        let (sender, receiver) = mpsc::sync_channel(BACKLOG);
        let mut state = self.state();
        if let Some(status) = &state.status {
            let _ = sender.try_send(status.clone());
        }
        for repaint in &state.repaints {
            let name = if state.unpublished.contains(&repaint.id) { "sprite" } else { "earlier" };
            let _ = sender.try_send(repaint_event(name, repaint));
        }
        state.listeners.push(sender);
        receiver
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics with the lock")
    }
}

impl Output {
    fn open(folder: &Path) -> Option<Self> {
        let json =
            assetc_pipeline::disk::read(&folder.join(assetc_runtime::index::FILE_NAME)).ok()?;
        Some(Self {
            folder: folder.to_owned(),
            json,
            index: OnceLock::new(),
            draw_list: OnceLock::new(),
        })
    }

    fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::from_json(&self.json).ok()).as_ref()
    }

    /// Returns the path of a file that the index names. Anyone may have written that index, so the
    /// name is checked.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join(name);
        let is_plain = is_output_name(name) && !path.is_symlink();
        if is_plain && self.index()?.files().any(|file| file == name) { Some(path) } else { None }
    }
}

impl State {
    /// Keeps the newest repaints that fit the limits, and always the newest one.
    fn drop_old_repaints(&mut self) {
        let mut bytes = 0;
        let mut kept = 0;
        for repaint in self.repaints.iter().take(MAX_REPAINTS) {
            bytes += versions(repaint).map(|texels| texels.bytes.len()).sum::<usize>();
            if bytes > MAX_REPAINT_BYTES {
                break;
            }
            kept += 1;
        }
        self.repaints.truncate(kept.max(1));
    }

    fn announce(&mut self, message: &Arc<str>) {
        self.listeners.retain(|listener| listener.try_send(message.clone()).is_ok());
    }
}

/// Returns the sprite's texels after the repaint and, if they are known, before it.
fn versions(repaint: &Repaint) -> impl Iterator<Item = &Texels> {
    [&repaint.now].into_iter().chain(&repaint.before)
}

fn repaint_event(name: &str, repaint: &Repaint) -> Arc<str> {
    let describe = |texels: &Texels| {
        let url = format!("tile/{}", texels.digest);
        json!({"url": url, "outline": texels.outline})
    };
    let before = repaint.before.as_ref().map(describe);
    event(name, &json!({"id": repaint.id, "now": describe(&repaint.now), "before": before}))
}

/// Formats a server-sent event. Compact JSON has no line breaks, so no data can end the event early.
fn event(name: &str, data: &impl serde::Serialize) -> Arc<str> {
    let data = serde_json::to_string(data).expect("our own types can be serialised");
    format!("event: {name}\ndata: {data}\n\n").into()
}
