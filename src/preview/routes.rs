//! What the preview serves: its own page, and the build's output. No request names a path on disk.

use assetc_runtime::index;
use serde_json::json;

use super::http::Response;
use super::light::{DAY, DEFAULT_HOUR, DEFAULT_LAMP};
use super::{Preview, versions, worlds};

macro_rules! page {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("page/", $name)))),*]
    };
}

const PAGE: &[(&str, &[u8])] = page![
    "index.html",
    "icon.svg",
    "style.css",
    "sprite.vert",
    "sprite.frag",
    "main.js",
    "address.js",
    "controls.js",
    "dom.js",
    "list.js",
    "output.js",
    "renderer.js",
    "stage.js",
    "sprites.js",
    "atlases.js",
    "quads.js",
    "worlds.js",
];

pub fn route(preview: &Preview, target: &str) -> Response {
    let target = target.trim_start_matches('/');
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let output = || preview.state().output.clone();
    let found = match path.split_once('/').unwrap_or((path, "")) {
        ("events", "") => Some(Response::Events(preview.listen())),
        ("light.json", "") => {
            Some(json(&json!({"day": DAY, "hour": DEFAULT_HOUR, "lamp": DEFAULT_LAMP})))
        }
        ("output", index::FILE_NAME) => {
            output().map(|output| Response::Bytes(media_type(path), output.json.clone().into()))
        }
        ("output", name) => output().and_then(|output| output_file(&output, name)),
        ("tile", digest) => repainted_texels(preview, digest),
        ("world", endpoint) => output().and_then(|output| worlds::route(&output, endpoint, query)),
        ("", "") => page_file("index.html"),
        (name, "") => page_file(name),
        _ => None,
    };
    found.unwrap_or(Response::Error("404 Not Found", "there is nothing here".into()))
}

fn output_file(output: &super::Output, name: &str) -> Option<Response> {
    let file = assetc_pipeline::disk::open(&output.path_of(name)?).ok()?;
    Some(Response::File(media_type(name), file))
}

fn repainted_texels(preview: &Preview, digest: &str) -> Option<Response> {
    let repaints = preview.state().repaints.clone();
    let mut all = repaints.iter().flat_map(|repaint| versions(repaint));
    let texels = all.find(|texels| texels.digest.to_string() == digest)?;
    Some(Response::Bytes(media_type(""), texels.bytes.clone().into()))
}

fn page_file(name: &str) -> Option<Response> {
    let (_, bytes) = PAGE.iter().find(|(file, _)| *file == name)?;
    Some(Response::Bytes(media_type(name), (*bytes).into()))
}

pub fn json(value: &impl serde::Serialize) -> Response {
    Response::Bytes(
        media_type(".json"),
        serde_json::to_vec(value).expect("our own types can be serialised").into(),
    )
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "png" => "image/png",
        "webp" => "image/webp",
        "jpg" => "image/jpeg",
        "svg" => "image/svg+xml",
        "" | "world" => "application/octet-stream",
        _ => "text/plain; charset=utf-8",
    }
}
