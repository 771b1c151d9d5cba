//! The `symbols` tool: a file's outline, or where a name is defined. Nothing is indexed: a text search picks the
//! files, and only those are parsed.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use memchr::memmem::Finder;

use crate::{
    Found, Refusal, Scope,
    page::{Page, clip, shown, size},
    refusal::refuse,
    syntax::{Definition, Language, MAX_PARSED, definitions},
    text,
    walk::{Omission, locked},
};

const MAX_DEFINITIONS_SHOWN: usize = 100;
const MAX_LOOKUP_TIME: Duration = Duration::from_secs(15);
/// How much of a line, on either side of a name, decides whether it could be a definition.
const NEARBY: usize = 200;

pub fn symbols(scope: &Scope, name: Option<&str>) -> Result<Found, Refusal> {
    match name.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) => look_up(scope, name),
        None if scope.path.is_dir() => refuse!("Give a name to find its definition, or a file's path for its outline."),
        None => outline(scope),
    }
}

fn outline(scope: &Scope) -> Result<Found, Refusal> {
    let name = shown(scope.root, scope.path);
    let bytes = text::load(scope.root, scope.path, MAX_PARSED)?;
    let Some(language) = Language::of(scope.path).filter(|_| scope.admit(scope.path).is_ok()) else {
        refuse!("There is no outline for files like {name}. Use search or read.");
    };
    let source = bytes.as_deref().and_then(text::decode_lines);
    let Some(mut all) = source.and_then(|source| definitions(language, &source, None, scope.stopped)) else {
        refuse!("{name} is binary, over {} or too slow to parse. Use search or read.", size(MAX_PARSED));
    };
    all.retain(|definition| definition.in_outline);
    let line = |definition: &Definition| {
        format!("{}{} {}", "  ".repeat(definition.depth), span(definition), definition.signature)
    };
    // A long outline loses its inner levels before it loses its end.
    let mut page = Page::new(scope.budget);
    let mut kept: Vec<_> = all.iter().enumerate().map(|(index, inner)| (inner.depth, index, line(inner))).collect();
    kept.sort();
    kept.truncate(page.fitting(kept.iter().map(|(_, _, line)| line)));
    kept.sort_by_key(|&(_, index, _)| index);
    let lines = kept.iter().take_while(|(_, _, line)| page.push(line)).count();
    if all.is_empty() {
        page.push("No definitions.");
    }
    let cut = lines < all.len();
    let note =
        cut.then(|| format!("Showing {lines} of {} definitions, outermost first. Give a name for more.", all.len()));
    Ok(Found { text: page.finish(note.as_slice()), count: all.len() as u64, cut })
}

fn span(definition: &Definition) -> String {
    match (definition.first_line, definition.last_line) {
        (first, last) if last > first => format!("{first}-{last}"),
        (first, _) => first.to_string(),
    }
}

fn look_up(scope: &Scope, given: &str) -> Result<Found, Refusal> {
    let mut parts = given.trim_end_matches("()").rsplit([':', '.', '\\']).filter(|part| !part.is_empty());
    let (name, owner) = (parts.next().unwrap_or(given), parts.next());
    let name = name.strip_prefix('$').filter(|rest| !rest.is_empty()).unwrap_or(name);
    let finder = Finder::new(name);
    let deadline = Instant::now() + MAX_LOOKUP_TIME;
    let (mentioned, late) = (AtomicBool::new(false), AtomicBool::new(false));
    let found = Mutex::new(Vec::<(PathBuf, Definition)>::new());
    let omissions = scope.walk(None, || {
        let (finder, mentioned, late, found) = (&finder, &mentioned, &late, &found);
        let mut bytes = Vec::with_capacity(1 << 16);
        move |path: &Path, kind| {
            let Some(language) = Language::of(path).filter(|_| kind.is_file()) else { return Ok(()) };
            scope.admit(path)?;
            bytes.clear();
            let whole = File::open(path).and_then(|file| text::fill(&file, &mut bytes, MAX_PARSED));
            if !whole.map_err(|_| Omission::Unreadable)? {
                return Err(Omission::TooLarge);
            }
            let Some(source) = text::decode_lines(&bytes) else { return Ok(()) };
            let mut mentions = mentions(finder, &source).inspect(|_| mentioned.store(true, Relaxed));
            if !mentions.any(|(before, after)| language.could_define(before, after)) {
                return Ok(());
            }
            if Instant::now() > deadline {
                late.store(true, Relaxed);
                return Ok(());
            }
            let defined = definitions(language, &source, Some(name), scope.stopped).ok_or(Omission::TooLarge)?;
            let defined = defined.into_iter().filter(|definition| definition.introduces_name);
            locked(found).extend(defined.map(|definition| (path.into(), definition)));
            Ok(())
        }
    })?;

    let mut found = std::mem::take(&mut *locked(&found));
    // What comes before the name may be a package or a variable, which no definition names as its owner.
    if owner.is_some() && found.iter().any(|(_, definition)| definition.owner.as_deref() == owner) {
        found.retain(|(_, definition)| definition.owner.as_deref() == owner);
    }
    found.sort_by_cached_key(|(path, definition)| (!definition.in_outline, path.clone(), definition.first_line));
    let line = |(path, definition): &(PathBuf, Definition)| {
        let unsaid = definition.owner.as_ref().filter(|owner| !definition.signature.contains(&format!("{owner}::")));
        let owner = unsaid.map(|owner| format!(" (in {})", clip(owner, 60))).unwrap_or_default();
        format!("{}:{} {}{owner}", shown(scope.root, path), span(definition), definition.signature)
    };
    let mut page = Page::new(scope.budget);
    let lines = found.iter().take(MAX_DEFINITIONS_SHOWN).map(line).take_while(|line| page.push(line)).count();
    let mut notes = Vec::new();
    if lines < found.len() {
        notes.push(format!("Showing {lines} of {}. Give a path or Type.name for more.", found.len()));
    }
    if late.load(Relaxed) {
        notes.push("Time ran out before all files were parsed. Give a narrower path.".into());
    }
    let cut = !notes.is_empty();
    if found.is_empty() {
        let why =
            if mentioned.into_inner() { "though it is mentioned" } else { "by that exact name in a parsed language" };
        page.push(&format!("No definition of {} found, {why}. Try search.", clip(name, 100)));
    }
    notes.extend(omissions.notes(scope.root));
    Ok(Found { text: page.finish(&notes), count: found.len() as u64, cut })
}

/// For each place where the name stands as a whole word, the text before and after it on its line.
fn mentions<'a>(name: &'a Finder, source: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    name.find_iter(source.as_bytes()).filter_map(move |start| {
        let end = start + name.needle().len();
        let before = source[source.ceil_char_boundary(start.saturating_sub(NEARBY))..start].rsplit('\n').next()?;
        let after = source[end..source.floor_char_boundary(end + NEARBY)].split('\n').next()?;
        (!before.ends_with(in_word) && !after.starts_with(in_word)).then_some((before, after))
    })
}
