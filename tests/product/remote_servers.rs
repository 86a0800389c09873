//! The remote cache, against nginx and MinIO on the loopback address.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use crate::remote::checkout;
use crate::remote_mock::{Server, build_with, one_sprite};
use crate::support::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn start(command: &mut Command, is_ready: impl Fn() -> bool) -> Running {
    let running = Running(command.stdout(Stdio::null()).spawn().unwrap());
    assert!(
        (0..600).any(|_| is_ready() || (std::thread::sleep(Duration::from_millis(100)), false).1)
    );
    running
}

/// Passes bytes to and from a server, and kills it once it has sent so many.
fn kill_after(server: Running, port: u16, bytes: usize) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own = listener.local_addr().unwrap().port();
    let left = std::sync::Arc::new(std::sync::Mutex::new((bytes, Some(server))));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (Ok(upstream), left) = (TcpStream::connect(("127.0.0.1", port)), left.clone())
            else {
                continue;
            };
            let [mut from, mut to] = [&client, &upstream].map(|stream| stream.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::thread::spawn(move || {
                let mut buffer = [0; 1024];
                while let Ok(count @ 1..) = (&upstream).read(&mut buffer) {
                    let mut left = left.lock().unwrap();
                    left.0 = left.0.saturating_sub(count);
                    if left.0 == 0 {
                        left.1 = None;
                    }
                    let _ = (&client).write_all(&buffer[..count]);
                }
                client.shutdown(Shutdown::Both)
            });
        }
    });
    own
}

