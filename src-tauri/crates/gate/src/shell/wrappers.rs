//! Commands that run other commands.

use super::{Call, Dialect, Form, Word, among, lexer::is_assignment};

/// Each with its options that take a value, and the number of operands before the command.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("env", "-u -C --unset --chdir", 0),
    ("sudo doas pkexec", "-u -g -C -D -h -p -R -r -t -T -U --user --group --chdir --host --prompt", 0),
    ("xargs parallel", "-a -d -E -I -j -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", 0),
    ("timeout", "-k -s --kill-after --signal", 1),
    ("nice ionice", "-n -c --adjustment --class --classdata", 0),
    ("time", "-f -o --format --output", 0),
    ("stdbuf", "-i -o -e", 0),
    ("exec", "-a", 0),
    ("strace ltrace", "-e -o -p -s -u", 0),
    ("watch", "-n --interval", 0),
    ("flock", "-w -E --timeout", 1),
    ("chroot chrt taskset", "", 1),
    ("nohup command builtin setsid coproc busybox unbuffer unshare fakeroot xvfb-run wsl call start-process", "", 0),
];
/// Package managers that run a program from the project's environment. A rule for one covers what it runs.
const RUNNERS: &[(&str, &str)] = &[
    ("npx bunx uvx pnpx", ""),
    ("uv poetry pipenv pdm hatch conda pipx", "run"),
    ("npm pnpm yarn bundle", "exec dlx x"),
];
const SHELLS: &str = "sh bash dash zsh ksh ash fish su";
/// bash evaluates a subscript in a variable's name, and runs any substitution in it.
const NAME_TAKERS: &str = "read let mapfile readarray getopts declare typeset local export readonly unset";

pub(super) enum Inner {
    /// `start` is the wrapper's word at which the command begins.
    Words {
        start: usize,
        words: Vec<Word>,
        presumed: bool,
    },
    Text {
        start: usize,
        text: String,
        dialect: Dialect,
    },
    /// A shell that runs its standard input.
    Input(Dialect),
    /// It may run more than can be seen.
    Unknown,
}

pub(crate) fn is_wrapper(program: &str) -> bool {
    WRAPPERS.iter().any(|(names, ..)| among(names, program))
}

/// How many words belong to the runner, if this is one.
pub(crate) fn runner_words(program: &str, words: &[Word]) -> Option<usize> {
    let (_, verbs) = RUNNERS.iter().find(|(names, _)| among(names, program))?;
    if verbs.is_empty() { Some(1) } else { among(verbs, &words.get(1)?.text).then_some(2) }
}

pub(super) fn inner_commands(call: &Call) -> Vec<Inner> {
    let (program, words) = (call.program(), &call.words[..]);
    let after = |test: &dyn Fn(&str) -> bool| words.iter().skip(1).position(|word| test(&word.text)).map(|at| at + 2);
    let option = |options: &str| after(&|word| among(options, &word.to_lowercase()));
    match &*program {
        // As in `$SUDO make`.
        "" if words[0].form == Form::Computed => Vec::from_iter(command(words, 1, true)),
        "command" if after(&|word| among("-v -V", word)) == Some(2) => Vec::new(),
        "env" if let Some(start) = after(&|word| among("-S --split-string", word)) => {
            text(words, start..words.len(), call.dialect)
        }
        "flock" | "script" if let Some(start) = after(&|word| word == "-c") => {
            text(words, start..start + 1, call.dialect)
        }
        shell if among(SHELLS, shell) => {
            let runs_text = |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
            let script = first_operand(words, 1, "-o +o -O -euo -eo -euxo --rcfile --init-file");
            match after(&runs_text) {
                Some(start) if start <= script || shell == "su" => {
                    let start = first_operand(words, start, "-o");
                    text(words, start..start + 1, Dialect::Posix)
                }
                _ if script >= words.len() || call.has("-s") => vec![Inner::Input(Dialect::Posix)],
                _ => Vec::new(),
            }
        }
        "pwsh" | "powershell" => match option("-c -command") {
            Some(start) => text(words, start..words.len(), Dialect::PowerShell),
            None if option("-f -file").is_some() => Vec::new(),
            None => obscured(text(words, first_operand(words, 1, "")..words.len(), Dialect::PowerShell)),
        },
        "cmd" => text(words, option("/c /k").unwrap_or(words.len())..words.len(), Dialect::Cmd),
        "eval" | "invoke-expression" => obscured(text(words, first_operand(words, 1, "")..words.len(), call.dialect)),
        "trap" => obscured(text(words, 1..2, call.dialect)),
        "alias" => {
            let values = call.operands().filter_map(|word| word.text.split_once('='));
            obscured(
                values.map(|(_, value)| Inner::Text { start: 1, text: value.into(), dialect: call.dialect }).collect(),
            )
        }
        "find" | "fd" => found_commands(call),
        "printf" | "test" | "[" | "wait" if call.has_letter('v') || call.has_letter('p') || is_computed(words) => {
            vec![Inner::Unknown]
        }
        name if among(NAME_TAKERS, name) => vec![Inner::Unknown],
        _ if let Some(own) = runner_words(&program, words) => {
            Vec::from_iter(command(words, first_operand(words, own, "--with --package -p -n"), true))
        }
        _ => wrapped(call, &program),
    }
}

