//! Which shell runs commands, and how a command reaches it unchanged.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::Environment;
use crate::launch::Invocation;

const MAX_COMMAND: usize = 1_000_000;
/// Linux takes 128 KiB in one argument.
const ARGUMENT_BYTES: usize = 120_000;
/// Windows takes 32,767 characters in one variable.
const VARIABLE_BYTES: usize = 30_000;
/// cmd takes 8,191 characters in a line.
const CMD_CHARACTERS: usize = 8_000;

/// The command arrives in variables, which no layer of quoting touches and which hold more than a command line.
/// It is parsed alone first, so that a syntax error is its own. Then it runs with a line added that keeps its status:
/// PowerShell would turn every failure into 1, and 5.1 takes redirected standard error for a failure.
/// `SetShouldExit` lets a table that is still being laid out reach the output, where `exit` would drop it.
const POWERSHELL_SCRIPT: &str = "$ProgressPreference = 'SilentlyContinue'; \
    try { $OutputEncoding = [Text.UTF8Encoding]::new($false); \
        [Console]::OutputEncoding = $OutputEncoding; [Console]::InputEncoding = $OutputEncoding } catch {}; \
    $tillerCommand = (Get-Item Env:TILLER_COMMAND_* | Sort-Object Name).Value -join ''; \
    Remove-Item Env:TILLER_COMMAND_*; $tillerStatus = 0; \
    try { [void][scriptblock]::Create($tillerCommand) } catch { $_.Exception.GetBaseException().Message; exit 1 }; \
    . ([scriptblock]::Create($tillerCommand + [Environment]::NewLine * 2 + { \
        if (-not $?) { $tillerStatus = if ($LASTEXITCODE) { $LASTEXITCODE } \
        elseif ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { 0 } else { 1 } } })); \
    $Host.SetShouldExit($tillerStatus)";

#[derive(Clone, Copy)]
enum Dialect {
    Posix,
    PowerShell,
    Cmd,
}

struct Shell {
    name: &'static str,
    program: PathBuf,
    dialect: Dialect,
}

static SHELL: LazyLock<Shell> = LazyLock::new(|| {
    let choices: &[_] = if cfg!(windows) {
        &[
            ("PowerShell 7", "pwsh.exe", Dialect::PowerShell),
            ("Windows PowerShell 5.1", "powershell.exe", Dialect::PowerShell),
        ]
    } else {
        &[("bash", "bash", Dialect::Posix), ("bash", "/bin/bash", Dialect::Posix)]
    };
    let env = Environment::inherited();
    let found = choices.iter().find_map(|&(name, program, dialect)| {
        let program = env.find(program.as_ref(), Path::new("/")).ok()?;
        (!is_wine_stub(&program)).then_some(Shell { name, program, dialect })
    });
    found.unwrap_or_else(|| match cfg!(windows) {
        true => Shell { name: "cmd", program: "cmd.exe".into(), dialect: Dialect::Cmd },
        false => Shell { name: "sh", program: "/bin/sh".into(), dialect: Dialect::Posix },
    })
});

/// Wine ships a `powershell.exe` that succeeds without running anything. A real one has its modules beside it.
fn is_wine_stub(program: &Path) -> bool {
    program.ends_with("powershell.exe") && !program.with_file_name("Modules").exists()
}

/// The shell that runs commands, as the model is told.
pub fn shell_name() -> &'static str {
    SHELL.name
}

pub(crate) fn invocation(command: &str, env: Environment) -> io::Result<Invocation> {
    SHELL.invocation(command, env)
}

impl Shell {
    fn invocation(&self, command: &str, mut env: Environment) -> io::Result<Invocation> {
        let refuse = |reason: &str| Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        if command.contains('\0') {
            return refuse("A command cannot hold a NUL character. Write it as an escape, such as printf '\\0'.");
        }
        if command.len() > MAX_COMMAND {
            return refuse("The command is over 1 MB. Write its data or script to a file, and run that.");
        }
        let arguments = match self.dialect {
            Dialect::Posix if command.len() <= ARGUMENT_BYTES => vec!["-c".into(), "--".into(), command.into()],
            Dialect::Posix => {
                let pieces: Vec<_> = pieces(command, ARGUMENT_BYTES).map(Into::into).collect();
                let joined: String = (1..=pieces.len()).map(|number| format!("${{{number}}}")).collect();
                [vec!["-c".into(), format!("eval \"set --; {joined}\"").into(), self.name.into()], pieces].concat()
            }
            Dialect::PowerShell => {
                for (number, piece) in pieces(command, VARIABLE_BYTES).enumerate() {
                    env = env.with(format!("TILLER_COMMAND_{number:02}"), piece);
                }
                ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command", POWERSHELL_SCRIPT].map(Into::into).into()
            }
            Dialect::Cmd if command.trim().contains('\n') || command.chars().count() > CMD_CHARACTERS => {
                return refuse("cmd runs one line of up to 8,000 characters. Join lines with &, or run a .cmd file.");
            }
            Dialect::Cmd => vec![format!("/d /s /c \"chcp 65001 >nul & {}\"", command.trim()).into()],
        };
        let quoted = matches!(self.dialect, Dialect::Cmd);
        Ok(Invocation { program: self.program.clone(), arguments, quoted, env })
    }
}

fn pieces(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(bytes));
        (!piece.is_empty()).then_some(piece)
    })
}
