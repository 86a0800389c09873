//! One run of Blender: the task goes in as a JSON file, and answers come back as lines of JSON.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use assetc_runtime::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::{Identity, Links, SCRIPT, Settings, find, flatpak};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How many of Blender's own last lines are quoted when it fails.
const MAX_QUOTED_LINES: usize = 4;
const ERROR_CODES: [&str; 7] = [
    "bad-model",
    "empty-model",
    "missing-link",
    "no-camera",
    "old-blender",
    "render-size",
    "unsupported-node",
];

/// With no model, Blender only says what it is. With no settings, it tells the model's links.
#[derive(Serialize)]
pub struct Task<'a> {
    pub model: Option<&'a Path>,
    pub settings: Option<&'a Settings>,
    /// The other files that Blender will read.
    #[serde(skip)]
    pub links: &'a [&'a Path],
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Message {
    Identity(Identity),
    Links(Links),
    /// `axes` are the camera's right, up and backward directions in the world.
    Picture {
        file: String,
        axes: [[f32; 3]; 3],
    },
    Error {
        code: String,
        message: String,
        hint: String,
    },
    Working,
    Done,
}

/// Dropping it kills Blender.
pub struct Process<'a> {
    child: Child,
    /// The script exits once nothing reads its lines, as when assetc is killed, or only a wrapper was.
    lines: Receiver<String>,
    last_lines: VecDeque<String>,
    timeout: Duration,
    program: String,
    cancelled: &'a AtomicBool,
    folder: tempfile::TempDir,
}

impl<'a> Process<'a> {
    pub fn start(
        program: &Path,
        task: &Task<'_>,
        cancelled: &'a AtomicBool,
    ) -> Result<Self, Diagnostic> {
        let timeout = timeout()?;
        let folder = write_script(task).map_err(|error| {
            let message =
                format!("cannot write Blender's script to {}: {error}", env::temp_dir().display());
            Diagnostic::error("cannot-write", message).hint("make room or allow writing there")
        })?;
        let (child, lines) = spawn(program, task, folder.path()).map_err(|error| {
            Diagnostic::error(
                "no-blender",
                format!("cannot start `{}`: {error}", program.display()),
            )
            .hint("set ASSETC_BLENDER to the `blender` program, or to a Python that has `bpy`")
        })?;
        let program = program.display().to_string();
        Ok(Self { child, lines, last_lines: VecDeque::new(), timeout, program, cancelled, folder })
    }

