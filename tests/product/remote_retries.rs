//! How long a build waits for a remote cache. The pauses themselves are tested in `retry.rs`.

use std::time::{Duration, Instant};

use crate::remote::checkout;
use crate::remote_mock::*;
use crate::support::*;

/// Every wait is in proportion to the time-out, so a short one keeps a test quick.
fn build(server: &Server, project: &Project, timeout: &str) -> Run {
    let variables = [("ASSETC_REMOTE_CACHE", &*server.url), ("ASSETC_REMOTE_TIMEOUT", timeout)];
    build_with(project, "", &variables)
}

#[test]
fn a_server_that_restarts_during_a_build_costs_no_hit() {
    let server = Server::start();
    server.build(&one_sprite(), "");
    server.intercept(|request| match request.number {
        2 | 3 => Some("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\ncut short".to_owned()),
        4 => Some(reply("502 Bad Gateway", "", "")),
        5 => Some(reply("500 Oops", "", "")),
        6 => Some(reply("503 Starting", "", "")),
        _ => None,
    });
    let run = build(&server, &one_sprite(), "2");
    run.assert_reports(&[]);
    assert_eq!(run.built(), [0; 3]);
    assert_eq!(server.state().requests.len(), 3 + 5);
}

#[test]
fn retry_after_is_waited_for() {
    let server = Server::start();
    server.build(&one_sprite(), "");
    let mut first_request = None;
    server.intercept(move |request| {
        let waited = first_request.get_or_insert_with(Instant::now).elapsed();
        if request.number == 1 {
            Some(reply("429 Slow Down", "Retry-After: 1\r\n", ""))
        } else if waited < Duration::from_secs(1) {
            Some(reply("403 Too Soon", "", ""))
        } else {
            None
        }
    });
    let run = server.build(&one_sprite(), "");
    run.assert_reports(&[]);
    assert_eq!(run.built(), [0; 3]);
}

#[test]
fn a_server_that_stays_down_is_asked_only_a_few_times() {
    for (answer, requests, expected) in [
        (reply("503 Busy", "", ""), 6, "503…busy or broken"),
        (reply("503 Busy", "Retry-After: 3600\r\n", ""), 1, "a wait of 3600 s"),
        (reply("502 Bad Gateway", "", ""), 4, "502"),
        ("HTTP/1.1 2".to_owned(), 4, "that the server is running"),
        (reply("507 Full", "", ""), 1, "make room"),
        (HANG.to_owned(), 1, "in time…ASSETC_REMOTE_TIMEOUT"),
    ] {
        let server = Server::start();
        server.intercept(move |_| Some(answer.clone()));
        build(&server, &one_sprite(), "1").assert_reports(&[&format!("given up…{expected}")]);
        assert_eq!(server.state().requests.len(), requests, "{expected}");
    }
}

#[test]
fn an_upload_may_take_longer_than_an_answer() {
    let server = Server::start();
    let mut is_first = true;
    server.intercept(move |request| {
        if request.is_put && std::mem::take(&mut is_first) {
            std::thread::sleep(Duration::from_millis(2500));
        }
        None
    });
    let run = build(&server, &one_sprite(), "1");
    run.assert_reports(&[]);
    assert_eq!(run.json()["remote"]["uploaded"], 3);
}

#[test]
fn an_upload_that_never_ends_is_given_up_on() {
    let server = Server::start();
    server.intercept(|request| if request.is_put { Some(HANG.to_owned()) } else { None });
    build(&server, &one_sprite(), "0.2").assert_reports(&["given up…in time"]);
}

#[test]
fn a_dead_server_does_not_get_the_long_wait_of_an_upload() {
    let server = Server::start();
    server.intercept(|_| Some(HANG.to_owned()));
    let project = checkout(1);
    project.build();
    build(&server, &project, "1").assert_reports(&["given up…in time"]);
    let requests = server.state().requests.clone();
    assert!(requests.len() == 1 && requests[0].starts_with("GET"), "{requests:?}");
}
