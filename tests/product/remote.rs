//! The remote cache, against a small server that can be made to misbehave.

use std::io::{Read, Write};
use std::time::Duration;

use crate::remote_mock::*;
use crate::support::*;

/// Sixty sprites on several pages, and a world large enough to travel in pieces if it is asked to be.
pub fn checkout(objects: usize) -> Project {
    let project = Project::new(&format!(
        "{PLAIN}animate = false\n[atlas.main]\nmax_size = 64\n[world.w]\nplacements = 'a.csv'"
    ));
    (0..60).for_each(|seed| project.paint(&format!("art/{seed}.png"), &noise(12, 14, seed)));
    project.write(
        "a.csv",
        (0..objects).fold("sprite,x,y\n".to_owned(), |csv, x| csv + &format!("7,{x},0\n")),
    );
    project
}

#[test]
fn a_fresh_checkout_takes_everything_and_a_warm_one_asks_for_nothing() {
    let (server, first, second) = (Server::start(), checkout(140_000), checkout(140_000));
    first.build();
    server.state().delay = Duration::from_millis(20);
    assert_eq!(server.build(&first, "").json()["remote"]["uploaded"], 60 + 1 + 5 + 1);
    // The world is in several pieces, and every name is one that bazel-remote takes.
    assert!(server.state().objects.len() > 60 + 1 + 5 + 1);
    let bazel_name = regex_lite::Regex::new("^/cache/[a-f0-9]{64}$").unwrap();
    for name in server.state().objects.keys() {
        assert!(bazel_name.is_match(name), "{name}");
    }
    server.state().most_in_flight = 0;
    let run = server.build(&second, "");
    assert_eq!(
        (run.built(), &run.json()["remote"]["uploaded"], second.snapshot()),
        ([0; 3], &0.into(), first.snapshot())
    );
    assert!(server.state().most_in_flight > 4);

    server.state().requests.clear();
    for project in [&first, &second] {
        server.build(project, "");
    }
    server.build(&second, "--no-cache");
    assert_eq!(server.state().requests, [""; 0]);
    second.paint("art/3.png", &noise(12, 14, 99));
    assert_eq!(server.build(&second, "--remote-read-only").built(), [1, 1, 0]);
    assert!(
        server.state().requests.len() == 2
            && server.state().requests.iter().all(|head| head.starts_with("GET"))
    );
}

#[test]
fn damaged_and_swapped_objects_are_noticed_and_replaced() {
    let (server, first) = (Server::start(), checkout(1));
    server.build(&first, "");
    let objects = server.state().objects.clone();
    for (number, object) in server.state().objects.values_mut().enumerate() {
        match number % 4 {
            0 => object.truncate(object.len() / 2),
            1 => object[40] ^= 1,
            2 => *object = objects.values().next().unwrap().clone(),
            _ => *object = b"<html>Sign in</html>".to_vec(),
        }
    }
    let second = checkout(1);
    let run = server.build(&second, "");
    run.assert_reports(&["remote-cache…67 damaged objects"]);
    assert_eq!((run.built(), second.snapshot()), ([60, 5, 1], first.snapshot()));
    assert!(server.state().objects == objects);
}

#[test]
fn a_remote_that_fails_in_any_way_costs_one_warning_and_few_requests() {
    let (server, first) = (Server::start(), checkout(1));
    server.build(&first, "");
    /// Given a request's number, what to send in place of the right answer.
    type Mischief = fn(usize) -> Option<&'static str>;
    let mischiefs: [(Mischief, &str); 7] = [
        (|_| Some(""), "in time"),
        (|number| (number > 30).then_some(""), "in time"),
        (|_| Some("HTTP/1.1 503 Busy\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"), "503"),
        (|_| Some("HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n"), "401"),
        (
            |_| Some("HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n"),
            "302",
        ),
        (
            |number| (number > 30).then_some("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\nshort"),
            "",
        ),
        (|_| Some("gibberish\r\n\r\n"), ""),
    ];
    for (mischief, expected) in mischiefs {
        let project = checkout(1);
        server.intercept(move |request| mischief(request.number).map(str::to_owned));
        let mut command = project.command(
            PROGRAM,
            &["build", "--json", "--deny-warnings", "--remote-cache", &server.url],
        );
        let run = Run::of(command.env("ASSETC_REMOTE_TIMEOUT", "1"));
        run.assert_reports(&[&format!("remote-cache…given up…{expected}")]);
        assert_eq!((run.code, project.snapshot()), (0, first.snapshot()));
        assert!(server.state().requests.len() <= 30 + 6 * 16);
    }
}

