//! Splits any text into commands and redirects, and notes whatever it cannot be sure of.

use std::ops::Range;

use super::{
    Call, Dialect, Form, Script, Word, among,
    script::{MAX_DEPTH, Redirect},
};

const KEYWORDS: &str = "if then elif else fi while until do done esac ! { }";

struct Heredoc {
    end: String,
    quoted: bool,
    indented: bool,
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
    pub dialect: Dialect,
    pub found: Script,
    depth: usize,
    /// Their bodies start at the next line.
    heredocs: Vec<Heredoc>,
}

/// The command being read.
#[derive(Default)]
struct Draft {
    words: Vec<Word>,
    piped: bool,
    redirected: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn read(text: &'a str, span: Range<usize>, dialect: Dialect) -> Script {
        let text = &text[..text.floor_char_boundary(span.end)];
        let at = text.floor_char_boundary(span.start);
        let mut lexer = Self { text, at, dialect, found: Script::default(), depth: 0, heredocs: Vec::new() };
        // PowerShell takes typographic quotes and dashes for plain ones.
        let is_odd = |c: char| match c {
            '\n' | '\t' | ' ' => false,
            '\u{2013}'..='\u{201e}' => dialect != Dialect::Posix,
            _ => c.is_control() || c.is_whitespace() || c == '\u{feff}',
        };
        let line_end = if dialect == Dialect::Posix { "\n" } else { "\r\n" };
        lexer.found.obscure = lexer.rest().split(line_end).any(|line| line.contains(is_odd));
        lexer.commands(None);
        lexer.found.obscure |= !lexer.heredocs.is_empty();
        lexer.found
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn take(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub(super) fn skip(&mut self, start: &str) -> bool {
        let found = self.rest().starts_with(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    /// The text before `end`, which is passed too.
    pub(super) fn through(&mut self, end: &str) -> &'a str {
        let rest = self.rest();
        self.at += rest.find(end).unwrap_or(rest.len());
        let before = &rest[..rest.len() - self.rest().len()];
        self.found.obscure |= !self.skip(end);
        before
    }

    pub(super) fn is_blank(&self, c: char) -> bool {
        c == ' ' || c == '\t' || self.dialect != Dialect::Posix && (c == ',' || c != '\n' && c.is_whitespace())
    }

    /// Reads the commands up to `closer`, whose opener was just passed.
    pub(super) fn nested(&mut self, closer: char) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.found.abandoned = true;
            self.at = self.text.len();
        }
        self.commands(Some(closer));
        self.depth -= 1;
    }

    fn commands(&mut self, closer: Option<char>) {
        let posix = self.dialect == Dialect::Posix;
        let mut draft = Draft::default();
        while let Some(c) = self.peek() {
            let start = self.at;
            match c {
                _ if Some(c) == closer => {
                    self.take();
                    return self.finish(&mut draft);
                }
                _ if self.is_blank(c) => drop(self.take()),
                _ if self.continuation() => {}
                '#' if self.dialect != Dialect::Cmd => {
                    let end = |c| c == '\n' || Some(c) == closer.filter(|closer| *closer == '`');
                    self.at += self.rest().find(end).unwrap_or(self.rest().len());
                }
                '<' if self.dialect == Dialect::PowerShell && self.skip("<#") => {
                    self.found.obscure = true;
                    self.through("#>");
                }
                _ if self.redirect() => {
                    // PowerShell takes a leading redirect for a program, and one that follows a name for part of it.
                    self.found.obscure |= !posix && (draft.words.is_empty() || self.rest().starts_with(['<', '>']));
                    draft.redirected = true;
                }
                '\n' | ';' | '&' | '|' => {
                    let pipe = c == '|' && !self.skip("||");
                    if c != '|' || pipe {
                        self.take();
                    }
                    self.finish(&mut draft);
                    draft.piped |= pipe;
                    if c == '\n' {
                        self.heredoc_bodies();
                    }
                }
                '(' | '{' if c == '(' || self.dialect == Dialect::PowerShell => {
                    self.found.obscure |= !posix || self.rest().starts_with("((") || !draft.words.is_empty();
                    if self.dialect != Dialect::PowerShell {
                        self.finish(&mut draft);
                    }
                    self.take();
                    self.nested(if c == '(' { ')' } else { '}' });
                }
                ')' | '}' if c == ')' || self.dialect == Dialect::PowerShell => {
                    self.found.obscure = true;
                    self.take();
                    self.finish(&mut draft);
                }
                _ => {
                    let words = self.word(closer);
                    if self.at == start {
                        self.found.obscure = true;
                        self.take();
                    } else {
                        self.place(words, &self.text[start..self.at], &mut draft);
                    }
                }
            }
        }
        self.found.obscure |= closer.is_some();
        self.finish(&mut draft);
    }

    /// Passes an escaped line end. One that joins two tokens can make a third of them.
    pub(super) fn continuation(&mut self) -> bool {
        let Some(rest) = self.rest().strip_prefix(self.dialect.escape()) else { return false };
        let rest = rest.strip_prefix('\r').filter(|_| self.dialect != Dialect::Posix).unwrap_or(rest);
        let Some(rest) = rest.strip_prefix('\n') else { return false };
        self.found.obscure |= !self.text[..self.at].ends_with([' ', '\t']);
        self.at = self.text.len() - rest.len();
        true
    }

    /// Adds a word to the command, unless it is syntax that comes before one.
    fn place(&mut self, words: Vec<Word>, spelling: &str, draft: &mut Draft) {
        let first = draft.words.first().map(|word| &*word.text);
        let introduces = match (self.dialect, first) {
            (Dialect::Posix, None) => among(KEYWORDS, spelling) || is_assignment(spelling),
            (Dialect::Posix, Some(first)) => spelling == "{" && among("function time coproc", first),
            (_, None) => spelling == ".",
            (Dialect::PowerShell, Some(_)) => among("= +=", spelling) && draft.words[0].form == Form::Computed,
            (Dialect::Cmd, Some(first)) => spelling == "do" && first == "for",
        };
        // In `a &>/dev/null b`, bash sees an argument and sh a second command.
        self.found.obscure |= introduces || draft.redirected;
        if introduces { draft.words.clear() } else { draft.words.extend(words) }
    }

    fn finish(&mut self, draft: &mut Draft) {
        let (Some(first), Some(last)) = (draft.words.first(), draft.words.last()) else { return };
        let span = first.span.start..last.span.end;
        let Draft { words, piped, .. } = std::mem::take(draft);
        let (dialect, nested) = (self.dialect, self.depth > 0);
        self.found.calls.push(Call { words, dialect, span, piped, nested, wrapper: None, presumed: false });
    }

    fn redirect(&mut self) -> bool {
        let posix = self.dialect == Dialect::Posix;
        let rest = self.rest();
        let after_stream = match rest.strip_prefix(if posix { '&' } else { '*' }) {
            Some(after) if after.starts_with('>') => after,
            _ => rest.trim_start_matches(|c: char| c.is_ascii_digit()),
        };
        let operators = ["<(", ">(", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">"];
        let Some(operator) = operators.into_iter().find(|operator| after_stream.starts_with(operator)) else {
            return false;
        };
        self.at = self.text.len() - after_stream.len() + operator.len();
        if operator.ends_with('(') {
            self.found.obscure = true;
            self.nested(')');
            return true;
        }
        while self.peek().is_some_and(|c| self.is_blank(c)) {
            self.take();
        }
        let start = self.at;
        let words = self.word(None);
        let spelling = &self.text[start..self.at];
        let nowhere = if posix { spelling == "/dev/null" } else { among("$null nul", &spelling.to_lowercase()) };
        let stream = operator.ends_with('&') && (spelling == "-" || spelling.parse::<u8>().is_ok());
        for word in words {
            match operator {
                "<<<" => self.found.inputs.push(word.text),
                "<<" | "<<-" => {
                    let is_name = !word.text.is_empty() && word.text.chars().all(|c| c.is_alphanumeric() || c == '_');
                    let (quoted, indented) = (spelling != word.text, operator == "<<-");
                    self.found.obscure |= !(is_name && quoted && !indented && self.peek() == Some('\n'));
                    self.heredocs.push(Heredoc { end: word.text, quoted, indented });
                }
                _ if nowhere || stream => {}
                _ => {
                    let (position, writes) = (self.found.calls.len(), operator.contains('>'));
                    self.found.redirects.push(Redirect { file: word, dialect: self.dialect, writes, position });
                }
            }
        }
        true
    }

    fn heredoc_bodies(&mut self) {
        for Heredoc { end, quoted, indented } in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let mut body_end = self.text.len();
            for line in self.rest().split_inclusive('\n') {
                let bare = line.strip_suffix('\n').unwrap_or(line);
                if end == if indented { bare.trim_start_matches('\t') } else { bare } {
                    body_end = self.at;
                    self.at += line.len();
                    break;
                }
                // Within `$(…)`, bash also ends the document at `END)`.
                self.found.obscure |= bare.trim_start().starts_with(&end);
                self.at += line.len();
            }
            self.found.inputs.push(self.text[start..body_end].into());
            if !quoted {
                let (text, after) = (self.text, self.at);
                (self.text, self.at) = (&text[..body_end], start);
                self.expandable(None, &mut Default::default());
                (self.text, self.at) = (text, after);
            }
        }
    }
}

pub(super) fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name.split(['[', '+']).next().unwrap_or(name));
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
