//! The words of `shell` rules.
//!
//! An allow rule matches a command's leading words exactly. A deny rule is lenient, so that respelling a command does
//! not get past it: the program may have a folder, `.exe` or an alias, options may stand between its words, and its own
//! options may come anywhere, apart or bundled.

use crate::shell::{Call, Dialect, Form, Word, plain_words};

#[derive(Clone, Debug)]
pub(super) struct Prefix {
    /// Empty for every command.
    pub text: String,
    posix: Option<Vec<String>>,
    windows: Option<Vec<String>>,
}

impl Prefix {
    pub(super) fn read(text: &str) -> Result<Self, String> {
        // Other tools end a prefix with a star.
        let text = text.strip_suffix(":*").or(text.strip_suffix(" *")).unwrap_or(if text == "*" { "" } else { text });
        let text = match text.contains(['\'', '"', '\\']) {
            true => text.trim().to_owned(),
            false => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let (posix, windows) = (plain_words(&text, Dialect::Posix), plain_words(&text, Dialect::PowerShell));
        if (if cfg!(windows) { &windows } else { &posix }).is_none() {
            return Err("it needs the leading words of one command, with no operator, variable or wildcard".into());
        }
        Ok(Self { text, posix, windows })
    }

    fn words(&self, call: &Call) -> Option<&[String]> {
        if call.dialect == Dialect::Posix { &self.posix } else { &self.windows }.as_deref()
    }

    /// How many of the call's words the rule names, if it allows the call.
    pub(super) fn allows(&self, call: &Call) -> Option<usize> {
        let words = self.words(call)?;
        let same = |(index, (wanted, given)): (usize, (&String, &Word))| {
            let folds = index == 0 && call.dialect != Dialect::Posix;
            given.form != Form::Computed && (given.text == *wanted || folds && given.text.eq_ignore_ascii_case(wanted))
        };
        (words.len() <= call.words.len() && words.iter().zip(&call.words).enumerate().all(same)).then_some(words.len())
    }

    pub(super) fn names_program(&self, call: &Call) -> bool {
        let program = self.words(call).and_then(<[String]>::first);
        program.is_some_and(|program| call.dialect.program(program) == call.program())
    }

    pub(super) fn denies(&self, call: &Call) -> bool {
        let Some([_, wanted @ ..]) = self.words(call).filter(|_| self.names_program(call)) else { return false };
        let fold = |text: &str| if call.dialect == Dialect::Posix { text.to_owned() } else { text.to_lowercase() };
        let given: Vec<_> = call.arguments().iter().map(|word| fold(&word.text)).collect();
        let (options, operands): (Vec<_>, Vec<_>) =
            wanted.iter().map(|word| fold(word)).partition(|word| is_option(word));
        let mut operands = operands.iter().peekable();
        let mut after_option = false;
        for word in &given {
            let Some(wanted) = operands.peek() else { break };
            if word == *wanted {
                operands.next();
            } else if !is_option(word) && !after_option && !word.starts_with('+') {
                return false;
            }
            after_option = is_option(word) && !word.contains('=');
        }
        let has = |option: &String| {
            given.iter().any(|word| word.split('=').next() == Some(option) || word == option)
                || call.dialect == Dialect::Posix
                    && !option.starts_with("--")
                    && option.chars().skip(1).all(|letter| call.has_letter(letter))
        };
        operands.peek().is_none() && options.iter().all(has)
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}
