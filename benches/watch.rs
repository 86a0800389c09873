//! `assetc watch` on large projects: the time from a save to its results, beside `assetc build` on
//! the same edit, and memory over 1,000 rebuilds.
//!
//!     cargo bench --bench watch [-- plain|lit|maps|aseprite]

#[path = "build/generate.rs"]
#[expect(dead_code, reason = "only some of the generators are used here")]
mod generate;
#[path = "build/imports.rs"]
mod imports;

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use generate::{Result, files_under};

const PROGRAM: &str = env!("CARGO_BIN_EXE_assetc");
const SAVES: usize = 41;
const REBUILDS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    SameOutline,
    NewOutline,
    Map,
    Aseprite,
}

fn main() -> Result<()> {
    let chosen: Vec<_> =
        env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Project | Edit | To the preview's event | To published output | `assetc build` |");
    println!("|---|---|---:|---:|---:|");
    let repaints = [Edit::SameOutline, Edit::NewOutline];
    let plain: fn(&Path) -> Result<()> = |folder| generate::many(folder, 5000);
    for (name, generate, edits) in [
        ("plain", plain, &repaints[..]),
        ("lit", |folder| generate::lit(folder, 5000), &repaints),
        ("maps", imports::maps, &[Edit::SameOutline, Edit::Map]),
        ("aseprite", imports::aseprite_files, &[Edit::Aseprite]),
    ] {
        if !chosen.is_empty() && !chosen.iter().any(|choice| choice == name) {
            continue;
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("watch-{name}"));
        if !folder.join("assets.toml").exists() {
            generate(&folder)?;
        }
        measure(name, &folder, edits)?;
    }
    Ok(())
}

fn measure(name: &str, folder: &Path, edits: &[Edit]) -> Result<()> {
    let mut pictures = files_under(&folder.join("art"), "png");
    pictures.retain(|file| name != "lit" || file.to_string_lossy().ends_with("_color.png"));
    let mut artist = Artist { folder, pictures, rng: fastrand::Rng::new() };
    let _ = fs::remove_dir_all(folder.join(".assetc"));
    build(folder, &[])?;
    let mut builds = Vec::new();
    for &edit in edits {
        let mut times = Vec::new();
        for _ in 0..9 {
            let saved = artist.save(edit)?;
            build(folder, &[])?;
            times.push(saved.elapsed());
        }
        builds.push(median(times));
    }

    let mut watch = Watch::start(folder)?;
    for (&edit, build) in edits.iter().zip(builds) {
        let mut previewed = Vec::new();
        let mut published = Vec::new();
        for _ in 0..SAVES {
            let saved = artist.save(edit)?;
            if edit != Edit::Map {
                watch.wait_for("sprite")?;
                previewed.push(saved.elapsed());
            }
            watch.wait_for("build")?;
            published.push(saved.elapsed());
        }
        let edit = match edit {
            Edit::SameOutline => "A PNG, same outline",
            Edit::NewOutline => "A PNG, new outline",
            Edit::Map => "A map",
            Edit::Aseprite => "An Aseprite file",
        };
        println!("| {name} | {edit} | {} | {} | {build} |", median(previewed), median(published));
    }
    if name == "plain" {
        measure_memory(&mut watch, &mut artist)?;
    }

    build(folder, &["--no-cache", "--out", "clean"])?;
    let [watched, clean] = ["build", "clean"].map(|out| folder.join(out).join("index.json"));
    assert!(fs::read(watched)? == fs::read(clean)?, "the output differs from a clean build's");
    Ok(())
}

fn measure_memory(watch: &mut Watch, artist: &mut Artist<'_>) -> Result<()> {
    let mut sizes = Vec::new();
    for rebuild in 1..=REBUILDS {
        artist.save(if rebuild % 50 == 0 { Edit::NewOutline } else { Edit::SameOutline })?;
        watch.wait_for("sprite")?;
        watch.wait_for("build")?;
        if rebuild == 1 || rebuild % 200 == 0 {
            sizes.push(resident(watch.process.id()));
        }
    }
    eprintln!("Resident after 1 rebuild and each 200: {}", sizes.join(", "));
    Ok(())
}

fn build(folder: &Path, flags: &[&str]) -> Result<()> {
    let output = Command::new(PROGRAM).arg("build").args(flags).current_dir(folder).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(())
}

struct Watch {
    process: Child,
    events: Lines<BufReader<TcpStream>>,
    /// Kept open, so that the process can go on writing there.
    _notices: Lines<BufReader<ChildStderr>>,
}

impl Watch {
    fn start(folder: &Path) -> Result<Self> {
        let mut process = Command::new(PROGRAM)
            .args(["watch", "--serve", "0"])
            .current_dir(folder)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut notices = BufReader::new(process.stderr.take().ok_or("no pipe")?).lines();
        let notice = notices.next().ok_or("no address")??;
        let mut stream = TcpStream::connect(notice.split('/').nth(2).ok_or("no address")?)?;
        stream.write_all(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")?;
        let mut watch = Self { process, events: BufReader::new(stream).lines(), _notices: notices };
        watch.wait_for("build")?;
        Ok(watch)
    }

    fn wait_for(&mut self, event: &str) -> Result<()> {
        for line in &mut self.events {
            if line?.strip_prefix("event: ") == Some(event) {
                return Ok(());
            }
        }
        Err("the watch has ended".into())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

struct Artist<'a> {
    folder: &'a Path,
    pictures: Vec<PathBuf>,
    rng: fastrand::Rng,
}

impl Artist<'_> {
    /// Edits some file and saves it by renaming, as most editors do. Returns the moment of the save.
    fn save(&mut self, edit: Edit) -> Result<Instant> {
        // An artist's pause, in which the last build's housekeeping ends.
        std::thread::sleep(Duration::from_millis(40));
        let seed = self.rng.u64(..);
        let (file, bytes) = match edit {
            Edit::SameOutline | Edit::NewOutline => self.repaint(edit)?,
            Edit::Map => {
                let file = imports::map_path(self.folder, self.rng.usize(..imports::MAPS));
                (file, imports::map(seed).into_bytes())
            }
            Edit::Aseprite => {
                let number = self.rng.usize(..imports::ASEPRITE_FILES);
                (imports::aseprite_path(self.folder, number), imports::aseprite(seed)?)
            }
        };
        let draft = file.with_extension("tmp");
        fs::write(&draft, bytes)?;
        let saved = Instant::now();
        fs::rename(draft, file)?;
        Ok(saved)
    }

    fn repaint(&mut self, edit: Edit) -> Result<(PathBuf, Vec<u8>)> {
        let file = &self.pictures[self.rng.usize(..self.pictures.len())];
        let mut picture = image::open(file)?.into_rgba8();
        let tint = [(); 3].map(|()| self.rng.u8(..));
        for pixel in picture.pixels_mut().filter(|pixel| pixel[3] == 255).take(32) {
            pixel.0[..3].copy_from_slice(&tint);
        }
        if edit == Edit::NewOutline {
            // A dot in the corner widens the outline, and taking it away narrows it again.
            picture[(0, 0)][3] ^= 255;
        }
        Ok((file.clone(), generate::encode(&picture)?))
    }
}

fn median(mut times: Vec<Duration>) -> String {
    times.sort();
    times.get(times.len() / 2).map(|time| format!("{} ms", time.as_millis())).unwrap_or_default()
}

fn resident(process: u32) -> String {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kib = status.lines().find_map(|line| {
        line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok()
    });
    kib.map_or("unknown".to_owned(), |kib| format!("{:.1} MiB", kib / 1024.0))
}
