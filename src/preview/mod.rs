//! Seeing art under light: a page that follows the builds, and the same picture without a browser.

mod http;
pub mod light;
pub mod render;
mod routes;
mod worlds;

use std::collections::{BTreeSet, VecDeque};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, mpsc};

use assetc_pipeline::build::Report;
use assetc_pipeline::build::engine::history::{MAX_REPAINTS, OnRepaint, Repaint, Texels};
use assetc_pipeline::build::output::names::is_output_name;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Index;
use serde_json::json;

const USUAL_PORTS: std::ops::Range<u16> = 7420..7440;
/// The most that the tiles of past repaints may take.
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
    /// The latest repaint of each of the sprites that were repainted last.
    repaints: VecDeque<Arc<Repaint>>,
    /// Which of them are not on a published page yet.
    early: BTreeSet<String>,
    listeners: Vec<SyncSender<Arc<str>>>,
}

/// The last good output.
struct Output {
    folder: PathBuf,
    json: Vec<u8>,
    /// Parsed later, so that telling of a build does not wait for that.
    index: OnceLock<Option<Index>>,
}

impl Preview {
    /// Starts serving, on threads that last as long as the process.
    pub fn serve(host: IpAddr, port: Option<u16>, names: Vec<String>) -> Result<Self, Diagnostic> {
        let ports: Vec<u16> = port.map_or(USUAL_PORTS.collect(), |port| vec![port]);
        let addresses: Vec<_> = ports.into_iter().map(|port| SocketAddr::new(host, port)).collect();
        let bound = TcpListener::bind(&addresses[..])
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(|error| {
            let error = Diagnostic::error(
                "cannot-serve",
                format!("cannot listen on {}: {error}", addresses[0]),
            );
            error.hint("choose another port with `--serve PORT`, or 0 for any")
        })?;
        let preview = Self { address, state: Arc::default() };
        let (shared, hosts) =
            (preview.clone(), http::Hosts { any_address: !host.is_loopback(), names });
        std::thread::spawn(move || {
            http::serve(&listener, &hosts, &|target| routes::answer(&shared, target))
        });
        Ok(preview)
    }

    pub fn url(&self) -> String {
        match self.address.ip().is_unspecified() {
            true => format!("http://localhost:{}/", self.address.port()),
            false => format!("http://{}/", self.address),
        }
    }

    pub fn built(&self, report: &Report) {
        let open = |folder: &PathBuf| {
            let json =
                assetc_pipeline::disk::read(&folder.join(assetc_runtime::index::FILE_NAME)).ok()?;
            Some(Arc::new(Output { folder: folder.clone(), index: OnceLock::new(), json }))
        };
        let (output, status) = (report.out.as_ref().and_then(open), event("build", report));
        let mut state = self.state();
        state.output = output.clone().or(state.output.take());
        if let Some(changed) = &report.changed {
            // A sprite that changed without a repaint of its own has no previous save to compare with.
            let early = std::mem::take(&mut state.early);
            state.repaints.retain(|repaint| {
                early.contains(&repaint.id) || changed.sprites.binary_search(&repaint.id).is_err()
            });
        }
        state.status = Some(status.clone());
        state.announce(&status);
        drop(state);
        // Parsed now that the news is out, and before the next repaint has to wait for it.
        output.iter().for_each(|output| _ = output.index());
    }

    pub fn on_repaint(&self) -> OnRepaint {
        let preview = self.clone();
        Box::new(move |repaint| {
            // Until a new layout is published, the page could not decode a tile that has it.
            let output = preview.state().output.clone();
            if output
                .as_deref()
                .and_then(Output::index)
                .is_none_or(|index| index.material != repaint.material)
            {
                return;
            }
            let (message, mut state) = (repaint_event("sprite", &repaint), preview.state());
            state.early.insert(repaint.id.clone());
            state.repaints.retain(|earlier| earlier.id != repaint.id);
            state.repaints.push_front(repaint.into());
            let mut bytes = 0;
            let fits = |repaint: &&Arc<Repaint>| {
                bytes += tiles(repaint).map(|tile| tile.bytes.len()).sum::<usize>();
                bytes <= MAX_REPAINT_BYTES
            };
            let kept = state.repaints.iter().take(MAX_REPAINTS).take_while(fits).count();
            state.repaints.truncate(kept.max(1));
            state.announce(&message);
        })
    }

    /// A stream of events, which starts with how things stand.
    fn listen(&self) -> Receiver<Arc<str>> {
        let ((sender, receiver), mut state) = (mpsc::sync_channel(BACKLOG), self.state());
        let name = |repaint: &Repaint| {
            if state.early.contains(&repaint.id) { "sprite" } else { "earlier" }
        };
        let earlier = state.repaints.iter().map(|repaint| repaint_event(name(repaint), repaint));
        state
            .status
            .iter()
            .cloned()
            .chain(earlier)
            .for_each(|message| _ = sender.try_send(message));
        state.listeners.push(sender);
        receiver
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics with the lock")
    }
}

impl Output {
    fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::from_json(&self.json).ok()).as_ref()
    }

    /// The path of a file that the index names. An old index is anyone's text, so it is not trusted.
    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join(name);
        let is_plain = is_output_name(name) && !path.is_symlink();
        (is_plain && self.index()?.files().any(|file| file == name)).then_some(path)
    }
}

impl State {
    fn announce(&mut self, message: &Arc<str>) {
        self.listeners.retain(|listener| listener.try_send(message.clone()).is_ok());
    }
}

fn tiles(repaint: &Repaint) -> impl Iterator<Item = &Texels> {
    [&repaint.now].into_iter().chain(&repaint.before)
}

fn repaint_event(name: &str, repaint: &Repaint) -> Arc<str> {
    let tile =
        |tile: &Texels| json!({"url": format!("tile/{}", tile.digest), "outline": tile.outline});
    event(
        name,
        &json!({"id": repaint.id, "now": tile(&repaint.now), "before": repaint.before.as_ref().map(tile)}),
    )
}

/// A server-sent event. JSON has no line breaks, so no name can end one early.
fn event(name: &str, data: &impl serde::Serialize) -> Arc<str> {
    format!(
        "event: {name}\ndata: {}\n\n",
        serde_json::to_string(data).expect("our own types can be serialised")
    )
    .into()
}
