//! The commands of a line, however deep in it they stand.

use std::ops::Range;

use super::{
    Dialect, Form, Word, grammar,
    lexer::Lexer,
    wrappers::{Inner, inner_commands},
};

/// Of brackets, substitutions and wrappers within one another.
pub(super) const MAX_DEPTH: usize = 32;
/// In all, counting text that is read again because a command runs it.
const MAX_BYTES: usize = 4_000_000;
const MAX_CALLS: usize = 20_000;

/// One program with its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// Never empty.
    pub words: Vec<Word>,
    pub dialect: Dialect,
    /// In bytes of the line.
    pub span: Range<usize>,
    /// It reads the output of the call before it.
    pub piped: bool,
    /// It stands in brackets or in another command, so its `cd` may not last.
    pub nested: bool,
    /// The call that runs this one, and at which of its words this one starts.
    pub wrapper: Option<(usize, usize)>,
    /// It may be only an argument. Deny rules see it, and allow rules need not cover it.
    pub presumed: bool,
}

impl Call {
    pub(crate) fn program(&self) -> String {
        self.dialect.program(&self.words[0].text)
    }

    pub(crate) fn arguments(&self) -> &[Word] {
        &self.words[1..]
    }

    pub(crate) fn has(&self, argument: &str) -> bool {
        self.arguments().iter().any(|word| word.text == argument)
    }

    /// Whether a one-letter option is given, alone or bundled.
    pub(crate) fn has_letter(&self, letter: char) -> bool {
        self.arguments()
            .iter()
            .any(|word| word.is_option() && !word.text.starts_with("--") && word.text.contains(letter))
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &Word> {
        let end = self.arguments().iter().position(|word| word.text == "--").unwrap_or(self.arguments().len());
        let (mixed, rest) = self.arguments().split_at(end);
        mixed.iter().filter(|word| !word.is_option()).chain(rest.iter().skip(1))
    }
}

#[derive(Debug)]
pub(super) struct Redirect {
    pub file: Word,
    pub dialect: Dialect,
    pub writes: bool,
    /// How many calls come before it.
    pub position: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// In the order that they run, each wrapper before what it wraps.
    pub calls: Vec<Call>,
    /// Those to or from a file.
    pub(super) redirects: Vec<Redirect>,
    /// Here-documents and here-strings.
    pub(super) inputs: Vec<String>,
    /// Something in it is not understood.
    pub(super) obscure: bool,
    /// A limit was reached, so commands may be missing.
    pub abandoned: bool,
    bytes_read: usize,
}

impl Script {
    pub(super) fn read(text: &str, dialect: Dialect) -> Self {
        let mut script = Self::default();
        script.add_text(text, dialect, None, 0);
        script
    }

    /// Whether allow rules can cover it.
    pub(crate) fn is_plain(&self) -> bool {
        !self.obscure && !self.abandoned && self.redirects.is_empty() && !self.calls.is_empty()
    }

    pub(crate) fn has_computed_words(&self) -> bool {
        self.judged_calls().any(|(_, call)| call.words.iter().any(|word| word.form == Form::Computed))
    }

    pub(crate) fn judged_calls(&self) -> impl Iterator<Item = (usize, &Call)> {
        self.calls.iter().enumerate().filter(|(_, call)| !call.presumed)
    }

    fn afford(&mut self, bytes: usize, depth: usize) -> bool {
        self.bytes_read += bytes;
        self.abandoned |= depth > MAX_DEPTH || self.bytes_read > MAX_BYTES || self.calls.len() > MAX_CALLS;
        !self.abandoned
    }

    /// `runner` is the call that runs this text, and which of its words holds it.
    fn add_text(&mut self, text: &str, dialect: Dialect, runner: Option<(usize, usize)>, depth: usize) {
        if !self.afford(text.len(), depth) {
            return;
        }
        let mut found = Lexer::read(text, 0..text.len(), dialect);
        let mut starts: Vec<_> = found.calls.iter().map(|call| call.span.start).collect();
        starts.sort_unstable();
        let parsed = grammar::parse(text, dialect);
        found.obscure |= !parsed.simple || !parsed.commands.iter().map(|span| &span.start).eq(&starts);
        for span in parsed.commands.into_iter().filter(|span| starts.binary_search(&span.start).is_err()) {
            if self.afford(span.len(), depth) {
                found.calls.extend(Lexer::read(text, span, dialect).calls.pop());
            }
        }
        self.obscure |= found.obscure;
        self.abandoned |= found.abandoned;
        self.inputs.append(&mut found.inputs);

        let outer = runner.map(|(index, _)| (self.calls[index].span.clone(), self.calls[index].presumed));
        let mut positions = Vec::new();
        for mut call in found.calls {
            positions.push(self.calls.len());
            if let Some((span, presumed)) = &outer {
                call.words.iter_mut().for_each(|word| word.span = span.clone());
                call = Call { span: span.clone(), nested: true, presumed: *presumed, wrapper: runner, ..call };
            }
            self.add_call(call, depth);
        }
        for mut redirect in found.redirects {
            redirect.position = positions.get(redirect.position).copied().unwrap_or(self.calls.len());
            redirect.file.span = outer.as_ref().map_or(redirect.file.span, |(span, _)| span.clone());
            self.redirects.push(redirect);
        }
    }

    fn add_call(&mut self, call: Call, depth: usize) {
        if !self.afford(call.words.len(), depth) {
            return;
        }
        let index = self.calls.len();
        let inner = inner_commands(&call);
        self.obscure |= !call.presumed && call.words[0].form != Form::Literal;
        self.calls.push(call);
        for inner in inner {
            let outer = &self.calls[index];
            match inner {
                Inner::Words { start, words, presumed } => {
                    let (wrapper, presumed) = (Some((index, start)), presumed || outer.presumed);
                    let span = words[0].span.start..outer.span.end;
                    self.add_call(Call { words, span, wrapper, presumed, nested: true, ..*outer }, depth + 1);
                }
                Inner::Text { start, text, dialect } => self.add_text(&text, dialect, Some((index, start)), depth + 1),
                Inner::Input(dialect) => {
                    let source = self.calls[..index].last().filter(|_| outer.piped);
                    let printed =
                        source.map_or(Vec::new(), |source| source.operands().map(|word| &*word.text).collect());
                    let mut texts = vec![printed.join(" ").replace("\\n", "\n")];
                    texts.append(&mut self.inputs);
                    for text in texts {
                        self.add_text(&text, dialect, Some((index, usize::MAX)), depth + 1);
                    }
                    self.obscure = true;
                }
                Inner::Unknown => self.obscure = true,
            }
        }
    }
}

/// The words of `text`, if it is one command of literal words, or nothing at all.
pub(crate) fn plain_words(text: &str, dialect: Dialect) -> Option<Vec<String>> {
    let found = Lexer::read(text, 0..text.len(), dialect);
    match &found.calls[..] {
        [] if text.is_empty() => Some(Vec::new()),
        [call] if call.span == (0..text.len()) && !found.obscure && found.redirects.is_empty() => {
            call.words.iter().map(|word| (word.form == Form::Literal).then(|| word.text.clone())).collect()
        }
        _ => None,
    }
}