/// `settings` gives the variables for a port, and for a folder of the cache.
fn exercise(
    server: Running,
    port: u16,
    settings: impl Fn(u16, &str) -> Vec<(&'static str, String)>,
    secret: &str,
) {
    let build = |settings: Vec<(&str, String)>, flags: &[&str]| {
        let project = checkout(1000);
        let run = Run::of(
            project.command(PROGRAM, &[&["build", "--json"], flags].concat()).envs(settings),
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        (run, project.snapshot())
    };
    let (_, expected) = build(Vec::new(), &[]);
    let check = |(run, output): (Run, _), built: [u64; 3]| {
        run.assert_reports(&[]);
        assert_eq!((run.built(), &output), (built, &expected));
    };
    check(build(settings(port, "warm"), &["--remote-read-only"]), [60, 5, 1]);
    check(build(settings(port, "warm"), &[]), [60, 5, 1]);
    check(build(settings(port, "warm"), &[]), [0; 3]);

    for shard in ["1/4", "2/4", "3/4", "4/4"] {
        assert_eq!(build(settings(port, "in shards"), &["--shard", shard]).0.built(), [15, 0, 0]);
    }
    check(build(settings(port, "in shards"), &[]), [0, 5, 1]);

    let wrong = settings(port, "warm").into_iter().chain([(secret, "wrong".to_owned())]).collect();
    let (run, output) = build(wrong, &[]);
    run.assert_reports(&["remote-cache…answered 40"]);
    assert_eq!(output, expected);

    let mut dying = settings(kill_after(server, port, 12_000), "warm");
    // A short time-out shortens the retries too.
    dying.push(("ASSETC_REMOTE_TIMEOUT", "2".to_owned()));
    let (run, output) = build(dying, &[]);
    run.assert_reports(&["remote-cache…given up"]);
    assert!((1..60).contains(&run.built()[0]) && output == expected, "{:?}", run.built());
}

/// Starts nginx with the recipe from the docs.
fn start_nginx(home: &Project, port: u16) -> Running {
    let recipe = std::fs::read_to_string(format!("{REPOSITORY}/docs/remote-cache.md")).unwrap();
    let location = recipe.split("```").find_map(|block| block.strip_prefix("nginx")).unwrap();
    let location = location.replace("/srv", home.path("").to_str().unwrap());
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    home.write(
        "nginx.conf",
        format!("daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"),
    );
    let mut nginx = home.command("/usr/sbin/nginx", &["-p", ".", "-c", "nginx.conf", "-e", "log"]);
    start(&mut nginx, || TcpStream::connect(("127.0.0.1", port)).is_ok())
}

#[test]
#[ignore = "needs nginx"]
fn nginx_serves_as_a_cache() {
    let home = Project::new("");
    let port = free_port();
    let settings = |port, folder: &str| {
        vec![
            ("ASSETC_REMOTE_CACHE", format!("http://127.0.0.1:{port}/assetc/{folder}")),
            ("ASSETC_REMOTE_TOKEN", "YOUR_TOKEN".to_owned()),
        ]
    };
    exercise(start_nginx(&home, port), port, settings, "ASSETC_REMOTE_TOKEN");
}

#[test]
#[ignore = "needs nginx"]
fn nginx_understands_requests_that_are_meant_for_a_proxy() {
    let home = Project::new("");
    let port = free_port();
    let _nginx = start_nginx(&home, port);
    // nginx answers for any host itself, so this server hears nothing.
    let server = Server::start();
    let variables = [
        ("ASSETC_REMOTE_CACHE", &*format!("http://{}/assetc", server.host)),
        ("ASSETC_REMOTE_TOKEN", "YOUR_TOKEN"),
        ("http_proxy", &format!("127.0.0.1:{port}")),
    ];
    for built in [[60, 5, 1], [0; 3]] {
        let run = build_with(&checkout(1000), "", &variables);
        run.assert_reports(&[]);
        assert_eq!(run.built(), built);
    }
    assert_eq!(server.state().connections, 0);
}

const MINIO_USER: &str = "tester";
const MINIO_PASSWORD: &str = "test/pass+word";
const MINIO_REGION: &str = "eu-west-2";

/// Creates the bucket `assets`, or sets its policy. Returns whether that worked.
fn put_bucket(port: u16, policy: Option<&str>) -> bool {
    let endpoint = format!("http://127.0.0.1:{port}").parse().unwrap();
    let bucket = Bucket::new(endpoint, UrlStyle::Path, "assets", MINIO_REGION).unwrap();
    let credentials = Credentials::new(MINIO_USER, MINIO_PASSWORD);
    let mut action = bucket.create_bucket(&credentials);
    if policy.is_some() {
        action.query_mut().insert("policy", "");
    }
    let url = action.sign(Duration::from_secs(600));
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    agent.put(url.as_str()).send(policy.unwrap_or_default()).is_ok()
}

fn start_minio(home: &Project, port: u16) -> Running {
    let mut minio = home.command("minio", &["server", "data", "--quiet", "--certs-dir", "certs"]);
    minio.args(["--address", &format!("127.0.0.1:{port}")]);
    minio.args(["--console-address", &format!("127.0.0.1:{}", free_port())]);
    minio.envs([
        ("MINIO_ROOT_USER", MINIO_USER),
        ("MINIO_ROOT_PASSWORD", MINIO_PASSWORD),
        ("MINIO_SITE_REGION", MINIO_REGION),
        ("MINIO_BROWSER", "off"),
        ("MINIO_UPDATE", "off"),
    ]);
    start(&mut minio, || put_bucket(port, None))
}

fn minio_settings(port: u16, folder: &str) -> Vec<(&'static str, String)> {
    vec![
        ("ASSETC_REMOTE_CACHE", format!("s3://assets/game/{folder}")),
        ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}")),
        ("AWS_REGION", MINIO_REGION.to_owned()),
        ("AWS_ACCESS_KEY_ID", MINIO_USER.to_owned()),
        ("AWS_SECRET_ACCESS_KEY", MINIO_PASSWORD.to_owned()),
    ]
}

#[test]
#[ignore = "needs MinIO"]
fn minio_serves_as_a_cache() {
    let home = Project::new("");
    let port = free_port();
    exercise(start_minio(&home, port), port, minio_settings, "AWS_SECRET_ACCESS_KEY");
}

#[test]
#[ignore = "needs MinIO"]
fn minios_refusals_give_their_fixes() {
    let home = Project::new("");
    let port = free_port();
    let _minio = start_minio(&home, port);
    let settings = minio_settings(port, "");
    let build = |flags: &str, change: (&str, &str)| {
        let mut variables = Vec::from_iter(settings.iter().map(|(name, value)| (*name, &**value)));
        variables.push(change);
        build_with(&one_sprite(), flags, &variables)
    };
    for (change, expected) in [
        (("AWS_REGION", ""), "not in us-east-1…set `AWS_REGION` to eu-west-2"),
        (("AWS_ACCESS_KEY_ID", "nobody"), "does not know the access key"),
        (("AWS_SECRET_ACCESS_KEY", "wrong"), "the signature is wrong"),
        (("ASSETC_REMOTE_CACHE", "s3://absent"), "no such bucket"),
    ] {
        build("", change).assert_reports(&[expected]);
    }

    let anonymous = ("AWS_ACCESS_KEY_ID", "");
    let cases: [(&[&str], &str, &[&str]); 4] = [
        (&["s3:GetObject"], "", &["writing is denied…`s3:PutObject`"]),
        (&["s3:GetObject", "s3:PutObject"], "", &[]),
        (&["s3:PutObject"], "", &["reading is denied…`s3:GetObject`"]),
        (&["s3:PutObject"], "--remote-read-only", &["denied 3 reads…`s3:GetObject`"]),
    ];
    for (rights, flags, expected) in cases {
        let policy = serde_json::json!({
            "Version": "2012-10-17",
            "Statement": [{
                "Effect": "Allow",
                "Principal": "*",
                "Action": rights,
                "Resource": "arn:aws:s3:::assets/*",
            }],
        });
        assert!(put_bucket(port, Some(&policy.to_string())));
        build(flags, anonymous).assert_reports(expected);
    }
}
