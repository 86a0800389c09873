//! What the preview serves: its own page, and the build's output. No request names a path on disk.

use assetc_runtime::index;
use serde_json::json;

use super::http::Answer;
use super::light::{DAY, USUAL_HOUR, USUAL_LAMP};
use super::{Preview, tiles, worlds};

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
    "worlds.js",
];

pub fn answer(preview: &Preview, target: &str) -> Answer {
    let (path, query) = target
        .trim_start_matches('/')
        .split_once('?')
        .unwrap_or((target.trim_start_matches('/'), ""));
    let output = || preview.state().output.clone();
    let found = match path.split_once('/').unwrap_or((path, "")) {
        ("events", "") => Some(Answer::Events(preview.listen())),
        ("light.json", "") => {
            Some(json(&json!({"day": DAY, "hour": USUAL_HOUR, "lamp": USUAL_LAMP})))
        }
        ("output", index::FILE_NAME) => {
            output().map(|output| Answer::Bytes(media_type(path), output.json.clone().into()))
        }
        ("output", name) => output().and_then(|output| {
            Some(Answer::File(
                media_type(name),
                assetc_pipeline::disk::open(&output.path_of(name)?).ok()?,
            ))
        }),
        ("tile", digest) => {
            let repaints = preview.state().repaints.clone();
            let tile = repaints
                .iter()
                .flat_map(|repaint| tiles(repaint))
                .find(|tile| tile.digest.to_string() == digest);
            tile.map(|tile| Answer::Bytes(media_type(""), tile.bytes.clone().into()))
        }
        ("world", question) => output().and_then(|output| worlds::answer(&output, question, query)),
        (name, "") => {
            let name = if name.is_empty() { "index.html" } else { name };
            PAGE.iter()
                .find(|(own, _)| *own == name)
                .map(|(_, bytes)| Answer::Bytes(media_type(name), (*bytes).into()))
        }
        _ => None,
    };
    found.unwrap_or(Answer::Refusal("404 Not Found", "there is nothing here".into()))
}

pub fn json(value: &impl serde::Serialize) -> Answer {
    Answer::Bytes(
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
        "svg" => "image/svg+xml",
        "" | "world" => "application/octet-stream",
        _ => "text/plain; charset=utf-8",
    }
}
