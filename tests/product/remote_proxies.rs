//! The remote cache behind a proxy. `proxy.rs` checks the choice of proxy against curl.

use crate::remote::checkout;
use crate::remote_mock::*;

/// `me:hunter2@/` in Base64.
const LOGIN: &str = "Basic bWU6aHVudGVyMkAv\r\n";

fn address_with_login(proxy: &Server) -> String {
    format!("http://me:hunter2%40%2F@{}", proxy.host)
}

#[test]
fn plain_http_is_sent_to_the_proxy_without_a_tunnel() {
    let server = Server::start();
    // It keeps the objects itself, under their whole URLs.
    let proxy = Server::start();
    let variables = [
        ("ASSETC_REMOTE_CACHE", &*server.url),
        ("ASSETC_REMOTE_TOKEN", "token"),
        ("http_proxy", &address_with_login(&proxy)),
    ];
    let first = checkout(20_000);
    build_with(&first, "", &variables).assert_reports(&[]);
    let second = checkout(20_000);
    let run = build_with(&second, "", &variables);
    run.assert_reports(&[]);
    assert_eq!((run.built(), second.snapshot()), ([0; 3], first.snapshot()));

    assert_eq!(server.state().connections, 0);
    let state = proxy.state();
    assert!(state.connections < state.requests.len() / 2, "connections are not used again");
    for head in &state.requests {
        assert!(head[4..].starts_with(&format!("{}/", server.url)), "{head}");
        assert!(head.contains(&format!("\nhost: {}\r", server.host)), "{head}");
        assert!(head.contains(&format!("\nproxy-authorization: {LOGIN}")), "{head}");
        assert!(head.contains("\nauthorization: Bearer token\r"), "{head}");
    }
}

#[test]
fn a_proxy_for_another_scheme_or_other_hosts_is_not_used() {
    let server = Server::start();
    let proxy = Server::start();
    for (name, no_proxy) in [
        ("https_proxy", ""),
        ("HTTP_PROXY", ""),
        ("http_proxy", "localhost, 127.0.0.1"),
        ("ALL_PROXY", "10.0.0.0/8 127.0.0.0/8"),
    ] {
        server.state().requests.clear();
        let variables = [
            ("ASSETC_REMOTE_CACHE", &*server.url),
            (name, &address_with_login(&proxy)),
            ("no_proxy", no_proxy),
        ];
        build_with(&one_sprite(), "", &variables).assert_reports(&[]);
        assert_eq!(proxy.state().connections, 0, "{name} with {no_proxy}");
        let requests = server.state().requests.concat();
        assert!(requests.starts_with("GET /cache/") && !requests.contains(LOGIN), "{requests}");
    }
}

#[test]
fn a_failure_names_the_proxy_and_not_its_password() {
    let server = Server::start();
    for (scheme, answer, expected) in [
        ("http", reply("407 hunter2", "", "hunter2"), "407…to GET…USER:PASSWORD"),
        ("http", reply("502 hunter2", "", ""), "502"),
        ("http", "hunter2\r\n\r\n".to_owned(), "does not speak HTTP"),
        ("https", reply("407 hunter2", "", "hunter2"), "407…to CONNECT…USER:PASSWORD"),
        ("https", reply("401 hunter2", "", ""), "401…to CONNECT…USER:PASSWORD"),
        ("https", reply("403 hunter2", "", ""), "403…to CONNECT…the proxy allows"),
        ("https", HANG.to_owned(), "in time"),
    ] {
        let proxy = Server::start();
        proxy.intercept(move |_| Some(answer.clone()));
        let name = format!("{scheme}_proxy");
        let variables = [
            ("ASSETC_REMOTE_CACHE", &*format!("{scheme}://{}/cache", server.host)),
            ("ASSETC_REMOTE_TOKEN", "token"),
            ("ASSETC_REMOTE_TIMEOUT", "1"),
            (&name, &address_with_login(&proxy)),
        ];
        let run = build_with(&one_sprite(), "", &variables);
        let through = format!("through the proxy http://{} from `{name}`", proxy.host);
        run.assert_reports(&[&format!("{through}…{expected}…`no_proxy`")]);
        assert!(!(run.stdout + &run.stderr).contains("hunter"), "{}", run.stderr);

        let head = proxy.state().requests[0].clone();
        assert!(head.contains(LOGIN), "{head}");
        if scheme == "https" {
            assert!(head.starts_with(&format!("CONNECT {} ", server.host)), "{head}");
            assert!(!head.contains("token"), "{head}");
        }
    }
    assert_eq!(server.state().connections, 0);
}

#[test]
fn a_proxy_that_cannot_be_used_is_reported_and_not_bypassed() {
    let server = Server::start();
    let proxy = Server::start();
    for start in ["socks5://me:hunter2", "http://me:hunter2/x", "me:hunter2#", "hunter2://me"] {
        let address = format!("{start}@{}", proxy.host);
        let variables = [("ASSETC_REMOTE_CACHE", &*server.url), ("all_proxy", &address)];
        let run = build_with(&one_sprite(), "", &variables);
        run.assert_reports(&["`all_proxy` is not the address of an HTTP or HTTPS proxy"]);
        assert!(!(run.stdout + &run.stderr).contains("hunter"), "{}", run.stderr);
    }
    assert_eq!(server.state().connections + proxy.state().connections, 0);
}
