//! One word of a command: its quotes, escapes and expansions.

use std::ops::Range;

use super::{Dialect, lexer::Lexer};

const MAX_ALTERNATIVES: usize = 64;
const MAX_BRACED_BYTES: usize = 1000;
const WILDCARDS: [char; 3] = ['*', '?', '['];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Literal,
    /// It stands for the files that match it.
    Wildcard,
    /// Its value is known only when the command runs.
    Computed,
}

#[derive(Clone, Debug)]
pub(crate) struct Word {
    /// Without its quoting, and without the parts that are computed.
    pub text: String,
    pub form: Form,
    /// In bytes of the line.
    pub span: Range<usize>,
}

impl Word {
    pub(super) fn is_option(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }
}

#[derive(Default)]
pub(super) struct Letters {
    text: String,
    computed: bool,
    wild: bool,
    quoted_wildcard: bool,
    braced: bool,
}

impl Letters {
    fn quoted(&mut self, text: &str) {
        self.quoted_wildcard |= text.contains(WILDCARDS);
        self.text += text;
    }
}

impl Lexer<'_> {
    /// Several words where braces multiply it.
    pub(super) fn word(&mut self, closer: Option<char>) -> Vec<Word> {
        let (start, dialect) = (self.at, self.dialect);
        let (posix, powershell) = (dialect == Dialect::Posix, dialect == Dialect::PowerShell);
        let mut letters = Letters::default();
        while let Some(c) = self.peek() {
            if self.is_blank(c) || "\n;&|()<>".contains(c) || powershell && "{}".contains(c) || Some(c) == closer {
                break;
            }
            if self.continuation() {
                continue;
            }
            let first = self.at == start;
            self.take();
            match c {
                _ if c == dialect.escape() => {
                    self.found.obscure |= !posix || self.peek().is_none();
                    letters.quoted(&String::from_iter(self.take()));
                }
                '\'' if dialect != Dialect::Cmd => {
                    letters.quoted(self.through("'"));
                    while powershell && self.skip("'") {
                        letters.quoted("'");
                        letters.quoted(self.through("'"));
                    }
                }
                '"' => self.expandable(Some('"'), &mut letters),
                '$' if posix && self.skip("'") => self.escaped_string(&mut letters),
                '$' if posix && self.peek() == Some('"') => self.found.obscure = true,
                '$' | '`' if dialect != Dialect::Cmd => self.expansion(c, &mut letters),
                '@' if powershell && first => {
                    (letters.computed, self.found.obscure) = (true, true);
                    if let Some(end) = ["\n'@", "\n\"@"].into_iter().find(|end| self.skip(&end[1..2])) {
                        self.through(end);
                    }
                }
                _ => {
                    letters.wild |= WILDCARDS.contains(&c);
                    letters.braced |= c == '{';
                    letters.text.push(c);
                }
            }
            // PowerShell ends a word that began with a quote where the quote ends.
            let goes_on = self.peek().is_some_and(|next| !self.is_blank(next) && !"\n;&|)".contains(next));
            self.found.obscure |= powershell && first && "'\"".contains(c) && goes_on;
        }
        self.spell_out(letters, start..self.at)
    }

    fn spell_out(&mut self, letters: Letters, span: Range<usize>) -> Vec<Word> {
        let Letters { text, computed, wild, quoted_wildcard, braced } = letters;
        let posix = self.dialect == Dialect::Posix;
        let spelling = &self.text[span.clone()];
        let odd_tilde = text.starts_with('~') && !(spelling == "~" || spelling.starts_with("~/") || !posix);
        let odd_brace = braced && text != "{}" && (text.starts_with('{') || text.contains(',') || text.contains(".."));
        self.found.obscure |= odd_tilde || odd_brace || spelling == "--%" || posix && wild && quoted_wildcard;
        // A cmdlet takes a backtick in a path for an escape.
        self.found.obscure |= !posix && text.contains('`');
        let form = match () {
            () if computed => Form::Computed,
            // Cmdlets expand wildcards themselves, so quotes do not stop them.
            () if wild || quoted_wildcard && !posix => Form::Wildcard,
            () => Form::Literal,
        };
        let texts = if odd_brace && text.len() <= MAX_BRACED_BYTES { alternatives(text) } else { vec![text] };
        texts.into_iter().map(|text| Word { text, form, span: span.clone() }).collect()
    }

    /// Text in which only substitutions and variables act, up to `end`.
    pub(super) fn expandable(&mut self, end: Option<char>, letters: &mut Letters) {
        let posix = self.dialect == Dialect::Posix;
        loop {
            if self.continuation() {
                continue;
            }
            match self.take() {
                None => return self.found.obscure = true,
                Some('"') if self.dialect == Dialect::PowerShell && self.skip("\"") => letters.quoted("\""),
                c if c == end => return,
                Some(c) if self.dialect == Dialect::Cmd => letters.quoted(&c.to_string()),
                Some(c) if c == self.dialect.escape() => {
                    self.found.obscure |= !posix;
                    let acts = !posix || self.rest().starts_with(['$', '`', '"', '\\']);
                    letters.quoted(&String::from_iter(if acts { self.take() } else { Some(c) }));
                }
                Some(c @ ('$' | '`')) => self.expansion(c, letters),
                Some(c) => letters.quoted(c.encode_utf8(&mut [0; 4])),
            }
        }
    }

    /// What follows a `$` or a backtick.
    fn expansion(&mut self, opener: char, letters: &mut Letters) {
        if opener == '$' && self.peek().is_none_or(|next| " \"|)/".contains(next)) {
            return letters.quoted("$");
        }
        if opener == '`' || self.skip("(") {
            self.found.obscure |= opener == '`' || self.dialect != Dialect::Posix || self.peek() == Some('(');
            letters.computed = true;
            return self.nested(if opener == '`' { '`' } else { ')' });
        }
        let braced = self.skip("{");
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == ':' && self.dialect != Dialect::Posix;
        let name = self.rest().split(|c| !is_name(c)).next().unwrap_or_default();
        self.at += name.len();
        let whole = !braced || self.skip("}");
        self.found.obscure |= self.dialect == Dialect::Posix || !name.eq_ignore_ascii_case("null");
        match name {
            "HOME" | "env:USERPROFILE" if whole && letters.text.is_empty() => letters.text.push('~'),
            "PWD" if whole && letters.text.is_empty() => letters.text.push('.'),
            _ => letters.computed = true,
        }
    }

    /// The rest of `$'…'`.
    fn escaped_string(&mut self, letters: &mut Letters) {
        self.found.obscure = true;
        while let Some(c) = self.take().filter(|c| *c != '\'') {
            let decoded = match (c, self.peek()) {
                ('\\', Some('0'..='7')) => self.character_code(8, 3),
                ('\\', _) => match self.take() {
                    Some('x') => self.character_code(16, 2),
                    Some('u') => self.character_code(16, 4),
                    Some('U') => self.character_code(16, 8),
                    Some('n') => Some('\n'),
                    Some('t') => Some('\t'),
                    other => other,
                },
                _ => Some(c),
            };
            letters.quoted(&String::from_iter(decoded));
        }
    }

    fn character_code(&mut self, radix: u32, most: usize) -> Option<char> {
        let digits = &self.rest()[..self.rest().chars().take(most).take_while(|c| c.is_digit(radix)).count()];
        self.at += digits.len();
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}

/// `a{b,c}` is `ab` and `ac`.
fn alternatives(text: String) -> Vec<String> {
    let (mut pending, mut done) = (vec![text], Vec::new());
    while let Some(text) = pending.pop() {
        let group = text.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
        match group {
            Some(((before, list), after)) if list.contains(',') && pending.len() + done.len() < MAX_ALTERNATIVES => {
                pending.extend(list.rsplit(',').map(|choice| format!("{before}{choice}{after}")));
            }
            _ => done.push(text),
        }
    }
    done
}
