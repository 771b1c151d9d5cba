//! Measures what the sandbox adds to a command in the current folder: `overhead TILLER_HOME`.

use std::time::{Duration, Instant};

use process::{Environment, Launch};
use tiller_sandbox::{Grant, Sandbox, check};

const ROUNDS: usize = 200;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = std::env::args_os().nth(1).ok_or("Name a scratch folder to use as Tiller's home.")?;
    let (root, env, grant) = (std::env::current_dir()?, Environment::inherited(), Grant::default());
    let began = Instant::now();
    check(&env).await?;
    println!("check: {:.1?}", began.elapsed());

    let sandbox = Sandbox::new(root.clone(), std::path::absolute(home)?);
    let (mut bare, mut confined): (Vec<Duration>, Vec<Duration>) = Default::default();
    for _ in 0..ROUNDS {
        let began = Instant::now();
        Launch::shell("true", &root, &env).spawn()?.wait().await;
        bare.push(began.elapsed());

        let began = Instant::now();
        let before = sandbox.protected_paths(&grant);
        let exit = sandbox.shell("true", &env, &grant).await?.spawn()?.wait().await;
        assert!(before.created().is_empty() && exit == protocol::Exit::Code { code: 0 });
        confined.push(began.elapsed());
    }
    sandbox.close().await;
    println!("first command: {:.1?}", confined[0]);
    bare.sort();
    confined.sort();
    println!("median: {:.1?} bare, {:.1?} in the sandbox", bare[ROUNDS / 2], confined[ROUNDS / 2]);
    Ok(())
}
