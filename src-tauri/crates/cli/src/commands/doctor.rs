//! `tiller doctor`: what keeps Tiller from working here, and the next step for each.

use std::process::ExitCode;

use protocol::{Error, ListSessions, Nothing};
use serde::Serialize;

use super::Invocation;
use crate::EXIT_FAILED;
use crate::print::{self, BAD, FAINT, GOOD, PLAIN, Styled};

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    faults: Vec<Error>,
}

pub(crate) async fn execute(cli: &Invocation) -> ExitCode {
    let host = &cli.host;
    let settings = host.list_setting_problems(Nothing {}).await.unwrap_or_else(|error| vec![error]);
    let store = host.list_sessions(ListSessions { limit: Some(1), ..ListSessions::default() }).await.err();
    let sandbox = host.check_sandbox(Nothing {}).await.map_or_else(Some, |status| status.unavailable);
    let findings = [
        Finding { check: "settings", faults: settings },
        Finding { check: "store", faults: Vec::from_iter(store) },
        Finding { check: "sandbox", faults: Vec::from_iter(sandbox) },
    ];

    if cli.json {
        print::json(&findings);
    } else {
        let mut out = Styled::default();
        for Finding { check, faults } in &findings {
            let (style, mark) = if faults.is_empty() { (GOOD, "✓ ") } else { (BAD, "✗ ") };
            out.add(style, mark).line(PLAIN, check);
            for fault in faults {
                out.line(PLAIN, format!("    {}", fault.message)).line(FAINT, format!("    {}", fault.hint));
            }
        }
        out.to_stdout();
    }
    ExitCode::from(if findings.iter().all(|finding| finding.faults.is_empty()) { 0 } else { EXIT_FAILED })
}
