//! What S3's refusals mean to a build, against a mock that refuses as Amazon does.

use crate::remote_mock::*;
use crate::support::*;

fn build(server: &Server, project: &Project, flags: &str) -> Run {
    let variables = [
        ("ASSETC_REMOTE_CACHE", "s3://art/game"),
        ("AWS_ENDPOINT_URL", &server.url),
        ("AWS_ACCESS_KEY_ID", "id"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];
    build_with(project, flags, &variables)
}

fn error(code: &str, message: &str) -> String {
    format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>")
}

fn denial(message: &str) -> String {
    reply("403 Forbidden", "", &error("AccessDenied", message))
}

/// Denies what the rights do not cover. Amazon names the missing right only within one account.
fn grant(server: &Server, rights: &'static str, names_the_right: bool) {
    server.intercept(move |request| {
        let needed = match (request.is_put, request.is_stored) {
            (true, _) => "PutObject",
            (false, true) => "GetObject",
            (false, false) => "ListBucket",
        };
        if rights.contains(needed) {
            None
        } else if names_the_right {
            Some(denial(&format!("User: ci is not authorized to perform: s3:{needed} on art")))
        } else {
            Some(denial("Access Denied"))
        }
    });
}

#[test]
fn a_miss_is_silent_without_the_right_to_list() {
    for names_the_right in [false, true] {
        let server = Server::start();
        grant(&server, "GetObject PutObject", names_the_right);
        let run = build(&server, &one_sprite(), "");
        run.assert_reports(&[]);
        assert_eq!(run.json()["remote"]["uploaded"], 3);

        grant(&server, "GetObject", names_the_right);
        let project = one_sprite();
        let run = build(&server, &project, "--remote-read-only");
        run.assert_reports(&[]);
        assert_eq!(run.built(), [0; 3]);
        // Now every request is a miss, but the layout is known to be there.
        project.paint("art/a.png", &noise(4, 4, 1));
        let run = build(&server, &project, "--remote-read-only");
        run.assert_reports(&[]);
        assert_eq!(run.built(), [1, 1, 0]);
        // A fresh checkout has a hit among its misses.
        project.remove(".assetc");
        build(&server, &project, "--remote-read-only").assert_reports(&[]);
    }
}

#[test]
fn a_denied_read_warns_and_names_the_right() {
    let server = Server::start();
    build(&server, &one_sprite(), "");
    for (rights, names_the_right, flags, expected) in [
        ("PutObject", true, "", "reading is denied"),
        ("PutObject", false, "", "reading is denied"),
        ("PutObject ListBucket", false, "", "reading is denied"),
        ("", true, "--remote-read-only", "reading is denied"),
        ("", false, "--remote-read-only", "denied 3 reads"),
        ("ListBucket", false, "--remote-read-only", "denied 3 reads"),
    ] {
        grant(&server, rights, names_the_right);
        let run = build(&server, &one_sprite(), flags);
        run.assert_reports(&[&format!("remote-cache…{expected}…`s3:GetObject` on art/game/*")]);
        assert_eq!(run.built(), [1, 1, 0]);
    }
}

#[test]
fn a_denied_write_warns_and_names_the_right() {
    let server = Server::start();
    grant(&server, "GetObject", false);
    build(&server, &one_sprite(), "")
        .assert_reports(&["writing is denied…`s3:PutObject`…--remote-read-only"]);
}

#[test]
fn a_skewed_clock_warns_and_costs_no_hit() {
    let server = Server::start();
    build(&server, &one_sprite(), "");
    for (date, stamp, message) in [
        ("Mon, 01 Jan 2001 00:00:00 GMT", "20010101T000", "Request is not yet valid"),
        ("Thu, 01 Jan 2201 00:00:00 GMT", "22010101T000", "Request has expired"),
    ] {
        server.intercept(move |request| {
            if request.head.contains(&format!("X-Amz-Date={stamp}")) {
                return None;
            }
            let body = error("AccessDenied", message);
            Some(reply("403 Forbidden", &format!("Date: {date}\r\n"), &body))
        });
        let run = build(&server, &one_sprite(), "");
        run.assert_reports(&["remote-cache…minutes from this machine's…set the clock"]);
        assert_eq!(run.built(), [0; 3]);
        assert_eq!(server.state().requests.len(), 1 + 3);
    }
}

#[test]
fn each_refusal_stops_the_requests_and_gives_its_fix() {
    let refusal = |status, code| reply(status, "", &error(code, "Refused"));
    let in_body =
        "<Error><Code>AuthorizationQueryParametersError</Code><Region>eu-west-2</Region></Error>";
    for (answer, expected) in [
        (denial("Request has expired"), "set this machine's clock"),
        (denial("Request is not yet valid"), "set this machine's clock"),
        (refusal("403 No", "RequestTimeTooSkewed"), "set this machine's clock"),
        (denial("User: ci is not authorized to perform: kms:Decrypt"), "grant `kms:Decrypt`"),
        (reply("400 No", "", in_body), "not in us-east-1…set `AWS_REGION` to eu-west-2"),
        (reply("301 No", "x-amz-bucket-region: sa-east-1\r\n", ""), "`AWS_REGION` to sa-east-1"),
        (reply("301 No", "x-amz-bucket-region: $(text)\r\n", ""), "check `AWS_REGION`"),
        (refusal("301 No", "PermanentRedirect"), "`AWS_REGION` to the bucket's region"),
        (refusal("400 No", "IllegalLocationConstraintException"), "the region is wrong"),
        ("gibberish\r\n\r\n".to_owned(), "`AWS_REGION` and `AWS_ENDPOINT_URL`"),
        (refusal("404 No", "NoSuchBucket"), "no such bucket"),
        (refusal("403 No", "InvalidAccessKeyId"), "check `AWS_ACCESS_KEY_ID`"),
        (refusal("403 No", "SignatureDoesNotMatch"), "check `AWS_SECRET_ACCESS_KEY`"),
        (refusal("400 No", "ExpiredToken"), "renew `AWS_SESSION_TOKEN`"),
        (refusal("403 No", "AllAccessDisabled"), "403…credentials"),
    ] {
        let server = Server::start();
        server.intercept(move |_| Some(answer.clone()));
        build(&server, &one_sprite(), "").assert_reports(&[&format!("given up…{expected}")]);
        assert_eq!(server.state().requests.len(), 1, "{expected}");
    }
}
