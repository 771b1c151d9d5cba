//! Telling which deleted and added files are one file that moved.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use workspace::Version;

use super::Pair;

/// With more combinations of a deleted and an added file, only identical ones are joined.
const MAX_COMBINATIONS: usize = 2_500;
const MIN_SHARED: f64 = 0.5;

pub(super) fn join(pairs: Vec<Pair>) -> Vec<Pair> {
    let has_content = |side: &Version| matches!(side, Version::File { bytes, .. } if !bytes.is_empty());
    let those = |wanted: &dyn Fn(&Pair) -> bool| (0..pairs.len()).filter(|&at| wanted(&pairs[at])).collect::<Vec<_>>();
    let mut deleted = HashMap::<&[u8], Vec<usize>>::new();
    for at in those(&|pair| pair.is_deleted() && has_content(&pair.old)).into_iter().rev() {
        deleted.entry(pairs[at].old.bytes()).or_default().push(at);
    }
    let (mut moves, mut added) = (Vec::new(), those(&|pair| pair.is_added() && has_content(&pair.new)));
    added.retain(|&to| {
        let from = deleted.get_mut(pairs[to].new.bytes()).and_then(Vec::pop);
        moves.extend(from.map(|from| (from, to)));
        from.is_none()
    });

    let mut deleted: Vec<_> = deleted.into_values().flatten().collect();
    deleted.sort_unstable();
    if (1..=MAX_COMBINATIONS).contains(&(deleted.len() * added.len())) {
        let hasher = RandomState::new();
        let lines = |side: &Version| -> HashSet<u64> {
            side.bytes().split_inclusive(|&byte| byte == b'\n').map(|line| hasher.hash_one(line)).collect()
        };
        let mut sources: Vec<_> = deleted.into_iter().map(|at| (at, lines(&pairs[at].old))).collect();
        for to in added {
            let new = lines(&pairs[to].new);
            let shared = |old: &HashSet<u64>| old.intersection(&new).count() as f64 / old.len().max(new.len()) as f64;
            let best = sources.iter().map(|(_, old)| shared(old)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            moves.extend(best.filter(|(_, shared)| *shared >= MIN_SHARED).map(|(at, _)| (sources.remove(at).0, to)));
        }
    }

    let mut pairs: Vec<_> = pairs.into_iter().map(Some).collect();
    for (from, to) in moves {
        if let (Some(source), Some(pair)) = (pairs[from].take(), &mut pairs[to]) {
            pair.move_from(source);
        }
    }
    pairs.into_iter().flatten().collect()
}
