//! Windows reports a write only when its cache is flushed, so no moment is known at which all of a command's events are
//! in. Trees are not watched there. Its folder listings carry each file's stamp, which makes going through them cheap.

use std::path::{Path, PathBuf};

pub(super) enum Watch {}

impl Watch {
    pub(super) fn start(_root: &Path, _markers: &Path) -> Option<Self> {
        None
    }

    pub(super) fn add(&mut self, _folder: &Path) -> bool {
        match *self {}
    }

    pub(super) fn remove(&mut self, _folder: &Path) {
        match *self {}
    }

    pub(super) fn add_linked(&mut self, _file: &Path) {
        match *self {}
    }

    pub(super) fn touched(&mut self) -> Option<Vec<PathBuf>> {
        match *self {}
    }
}
