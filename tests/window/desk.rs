//! One test's own desktop: a display, a session bus, a keychain and a tray. Its processes end when it is dropped.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use process::{Child, Environment, Launch};
use protocol::Exit;
use tempfile::TempDir;
use tiller_tests::program;
use zbus::Connection;
use zbus::zvariant::OwnedObjectPath;

use crate::tray::Tray;
use crate::wait::until;

/// The bus starts the keychain's password dialog on demand and nothing else that this machine happens to have.
const PROMPTER: &str = "/usr/share/dbus-1/services/org.gnome.keyring.SystemPrompter.service";
const BUS_CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <servicedir>services</servicedir>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;
const KEYCHAIN: &str = "org.freedesktop.secrets";

pub(crate) struct Desk {
    pub tray: Tray,
    pub env: Environment,
    bus: Connection,
    processes: RefCell<Vec<Child>>,
    /// The user's home, which holds Tiller's and the workspaces. Fields drop in order, so it outlasts the processes.
    folder: TempDir,
}

impl Desk {
    pub(crate) async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (home, runtime) = (folder.path(), folder.path().join(".run"));
        fs::create_dir_all(runtime.join("services")).unwrap();
        fs::set_permissions(&runtime, fs::Permissions::from_mode(0o700)).unwrap();
        fs::copy(PROMPTER, runtime.join("services").join(Path::new(PROMPTER).file_name().unwrap())).unwrap();
        fs::write(runtime.join("bus.conf"), BUS_CONFIG).unwrap();

        let foreign = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| name != "PATH");
        let env = Environment::inherited()
            .without(&foreign.collect::<Vec<_>>(), &[])
            .with("HOME", home)
            .with("XDG_RUNTIME_DIR", &runtime)
            .with("GSETTINGS_BACKEND", "memory")
            .with("LANG", "C.UTF-8")
            .with("NO_AT_BRIDGE", "1");

        let screen = ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"];
        let display = Launch::program("Xvfb", screen, home, &env).spawn().unwrap();
        let number = line_from(&display, |line| line.parse::<u32>().is_ok()).await;
        let env = env.with("DISPLAY", format!(":{number}"));

        let arguments = ["--nofork", "--print-address", "--config-file=bus.conf"];
        let bus_daemon = Launch::program("dbus-daemon", arguments, &runtime, &env).spawn().unwrap();
        let address = line_from(&bus_daemon, |line| line.starts_with("unix:")).await;
        let bus = zbus::connection::Builder::address(address.as_str()).unwrap().build().await.unwrap();
        let env = env.with("DBUS_SESSION_BUS_ADDRESS", address);

        let arguments = ["--foreground", "--unlock", "--components=secrets"];
        let keychain =
            Launch::program("gnome-keyring-daemon", arguments, home, &env).stdin("password").spawn().unwrap();
        let processes = RefCell::new(vec![display, bus_daemon, keychain]);
        let desk = Self { tray: Tray::serve(&bus).await, env, bus, processes, folder };
        until(async || desk.keychain_path().await.map_err(|error| format!("There is no keychain: {error}"))).await;
        desk
    }

    pub(crate) fn home(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a program in the home folder, and gives its output. It must succeed.
    pub(crate) async fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> String {
        let launch = Launch::program(program, arguments, self.home(), &self.env).timeout(Duration::from_secs(90));
        let done = launch.capture(1 << 20).await.unwrap();
        assert_eq!(done.exit, Exit::Code { code: 0 }, "{arguments:?}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    }

    pub(crate) async fn tiller(&self, arguments: &[&str]) -> String {
        self.run(program("tiller"), arguments).await
    }

    /// `tiller sessions`, in `shop`.
    pub(crate) async fn sessions(&self, arguments: &[&str]) -> String {
        self.tiller(&[&["sessions"], arguments, &["--workspace", "shop"]].concat()).await
    }

    /// Its process id is left in `tiller.pid`.
    pub(crate) fn start_tiller(&self, arguments: &[&str]) -> Child {
        let tiller = program("tiller");
        let shell = ["-c", r#"echo $$ > tiller.pid; exec "$0" "$@""#, tiller.to_str().unwrap()];
        Launch::program("sh", shell.iter().chain(arguments), self.home(), &self.env).spawn().unwrap()
    }

    /// `tiller PATH`, in a terminal that stays open, since a process tree's end would take the detached app with it.
    pub(crate) async fn launch(&self, path: &str) {
        let tiller = program("tiller");
        let script = r#""$0" "$1" && echo returned && sleep infinity"#;
        let arguments = ["-c".as_ref(), script.as_ref(), tiller.as_os_str(), path.as_ref()];
        let terminal = Launch::program("sh", arguments, self.home(), &self.env).spawn().unwrap();
        line_from(&terminal, |line| line == "returned").await;
        self.processes.borrow_mut().push(terminal);
    }

    /// Saves the model as the default profile, untested.
    pub(crate) async fn add_model(&self, address: &str) {
        let add = "models add scripted --protocol anthropic_messages --model scripted --no-key --no-verify --base-url";
        self.tiller(&add.split(' ').chain([address]).collect::<Vec<_>>()).await;
    }

    /// Makes a folder in the home folder.
    pub(crate) fn folder(&self, name: &str) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(&path).unwrap();
        path
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        fs::write(self.home().join(path), text).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.home().join(path)).ok()
    }

    pub(crate) async fn lock_keychain(&self) {
        let keychains = (vec![self.keychain_path().await.unwrap()],);
        self.ask_keychain("Lock", &keychains).await.unwrap();
    }

    async fn keychain_path(&self) -> zbus::Result<OwnedObjectPath> {
        let path: OwnedObjectPath = self.ask_keychain("ReadAlias", &("default",)).await?.body().deserialize()?;
        if path.as_str() == "/" { Err(zbus::Error::Failure("it has no default collection".into())) } else { Ok(path) }
    }

    async fn ask_keychain(
        &self,
        method: &str,
        arguments: &(impl zbus::export::serde::Serialize + zbus::zvariant::DynamicType),
    ) -> zbus::Result<zbus::Message> {
        let service = Some("org.freedesktop.Secret.Service");
        self.bus.call_method(Some(KEYCHAIN), "/org/freedesktop/secrets", service, method, arguments).await
    }
}

/// Waits for a running program to print such a line.
pub(crate) async fn line_from(program: &Child, wanted: fn(&str) -> bool) -> String {
    until(async || {
        let said = program.tail(10_000);
        let line = said.lines().find(|line| wanted(line)).map(str::to_owned);
        line.ok_or_else(|| format!("A program did not say what was awaited ({:?}): {said}", program.exit()))
    })
    .await
}