    /// Waits for the script's next answer. Only the script's own messages count as progress.
    pub fn next(&mut self) -> Result<Message, Diagnostic> {
        let mut last_progress = Instant::now();
        while last_progress.elapsed() < self.timeout {
            if self.cancelled.load(Relaxed) {
                return Err(Diagnostic::error("cancelled", "the build was stopped"));
            }
            let line = match self.lines.recv_timeout(POLL_INTERVAL) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait() {
                    Ok(Some(status)) => return Err(self.failure(&status)),
                    Err(error) => return Err(self.failure(&error)),
                    Ok(None) => {
                        thread::sleep(POLL_INTERVAL);
                        continue;
                    }
                },
            };
            match line.strip_prefix("assetc: ").and_then(|json| serde_json::from_str(json).ok()) {
                Some(Message::Working) => last_progress = Instant::now(),
                Some(Message::Error { code, message, hint }) => {
                    let code = ERROR_CODES.into_iter().find(|known| *known == code);
                    return Err(
                        Diagnostic::error(code.unwrap_or("blender-failed"), message).hint(hint)
                    );
                }
                Some(message) => return Ok(message),
                None if line.is_empty() => {}
                None => {
                    refuse_large_shader(&line)?;
                    self.last_lines.push_front(line.chars().take(300).collect());
                    self.last_lines.truncate(MAX_QUOTED_LINES);
                }
            }
        }
        let program = &self.program;
        let seconds = self.timeout.as_secs_f64();
        let message = format!(
            "`{program}` made no progress for {seconds} s, and was stopped{}",
            self.quote_last_lines()
        );
        let hint = "if it needs longer, set ASSETC_BLENDER_TIMEOUT to more seconds";
        Err(Diagnostic::error("blender-hung", message).hint(hint))
    }

    pub fn finish(&mut self) -> Result<(), Diagnostic> {
        match self.next()? {
            Message::Done => Ok(()),
            _ => Err(protocol_error()),
        }
    }

    /// Reads a file that the script wrote, and removes it, so that a long animation fills no disk.
    pub fn take_file(&self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        let path = self.folder.path().join(name);
        let bytes = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
        bytes.map_err(|error| {
            Diagnostic::error("blender-failed", format!("cannot read Blender's render: {error}"))
                .hint(format!("check that there is room in {}", env::temp_dir().display()))
        })
    }

    fn failure(&self, cause: &dyn std::fmt::Display) -> Diagnostic {
        let message = format!(
            "`{}` ended before it was done ({cause}){}",
            self.program,
            self.quote_last_lines()
        );
        let hint = "check that this Blender starts and can render the file with Cycles, or set ASSETC_BLENDER to another";
        Diagnostic::error("blender-failed", message).hint(hint)
    }

    fn quote_last_lines(&self) -> String {
        let lines = Vec::from_iter(self.last_lines.iter().rev().map(String::as_str));
        if lines.is_empty() {
            String::new()
        } else {
            format!("; it last said: {}", lines.join(" | "))
        }
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Cycles renders such a material black, and tells of it only in its log.
fn refuse_large_shader(line: &str) -> Result<(), Diagnostic> {
    let Some((_, rest)) = line.split_once("out of SVM stack space, shader \"") else {
        return Ok(());
    };
    let material = rest.rsplit_once('"').map_or(rest, |(name, _)| name);
    let message = format!("the material `{material}` has too many nodes for Cycles");
    Err(Diagnostic::error("material-too-large", message)
        .hint("mix fewer shaders and textures, or bake some of them to a texture"))
}

pub fn protocol_error() -> Diagnostic {
    Diagnostic::error("blender-failed", "Blender did not answer as its script should")
        .hint("set ASSETC_BLENDER to the `blender` program, or to a Python that has `bpy`")
}

fn timeout() -> Result<Duration, Diagnostic> {
    let Some(text) = env::var("ASSETC_BLENDER_TIMEOUT").ok().filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_TIMEOUT);
    };
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| {
        Diagnostic::error("bad-value", format!("ASSETC_BLENDER_TIMEOUT is `{text}`"))
            .hint("set it to a number of seconds, such as 600")
    })
}

/// A new folder that holds the script and its task.
fn write_script(task: &Task<'_>) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, text) in SCRIPT {
        fs::write(folder.path().join(name), text)?;
    }
    fs::write(folder.path().join("task.json"), serde_json::to_vec(task)?)?;
    Ok(folder)
}

fn spawn(program: &Path, task: &Task<'_>, folder: &Path) -> io::Result<(Child, Receiver<String>)> {
    let script = folder.join(SCRIPT[0].0);
    let mut command = if flatpak::is_launcher(program) {
        flatpak::command(folder, task.model.iter().chain(task.links).copied())?
    } else {
        Command::new(program)
    };
    if find::is_python(program) {
        // Not `-I`, which would hide the user's own packages. The project still cannot supply a module:
        // the script's folder is also the working folder, so a relative PYTHONPATH leads nowhere.
        command.arg(script);
    } else {
        command
            .args(["--background", "--factory-startup", "--disable-autoexec", "-noaudio"])
            .args(["--python-exit-code", "1", "--python"])
            .args([script.as_os_str(), "--".as_ref()]);
    }
    let (output, writer) = io::pipe()?;
    let (sender, lines) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).trim().to_owned();
            if sender.send(line).is_err() {
                break;
            }
        }
    })?;
    command
        .arg(folder.join("task.json"))
        .current_dir(folder)
        // What Blender leaves behind goes with the folder.
        .envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, folder)))
        // Another colour configuration would change the pictures, and no key would show it.
        .env_remove("OCIO")
        .env_remove("BLENDER_OCIO")
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    Ok((command.spawn()?, lines))
}