fn wrapped(call: &Call, program: &str) -> Vec<Inner> {
    let Some((_, valued, operands)) = WRAPPERS.iter().find(|(names, ..)| among(names, program)) else {
        return Vec::new();
    };
    let words = &call.words[..];
    let mut start = first_operand(words, 1, valued) + operands;
    while words.get(start).is_some_and(|word| is_assignment(&word.text) || among("! --", &word.text)) {
        start += 1;
    }
    let own = &words[1..start.min(words.len())];
    let mut inner = match program {
        "watch" => text(words, start..words.len(), call.dialect),
        _ => Vec::from_iter(command(words, start, false)),
    };
    if let ("xargs" | "parallel", [Inner::Words { words, .. }]) = (program, &mut inner[..]) {
        words.push(Word { text: String::new(), form: Form::Computed, span: call.span.clone() });
    }
    // Options can set variables, change folder, write a file or fill in the command's name.
    let harmless = |word: &Word| {
        word.form == Form::Literal
            && !is_assignment(&word.text)
            && (!word.is_option() || among("-0 -r -n -k", &word.text))
    };
    if own.iter().all(harmless) && program != "parallel" { inner } else { obscured(inner) }
}

/// The commands of `-exec` and its like.
fn found_commands(call: &Call) -> Vec<Inner> {
    let (words, mut inner, mut at) = (&call.words, Vec::new(), 1);
    while at < words.len() {
        at += 1;
        if among("-exec -execdir -ok -okdir -x -X --exec --exec-batch", &words[at - 1].text) {
            let ends = |end: &usize| words[*end].text == ";" || words[*end].text == "+" && words[end - 1].text == "{}";
            let end = (at..words.len()).find(ends).unwrap_or(words.len());
            let form = |word: &Word| if word.text.contains("{}") { Form::Computed } else { word.form };
            let words: Vec<_> = words[at..end].iter().map(|word| Word { form: form(word), ..word.clone() }).collect();
            inner.extend((at < end).then_some(Inner::Words { start: at, words, presumed: false }));
            at = end;
        }
    }
    if is_computed(words) { obscured(inner) } else { inner }
}

/// The index of the first word from `start` on that is neither an option nor the value of one in `valued`.
pub(super) fn first_operand(words: &[Word], mut start: usize, valued: &str) -> usize {
    while let Some(word) = words.get(start).filter(|word| word.text.starts_with('-') || among(valued, &word.text)) {
        start += 1 + usize::from(among(valued, &word.text));
    }
    start
}

fn command(words: &[Word], start: usize, presumed: bool) -> Option<Inner> {
    let words = words.get(start..).filter(|words| !words.is_empty())?;
    Some(Inner::Words { start, words: words.into(), presumed })
}

fn text(words: &[Word], range: std::ops::Range<usize>, dialect: Dialect) -> Vec<Inner> {
    // Any of the words can begin another command, so a rule names the text only by naming its last word.
    let start = range.end.saturating_sub(1);
    let Some(words) = words.get(range).filter(|words| !words.is_empty()) else { return vec![Inner::Input(dialect)] };
    let text = words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    let inner = vec![Inner::Text { start, text, dialect }];
    if words.iter().all(|word| word.form == Form::Literal) { inner } else { obscured(inner) }
}

fn obscured(mut inner: Vec<Inner>) -> Vec<Inner> {
    inner.push(Inner::Unknown);
    inner
}

fn is_computed(words: &[Word]) -> bool {
    words.iter().any(|word| word.form == Form::Computed)
}
