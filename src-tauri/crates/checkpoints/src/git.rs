//! The user's repository, which is only ever read: where HEAD is, and which bytes it holds so that we need not.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use process::Environment;
use sha2::Digest;
use workspace::git::Checkout;

use crate::fault::{Fault, Result};
use crate::home::locked;
use crate::state::{digest, leading, stamp_at};
use crate::{NEVER_STOPPED, Stopped};

const STOP_CHECK: Duration = Duration::from_millis(20);
const SHA1_BYTES: usize = 20;

/// What git last said of each repository's HEAD, and the stamps of the files that it had that from.
#[derive(Default)]
pub(crate) struct Heads(Mutex<HashMap<PathBuf, Answer>>);
type Answer = ([u64; 4], Option<String>);

impl Heads {
    pub(crate) fn of(&self, root: &Path, env: &Environment, stopped: Stopped) -> Result<Option<String>> {
        let Some(checkout) = Checkout::around(root) else { return Ok(None) };
        if let Some(position) = checkout.position_from_files() {
            return Ok(Some(position));
        }
        let stamps = checkout.reference_files().map(|file| stamp_at(&file));
        if let Some((_, position)) = locked(&self.0).get(&checkout.top).filter(|(then, _)| *then == stamps) {
            return Ok(position.clone());
        }
        let position = wait_for(|| checkout.position(env), stopped)?;
        locked(&self.0).insert(checkout.top, (stamps, position.clone()));
        Ok(position)
    }
}

/// What the index lists, as sorted short hashes. Git does not prune an object that the index lists.
#[derive(Default)]
pub(crate) struct Index {
    objects: Vec<u64>,
    /// Files, and the folders that lead to them.
    paths: Vec<u64>,
    id_bytes: usize,
}

impl Index {
    /// Empty if git cannot tell, so that nothing is left to it.
    pub(crate) fn read(root: &Path, env: &Environment, stopped: Stopped) -> Result<Self> {
        let mut index = Self::default();
        let Some(checkout) = Checkout::around(root) else { return Ok(index) };
        let mut previous = Vec::new();
        let add = |id: &[u8], path: &[u8]| {
            let id = hex::decode(id).unwrap_or_default();
            index.id_bytes = id.len();
            index.objects.push(leading(&id));
            let shared = path.iter().zip(&previous).take_while(|(one, other)| one == other).count();
            let ends = (shared..path.len()).filter(|&end| path[end] == b'/').chain([path.len()]);
            index.paths.extend(ends.map(|end| digest(&path[..end])));
            path.clone_into(&mut previous);
        };
        wait_for(|| checkout.list_index(root, env, add), stopped)?;
        index.objects.sort_unstable();
        index.paths.sort_unstable();
        Ok(index)
    }

    pub(crate) fn tracks(&self, relative: &Path) -> bool {
        let bytes = relative.as_os_str().as_encoded_bytes().iter();
        let path: Vec<_> = bytes.map(|&byte| if byte == MAIN_SEPARATOR as u8 { b'/' } else { byte }).collect();
        self.paths.binary_search(&digest(&path)).is_ok()
    }

    pub(crate) fn holds(&self, object: &[u8]) -> bool {
        self.objects.binary_search(&leading(object)).is_ok()
    }

    /// The object with exactly these bytes. Going by the hash, no filter, line ending or index flag can mislead.
    pub(crate) fn object_with(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        // A file that is only marked to be added is listed as empty, with no object behind it.
        Some(object_id(bytes, self.id_bytes)).filter(|object| !bytes.is_empty() && self.holds(object))
    }
}

pub(crate) fn is_object(object: &[u8], bytes: &[u8]) -> bool {
    object_id(bytes, object.len()) == object
}

fn object_id(bytes: &[u8], id_bytes: usize) -> Vec<u8> {
    fn hashed<D: Digest>(bytes: &[u8]) -> Vec<u8> {
        D::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize().to_vec()
    }
    if id_bytes == SHA1_BYTES { hashed::<sha1::Sha1>(bytes) } else { hashed::<sha2::Sha256>(bytes) }
}

/// The bytes of each object, given with its size, if the repository around `root` still has it.
pub(crate) fn fetch(root: &Path, objects: &[(&[u8], u64)], env: &Environment) -> Result<Vec<Option<Vec<u8>>>> {
    let named: Vec<_> = objects.iter().map(|(object, size)| (hex::encode(object), *size as usize)).collect();
    let found = match root.ancestors().find(|folder| folder.exists()).and_then(Checkout::around) {
        Some(checkout) => wait_for(|| checkout.read_objects(&named, env), NEVER_STOPPED)?,
        None => None,
    };
    let mut found = found.into_iter().flatten();
    Ok(objects.iter().map(|(object, _)| found.next().filter(|bytes| is_object(object, bytes))).collect())
}

/// On a thread of its own, since the caller's may belong to a runtime.
fn wait_for<T: Send, F: Future<Output = T>>(task: impl FnOnce() -> F + Send, stopped: Stopped) -> Result<T> {
    let run = || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let stop = async {
                while !stopped() {
                    tokio::time::sleep(STOP_CHECK).await;
                }
            };
            tokio::select! {
                outcome = task() => Ok(outcome),
                () = stop => Err(Fault::Stopped),
            }
        })
    };
    thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