#[test]
fn secrets_are_sent_and_never_printed_or_stored() {
    let (server, project) = (Server::start(), checkout(1));
    server.intercept(|_| Some(reply("403 hunter2", "", "hunter2")));
    let host = server.url.trim_start_matches("http://");
    let s3 = [
        ("AWS_ACCESS_KEY_ID", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY", "hunter2"),
        ("AWS_SESSION_TOKEN", "hunter2"),
        ("AWS_ENDPOINT_URL", &*server.url),
    ];
    let cases: [(String, &[_], &str); 6] = [
        (
            server.url.clone(),
            &[("ASSETC_REMOTE_TOKEN", "hunter2\n")],
            "authorization: Bearer hunter2\r",
        ),
        (
            format!("http://me:hunter%32@{host}?key=hunter2"),
            &[],
            "authorization: Basic bWU6aHVudGVyMg==\r",
        ),
        ("s3://bucket/prefix".to_owned(), &s3, "/cache/bucket/prefix/"),
        (server.url.clone(), &[("ASSETC_REMOTE_TOKEN", "hunter2\nhunter2")], ""),
        (format!("ftp://me:hunter2@{host}"), &[], ""),
        ("me:hunter2@".to_owned(), &[], ""),
    ];
    for (url, variables, sent) in cases {
        let mut command = project.command(
            PROGRAM,
            &["package", "--to", "a.zip", "--explain", "--json", "--remote-cache", &url],
        );
        let run = Run::of(command.envs(variables.iter().copied()).env("GITHUB_ACTIONS", "true"));
        assert!(
            run.stderr.contains("remote") && !(run.stdout + &run.stderr).contains("hunter"),
            "{}",
            run.stderr
        );
        assert!(
            sent.is_empty() || std::mem::take(&mut server.state().requests).concat().contains(sent),
            "{sent}"
        );
    }
    for flag in ["--cache", "--remote-read-only"] {
        let run = project.run(&["build", flag, &format!("http://me:hunter2@{host}")]);
        assert!(run.code == 2 && !run.stderr.contains("hunter"), "{}", run.stderr);
    }
    for file in files_under(&project.path("")) {
        assert!(!project.read(&file).windows(6).any(|window| window == b"hunter"), "{file:?}");
    }
}

#[test]
fn shards_may_share_a_folder_in_place_of_a_server() {
    let (shared, whole) = (tempfile::tempdir().unwrap(), checkout(1));
    let build = |project: &Project, flags: &[&str]| {
        project.run(
            &[&["build", "--json", "--cache", shared.path().to_str().unwrap()], flags].concat(),
        )
    };
    for (shard, count) in
        [("1/7", 9), ("2/7", 9), ("3/7", 9), ("4/7", 9), ("5/7", 8), ("6/7", 8), ("7/7", 8)]
    {
        let project = checkout(1);
        assert_eq!(build(&project, &["--shard", shard]).built(), [count, 0, 0]);
        assert!(!project.path("build").exists());
    }
    assert_eq!(build(&whole, &[]).built(), [0, 5, 1]);
    whole.assert_equals_clean_build();
    assert_eq!(
        ["--shard 0/4", "--shard 5/4", "--shard 1/2 --no-cache"]
            .map(|flags| whole.line(&format!("build {flags}")).code),
        [2, 2, 1]
    );
}

/// An object with a right checksum.
fn sealed(body: &[u8]) -> Vec<u8> {
    let start = blake3::hash(body).as_bytes().to_vec();
    let mut object = flate2::write::DeflateEncoder::new(start, flate2::Compression::fast());
    object.write_all(body).and_then(|()| object.finish()).unwrap()
}

#[test]
fn results_that_could_not_be_true_are_made_again_and_never_panic() {
    let (server, project, mut rng) = (Server::start(), checkout(3), fastrand::Rng::with_seed(1));
    server.build(&project, "");
    let (sound, mut remade) = (server.state().objects.clone(), 0);
    for _ in 0..20 {
        let forge = |(name, object): (&String, &Vec<u8>)| {
            let mut body = Vec::new();
            flate2::read::DeflateDecoder::new(&object[32..]).read_to_end(&mut body).unwrap();
            // The result follows the key, the number of pieces and its own length.
            body[36 + rng.usize(..12)] ^= rng.u8(..) * u8::from(rng.u8(..8) == 0);
            (name.clone(), sealed(&body))
        };
        server.state().objects = sound.iter().map(forge).collect();
        project.remove(".assetc");
        remade += server.build(&project, "--remote-read-only").built()[0];
    }
    assert!(remade > 60, "{remade}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_object_past_the_limit_is_not_used() {
    let (server, project) = (Server::start(), Project::new(PLAIN));
    project.paint("art/a.png", &noise(4, 4, 0));
    server.build(&project, "");
    for (object, words) in
        [(sealed(&vec![0; 129 << 20]), "damaged object"), (vec![0; 129 << 20], "more than 128 MiB")]
    {
        server.state().objects.values_mut().for_each(|old| old.clone_from(&object));
        project.remove(".assetc");
        let run = crate::limits::capped(
            &project,
            &format!("build --json --remote-read-only --remote-cache {}", server.url),
        );
        assert!(run.stderr.contains(words) && run.built()[0] == 1, "{}", run.stderr);
    }
}
