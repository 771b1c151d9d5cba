//! Commands run through the real bubblewrap, for a scratch user.

mod explanations;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod git;
#[cfg(target_os = "linux")]
mod home;
#[cfg(target_os = "linux")]
mod session;
#[cfg(target_os = "linux")]
mod user;

#[cfg(windows)]
#[tokio::test]
async fn windows_has_no_sandbox_and_starts_nothing() {
    let env = process::Environment::inherited();
    assert_eq!(tiller_sandbox::check(&env).await.unwrap_err().code, protocol::ErrorCode::SandboxUnavailable);
    let sandbox = tiller_sandbox::Sandbox::new(".".into(), ".".into());
    assert!(sandbox.shell("echo", &env, &Default::default()).await.is_err());
}
