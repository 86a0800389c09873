//! `assetc watch` on 5,000 sprites: the time from a save to its results, beside `assetc build` on
//! the same edit, and memory over 1,000 rebuilds.
//!
//!     cargo bench --bench watch [-- plain|lit]

#[path = "build/generate.rs"]
#[expect(dead_code, reason = "only the sprites' generators are used here")]
mod generate;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use generate::{Result, files_under};

const PROGRAM: &str = env!("CARGO_BIN_EXE_assetc");
const SAVES: usize = 41;
const REBUILDS: usize = 1000;

fn main() -> Result<()> {
    println!(
        "| Sprites | Repaint | To the preview's event | To published output | `assetc build` |\n|---|---|---:|---:|---:|"
    );
    for name in ["plain", "lit"]
        .into_iter()
        .filter(|name| env::args().len() <= 2 || env::args().any(|chosen| chosen == *name))
    {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("watch-{name}"));
        if !folder.join("assets.toml").exists() {
            (if name == "lit" { generate::lit } else { generate::many })(&folder, 5000)?;
        }
        measure(name, &folder)?;
    }
    Ok(())
}

fn measure(name: &str, folder: &Path) -> Result<()> {
    let mut files = files_under(&folder.join("art"), "png");
    files.retain(|file| name == "plain" || file.to_string_lossy().ends_with("_color.png"));
    let _ = fs::remove_dir_all(folder.join(".assetc"));
    let build = |flags: &[&str]| {
        Command::new(PROGRAM).arg("build").args(flags).current_dir(folder).output().map(drop)
    };
    build(&[])?;
    let mut painter = Painter { files, rng: fastrand::Rng::new() };
    let mut one_off = |reshapes| {
        let timed =
            |_| painter.save(reshapes).and_then(|saved| Ok(build(&[]).map(|()| saved.elapsed())?));
        (0..9).map(timed).collect::<Result<Vec<_>>>().map(median)
    };
    let builds = [one_off(false)?, one_off(true)?];

    let mut watch = Command::new(PROGRAM)
        .args(["watch", "--serve", "0"])
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut notices = BufReader::new(watch.stderr.take().ok_or("no pipe")?).lines();
    let mut stream = TcpStream::connect(
        notices.next().ok_or("no address")??.split('/').nth(2).ok_or("no address")?,
    )?;
    stream.write_all(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")?;
    let mut events = BufReader::new(stream).lines();
    let mut wait_for = |event: &str| {
        events
            .find(|line| line.as_ref().is_ok_and(|line| line == event))
            .ok_or("the watch has ended")
            .map(drop)
    };
    wait_for("event: build")?;
    let mut save = |reshapes| -> Result<(Duration, Duration)> {
        // An artist's pause, in which the last build's housekeeping ends.
        std::thread::sleep(Duration::from_millis(40));
        let saved = painter.save(reshapes)?;
        let previewed = wait_for("event: sprite").map(|()| saved.elapsed())?;
        Ok((previewed, wait_for("event: build").map(|()| saved.elapsed())?))
    };
    for ((reshapes, repaint), build) in
        [(false, "Same outline"), (true, "New outline")].into_iter().zip(builds)
    {
        let (previewed, published) =
            (0..SAVES).map(|_| save(reshapes)).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        println!(
            "| {name} | {repaint} | {} | {} | {build} |",
            median(previewed),
            median(published)
        );
    }
    if name == "plain" {
        let mut sizes = Vec::new();
        for rebuild in 1..=REBUILDS {
            save(rebuild % 50 == 0)?;
            sizes.extend((rebuild % 200 == 0 || rebuild == 1).then(|| resident(watch.id())));
        }
        build(&["--no-cache", "--out", "clean"])?;
        assert_eq!(
            fs::read(folder.join("build/index.json"))?,
            fs::read(folder.join("clean/index.json"))?
        );
        eprintln!(
            "Resident after 1 rebuild and each 200: {}. The output equals a clean build's.",
            sizes.join(", ")
        );
    }
    watch.kill()?;
    Ok(watch.wait().map(drop)?)
}

struct Painter {
    files: Vec<PathBuf>,
    rng: fastrand::Rng,
}

impl Painter {
    /// Repaints some sprite and saves it by renaming, as most editors do. Returns the moment of that.
    fn save(&mut self, reshapes: bool) -> Result<Instant> {
        let file = &self.files[self.rng.usize(..self.files.len())];
        let mut picture = image::open(file)?.into_rgba8();
        let tint = [(); 3].map(|()| self.rng.u8(..));
        picture
            .pixels_mut()
            .filter(|pixel| pixel[3] == 255)
            .take(32)
            .for_each(|pixel| pixel.0[..3].copy_from_slice(&tint));
        if reshapes {
            // A dot in the corner widens the outline, and taking it away narrows it again.
            picture[(0, 0)][3] ^= 255;
        }
        let draft = file.with_extension("tmp");
        fs::write(&draft, generate::encode(&picture)?)?;
        let saved = Instant::now();
        fs::rename(draft, file)?;
        Ok(saved)
    }
}

fn median(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{} ms", times[times.len() / 2].as_millis())
}

fn resident(process: u32) -> String {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kib = status.lines().find_map(|line| {
        line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok()
    });
    kib.map_or("unknown".to_owned(), |kib| format!("{:.1} MiB", kib / 1024.0))
}
