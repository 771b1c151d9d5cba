//! `tiller serve`, as an HTTP client sees it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};
use tiller_tests::model::Step;
use tiller_tests::{Rig, Served, until};

const LIST: &str = "POST /api/sessions.list";

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Response {
    fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// Adds `Host` and `Content-Length` unless the headers see to them.
fn send(server: &Served, request: &str, headers: &[&str], body: &str) -> TcpStream {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, server.port)).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    let mut head: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    if !head.contains("Host:") {
        head += &format!("Host: 127.0.0.1:{}\r\n", server.port);
    }
    if !head.contains("Content-Length:") && !head.contains("Transfer-Encoding:") {
        head += &format!("Content-Length: {}\r\n", body.len());
    }
    stream.write_all(format!("{request} HTTP/1.1\r\nConnection: close\r\n{head}\r\n{body}").as_bytes()).unwrap();
    stream
}

fn ask(server: &Served, request: &str, headers: &[&str], body: &str) -> Response {
    let mut text = String::new();
    send(server, request, headers, body).read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

fn bearer(server: &Served) -> String {
    format!("Authorization: Bearer {}", server.token)
}

fn start_run(rig: &Rig, server: &Served) {
    let run = json!({ "target": { "workspace": rig.workspace }, "message": { "text": "Go.", "attachments": [] } });
    let response = ask(server, "POST /api/sessions.run", &[&bearer(server)], &run.to_string());
    assert_eq!(response.status, 200, "{}", response.body);
}

#[test]
fn the_api_answers_only_the_holder_of_the_token() {
    let rig = Rig::connected();
    rig.run("Count the rope.", "").exits(0);
    let server = rig.serve(0);
    assert_eq!(ask(&server, LIST, &[&bearer(&server)], "{}").json()[0]["title"], "Count the rope.");

    let good = bearer(&server);
    for header in ["Accept: */*", "Authorization: Bearer ", &good[..good.len() - 1], &format!("{good}x")] {
        for request in [LIST, "GET /api/events", "POST /api/import", &format!("{LIST}?token={}", server.token)] {
            assert_eq!(ask(&server, request, &[header], "").status, 401, "{request} with {header}");
        }
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused_and_a_tunnel_is_not() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let status = |headers: &[&str]| ask(&server, LIST, &[headers, &[&bearer(&server)]].concat(), "").status;
    for foreign in [
        &["Host: example.invalid"][..],
        &["Host: localhost.example.invalid"],
        &["Host: example.invalid", "Origin: http://example.invalid"],
        &["Origin: http://example.invalid"],
        &["Origin: null"],
        &["Host: localhost:9000", "Origin: http://localhost:3000"],
    ] {
        assert_eq!(status(foreign), 403, "{foreign:?}");
    }
    assert_eq!(ask(&server, &format!("GET /?token={}", server.token), &["Host: example.invalid"], "").status, 403);

    for host in ["localhost:9000", "127.0.0.1:9000", "[::1]:9000"] {
        let headers = [&format!("Host: {host}"), &format!("Origin: http://{host}"), &bearer(&server)];
        assert_eq!(ask(&server, LIST, &headers.map(String::as_str), "{}").status, 200, "{host}");
    }
}

#[test]
fn the_token_buys_a_browser_a_cookie_and_a_key_and_neither_is_enough_alone() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let refused = ask(&server, "GET /?token=wrong", &[], "");
    assert_eq!((refused.header("location"), refused.header("set-cookie")), (Some("/"), None));

    let signed_in =
        ask(&server, &format!("GET /sessions/abc?token={}", server.token), &["Sec-Fetch-Dest: document"], "");
    assert!(!signed_in.head.contains(&server.token));
    let (cookie, attributes) = signed_in.header("set-cookie").unwrap().split_once("; ").unwrap();
    assert!(cookie.starts_with(&format!("tiller-{}=", server.port)));
    assert_eq!(attributes, "Path=/api; HttpOnly; SameSite=Strict");
    let key = signed_in.header("location").unwrap().strip_prefix("/sessions/abc#key=").unwrap();

    let (cookie, key) = (format!("Cookie: other=é; {cookie}"), format!("X-Tiller-Key: {key}"));
    let statuses = [&[&*cookie, &key][..], &[&cookie], &[&key]]
        .map(|headers| ask(&server, if headers.len() == 2 { LIST } else { "GET /api/events" }, headers, "{}").status);
    assert_eq!(statuses, [200, 401, 401]);
}

#[test]
fn a_scripts_cookie_is_enough_alone() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let signed_in = ask(&server, &format!("GET /?token={}", server.token), &[], "");
    let (cookie, _) = signed_in.header("set-cookie").unwrap().split_once("; ").unwrap();
    assert_eq!(ask(&server, LIST, &[&format!("Cookie: {cookie}")], "{}").status, 200);
}

#[test]
fn the_page_may_load_only_its_own_files_and_nothing_else_is_served() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let page = ask(&server, "GET /", &[], "");
    assert!(page.body.contains("<title>Tiller</title>"));
    let policy = page.header("content-security-policy").unwrap();
    for directive in ["default-src 'self';", "connect-src 'self';", "img-src 'self' data:;", "frame-ancestors 'none'"] {
        assert!(policy.contains(directive), "{policy}");
    }
    assert_eq!(ask(&server, "GET /assets/../../package.json", &[], "").status, 404);
}

