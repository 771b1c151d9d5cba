//! Which access a failure's words lead the model to ask for.

use tiller_sandbox::{Grant, explain_failure};

#[test]
fn a_failure_names_the_access_that_would_help() {
    for (output, access) in [
        ("curl: (6) Could not resolve host: example.invalid", "\"network\""),
        ("npm error code EAI_AGAIN", "\"network\""),
        ("fatal: Unable to create '/p/.git/index.lock': Read-only file system", "\"git\""),
        ("error: could not lock config file .git/config: Read-only file system", "\"full\""),
        ("git@example.invalid: Permission denied (publickey).", "\"full\""),
    ] {
        assert!(explain_failure(output, &Grant::default()).unwrap().contains(access), "{output}");
    }
}

#[test]
fn an_ordinary_failure_is_not_blamed_on_the_sandbox() {
    for output in ["assertion failed: 1 == 2", "/usr/bin/cat: notes.txt: No such file or directory", ""] {
        assert_eq!(explain_failure(output, &Grant::default()), None, "{output}");
    }
    assert_eq!(explain_failure("Could not resolve host", &Grant { network: true, ..Grant::default() }), None);
}
