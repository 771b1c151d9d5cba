//! The folder that holds a user's settings and store.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::{env, io};

use protocol::{Error, ErrorCode, Result};

pub(crate) struct Home(PathBuf);

impl Home {
    pub(crate) fn find() -> Result<Self> {
        let named = env::var_os("TILLER_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.or_else(|| Some(env::home_dir()?.join(".tiller")));
        path.and_then(|path| std::path::absolute(path).ok()).map(Self).ok_or_else(|| {
            Error::new(ErrorCode::InvalidConfig, "Tiller cannot find your home folder.", "Set TILLER_HOME to a folder.")
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Makes it if need be, private to the user, and gives its path with links resolved.
    pub(crate) fn create(&self) -> Result<PathBuf> {
        let mut builder = DirBuilder::new();
        builder.recursive(true);
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&self.0).and_then(|()| dunce::canonicalize(&self.0)).map_err(|error| unwritable(&self.0, &error))
    }
}

pub(crate) fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(
        ErrorCode::Storage,
        format!("Tiller cannot write {}: {error}.", path.display()),
        "Check that the disk has room and that the folder is yours, or set TILLER_HOME to another.",
    )
}