#[test]
fn a_bad_or_oversized_request_gets_an_error_that_says_why() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let (token, over) = (bearer(&server), (48 << 20) + 1);
    let chunked = format!("{over:x}\r\n{}", " ".repeat(over));
    for (request, header, body, status, cause) in [
        (LIST, "Accept: */*", "{", 400, "not JSON"),
        ("POST /api/sessions.lisp", "Accept: */*", "{}", 400, "no method"),
        (LIST, "Content-Length: 60000000", "", 413, "over 48 MB"),
        (LIST, "Transfer-Encoding: chunked", &chunked, 413, "over 48 MB"),
        ("POST /api/import", "Content-Length: 600000000", "", 413, "over 512 MB"),
        ("POST /api/import?workspace=.&name=notes.json", "Accept: */*", "[]", 400, "notes.json cannot be imported"),
    ] {
        let response = ask(&server, request, &[&token, header], body);
        assert_eq!(response.status, status, "{}", response.body);
        assert!(response.json()["error"]["message"].as_str().unwrap().contains(cause), "{}", response.body);
    }
}

#[test]
fn a_port_that_is_taken_is_named_with_the_way_out() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let said = rig.tiller(&format!("serve --no-open --port {}", server.port)).exits(2).stderr;
    assert!(said.contains(&server.port.to_string()) && said.contains("--port 0"), "{said}");
}

#[test]
fn events_come_in_order_and_a_run_outlives_its_client() {
    let rig = Rig::connected();
    let server = rig.serve(0);
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    rig.model.script([Step::with(move |_| released.lock().unwrap().recv().map(|()| "Done.").unwrap().into())]);

    let stream = BufReader::new(send(&server, "GET /api/events", &[&bearer(&server)], ""));
    let mut batches = stream.lines().filter_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned()));
    assert_eq!(batches.next().unwrap(), "[]");
    start_run(&rig, &server);
    let mut events = batches.flat_map(|batch| serde_json::from_str::<Vec<Value>>(&batch).unwrap());
    let mut seqs = Vec::new();
    let prompt = events.find(|event| {
        seqs.push(event["seq"].as_u64().unwrap());
        event["event"]["records"].to_string().contains("Go.")
    });
    assert!(prompt.is_some() && seqs.windows(2).all(|pair| pair[1] == pair[0] + 1), "{seqs:?}");

    drop(events);
    release.send(()).unwrap();
    until("the run's end", || (rig.query("sessions list")[0]["status"] == "completed").then_some(()));
}

#[test]
fn a_client_that_stops_reading_is_let_go_and_one_that_reads_is_not() {
    let rig = Rig::connected();
    rig.run("Begin.", "").exits(0);
    let session = rig.query("sessions list")[0]["id"].take();
    let server = rig.serve(0);
    let [mut stalled, reading] = [(); 2].map(|()| send(&server, "GET /api/events", &[&bearer(&server)], ""));
    stalled.read_exact(&mut [0]).unwrap();
    let mut lines = BufReader::new(reading).lines().map(Result::unwrap);
    lines.find(|line| line == "data: []").unwrap();
    // Each event holds the whole queue, so these come to 30 MB: more than the backlog and the system's buffers.
    for number in 1..=16 {
        let message = json!({ "text": format!("<{number}>{}", "-".repeat(200_000)), "attachments": [] });
        let queued = json!({ "session": session, "message": message, "now": false }).to_string();
        assert_eq!(ask(&server, "POST /api/queue.add", &[&bearer(&server)], &queued).status, 200);
        lines.find(|line| line.contains(&format!("<{number}>"))).unwrap();
    }

    let mut backlog = String::new();
    stalled.read_to_string(&mut backlog).unwrap();
    assert!(backlog.contains("<1>") && !backlog.contains("<16>"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_runs_so_that_they_resume_though_a_client_is_listening() {
    let rig = Rig::connected();
    rig.model.script([Step::text("Never finished.").stalled_after(10)]);
    let mut server = rig.serve(0);
    let _listening = send(&server, "GET /api/events", &[&bearer(&server)], "");
    start_run(&rig, &server);
    rig.model.wait_for_requests(1);
    server.program.signal("INT");
    server.program.exits(0);

    assert_eq!(rig.query("sessions list")[0]["status"], "stopped");
    rig.resume("").exits(0).event("run.completed");
}

#[cfg(unix)]
#[test]
fn the_address_that_opens_a_browser_works_once_since_other_users_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let rig = Rig::connected();
    rig.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n");
    let bin = rig.workspace.join("bin");
    std::fs::set_permissions(bin.join("xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let program = rig.tiller("serve --port 0").env("DISPLAY", "unused").env("PATH", bin).start();
    let opened =
        until("a browser", || rig.has("opened").then(|| rig.read("opened")).filter(|text| text.ends_with('\n')));

    let server = Served::at(opened.trim(), program);
    assert_eq!(ask(&server, LIST, &[&bearer(&server)], "").status, 401);
    let signs_in = || ask(&server, &format!("GET /?token={}", server.token), &[], "").header("set-cookie").is_some();
    assert_eq!([signs_in(), signs_in()], [true, false]);
}
